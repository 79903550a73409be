// Power measures how often darwinfit.Compare claims a link between trait and
// density on simulated series, and prints the tables in docs/comparison.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl"
)

// world is a population whose trait has a process sd of 1.
type world struct {
	load, pull                      float64 // the rates at which density and the trait return to their means
	process, countError, traitError float64
	response, cost                  float64 // the strengths of density → trait and of trait → density
	miscount                        bool    // one count has lost a digit
}

// inert is a sigma so large that selection too weak to touch density still
// moves the trait.
const inert = 1e12

func (w world) simulation(length int, seed uint64) darwinfit.Simulation {
	const density = 100
	spread := w.process / math.Sqrt(w.load*(2-w.load))
	traitSD := 1 / math.Sqrt(w.pull*(2-w.pull))
	sigma, meanCost := inert, 0.0
	if w.cost > 0 {
		// For a normal trait, θ²/(2w²) has an sd of √2 times its mean.
		meanCost = w.cost * w.process / math.Sqrt2
		sigma = w.pull * traitSD * traitSD / (2 * meanCost)
	}
	return darwinfit.Simulation{
		Model: darwinfit.Model{B0: math.Exp(w.load + meanCost), C0: w.load / density, W: []float64{math.Sqrt(sigma / w.pull)},
			Kappa: []float64{w.response / (sigma * w.load * spread)}, Sigma: [][]float64{{sigma}}},
		Start:         darwinfit.State{LogDensity: math.Log(density), Traits: []float64{w.response / (spread * w.pull)}},
		StartSD:       []float64{min(spread, 1), min(traitSD, 5)},
		ProcessSD:     []float64{w.process, 1},
		ObservationSD: []float64{w.countError, w.traitError},
		Length:        length, Seed: seed,
	}
}

// linked returns Compare's verdict, without waiting for its forecast scores.
func (w world) linked(length int, seed uint64) (bool, error) {
	e, err := darwinfit.Simulate(context.Background(), w.simulation(length, seed))
	if err != nil {
		return false, err
	}
	if w.miscount {
		e.Series.Density[length/2] /= 10
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	c, err := darwinfit.Compare(ctx, e.Series, darwinfit.Options{Seed: seed, Workers: 1, Progress: func(p sfpl.Progress) {
		if p.Stage != "evidence" {
			cancel()
		}
	}})
	if c == nil || err != nil && !errors.Is(err, context.Canceled) {
		return false, err
	}
	return c.Linked, nil
}

// study gives each simulated series a seed of its own.
type study struct{ seed uint64 }

func (s *study) claims(replicates, length int, next func(*rand.Rand) world) int {
	var count atomic.Int64
	err := parallel.For(replicates, runtime.GOMAXPROCS(0), func(i int) error {
		seed := s.seed + uint64(i)
		claim, err := next(rand.New(rand.NewPCG(seed, 1<<40))).linked(length, seed)
		if claim {
			count.Add(1)
		}
		return err
	})
	if err != nil {
		log.Fatal(err)
	}
	s.seed += uint64(replicates)
	return int(count.Load())
}

func (s *study) falseClaims(replicates int) {
	const never = 1e-6 // a rate of return that makes a random walk
	fmt.Println("| Density | Trait | Links claimed |\n|---|---|---|")
	for _, density := range []string{"regulated", "random walk", "regulated, one count ÷ 10"} {
		for _, trait := range []string{"returns to its mean", "random walk"} {
			n := s.claims(replicates, 40, func(rng *rand.Rand) world {
				between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
				w := world{load: between(0.1, 1.2), pull: between(0.1, 1), process: between(0.05, 0.4), traitError: between(0, 1.5)}
				w.countError = w.process * between(0, 1.5)
				w.miscount = strings.Contains(density, "÷")
				if density == "random walk" {
					w.load = never
				}
				if trait == "random walk" {
					w.pull = never
				}
				return w
			})
			fmt.Printf("| %s | %s | %d of %d |\n", density, trait, n, replicates)
		}
	}
}

func (s *study) power(replicates int) {
	typical := world{load: 0.5, pull: 0.4, process: 0.15, countError: 0.075, traitError: 0.5}
	fmt.Println("\n| Link | Strength | 20 years | 40 years | 80 years |\n|---|---|---|---|---|")
	row := func(name string, strength float64, w world) {
		fmt.Printf("| %s | %g |", name, strength)
		for _, length := range []int{20, 40, 80} {
			fmt.Printf(" %.0f%% |", 100*float64(s.claims(replicates, length, func(*rand.Rand) world { return w }))/float64(replicates))
		}
		fmt.Println()
	}
	for _, strength := range []float64{0.5, 1, 2} {
		w := typical
		w.response = strength
		row("density → trait", strength, w)
	}
	for _, strength := range []float64{0.5, 1, 2} {
		w := typical
		w.cost = strength
		row("trait → density", strength, w)
	}
}

func main() {
	nulls := flag.Int("nulls", 60, "series of each kind with no link")
	replicates := flag.Int("replicates", 40, "series for each strength and length")
	flag.Parse()
	log.SetFlags(0)
	if *nulls > 0 {
		(&study{seed: 1}).falseClaims(*nulls)
	}
	if *replicates > 0 {
		(&study{seed: 1 << 20}).power(*replicates)
	}
}
