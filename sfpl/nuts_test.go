package sfpl_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

// beyondTheMap adds standard normals to a target, so that only NUTS can sample it.
func beyondTheMap(parts ...targets.Target) targets.Target {
	return targets.Product(append(parts, targets.Gaussian(130, 0))...)
}

func gaussianLogEvidence(n, correlation float64) float64 {
	return (n*math.Log(2*math.Pi) + (n-1)*math.Log(1-correlation) + math.Log(1+(n-1)*correlation)) / 2
}

func TestNUTSGivesSmoothMarginalsAndTheEvidence(t *testing.T) {
	slow(t)
	target := beyondTheMap(targets.Gamma(2), targets.LogNormal(3), targets.Beta(0.5, 3), targets.Gaussian(20, 0.9))
	// The integrals are Γ(2), 3·√(2π) and B(½, 3).
	want := math.Log(3*math.Sqrt(2*math.Pi)*16/15) + gaussianLogEvidence(20, 0.9) + gaussianLogEvidence(130, 0)
	for way, p := range map[string]sfpl.Problem{"one by one": withGradient(target), "in lanes": inLanes(target)} {
		res := mustLearn(t, p, sfpl.Options{Seed: 1, MinESS: 4000})
		if !(math.Abs(res.LogEvidence-want) < 3*res.LogEvidenceError && res.LogEvidenceError < 0.15) || res.Warnings != nil {
			t.Errorf("%s: log evidence %.3f ± %.3f, want %.3f; warnings %q", way, res.LogEvidence, res.LogEvidenceError, want, res.Warnings)
		}
		for i, m := range res.Marginals {
			if e := target.ErrorOf(i, m); e > 3.5*res.Diagnostics[i].CDFError {
				t.Errorf("%s: parameter %d has a CDF error of %.4f against a stated %.4f", way, i, e, res.Diagnostics[i].CDFError)
			}
		}
		// Over seeds the largest miss is about 0.016.
		for x := 0.5; x < 5; x += 0.05 {
			if got, want := res.Marginals[0].Prob(x), x*math.Exp(-x); math.Abs(got-want) > 0.04 {
				t.Errorf("%s: the density at %.2f is %.3f, want %.3f", way, x, got, want)
			}
		}
	}
}

func TestNUTSReportsDivergences(t *testing.T) {
	// Halfway down its side the cost jumps, which no gradient shows.
	cliff := targets.Gaussian(1, 0)
	cliff.Cost = func(x []float64) float64 { return x[0]*x[0]/2 + 5000*(1+math.Tanh(1e4*(x[0]-1))) }
	cliff.Gradient = func(grad, x []float64) { grad[0] = x[0] + 5e7*(1-squared(math.Tanh(1e4*(x[0]-1)))) }
	if res := mustLearn(t, inLanes(beyondTheMap(cliff)), sfpl.Options{Seed: 1, Draws: 1000}); !warned(res, "trajectories diverged", "a cliff") {
		t.Errorf("a cliff gave the warnings %q", res.Warnings)
	}
	// A region that the user has ruled out is no fault.
	cliff.Cost, cliff.Gradient = only(-10, 1, math.Inf(1), targets.Gaussian(1, 0).Cost), targets.Gaussian(1, 0).Gradient
	res := mustLearn(t, inLanes(beyondTheMap(cliff)), sfpl.Options{Seed: 1})
	cut := func(x float64) float64 { return normalCDF(0, 1)(x) / normalCDF(0, 1)(1) }
	if e := cdfError(res.Marginals[0], cut); res.Warnings != nil || e > 3*res.Diagnostics[0].CDFError {
		t.Errorf("an impossible region gave a CDF error of %.4f, and the warnings %q", e, res.Warnings)
	}
}

// NUTS cannot enter the neck of a funnel, and R-hat need not show that.
func TestNUTSIsNotSilentInAFunnel(t *testing.T) {
	slow(t)
	target := beyondTheMap(targets.Funnel(10))
	for seed := range uint64(3) {
		res := mustLearn(t, inLanes(target), sfpl.Options{Seed: seed, MaxEvaluations: 150_000})
		if e := target.ErrorOf(0, res.Marginals[0]); res.Warnings == nil && e > 3*res.Diagnostics[0].CDFError {
			t.Errorf("seed %d: a CDF error of %.3f against a stated %.3f, and no warning", seed, e, res.Diagnostics[0].CDFError)
		}
	}
}

func TestNUTSOnAnyNumberOfWorkersAndResumed(t *testing.T) {
	slow(t)
	p, opts := inLanes(beyondTheMap(targets.Gamma(2))), sfpl.Options{Seed: 2, Draws: 800, Workers: 1}
	want := mustLearn(t, p, opts)
	for _, opts.Workers = range []int{2, 8} {
		if !sameResult(mustLearn(t, p, opts), want) {
			t.Errorf("%d workers differ from one", opts.Workers)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	interrupted := opts
	interrupted.Progress = func(now sfpl.Progress) {
		if now.Stage == "sampling" {
			cancel()
		}
	}
	part, err := sfpl.Learn(ctx, p, interrupted)
	if !errors.Is(err, context.Canceled) || part == nil || len(part.Draws) >= opts.Draws {
		t.Fatalf("cancelling gave error %v", err)
	}
	for name, from := range map[string]*sfpl.Result{"cancelled": part, "shorter": mustLearn(t, p, sfpl.Options{Seed: 2, Draws: 200})} {
		if got, err := sfpl.Resume(t.Context(), p, savedAndLoaded(t, from), opts); err != nil || !sameResult(got, want) {
			t.Errorf("a %s run resumed with error %v, or to another result", name, err)
		}
	}
}

func TestNUTSKeepsToItsBudgetAndBox(t *testing.T) {
	slow(t)
	target := beyondTheMap(targets.Gamma(0.5)).Within(3)
	target.Lower[0] = 0
	var calls, outside atomic.Int64
	counted := target
	counted.Cost = func(x []float64) float64 {
		if calls.Add(1); !(x[0] >= 0 && slices.Min(x) >= -3 && slices.Max(x) <= 3) {
			outside.Add(1)
		}
		return target.Cost(x)
	}
	for _, budget := range []int{12_000, 40_000} {
		calls.Store(0)
		res := mustLearn(t, inLanes(counted), sfpl.Options{Seed: 1, MaxEvaluations: budget})
		if n := int(calls.Load()); n != res.Evaluations || n > budget || n < budget*3/4 || outside.Load() > 0 {
			t.Errorf("budget %d: %d calls, %d reported, %d outside the box", budget, n, res.Evaluations, outside.Load())
		}
	}
}

// One dense matrix of this size would take 3.2 GB.
func TestTwentyThousandParameters(t *testing.T) {
	slow(t)
	const n = 20_000
	target := targets.Gaussian(n, 0)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	res := mustLearn(t, withGradient(target), sfpl.Options{Seed: 1, Chains: 2, Draws: 40})
	best, err := sfpl.Minimize(t.Context(), withGradient(target), sfpl.Options{Seed: 1, MaxEvaluations: 500})
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 4*n*n {
		t.Errorf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
	// The cost of a draw is half a chi-squared variable.
	if last := res.Costs[len(res.Costs)-1]; math.Abs(last-n/2) > 4*math.Sqrt(n/2) {
		t.Errorf("the last draw has the cost %.0f, want about %d", last, n/2)
	}
	if err != nil || best.Cost > 1e-8 {
		t.Errorf("Minimize gave error %v, or too high a cost", err)
	}
	_, err = sfpl.Learn(t.Context(), problemOf(target), sfpl.Options{})
	wantError(t, "no gradient", err, "give Problem.Gradient")
}

func TestMinimizeUsesTheGradient(t *testing.T) {
	const n = 200
	target, opts := targets.Gaussian(n, 0.5), sfpl.Options{Seed: 1, MaxEvaluations: 2 * n}
	for way, p := range map[string]sfpl.Problem{"one by one": withGradient(target), "in lanes": inLanes(target)} {
		// This budget would pay for two gradients by differences.
		if best, err := sfpl.Minimize(t.Context(), p, opts); err != nil || best.Cost > 1e-8 {
			t.Errorf("%s: error %v, minimum %.40v", way, err, best)
		}
	}
}

// The mode of a centred hierarchy has all the effects equal, and their spread at its wall.
func TestAHierarchyIsNotStartedFromItsMode(t *testing.T) {
	const groups, noise = 60, 0.5
	y := make([]float64, groups)
	for j := range y {
		y[j] = distuv.UnitNormal.Quantile((float64(j) + 0.5) / groups)
	}
	// The first parameter is the log of the spread, with a flat prior.
	target := targets.Gaussian(1+groups, 0).Within(20)
	target.Cost = func(x []float64) float64 {
		cost := groups*x[0] + floats.Dot(x[1:], x[1:])*math.Exp(-2*x[0])/2
		return cost + squared(floats.Distance(x[1:], y, 2)/noise)/2
	}
	target.Gradient = func(grad, x []float64) {
		precision := math.Exp(-2 * x[0])
		grad[0] = groups - floats.Dot(x[1:], x[1:])*precision
		for j, effect := range x[1:] {
			grad[1+j] = effect*precision + (effect-y[j])/(noise*noise)
		}
	}
	// The effects integrate out in closed form.
	density := func(logSpread float64) float64 {
		v := math.Exp(2*logSpread) + noise*noise
		return math.Exp(-(groups*math.Log(v) + floats.Dot(y, y)/v) / 2)
	}
	total := quad.Fixed(density, -2, 1, 200, nil, 0)
	for seed := range uint64(3) {
		res := mustLearn(t, inLanes(target), sfpl.Options{Seed: seed, MinESS: 1000, MaxEvaluations: 300_000})
		e := cdfError(res.Marginals[0], func(x float64) float64 { return quad.Fixed(density, -2, max(x, -2), 50, nil, 0) / total })
		if e > 3*res.Diagnostics[0].CDFError || res.Warnings != nil {
			t.Errorf("seed %d: CDF error %.4f after %d evaluations, warnings %q", seed, e, res.Evaluations, res.Warnings)
		}
	}
}

func TestManyParametersWithoutAGradientEndOnceAccurate(t *testing.T) {
	slow(t)
	target := targets.Gaussian(200, 0.5)
	res := mustLearn(t, problemOf(target), sfpl.Options{Seed: 1})
	// The whole default budget is 2,000,000.
	if e := targets.Error(target, res.Marginals); e > 0.01 || res.Evaluations > 200_000 || res.Warnings != nil {
		t.Errorf("CDF error %.4f after %d evaluations, warnings %q", e, res.Evaluations, res.Warnings)
	}
}
