package warmup

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

func TestStartChoosesTheSamplerWithinItsShareOfTheBudget(t *testing.T) {
	const budget = 200_000
	for _, c := range []struct {
		parameters     int
		gradient, nuts bool
	}{{3, false, false}, {3, true, true}, {200, true, true}} {
		p := target.Problem{Bounds: slices.Repeat([]box.Interval{{Min: -9, Max: 9}}, c.parameters), Cost: func(x []float64) float64 { return floats.Dot(x, x) / 2 }}
		if c.gradient {
			p.Gradient = func(grad, x []float64) { copy(grad, x) }
		}
		j, err := run.NewJob(t.Context(), p, run.Options{MinESS: 500, MaxEvaluations: budget})
		if err != nil {
			t.Fatal(err)
		}
		j.Run = &run.Run{}
		if err := Start(j); err != nil || (j.NUTS != nil) != c.nuts || j.WarmUp.Evaluations > 0.4*budget || run.Shortest(j.Chains) != 0 {
			t.Errorf("%+v: NUTS is %t after %d evaluations, with the error %v", c, j.NUTS != nil, j.WarmUp.Evaluations, err)
		}
	}
}
