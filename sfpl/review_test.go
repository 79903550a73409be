package sfpl_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

// mildFunnel has x₁ ~ N(0, sd²), and n−1 parameters ~ N(0, exp x₁). Only x₁ has a CDF.
func mildFunnel(n int, sd float64) targets.Target {
	return targets.Target{
		Lower: slices.Repeat([]float64{-100}, n), Upper: slices.Repeat([]float64{100}, n),
		Cost: func(x []float64) float64 {
			return (squared(x[0]/sd) + float64(n-1)*x[0] + floats.Dot(x[1:], x[1:])*math.Exp(-x[0])) / 2
		},
		Gradient: func(grad, x []float64) {
			floats.ScaleTo(grad, math.Exp(-x[0]), x)
			grad[0] = x[0]/(sd*sd) + (float64(n-1)-floats.Dot(grad[1:], x[1:]))/2
		},
		CDF: func(_ int, x float64) float64 { return normalCDF(0, sd)(x) },
	}
}

// Such a funnel can pass for near normal in warm-up, and be given no jumps.
func TestAMildFunnelIsSampledToItsNeck(t *testing.T) {
	slow(t)
	for _, sd := range []float64{1, 1.5} {
		const seeds = 6
		target, neck, variance := mildFunnel(2, sd), 0.0, 0.0
		for seed := range uint64(seeds) {
			res := mustLearn(t, withEverything(target), sfpl.Options{Seed: seed, MinESS: 3000})
			if e := target.ErrorOf(0, res.Marginals[0]); e > 3*res.Diagnostics[0].CDFError || res.Warnings != nil {
				t.Errorf("sd %g, seed %d: a CDF error of %.4f against a stated %.4f, and the warnings %q", sd, seed, e, res.Diagnostics[0].CDFError, res.Warnings)
			}
			neck, variance = neck+res.Marginals[0].CDF(-1.645*sd)/seeds, variance+0.05*0.95/res.Diagnostics[0].ESSTail/(seeds*seeds)
		}
		if math.Abs(neck-0.05) > 3.5*math.Sqrt(variance) {
			t.Errorf("sd %g: the lowest 5%% holds %.4f ± %.4f", sd, neck, math.Sqrt(variance))
		}
	}
}

func TestARunThatDivergesTakesUpJumps(t *testing.T) {
	// A cliff that warm-up never meets, since it rises once sampling has begun.
	const edge = 2
	var drawn [][]float64 // which Resume checks, so they keep their costs
	normal := targets.Gaussian(2, 0)
	cliff := normal
	cliff.Cost = func(x []float64) float64 {
		if drawn != nil && x[0] > edge && !slices.ContainsFunc(drawn, func(d []float64) bool { return d[0] == x[0] }) {
			return normal.Cost(x) + 1e4
		}
		return normal.Cost(x)
	}
	opts := sfpl.Options{Seed: 1, Draws: 8, Workers: 1}
	start := mustLearn(t, withEverything(cliff), opts)
	if sfpl.JumpsBetweenTrajectories(start) {
		t.Fatal("a normal target was given jumps")
	}
	sfpl.ForgoPairs(start)
	drawn, opts.Draws = start.Draws, 4000
	res, err := sfpl.Resume(t.Context(), withEverything(cliff), savedAndLoaded(t, start), opts)
	if err != nil || !sfpl.JumpsBetweenTrajectories(res) {
		t.Fatalf("the run has no jumps, or the error %v", err)
	}
	opts.Draws, opts.Workers = 300, 3
	paused, err := sfpl.Resume(t.Context(), withEverything(cliff), start, opts)
	if opts.Draws = 4000; err == nil {
		paused, err = sfpl.Resume(t.Context(), withEverything(cliff), savedAndLoaded(t, paused), opts)
	}
	if err != nil || !sameResult(paused, res) {
		t.Errorf("a paused run resumed with error %v, or to another result", err)
	}
}
