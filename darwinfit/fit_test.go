package darwinfit_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/sfpl"
)

// fieldLike simulates yearly counts and mean masses from 2001 on.
func fieldLike(t *testing.T, length, populations int, seed uint64) darwinfit.Series {
	t.Helper()
	sim := namedSimulation(t, []string{"mass"}, map[string]float64{
		"b0": 1.7, "c0": 0.002, "w[mass]": 25, "kappa[mass]": 0.005, "optimum[mass]": 40, "sigma[mass]": 200, "start[density]": 250,
		"sd_process[density]": 0.15, "sd_process[mass]": 1.5, "sd_observation[density]": 0.1, "sd_observation[mass]": 1})
	sim.Length, sim.Populations, sim.Seed = length, populations, seed
	s := runSimulation(t, sim).Series
	for row := range s.Time {
		s.Time[row] += 2000
	}
	return s
}

// brief makes a fit short, for tests that do not look at its accuracy.
func brief(o darwinfit.Options) darwinfit.Options {
	o.Draws, o.MinESS = 400, 100
	return o
}

func mustFit(t *testing.T, s darwinfit.Series, o darwinfit.Options) *darwinfit.Result {
	t.Helper()
	r, err := darwinfit.Fit(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func parameter(t *testing.T, r *darwinfit.Result, name string) darwinfit.Parameter {
	t.Helper()
	p, ok := r.Parameter(name)
	if !ok {
		t.Fatalf("there is no %s in\n%v", name, r)
	}
	return p
}

func mentions(sentences []string, parts ...string) bool {
	return slices.ContainsFunc(sentences, func(s string) bool {
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(s, part) })
	})
}

func wantNear(t *testing.T, r *darwinfit.Result, truth map[string]float64, relativeSE float64) {
	t.Helper()
	for name, want := range truth {
		if p := parameter(t, r, name); !(math.Abs(p.Median-want) < 4*p.SE && p.SE < relativeSE*math.Abs(want)) {
			t.Errorf("%s is %.4g ± %.2g, want %g with an error under %g of it", name, p.Median, p.SE, want, relativeSE)
		}
	}
}

func TestDefaultFitConvergesAndNamesWhatItDidNotLearn(t *testing.T) {
	for environment, unlearnt := range map[darwinfit.Environment]string{darwinfit.DefaultEnvironment: "sd_drift", darwinfit.StableEnvironment: "optimum[mass]"} {
		r := mustFit(t, fieldLike(t, 30, 1, 1), darwinfit.Options{Environment: environment})
		for _, p := range r.Parameters {
			if p.Fixed != slices.Contains([]string{"u[mass]", "damping", "fading", "tails"}, p.Name) || !p.Fixed && !(p.RHat < 1.01 && p.ESSBulk >= 1000) {
				t.Errorf("%s: fixed %t, R-hat %.3f, ESS %.0f", p.Name, p.Fixed, p.RHat, p.ESSBulk)
			}
		}
		if !mentions(marks(r), "say little about", unlearnt) || mentions(r.Warnings, "converged") {
			t.Errorf("warnings: %q", r.Warnings)
		}
		w := parameter(t, r, "w[mass]")
		if m, err := w.Posterior(); err != nil || math.Abs(m.CDF(w.Median)-0.5) > 0.05 {
			t.Errorf("the smooth posterior disagrees with the median, or failed: %v", err)
		}
	}
}

func TestAParameterThatPlaysNoPartIsNotLearned(t *testing.T) {
	r := mustFit(t, fieldLike(t, 30, 1, 1), darwinfit.Options{Competition: darwinfit.RelativeCompetition,
		Priors: map[string]darwinfit.Prior{"u[mass]": darwinfit.Normal(40, 5), "sd_process[density]": darwinfit.LogUniform(1e-3, 10)},
		Fixed:  map[string]float64{"sd_observation[density]": 0.1}})
	idle, noise := parameter(t, r, "u[mass]"), parameter(t, r, "sd_process[density]")
	if idle.Learned > 0.15 || noise.Learned < 0.7 || !mentions(marks(r), "say little", "u[mass]") || mentions(marks(r), "say little", noise.Name) {
		t.Errorf("learned %.2f of u and %.2f of the noise, with warnings %q", idle.Learned, noise.Learned, r.Warnings)
	}
}

func TestParametersThatOnlyTradeOffAreNamed(t *testing.T) {
	// The trait does not affect density, so only sigma/w² can be learned.
	r := mustFit(t, following(t, 0, 60, 1), darwinfit.Options{ObservationError: darwinfit.NoObservationError,
		Priors: map[string]darwinfit.Prior{"w[T]": darwinfit.LogNormal(100, 1), "sigma[T]": darwinfit.LogNormal(6000, 2)}})
	if !mentions(marks(r), "w[T] and sigma[T] only trade off") || mentions(marks(r), "sd_process", "trade off") {
		t.Errorf("warnings: %q", r.Warnings)
	}
}

func TestAPriorAtOddsWithTheDataIsNamed(t *testing.T) {
	r := mustFit(t, fieldLike(t, 60, 1, 1), brief(darwinfit.Options{ObservationError: darwinfit.NoObservationError,
		Priors: map[string]darwinfit.Prior{"sd_process[density]": darwinfit.LogNormal(0.05, 0.2)}}))
	if !mentions(r.Warnings, "sd_process[density]", "edge of its prior") {
		t.Errorf("warnings: %q", r.Warnings)
	}
}

func TestFitRecoversAFullSigma(t *testing.T) {
	for _, competition := range []darwinfit.Competition{darwinfit.FixedCompetition, darwinfit.RelativeCompetition} {
		truth := map[string]float64{"b0": 3, "w[A]": 2, "w[B]": 30, "kappa[A]": 0.3, "kappa[B]": -0.02, "optimum[B]": 100,
			"sigma[A]": 0.3, "sigma[B]": 40, "sigma[A,B]": 1.5, "sd_process[density]": 0.05, "sd_process[A]": 0.05, "sd_process[B]": 0.5}
		sim := namedSimulation(t, []string{"A", "B"}, truth)
		sim.Model.Competition, sim.Length, sim.Populations, sim.StartSD = competition, 30, 15, []float64{1, 1, 12}
		wantNear(t, mustFit(t, runSimulation(t, sim).Series, darwinfit.Options{Competition: competition, ObservationError: darwinfit.NoObservationError}), truth, 0.2)
	}
}

func TestFixingTheVariancesMakesSigmaDiagonal(t *testing.T) {
	sim := namedSimulation(t, []string{"A", "B"}, map[string]float64{"sd_process[density]": 0.1, "sd_process[A]": 0.1, "sd_process[B]": 0.1})
	r := mustFit(t, runSimulation(t, sim).Series, brief(darwinfit.Options{ObservationError: darwinfit.NoObservationError,
		Fixed: map[string]float64{"sigma[A]": 0.1, "sigma[B]": 0.1}}))
	if want := [][]float64{{0.1, 0}, {0, 0.1}}; !reflect.DeepEqual(r.Models(1)[0].Sigma, want) || !mentions(r.Notes, "sigma[A,B] is fixed at 0") {
		t.Errorf("Σ is %v, with notes %q", r.Models(1)[0].Sigma, r.Notes)
	}
}

func TestCountsAloneRevealAHiddenTrait(t *testing.T) {
	// The truth's kappa is negative, so the convention mirrors the trait.
	sim := namedSimulation(t, []string{"T"}, map[string]float64{"kappa[T]": -0.4, "start[T]": 1.5, "sd_start[T]": 0.7, "sd_observation[density]": 0.01})
	sim.Populations = 3
	e := runSimulation(t, sim)
	e.Series.Traits = nil
	if r := mustFit(t, e.Series, brief(darwinfit.Options{Pooling: darwinfit.CompletePooling})); strings.Contains(r.String(), "hidden") {
		t.Errorf("nobody asked for the hidden trait in\n%v", r)
	}
	r := mustFit(t, e.Series, brief(darwinfit.Options{HiddenTrait: true, Environment: darwinfit.StableEnvironment, Pooling: darwinfit.CompletePooling}))
	wantNear(t, r, map[string]float64{"b0": 3, "w[hidden]": 2, "kappa[hidden]": 0.4}, 0.1)
	for i, states := range e.Trajectories {
		for k, band := range r.Paths[2*i+1].Estimates {
			if width := band.Upper - band.Lower; !(math.Abs(band.Median+states[k].Traits[0]) < 1.3*width && width < 0.4) {
				t.Fatalf("population %d, step %d: the trait is %+v, want %.3f", i, k, band, -states[k].Traits[0])
			}
		}
	}
	if !mentions(r.Notes, "kappa ≥ 0") {
		t.Errorf("the notes do not state the convention: %q", r.Notes)
	}
}

func TestNoiselessDataAreFittedWithAWarning(t *testing.T) {
	s := runSimulation(t, namedSimulation(t, []string{"T"}, nil)).Series
	r := mustFit(t, s, brief(darwinfit.Options{ObservationError: darwinfit.NoObservationError}))
	wantNear(t, r, map[string]float64{"b0": 3, "w[T]": 2, "kappa[T]": 0.4, "sigma[T]": 0.1}, 0.001)
	if !mentions(r.Warnings, "transitions method") {
		t.Errorf("warnings: %q", r.Warnings)
	}
}

func TestOneSeedGivesOneFitOnAnyWorkers(t *testing.T) {
	s := fieldLike(t, 25, 1, 2)
	want := mustFit(t, s, brief(darwinfit.Options{Seed: 5, Workers: 1}))
	for _, workers := range []int{2, 8} {
		got := mustFit(t, s, brief(darwinfit.Options{Seed: 5, Workers: workers}))
		if !reflect.DeepEqual(got.Parameters, want.Parameters) || !reflect.DeepEqual(got.Paths, want.Paths) || got.LogEvidence != want.LogEvidence {
			t.Errorf("%d workers give another fit than 1", workers)
		}
	}
	if other := mustFit(t, s, brief(darwinfit.Options{Seed: 6})); other.LogEvidence == want.LogEvidence {
		t.Error("another seed gives the same fit")
	}
}

func TestACancelledFitReturnsItsDrawsSoFar(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	calls := 0
	r, err := darwinfit.Fit(ctx, fieldLike(t, 25, 1, 2), darwinfit.Options{Draws: darwinfit.MaxDraws, Progress: func(p sfpl.Progress) {
		if p.Stage == "sampling" {
			if calls++; calls == 3 {
				cancel()
			}
		}
	}})
	if !errors.Is(err, context.Canceled) || r == nil || !mentions(r.Warnings, "interrupted") {
		t.Errorf("got %v and %v", r, err)
	}
	if r, err := darwinfit.Fit(ctx, fieldLike(t, 25, 1, 2), darwinfit.Options{}); r != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled from the start: got %v and %v", r, err)
	}
}

func TestBadOptionsNameTheirCause(t *testing.T) {
	type values = map[string]float64
	type priors = map[string]darwinfit.Prior
	s := fieldLike(t, 20, 1, 1)
	for want, o := range map[string]darwinfit.Options{
		"Options.Draws":                {Draws: darwinfit.MaxDraws + 1},
		"Options.MinESS":               {MinESS: math.NaN()},
		"Options.Competition":          {Competition: 2},
		"are b0, c0, w[mass]":          {Fixed: values{"w": 1}},
		"w[mass] at 0":                 {Fixed: values{"w[mass]": 0}},
		"c0 at -1":                     {Fixed: values{"c0": -1}},
		"kappa[mass] at NaN":           {Fixed: values{"kappa[mass]": math.NaN()}},
		"no such measurement error":    {Fixed: values{"sd_observation[mass]": 1}, ObservationError: darwinfit.NoObservationError},
		"both fixed and given a prior": {Fixed: values{"b0": 2}, Priors: priors{"b0": darwinfit.Normal(2, 1)}},
		"lower bound must be below":    {Priors: priors{"b0": darwinfit.Uniform(2, 1)}},
		"weight above zero":            {Priors: priors{"w[mass]": darwinfit.Uniform(-2, -1)}},
		"make it with Normal":          {Priors: priors{"b0": {}}},
		"make the data impossible":     {Fixed: values{"sd_process[mass]": 0}, ObservationError: darwinfit.NoObservationError},
	} {
		if _, err := darwinfit.Fit(t.Context(), s, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestReportHasItsJSONFormat(t *testing.T) {
	r := mustFit(t, fieldLike(t, 20, 1, 1), brief(darwinfit.Options{}))
	f, err := r.Forecast(2)
	if err != nil {
		t.Fatal(err)
	}
	text, err := json.Marshal(darwinfit.Report{Result: r, Forecast: f, Below: 200})
	if err != nil {
		t.Fatal(err)
	}
	type estimate struct{ Estimate, Lower, Upper float64 }
	var got struct {
		Format     int
		Parameters map[string]map[string]any
		Forecast   []struct {
			Time    float64
			Density estimate
			Traits  map[string]estimate
			Chance  float64 `json:"chance_below"`
		}
		Warnings []string
	}
	if err := json.Unmarshal(text, &got); err != nil {
		t.Fatal(err)
	}
	w, want := got.Parameters["w[mass]"], parameter(t, r, "w[mass]")
	if got.Format != 1 || w["estimate"] != want.Median || w["lower"] != want.Lower || w["upper"] != want.Upper ||
		w["rhat"] != want.RHat || w["ess_bulk"] != want.ESSBulk || !slices.Equal(got.Warnings, r.Warnings) {
		t.Errorf("wrong parameters in %s", text)
	}
	if next := got.Forecast[1]; next.Time != 2022 || next.Density.Upper != f.Fans[0].Estimates[1].Upper ||
		next.Traits["mass"].Estimate != f.Fans[1].Estimates[1].Median || next.Chance != f.Fans[0].ChanceBelow(200)[1] {
		t.Errorf("wrong forecast in %s", text)
	}
}

func marks(r *darwinfit.Result) (sentences []string) {
	for _, c := range r.Marks {
		sentences = append(sentences, c.Text)
	}
	return sentences
}
