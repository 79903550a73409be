package darwinfit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func ExampleModel_FirstBifurcation() {
	m := darwinfit.Model{C0: 0.1, W: []float64{1}, Kappa: []float64{0.5}, Sigma: [][]float64{{0.1}}}
	b, err := m.FirstBifurcation()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("a %v at b0 = %.2f\n", b.Kind, b.B0)
	// Output: a flip at b0 = 12.18
}

// The transitions method recovers the parameters from an exact trajectory.
func ExampleSimulate() {
	ctx := context.Background()
	sim, err := darwinfit.NewSimulation([]string{"mass"}, map[string]float64{"w[mass]": 1.5, "start[mass]": -1})
	if err != nil {
		log.Fatal(err)
	}
	ensemble, err := darwinfit.Simulate(ctx, sim)
	if err != nil {
		log.Fatal(err)
	}
	fit, err := darwinfit.Fit(ctx, ensemble.Series, darwinfit.Options{Method: darwinfit.Transitions})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("w = %.4f, chance of a stable equilibrium %g\n", fit.MedianModel().W[0], fit.ChanceStable())
	// Output: w = 1.5000, chance of a stable equilibrium 1
}
