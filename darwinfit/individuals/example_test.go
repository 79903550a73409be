package individuals_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/darwinfit/individuals"
)

func Example() {
	world := individuals.Songbirds()
	world.Warming, world.Years = 0.3, 500
	truth := world.Truth()
	fmt.Printf("The optimum gains %.2f days a year, and the birds can bear %.2f.\n", truth.Rate, truth.CriticalRate)

	study, err := individuals.Simulate(context.Background(), world)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("Died out:", len(study.Years) < world.Years)
	// Output:
	// The optimum gains 0.60 days a year, and the birds can bear 0.27.
	// Died out: true
}
