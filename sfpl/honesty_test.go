package sfpl_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

// bothWays returns the target as a problem without its gradient, and with it.
func bothWays(target targets.Target) map[string]sfpl.Problem {
	return map[string]sfpl.Problem{"no gradient": problemOf(target), "gradient": withGradient(target)}
}

func TestAWideBoxKeepsBothModes(t *testing.T) {
	slow(t)
	for _, reach := range []float64{30, 100, 1e6} {
		target := targets.TwoModes(5).Within(reach)
		for way, p := range bothWays(target) {
			for seed := range uint64(10) {
				res := mustLearn(t, p, sfpl.Options{Seed: seed, MinESS: 400})
				// With 400 effective draws the share has a standard error of 0.023.
				if share := res.Marginals[0].CDF(0); math.Abs(share-0.3) > 0.09 {
					t.Errorf("±%g, %s, seed %d: the lesser mode holds %.3f, want 0.3", reach, way, seed, share)
				}
			}
		}
	}
}

func TestSkewedMarginalsAreRightOnEveryScale(t *testing.T) {
	slow(t)
	for _, test := range []struct {
		target  targets.Target
		points  []float64
		warning string
	}{
		{targets.LogNormal(3), []float64{1e-3, 0.1, 1, 10, 1e3}, ""},
		{targets.Gamma(0.1), []float64{1e-20, 1e-12, 1e-6, 1e-3, 1}, ""},
		// No float64 lies within 1e-16 of 1, where 1.3% of the probability does.
		{targets.Beta(0.1, 0.1), []float64{1e-15, 1e-6, 0.5, 1 - 1e-6}, "closer to a bound than a float64"},
	} {
		for way, p := range bothWays(test.target) {
			res := mustLearn(t, p, sfpl.Options{Seed: 1})
			stated, limit := res.Diagnostics[0].CDFError, 0.005
			if test.warning != "" {
				limit += 2 * 0.013
			}
			if stated > limit || test.warning == "" && res.Warnings != nil || test.warning != "" && !warned(res, test.warning) {
				t.Errorf("%s, %s: CDFError %.4f, warnings %q", test.target.Name, way, stated, res.Warnings)
			}
			for _, x := range test.points {
				if got, want := res.Marginals[0].CDF(x), test.target.CDF(0, x); math.Abs(got-want) > 2*stated {
					t.Errorf("%s, %s: the CDF at %g is %.4f ± %.4f, want %.4f", test.target.Name, way, x, got, stated, want)
				}
			}
		}
	}
}

// bench/accuracy measures the same over more runs.
func TestTwiceCDFErrorBoundsTheTrueError(t *testing.T) {
	slow(t)
	all := append(targets.Skewed(), targets.Gaussian(10, 0.95), targets.TwoModes(5), targets.Banana(0.1), targets.Funnel(10))
	for name, opts := range map[string]sfpl.Options{"lines": {MaxEvaluations: 40_000}, "draws": {MinESS: 1000}} {
		var runs, covered, tight float64
		for _, target := range all {
			for opts.Seed = range 8 {
				p := problemOf(target)
				if opts.Seed%2 == 1 {
					p = withGradient(target)
				}
				res := mustLearn(t, p, opts)
				ratio := target.ErrorOf(0, res.Marginals[0]) / res.Diagnostics[0].CDFError
				if runs++; ratio < 2 {
					covered++
				}
				if ratio > 0.5 {
					tight++
				}
			}
		}
		// A bound that is far too wide would be no use either.
		if covered < 0.9*runs || tight < 0.6*runs {
			t.Errorf("%s: of %g runs the true error was under twice CDFError in %g, and over half of it in %g", name, runs, covered, tight)
		}
	}
}

func TestMinimizeInAVastBox(t *testing.T) {
	for _, reach := range []float64{1e10, 1e30, 1e100} {
		p := boxed(func(x []float64) float64 { return squared(x[0]-3) + squared(x[1]+2) }, -reach, reach, -reach, reach)
		best, err := sfpl.Minimize(t.Context(), p, sfpl.Options{Seed: 1})
		if err != nil || math.Hypot(best.X[0]-3, best.X[1]+2) > 1e-5 {
			t.Errorf("±%g: error %v, minimum %v", reach, err, best)
		}
	}
}

func TestMinimizeSaysWhichOptionsItIgnores(t *testing.T) {
	p := problemOf(targets.Gaussian(2, 0))
	for want, opts := range map[string]sfpl.Options{
		"[]": {Seed: 1},
		"[Minimize ignores Options.D, Method, Draws, which only Learn uses: leave them out]": {D: 2, Method: sfpl.Grid, Draws: 10},
	} {
		if best, err := sfpl.Minimize(t.Context(), p, opts); err != nil || fmt.Sprint(best.Warnings) != want {
			t.Errorf("got error %v and\n%v\nwant the warnings %s", err, best, want)
		}
	}
}

// Refused moves repeat draws, which must not make a wall look far from them.
func TestAFlatDensityReachesEveryWall(t *testing.T) {
	p := boxed(func([]float64) float64 { return 0 }, slices.Repeat([]float64{-1, 1}, 10)...)
	res := mustLearn(t, p, sfpl.Options{Seed: 0})
	for i, m := range res.Marginals {
		if math.Abs(m.Prob(-1)-0.5) > 0.15 || math.Abs(m.Prob(1)-0.5) > 0.15 {
			t.Errorf("parameter %d has the densities %.2f and %.2f at its walls, want 0.5", i, m.Prob(-1), m.Prob(1))
		}
	}
	if res.Warnings != nil {
		t.Errorf("warnings %q", res.Warnings)
	}
}
