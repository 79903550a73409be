package boltzmann

import (
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/reference"
)

func TestScoresMatchFiniteDifferencesOfTheLoss(t *testing.T) {
	b, err := newMachine(darwinfit.Model{C0: 0.2, W: []float64{1.5}, Kappa: []float64{0.4}, U: []float64{0.7}, Optimum: []float64{-1}})
	if err != nil {
		t.Fatal(err)
	}
	samples, err := Sample(b.Model, 30, 1)
	if err != nil {
		t.Fatal(err)
	}
	logDensities := darwinfit.Trajectory(samples).LogDensities()
	g := newGrid(logDensities, exactSpacing)
	for name, task := range map[string]task{
		"supervised":   &supervised{learner: &learner{}, known: b.Model, states: samples, grid: g, fine: g},
		"unsupervised": &unsupervised{learner: &learner{}, logDensities: logDensities, grid: g},
	} {
		x, got := []float64{0.8, -0.3}, make([]float64, 2)
		if err := task.scores(t.Context(), x, func(score []float64) { floats.AddScaled(got, -1.0/30, score) }); err != nil {
			t.Fatal(err)
		}
		reference.Match(t, name, 1e-7, got, fd.Gradient(nil, task.loss, x, &fd.Settings{Formula: fd.Central})...)
	}
}
