package density

import (
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// edge is a line of testdata/edges.txt, which bench/reference_densities.py writes.
type edge struct {
	line, name, kind string
	args             []float64
	want             []float64 // the value, and the slopes by the last arguments
}

func readEdges(t *testing.T) (edges []edge) {
	text, err := os.ReadFile("testdata/edges.txt")
	if err != nil {
		t.Fatal(err)
	}
	numbers := func(fields []string) (list []float64) {
		for _, field := range fields {
			v, err := strconv.ParseFloat(field, 64)
			if err != nil {
				t.Fatal(err)
			}
			list = append(list, v)
		}
		return list
	}
	for line := range strings.Lines(string(text)) {
		fields := strings.Fields(line)
		cut := slices.Index(fields, "=")
		edges = append(edges, edge{strings.TrimSpace(line), fields[0], fields[1], numbers(fields[2:cut]), numbers(fields[cut+1:])})
	}
	return edges
}

func build(d *Distribution, kind string, x []node) node {
	if kind == "density" {
		return d.LogDensity(x)
	}
	lower, upper := d.LogTails(x)
	if kind == "lower" {
		return lower
	}
	return upper
}

// evaluate returns a node's value at x, and then its gradient.
func evaluate(t *testing.T, n node, x []float64) []float64 {
	t.Helper()
	p, err := expr.Compile(len(x), n)
	if err != nil {
		t.Fatal(err)
	}
	results := make([]float64, 1+len(x))
	p.NewMachine().Gradients(results[:1], [][]float64{results[1:]}, [][]float64{x})
	return results
}

// tolerance is the error that is allowed in a log density, or in its slope by the
// log of an argument, as a share of 1 plus its size.
func (e edge) tolerance() float64 {
	if e.kind != "density" && slices.Max(e.args) >= 1e6 && (e.name == "student_t" || e.name == "neg_binomial_2") {
		return 1e-5 // the incomplete beta function, with one shape in the millions
	}
	return 1e-10
}

func (e edge) check(t *testing.T, form string, got []float64) {
	t.Helper()
	for k, want := range e.want {
		scale := 1.0
		if k > 0 {
			scale = math.Abs(e.args[len(e.args)-len(e.want)+k])
			if scale == 0 {
				scale = 1
			}
		}
		// A slope cannot be finer than the rounding of the value.
		rounding := 1e-15 * math.Abs(e.want[0])
		if !(scale*math.Abs(got[k]-want) <= e.tolerance()*(1+scale*math.Abs(want))+rounding) {
			t.Errorf("%s: %s, result %d is %v", e.line, form, k, got[k])
		}
	}
}

func TestEdgesMatchHighPrecision(t *testing.T) {
	seen := map[string]bool{}
	for _, e := range readEdges(t) {
		seen[e.name+" "+e.kind] = true
		g, counts := expr.NewGraph(), len(e.args)+1-len(e.want)
		x := make([]node, len(e.args))
		for k, v := range e.args {
			x[k] = g.Const(v)
		}
		for k := range x[counts:] {
			x[counts+k] = g.Input(k)
		}
		e.check(t, "alone", evaluate(t, build(Find(e.name), e.kind, x), e.args[counts:]))
	}
	for _, name := range Names() {
		if !seen[name+" density"] || Find(name).HasTails() != seen[name+" upper"] {
			t.Errorf("%s lacks reference values", name)
		}
	}
}

// A sum over rows is folded, and its data go through other code than constants do.
func TestSumsOfEdgesMatchHighPrecision(t *testing.T) {
	groups := map[string][]edge{}
	for _, e := range readEdges(t) {
		fields := strings.Fields(e.line)
		key := strings.Join(slices.Delete(fields[:2+len(e.args)], 2, 3), " ")
		groups[key] = append(groups[key], e)
	}
	for key, rows := range groups {
		e, copies := rows[0], 12
		counts := max(len(e.args)+1-len(e.want), 1)
		total := edge{key, e.name, e.kind, e.args, make([]float64, 1+len(e.args)-counts)}
		var y []float64
		for _, row := range rows {
			y = append(y, slices.Repeat(row.args[:1], copies)...)
			total.want[0] += row.want[0]
			for k := 1; k < len(total.want); k++ {
				total.want[k] += row.want[len(row.want)-len(total.want)+k]
			}
		}
		g := expr.NewGraph()
		sum := g.Sum(len(y), func(row expr.Row) node {
			x := []node{row.Data(y)}
			for k := 1; k < len(e.args); k++ {
				x = append(x, g.Const(e.args[k]))
				if k >= counts {
					x[k] = g.Input(k - counts)
				}
			}
			return build(Find(e.name), e.kind, x)
		})
		total.check(t, "summed", evaluate(t, sum.Scale(1/float64(copies)), e.args[counts:]))
	}
}

func TestEndsOfTheSupportAndOfTheParameters(t *testing.T) {
	never, inf := math.Inf(-1), math.Inf(1)
	for _, c := range []struct {
		name, kind string
		args       []float64
		want       float64
	}{
		{"bernoulli", "density", []float64{1, 1.5}, never},
		{"bernoulli", "density", []float64{0, -0.5}, never},
		{"binomial", "density", []float64{3, 3, 1.5}, never},
		{"binomial", "density", []float64{0, 3, -0.5}, never},
		{"binomial", "density", []float64{3, 3, 1}, 0},
		{"binomial_logit", "density", []float64{3, 3, inf}, 0},
		{"binomial_logit", "density", []float64{0, 3, -inf}, 0},
		{"poisson", "density", []float64{0, 0}, 0},
		{"poisson_log", "density", []float64{0, -inf}, 0},
		{"neg_binomial_2_log", "density", []float64{0, -inf, 2}, 0},
		{"neg_binomial_2", "density", []float64{0, 2, inf}, -2},
		{"neg_binomial_2", "density", []float64{0, 0.1, -2}, never},
		{"student_t", "density", []float64{0, inf, 0, 1}, -logRootTwoPi},
		{"weibull", "density", []float64{0, 1, 1}, 0},
		{"normal", "lower", []float64{inf, 0, 1}, 0},
		{"normal", "lower", []float64{-inf, 0, 1}, never},
		{"student_t", "upper", []float64{-inf, 3, 0, 1}, 0},
		{"lognormal", "upper", []float64{0, 0, 1}, 0},
		{"gamma", "upper", []float64{0, 2, 1}, 0},
		{"gamma", "lower", []float64{-1, 2, 1}, never},
		{"weibull", "upper", []float64{0, 2, 1}, 0},
		{"exponential", "upper", []float64{0, 2}, 0},
		{"beta", "lower", []float64{1, 2, 3}, 0},
		{"beta", "upper", []float64{0, 2, 3}, 0},
		{"binomial", "lower", []float64{4, 4, 0.3}, 0},
		{"binomial", "upper", []float64{-1, 4, 0.3}, 0},
		{"poisson", "lower", []float64{0.5, 2}, -2},
		{"poisson", "lower", []float64{1, 0}, 0},
	} {
		g := expr.NewGraph()
		x := []node{g.Const(c.args[0])}
		for k := range c.args[1:] {
			x = append(x, g.Input(k))
		}
		got := evaluate(t, build(Find(c.name), c.kind, x), c.args[1:])
		if got[0] != c.want && !(math.Abs(got[0]-c.want) < 1e-13) {
			t.Errorf("%v: got %v", c, got[0])
		}
		if c.kind != "density" && c.want == 0 && slices.ContainsFunc(got, math.IsNaN) {
			t.Errorf("%v: the slopes are %v", c, got[1:])
		}
	}
}

// The draws' CDF must be within Kolmogorov's band of the one that the density implies.
func TestDrawsFollowTheirDensity(t *testing.T) {
	const draws, band = 4000, 2.3 // passed once in 20,000 times
	streams := make([]float64, draws)
	for i := range streams {
		streams[i] = float64(i)
	}
	cases := map[string][]float64{
		"normal": {1, 2}, "std_normal": {}, "lognormal": {1, 0.5}, "student_t": {3, 1, 2}, "cauchy": {1, 2},
		"double_exponential": {1, 2}, "logistic": {1, 2}, "gumbel": {1, 2}, "exponential": {3}, "gamma": {0.1, 3},
		"chi_square": {3}, "inv_gamma": {3, 2}, "weibull": {2, 3}, "pareto": {2, 3}, "beta": {0.5, 3}, "uniform": {1, 3},
		"bernoulli": {0.3}, "bernoulli_logit": {1}, "binomial": {100, 0.2}, "binomial_logit": {5, 1}, "beta_binomial": {30, 2, 3},
		"poisson": {30}, "poisson_log": {1}, "neg_binomial_2": {5, 2}, "neg_binomial_2_log": {1, 3},
	}
	for _, name := range Names() {
		g, d := expr.NewGraph(), Find(name)
		x := []node{{}}
		for _, p := range cases[name] {
			x = append(x, g.Const(p))
		}
		y, _ := g.Rows(draws).Values(d.Draw(g.Const(0.25), g.Rows(draws).Data(streams), x[1:]))
		y = slices.Sorted(slices.Values(y))
		at := func(kind string, v float64) float64 {
			x[0] = g.Const(v)
			logValue, _ := build(d, kind, x).Value()
			return math.Exp(logValue)
		}
		for i := 100; i < draws; i += 200 {
			cdf := 0.0
			for k := 0.0; d.Discrete && k <= y[i]; k++ {
				cdf += at("density", k)
			}
			if !d.Discrete {
				cdf = at("lower", y[i])
			}
			below, _ := slices.BinarySearch(y, math.Nextafter(y[i], math.Inf(1)))
			if got := float64(below) / draws; !(math.Abs(got-cdf) <= band/math.Sqrt(draws)) {
				t.Errorf("%s: %.3f of the draws are at most %g, want %.3f", name, got, y[i], cdf)
			}
		}
	}
}
