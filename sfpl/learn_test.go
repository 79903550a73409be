package sfpl_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
	"github.com/darwinlab/darwinlab/sfpl/problems"
)

var methods = map[string]sfpl.Method{"adaptive": sfpl.Adaptive, "grid": sfpl.Grid, "collocation": sfpl.Collocation}

func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("this takes a second or more")
	}
}

func mustLearn(t testing.TB, p sfpl.Problem, o sfpl.Options) *sfpl.Result {
	t.Helper()
	res, err := sfpl.Learn(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func problemOf(target targets.Target) sfpl.Problem {
	p := sfpl.Problem{Cost: target.Cost}
	for i, lower := range target.Lower {
		p.Bounds = append(p.Bounds, sfpl.Interval{Min: lower, Max: target.Upper[i]})
	}
	return p
}

func withGradient(target targets.Target) sfpl.Problem {
	p := problemOf(target)
	p.Gradient = target.Gradient
	return p
}

func cdfError(m sfpl.Marginal, cdf func(float64) float64) float64 {
	return targets.Error(targets.Target{CDF: func(_ int, x float64) float64 { return cdf(x) }}, []sfpl.Marginal{m})
}

func normalCDF(mean, sd float64) func(float64) float64 { return distuv.Normal{Mu: mean, Sigma: sd}.CDF }

func exponentialCDF(rate, end float64) func(float64) float64 {
	return func(x float64) float64 { return math.Expm1(-rate*x) / math.Expm1(-rate*end) }
}

func warned(res *sfpl.Result, words ...string) bool {
	return slices.ContainsFunc(res.Warnings, func(w string) bool {
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(w, word) })
	})
}

// only returns cost inside an interval of x[0], and other outside it.
func only(from, to, other float64, cost func(x []float64) float64) func([]float64) float64 {
	return func(x []float64) float64 {
		if x[0] < from || x[0] > to {
			return other
		}
		return cost(x)
	}
}

func TestLearnAwkwardCosts(t *testing.T) {
	slow(t)
	type cdfs = []func(float64) float64
	flat := func([]float64) float64 { return 7 }
	uniform := func(a, b float64) func(float64) float64 { return distuv.Uniform{Min: a, Max: b}.CDF }
	for _, test := range []struct {
		name    string
		problem sfpl.Problem
		want    cdfs
		start   []float64
		warning string
	}{
		{name: "highest at the lower wall", problem: boxed(func(x []float64) float64 { return x[0] }, 0, 10), want: cdfs{exponentialCDF(1, 10)}},
		{name: "highest at the upper wall", problem: boxed(func(x []float64) float64 { return -x[0] }, 0, 10), want: cdfs{exponentialCDF(-1, 10)}, warning: "x1 is highest at a bound"},
		{
			name:    "pressed into a corner",
			problem: boxed(func(x []float64) float64 { return 1e6*x[0] + x[1] + 1e-3*x[2] }, 0, 100, 0, 100, 0, 100),
			want:    cdfs{exponentialCDF(1e6, 100), exponentialCDF(1, 100), exponentialCDF(1e-3, 100)},
		},
		{
			name:    "infinite at a wall",
			problem: boxed(func(x []float64) float64 { return math.Log(x[0]) / 2 }, 0, 1), want: cdfs{math.Sqrt},
		},
		{
			name:    "spread over decades",
			problem: boxed(func(x []float64) float64 { return squared(math.Log(x[0])/2)/2 + math.Log(x[0]) + squared(x[1])/2 }, 0, 1e6, -99, 99),
			want:    cdfs{distuv.LogNormal{Sigma: 2}.CDF, normalCDF(0, 1)},
		},
		{name: "flat", problem: boxed(flat, -1, 1, 3, 9), want: cdfs{uniform(-1, 1), uniform(3, 9)}},
		{name: "narrow", problem: boxed(func(x []float64) float64 { return squared((x[0]-3.7)/1e-4) / 2 }, 0, 10), want: cdfs{normalCDF(3.7, 1e-4)}},
		{
			name:    "narrow with a large constant",
			problem: boxed(func(x []float64) float64 { return 1e8 + squared((x[0]-3.7)/1e-3)/2 }, -1e6, 1e6), want: cdfs{normalCDF(3.7, 1e-3)},
		},
		{
			name:    "narrow with heavy tails",
			problem: boxed(func(x []float64) float64 { return math.Log1p(squared((x[0] - 2) / 1e-3)) }, -10, 10),
			want:    cdfs{distuv.StudentsT{Mu: 2, Sigma: 1e-3, Nu: 1}.CDF},
		},
		{
			name:    "a corner at the mode",
			problem: boxed(func(x []float64) float64 { return math.Abs(x[0]-1)/0.01 + math.Abs(x[1]) }, -50, 50, -50, 50),
			want:    cdfs{distuv.Laplace{Mu: 1, Scale: 0.01}.CDF, distuv.Laplace{Scale: 1}.CDF},
		},
		{name: "finite in a sliver", problem: boxed(only(-3.005, -2.998, math.Inf(1), flat), -4, -2), want: cdfs{uniform(-3.005, -2.998)}},
		{
			name: "finite only near the start", problem: boxed(only(1, 1+1e-7, math.Inf(1), flat), -1e3, 1e3, 0, 1),
			want: cdfs{uniform(1, 1+1e-7), uniform(0, 1)}, start: []float64{1 + 1e-8, 0.5},
		},
		{
			name:    "scales far apart",
			problem: boxed(func(x []float64) float64 { return (squared((x[0]-1e-4)/1e-5) + squared((x[1]-1e4)/1e3)) / 2 }, -1e5, 1e5, -1e5, 1e5),
			want:    cdfs{normalCDF(1e-4, 1e-5), normalCDF(1e4, 1e3)},
		},
		{
			name:    "a thin ridge",
			problem: boxed(func(x []float64) float64 { return (squared(x[0]) + squared((x[1]-x[0])/1e-5)) / 2 }, -100, 100, -100, 100),
			want:    cdfs{normalCDF(0, 1), normalCDF(0, 1)},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			res := mustLearn(t, test.problem, sfpl.Options{Seed: 1, Start: test.start})
			for i, want := range test.want {
				if e := cdfError(res.Marginals[i], want); e > 0.015 {
					t.Errorf("parameter %d has a CDF error of %.4f", i, e)
				}
			}
			if test.warning == "" && res.Warnings != nil || test.warning != "" && !warned(res, test.warning) {
				t.Errorf("got the warnings %q, want %q", res.Warnings, test.warning)
			}
		})
	}
}

func TestLearnDensityAtAWall(t *testing.T) {
	m := mustLearn(t, boxed(func(x []float64) float64 { return x[0] }, 0, 10), sfpl.Options{Seed: 1}).Marginals[0]
	var integral float64
	for k := range 100_000 {
		integral += m.Prob((float64(k)+0.5)*1e-4) * 1e-4
	}
	if math.Abs(m.Prob(0)-1) > 0.01 || m.Prob(-1e-9) != 0 || m.Prob(10.001) != 0 || math.Abs(integral-1) > 1e-6 || m.Mode() > 0.01 {
		t.Errorf("density %g at 0, %g below, %g above; integral %g; mode %g", m.Prob(0), m.Prob(-1e-9), m.Prob(10.001), integral, m.Mode())
	}
}

func TestLearnMomentsOfANarrowPeak(t *testing.T) {
	p := boxed(func(x []float64) float64 { return squared((x[0] - 3.7) / 1e-4) }, 0, 10)
	m := mustLearn(t, p, sfpl.Options{Seed: 1, D: 2}).Marginals[0]
	if math.Abs(m.Mean()-3.7) > 1e-6 || math.Abs(m.StdDev()/1e-4-1) > 0.01 || math.Abs(m.Mode()-3.7) > 1e-5 {
		t.Errorf("mean %.8f, sd %g, mode %.8f", m.Mean(), m.StdDev(), m.Mode())
	}
}

func TestLearnCountsNaN(t *testing.T) {
	res := mustLearn(t, boxed(only(0, 9, math.NaN(), func(x []float64) float64 { return x[0] * x[0] / 2 }), -9, 9), sfpl.Options{Seed: 1})
	if !warned(res, "NaN", "such as [-") {
		t.Errorf("warnings %q show no point with NaN", res.Warnings)
	}
	if e := cdfError(res.Marginals[0], func(x float64) float64 { return math.Erf(x / math.Sqrt2) }); e > 0.015 {
		t.Errorf("CDF error %.4f", e)
	}
}

func TestLearnNamesParametersThatOnlyTradeOff(t *testing.T) {
	slow(t)
	for name, p := range map[string]sfpl.Problem{
		"product":         boxed(func(x []float64) float64 { return squared(x[0]*x[2]-1) + squared(x[1]) }, -10, 10, -10, 10, -10, 10),
		"positive":        boxed(func(x []float64) float64 { return squared(x[0]*x[2]-1) + squared(x[1]) }, 0, 10, -10, 10, 0, 10),
		"a tight product": boxed(func(x []float64) float64 { return 100*squared(x[0]*x[2]-1) + squared(x[1]) }, 0, 10, -10, 10, 0, 10),
		"sum":             boxed(func(x []float64) float64 { return 100*squared(x[0]+x[2]) + squared(x[1]) }, -5, 5, -10, 10, -50, 50),
	} {
		p.Names = []string{"a", "other", "b"}
		res := mustLearn(t, p, sfpl.Options{Seed: 1})
		if !warned(res, "a and b trade off") || strings.Contains(res.String(), "NaN") {
			t.Errorf("%s:\n%v", name, res)
		}
	}
}

func TestLearnWarnsOfMoreModesThanItCanMap(t *testing.T) {
	slow(t)
	if res := mustLearn(t, problems.XOR(), sfpl.Options{Seed: 1, D: 0.01, MaxEvaluations: 400_000}); !warned(res, "more separate modes") {
		t.Errorf("XOR has dozens of mirror-image modes, but the warnings are %q", res.Warnings)
	}
}

func TestLearnFixedParameter(t *testing.T) {
	p := boxed(func(x []float64) float64 { return squared(x[1]-x[0]) / 2 }, 2, 2, -10, 10)
	for name, method := range methods {
		res := mustLearn(t, p, sfpl.Options{Seed: 1, Method: method, Nodes: 60, Draws: 2000})
		m := res.Marginals[0]
		if m.Mean() != 2 || m.StdDev() != 0 || m.Quantile(0.1) != 2 || m.CDF(1.9) != 0 || m.CDF(2) != 1 || res.Draws[9][0] != 2 || res.Warnings != nil {
			t.Errorf("%s:\n%v", name, res)
		}
		if d := res.Diagnostics[1]; cdfError(res.Marginals[1], normalCDF(2, 1)) > 0.001+3.5*d.CDFError {
			t.Errorf("%s: the free parameter is wrong:\n%v", name, res)
		}
	}
}

func TestLearnErrors(t *testing.T) {
	cost := func(x []float64) float64 { return x[0] }
	for _, test := range []struct {
		problem sfpl.Problem
		opts    sfpl.Options
		want    string
	}{
		{boxed(nil, 0, 1), sfpl.Options{}, "Problem.Cost"},
		{boxed(cost), sfpl.Options{}, "Problem.Bounds is empty"},
		{boxed(cost, 0, 1, 2, 1), sfpl.Options{}, "Bounds[1] has Min 2 above Max 1"},
		{boxed(cost, 0, math.Inf(1)), sfpl.Options{Method: sfpl.Grid}, "Bounds[0] is infinite"},
		{boxed(cost, math.Inf(1), math.Inf(1)), sfpl.Options{}, "Bounds[0]"},
		{boxed(cost, math.NaN(), 1), sfpl.Options{}, "Bounds[0]"},
		{boxed(cost, 1, 1+1e-15), sfpl.Options{}, "too narrow"},
		{boxed(cost, 1, 1), sfpl.Options{}, "fixes every parameter"},
		{boxed(cost, 0, 1), sfpl.Options{D: -1}, "Options.D"},
		{boxed(cost, 0, 1), sfpl.Options{Method: 7}, "Options.Method"},
		{boxed(cost, 0, 1), sfpl.Options{Draws: 1e9}, "Options.Draws"},
		{boxed(cost, slices.Repeat([]float64{0, 1}, 100)...), sfpl.Options{Draws: 1e7}, "over the limit"},
		{boxed(cost, 0, 1), sfpl.Options{MaxEvaluations: 10}, "needs at least"},
		{boxed(cost, 0, 1), sfpl.Options{Start: []float64{2}}, "Options.Start[0]"},
		{boxed(only(0, 1e-12, math.Inf(1), cost), -1, 1), sfpl.Options{}, "not finite at any point"},
		{boxed(only(0, 1e-12, math.Inf(1), cost), -1, 1), sfpl.Options{Method: sfpl.Grid}, "not finite at any point"},
		{boxed(func(x []float64) float64 { return x[int(x[0])] }, 0, 2), sfpl.Options{Workers: 4}, "panicked at [1."},
	} {
		if res, err := sfpl.Learn(t.Context(), test.problem, test.opts); res != nil || err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got error %v, want one with %q", err, test.want)
		}
	}
}

func TestLearnKeepsToItsBudgetAndBox(t *testing.T) {
	for name, method := range methods {
		for _, budget := range []int{5700, 9001, 30_000} {
			for _, sloped := range []bool{false, true} {
				xor := problems.XOR()
				var calls, outside atomic.Int64
				note := func(x []float64) {
					if calls.Add(1); !(slices.Min(x) >= -10 && slices.Max(x) <= 10) {
						outside.Add(1)
					}
				}
				p := sfpl.Problem{Bounds: xor.Bounds, Cost: func(x []float64) float64 { note(x); return xor.Cost(x) }}
				if sloped {
					p.Gradient = func(grad, x []float64) { note(x); xor.Gradient(grad, x) }
				}
				res := mustLearn(t, p, sfpl.Options{Seed: 1, D: 0.05, Method: method, Nodes: 20, MaxEvaluations: budget})
				if n := int(calls.Load()); n != res.Evaluations || n > budget || n < budget-1500 || outside.Load() > 0 {
					t.Errorf("%s, budget %d: %d calls, %d reported, %d outside the box", name, budget, n, res.Evaluations, outside.Load())
				}
			}
		}
	}
}

func sameResult(a, b *sfpl.Result) bool {
	return a.String() == b.String() && reflect.DeepEqual(a.Draws, b.Draws) && reflect.DeepEqual(a.Marginals, b.Marginals) &&
		reflect.DeepEqual(a.History, b.History) && math.Float64bits(a.LogEvidence) == math.Float64bits(b.LogEvidence)
}

func TestLearnOnAnyNumberOfWorkers(t *testing.T) {
	for name, method := range methods {
		opts := sfpl.Options{Seed: 5, Method: method, Nodes: 20, MaxEvaluations: 20_000, Workers: 1}
		p := problemOf(targets.Banana(0.5))
		want := mustLearn(t, p, opts)
		for _, opts.Workers = range []int{2, 8} {
			if !sameResult(mustLearn(t, p, opts), want) {
				t.Errorf("%s: %d workers differ from one", name, opts.Workers)
			}
		}
		if chains := want.Trace(0); slices.Contains(chains[1], chains[0][len(chains[0])-1]) {
			t.Errorf("%s: two chains share a draw", name)
		}
		if opts.Seed++; sameResult(mustLearn(t, p, opts), want) {
			t.Errorf("%s: two seeds agree", name)
		}
	}
}

// cancelling returns p with a cost that cancels the context at a given call.
func cancelling(t *testing.T, p sfpl.Problem, at int64) (context.Context, sfpl.Problem, *atomic.Int64) {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	calls, cost := new(atomic.Int64), p.Cost
	p.Cost = func(x []float64) float64 {
		if calls.Add(1) == at {
			cancel()
		}
		return cost(x)
	}
	return ctx, p, calls
}

func TestLearnCancelled(t *testing.T) {
	target := targets.Gaussian(3, 0.5)
	for _, at := range []int64{50, 30_000} {
		ctx, p, calls := cancelling(t, problemOf(target), at)
		res, err := sfpl.Learn(ctx, p, sfpl.Options{Seed: 1, MaxEvaluations: 1e9, Workers: 1})
		if !errors.Is(err, context.Canceled) || calls.Load() != at {
			t.Errorf("cancelled at call %d: error %v after %d calls", at, err, calls.Load())
		}
		if learned := res != nil && warned(res, "cancelled") && targets.Error(target, res.Marginals) < 0.015; learned != (at > 50) {
			t.Errorf("cancelled at call %d: result %v", at, res)
		}
	}
}

func TestLearnStopsAtItsGoalAndReportsProgress(t *testing.T) {
	target := targets.TwoModes(2)
	for name, test := range map[string]struct {
		opts sfpl.Options
		// surplus is what the run reached over what it was asked for.
		surplus func(r *sfpl.Result, d sfpl.Diagnostic) float64
	}{
		"draws": {sfpl.Options{Draws: 3000}, func(r *sfpl.Result, _ sfpl.Diagnostic) float64 { return float64(len(r.Draws)) / 3000 }},
		"ESS":   {sfpl.Options{MinESS: 3000}, func(_ *sfpl.Result, d sfpl.Diagnostic) float64 { return d.ESSBulk / 3000 }},
		"error": {sfpl.Options{Tolerance: 0.006}, func(_ *sfpl.Result, d sfpl.Diagnostic) float64 { return 0.006 / d.CDFError }},
	} {
		var last sfpl.Progress
		stages := map[string]bool{}
		test.opts.Progress = func(p sfpl.Progress) {
			if p.Fraction < last.Fraction || p.Evaluations < last.Evaluations {
				t.Errorf("%s: progress went from %v back to %v", name, last, p)
			}
			last, stages[p.Stage] = p, true
		}
		res := mustLearn(t, problemOf(target), test.opts)
		if s := min(test.surplus(res, res.Diagnostics[0]), test.surplus(res, res.Diagnostics[1])); s < 1 || s > 1.6 {
			t.Errorf("%s: stopped at %.2f times the goal", name, s)
		}
		if e := targets.Error(target, res.Marginals); e > 3.5*res.Diagnostics[0].CDFError {
			t.Errorf("%s: CDF error %.4f against a stated %.4f", name, e, res.Diagnostics[0].CDFError)
		}
		if last.Fraction != 1 || last.Evaluations != res.Evaluations || !stages["warm-up"] || !stages["sampling"] {
			t.Errorf("%s: progress ended at %v, through %v", name, last, stages)
		}
	}
	if res := mustLearn(t, problemOf(target), sfpl.Options{MinESS: 1e6, MaxEvaluations: 10_000}); !warned(res, "ran out") {
		t.Errorf("a missed goal gave the warnings %q", res.Warnings)
	}
}

func TestLearnWithAGradientInManyDimensions(t *testing.T) {
	slow(t)
	// Independent logistic densities of unlike widths.
	const n = 60
	width := func(i int) float64 { return math.Pow(10, float64(i%5-2)) }
	p := sfpl.Problem{
		Bounds: slices.Repeat([]sfpl.Interval{{Min: -5000, Max: 5000}}, n),
		Cost: func(x []float64) (sum float64) {
			for i, v := range x {
				z := math.Abs(v / width(i))
				sum += z + 2*math.Log1p(math.Exp(-z))
			}
			return sum
		},
		Gradient: func(grad, x []float64) {
			for i, v := range x {
				grad[i] = math.Tanh(v/width(i)/2) / width(i)
			}
		},
	}
	res := mustLearn(t, p, sfpl.Options{Seed: 1, MinESS: 400, MaxEvaluations: 300_000})
	for i, m := range res.Marginals {
		if e := cdfError(m, distuv.Logistic{S: width(i)}.CDF); e > 3.5*res.Diagnostics[i].CDFError {
			t.Errorf("parameter %d has a CDF error of %.4f against a stated %.4f", i, e, res.Diagnostics[i].CDFError)
		}
	}
	if res.Warnings != nil {
		t.Errorf("warnings after %d evaluations: %q", res.Evaluations, res.Warnings)
	}
}

func TestLogEvidence(t *testing.T) {
	for name, test := range map[string]struct {
		problem sfpl.Problem
		want    float64
	}{
		"Gaussian": {problemOf(targets.Gaussian(5, 0.9)), (5*math.Log(2*math.Pi) + 4*math.Log(0.1) + math.Log(4.6)) / 2},
		"mixture":  {problemOf(targets.TwoModes(3)), 0},
		"banana":   {problemOf(targets.Banana(0.1)), math.Log(0.2 * math.Pi)},
		"cut off by the box": {
			boxed(func(x []float64) float64 { return 1000 + (x[0]*x[0]+x[1]*x[1])/2 + x[2] }, 1, 10, -0.5, 0.5, 0, 2),
			-1000 + math.Log(2*math.Pi*distuv.UnitNormal.Survival(1)*math.Erf(0.5/math.Sqrt2)*-math.Expm1(-2)),
		},
	} {
		res := mustLearn(t, test.problem, sfpl.Options{Seed: 1, MaxEvaluations: 50_000})
		t.Logf("%s: %.4f ± %.4f, truth %.4f", name, res.LogEvidence, res.LogEvidenceError, test.want)
		if !(math.Abs(res.LogEvidence-test.want) < 3*res.LogEvidenceError && res.LogEvidenceError < 0.02) {
			t.Errorf("%s: log evidence %.4f ± %.4f, want %.4f", name, res.LogEvidence, res.LogEvidenceError, test.want)
		}
	}
}

func TestLearnWithManyChains(t *testing.T) {
	p := boxed(func(x []float64) float64 { return x[0] * x[0] }, -5, 5)
	for _, opts := range []sfpl.Options{{Chains: 128}, {Chains: 256, Method: sfpl.Grid, MinESS: 100}} {
		var last sfpl.Progress
		opts.Progress = func(now sfpl.Progress) { last = now }
		if res := mustLearn(t, p, opts); res.Chains != opts.Chains || last.Fraction != 1 {
			t.Errorf("%d chains of %d ended with progress %+v", res.Chains, opts.Chains, last)
		}
	}
}
