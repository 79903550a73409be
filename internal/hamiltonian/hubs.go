package hamiltonian

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// mostTurns is the most quarter turns in a draw.
const mostTurns = 7

// hastenHubs widens the metric for the few parameters that depend on all the
// others, such as a hierarchy's mean and scale. They mix the slowest, and so few
// hardly add to the error in energy. They set the run's length, and keeping a draw
// after every turn would waste memory, so it returns the turns that a draw should
// take. An odd number leaves the other parameters balancing their last draw.
func (s *Sampler) hastenHubs() (turns int) {
	// Above the greatest coupling, a wider metric would need a shorter step.
	const least, greatest, oneIn = 1.8, 6, 100
	if s.Chains[0].Size < manyParameters || len(s.Metric.Dense) > 0 {
		return 1 // a dense metric has allowed for them, and a new scale would spoil it
	}
	coupling := s.whitenedWindow().couplings()
	order := make([]int, len(coupling))
	floats.Argsort(coupling, order)
	for k := len(order) - len(order)/oneIn; k < len(order); k++ {
		if least < coupling[k] && coupling[k] < greatest && s.Funnel == nil { // which rests on the present scales
			s.Metric.Scale[order[k]] *= math.Cbrt(coupling[k])
		}
	}
	if tightest := coupling[len(order)-1]; tightest > least {
		return 2*int(min(max(tightest/3, 1), float64(max(mostTurns/2-2*s.Laps, 1)))) + 1
	}
	return 1
}
