package darwinfit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

var hiddenTruth = map[string]float64{"b0": 3, "c0": 0.01, "w[hidden]": 2, "kappa[hidden]": 0.4}

// countsAlone simulates populations that start apart, and keeps only their counts.
func countsAlone(t *testing.T, seed uint64, change func(*darwinfit.Simulation)) (darwinfit.Series, []darwinfit.Trajectory) {
	sim := namedSimulation(t, []string{"hidden"}, hiddenTruth)
	sim.Start.LogDensity, sim.StartSD, sim.ObservationSD = math.Log(30), []float64{1, 1}, []float64{0.01, 0}
	sim.Populations, sim.Length, sim.Seed = 20, 200, seed
	change(&sim)
	e := runSimulation(t, sim)
	e.Series.Traits = nil
	return e.Series, e.Trajectories
}

func TestCountsAloneGiveWAndKappa(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const studies = 9
	for _, populations := range []int{1, 20} {
		var w, kappa []float64
		for seed := range uint64(studies) {
			series, _ := countsAlone(t, seed, func(s *darwinfit.Simulation) { s.Populations = populations })
			m := byTransitions(t, series, darwinfit.Options{Draws: 1}).MedianModel()
			w, kappa = append(w, math.Abs(m.W[0]/2-1)), append(kappa, math.Abs(m.Kappa[0]/0.4-1))
		}
		slices.Sort(w)
		slices.Sort(kappa)
		t.Logf("%d populations: median errors %.2f%% in w and %.2f%% in |κ|; worst %.2f%% and %.2f%%",
			populations, 100*w[studies/2], 100*kappa[studies/2], 100*w[studies-1], 100*kappa[studies-1])
		if populations == 20 && (w[studies/2] > 0.01 || kappa[studies/2] > 0.03) {
			t.Error("want median errors of at most 1% and 3%")
		}
	}
}

func TestCountsAloneAreExactOnExactDataUpToSign(t *testing.T) {
	for name, c := range bothCompetitions {
		series, paths := countsAlone(t, 1, func(s *darwinfit.Simulation) {
			s.Model.Kappa[0], s.Model.Competition, s.ObservationSD, s.Populations, s.Length = -0.4, c, nil, 3, 60
		})
		series.Density[10] = math.NaN()
		r := byTransitions(t, series, darwinfit.Options{Competition: c, Draws: 1})
		for parameter, want := range hiddenTruth {
			if p, _ := r.Parameter(parameter); !(math.Abs(p.Median/want-1) < 1e-6) {
				t.Errorf("%s: %s = %g, want %g", name, parameter, p.Median, want)
			}
		}
		for k, e := range r.Paths[1].Estimates {
			if want := -paths[0][k].Traits[0]; !(math.Abs(e.Median-want) < 1e-5) {
				t.Fatalf("%s: the trait at step %d is %g, want %g", name, k, e.Median, want)
			}
		}
	}
}

func TestCountsAloneGiveHonestIntervalsAndBands(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const fits = 25
	for name, noise := range map[string][2]float64{"observation": {0, 0.01}, "process": {0.01, 0}, "both": {0.01, 0.01}} {
		t.Run(name, func(t *testing.T) {
			var tally coverage
			var inside, steps float64
			for seed := range uint64(fits) {
				series, paths := countsAlone(t, seed, func(s *darwinfit.Simulation) {
					s.ProcessSD, s.ObservationSD, s.Populations, s.Length = []float64{noise[0], 0}, []float64{noise[1], 0}, 5, 40
				})
				r := byTransitions(t, series, darwinfit.Options{Draws: 200, Seed: seed})
				tally.add(r, hiddenTruth)
				for p, path := range paths {
					for k, e := range r.Paths[2*p+1].Estimates {
						if steps++; e.Lower <= path[k].Traits[0] && path[k].Traits[0] <= e.Upper {
							inside++
						}
					}
				}
			}
			tally.check(t, fits)
			t.Logf("the bands cover %.1f%%", 100*inside/steps)
			if inside/steps < 0.9-3*math.Sqrt(0.09/fits) || inside == steps {
				t.Errorf("the 90%% bands cover %.1f%% of the trait's path", 100*inside/steps)
			}
		})
	}
}

func TestCountsAloneHonourFixedValues(t *testing.T) {
	series, _ := countsAlone(t, 1, func(s *darwinfit.Simulation) {
		s.Model.Sigma[0][0], s.Model.Kappa[0], s.ProcessSD, s.Length = 0.2, -0.4, []float64{0.02, 0}, 50
	})
	r := byTransitions(t, series, darwinfit.Options{Draws: 200, Fixed: map[string]float64{
		"sigma[hidden]": 0.2, "kappa[hidden]": -0.4, "b0": 3, "sd_observation[density]": 0.01,
	}})
	for name, want := range map[string]float64{"w[hidden]": 2, "c0": 0.01, "sd_process[density]": 0.02} {
		if p, _ := r.Parameter(name); !(math.Abs(p.Median-want) < 4*p.SE && p.SE < want/20) {
			t.Errorf("%s = %g ± %g, want %g", name, p.Median, p.SE, want)
		}
	}
}
