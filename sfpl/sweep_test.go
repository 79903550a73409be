package sfpl_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
	"github.com/darwinlab/darwinlab/sfpl/problems"
)

type michalewiczReference struct {
	Exact struct {
		X     []float64
		Cases []struct {
			D, Mean, SD, Mode float64
			Variable          int
			CDF               []float64
		}
	} `json:"michalewicz_exact_marginals"`
	Collocation struct {
		Cases []struct {
			L, Variable int
			D           float64
			A           []float64
		}
	} `json:"michalewicz_collocation"`
}

func TestCollocationMatchesTheReference(t *testing.T) {
	var reference michalewiczReference
	readJSON(t, "testdata/reference.json", &reference)
	differenced := problems.Michalewicz(2)
	differenced.Gradient = nil
	for _, c := range reference.Collocation.Cases {
		for tolerance, p := range map[float64]sfpl.Problem{1e-10: problems.Michalewicz(2), 1e-7: differenced} {
			res := mustLearn(t, p, sfpl.Options{Method: sfpl.Collocation, Nodes: c.L, D: c.D, Chains: 1, Draws: 1})
			if got := res.Marginals[c.Variable-1].SineSeries(c.L).Coefficients; !floats.EqualApprox(got, c.A, tolerance) {
				t.Errorf("L = %d, x%d: got %v, want %v", c.L, c.Variable, got, c.A)
			}
		}
	}
	if len(reference.Collocation.Cases) != 4 {
		t.Error("the reference was not read")
	}
}

func TestMethodsMatchTheExactMarginals(t *testing.T) {
	slow(t)
	var reference michalewiczReference
	readJSON(t, "testdata/reference.json", &reference)
	for _, test := range []struct {
		name      string
		opts      sfpl.Options
		tolerance float64
	}{
		{"one sweep of the grid", sfpl.Options{Method: sfpl.Grid, Nodes: 400, Chains: 1, Draws: 1}, 1e-6},
		// Mass at the upper bound makes the series' error fall only as 1/L.
		{"one sweep of collocation", sfpl.Options{Method: sfpl.Collocation, Nodes: 300, Chains: 1, Draws: 1}, 1.0 / 300},
		{"adaptive", sfpl.Options{}, 0.015},
	} {
		for _, c := range reference.Exact.Cases {
			test.opts.D = c.D
			m := mustLearn(t, problems.Michalewicz(2), test.opts).Marginals[c.Variable-1]
			got, want := []float64{m.Mean() / 2, m.StdDev() / 2}, append([]float64{c.Mean / 2, c.SD / 2}, c.CDF...)
			for _, x := range reference.Exact.X {
				got = append(got, m.CDF(x))
			}
			if floats.Distance(got, want, math.Inf(1)) > test.tolerance || math.Abs(m.Mode()-c.Mode) > 3*math.Max(test.tolerance, 1e-4) {
				t.Errorf("%s, D = %g, x%d: got %.7f and mode %g, want %.7f and %g", test.name, c.D, c.Variable, got, m.Mode(), want, c.Mode)
			}
		}
	}
}

func TestSweepsLearnACorrelatedTarget(t *testing.T) {
	slow(t)
	target := targets.Gaussian(3, 0.6)
	for _, method := range []sfpl.Method{sfpl.Grid, sfpl.Collocation} {
		res := mustLearn(t, problemOf(target), sfpl.Options{Seed: 1, Method: method, Nodes: 50, Chains: 1, Draws: 3000})
		limit := 3 * res.Diagnostics[0].CDFError
		if e := targets.Error(target, res.Marginals); e > limit || limit > 0.05 || res.Repairs > 0 {
			t.Errorf("method %d: CDF error %.4f, limit %.4f, %d repairs", method, e, limit, res.Repairs)
		}
		var average, spread float64
		last := res.History[len(res.History)-1]
		for i, m := range res.Marginals {
			average, spread = average+m.Mean()/3, spread+m.StdDev()/3
			if math.Abs(last.Modes[i]-m.Mode()) > 0.11 {
				t.Errorf("method %d: mode %g in the history and %g in the marginal", method, last.Modes[i], m.Mode())
			}
		}
		if len(res.History) != 3000 || math.Abs(last.Average-average) > 0.002 || math.Abs(last.Spread-spread) > 0.002 {
			t.Errorf("method %d: %d sweeps end at %+v, want av %g and s %g", method, len(res.History), last, average, spread)
		}
	}
}

func TestTooFewNodesAreCountedAndWarnedAbout(t *testing.T) {
	p := boxed(func(x []float64) float64 { return squared((x[0] - 0.3) / 0.01) }, 0, 1)
	for _, method := range []sfpl.Method{sfpl.Grid, sfpl.Collocation} {
		res := mustLearn(t, p, sfpl.Options{Method: method, Nodes: 12, Draws: 40})
		if res.Repairs != 40 || res.Conditionals != 40 || !warned(res, "40 of 40", "Nodes") {
			t.Errorf("method %d: %d repairs in %d conditionals, warnings %q", method, res.Repairs, res.Conditionals, res.Warnings)
		}
		checkDistribution(t, res.Marginals[0])
	}
}

func TestSineSeriesOfAMarginal(t *testing.T) {
	p := boxed(func(x []float64) float64 { return squared(x[0]-1) / 2 }, -6, 9)
	s := mustLearn(t, p, sfpl.Options{Method: sfpl.Grid, Chains: 1, Draws: 1}).Marginals[0].SineSeries(60)
	for x := -7.0; x < 10; x += 0.37 {
		if want := normalCDF(1, 1)(x); math.Abs(s.CDF(x)-want) > 1e-4 {
			t.Errorf("CDF(%g) = %g, want %g", x, s.CDF(x), want)
		}
	}
	moment := func(f func(float64) float64) float64 {
		return quad.Fixed(func(x float64) float64 { return f(x) * s.Prob(x) }, -6, 9, 400, nil, 0)
	}
	mean := moment(func(x float64) float64 { return x })
	sd := math.Sqrt(moment(func(x float64) float64 { return squared(x - mean) }))
	if math.Abs(s.Mean()-mean) > 1e-6 || math.Abs(s.StdDev()-sd) > 1e-6 || math.Abs(sd-1) > 1e-3 {
		t.Errorf("closed forms give %g and %g, quadrature %g and %g", s.Mean(), s.StdDev(), mean, sd)
	}
}
