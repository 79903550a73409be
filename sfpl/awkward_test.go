package sfpl_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/sfpl"
)

var inf = math.Inf(1)

func cautioned(cautions []sfpl.Warning, code sfpl.WarningCode, parameters ...string) bool {
	return slices.ContainsFunc(cautions, func(w sfpl.Warning) bool { return w.Code == code && slices.Equal(w.Parameters, parameters) })
}

// withAndWithoutGradient returns p, and p with its cost alone.
func withAndWithoutGradient(p sfpl.Problem) map[string]sfpl.Problem {
	return map[string]sfpl.Problem{"gradient": p, "plain": {Cost: p.Cost, Bounds: p.Bounds}}
}

func TestInfiniteBounds(t *testing.T) {
	// A narrow normal far from the origin, and an exponential on each side of a wall.
	p := boxed(func(x []float64) float64 { return squared((x[0]-5000)/0.1)/2 + 2*(x[1]-3) - x[2]/100 }, -inf, inf, 3, inf, -inf, 0)
	p.Gradient = func(grad, x []float64) { grad[0], grad[1], grad[2] = (x[0]-5000)/0.01, 2, -0.01 }
	truths := []func(float64) float64{
		normalCDF(5000, 0.1), func(x float64) float64 { return 1 - math.Exp(-2*(x-3)) }, func(x float64) float64 { return math.Exp(x / 100) },
	}
	for name, p := range withAndWithoutGradient(p) {
		res := savedAndLoaded(t, mustLearn(t, p, sfpl.Options{Seed: 1, MinESS: 1000}))
		for i, cdf := range truths {
			if e := cdfError(res.Marginals[i], cdf); e > 3*res.Diagnostics[i].CDFError || res.Marginals[i].Bounds() != p.Bounds[i] {
				t.Errorf("%s: x%d has a CDF error of %.3f on %v", name, i+1, e, res.Marginals[i].Bounds())
			}
		}
		if want := math.Log(0.1 * math.Sqrt(2*math.Pi) * 50); !(math.Abs(res.LogEvidence-want) < 4*res.LogEvidenceError) {
			t.Errorf("%s: log evidence %.3f ± %.3f, want %.3f", name, res.LogEvidence, res.LogEvidenceError, want)
		}
		if m := mustMinimize(t, p, sfpl.Options{Seed: 1}); !floats.EqualApprox(m.X, []float64{5000, 3, 0}, 1e-6) || m.Reason != sfpl.Settled {
			t.Errorf("%s: %v", name, m)
		}
	}
}

func TestAnImproperDensityIsWarnedOf(t *testing.T) {
	p := boxed(func(x []float64) float64 { return x[0] * x[0] / 2 }, -inf, inf, 0, inf)
	p.Gradient = func(grad, x []float64) { grad[0], grad[1] = x[0], 0 }
	for name, p := range withAndWithoutGradient(p) {
		if res := mustLearn(t, p, sfpl.Options{Seed: 1, MaxEvaluations: 50_000}); !cautioned(res.Cautions, sfpl.WarnImproper, "x2") {
			t.Errorf("%s:\n%v", name, res)
		}
	}
}

// hierarchy is s, m ~ N(0, 5²), aⱼ ~ N(m, s²) and yⱼ ~ N(aⱼ, σⱼ²), whose density
// is infinite at s = 0. It also returns the CDF of s, with a and m integrated out.
func hierarchy(y, sigma []float64, reach float64) (sfpl.Problem, func(float64) float64) {
	p := boxed(nil, append([]float64{0, reach}, slices.Repeat([]float64{-reach, reach}, len(y)+1)...)...)
	p.Cost = func(x []float64) float64 {
		cost := (x[0]*x[0] + x[1]*x[1]) / 50
		for j, a := range x[2:] {
			cost += math.Log(x[0]) + (squared((a-x[1])/x[0])+squared((y[j]-a)/sigma[j]))/2
		}
		return cost
	}
	p.Gradient = func(grad, x []float64) {
		grad[0], grad[1] = x[0]/25, x[1]/25
		for j, a := range x[2:] {
			z := (a - x[1]) / x[0]
			grad[0] += (1 - z*z) / x[0]
			grad[1] -= z / x[0]
			grad[2+j] = z/x[0] + (a-y[j])/squared(sigma[j])
		}
	}
	density := func(s float64) float64 {
		precision, weighted, log := 1.0/25, 0.0, -s*s/50
		for j := range y {
			v := s*s + squared(sigma[j])
			precision, weighted, log = precision+1/v, weighted+y[j]/v, log-(math.Log(v)+y[j]*y[j]/v)/2
		}
		return math.Exp(log+weighted*weighted/precision/2) / math.Sqrt(precision)
	}
	total := quad.Fixed(density, 0, 40, 200, nil, 0)
	return p, func(s float64) float64 { return quad.Fixed(density, 0, s, 40, nil, 0) / total }
}

func TestADensityWithNoFinitePeak(t *testing.T) {
	for _, c := range []struct {
		y, sigma []float64
		reach    float64
	}{
		{[]float64{0.1, 1.8, -1.3}, []float64{1, 1, 1}, 100},
		{[]float64{0.1, 1.8, -1.3}, []float64{1, 1, 1}, inf},
		{[]float64{21, 6, -4, 9, 0, 2, 15, 11}, []float64{14, 9, 15, 12, 10, 10, 11, 17}, inf},
	} {
		p, cdf := hierarchy(c.y, c.sigma, c.reach)
		for name, p := range withAndWithoutGradient(p) {
			res := mustLearn(t, p, sfpl.Options{Seed: 4, MinESS: 1000, MaxEvaluations: 400_000})
			if e := cdfError(res.Marginals[0], cdf); e > 3*res.Diagnostics[0].CDFError || res.Warnings != nil {
				t.Errorf("%s within %g: CDF error %.3f\n%v", name, c.reach, e, res)
			}
		}
	}
}

func TestConstraintsByInfiniteCosts(t *testing.T) {
	slow(t)
	// The least of n ordered unit normals, and one share of a flat simplex of ten.
	ordered := func(n int) (sfpl.Problem, func(float64) float64) {
		p := boxed(func(x []float64) float64 {
			if !slices.IsSorted(x) {
				return inf
			}
			return floats.Dot(x, x) / 2
		}, slices.Repeat([]float64{-10, 10}, n)...)
		p.Gradient = func(grad, x []float64) { copy(grad, x) }
		return p, func(x float64) float64 { return 1 - math.Pow(normalCDF(0, 1)(-x), float64(n)) }
	}
	simplex := boxed(func(x []float64) float64 {
		if floats.Sum(x) > 1 {
			return inf
		}
		return 0
	}, slices.Repeat([]float64{0, 1}, 9)...)
	simplex.Gradient = func(grad, _ []float64) { clear(grad) }
	check := func(p sfpl.Problem, cdf func(float64) float64) {
		for name, p := range withAndWithoutGradient(p) {
			res := mustLearn(t, p, sfpl.Options{Seed: 1, MinESS: 400})
			if e := cdfError(res.Marginals[0], cdf); e > 3*res.Diagnostics[0].CDFError || res.Warnings != nil {
				t.Errorf("%s: CDF error %.3f\n%v", name, e, res)
			}
		}
		if m := mustMinimize(t, p, sfpl.Options{Seed: 1, MaxEvaluations: 5000}); m.Cost > 1 {
			t.Errorf("got %v", m)
		}
	}
	check(ordered(5))
	check(ordered(8))
	check(simplex, func(x float64) float64 { return 1 - math.Pow(1-x, 9) })
}

func TestNaNIsWarnedOfOnlyBesideThePosterior(t *testing.T) {
	for edge, want := range map[float64]bool{1: true, 2.5: true, 8: false, 30: false} {
		p := boxed(only(-edge, edge, math.NaN(), func(x []float64) float64 { return floats.Dot(x, x) / 2 }), -100, 100, -inf, inf, -9, 9)
		p.Gradient = func(grad, x []float64) { copy(grad, x) }
		for name, p := range withAndWithoutGradient(p) {
			for _, opts := range []sfpl.Options{{MinESS: 2000}, {MaxEvaluations: 40_000}} {
				if res := mustLearn(t, p, opts); cautioned(res.Cautions, sfpl.WarnNotFinite) != want {
					t.Errorf("%s, NaN beyond %g: warnings %q", name, edge, res.Warnings)
				}
			}
		}
	}
}

func TestAMarginalOfVanishingDrawsIsNeverNaN(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, scale := range []float64{5e-324, 1e-315, 1e-308, 1e-303, 1e-299, 1e-200} {
		for _, ordinary := range []int{0, 1, 500} {
			draws := make([]float64, 1000)
			for k := range draws {
				draws[k] = rng.ExpFloat64()
				if k >= ordinary {
					draws[k] *= scale
				}
			}
			rng.Shuffle(len(draws), func(a, b int) { draws[a], draws[b] = draws[b], draws[a] })
			m, err := sfpl.NewMarginal(draws, sfpl.Interval{Min: 0, Max: inf})
			if want := stat.Mean(draws, nil); err != nil || !(math.Abs(m.Mean()-want) < 0.05) || math.IsNaN(m.StdDev()+m.Mode()+m.Quantile(0.3)) {
				t.Errorf("%d ordinary draws among those of %g: error %v, mean %g, sd %g", ordinary, scale, err, m.Mean(), m.StdDev())
			}
		}
	}
}

// Scales and rates with no upper bound, whose cost is far from a parabola a long way off.
func TestMinimizeACurveWithNoBounds(t *testing.T) {
	slow(t)
	truth := []float64{8, 400, 80, 25, 140}
	mean := func(x []float64, t float64) float64 {
		return x[0] + x[1]*math.Exp2(-t/x[3]) + x[2]*math.Exp2(-t/(x[3]+x[4]))
	}
	p := boxed(func(x []float64) (cost float64) {
		for time := 5.0; time <= 600; time += 15 {
			cost += mean(x, time) - mean(truth, time)*math.Log(mean(x, time))
		}
		return cost
	}, slices.Repeat([]float64{0, inf}, 5)...)
	p.Gradient = func(grad, x []float64) {
		fd.Gradient(grad, func(u []float64) float64 { return p.Cost(floats.MulTo(make([]float64, 5), x, u)) }, []float64{1, 1, 1, 1, 1}, &fd.Settings{Formula: fd.Central})
		floats.Div(grad, x)
	}
	for name, p := range withAndWithoutGradient(p) {
		for seed := range uint64(3) {
			if m := mustMinimize(t, p, sfpl.Options{Seed: seed, MaxEvaluations: 10_000}); !floats.EqualApprox(m.X, truth, 1e-3) {
				t.Errorf("%s, seed %d: %v", name, seed, m)
			}
		}
	}
}
