package darwinfit

import (
	"context"
	"math"
)

// start returns a point from which the sampler can search for the mode. That is
// the priors' centre, unless a trait is hidden. Each population's first value
// can then lie on either side of the optimum, which makes too many modes to
// search, so least squares picks the sides first.
func (c *coordinates) start(ctx context.Context) []float64 {
	point := make([]float64, len(c.axes))
	if !c.study.hidden || !c.links.traitToDensity || len(c.study.populations) == 1 {
		return point
	}
	plain := *c.study
	plain.options = Options{Competition: plain.options.Competition, Method: Transitions, Fixed: plain.options.Fixed, Draws: 1}
	draws, _, err := estimateTransitions(ctx, &plain)
	if err != nil {
		return point // the sampler's own search remains
	}
	// The draws come in mirror images about the estimate.
	target, mirror := plain.rowOf(draws[0]), plain.rowOf(draws[len(draws)/2])
	for at, v := range mirror {
		target[at] = (target[at] + v) / 2
	}
	c.approach(point, target)
	return point
}

// approach moves a point until its row is near the target, the noise aside.
// Each parameter is monotone in its own coordinate, and leans on few others.
func (c *coordinates) approach(point, target []float64) {
	const passes, halvings = 8, 30
	d, costs, l := c.newDecoder(), make([]float64, 1), &c.study.layout
	missAt := func(j int, z float64) float64 {
		point[j] = z
		d.decode(costs, [][]float64{point})
		return d.rows[0][c.axes[j].slot] - target[c.axes[j].slot]
	}
	for range passes {
		for j := len(point) - 1; j >= 0; j-- {
			if at := c.axes[j].slot; l.process <= at && at < l.start {
				continue
			}
			low, high := 2.0-reach, reach-2.0
			rising := missAt(j, 0) < missAt(j, 0.1)
			for range halvings {
				middle := (low + high) / 2
				if miss := missAt(j, middle); math.Signbit(miss) == rising {
					low = middle
				} else {
					high = middle
				}
			}
		}
	}
}
