package nuts

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

func TestTuneFindsTheScaleFromAPoorGuess(t *testing.T) {
	// An exponential with the mean 50, whose wall needs a logit.
	p := target.Problem{
		Bounds: []box.Interval{{Max: math.Inf(1)}}, Cost: func(x []float64) float64 { return x[0] / 50 },
		Gradient: func(grad, _ []float64) { grad[0] = 0.02 },
	}
	j, err := run.NewJob(t.Context(), p, run.Options{})
	if err != nil {
		t.Fatal(err)
	}
	j.Run = &run.Run{}
	trial, err := Tune(j, Start{Points: [][]float64{{0}}, Centre: []float64{0.01}, Widths: []float64{0.01}, Rival: math.Inf(1)})
	if err != nil {
		t.Fatal(err)
	}
	if mean, size := stat.Mean(trial.Pilot.Columns[0], nil), trial.Pilot.Worst; size < 30 || math.Abs(mean-50) > 4*50/math.Sqrt(size) {
		t.Errorf("the pilot has the mean %g, from %g effective draws", mean, size)
	}
}
