package darwinfit

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
)

const (
	defaultSimulationLength = 100
	// maxSimulatedValues keeps a simulation to a few hundred megabytes.
	maxSimulatedValues = 10_000_000
	maxSimulatedTraits = 100
)

// Simulation describes populations to simulate. Only Model is required.
//
// Each slice of standard deviations has one element for ln density and then
// one for each trait. Nil means zeros.
type Simulation struct {
	Model Model

	// TraitNames names the traits. The default is trait1, trait2 and so on.
	TraitNames []string

	// Start is the first state. Nil traits mean the optimum, so the zero
	// value is a density of 1 at the optimum.
	Start State

	// StartSD scatters the populations' first states around Start.
	StartSD []float64

	// ProcessSD is the Gaussian noise added to the state at each step.
	ProcessSD []float64

	// ObservationSD is the Gaussian error of each observation.
	ObservationSD []float64

	// Length is the number of states of each population, the first included.
	// The default is 100.
	Length int

	// Populations is the number of independent populations. The default is 1.
	Populations int

	// Seed fixes the noise. A population's states depend neither on how many
	// others there are nor on ObservationSD.
	Seed uint64
}

// Trajectory is one population's states, a step apart.
type Trajectory []State

// LogDensities returns ln density at each step.
func (t Trajectory) LogDensities() []float64 {
	values := make([]float64, len(t))
	for k, s := range t {
		values[k] = s.LogDensity
	}
	return values
}

// Trait returns trait i at each step: NaN if there is no such trait.
func (t Trajectory) Trait(i int) []float64 {
	values := make([]float64, len(t))
	for k, s := range t {
		values[k] = math.NaN()
		if 0 <= i && i < len(s.Traits) {
			values[k] = s.Traits[i]
		}
	}
	return values
}

// Ensemble is the outcome of a Simulation.
type Ensemble struct {
	// Trajectories holds the true states of each population.
	Trajectories []Trajectory

	// Series holds the observations, population after population, at times
	// 1, 2 and so on. It has LogDensity in place of Density if a float64
	// cannot hold some density in full precision.
	Series Series
}

// Simulate iterates the model. The same Simulation always gives the same Ensemble.
func Simulate(ctx context.Context, sim Simulation) (*Ensemble, error) {
	sim, err := sim.withDefaults()
	if err != nil {
		return nil, err
	}
	e := &Ensemble{Trajectories: make([]Trajectory, sim.Populations)}
	for p := range e.Trajectories {
		if e.Trajectories[p], err = sim.trajectory(ctx, p); err != nil {
			return nil, err
		}
	}
	e.Series = sim.observe(e.Trajectories)
	return e, nil
}

func (sim Simulation) withDefaults() (Simulation, error) {
	n := len(sim.Model.W)
	if err := checkSimulatedTraits(n); err != nil {
		return sim, err
	}
	if err := sim.Model.Validate(); err != nil {
		return sim, err
	}
	sim.Length, sim.Populations = cmp.Or(sim.Length, defaultSimulationLength), cmp.Or(sim.Populations, 1)
	if sim.Start.Traits == nil {
		sim.Start.Traits = make([]float64, n)
		copy(sim.Start.Traits, sim.Model.Optimum)
	}
	if sim.TraitNames == nil {
		for i := range n {
			sim.TraitNames = append(sim.TraitNames, "trait"+strconv.Itoa(i+1))
		}
	}
	switch {
	case sim.Length < 0 || sim.Populations < 0:
		return sim, fmt.Errorf("darwinfit: cannot simulate %d populations of length %d: give 1 or more of each", sim.Populations, sim.Length)
	case sim.Length > maxSimulatedValues/(n+1)/sim.Populations:
		return sim, fmt.Errorf("darwinfit: %d populations of length %d exceed the limit of %d densities and traits: simulate fewer at a time",
			sim.Populations, sim.Length, maxSimulatedValues)
	case len(sim.TraitNames) != n:
		return sim, fmt.Errorf("darwinfit: Simulation.TraitNames has %d names for %d traits: give one each, or none", len(sim.TraitNames), n)
	case len(sim.Start.Traits) != n || !sim.Start.finite():
		return sim, fmt.Errorf("darwinfit: the start is %v: give a density above 0 and %d finite traits", sim.Start, n)
	}
	for i, sd := range [][]float64{sim.StartSD, sim.ProcessSD, sim.ObservationSD} {
		if sd != nil && (len(sd) != n+1 || !allFinite(sd...) || slices.Min(sd) < 0) {
			return sim, fmt.Errorf("darwinfit: the %s noise is %v: give %d standard deviations of 0 or more, for ln density and then each trait",
				[]string{"start", "process", "observation"}[i], sd, n+1)
		}
	}
	return sim, nil
}

func checkSimulatedTraits(n int) error {
	if n > maxSimulatedTraits {
		return fmt.Errorf("darwinfit: cannot simulate %d traits: the limit is %d", n, maxSimulatedTraits)
	}
	return nil
}

// stream returns one of a population's two sources of noise. ChaCha8 keeps
// neighbouring seeds and populations independent.
func (sim Simulation) stream(population int, purpose byte) *rand.Rand {
	key := [32]byte{31: purpose}
	binary.LittleEndian.PutUint64(key[0:], sim.Seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(population))
	return rand.New(rand.NewChaCha8(key))
}

func (sim Simulation) trajectory(ctx context.Context, population int) (Trajectory, error) {
	rng := sim.stream(population, 'p')
	n := len(sim.Model.W)
	path := make(Trajectory, sim.Length)
	traits := make([]float64, sim.Length*n)
	for k := range path {
		if k%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		s := &path[k]
		s.Traits = traits[k*n : (k+1)*n : (k+1)*n]
		if k == 0 {
			s.LogDensity = sim.Start.LogDensity
			copy(s.Traits, sim.Start.Traits)
			s.perturb(sim.StartSD, rng)
		} else {
			sim.Model.advance(s, path[k-1])
			s.perturb(sim.ProcessSD, rng)
		}
		if !s.finite() {
			return nil, fmt.Errorf("darwinfit: population %d overflows at time %d: the traits overshoot further at each step, "+
				"so lower sigma, widen w or start nearer the equilibrium", population+1, k+1)
		}
	}
	return path, nil
}

func (s *State) perturb(sd []float64, rng *rand.Rand) {
	s.LogDensity += element(sd, 0) * rng.NormFloat64()
	for i := range s.Traits {
		s.Traits[i] += element(sd, i+1) * rng.NormFloat64()
	}
}

func (sim Simulation) observe(paths []Trajectory) Series {
	var series Series
	for _, name := range sim.TraitNames {
		series.Traits = append(series.Traits, Trait{Name: name})
	}
	seen := sim.Start.clone()
	for p, path := range paths {
		rng := sim.stream(p, 'o')
		for k, s := range path {
			seen.LogDensity = s.LogDensity
			copy(seen.Traits, s.Traits)
			seen.perturb(sim.ObservationSD, rng)
			series.Time = append(series.Time, float64(k+1))
			series.LogDensity = append(series.LogDensity, seen.LogDensity)
			for i, theta := range seen.Traits {
				series.Traits[i].Mean = append(series.Traits[i].Mean, theta)
			}
		}
		if len(paths) > 1 {
			series.Population = append(series.Population, slices.Repeat([]string{strconv.Itoa(p + 1)}, len(path))...)
		}
	}
	const widestLog = 708 // exp(±708) is a normal float64
	if slices.Min(series.LogDensity) > -widestLog && slices.Max(series.LogDensity) < widestLog {
		series.Density, series.LogDensity = series.LogDensity, nil
		for k, v := range series.Density {
			series.Density[k] = math.Exp(v)
		}
	}
	return series
}
