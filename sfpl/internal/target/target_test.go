package target

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
)

// logProblem is x₁·ln x₂ with x₁ fixed at 6, which is NaN where x₂ is negative.
func logProblem() Problem {
	return Problem{Bounds: []box.Interval{{Min: 6, Max: 6}, {Min: -9, Max: 9}}, Cost: func(x []float64) float64 { return x[0] * math.Log(x[1]) }}
}

func TestATargetScalesScreensAndCounts(t *testing.T) {
	target := New(t.Context(), logProblem(), 2)
	got := []float64{target.CostAt([]float64{math.E}), target.CostAt([]float64{-1}), target.CostAt([]float64{-9})}
	if !slices.Equal(got, []float64{3, math.Inf(1), math.Inf(1)}) || target.Evaluations != 3 || target.NaNs != 1 || !slices.Equal(target.FirstNaN, []float64{6, -1}) {
		t.Errorf("got the costs %v and %+v", got, target.Tally)
	}
}

func TestTheSampleOfNaNsDoesNotDependOnWhoMetThem(t *testing.T) {
	one, two, three := New(t.Context(), logProblem(), 1), New(t.Context(), logProblem(), 1), New(t.Context(), logProblem(), 1)
	for k := range 300 {
		x := []float64{-1 - float64(k)/100}
		one.CostAt(x)
		[]*Target{two, three}[k%2].CostAt(x)
	}
	three.Add(two.Tally)
	if !reflect.DeepEqual(one.Tally, three.Tally) || len(one.SomeNaNs) != 64 {
		t.Errorf("one target kept %v, and two kept %v", one.SomeNaNs, three.SomeNaNs)
	}
}
