// Biology measures fits of named models, species and small counts on simulated
// series, and prints the tables in docs/accuracy.md.
//
// Each series of the table of recovery has its own true values. Those of the particle
// filter's table are Poisson counts from Ricker's model with r = 0.5, 12 for each
// capacity and noise. Where every count is 20 or more, both filters take density as
// continuous, so only the error from the model's curvature shows. It takes about six
// minutes of CPU time.
package main

import (
	"flag"
	"log"
	"math/rand/v2"
	"runtime"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

func main() {
	recoveries := flag.Int("recovery", 100, "series of each model whose parameters are to be recovered")
	risks := flag.Int("extinction", 100, "series of each kind of count whose risk is to be stated")
	filters := flag.Int("filter", 12, "series of each size and noise on which the filters are compared")
	seed := flag.Uint64("seed", 1, "seed of the simulations")
	flag.Parse()
	log.SetFlags(0)
	if *recoveries > 0 {
		recovery(study{*recoveries, *seed})
	}
	if *risks > 0 {
		extinction(study{*risks, *seed})
	}
	if *filters > 0 {
		filterError(study{*filters, *seed})
	}
}

type study struct {
	replicates int
	seed       uint64
}

// replicate runs a job once for each replicate, with random numbers of its own.
func replicate[T any](s study, job func(rng *rand.Rand) (T, error)) []T {
	results := make([]T, s.replicates)
	err := parallel.For(s.replicates, runtime.GOMAXPROCS(0), func(i int) (err error) {
		results[i], err = job(rand.New(rand.NewPCG(s.seed, uint64(i))))
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	return results
}

// options makes fewer draws than the default, which is enough for a 90% interval.
func options(fitness string, rng *rand.Rand) darwinfit.Options {
	return darwinfit.Options{Fitness: fitness, Draws: 1000, Seed: rng.Uint64(), Workers: 1}
}

func between(rng *rand.Rand, low, high float64) float64 { return low + (high-low)*rng.Float64() }
