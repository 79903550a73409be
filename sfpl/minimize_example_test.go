package sfpl_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/darwinlab/darwinlab/sfpl"
)

// A least-squares fit needs no starting values, only generous bounds.
func ExampleMinimize() {
	days := []float64{1, 2, 4, 7, 10, 14}
	mass := []float64{21, 38, 62, 85, 94, 101}
	best, err := sfpl.Minimize(context.Background(), sfpl.Problem{
		Cost: func(b []float64) (sum float64) {
			for i, t := range days {
				miss := mass[i] - b[0]*(1-math.Exp(-b[1]*t))
				sum += miss * miss
			}
			return sum
		},
		Bounds: []sfpl.Interval{{Min: 0, Max: 1e4}, {Min: 0, Max: 100}},
	}, sfpl.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("final mass %.1f, rate %.3f (%v)\n", best.X[0], best.X[1], best.Reason)
	// Output: final mass 105.8, rate 0.224 (settled)
}
