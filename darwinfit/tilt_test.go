package darwinfit

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
)

// With one free parameter, the particles' likelihood on draws from the prior gives the posterior.
func TestParticlesCorrectTheParameters(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s := yearly(3, 0, 5, 1, 0, 0, 4, 1, 6, 0, 2, 0, 0, 3, 7, 1, 0, 2, 0, 4)
	// One fit's correction has a sampling error of a fifth of its size, so several are pooled.
	var r *Result
	var pooled [][]float64
	for seed := range uint64(6) {
		var err error
		r, err = Fit(t.Context(), s, Options{Seed: seed, MinESS: 2000, Fitness: "ricker", Environment: StableEnvironment,
			Priors: map[string]Prior{"sd_observation[density]": LogNormal(0.5, 0.6)},
			Fixed:  map[string]float64{"r": 0.8, "K": 4, "sd_process[density]": 0.1}})
		if err != nil {
			t.Fatal(err)
		}
		pooled = append(pooled, r.draws...)
	}
	f, rng := r.fitted, rand.New(rand.NewPCG(1, 2))
	rows, particles := posterior.PriorRows(f.Model, 600, rng), f.NewParticles(200, rng)
	particles.Arrivals = 0.2
	fast, exact, starts := f.LogLikelihoods(rows), make([]float64, len(rows)), f.Follow(f.Tracks[0], rows)
	for d, row := range rows {
		particles.Start(f.Tracks[0], row, 0, starts.Belief(d))
		for range len(s.Time) - 1 {
			exact[d] += particles.Advance()
		}
		fast[d], exact[d] = math.Exp(fast[d]), math.Exp(exact[d])
	}
	at := f.Find("sd_observation[density]")
	values := f.Column(rows, at)
	// Few draws fix the gap between the two means, but not the means themselves.
	many := posterior.PriorRows(f.Model, 50_000, rng)
	weights := f.LogLikelihoods(many)
	for d, logWeight := range weights {
		weights[d] = math.Exp(logWeight)
	}
	got, uncorrected := stat.Mean(f.Column(pooled, at), nil), stat.Mean(f.Column(many, at), weights)
	want := uncorrected + stat.Mean(values, exact) - stat.Mean(values, fast)
	if t.Log(got, want, uncorrected); !(math.Abs(got-want) < math.Abs(uncorrected-want)/2) {
		t.Errorf("the mean is %.3f, want %.3f; the fast likelihood gives %.3f", got, want, uncorrected)
	}
}
