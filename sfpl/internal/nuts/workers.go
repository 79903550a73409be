package nuts

import (
	"cmp"
	"context"
	"math"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/unbound"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// wallMargin is the number of standard deviations within which a wall matters.
const wallMargin = 5

// coordinateFor returns the unbounded coordinate for a parameter that lies
// within about width of centre. That is a logit if a wall is near, or is at 0,
// which marks a scale. Otherwise the parameter is left as it is, so that
// straight ridges stay straight, and a path that leaves the box is refused.
func coordinateFor(b box.Interval, centre, width float64) unbound.Coordinate {
	if b.Min == 0 || b.Max == 0 || min(centre-b.Min, b.Max-centre) < wallMargin*width {
		return unbound.Coordinate{Near: b.Min, Far: b.Max}
	}
	return unbound.Coordinate{}
}

// gradientWorkers evaluates gradients for a hamiltonian.Sampler.
type gradientWorkers struct {
	ctx     context.Context
	targets []*target.Unbounded
}

func newGradientWorkers(j *run.Job, coordinates []unbound.Coordinate, chains int) gradientWorkers {
	w := gradientWorkers{ctx: j.Ctx}
	for _, t := range j.NewTargets(min(j.Options.Workers, chains)) {
		w.targets = append(w.targets, target.NewUnbounded(t, coordinates))
	}
	return w
}

// run calls work with a gradient for each worker, and with a context that ends
// if one of them fails, or if work calls fail. It returns the workers' counts.
func (w gradientWorkers) run(work func(_ context.Context, _ []hamiltonian.Gradient, fail func(error)) error) (counts target.Tally, err error) {
	ctx, fail := context.WithCancelCause(w.ctx)
	defer fail(nil)
	gradients := make([]hamiltonian.Gradient, len(w.targets))
	for k, t := range w.targets {
		gradients[k] = func(costs []float64, grads, points [][]float64) {
			if err := t.Guard(func() { t.Evaluate(costs, grads, points) }); err != nil {
				fail(err)
			}
			// A path that meets a point which the user has ruled out is no fault.
			for lane, cost := range costs {
				if x, _ := t.Evaluated(lane); math.IsInf(cost, 1) && t.Contains(x) {
					costs[lane] = math.NaN()
				}
			}
		}
	}
	if err = work(ctx, gradients, fail); ctx.Err() != nil {
		err = cmp.Or(w.ctx.Err(), context.Cause(ctx))
	}
	for _, t := range w.targets {
		counts.Add(t.TakeTally())
	}
	return counts, err
}
