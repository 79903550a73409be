package hamiltonian

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// hastenHubs widens the metric for the few parameters that depend on all the
// others, such as a hierarchy's mean and scale. They mix the slowest, and so few
// hardly add to the error in energy. It reports whether there are any. They then
// set the run's length, and keeping a draw after every turn would waste memory.
func (s *Sampler) hastenHubs() (found bool) {
	// On a Gaussian, Var(x)·Var(g) is 1/(1 − R²) for a regression on the others.
	// Above the greatest, a wider metric would need a shorter step.
	const least, greatest, oneIn = 1.8, 6, 100
	if s.Chains[0].Size < manyParameters || len(s.Metric.Dense) > 0 {
		return false // a dense metric has allowed for them, and a new scale would spoil it
	}
	window := s.window()
	coupling := columnSquares(window.x)
	floats.Mul(coupling, columnSquares(window.g))
	floats.Scale(1/median(coupling), coupling)
	order := make([]int, len(coupling))
	floats.Argsort(coupling, order)
	for k := len(order) - len(order)/oneIn; k < len(order); k++ {
		if found = found || least < coupling[k]; least < coupling[k] && coupling[k] < greatest {
			s.Metric.Scale[order[k]] *= math.Cbrt(coupling[k])
		}
	}
	return found
}
