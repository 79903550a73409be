package hamiltonian

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// On a standard normal, a path that lasts π/2 ends at an independent point.
// NUTS runs on for two to four times as long, and by then the squares of the
// coordinates are back near where they began. The scale of a hierarchical model
// follows those squares, so it mixes faster with quarter turns: plain Hamiltonian
// Monte Carlo of about that duration. Keeping a long draw costs as much as a
// turn, so each draw is made of two.

const (
	// A quarter turn lasts between these times. Going a little past π/2 makes up
	// for the paths that are refused.
	shortestTurn, longestTurn = 0.45 * math.Pi, 0.7 * math.Pi
	// turnShare is their share of the draws. The rest are left to NUTS,
	// which can follow a tail that warm-up never saw.
	turnShare = 0.9
	// On a standard normal NUTS stops between π and 2π, as doubling allows.
	longestPeriod = 7
	// With fewer parameters than this, NUTS' paths are short anyway.
	leastForTurns = 128
)

// suitsQuarterTurns reports whether the end of the warm-up looked as it would
// on a standard normal of many dimensions.
func (s *Sampler) suitsQuarterTurns() bool {
	for _, c := range s.Chains {
		if h := c.WarmUp; c.Size < leastForTurns || h.Turned == 0 || h.Unturned > 0 || h.Duration > longestPeriod*float64(h.Turned) {
			return false
		}
	}
	return true
}

// planTurn chooses the length of the next trajectory, and reports whether it is
// a quarter turn. That moves one state along in place.
func (c *Chain) planTurn() bool {
	if c.planned = 0; !c.quarterTurns || !c.Halfway && c.uniform() >= turnShare {
		return false
	}
	duration := shortestTurn + (longestTurn-shortestTurn)*c.uniform()
	c.planned = int(min(max(math.Round(duration/c.step), 1), float64(int(1)<<(c.maxDepth-1))))
	c.tip, c.signed = c.ends[0], c.step
	return true
}

// endTurn takes the end of a quarter turn as the draw, by Metropolis' rule.
func (c *Chain) endTurn(cost, weight float64) {
	if c.uniform() < weight {
		copy(c.chosen.kept, c.tip.all)
		c.chosen.cost = cost
	}
}

// hastenHubs widens the metric for the few parameters that depend on all the
// others, such as a hierarchy's mean and scale. They mix the slowest, and so few
// hardly add to the error in energy.
func (s *Sampler) hastenHubs() {
	// On a Gaussian, Var(x)·Var(g) is 1/(1 − R²) for a regression on the others.
	// Above the greatest, a wider metric would need a shorter step.
	const least, greatest, oneIn = 1.8, 6, 100
	window := s.window()
	coupling := columnSquares(window.x)
	floats.Mul(coupling, columnSquares(window.g))
	floats.Scale(1/median(coupling), coupling)
	order := make([]int, len(coupling))
	floats.Argsort(coupling, order)
	for k := len(order) - len(order)/oneIn; k < len(order); k++ {
		if least < coupling[k] && coupling[k] < greatest {
			s.Metric.Scale[order[k]] *= math.Cbrt(coupling[k])
		}
	}
}
