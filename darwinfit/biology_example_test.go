package darwinfit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// A fitness function of one's own needs a prior for each of its free names.
func ExampleFit_fitness() {
	counts := darwinfit.Series{
		Time:    []float64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12},
		Density: []float64{31, 55, 96, 130, 187, 205, 251, 238, 270, 249, 262, 281},
	}
	fit, err := darwinfit.Fit(context.Background(), counts, darwinfit.Options{
		Fitness:     "log(young / (1 + density/half))",
		Priors:      map[string]darwinfit.Prior{"young": darwinfit.LogNormal(2, 0.5), "half": darwinfit.LogNormal(200, 1)},
		Environment: darwinfit.StableEnvironment,
	})
	if err != nil {
		log.Fatal(err)
	}
	young, _ := fit.Parameter("young")
	fmt.Printf("about %.0f young each, and stable with probability %.1f\n", young.Median, fit.ChanceStable())
	// Output: about 2 young each, and stable with probability 1.0
}

func ExampleDynamics_Sweep() {
	sim, err := darwinfit.Simulation{Fitness: "ricker"}.WithValues(map[string]float64{"r": 1, "K": 100})
	if err != nil {
		log.Fatal(err)
	}
	dynamics, err := sim.Dynamics()
	if err != nil {
		log.Fatal(err)
	}
	diagram, err := dynamics.Sweep(context.Background(), "r", 1, 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("at rest at %.0f, until a %v at r = %.3f\n", dynamics.Equilibria()[0].State[0], diagram.Changes[0].Kind, diagram.Changes[0].Value)
	// Output: at rest at 100, until a flip at r = 2.000
}

func ExampleFan_extinct() {
	var counts darwinfit.Series
	for year, count := range []float64{14, 9, 12, 7, 8, 3, 4, 1, 0, 0, 0, 0, 0, 0, 0, 0} {
		counts.Time, counts.Density = append(counts.Time, float64(2000+year)), append(counts.Density, count)
	}
	fit, err := darwinfit.Fit(context.Background(), counts, darwinfit.Options{Fitness: "ricker"})
	if err != nil {
		log.Fatal(err)
	}
	forecast, err := fit.Forecast(1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("extinct by %v with probability %.1f\n", forecast.Fans[0].Time[0], forecast.Fans[0].Extinct[0])
	// Output: extinct by 2016 with probability 1.0
}
