package darwinfit

import (
	"context"
	"slices"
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

// approach moves a point until its row is the target, but for the split of the
// noise. Each parameter is monotone in its own coordinate once those that it
// leans on are in place, so bisection finds them in turn.
func (c *coordinates) approach(point, target []float64) {
	d, costs, l := c.newDecoder(), make([]float64, 1), &c.study.layout
	settle := func(at int, low float64, first func()) {
		j := slices.IndexFunc(c.axes, func(a coordinate) bool { return a.slot == at })
		tooHigh := func(z float64) bool {
			if j >= 0 {
				point[j] = z
			}
			first()
			d.decode(costs, [][]float64{point})
			if row := d.rows[0]; at == l.process {
				return row[at]+row[l.observation] > target[at]+target[l.observation]
			}
			return d.rows[0][at] > target[at]
		}
		// Only a given prior of w falls as its coordinate rises: a row holds 1/w².
		rising := at != l.w || c.axisOf[at] >= 0
		for high := -low; high-low > 1e-8; {
			if middle := (low + high) / 2; tooHigh(middle) == rising {
				high = middle
			} else {
				low = middle
			}
		}
	}
	const far, near = 2 - reach, -3
	nothing := func() {}
	settle(atC0, far, func() {
		settle(l.kappa, far, nothing)
		settle(l.w, far, nothing)
	})
	settle(l.process, far, nothing)
	settle(l.process+1, near, nothing) // least squares gives the trait no noise at all
	for at := l.start; at < len(target); at++ {
		settle(at, far, nothing)
	}
	settle(atB0, far, nothing)
}
