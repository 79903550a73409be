package ode

import (
	"math"
	"testing"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// final returns the first state at the time end, of a system that starts at y0.
func final(t *testing.T, slopes func(y []expr.Node) []expr.Node, y0 []float64, end float64, settings Settings) float64 {
	t.Helper()
	g := expr.NewGraph()
	system, start := System{T: g.Variable()}, []expr.Node{}
	for _, v := range y0 {
		system.Y, start = append(system.Y, g.Variable()), append(start, g.Const(v))
	}
	system.Slopes = slopes(system.Y)
	results, err := Solve(system, start, 0, []float64{end}, settings)
	if err != nil {
		t.Fatal(err)
	}
	v, _ := results.At(0).Value()
	return v
}

func spring(y []expr.Node) []expr.Node { return []expr.Node{y[1], y[0].Neg()} }

func TestTheErrorFollowsTheTolerance(t *testing.T) {
	for _, tolerance := range []float64{1e-4, 1e-7, 1e-10} {
		miss := math.Abs(final(t, spring, []float64{1, 0}, 10, Settings{tolerance, tolerance, 1000}) - math.Cos(10))
		if !(tolerance/100 < miss && miss < 10*tolerance) {
			t.Errorf("the error is %g at a tolerance of %g", miss, tolerance)
		}
	}
}

func TestOnlyASolutionThatNeedsTooManyStepsIsNaN(t *testing.T) {
	settings := Settings{1e-7, 1e-12, 1000}
	if got := final(t, spring, []float64{1, 0}, 300, settings); !math.IsNaN(got) {
		t.Errorf("48 turns in 1,000 steps give %v", got)
	}
	// The first steps are 1e-12 of the whole, but they grow.
	decay := func(y []expr.Node) []expr.Node { return []expr.Node{y[0].Square().Neg()} }
	if got := final(t, decay, []float64{1e12}, 2, settings); !(math.Abs(got-0.5) < 1e-6) {
		t.Errorf("a fast start gives %v, want 0.5", got)
	}
}
