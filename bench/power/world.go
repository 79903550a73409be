package main

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// world is a population whose trait has a process sd of 1.
type world struct {
	load, pull                      float64 // the rates at which density and the trait return to their means
	process, countError, traitError float64
	response, cost                  float64 // the strengths of density → trait and of trait → density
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

func (w world) series(length int, seed uint64) (darwinfit.Series, error) {
	e, err := darwinfit.Simulate(context.Background(), w.simulation(length, seed))
	if err != nil {
		return darwinfit.Series{}, err
	}
	return e.Series, nil
}

// unlinked draws a world with no link between trait and density.
func unlinked(rng *rand.Rand) world {
	between := func(low, high float64) float64 { return low + (high-low)*rng.Float64() }
	w := world{load: between(0.1, 1.2), pull: between(0.1, 1), process: between(0.05, 0.4), traitError: between(0, 1.5)}
	w.countError = w.process * between(0, 1.5)
	return w
}

// A decoy makes a series with no link, which may look as if it had one.
type decoy struct {
	name string
	// before changes the world, and after changes its series. Either may be nil.
	before func(*world)
	after  func(world, *darwinfit.Series, *rand.Rand)
}

func decoys() []decoy {
	const never = 1e-6 // a rate of return that makes a random walk
	return []decoy{
		{name: "Both return to their means"},
		{name: "Both are random walks", before: func(w *world) { w.load, w.pull = never, never }},
		{name: "A shared trend", after: shareTrend},
		{name: "Shared weather, given as a covariate", after: shareWeather},
		{name: "Year classes", after: addYearClasses},
		{name: "One mistyped row", after: mistype},
	}
}

// shareTrend moves both by six process sds over the series.
func shareTrend(w world, s *darwinfit.Series, _ *rand.Rand) {
	for k := range s.Time {
		shift := 6 * float64(k) / float64(len(s.Time))
		s.Density[k] *= math.Exp(-w.process * shift)
		s.Traits[0].Mean[k] += shift
	}
}

// shareWeather lets a year's weather move its trait, and the growth that follows,
// by 1.5 process sds. The trait then foretells the next count.
func shareWeather(w world, s *darwinfit.Series, rng *rand.Rand) {
	weather, lasting := make([]float64, len(s.Time)), 0.0
	for k := range weather {
		weather[k] = rng.NormFloat64()
		s.Density[k] *= math.Exp(lasting)
		s.Traits[0].Mean[k] += 1.5 * weather[k]
		lasting = (1-w.load)*lasting + 1.5*w.process*weather[k]
	}
	s.Covariates = []darwinfit.Covariate{{Name: "weather", Values: weather}}
}

// addYearClasses lets a good year add small animals. They stay in the count as
// any others do, and most of their smallness is gone a year later.
func addYearClasses(w world, s *darwinfit.Series, rng *rand.Rand) {
	var extra, young float64
	for k := range s.Time {
		class := 1.5 * rng.NormFloat64()
		extra, young = (1-w.load)*extra+class, 0.3*young+class
		s.Density[k] *= math.Exp(w.process * extra)
		s.Traits[0].Mean[k] -= young
	}
}

// mistype drops a digit from a count and puts its trait far out. Half the time
// that is in the first row.
func mistype(_ world, s *darwinfit.Series, rng *rand.Rand) {
	row := rng.IntN(2) * rng.IntN(len(s.Time))
	s.Density[row] /= 10
	s.Traits[0].Mean[row] += 10
}

// movingOptimum is a population that trails its optimum, with kappa = 0.
func movingOptimum(length int, seed uint64) (darwinfit.Series, error) {
	sim, err := darwinfit.NewSimulation([]string{"T"}, map[string]float64{"b0": 1.8, "c0": 0.001, "w[T]": 4, "kappa[T]": 0, "sigma[T]": 1,
		"trend[T]": 0.2, "start[T]": -0.1 * float64(length), "start[density]": 600,
		"sd_process[density]": 0.1, "sd_process[T]": 0.2, "sd_observation[density]": 0.05, "sd_observation[T]": 0.2})
	if err != nil {
		return darwinfit.Series{}, err
	}
	sim.Length, sim.Seed = length, seed
	e, err := darwinfit.Simulate(context.Background(), sim)
	if err != nil {
		return darwinfit.Series{}, err
	}
	return e.Series, nil
}
