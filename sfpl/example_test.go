package sfpl_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/darwinlab/darwinlab/sfpl"
)

// A coin showed heads 7 times in 10. Under a flat prior the chance of heads
// has a Beta(8, 4) posterior, and the evidence is 7!·3!/11! = exp(−7.19).
func ExampleLearn() {
	problem := sfpl.Problem{
		Cost:   func(x []float64) float64 { return -7*math.Log(x[0]) - 3*math.Log(1-x[0]) },
		Bounds: []sfpl.Interval{{Min: 0, Max: 1}},
	}
	res, err := sfpl.Learn(context.Background(), problem, sfpl.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	m := res.Marginals[0]
	fmt.Printf("mean %.2f, sd %.2f, 95%% sure to be above %.1f\n", m.Mean(), m.StdDev(), m.Quantile(0.05))
	fmt.Printf("chance that the coin favours tails: %.2f\n", m.CDF(0.5))
	fmt.Printf("log evidence %.1f, %d warnings\n", res.LogEvidence, len(res.Warnings))
	// Output:
	// mean 0.67, sd 0.13, 95% sure to be above 0.4
	// chance that the coin favours tails: 0.11
	// log evidence -7.2, 0 warnings
}

// Each job of an array runs one seed and saves its result. Here the jobs are a loop.
func ExampleMerge() {
	problem := sfpl.Problem{
		Cost:   func(x []float64) float64 { return x[0] * x[0] / 2 },
		Bounds: []sfpl.Interval{{Min: -10, Max: 10}},
	}
	var jobs []*sfpl.Result
	for seed := range uint64(3) {
		res, err := sfpl.Learn(context.Background(), problem, sfpl.Options{Seed: seed, Draws: 2000})
		if err != nil {
			log.Fatal(err)
		}
		jobs = append(jobs, res)
	}
	all, err := sfpl.Merge(jobs...)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d chains, sd %.1f\n", all.Chains, all.Marginals[0].StdDev())
	// Output: 12 chains, sd 1.0
}
