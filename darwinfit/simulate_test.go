package darwinfit_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func namedSimulation(t *testing.T, traits []string, values map[string]float64) darwinfit.Simulation {
	t.Helper()
	sim, err := darwinfit.NewSimulation(traits, values)
	if err != nil {
		t.Fatal(err)
	}
	return sim
}

func runSimulation(t *testing.T, sim darwinfit.Simulation) *darwinfit.Ensemble {
	t.Helper()
	e, err := darwinfit.Simulate(t.Context(), sim)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestSimulatedNoiseHasTheStatedSizes(t *testing.T) {
	want := map[string]float64{
		"sd_start[density]": 0.5, "sd_start[mass]": 0.7, "sd_process[density]": 0.1, "sd_process[mass]": 0.2,
		"sd_observation[density]": 0.3, "sd_observation[mass]": 0.4,
	}
	sim := namedSimulation(t, []string{"mass"}, want)
	sim.Populations, sim.Length = 4000, 2
	e := runSimulation(t, sim)
	noise := map[string][]float64{}
	record := func(kind string, got, centre darwinfit.State) {
		noise[kind+"[density]"] = append(noise[kind+"[density]"], got.LogDensity-centre.LogDensity)
		noise[kind+"[mass]"] = append(noise[kind+"[mass]"], got.Traits[0]-centre.Traits[0])
	}
	for p, path := range e.Trajectories {
		record("sd_start", path[0], sim.Start)
		record("sd_process", path[1], sim.Model.Step(path[0]))
		record("sd_observation", darwinfit.State{LogDensity: math.Log(e.Series.Density[2*p]), Traits: e.Series.Traits[0].Mean[2*p:]}, path[0])
	}
	tolerance := 4.5 / math.Sqrt(float64(sim.Populations))
	for name, values := range noise {
		if mean, sd := stat.MeanStdDev(values, nil); math.Abs(mean/sd) > tolerance || math.Abs(sd/want[name]-1) > tolerance/math.Sqrt2 {
			t.Errorf("%s: mean %g and sd %g, want 0 and %g", name, mean, sd, want[name])
		}
		for other, more := range noise {
			if r := stat.Correlation(values, more, nil); other < name && math.Abs(r) > tolerance {
				t.Errorf("%s and %s have correlation %g", name, other, r)
			}
		}
	}
}

func TestSimulationDependsOnTheSeedAlone(t *testing.T) {
	sim := namedSimulation(t, []string{"mass"}, map[string]float64{"sd_process[density]": 0.1})
	first := runSimulation(t, sim).Trajectories[0]
	sim.Populations, sim.ObservationSD = 3, []float64{1, 1}
	if !reflect.DeepEqual(first, runSimulation(t, sim).Trajectories[0]) {
		t.Error("more populations or observation error changed the first trajectory")
	}
	sim.Seed++
	if reflect.DeepEqual(first, runSimulation(t, sim).Trajectories[0]) {
		t.Error("another seed gave the same trajectory")
	}
}

func TestSimulatedCollapseStaysFiniteInLogDensity(t *testing.T) {
	sim := namedSimulation(t, []string{"mass"}, map[string]float64{"b0": math.Exp(8), "c0": 0.1, "start[density]": 10, "kappa[mass]": 0.01})
	series := runSimulation(t, sim).Series
	if series.Density != nil {
		t.Fatal("the series has Density, though some underflow")
	}
	if lowest := slices.Min(series.LogDensity); !(lowest < -745) || math.IsInf(lowest, 0) {
		t.Errorf("the lowest ln density is %g, want it finite and below ln of the least float64", lowest)
	}
}

func TestNewSimulationSetsEveryName(t *testing.T) {
	got := namedSimulation(t, []string{"a", "b"}, map[string]float64{
		"b0": 2, "c0": 3, "w[b]": 4, "kappa[a]": 5, "optimum[a]": 6, "u[b]": 7, "sigma[a]": 8, "sigma[b,a]": 0.5,
		"start[density]": math.E, "start[b]": 9,
	})
	want := darwinfit.Model{
		B0: 2, C0: 3, W: []float64{2, 4}, Kappa: []float64{5, 0.4}, Optimum: []float64{6, 0}, U: []float64{6, 7},
		Sigma: [][]float64{{8, 0.5}, {0.5, 0.1}},
	}
	if !reflect.DeepEqual(got.Model, want) || !slices.Equal(stateVector(got.Start), []float64{1, 6, 9}) {
		t.Errorf("got %+v", got)
	}
	if got := namedSimulation(t, []string{"a", "b"}, map[string]float64{"sigma[b,a]": 0}); got.Model.Sigma[0][1] != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestBadSimulationsAreRefusedByName(t *testing.T) {
	for want, values := range map[string]map[string]float64{
		"use b0, c0, w[mass]": {"w[Mass]": 1},
		"density above 0":     {"start[density]": 0},
		"process noise":       {"sd_process[mass]": -1},
	} {
		if _, err := darwinfit.NewSimulation([]string{"mass"}, values); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
	for want, spoil := range map[string]func(*darwinfit.Simulation){
		"limit":      func(s *darwinfit.Simulation) { s.Length, s.Populations = math.MaxInt, math.MaxInt },
		"1 or more":  func(s *darwinfit.Simulation) { s.Length = -1 },
		"TraitNames": func(s *darwinfit.Simulation) { s.TraitNames = []string{"a", "b"} },
		"overflows":  func(s *darwinfit.Simulation) { s.Model.Sigma[0][0] = 1e6 },
	} {
		sim := namedSimulation(t, []string{"mass"}, nil)
		spoil(&sim)
		if _, err := darwinfit.Simulate(t.Context(), sim); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
