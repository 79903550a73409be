package draws

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestSummariesOfAKnownSample(t *testing.T) {
	sample := floats.Span(make([]float64, 101), 100, 0)
	if got := Summarise(sample); got != (Estimate{50, 5, 95}) {
		t.Errorf("0 to 100 is summed up as %v", got)
	}
	if got := Quantile([]float64{1, math.Inf(1), math.Inf(1)}, 0.9); !math.IsInf(got, 1) {
		t.Errorf("between two infinities lies %g", got)
	}
	if got := Thin([][]float64{{0}, {1}, {2}, {3}, {4}, {5}}, 2); got[0][0] != 1 || got[1][0] != 4 {
		t.Errorf("the middles of the two halves are %v", got)
	}
}

func TestSeparationIsOneLessTheOverlap(t *testing.T) {
	// The lower half of a uniform distribution overlaps it by a half.
	whole, half := floats.Span(make([]float64, 2000), 0, 1), floats.Span(make([]float64, 2000), 0, 0.4999)
	if same, apart := Separation(whole, whole), Separation(whole, half); same > 1e-3 || math.Abs(apart-0.5/0.95) > 1e-3 {
		t.Errorf("the separations are %g and %g", same, apart)
	}
}

func TestBriefKeepsTheDigitsThatMatter(t *testing.T) {
	for want, e := range map[string]Estimate{
		"+152% (+114% to +197%)":       {152.3, 113.9, 197.2},
		"-0.46% (-0.89% to -0.01%)":    {-0.456, -0.894, -0.0139},
		"+2.310% (+0.004% to +4.060%)": {2.31, 0.004, 4.06},
		"-18.7%":                       {-18.74, -18.74 - 1e-14, -18.74},
	} {
		if got := e.Brief("+", "%"); got != want {
			t.Errorf("%v is %q, want %q", e, got, want)
		}
	}
}
