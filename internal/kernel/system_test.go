package kernel

import (
	"math"
	"math/rand/v2"
)

// randomSystems returns stable systems in which every coefficient matters.
func randomSystems(rng *rand.Rand, count, traits int) []System {
	fill := func(x []float64, low, high float64) {
		for i := range x {
			x[i] = low + (high-low)*rng.Float64()
		}
	}
	systems := NewSystems(count, traits)
	for k := range systems {
		s := &systems[k]
		s.Growth, s.LogLoad = 0.5+rng.Float64(), rng.Float64()-0.5
		for _, x := range [][]float64{s.Slope, s.Kappa, s.Drift, s.Response, s.StartMean} {
			fill(x, -0.2, 0.2)
		}
		for _, x := range [][]float64{s.Curvature, s.Process, s.Observation, s.StartVariance} {
			fill(x, 0.01, 0.1)
		}
		fill(s.Pull, -0.05, 0.05)
		for i := range traits {
			s.Pull[i*traits+i] += 0.4
		}
	}
	return systems
}

// step is the map in System's comment, written apart from the code under test.
func step(s *System, state []float64) []float64 {
	traits := state[1:]
	z := math.Exp(s.LogLoad + state[0] - dot(s.Kappa, traits))
	next := []float64{state[0] + s.Growth - z}
	for i, v := range traits {
		next[0] += s.Slope[i]*v - s.Curvature[i]*v*v/2
		next = append(next, v+s.Drift[i]-dot(s.Pull[i*len(traits):][:len(traits)], traits)+s.Response[i]*z)
	}
	return next
}

// simulate returns rows states of s, with noise of the given sd.
func simulate(rng *rand.Rand, s *System, rows int, sd float64) [][]float64 {
	states := make([][]float64, rows)
	state := make([]float64, len(s.Process))
	for row := range states {
		state = step(s, state)
		for c := range state {
			state[c] += sd * rng.NormFloat64()
		}
		states[row] = state
	}
	return states
}

// extremes are changes to a system that take it to or past the edge of the
// model. Those marked impossible must have a log-likelihood of −Inf.
var extremes = []struct {
	name       string
	change     func(*System)
	impossible bool
}{
	{"none", func(*System) {}, false},
	{"relative competition", func(s *System) { clear(s.Kappa) }, false},
	{"no selection", func(s *System) { clear(s.Curvature); clear(s.Slope); clear(s.Pull) }, false},
	{"no competition", func(s *System) { s.LogLoad = math.Inf(-1) }, false},
	{"subnormal load", func(s *System) { s.LogLoad = -730 }, false},
	{"exact observations", func(s *System) { clear(s.Observation) }, false},
	{"tiny variances", func(s *System) { s.Process[0], s.Observation[0] = 1e-90, 1e-90 }, false},
	{"huge variances", func(s *System) { s.Process[0] = 1e200; s.LogLoad = math.Inf(-1) }, false},
	{"overflowing load", func(s *System) { s.LogLoad = 800 }, true},
	{"infinite load", func(s *System) { s.LogLoad = math.Inf(1) }, true},
	{"NaN load", func(s *System) { s.LogLoad = math.NaN() }, true},
	{"NaN growth", func(s *System) { s.Growth = math.NaN() }, true},
	{"infinite variance", func(s *System) { s.Process[0] = math.Inf(1) }, true},
	{"negative variance", func(s *System) { s.Process[0] = -1 }, true},
	{"no variance", func(s *System) { clear(s.Process); clear(s.Observation); clear(s.StartVariance) }, true},
}

func near(got, want, tolerance float64) bool {
	return got == want || !math.IsInf(want, 0) && math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}
