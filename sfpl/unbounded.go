package sfpl

import (
	"cmp"
	"context"
	"math"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/unbound"
)

// wallMargin is the number of standard deviations within which a wall matters.
const wallMargin = 5

// coordinateFor returns the unbounded coordinate for a parameter that lies
// within about width of centre. That is a logit if a wall is near, or is at 0,
// which marks a scale. Otherwise the parameter is left as it is, so that
// straight ridges stay straight, and a path that leaves the box is refused.
func coordinateFor(b Interval, centre, width float64) unbound.Coordinate {
	if b.Min == 0 || b.Max == 0 || min(centre-b.Min, b.Max-centre) < wallMargin*width {
		return unbound.Coordinate{Near: b.Min, Far: b.Max}
	}
	return unbound.Coordinate{}
}

// unboundedTarget is a target in unbounded coordinates u. Its cost is
// V(x)/D − ln|dx/du|, so that x has the target's distribution.
type unboundedTarget struct {
	*target
	// spaces has one for each lane, since each remembers its point.
	spaces [hamiltonian.Lanes]*unbound.Space
	points [][]float64
	// found and insideGrads are scratch space, for the points that are in the box.
	found       [hamiltonian.Lanes]float64
	insideGrads [hamiltonian.Lanes][]float64
	// impossible counts the points in the box at which the cost was +Inf.
	impossible int
}

func newUnboundedTarget(t *target, coordinates []unbound.Coordinate) *unboundedTarget {
	u := &unboundedTarget{target: t, points: matrix(hamiltonian.Lanes, len(coordinates))}
	for k := range u.spaces {
		u.spaces[k] = unbound.NewSpace(coordinates)
	}
	return u
}

// evaluate stores the costs of at most hamiltonian.Lanes points, and their
// gradients unless grads is nil.
func (t *unboundedTarget) evaluate(costs []float64, grads, points [][]float64) {
	var lanes [hamiltonian.Lanes]int
	var logJacobians [hamiltonian.Lanes]float64
	found, insideGrads, count := &t.found, &t.insideGrads, 0
	for k, u := range points {
		costs[k], logJacobians[count] = math.Inf(1), t.spaces[count].Confine(t.points[count], u)
		if t.contains(t.points[count]) {
			if lanes[count] = k; grads != nil {
				insideGrads[count] = grads[k]
			}
			count++
		}
	}
	if grads == nil {
		t.costs(found[:count], t.points[:count])
	} else {
		t.gradients(found[:count], insideGrads[:count], t.points[:count])
	}
	for lane, k := range lanes[:count] {
		if costs[k] = found[lane] - logJacobians[lane]; !isFinite(found[lane]) {
			t.impossible++
		} else if grads != nil {
			t.spaces[lane].ChainRule(grads[k])
		}
	}
}

// gradientWorkers evaluates gradients for a hamiltonian.Sampler.
type gradientWorkers struct {
	ctx     context.Context
	targets []*unboundedTarget
}

func newGradientWorkers(j *job, coordinates []unbound.Coordinate, chains int) gradientWorkers {
	w := gradientWorkers{ctx: j.ctx}
	for _, t := range j.newTargets(min(j.opts.Workers, chains)) {
		w.targets = append(w.targets, newUnboundedTarget(t, coordinates))
	}
	return w
}

// run calls work with a gradient for each worker, and with a context that ends
// if one of them fails, or if work calls fail. It returns the workers' counts.
func (w gradientWorkers) run(work func(_ context.Context, _ []hamiltonian.Gradient, fail func(error)) error) (counts tally, impossible int, err error) {
	ctx, fail := context.WithCancelCause(w.ctx)
	defer fail(nil)
	gradients := make([]hamiltonian.Gradient, len(w.targets))
	for k, t := range w.targets {
		gradients[k] = func(costs []float64, grads, points [][]float64) {
			if err := t.guard(func() { t.evaluate(costs, grads, points) }); err != nil {
				fail(err)
			}
		}
	}
	if err = work(ctx, gradients, fail); ctx.Err() != nil {
		err = cmp.Or(w.ctx.Err(), context.Cause(ctx))
	}
	for _, t := range w.targets {
		counts.add(t.takeTally())
		impossible, t.impossible = impossible+t.impossible, 0
	}
	return counts, impossible, err
}
