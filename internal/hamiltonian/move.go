package hamiltonian

// MoveTo puts the chain at x, whose cost and gradient are given. Draw's keep may
// call it, to mix in other moves that leave the target unchanged.
func (c *Chain) MoveTo(x, gradient []float64, cost float64) {
	n := padded(c.Size)
	copy(c.Position(), x)
	copy(c.gradient(), gradient)
	c.whiten(c.At[2*n:], c.At[n:2*n])
	c.Cost = cost
}
