// Warnings fits the model to its own simulations on default settings, and prints
// how often each kind of fit gets a warning. None is deserved, since the model is true.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

var kinds = []string{"counts alone", "a trait", "a trait and weather", "whole animals", "four sites", "a harvest"}

func main() {
	worlds := flag.Int("worlds", 25, "simulations of each kind")
	seed := flag.Uint64("seed", 1, "seed of the worlds")
	flag.Parse()
	log.SetFlags(0)
	fmt.Println("| Kind | Fits with a warning | Codes |\n|---|---|---|")
	total := 0
	for k, kind := range kinds {
		cautions := make([][]darwinfit.Caution, *worlds)
		err := parallel.For(*worlds, runtime.GOMAXPROCS(0), func(i int) error {
			series, err := simulate(kind, rand.New(rand.NewPCG(*seed, uint64(k<<32+i))))
			if err != nil {
				return err
			}
			fit, err := darwinfit.Fit(context.Background(), series, darwinfit.Options{Seed: uint64(i), Workers: 1})
			if err == nil {
				cautions[i] = fit.Cautions
			}
			return err
		})
		if err != nil {
			log.Fatalf("%s: %v", kind, err)
		}
		warned, codes := 0, map[string]int{}
		for _, own := range cautions {
			warned += min(len(own), 1)
			for _, c := range own {
				codes[c.Code]++
			}
		}
		total += warned
		fmt.Printf("| %s | %d of %d | %v |\n", kind, warned, *worlds, codes)
	}
	fmt.Printf("| All | %d of %d | |\n", total, *worlds*len(kinds))
}

// simulate draws a world of 20 to 50 years, with rates and noise in the range of field studies.
func simulate(kind string, rng *rand.Rand) (darwinfit.Series, error) {
	between := func(low, high float64) float64 { return low * math.Pow(high/low, rng.Float64()) }
	growth, capacity := between(0.2, 1.2), between(100, 2000)
	if kind == "whole animals" {
		capacity = between(20, 80)
	}
	values := map[string]float64{
		"b0": math.Exp(growth), "c0": growth / capacity, "start[density]": capacity * between(0.5, 1.5),
		"sd_process[density]": between(0.05, 0.3), "sd_observation[density]": between(0.03, 0.2), "sd_drift": between(0.003, 0.02),
	}
	var traits []string
	switch kind {
	case "a trait and weather":
		values["growth[rain]"], values["plasticity[mass,rain]"] = 0.1*rng.NormFloat64(), 0.5*rng.NormFloat64()
		fallthrough
	case "a trait":
		traits = []string{"mass"}
		values["optimum[mass]"], values["u[mass]"], values["start[mass]"] = 20, 20, 20+rng.NormFloat64()
		values["w[mass]"], values["sigma[mass]"], values["kappa[mass]"] = between(4, 12), between(0.5, 4), 0.03*rng.NormFloat64()
		values["sd_process[mass]"], values["sd_observation[mass]"] = between(0.1, 0.5), between(0.1, 0.5)
	case "four sites":
		values["sd_site[c0]"], values["sd_year"] = 0.5, between(0.05, 0.2)
	}
	sim, err := darwinfit.NewSimulation(traits, values)
	if err != nil {
		return darwinfit.Series{}, err
	}
	sim.Length, sim.Seed, sim.Individuals = 20+rng.IntN(31), rng.Uint64(), kind == "whole animals"
	switch kind {
	case "four sites":
		sim.Populations = 4
	case "a harvest":
		sim.Removals = slices.Repeat([]float64{growth * capacity * between(0.02, 0.08)}, sim.Length)
	}
	world, err := darwinfit.Simulate(context.Background(), sim)
	if err != nil {
		return darwinfit.Series{}, err
	}
	return world.Series, nil
}
