package posterior_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/sfpl"
)

// With a normal prior on a constant growth, the changes of ln density give a normal posterior.
func TestAConjugatePosterior(t *testing.T) {
	const sd, width = 0.2, 0.1
	table := fixture.Counts(310.5, 400, 380, 520, 610)
	m := fixture.Model(t, model.Spec{Census: fixture.Census(t, table, true), Fitness: "g",
		Fixed: map[string]float64{"sd_process[density]": sd}, Priors: map[string]model.Prior{"g": {Family: "normal", B: width}}})
	run, err := posterior.Sample(t.Context(), filter.New(m), sfpl.Options{Seed: 1, Draws: 2000, MinESS: 1000})
	if err != nil {
		t.Fatal(err)
	}
	variance := 1 / (4/(sd*sd) + 1/(width*width))
	mean, spread := stat.MeanStdDev(m.Column(run.Rows, m.Find("g")), nil)
	if want := variance * math.Log(610/310.5) / (sd * sd); math.Abs(mean-want) > 4*math.Sqrt(variance/1000) || math.Abs(spread/math.Sqrt(variance)-1) > 4/math.Sqrt(2000) {
		t.Errorf("growth is %g ± %g, want %g ± %g", mean, spread, want, math.Sqrt(variance))
	}
}
