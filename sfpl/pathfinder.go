package sfpl

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/internal/descent"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/internal/unbound"
)

// foothold is a point with the widths of the target around it.
type foothold struct {
	x, widths []float64
	// logMass is that of a normal of those widths, up to a constant.
	logMass float64
}

// findStarts returns where NUTS should start on a target that no map suits.
// Nothing here grows faster than the number of parameters.
func findStarts(j *job, rng *rand.Rand) (nutsStart, error) {
	targets := j.newTargets(waveSize)
	var starts []spot
	err := targets[0].guard(func() {
		random := targets[0].scatter(rng, randomStarts, min(j.warmUpLeft()/8, 100*randomStarts), true)
		slices.SortStableFunc(random, byCost)
		starts = append(targets[0].startAt(j.opts.Start), random...)
	})
	if j.charge(targets...); err != nil || len(starts) == 0 {
		return nutsStart{}, cmp.Or(err, errNoFinitePoint)
	}
	ends, budget := make([]foothold, min(waveSize, len(starts))), j.warmUpLeft()/4/waveSize
	err = parallel.For(len(ends), j.opts.Workers, func(k int) error {
		return targets[k].guard(func() { ends[k] = targets[k].climb(starts[k].x, budget) })
	})
	if j.charge(targets...); err != nil {
		return nutsStart{}, err
	}
	slices.SortStableFunc(ends, func(a, b foothold) int { return cmp.Compare(b.logMass, a.logMass) })
	if err := j.checkAgreement(ends[0].x, ends[0].widths); err != nil {
		return nutsStart{}, err
	}
	start := nutsStart{centre: ends[0].x, widths: ends[0].widths, rival: math.Inf(1)}
	// Chains start at every end that may matter, so that R-hat compares them.
	// The error of a log mass grows with the number of parameters.
	for k, end := range ends {
		if k == 0 || ends[0].logMass-end.logMass < negligibleLogMass+math.Sqrt(float64(len(end.x))) {
			start.points = append(start.points, end.x)
		}
	}
	return start, nil
}

// climb follows L-BFGS from a start, and returns the point on its way around
// which a normal holds most mass, much as Pathfinder does (Zhang, Carpenter,
// Gelman and Vehtari 2022). The mode itself may be no place to start: that of
// a hierarchical model lies in the neck of a funnel, or far out in its mouth.
func (t *target) climb(start []float64, budget int) foothold {
	// It measures the mass after each stride, and gives up after patience steps with
	// no gain. The first strides are short, since a dozen steps can pass all the mass.
	const longestStride, patience, leastGain = 12, 36, 1
	n, box := len(start), t.objective()
	coordinates, u := make([]unbound.Coordinate, n), make([]float64, n)
	for i, b := range t.bounds {
		// Nothing is known of the widths yet, so only a box on one side of 0 counts as near.
		if b.Min >= 0 || b.Max <= 0 {
			const farthest = 700 // logit that exp can undo
			coordinates[i], box.Lower[i], box.Upper[i] = unbound.Coordinate{Near: b.Min, Far: b.Max}, -farthest, farthest
		}
		u[i], _ = coordinates[i].Free(offWalls(b, start[i], min(b.width()/100, 1)))
	}
	free, cost := newUnboundedTarget(t, coordinates), []float64{0}
	box.Costs = func(costs []float64, points [][]float64) { free.evaluate(costs, nil, points) }
	box.Gradient = func(grad, u []float64) { free.evaluate(cost, [][]float64{grad}, [][]float64{u}) }
	box.Costs(cost, [][]float64{u})

	path, best := descent.NewLimited(box, u, cost[0], 1), foothold{logMass: math.Inf(-1)}
	budget /= t.problem.evaluationsPerGradient()
	for idle, stride := 0, 1; ; path.Descend(stride, modeTolerance, budget) {
		path.Rescale()
		here := foothold{x: make([]float64, n), widths: make([]float64, n), logMass: -path.Cost}
		for i, c := range coordinates {
			x, logSlope := c.Confine(path.X[i])
			here.x[i], here.widths[i] = x, min(path.Widths[i]*math.Exp(logSlope), t.bounds[i].width())
			here.logMass += math.Log(path.Widths[i])
		}
		idle, stride = idle+stride, min(stride+1, longestStride)
		if here.logMass > best.logMass+leastGain {
			idle = 0
		}
		if best.x == nil || here.logMass > best.logMass {
			best = here
		}
		if idle >= patience || path.Evaluations+descent.RescaleEvaluations >= budget {
			return best
		}
	}
}
