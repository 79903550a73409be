package boltzmann_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/boltzmann"
)

var oneTrait = darwinfit.Model{C0: 0.2, W: []float64{1.5}, Kappa: []float64{0.4}, U: []float64{0.7}}

var learners = map[string]boltzmann.Options{
	"full":            {},
	"stochastic":      {Stochastic: true},
	"full sfpl":       {Phase: boltzmann.SFPL},
	"stochastic sfpl": {Stochastic: true, Phase: boltzmann.SFPL},
}

func TestSupervisedErrorFallsAsOneOverRootM(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const runs = 16
	for _, name := range []string{"full", "stochastic"} {
		var scaled []float64 // the root mean square error, times √M
		for _, size := range []int{200, 2000, 20_000} {
			var w, kappa float64
			for seed := range uint64(runs) {
				o := learners[name]
				o.Seed = seed
				r := must(boltzmann.Supervised(t.Context(), oneTrait, must(boltzmann.Sample(oneTrait, size, seed+uint64(size))), o))
				w, kappa = math.Hypot(w, r.Values[0]-1.5), math.Hypot(kappa, r.Values[1]-0.4)
			}
			w, kappa = w/math.Sqrt(runs), kappa/math.Sqrt(runs)
			t.Logf("%s, M = %d: error %.4f in w and %.4f in κ", name, size, w, kappa)
			scaled = append(scaled, math.Hypot(w, kappa)*math.Sqrt(float64(size)))
			// A root mean square of 16 is uncertain by 18%.
			if size == 20_000 && max(w, kappa) > 0.01*(1+2.5*0.18) {
				t.Errorf("%s: the error at M = 20,000 should be about 0.01", name)
			}
		}
		if slices.Max(scaled)/slices.Min(scaled) > 2 {
			t.Errorf("%s: error·√M = %.2f, want it constant", name, scaled)
		}
	}
}

// checkLearners compares each learner with the truth, and with the full exact
// learner on the same samples, which is a sharper test.
func checkLearners(t *testing.T, truth []float64, learn func(boltzmann.Options) (*boltzmann.Result, error)) {
	best := must(learn(boltzmann.Options{}))
	for name, o := range learners {
		r := must(learn(o))
		t.Logf("%s: %.4f ± %.4f after %.0f passes", name, r.Values, r.StdErrors, r.Curve[len(r.Curve)-1].Passes)
		for i, want := range truth {
			se := best.StdErrors[i]
			if !(math.Abs(r.Values[i]-want) < 4.5*se && math.Abs(r.Values[i]-best.Values[i]) < 2.5*se && se < 0.1*math.Abs(want)) {
				t.Errorf("%s: %s = %g, the exact learner has %g ± %g, and the truth is %g", name, r.Names[i], r.Values[i], best.Values[i], se, want)
			}
		}
		if first, last := r.Curve[0], r.Curve[len(r.Curve)-1]; !(last.Loss < first.Loss) || !floats.Equal(last.Values, r.Values) {
			t.Errorf("%s: the curve runs from %v to %v, and the result is %v", name, first, last, r.Values)
		}
		if text := r.String(); strings.Contains(text, "settle") || strings.Contains(text, "correlated") {
			t.Errorf("%s: %s", name, text)
		}
	}
}

func TestSupervisedLearnersRecoverWAndK(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	// Theorem 1 is conditional on x, so samples may be chosen by their x.
	samples := slices.DeleteFunc(must(boltzmann.Sample(twoTraits, 6000, 1)), func(s darwinfit.State) bool { return s.LogDensity < 1.5 })
	checkLearners(t, slices.Concat(twoTraits.W, twoTraits.Kappa), func(o boltzmann.Options) (*boltzmann.Result, error) {
		return boltzmann.Supervised(t.Context(), twoTraits, samples, o)
	})
}

func TestUnsupervisedLearnersRecoverSAndC(t *testing.T) {
	logDensities := darwinfit.Trajectory(must(boltzmann.Sample(twoTraits, 5000, 1))).LogDensities()
	checkLearners(t, []float64{0.72, 0.2 * math.Exp(0.4*1.2-0.6*0.25)}, func(o boltzmann.Options) (*boltzmann.Result, error) {
		return boltzmann.Unsupervised(t.Context(), logDensities, o)
	})
}

func TestStandardErrorsMatchTheScatter(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const runs = 60
	squares := make([]float64, 4)
	for seed := range uint64(runs) {
		samples := must(boltzmann.Sample(oneTrait, 1000, seed))
		a := must(boltzmann.Supervised(t.Context(), oneTrait, samples, boltzmann.Options{}))
		b := must(boltzmann.Unsupervised(t.Context(), darwinfit.Trajectory(samples).LogDensities(), boltzmann.Options{}))
		values, se := slices.Concat(a.Values, b.Values), slices.Concat(a.StdErrors, b.StdErrors)
		for i, want := range []float64{1.5, 0.4, 0.36, 0.2 * math.Exp(0.28)} {
			score := (values[i] - want) / se[i]
			squares[i] += score * score / runs
		}
	}
	for _, v := range squares {
		if math.Abs(math.Sqrt(v)-1) > 4/math.Sqrt(2*runs) {
			t.Errorf("the mean squared errors are %.2f standard errors, want 1", squares)
		}
	}
}

func TestLearnersNeedNoTuningForUnitsOrStrength(t *testing.T) {
	for _, m := range []darwinfit.Model{
		{C0: 1e-9, W: []float64{3000}, Kappa: []float64{-2e-4}, U: []float64{5e4}, Optimum: []float64{5e4}},
		{C0: 1e6, W: []float64{1e-3}, Kappa: []float64{2000}},
		{C0: 1, W: []float64{1, 2, 3}, Kappa: []float64{0, 0.5, 0.3}},
	} {
		for _, stochastic := range []bool{false, true} {
			r := must(boltzmann.Supervised(t.Context(), m, must(boltzmann.Sample(m, 3000, 1)), boltzmann.Options{Stochastic: stochastic}))
			for i, want := range slices.Concat(m.W, m.Kappa) {
				if !(math.Abs(r.Values[i]-want) < 5*r.StdErrors[i]) {
					t.Errorf("%+v, stochastic %t:\n%v", m, stochastic, r)
					break
				}
			}
		}
	}
}

func TestLearnersSayWhatTheyCannotIdentify(t *testing.T) {
	relative := oneTrait
	relative.Competition = darwinfit.RelativeCompetition
	samples := must(boltzmann.Sample(relative, 2000, 1))
	dynamic := oneTrait
	dynamic.B0, dynamic.Sigma = 3, [][]float64{{0.1}}
	path := must(darwinfit.Simulate(t.Context(), darwinfit.Simulation{Model: dynamic, ProcessSD: []float64{0.1, 0.3}, Length: 500})).Trajectories[0]
	alone := must(boltzmann.Unsupervised(t.Context(), darwinfit.Trajectory(samples).LogDensities(), boltzmann.Options{}))
	for want, r := range map[string]*boltzmann.Result{
		"holds no kappa":  must(boltzmann.Supervised(t.Context(), relative, samples, boltzmann.Options{})),
		"time series":     must(boltzmann.Supervised(t.Context(), oneTrait, path, boltzmann.Options{})),
		"S may be zero":   alone,
		"identify only S": alone,
	} {
		if text := r.String(); !strings.Contains(text, want) || strings.Contains(text, "settle") {
			t.Errorf("want a settled result with %q, got:\n%v", want, r)
		}
	}
}

func TestLearnersRefuseBadInput(t *testing.T) {
	good := must(boltzmann.Sample(oneTrait, 50, 1))
	for want, samples := range map[string][]darwinfit.State{
		"too few":   good[:3],
		"sample 51": append(slices.Clone(good), darwinfit.State{LogDensity: math.Inf(-1), Traits: []float64{1}}),
		"constant":  slices.Repeat([]darwinfit.State{{Traits: []float64{1}}}, 50),
	} {
		if _, err := boltzmann.Supervised(t.Context(), oneTrait, samples, boltzmann.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("supervised: got error %v, want one with %q", err, want)
		}
		if _, err := boltzmann.Unsupervised(t.Context(), darwinfit.Trajectory(samples).LogDensities(), boltzmann.Options{}); err == nil {
			t.Errorf("unsupervised: no error for %s", want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, o := range learners {
		if _, err := boltzmann.Supervised(ctx, oneTrait, good, o); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, cancelled: got error %v", name, err)
		}
	}
}
