package boltzmann

import (
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// PaperSystem returns one of the random systems of the paper's §3.3: two traits
// that start at (1, 2), 200 states without noise, b0 = 1.5, c0 = 0.1, and each w,
// κ and U uniform on [50, 100], [0, 1] and [0, 10]. The paper gives neither Σ nor
// the first density; here they are 0.1·I and 1.
func PaperSystem(seed uint64) darwinfit.Simulation {
	rng := rand.New(rand.NewPCG(seed, 0x7061706572))
	pair := func(lower, upper float64) []float64 {
		return []float64{lower + (upper-lower)*rng.Float64(), lower + (upper-lower)*rng.Float64()}
	}
	return darwinfit.Simulation{
		Model: darwinfit.Model{
			B0: 1.5, C0: 0.1, W: pair(50, 100), Kappa: pair(0, 1), U: pair(0, 10),
			Sigma: [][]float64{{0.1, 0}, {0, 0.1}},
		},
		Start:  darwinfit.State{Traits: []float64{1, 2}},
		Length: 200,
	}
}
