package hamiltonian

import "slices"

// MoveTo sends the chain to x. Draw's keep may call it, to mix in other moves that
// leave the target unchanged. The gradient there takes a lane of the chains' next
// step, so that it needs no call of its own.
func (c *Chain) MoveTo(x []float64) {
	c.moving, c.next = true, c.ends[1]
	if copy(c.next.x, x); c.funnel != nil {
		c.funnel.locate(&c.bent, c.next.z, x, c.metric, &c.spare)
	}
}

// arrive ends a move. The chain stays where it was if it could not go on from there.
func (c *Chain) arrive(cost float64) {
	c.moving = false
	if isFinite(cost) && !slices.ContainsFunc(c.next.gradient, func(g float64) bool { return !isFinite(g) }) {
		copy(c.At, c.next.all)
		c.Cost = cost
	}
}
