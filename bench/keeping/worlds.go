package main

import (
	"context"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/darwinfit/individuals"
)

// kind is the truth about a world.
type kind string

const (
	doomed      kind = "doomed"      // its optimum moves at 2 to 3 times the critical rate
	safe        kind = "safe"        // at up to half of it
	uninherited kind = "uninherited" // its trait follows the warming, and has no heritability
)

// simulate returns 40 years of 300 animals. It draws worlds until one needs a
// warming of at most a quarter of a degree a year, and lasts with 20 animals or more.
func (k kind) simulate(ctx context.Context, seed uint64) (*individuals.Study, error) {
	const fastestWarming, fewest = 0.25, 20
	rng := rand.New(rand.NewPCG(seed, uint64(len(k))))
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	for {
		w := individuals.Songbirds()
		w.Seed, w.OneSex = seed, rng.IntN(2) == 0
		w.Width, w.Heritability, w.Survival = between(10, 20), between(0.15, 0.5), between(0.05, 0.7)
		w.Plasticity, w.R0 = between(-4, 0), between(2, 4)
		ratio := between(0, 0.5)
		if k == doomed {
			ratio = between(2, 3)
		}
		w.Warming = ratio * w.Truth().CriticalRate / (w.Plasticity - w.OptimumSlope)
		if k == uninherited {
			w.Heritability, w.Plasticity, w.Warming = 0, between(-5.5, -3), between(0.03, 0.08)
		}
		if w.Warming > fastestWarming {
			continue
		}
		study, err := individuals.Simulate(ctx, w)
		if err != nil || len(study.Years) == w.Years && study.Years[w.Years-1].Count >= fewest {
			return study, err
		}
	}
}
