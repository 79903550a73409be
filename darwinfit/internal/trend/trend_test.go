package trend

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestSitesThatJoinOrLeaveMakeNoJump(t *testing.T) {
	total := NewTotal(4)
	total.Add(0, []float64{1, 2, 4, 8})
	total.Add(2, []float64{40, 80})
	total.Add(0, []float64{100, 200})
	want := []float64{math.Log(111), math.Log(222), math.Log(444), math.Log(888)}
	if got := total.Logs(rand.New(rand.NewPCG(1, 2))); !floats.EqualApprox(got, want, 1e-6) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTheIndicatorIsAChainedGeometricMean(t *testing.T) {
	x := NewIndicator([]float64{0, 1, 2, 3}, 1)
	x.Add([]float64{0, 2}, [][]float64{{5}, {7}})
	x.Add([]float64{1, 2, 3}, [][]float64{{-9}, {-12}, {-11}})
	if got, want := x.Logs()[0], []float64{0, 1, 0, 1}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestCategories(t *testing.T) {
	for want, ends := range map[string][2]float64{"strong increase": {6, 9}, "moderate increase": {1, 9}, "stable": {-4, 4},
		"uncertain": {-1, 7}, "moderate decline": {-8, -1}, "steep decline": {-9, -6}} {
		if got := Category(floats.Span(make([]float64, 100), ends[0], ends[1])); got != want {
			t.Errorf("%v is %q, want %q", ends, got, want)
		}
	}
}

func TestAShortHistoryIsCarriedBackWithItsError(t *testing.T) {
	const walks, seen, steps = 2000, 40, 80
	rng := rand.New(rand.NewPCG(1, 2))
	var misses, scatter []float64
	for range walks {
		logs := make([]float64, steps+1)
		for k := range steps {
			logs[k+1] = logs[k] - 0.03 + 0.1*rng.NormFloat64()
		}
		short := logs[steps-seen:]
		misses = append(misses, RecentChange(short, steps, 1, rng)-RecentChange(logs, steps, 1, rng))
		scatter = append(scatter, RecentChange(short, steps, 1, rng)-RecentChange(short, steps, 1, rng))
	}
	// If draws are calibrated, the truth is as far from one as another draw is.
	if ratio := stat.StdDev(misses, nil) / stat.StdDev(scatter, nil); math.Abs(ratio-1) > 4/math.Sqrt(walks) {
		t.Errorf("the misses are %.2f times the draws' scatter", ratio)
	}
}
