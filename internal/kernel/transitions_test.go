package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// columns turns a path into the arguments of NewTransitions.
func columns(states [][]float64) (from, to [][]float64) {
	for c := range states[0] {
		column := make([]float64, len(states))
		for row, state := range states {
			column[row] = state[c]
		}
		from, to = append(from, column[:len(column)-1]), append(to, column[1:])
	}
	return from, to
}

func pathLogLikelihood(s *System, states [][]float64) float64 {
	var sum float64
	for row, state := range states[1:] {
		for c, mean := range step(s, states[row]) {
			sum += distuv.Normal{Mu: mean, Sigma: math.Sqrt(s.Process[c])}.LogProb(state[c])
		}
	}
	return sum
}

func TestTransitionsMatchDefinition(t *testing.T) {
	rng := rand.New(rand.NewPCG(8, 1))
	for traits := range 7 {
		for _, rows := range []int{1, tileRows - 1, tileRows, tileRows + 1, 100} {
			systems := randomSystems(rng, len(extremes), traits)
			states := simulate(rng, &systems[0], rows+1, 0.2)
			for k, e := range extremes {
				e.change(&systems[k])
			}
			got := make([]float64, len(systems))
			NewTransitions(columns(states)).LogLikelihood(got, systems)
			for k, e := range extremes {
				want := math.Inf(-1)
				if !e.impossible {
					want = pathLogLikelihood(&systems[k], states)
				}
				if !near(got[k], want, 1e-10) {
					t.Errorf("%d traits, %d rows, %s: got %v, want %v", traits, rows, e.name, got[k], want)
				}
			}
		}
	}
}

func TestLoadSumsMatchTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 1))
	for traits := range 7 {
		s := &randomSystems(rng, 1, traits)[0]
		transitions := NewTransitions(columns(simulate(rng, s, 2*tileRows-5, 0.5)))
		if !transitions.updateSums(s.Kappa) || !transitions.fromSums(transitions.squares, s) {
			t.Fatalf("%d traits: an ordinary system took the slow path", traits)
		}
		want := make([]partialSum, len(transitions.sums))
		loadSumsGo(want, transitions.tiles, transitions.rates, 2)
		for i, got := range transitions.sums {
			if !near(got, want[i][0], 1e-14) {
				t.Errorf("%d traits: sum %d is %v, want %v", traits, i, got, want[i][0])
			}
		}
		if hasAVX512 {
			clear(want)
			if loadSumsAVX2(want, transitions.tiles, transitions.rates, 2); !slices.Equal(want, transitions.partial) {
				t.Errorf("%d traits: AVX-512 gives %v, and AVX2 %v", traits, transitions.partial, want)
			}
		}
	}
}

func TestTransitionsStayAccurate(t *testing.T) {
	for name, c := range map[string]struct {
		sd, shift, kappa, tolerance float64
	}{
		"small residuals":    {sd: 1e-3, tolerance: 1e-8},
		"tiny residuals":     {sd: 1e-9, tolerance: 1e-6},
		"densities of e⁻⁹⁰⁰": {sd: 0.1, shift: -900, tolerance: 1e-10},
		"huge kappa":         {sd: 0.1, kappa: 1e4, tolerance: 1e-10},
	} {
		rng := rand.New(rand.NewPCG(10, 1))
		systems := randomSystems(rng, 1, 2)
		s := &systems[0]
		s.Process = slices.Repeat([]float64{c.sd * c.sd}, 3)
		states := simulate(rng, s, 200, c.sd)
		for _, state := range states {
			state[0] += c.shift
			if c.kappa != 0 {
				state[1], s.Kappa[0] = math.Abs(state[1]), c.kappa
			}
		}
		s.LogLoad -= c.shift
		got := make([]float64, 1)
		NewTransitions(columns(states)).LogLikelihood(got, systems)
		if want := pathLogLikelihood(s, states); !near(got[0], want, c.tolerance) {
			t.Errorf("%s: got %v, want %v", name, got[0], want)
		}
	}
}

func TestKeptSumsChangeNoResult(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 1))
	systems := randomSystems(rng, 6, 2)
	transitions := NewTransitions(columns(simulate(rng, &systems[0], 50, 0.2)))
	systems[1].Kappa, systems[3].Kappa = systems[0].Kappa, systems[0].Kappa
	systems[2].Kappa[0] = 1e9
	systems[4].Kappa[0] = systems[0].Kappa[0]
	got, want := make([]float64, len(systems)), make([]float64, len(systems))
	transitions.LogLikelihood(got, systems)
	for k := range systems {
		transitions.Clone().LogLikelihood(want[k:], systems[k:k+1])
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v in turn and %v alone", got, want)
	}
}

// BenchmarkTransitions has the size of the benchmark posterior: 2,000 rows and
// two traits.
func BenchmarkTransitions(b *testing.B) {
	rng := rand.New(rand.NewPCG(12, 1))
	systems := randomSystems(rng, batchLanes, 2)
	t := NewTransitions(columns(simulate(rng, &systems[0], 2001, 0.1)))
	dst := make([]float64, len(systems))
	timeEach(b, "kernel", len(systems), func() { t.LogLikelihood(dst, systems) })
	timeEach(b, "same kappa", 1, func() { t.LogLikelihood(dst, systems[:1]) })
	timeEach(b, "go", 1, func() { t.fromRows(t.squares, &systems[0]) })
}
