package boltzmann_test

import (
	"math"
	"slices"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/boltzmann"
	"github.com/darwinlab/darwinlab/internal/reference"
)

func TestEquation14TelescopesWhateverTheTruth(t *testing.T) {
	const alpha, w = 0.5, 3.0
	for seed := range uint64(5) {
		sim := boltzmann.PaperSystem(seed)
		path := must(darwinfit.Simulate(t.Context(), sim)).Trajectories[0]
		guess := sim.Model
		guess.W = []float64{w, w}
		for i := range guess.W {
			sum := 0.0
			for k := range len(path) - 1 {
				sum += must(boltzmann.PrintedCorollary1(guess, path[k:k+2], boltzmann.Rates{W: alpha}))[1].W[i] - w
			}
			first, last := path[0].Traits[i], path[len(path)-1].Traits[i]
			reference.Match(t, "sum of the steps", 1e-10, []float64{sum}, alpha*(last*last-first*first)/(w*w*w))
		}
	}
}

func TestEquation19NeverMovesW(t *testing.T) {
	sim := boltzmann.PaperSystem(1)
	path := must(darwinfit.Simulate(t.Context(), sim)).Trajectories[0]
	guess := sim.Model
	guess.W = []float64{3, 4}
	models := must(boltzmann.PrintedCorollary2(guess, path.LogDensities(), sim.Start.Traits, boltzmann.Rates{W: 10, Kappa: 1e-4}))
	if last := models[len(models)-1]; len(models) != len(path) || !slices.Equal(last.W, guess.W) || slices.Equal(last.Kappa, guess.Kappa) {
		t.Errorf("after %d updates W is %v and K is %v: want only K to move from %v", len(models)-1, last.W, last.Kappa, guess.Kappa)
	}
}

func TestPrintedStepsInKappaFollowThePaper(t *testing.T) {
	m := darwinfit.Model{B0: 2, C0: 0.1, W: []float64{2}, Kappa: []float64{0.5}, U: []float64{1}, Sigma: [][]float64{{0.1}}}
	slope := func(x, theta float64) float64 { return -0.1 * x * math.Exp(-0.5*(theta-1)) * (theta - 1) }
	path := darwinfit.Trajectory{{LogDensity: math.Log(3), Traits: []float64{2}}, {LogDensity: math.Log(5), Traits: []float64{4}}}
	rates := boltzmann.Rates{Kappa: 0.2}
	reference.Match(t, "equation 14", 1e-14, must(boltzmann.PrintedCorollary1(m, path, rates))[1].Kappa, 0.5-0.2*(slope(5, 4)-slope(5, 2)))
	reference.Match(t, "equation 19", 1e-14, must(boltzmann.PrintedCorollary2(m, path.LogDensities(), []float64{2}, rates))[1].Kappa, 0.5-0.2*(slope(5, 2)-slope(3, 2)))
}
