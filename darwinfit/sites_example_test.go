package darwinfit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Two invented woods share their good and bad years. Each keeps its own size.
func ExampleFit_sites() {
	woods := darwinfit.Series{DensityName: "pairs", Density: []float64{
		41, 55, 62, 48, 39, 47, 58, 66, 51, 44, 53, 60,
		430, 520, 640, 450, 410, 490, 550, 680, 480, 420, 560, 570,
	}}
	for _, name := range []string{"copse", "forest"} {
		for year := 2001.0; year <= 2012; year++ {
			woods.Population, woods.Time = append(woods.Population, name), append(woods.Time, year)
		}
	}
	fit, err := darwinfit.Fit(context.Background(), woods, darwinfit.Options{Fitness: "ricker", Environment: darwinfit.StableEnvironment, Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	findings, err := fit.Findings()
	if err != nil {
		log.Fatal(err)
	}
	copse, _ := fit.Parameter("K@copse")
	forest, _ := fit.Parameter("K@forest")
	synchrony, _ := findings.Quantity("synchrony", "pairs")
	fmt.Printf("the forest holds %.0f times as many\n", forest.Median/copse.Median)
	fmt.Println("most of their ups and downs are shared:", synchrony.Lower > 0.5)
	// Output:
	// the forest holds 10 times as many
	// most of their ups and downs are shared: true
}
