package boltzmann_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/boltzmann"
)

func ExampleSupervised() {
	truth := darwinfit.Model{C0: 0.2, W: []float64{1.5}, Kappa: []float64{0.4}}
	samples, err := boltzmann.Sample(truth, 20_000, 1)
	if err != nil {
		log.Fatal(err)
	}
	r, err := boltzmann.Supervised(context.Background(), darwinfit.Model{C0: 0.2}, samples, boltzmann.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s = %.1f\n", r.Names, r.Values)
	// Output: [w1 kappa1] = [1.5 0.4]
}
