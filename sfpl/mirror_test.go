package sfpl_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

func TestPairsDrawASkewedTargetAndItsEvidence(t *testing.T) {
	gammas := targets.Product(targets.Gamma(12), targets.Gamma(12), targets.Gaussian(3, 0.8))
	// Warm-up does not meet this wall, but some seventy pairs have one side beyond it.
	cut := targets.Gaussian(1, 0)
	cut.Cost = only(-10, 3.5, math.Inf(1), cut.Cost)
	cut.CDF = func(_ int, x float64) float64 { return min(normalCDF(0, 1)(x)/normalCDF(0, 1)(3.5), 1) }
	for name, c := range map[string]struct {
		targets.Target
		known       int // the marginals that have a CDF
		logEvidence float64
	}{
		"gammas": {gammas, 5, math.Log(math.Gamma(12)*math.Gamma(12)) + gaussianLogEvidence(3, 0.8)},
		"funnel": {mildFunnel(6, 0.4), 1, 3*math.Log(2*math.Pi) + math.Log(0.4)},
		"cut":    {cut, 1, math.Log(math.Sqrt(2*math.Pi) * normalCDF(0, 1)(3.5))},
	} {
		res := mustLearn(t, inLanes(c.Target), sfpl.Options{Seed: 1, Draws: 300_000})
		if !sfpl.DrawsPairs(res) || res.Evaluations > 320_000 || res.Warnings != nil {
			t.Fatalf("%s: pairs %v, %d evaluations, warnings %q", name, sfpl.DrawsPairs(res), res.Evaluations, res.Warnings)
		}
		for i := range c.known {
			if e := c.ErrorOf(i, res.Marginals[i]); e > 2.5*res.Diagnostics[i].CDFError {
				t.Errorf("%s: parameter %d has a CDF error of %.4f against a stated %.4f", name, i, e, res.Diagnostics[i].CDFError)
			}
		}
		if !(math.Abs(res.LogEvidence-c.logEvidence) < 3.5*res.LogEvidenceError && res.LogEvidenceError < 0.003) {
			t.Errorf("%s: log evidence %.4f ± %.4f, want %.4f", name, res.LogEvidence, res.LogEvidenceError, c.logEvidence)
		}
		for k, x := range res.Draws {
			if !(math.Abs(res.Costs[k]-c.Cost(x)) < 1e-12) {
				t.Fatalf("%s: the draw %v has the cost %g, want %g", name, x, res.Costs[k], c.Cost(x))
			}
		}
	}
}

// withSlab is a standard normal, but for a share of its first coordinate that is ten times as wide.
func withSlab(n int, share float64) targets.Target {
	const width = 10
	parts := func(x float64) (spike, slab float64) {
		return (1 - share) * math.Exp(-x*x/2), share / width * math.Exp(-squared(x/width)/2)
	}
	return targets.Product(targets.Target{
		Lower: []float64{-200}, Upper: []float64{200},
		Cost: func(x []float64) float64 {
			spike, slab := parts(x[0])
			return -math.Log(spike + slab)
		},
		Gradient: func(grad, x []float64) {
			spike, slab := parts(x[0])
			grad[0] = x[0] * (spike + slab/(width*width)) / (spike + slab)
		},
	}, targets.Gaussian(n-1, 0))
}

// No proposal would reach the slab, and so no weight would show that it was missed.
func TestPairsAreNotDrawnBesideAHeavyTail(t *testing.T) {
	for _, n := range []int{2, 20} {
		for seed := range uint64(5) {
			for share, want := range map[float64]bool{0: true, 0.005: false} {
				if got := sfpl.DrawsPairs(mustLearn(t, inLanes(withSlab(n, share)), sfpl.Options{Seed: seed, Draws: 100})); got != want {
					t.Errorf("%d parameters, seed %d, a slab of %g: pairs %v, want %v", n, seed, share, got, want)
				}
			}
		}
	}
}

func TestAHeavyWeightHandsTheRunBackToNUTS(t *testing.T) {
	// The target widens once sampling has begun, beyond the points that Resume checks.
	var drawn [][]float64
	const width = 3
	normal := targets.Gaussian(2, 0)
	widening := normal
	widening.Cost = func(x []float64) float64 {
		if drawn != nil && !slices.ContainsFunc(drawn, func(d []float64) bool { return d[1] == x[1] }) {
			return normal.Cost([]float64{x[0] / width, x[1]})
		}
		return normal.Cost(x)
	}
	p := inLanes(widening)
	start := mustLearn(t, p, sfpl.Options{Seed: 1, Draws: 16})
	drawn = start.Draws
	widening.Gradient = func(grad, x []float64) { grad[0], grad[1] = x[0]/(width*width), x[1] }
	res, err := sfpl.Resume(t.Context(), inLanes(widening), start, sfpl.Options{Draws: 8000})
	if err != nil || !sfpl.DrawsPairs(start) || sfpl.DrawsPairs(res) {
		t.Fatalf("the run kept its pairs or never had any, or gave the error %v", err)
	}
	// With no budget to start again, it says so. The first draws have used too much of this one.
	drawn = nil
	long := mustLearn(t, p, sfpl.Options{Seed: 1, Draws: 16_000})
	drawn = long.Draws
	if late, err := sfpl.Resume(t.Context(), inLanes(widening), long, sfpl.Options{Draws: 20_000, MaxEvaluations: 30_000}); err != nil || !warned(late, "heavier tail") {
		t.Errorf("a late heavy weight gave no warning, or the error %v", err)
	}
	if sd := stat.StdDev(slices.Concat(res.Trace(0)...), nil); math.Abs(sd/width-1) > 4/math.Sqrt(2*res.Diagnostics[0].ESSTail) {
		t.Errorf("the draws have a standard deviation of %.3f, want %d", sd, width)
	}
}

func TestPairsOnAnyNumberOfWorkersAndResumed(t *testing.T) {
	p, opts := inLanes(mildFunnel(4, 0.4)), sfpl.Options{Seed: 2, MinESS: 3000, Workers: 1}
	want := mustLearn(t, p, opts)
	if opts.Workers = 3; !sfpl.DrawsPairs(want) || !sameResult(mustLearn(t, p, opts), want) {
		t.Error("the run has no pairs, or three workers differ from one")
	}
	shorter := mustLearn(t, p, sfpl.Options{Seed: 2, Draws: 200})
	if got, err := sfpl.Resume(t.Context(), p, savedAndLoaded(t, shorter), opts); err != nil || !sameResult(got, want) {
		t.Errorf("a shorter run resumed with error %v, or to another result", err)
	}
	const budget = 60_000
	res := mustLearn(t, p, sfpl.Options{Seed: 2, Draws: budget, MaxEvaluations: budget})
	if !sfpl.DrawsPairs(res) || res.Evaluations > budget || res.Evaluations < budget-16 || !warned(res, "ran out") {
		t.Errorf("a budget of %d gave %d evaluations, and the warnings %q", budget, res.Evaluations, res.Warnings)
	}
}
