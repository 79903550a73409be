package modesearch

import (
	"math"

	"github.com/darwinlab/darwinlab/internal/descent"
	"github.com/darwinlab/darwinlab/internal/unbound"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// Approximation is a point with the widths of the target around it.
type Approximation struct {
	X, Widths []float64
	// LogMass is that of a normal of those widths, up to a constant.
	LogMass float64
}

// Pathfinder follows L-BFGS from a start, and returns the point on its way around
// which a normal holds most mass, much as Pathfinder does (Zhang, Carpenter,
// Gelman and Vehtari 2022). The mode itself may be no place to start: that of
// a hierarchical model lies in the neck of a funnel, or far out in its mouth.
func Pathfinder(t *target.Target, start []float64, budget int) Approximation {
	// It measures the mass after each stride, and gives up after patience steps with
	// no gain. The first strides are short, since a dozen steps can pass all the mass.
	const longestStride, patience, leastGain = 12, 36, 1
	n, objective := len(start), t.Objective()
	coordinates, u := make([]unbound.Coordinate, n), make([]float64, n)
	for i, b := range t.Bounds {
		// Nothing is known of the widths yet, so only a box on one side of 0 counts as near.
		if b.Min >= 0 || b.Max <= 0 {
			const farthest = 700 // logit that exp can undo
			coordinates[i], objective.Lower[i], objective.Upper[i] = unbound.Coordinate{Near: b.Min, Far: b.Max}, -farthest, farthest
		}
		u[i], _ = coordinates[i].Free(box.OffWalls(b, start[i], min(b.Width()/100, 1)))
	}
	free, cost := target.NewUnbounded(t, coordinates), []float64{0}
	objective.Costs = func(costs []float64, points [][]float64) { free.Evaluate(costs, nil, points) }
	objective.Gradient = free.SlopeAt
	objective.Costs(cost, [][]float64{u})

	path, best := descent.NewLimited(objective, u, cost[0], 1), Approximation{LogMass: math.Inf(-1)}
	budget /= t.Problem.EvaluationsPerGradient()
	for idle, stride := 0, 1; ; path.Descend(stride, modeTolerance, budget) {
		path.Rescale()
		here := Approximation{X: make([]float64, n), Widths: make([]float64, n), LogMass: -path.Cost}
		for i, c := range coordinates {
			x, logSlope := c.Confine(path.X[i])
			here.X[i], here.Widths[i] = x, min(path.Widths[i]*math.Exp(logSlope), t.Bounds[i].Width())
			here.LogMass += math.Log(path.Widths[i])
		}
		idle, stride = idle+stride, min(stride+1, longestStride)
		if here.LogMass > best.LogMass+leastGain {
			idle = 0
		}
		if best.X == nil || here.LogMass > best.LogMass {
			best = here
		}
		if idle >= patience || path.Evaluations+descent.RescaleEvaluations >= budget {
			return best
		}
	}
}
