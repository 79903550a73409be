package posterior_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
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

// A steady fall is most likely a falling capacity, whose trend is then known closely. But it may be
// a population that has stopped breeding, which leaves that trend a hundred times as wide.
func TestShortRunsFindAWideTailOfTheTrend(t *testing.T) {
	// The share is that of 400,000 draws in the priors' own coordinates.
	const want, seeds, size = 0.045, 16, 1000
	table := fixture.Counts(5057.5, 4886.5, 4782.5, 4480.5, 4464.5, 4016.5, 4552.5, 4411.5, 4069.5, 3872.5, 3876.5, 3810.5, 3492.5,
		3677.5, 3602.5, 3269.5, 3395.5, 3407.5, 3134.5, 3063.5, 3131.5, 2852.5, 2909.5, 2875.5, 2777.5)
	m := fixture.Model(t, model.Spec{Census: fixture.Census(t, table, false), Drifting: true, Priors: map[string]model.Prior{"survival": {Family: "beta", A: 2, B: 1}}})
	var squares float64
	for seed := range uint64(seeds) {
		run, err := posterior.Sample(t.Context(), filter.New(m), sfpl.Options{Seed: seed, Draws: 2 * size, MinESS: size})
		if err != nil {
			t.Fatal(err)
		}
		trends := m.Column(run.Rows, m.Find("trend[density]"))
		share := float64(floats.Count(func(v float64) bool { return v < -0.05 }, trends)) / float64(len(trends))
		squares += (share - want) * (share - want) / seeds
	}
	// A tail's ESS need only be 400, and the error's own error is a sixth of it.
	if limit := 1.2 * math.Sqrt(want*(1-want)/400); math.Sqrt(squares) > limit {
		t.Errorf("the tail's share is wrong by %.4f in root mean square, want at most %.4f", math.Sqrt(squares), limit)
	}
}
