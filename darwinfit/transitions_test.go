package darwinfit_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/boltzmann"
)

var bothCompetitions = map[string]darwinfit.Competition{"fixed": darwinfit.FixedCompetition, "relative": darwinfit.RelativeCompetition}

func byTransitions(t *testing.T, s darwinfit.Series, o darwinfit.Options) *darwinfit.Result {
	t.Helper()
	o.Method = darwinfit.Transitions
	r, err := darwinfit.Fit(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTransitionsRecoverThePapersSystems(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const systems, eta = 350, 0.001
	var correct, underflowed int
	var worst float64
	for seed := range uint64(systems) {
		sim := boltzmann.PaperSystem(seed)
		series, m := runSimulation(t, sim).Series, sim.Model
		got := byTransitions(t, series, darwinfit.Options{Draws: 1, Fixed: map[string]float64{
			"b0": m.B0, "c0": m.C0, "u[trait1]": m.U[0], "u[trait2]": m.U[1],
			"optimum[trait1]": 0, "optimum[trait2]": 0, "sigma[trait1]": 0.1, "sigma[trait2]": 0.1,
		}}).MedianModel()
		miss := max(math.Hypot(got.W[0]-m.W[0], got.W[1]-m.W[1]), math.Hypot(got.Kappa[0]-m.Kappa[0], got.Kappa[1]-m.Kappa[1]))
		if worst = max(worst, miss); miss <= eta {
			correct++
		}
		if series.Density == nil {
			underflowed++
		}
	}
	t.Logf("%d of %d correct, worst error %.1e; %d underflow", correct, systems, worst, underflowed)
	if correct < systems*99/100+1 || underflowed == 0 {
		t.Errorf("W and K are right in %d of %d systems, want 99%%; %d underflow, want some", correct, systems, underflowed)
	}
}

// scatteredStudy returns populations of n correlated traits that start apart,
// and their parameters by name.
func scatteredStudy(t *testing.T, n int, c darwinfit.Competition, noise float64) (darwinfit.Simulation, map[string]float64) {
	truth := map[string]float64{"b0": 4, "c0": 0.02, "sd_process[density]": noise}
	settings := map[string]float64{"start[density]": 20, "sd_start[density]": 1}
	traits := []string{"a", "b", "c", "d", "e"}[:n]
	for i, name := range traits {
		k := float64(i)
		for kind, v := range map[string]float64{
			"w": 2 + k/2, "kappa": []float64{0.3, -0.2, 0.15, 0.1, -0.1}[i], "optimum": 10 * k, "u": 10*k + 1, "sigma": 0.3 + k/10, "sd_process": noise,
		} {
			truth[kind+"["+name+"]"] = v
		}
		for _, other := range traits[:i] {
			truth["sigma["+other+","+name+"]"] = 0.05
		}
		settings["sd_start["+name+"]"] = 1
	}
	maps.Copy(settings, truth)
	sim := namedSimulation(t, traits, settings)
	sim.Model.Competition, sim.Populations, sim.Length = c, 10, 25
	return sim, truth
}

func keepNamed(values map[string]float64, keep func(name string) bool) map[string]float64 {
	kept := map[string]float64{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if keep(name) {
			kept[name] = values[name]
		}
	}
	return kept
}

func isU(name string) bool { return strings.HasPrefix(name, "u[") }

func TestTransitionsAreExactOnExactDataWhateverIsFixed(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for trial := range 120 {
		c := darwinfit.Competition(trial % 2)
		sim, truth := scatteredStudy(t, 1+trial%3, c, 0)
		sim.Seed, sim.Populations = uint64(trial), 1+trial%5
		share := rng.Float64()
		fixed := keepNamed(truth, func(name string) bool {
			return isU(name) || rng.Float64() < share || strings.Contains(name, ",") && share > 0.05
		})
		r, err := darwinfit.Fit(t.Context(), runSimulation(t, sim).Series,
			darwinfit.Options{Method: darwinfit.Transitions, Competition: c, Fixed: fixed, Draws: 1})
		if err != nil {
			t.Errorf("trial %d with %v fixed: %v", trial, fixed, err)
			continue
		}
		for name, want := range truth {
			if p, _ := r.Parameter(name); !(math.Abs(p.Median-want) < 1e-4) {
				t.Errorf("trial %d with %v fixed: %s = %g, want %g", trial, fixed, name, p.Median, want)
				break
			}
		}
	}
}

// coverage counts how often the stated 90% intervals hold the truth.
type coverage struct {
	hits, trials map[string]float64
}

func (c *coverage) add(r *darwinfit.Result, truth map[string]float64) {
	if c.hits == nil {
		c.hits, c.trials = map[string]float64{}, map[string]float64{}
	}
	for _, p := range r.Parameters {
		if want, ok := truth[p.Name]; ok && !p.Fixed {
			kind, _, _ := strings.Cut(p.Name, "[")
			if c.trials[kind]++; p.Lower <= want && want <= p.Upper {
				c.hits[kind]++
			}
		}
	}
}

// check allows each kind of parameter four binomial standard errors for the
// given number of fits, and the whole two: a fit's errors are not independent.
func (c *coverage) check(t *testing.T, fits int) {
	t.Helper()
	se := math.Sqrt(0.9 * 0.1 / float64(fits))
	var hits, trials float64
	for kind, n := range c.trials {
		if hits, trials = hits+c.hits[kind], trials+n; c.hits[kind]/n < 0.9-4*se {
			t.Errorf("the intervals of %s cover %.0f%%", kind, 100*c.hits[kind]/n)
		}
	}
	t.Logf("coverage %.1f%% of %.0f intervals", 100*hits/trials, trials)
	if !(math.Abs(hits/trials-0.9) < 2*se) {
		t.Errorf("the 90%% intervals cover %.1f%%", 100*hits/trials)
	}
}

func TestTransitionsIntervalsCoverTheTruth(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	for n, fits := range map[int]int{1: 100, 2: 60, 5: 24} {
		for name, c := range bothCompetitions {
			t.Run(fmt.Sprint(n, " traits, ", name), func(t *testing.T) {
				sim, truth := scatteredStudy(t, n, c, 0.05)
				if n == 5 {
					sim.Populations = 40 // ten would bias b0: see TestTransitionsWarnOfABiasedB0
				}
				var tally coverage
				for seed := range uint64(fits) {
					sim.Seed = seed
					tally.add(byTransitions(t, runSimulation(t, sim).Series, darwinfit.Options{Competition: c, Fixed: keepNamed(truth, isU), Draws: 200, Seed: seed}), truth)
				}
				tally.check(t, fits)
			})
		}
	}
}

func TestTransitionsWarnOfABiasedB0(t *testing.T) {
	sim, truth := scatteredStudy(t, 5, darwinfit.FixedCompetition, 0.05)
	const fits = 12
	silentMisses := 0
	for seed := range uint64(fits) {
		sim.Seed = seed
		r := byTransitions(t, runSimulation(t, sim).Series, darwinfit.Options{Draws: 200})
		if p, _ := r.Parameter("b0"); p.Lower > truth["b0"] && !strings.Contains(strings.Join(r.Warnings, " "), "bias b0") {
			silentMisses++
		}
	}
	if silentMisses > 3 {
		t.Errorf("%d of %d intervals lie above the true b0 without a warning", silentMisses, fits)
	}
}

func TestTransitionsFollowTheUnits(t *testing.T) {
	sim, _ := scatteredStudy(t, 1, darwinfit.FixedCompetition, 0.05)
	want := byTransitions(t, runSimulation(t, sim).Series, darwinfit.Options{Draws: 200})
	for _, factor := range []float64{1e-300, 1e290} {
		series := runSimulation(t, sim).Series
		for k := range series.Density {
			series.Density[k] *= factor
			series.Traits[0].Mean[k] = 1000*series.Traits[0].Mean[k] + 1e6
		}
		got := byTransitions(t, series, darwinfit.Options{Draws: 200})
		for name, unit := range map[string]float64{"b0": 1, "c0": 1 / factor, "w[a]": 1000, "kappa[a]": 1e-3, "sigma[a]": 1e6} {
			p, _ := got.Parameter(name)
			q, _ := want.Parameter(name)
			if math.Abs(p.Median/unit-q.Median) > 0.02*q.SE || math.Abs(p.SE/unit/q.SE-1) > 0.01 {
				t.Errorf("densities times %g: %s = %g ± %g in the old units, want %g ± %g", factor, name, p.Median/unit, p.SE/unit, q.Median, q.SE)
			}
		}
	}
}

func TestTransitionsUseOnlyWholeSteps(t *testing.T) {
	sim, truth := scatteredStudy(t, 2, darwinfit.FixedCompetition, 0)
	series := runSimulation(t, sim).Series
	for k := 3; k+2 < len(series.Time); k += 7 {
		series.Density[k], series.Traits[k%2].Mean[k+2] = math.NaN(), math.NaN()
	}
	if p, _ := byTransitions(t, series, darwinfit.Options{Draws: 1}).Parameter("w[b]"); math.Abs(p.Median-truth["w[b]"]) > 1e-8 {
		t.Errorf("w[b] = %g, want %g", p.Median, truth["w[b]"])
	}
}

func TestTransitionsSayWhatTheDataLeaveOpen(t *testing.T) {
	for want, spoil := range map[string]func(*darwinfit.Simulation){
		"No stabilising selection": func(s *darwinfit.Simulation) { s.Model.W[0] = 1e4 },
		"sign of kappa[a]":         func(s *darwinfit.Simulation) { s.Model.Kappa[0] = 0 },
		"No evolution":             func(s *darwinfit.Simulation) { s.Model.Sigma[0][0] = 0 },
		"No competition":           func(s *darwinfit.Simulation) { s.Model.C0, s.Model.B0, s.Model.W[0] = 0, 1.1, 4 },
		"measurement error":        func(s *darwinfit.Simulation) { s.ObservationSD = []float64{0, 0.1} },
	} {
		warned := 0
		const fits = 10
		for seed := range uint64(fits) {
			sim, _ := scatteredStudy(t, 1, darwinfit.FixedCompetition, 0.05)
			sim.Seed = seed
			if r := byTransitions(t, runSimulation(t, sim).Series, darwinfit.Options{Draws: 1}); len(r.Warnings) > 0 && seed == 0 {
				t.Errorf("a sound study has warnings: %q", r.Warnings)
			}
			spoil(&sim)
			r := byTransitions(t, runSimulation(t, sim).Series, darwinfit.Options{Draws: 100})
			if strings.Contains(strings.Join(r.Warnings, " "), want) {
				warned++
			}
			for _, m := range r.Models(100) {
				if err := m.Validate(); err != nil {
					t.Fatalf("%s: a draw is no model: %v", want, err)
				}
			}
		}
		if warned < fits*6/10 {
			t.Errorf("%d of %d fits warn %q", warned, fits, want)
		}
	}
}

func TestTransitionsRefuseByName(t *testing.T) {
	sim, _ := scatteredStudy(t, 1, darwinfit.RelativeCompetition, 0.05)
	series := runSimulation(t, sim).Series
	sim.Populations, sim.Length = 1, 6
	for want, c := range map[string]struct {
		series  darwinfit.Series
		options darwinfit.Options
	}{
		"transitions method needs":  {runSimulation(t, sim).Series, darwinfit.Options{}},
		"has no priors":             {series, darwinfit.Options{Priors: map[string]darwinfit.Prior{"b0": darwinfit.Uniform(1, 9)}}},
		"do not determine kappa[a]": {series, darwinfit.Options{Competition: darwinfit.RelativeCompetition, Fixed: map[string]float64{"sigma[a]": 0}}},
	} {
		c.options.Method = darwinfit.Transitions
		if _, err := darwinfit.Fit(t.Context(), c.series, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := darwinfit.Fit(ctx, series, darwinfit.Options{Method: darwinfit.Transitions}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got error %v", err)
	}
}

func TestChanceStableFollowsTheBifurcation(t *testing.T) {
	sim, _ := scatteredStudy(t, 1, darwinfit.FixedCompetition, 0.05)
	b, err := sim.Model.FirstBifurcation()
	if err != nil {
		t.Fatal(err)
	}
	for factor, want := range map[float64]float64{0.6: 1, 1.4: 0} {
		sim.Model.B0 = factor * b.B0
		if got := byTransitions(t, runSimulation(t, sim).Series, darwinfit.Options{Draws: 200}).ChanceStable(); math.Abs(got-want) > 0.01 {
			t.Errorf("at %g times the bifurcation's b0 the chance is %g, want %g", factor, got, want)
		}
	}
	// With b0 alone unknown the chance is that of b0 lying below the bifurcation.
	_, truth := scatteredStudy(t, 1, darwinfit.FixedCompetition, 0.05)
	sim.Model.B0 = b.B0
	r := byTransitions(t, runSimulation(t, sim).Series, darwinfit.Options{Draws: 400, Fixed: keepNamed(truth, func(name string) bool { return name != "b0" })})
	p, _ := r.Parameter("b0")
	below := slices.DeleteFunc(slices.Concat(p.Draws...), func(v float64) bool { return v > b.B0 })
	if got, want := r.ChanceStable(), float64(len(below))/400; got != want || got == 0 || got == 1 {
		t.Errorf("at the bifurcation the chance is %g, want %g and neither 0 nor 1", got, want)
	}
}
