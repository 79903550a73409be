package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// ranges holds the interval from which each true value is drawn.
type ranges map[string][2]float64

// recovery prints how often the 90% intervals hold the truth, for series of 50
// steps that start well below their capacity.
func recovery(s study) {
	fmt.Printf("| Model | Environment | Coverage of each parameter (%d series, ± %.0f points) | All |\n|---|---|---|---|\n", s.replicates, 100*math.Sqrt(0.09/float64(s.replicates)))
	for _, m := range []struct {
		name, fitness string
		species       []string
		truth         ranges
	}{
		{"Beverton–Holt", "beverton-holt", nil, ranges{"r": {0.2, 1}, "K": {300, 600}}},
		{"Allee", "allee", nil, ranges{"r": {0.4, 1}, "K": {300, 600}, "allee": {10, 40}}},
		{"Delayed", "delayed", nil, ranges{"r": {0.2, 0.8}, "K": {300, 600}, "delay": {0.1, 0.8}}},
		{"Two species", "", []string{"A", "B"}, ranges{"b0@A": {1.6, 2.5}, "b0@B": {1, 1.3}, "c0@A": {0.001, 0.002}, "c0@B": {0.002, 0.004},
			"interaction[A,B]": {-0.002, -0.0005}, "interaction[B,A]": {0.0005, 0.0015}}},
	} {
		m.truth["sd_process[density]"], m.truth["sd_observation[density]"] = [2]float64{0.05, 0.2}, [2]float64{0.03, 0.15}
		for _, environment := range []darwinfit.Environment{darwinfit.StableEnvironment, darwinfit.DriftingEnvironment} {
			outcomes := replicate(s, func(rng *rand.Rand) (map[string]bool, error) {
				o := options(m.fitness, rng)
				o.Environment = environment
				return covered(darwinfit.Simulation{Fitness: m.fitness, Species: m.species, Length: 50, Seed: o.Seed}, m.truth, o, rng)
			})
			var cells []string
			all := 0.0
			for _, name := range slices.Sorted(maps.Keys(outcomes[0])) {
				share := 0.0
				for _, held := range outcomes {
					if held[name] {
						share += 100 / float64(len(outcomes))
					}
				}
				cells, all = append(cells, fmt.Sprintf("`%s` %.0f", strings.Replace(name, "[density]", "", 1), share)), all+share
			}
			fmt.Printf("| %s | %s | %s | %.0f%% |\n", m.name, map[bool]string{true: "stable", false: "drifting"}[environment == darwinfit.StableEnvironment],
				strings.Join(cells, ", "), all/float64(len(cells)))
		}
	}
	fmt.Println()
}

// covered simulates and fits one series, and says which intervals hold the truth.
func covered(sim darwinfit.Simulation, truth ranges, o darwinfit.Options, rng *rand.Rand) (map[string]bool, error) {
	values := map[string]float64{"start[density]": 80}
	for _, name := range slices.Sorted(maps.Keys(truth)) {
		values[name] = between(rng, truth[name][0], truth[name][1])
	}
	sim, err := sim.WithValues(values)
	if err != nil {
		return nil, err
	}
	e, err := darwinfit.Simulate(context.Background(), sim)
	if err != nil {
		return nil, err
	}
	if e.Series.Density == nil || slices.Min(e.Series.Density) < 1 { // it fell below Allee's threshold
		sim.Seed = rng.Uint64()
		return covered(sim, truth, o, rng)
	}
	fit, err := darwinfit.Fit(context.Background(), e.Series, o)
	if err != nil {
		return nil, err
	}
	held := map[string]bool{}
	for _, p := range fit.Parameters {
		shared, _, _ := strings.Cut(p.Name, "@")
		for _, name := range []string{p.Name, shared} {
			if v, ok := values[name]; ok {
				held[p.Name] = p.Lower <= v && v <= p.Upper
			}
		}
	}
	return held, nil
}
