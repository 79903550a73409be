package box

import (
	"math"
	"slices"
	"testing"
)

func TestAChordEndsOnTheWalls(t *testing.T) {
	bounds, x, direction := []Interval{{0, 4}, {-1, 1}, {2, 3}}, []float64{1, 0, 2.5}, []float64{1, -0.5, 0}
	if c := Chord(bounds, x, direction); c != (Interval{-1, 2}) {
		t.Errorf("got the chord %v", c)
	}
	if end := Along(make([]float64, 3), bounds, x, 10, direction); !slices.Equal(end, []float64{4, -1, 2.5}) {
		t.Errorf("a long step ended at %v", end)
	}
}

func TestFreeParametersHaveFiniteBounds(t *testing.T) {
	free, bounds := FreeParameters([]Interval{{2, 2}, {math.Inf(-1), 5}})
	if w := bounds[0].Width(); !slices.Equal(free, []int{1}) || bounds[0].Max != 5 || w < 1e100 || math.IsInf(w*w, 0) {
		t.Errorf("got %v with the bounds %v", free, bounds)
	}
}
