package info_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/info"
	"github.com/darwinlab/darwinlab/internal/reference"
	"github.com/darwinlab/darwinlab/sfpl"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func near(t *testing.T, name string, tolerance, got, want float64) {
	t.Helper()
	reference.Match(t, name, tolerance, []float64{got}, want)
}

func elements(m mat.Matrix) []float64 { return mat.DenseCopyOf(m).RawMatrix().Data }

var (
	unitEntropy = math.Log(2*math.Pi*math.E) / 2
	// narrowToWideKL is the divergence from N(0, 1) to N(1, 2²).
	narrowToWideKL = math.Ln2 + 2.0/8 - 0.5
)

func gaussian(mean, sd float64) info.Gaussian {
	return info.Gaussian{Mean: []float64{mean}, Covariance: [][]float64{{sd * sd}}}
}

func TestClosedForms(t *testing.T) {
	near(t, "Entropy", 1e-14, must(info.Entropy([]float64{2, 1, 0, 1})), 1.5*math.Ln2)
	near(t, "KL", 1e-14, must(info.KL([]float64{1, 1, 0}, []float64{1, 2, 5})), 1.5*math.Ln2)
	if got := must(info.KL([]float64{1, 1}, []float64{1, 0})); !math.IsInf(got, 1) {
		t.Errorf("KL to a narrower support = %g", got)
	}
	near(t, "GaussianEntropy", 1e-14, must(info.GaussianEntropy(info.Gaussian{Mean: []float64{1, 2}, Covariance: [][]float64{{2, 1}, {1, 2}}})), 2*unitEntropy+math.Log(3)/2)
	near(t, "GaussianKL", 1e-14, must(info.GaussianKL(gaussian(0, 1), gaussian(1, 2))), narrowToWideKL)
	near(t, "DensityEntropy", 1e-6, info.DensityEntropy(distuv.Exponential{Rate: 3}), 1-math.Log(3))
	near(t, "DensityKL", 1e-6, info.DensityKL(distuv.UnitNormal, distuv.Normal{Mu: 1, Sigma: 2}), narrowToWideKL)
}

func TestGaussianKLInAnyUnits(t *testing.T) {
	for _, unit := range []float64{1, 1e-9, 1e-100} {
		p := info.Gaussian{Mean: []float64{0, 0}, Covariance: [][]float64{{1, 0}, {0, unit * unit}}}
		q := info.Gaussian{Mean: []float64{0, unit}, Covariance: [][]float64{{1, 0}, {0, 4 * unit * unit}}}
		near(t, "one scaled", 1e-12, must(info.GaussianKL(p, q)), narrowToWideKL)
		// From independence to a correlation ρ it is 1/(1 − ρ²) − 1 + ln(1 − ρ²)/2.
		q = info.Gaussian{Mean: p.Mean, Covariance: [][]float64{{1, 0.6 * unit}, {0.6 * unit, unit * unit}}}
		near(t, "correlated", 1e-12, must(info.GaussianKL(p, q)), 1/0.64-1+math.Log(0.8))
	}
}

func TestNilArgumentsAreNotNumbers(t *testing.T) {
	for _, got := range []float64{info.DensityEntropy(nil), info.DensityKL(distuv.UnitNormal, nil), info.Jeffreys(nil)} {
		if !math.IsNaN(got) {
			t.Errorf("got %g, want NaN", got)
		}
	}
}

func TestLearnedMarginals(t *testing.T) {
	r := must(sfpl.Learn(t.Context(), sfpl.Problem{
		Cost:   func(x []float64) float64 { return x[0]*x[0]/2 + (x[1]-1)*(x[1]-1)/8 },
		Bounds: []sfpl.Interval{{Min: -8, Max: 8}, {Min: -15, Max: 17}},
	}, sfpl.Options{Seed: 1, MaxEvaluations: 100_000}))
	near(t, "entropy", 0.02, info.DensityEntropy(r.Marginals[0]), unitEntropy)
	near(t, "KL", 0.02, info.DensityKL(r.Marginals[0], r.Marginals[1]), narrowToWideKL)
}

func TestSampleEstimates(t *testing.T) {
	const size = 4000
	rng := rand.New(rand.NewPCG(1, 1))
	// Two correlated dimensions in very different units. A sticky sampler repeats its draws.
	draw := func(mean, sd, stick float64) (rows [][]float64) {
		for range size {
			v := mean + sd*rng.NormFloat64()
			rows = append(rows, []float64{v, 1e4 * (v + 0.1*rng.NormFloat64())})
			for rng.Float64() < stick {
				rows = append(rows, rows[len(rows)-1])
			}
		}
		return rows
	}
	for _, stick := range []float64{0, 0.6} {
		tolerance := 5 * 1.3 / math.Sqrt(size) // the sd of a log density, with the estimator's own noise
		p := draw(0, 1, stick)
		near(t, "entropy", tolerance, must(info.SampleEntropy(p))-math.Log(1e3)-2*unitEntropy, 0)
		near(t, "KL", tolerance, must(info.SampleKL(p, draw(1, 2, stick))), narrowToWideKL)
	}
}

func TestFisherIsTheHessianOfKL(t *testing.T) {
	at := []float64{0, 0.02}
	want := []float64{2500, 0, 0, 5000}
	byScore := must(info.Fisher(func(p []float64) info.Density { return distuv.Normal{Mu: p[0], Sigma: p[1]} }, at))
	byKL := must(info.KLHessian(func(p []float64) float64 { return must(info.GaussianKL(gaussian(at[0], at[1]), gaussian(p[0], p[1]))) }, at))
	for _, got := range []mat.Matrix{byScore, byKL} {
		if !floats.EqualApprox(elements(got), want, 1e-3) {
			t.Errorf("information = %v, want %v", elements(got), want)
		}
	}
	near(t, "Jeffreys", 1e-5, info.Jeffreys(byScore), math.Sqrt(2500*5000))
	if _, err := info.Fisher(func(p []float64) info.Density { return distuv.Uniform{Max: p[0]} }, []float64{1}); err == nil {
		t.Error("no error for a support that moves")
	}
}

func TestFundamentalTheorem(t *testing.T) {
	p, fitness := []float64{0.5, 0.3, 0.2}, []float64{1, -2, 4}
	change := must(info.Replicator([]float64{5, 3, 2}, fitness))
	velocity := mat.NewVecDense(3, change)
	variance := stat.PopVariance(fitness, p)
	near(t, "rise of mean fitness", 1e-14, floats.Dot(change, fitness), variance)
	near(t, "squared speed", 1e-14, mat.Inner(velocity, must(info.SimplexFisher(p)), velocity), variance)
	curvature := must(info.KLHessian(func(time []float64) float64 {
		return must(info.KL(p, floats.AddScaledTo(make([]float64, 3), p, time[0], change)))
	}, []float64{0}))
	near(t, "curvature of KL", 1e-5, curvature.At(0, 0), variance)
}

func plan() darwinfit.Simulation {
	sim := must(darwinfit.NewSimulation([]string{"a"}, map[string]float64{
		"start[density]": 50, "sd_start[density]": 1, "sd_start[a]": 1, "sd_process[density]": 0.05, "sd_process[a]": 0.05,
	}))
	sim.Populations, sim.Length = 30, 20
	return sim
}

func TestModelFisherPredictsTheScatterOfEstimates(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const studies = 150
	sim := plan()
	f := must(info.ModelFisher(t.Context(), sim))
	estimates := make([][]float64, len(f.Names))
	for seed := range uint64(studies) {
		sim.Seed = seed
		r := must(darwinfit.Fit(t.Context(), must(darwinfit.Simulate(t.Context(), sim)).Series,
			darwinfit.Options{Method: darwinfit.Transitions, Draws: 1, Fixed: map[string]float64{"u[a]": 0}}))
		for i, name := range f.Names {
			p, _ := r.Parameter(name)
			estimates[i] = append(estimates[i], p.Median)
		}
	}
	for i, name := range f.Names {
		// The tolerance allows for the scatter's sampling error and for the average over simulations.
		near(t, name, 4*math.Hypot(1/math.Sqrt(2*studies), 0.05), stat.StdDev(estimates[i], nil)/f.StdErrors[i][19], 1)
	}
}

func TestLengthNeeded(t *testing.T) {
	// Each step measures ln b0 once, so b0's standard error is b0·sd/√steps.
	f := must(info.ModelFisher(t.Context(), plan(), "b0"))
	if got, err := f.LengthNeeded("b0", 3*0.05/math.Sqrt(30*8.5)); got != 10 || err != nil {
		t.Errorf("got %d, %v; want 10 states for 9 steps", got, err)
	}
	if _, err := f.LengthNeeded("b0", 1e-9); err == nil || !strings.Contains(err.Error(), "longer study") {
		t.Errorf("out of reach: got error %v", err)
	}
	// Under relative competition κ acts only through Σ.
	sim := plan()
	sim.Model.Competition, sim.Model.Sigma[0][0] = darwinfit.RelativeCompetition, 0
	if f := must(info.ModelFisher(t.Context(), sim, "b0", "kappa[a]")); math.IsInf(f.StdErrors[0][19], 1) || !math.IsInf(f.StdErrors[1][19], 1) {
		t.Errorf("standard errors %g and %g, want only the second infinite", f.StdErrors[0][19], f.StdErrors[1][19])
	}
}

func TestKLCurvesMatchAnAutoregression(t *testing.T) {
	// With κ = 0 the trait is θ′ = θ/2 + noise.
	sim := must(darwinfit.NewSimulation([]string{"a"}, map[string]float64{
		"kappa[a]": 0, "sigma[a]": 2, "start[a]": 2, "sd_start[a]": 1, "sd_process[a]": 0.5,
	}))
	sim.Populations, sim.Length = 20_000, 10
	curves := must(info.KLCurves(must(darwinfit.Simulate(t.Context(), sim)).Trajectories))
	mean, sd := 2.0, 1.0
	for k := range 9 {
		before := gaussian(mean, sd)
		mean, sd = mean/2, math.Hypot(sd/2, 0.5)
		near(t, "successive", 0.06, curves.Successive[k], must(info.GaussianKL(before, gaussian(mean, sd))))
		near(t, "from the start", 0.06, curves.FromStart[k], must(info.GaussianKL(gaussian(2, 1), gaussian(mean, sd))))
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestBadInputIsRefusedByName(t *testing.T) {
	noisy, still := plan(), plan()
	noisy.ObservationSD, still.StartSD = []float64{0.1, 0}, nil
	for want, err := range map[string]error{
		"not a distribution": errorOf(info.Entropy(nil)),
		"0 or more":          errorOf(info.KL([]float64{2, -1}, []float64{1, 1})),
		"2 outcomes":         errorOf(info.KL([]float64{1, 1}, []float64{1})),
		"positive definite":  errorOf(info.GaussianEntropy(gaussian(0, 0))),
		"sample 2":           errorOf(info.SampleEntropy([][]float64{{1}, {math.NaN()}})),
		"2 distinct":         errorOf(info.SampleEntropy(slices.Repeat([][]float64{{1}, {2}}, 9))),
		"no ObservationSD":   errorOf(info.ModelFisher(t.Context(), noisy)),
		"b0, c0, kappa[a]":   errorOf(info.ModelFisher(t.Context(), plan(), "w")),
		"scatter the starts": errorOf(info.KLCurves(must(darwinfit.Simulate(t.Context(), still)).Trajectories)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
