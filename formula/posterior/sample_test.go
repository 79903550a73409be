package posterior_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/formula/posterior"
	"github.com/darwinlab/darwinlab/sfpl"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compile(t *testing.T, source string, data formula.Data) *formula.Model {
	t.Helper()
	model, err := formula.NewModel(t.Context(), source, nil, data)
	check(t, err)
	return model
}

func sample(t *testing.T, source string, data formula.Data) *posterior.Result {
	t.Helper()
	r, err := posterior.Sample(t.Context(), compile(t, source, data), sfpl.Options{Seed: 1})
	check(t, err)
	return r
}

// With a flat prior, the mean of n unit normals is N(ȳ, 1/n), and each is
// predicted from the others as N(their mean, 1 + 1/(n−1)).
func TestANormalMeanMatchesItsClosedForm(t *testing.T) {
	y := []float64{0.3, -1.1, 0.8, 1.9, 0.1, 0.6, -0.4, 1.2, 0.9}
	r := sample(t, `mu := param()
		above, root, three := where(mu > 0.5, 1, 0), sqrt(mu), 3
		keep(above)
		keep(root)
		keep(three)
		return -sum(observe(normal_lpdf(y, mu, 1)))`, formula.Data{"y": y})
	truth, mu, above := distuv.Normal{Mu: floats.Sum(y) / 9, Sigma: 1.0 / 3}, r.Quantities[0], r.Quantities[1]
	for p, x := range map[float64]float64{0.05: mu.Lower, 0.5: mu.Median, 0.95: mu.Upper} {
		if math.Abs(truth.CDF(x)-p) > 4*math.Sqrt(p*(1-p)/mu.ESSTail) {
			t.Errorf("the %g quantile is %g", p, x)
		}
	}
	if !above.Kept || above.Lower != 0 || above.Upper != 1 || math.Abs(above.Mean-truth.Survival(0.5)) > 2/math.Sqrt(above.ESSBulk) {
		t.Errorf("an indicator is summarised as %+v", above)
	}
	if w := r.Warnings; len(w) != 1 || w[0].Code != sfpl.WarnNotFinite || !slices.Equal(w[0].Parameters, []string{"root"}) || strings.Contains(r.String(), "NaN") {
		t.Errorf("got\n%v", r)
	}
	for i, v := range y {
		want := distuv.Normal{Mu: (floats.Sum(y) - v) / 8, Sigma: math.Sqrt(1.125)}.LogProb(v)
		if got := r.LOO.Pointwise[i]; math.Abs(got-want) > 4*0.6/math.Sqrt(mu.ESSTail) {
			t.Errorf("observation %d is predicted with %.3f, want %.3f", i, got, want)
		}
	}
	if some, err := r.Select(); err != nil || !slices.Equal(some.Names, []string{"mu"}) || len(r.Replicates) != 200 {
		t.Errorf("Select gave %v and the error %v, with %d replicates", some, err, len(r.Replicates))
	}
}

func TestCompareFindsASlopeOnlyWhereThereIsOne(t *testing.T) {
	const flat = "a, s := param(), param(0, inf)\nreturn -sum(observe(normal_lpdf(y, a, s)))"
	const line = "a, b, s := param(), param(), param(0, inf)\nreturn -sum(observe(normal_lpdf(y, a+b*x, s)))"
	for slope, want := range map[float64]string{0: "cannot tell", 3: "model 2 predicts better"} {
		rng, x, y := rand.New(rand.NewPCG(1, 1)), make([]float64, 60), make([]float64, 60)
		for i := range x {
			x[i] = rng.Float64()
			y[i] = slope*x[i] + 2*rng.Float64()
		}
		data := formula.Data{"x": x, "y": y}
		first := sample(t, flat, data)
		c, err := posterior.Compare(first, sample(t, line, data))
		if check(t, err); !strings.Contains(c.Notes()[0], want) {
			t.Errorf("a slope of %g gave\n%v", slope, c)
		}
		if _, err := posterior.Compare(first, sample(t, flat, formula.Data{"y": x})); err == nil {
			t.Error("models of different outcomes were compared")
		}
	}
}

func TestACancelledSampleKeepsItsDraws(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stop := func(p sfpl.Progress) {
		if p.Stage == "sampling" {
			cancel()
		}
	}
	r, err := posterior.Sample(ctx, compile(t, "a := param()\nreturn a*a", nil), sfpl.Options{Draws: 1_000_000, Progress: stop})
	if !errors.Is(err, context.Canceled) || r == nil || len(r.Draws) == 0 || r.Warnings[0].Code != sfpl.WarnCancelled {
		t.Errorf("got the error %v and\n%v", err, r)
	}
}

// The mode of a Dirichlet is (α − 1)/Σ(α − 1), which a Jacobian would move.
func TestModeIsThatOfTheDensityAsWritten(t *testing.T) {
	m, err := posterior.Mode(t.Context(), compile(t, "p := simplex(3)\nreturn -dirichlet_lpdf(p, alpha)", formula.Data{"alpha": []float64{2, 3, 8}}), sfpl.Options{})
	if check(t, err); !floats.EqualApprox(m.X, []float64{0.1, 0.2, 0.7}, 1e-6) || m.Names[2] != "p[2]" {
		t.Errorf("got %v", m)
	}
}

func ExampleSample() {
	ctx := context.Background()
	model, err := formula.NewModel(ctx, `
		rate := param(0, inf)
		return -gamma_lpdf(rate, 2, 1) - sum(observe(poisson_lpmf(nests, rate)))`,
		nil, formula.Data{"nests": []int{3, 5, 4, 2, 6, 4, 3, 5, 6}})
	if err != nil {
		fmt.Println(err)
		return
	}
	r, err := posterior.Sample(ctx, model, sfpl.Options{Seed: 1})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Printf("%s is about %.0f, and the elpd %.0f\n", r.Quantities[0].Name, r.Quantities[0].Mean, r.LOO.ELPD)
	// Output: rate is about 4, and the elpd -17
}

// Far out, the rounding of a truncated density is larger than any prior, and once
// drew the chains to a mean of −1e100. With no data, mu keeps its standard normal prior.
func TestATruncatedHierarchyHasNoFalseMode(t *testing.T) {
	r := sample(t, `mu, tau := param(), param(0, inf)
		theta := params(3, 0, inf)
		return -normal_lpdf(mu, 0, 1) - gamma_lpdf(tau, 6, 6) - sum(normal_lpdf(theta, mu, tau) - normal_lccdf(0, mu, tau))`, nil)
	if mu := r.Quantities[0]; math.Abs(mu.Mean) > 4/math.Sqrt(1000) {
		t.Errorf("got %+v", mu)
	}
}

func TestLOOSaysWhenATruncationIsLeftOut(t *testing.T) {
	for _, rows := range []int{1, 20} { // Short vectors and long ones are compiled apart.
		data := formula.Data{"y": slices.Repeat([]float64{1, 2, 1, 3}, rows)}
		for cost, want := range map[string]bool{
			"-sum(observe(poisson_lpmf(y, m)) - poisson_lccdf(0, m))":                                         true,
			"-sum(observe(poisson_lpmf(y, m))) + len(y)*poisson_lccdf(0, m)":                                  true,
			"-sum(observe(poisson_lpmf(y, m*y))) + sum(poisson_lccdf(0, m*y))":                                true,
			"-sum(observe(poisson_lpmf(y, m)) - log(1-exp(-m)))":                                              true,
			"-sum(observe(poisson_lpmf(y, m) - poisson_lccdf(0, m)))":                                         false,
			"-sum(observe(poisson_lpmf(y, m*y) - poisson_lccdf(0, m*y)))":                                     false,
			"-sum(observe(poisson_lpmf(y, m)) + normal_lpdf(y, m, 1)) + m":                                    false,
			"-sum(observe(poisson_lpmf(y, m))) - normal_lpdf(m, mu, 1) + normal_lccdf(0, mu, 1) + pow(mu, 2)": false,
		} {
			if got := compile(t, "m := param(0, 9)\nmu := param(-3, 3)\nreturn "+cost, data).Stray; got != want {
				t.Errorf("%s on %d rows: Stray is %t", cost, 4*rows, got)
			}
		}
	}
	r := sample(t, "m := param(0, 9)\nreturn -sum(observe(poisson_lpmf(y, m)) - poisson_lccdf(0, m))", formula.Data{"y": []float64{1, 2, 1, 3}})
	if !strings.Contains(r.LOOWarning, "outside observe") {
		t.Errorf("the warning is %q", r.LOOWarning)
	}
}
