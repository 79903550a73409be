package minimize

import (
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

func TestSlowPointsAreSharedWithNoEffect(t *testing.T) {
	p := target.Problem{Bounds: slices.Repeat([]box.Interval{{Min: -5, Max: 5}}, 6), Cost: func(x []float64) float64 {
		time.Sleep(worthSharing)
		return floats.Dot(x, x) + math.Sin(x[0])
	}}
	one, err := Run(t.Context(), p, run.Options{Workers: 1, MaxEvaluations: 150})
	if err != nil {
		t.Fatal(err)
	}
	// The minimum solves 2x + cos x = 0.
	if x := one.Best.X[0]; math.Abs(2*x+math.Cos(x)) > 1e-4 {
		t.Errorf("got %v", one.Best)
	}
	if three, err := Run(t.Context(), p, run.Options{Workers: 3, MaxEvaluations: 150}); err != nil || !slices.Equal(one.Best.X, three.Best.X) || three.Evaluations != 150 {
		t.Errorf("one worker found %v, and three %+v with the error %v", one.Best, three, err)
	}
}
