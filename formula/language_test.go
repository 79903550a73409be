package formula_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/formula"
)

// fixture holds the data that the formulas of these tests share.
type fixture struct {
	x, y, gappy []float64
	group, k    []int
	m           [][]float64
}

const groups = 12

func newFixture(rows int) fixture {
	rng := rand.New(rand.NewPCG(1, 2))
	var d fixture
	for i := range rows {
		x := rng.NormFloat64()
		d.x, d.y = append(d.x, x), append(d.y, 1+2*x+rng.NormFloat64())
		d.group, d.k = append(d.group, rng.IntN(groups)), append(d.k, rng.IntN(6))
		d.m = append(d.m, []float64{1, rng.NormFloat64(), rng.Float64()})
		if d.gappy = append(d.gappy, d.y[i]); i%5 == 2 {
			d.gappy[i] = math.NaN()
		}
	}
	return d
}

func (d fixture) data() formula.Data {
	return formula.Data{"x": d.x, "y": d.y, "gappy": d.gappy, "group": d.group, "k": d.k, "m": d.m, "two": 2, "half": 0.5}
}

var parameters = []formula.Parameter{
	{Name: "a", Min: -5, Max: 5}, {Name: "b", Min: -5, Max: 5}, {Name: "s", Min: 0, Max: 5},
	{Name: "w", Len: 3, Min: -5, Max: 5}, {Name: "u", Len: groups, Min: -5, Max: 5},
}

// point names the coordinates as parameters does.
type point struct {
	a, b, s float64
	w, u    []float64
}

// over sums f over the rows from the given one.
func (d fixture) over(from int, f func(i int) float64) (total float64) {
	for i := from; i < len(d.x); i++ {
		total += f(i)
	}
	return total
}

func square(x float64) float64 { return x * x }

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// meanings pairs formulas with what they mean in plain Go.
func (d fixture) meanings() map[string]func(p point) float64 {
	n := float64(len(d.x))
	regression := func(p point) float64 {
		return d.over(0, func(i int) float64 { return square((d.y[i]-p.a-p.b*d.x[i])/p.s) / 2 }) + n*math.Log(p.s)
	}
	arma := func(p point) (cost float64) {
		e := d.y[0] - p.a
		for t := 1; t < len(d.y); t++ {
			e = d.y[t] - p.a*d.y[t-1] - p.b*e
			cost += e * e
		}
		return cost
	}
	lagged := func(p point) float64 {
		return d.over(3, func(t int) float64 { return square(d.y[t] - floats.Dot(p.w, d.y[t-3:t])) })
	}
	observed := func(p point) float64 {
		return d.over(0, func(i int) float64 {
			if math.IsNaN(d.gappy[i]) {
				return 0
			}
			return square(d.gappy[i] - p.a)
		})
	}
	effects := func(p point) float64 {
		return d.over(0, func(i int) float64 { return square(d.y[i] - p.s*p.u[d.group[i]] - floats.Dot(d.m[i], p.w)) })
	}
	return map[string]func(point) float64{
		"r := (y - a - b*x) / s\nreturn 0.5*sum(r*r) + len(y)*log(s)":                                                                             regression,
		"c := 0.0\nfor i := range y { c += pow((y[i]-a-b*x[i])/s, 2)/2 + log(s) }\nreturn c":                                                      regression,
		"mu := make([]float64, len(y))\nfor i, v := range x { mu[i] = a; mu[i] += b*v }\nreturn -sum(normal_lpdf(y, mu, s)) - len(y)*log(2*pi)/2": regression,
		"e, c := y[0]-a, 0.0\nfor t := 1; t < len(y); t++ { e = y[t] - a*y[t-1] - b*e; c += e*e }\nreturn c":                                      arma,
		"e := zeros(len(y))\ne[0] = y[0]-a\nfor t := 1; t < len(e); t++ { e[t] = y[t] - a*y[t-1] - b*e[t-1] }\nreturn dot(e[1:], e[1:])":          arma,
		"var c float64\nfor t := 3; t <= len(y)-1; t++ { r := y[t]; for j := range w { r -= w[j]*y[t-3+j] }; c += r*r }\nreturn c":                lagged,
		"c := 0\nfor t := len(y)-1; t >= 3; t-- { c += pow(y[t] - dot(w, y[t-3:t]), two) }\nreturn c":                                             lagged,
		"c := 0\nfor t := range len(y) { if t >= 3 { c += pow(y[t] - dot(w, y[t-3:t]), 2) } }\nreturn c":                                          lagged,
		"r := 0\nfor j := range w { r += w[j]*y[j:len(y)-3+j] }\nreturn sum(pow(y[3:]-r, 2))":                                                     lagged,
		"sum(where(isnan(gappy), 0, pow(gappy-a, 2)))":                                                                                            observed,
		"c := 0\nfor _, v := range gappy { if isnan(v) { continue }; c += (v-a)*(v-a) }\nreturn c":                                                observed,
		"sum(pow(y - (s*u)[group] - dot(m, w), 2))":                                                                                               effects,
		"c := 0\nfor i := range m { c += pow(y[i] - s*u[group[i]] - dot(m[i], w), 2) }\nreturn c":                                                 effects,
		"sum(pow(y - s*u[group] - w[0] - w[1]*column(m, 1) - w[2]*column(m, 2), 2))":                                                              effects,
		"7/2 + a*(7%4) + b*(-7%4) + floor(-half) + int(-1.5) + m[1][2]":                                                                           func(p point) float64 { return 3.5 + 3*p.a - 3*p.b - 2 + d.m[1][2] },
		"mean(a*y) + sd(b*x) + max(u) + min(w) + max(a, b, s) + max(y)": func(p point) float64 {
			return p.a*stat.Mean(d.y, nil) + math.Abs(p.b)*stat.StdDev(d.x, nil) + slices.Max(p.u) + slices.Min(p.w) + max(p.a, p.b, p.s) + slices.Max(d.y)
		},
		"logsumexp(a*x) + max(b*y) + min(s*x + u[group])": func(p point) float64 {
			scaled := func(c float64, v []float64) []float64 { return floats.ScaleTo(make([]float64, len(v)), c, v) }
			shifted := scaled(p.s, d.x)
			for i, j := range d.group {
				shifted[i] += p.u[j]
			}
			return floats.LogSumExp(scaled(p.a, d.x)) + slices.Max(scaled(p.b, d.y)) + slices.Min(shifted)
		},
		"c := 0\nfor j := range u { c += sum(where(group == j, pow(y - s*u[j] - dot(m, w), 2), 0)) }\nreturn c":                      effects,
		"c := 0\nfor j := range u { for i := range y { if group[i] == j { c += pow(y[i] - s*u[j] - dot(m[i], w), 2) } } }\nreturn c": effects,
		"logsumexp(u) + logaddexp(a, -inf) + cumsum(u)[3] + logit(s)": func(p point) float64 {
			return floats.LogSumExp(p.u) + p.a + floats.Sum(p.u[:4]) + math.Log(p.s/(1-p.s))
		},
		"if a > b && !(s < 0) { return a } else if a > 2*b || b > 0.5 { return s*b }\nreturn b": func(p point) float64 {
			if p.a > p.b {
				return p.a
			} else if p.a > 2*p.b || p.b > 0.5 {
				return p.s * p.b
			}
			return p.b
		},
		"c := 0\nfor _, v := range u { if v > 0.7 { break }; c += v*v }\nreturn c": func(p point) (c float64) {
			for _, v := range p.u {
				if v > 0.7 {
					break
				}
				c += v * v
			}
			return c
		},
		"for _, v := range u { if v > 0.7 { return v } }\nreturn a": func(p point) float64 {
			if i := slices.IndexFunc(p.u, func(v float64) bool { return v > 0.7 }); i >= 0 {
				return p.u[i]
			}
			return p.a
		},
		"v := w\nv[0] = a\nc := v\nv[0] = b\nreturn w[0] + 2*c[0] + 4*v[0]": func(p point) float64 { return p.w[0] + 2*p.a + 4*p.b },
		"f := func(v, c float64) float64 { if v < 0 { return c }; return sqrt(v) }\nreturn f(a, b) + f(-a, s)": func(p point) float64 {
			if p.a < 0 {
				return p.b + math.Sqrt(-p.a)
			}
			return math.Sqrt(p.a) + p.s
		},
		"t := [][]float64{{s, 1-s}, {0.2, 0.8}}\np := []float64{1, 0}\nc := 0\nfor i := range y { p = dot(p, t); c += y[i]*p[k[i]%2] }\nreturn c": func(p point) float64 {
			q := [2]float64{1, 0}
			return d.over(0, func(i int) float64 {
				q = [2]float64{q[0]*p.s + q[1]*0.2, q[0]*(1-p.s) + q[1]*0.8}
				return d.y[i] * q[d.k[i]%2]
			})
		},
		"j, c := 0, 0\nfor i := range y { if k[i] == 0 { c += a*y[j]; j++ } }\nreturn c": func(p point) float64 {
			zeros := d.over(0, func(i int) float64 { return float64(1 - min(d.k[i], 1)) })
			return p.a * floats.Sum(d.y[:int(zeros)])
		},
	}
}

func (d fixture) densities() map[string]func(p point) float64 {
	each := func(f func(p point, i int) float64) func(point) float64 {
		return func(p point) float64 { return d.over(0, func(i int) float64 { return f(p, i) }) }
	}
	k := func(i int) float64 { return float64(d.k[i]) }
	binomial := func(n float64, p float64, k float64) float64 { return distuv.Binomial{N: n, P: p}.LogProb(k) }
	poisson := each(func(p point, i int) float64 { return distuv.Poisson{Lambda: math.Exp(p.a * d.x[i])}.LogProb(k(i)) })
	negative := each(func(p point, i int) float64 {
		mean := math.Exp(p.a * d.x[i])
		ways := math.Gamma(k(i)+p.s) / math.Gamma(p.s) / math.Gamma(k(i)+1)
		return math.Log(ways * math.Pow(mean/(mean+p.s), k(i)) * math.Pow(p.s/(mean+p.s), p.s))
	})
	coin := each(func(p point, i int) float64 { return binomial(1, logistic(p.a*d.x[i]), float64(d.k[i]%2)) })
	coins := each(func(p point, i int) float64 { return binomial(5, logistic(p.a*d.x[i]), k(i)) })
	return map[string]func(point) float64{
		"sum(normal_lpdf(y, a, s))":      each(func(p point, i int) float64 { return distuv.Normal{Mu: p.a, Sigma: p.s}.LogProb(d.y[i]) }),
		"sum(lognormal_lpdf(k+1, a, s))": each(func(p point, i int) float64 { return distuv.LogNormal{Mu: p.a, Sigma: p.s}.LogProb(k(i) + 1) }),
		"sum(student_t_lpdf(y, 3+b, a, s))": each(func(p point, i int) float64 {
			return distuv.StudentsT{Nu: 3 + p.b, Mu: p.a, Sigma: p.s}.LogProb(d.y[i])
		}),
		"sum(cauchy_lpdf(y, a, s))":             each(func(p point, i int) float64 { return distuv.StudentsT{Nu: 1, Mu: p.a, Sigma: p.s}.LogProb(d.y[i]) }),
		"sum(double_exponential_lpdf(y, a, s))": each(func(p point, i int) float64 { return distuv.Laplace{Mu: p.a, Scale: p.s}.LogProb(d.y[i]) }),
		"sum(exponential_lpdf(k, s))":           each(func(p point, i int) float64 { return distuv.Exponential{Rate: p.s}.LogProb(k(i)) }),
		"sum(gamma_lpdf(k+1, 2+a, s))":          each(func(p point, i int) float64 { return distuv.Gamma{Alpha: 2 + p.a, Beta: p.s}.LogProb(k(i) + 1) }),
		"sum(inv_gamma_lpdf(k+1, 2+a, s))":      each(func(p point, i int) float64 { return distuv.InverseGamma{Alpha: 2 + p.a, Beta: p.s}.LogProb(k(i) + 1) }),
		"beta_lpdf(s, 2+a, 3+b)":                func(p point) float64 { return distuv.Beta{Alpha: 2 + p.a, Beta: 3 + p.b}.LogProb(p.s) },

		"sum(bernoulli_lpmf(k%2, logistic(a*x)))":  coin,
		"sum(bernoulli_logit_lpmf(k%2, a*x))":      coin,
		"sum(binomial_lpmf(k, 5, logistic(a*x)))":  coins,
		"sum(binomial_logit_lpmf(k, 5, a*x))":      coins,
		"sum(poisson_lpmf(k, exp(a*x)))":           poisson,
		"sum(poisson_log_lpmf(k, a*x))":            poisson,
		"sum(neg_binomial_2_lpmf(k, exp(a*x), s))": negative,
		"sum(neg_binomial_2_log_lpmf(k, a*x, s))":  negative,
		"a + exp(poisson_lpmf(0, 0)) + exp(poisson_lpmf(0.5, s)) + exp(gamma_lpdf(-s, 2, 1)) + exp(binomial_lpmf(3, 2, s))": func(p point) float64 { return p.a + 1 },
	}
}

func TestFormulasMeanWhatPlainGoDoes(t *testing.T) {
	// The lengths fall on each side of those at which loops and sums change form.
	for _, rows := range []int{5, 40, 203} {
		d := newFixture(rows)
		for _, cases := range []map[string]func(point) float64{d.meanings(), d.densities()} {
			for source, meaning := range cases {
				checkMeaning(t, d, source, meaning, rand.New(rand.NewPCG(3, 4)), 4)
			}
		}
	}
}

var mistakes = []struct {
	source       string
	line, column int
	cause        string
}{
	{"", 1, 1, "return is missing"},
	{"c := a\nreturn c + z", 2, 12, "unknown name z"},
	{"θ := a; return θ + A", 1, 20, "did you mean a?"},
	{"a^2", 1, 2, "pow(x, y)"},
	{"a**2", 1, 3, "pow(x, y)"},
	{"math.Exp(a)", 1, 1, "write exp alone"},
	{"Exp(a)", 1, 1, "did you mean exp?"},
	{"normal(a, 0, 1)", 1, 1, "did you mean normal_lpdf?"},
	{"pow(a)", 1, 1, "takes 2"},
	{"sum(y + u)", 1, 7, "a vector of 40 and a vector of 12"},
	{"y - a", 1, 1, "add it up with sum"},
	{"c := 0\nc += y\nreturn c", 3, 1, "add it up with sum"},
	{"c := y\nc = a\nreturn c", 2, 1, "a vector of 40, and cannot become a scalar"},
	{"w[3]", 1, 3, "index 3 is out of range for a length of 3"},
	{"sum(w[group])", 1, 7, "out of range"},
	{"c := 0\nfor i := range y { c += y[i+1] }\nreturn c", 2, 27, "index 40 is out of range"},
	{"y[a]", 1, 3, "depends on a parameter"},
	{"y[1/2]", 1, 3, "not a whole number"},
	{"sum(y[3:41])", 1, 5, "out of range"},
	{"sum(dot(m, u))", 1, 5, "one element for each column"},
	{"a = 1\nreturn a", 1, 1, "cannot change"},
	{"return a\n+ b", 2, 1, "end the line before"},
	{"c := a\n+ b\nreturn c", 2, 1, "end the line before"},
	{"return (a + b", 1, 14, "ends too soon"},
	{"return a }; func f() {", 1, 10, "closes nothing"},
	{"if a > 0 { return a }", 1, 22, "return is missing"},
	{"for { }\nreturn a", 1, 1, "for i := 0; i < n; i++"},
	{"n := 9\nfor i := 0; i < n; i++ { n-- }\nreturn a", 2, 17, "the loop changes n"},
	{"for i := range 1e9 { }\nreturn a", 1, 16, "limit"},
	{"f := func(v float64) float64 { return f(v) }\nreturn f(a)", 1, 41, "nested more than"},
	{strings.Repeat("(", 2000) + "a" + strings.Repeat(")", 2000), 1, 1000, "nested more than"},
	{strings.Repeat(" ", 1<<17), 1, 1, "the limit is 65536"},
	{"e := zeros(1e6)\nfor t := 1; t < len(e); t++ { e[t] = a*e[t-1] + b }\nreturn sum(e)", 2, 1, "carry the last values in scalars"},
}

func TestMistakesHaveAPlaceAndACause(t *testing.T) {
	data := newFixture(40).data()
	for _, m := range mistakes {
		_, err := formula.Compile(m.source, parameters, data)
		var e *formula.Error
		if !errors.As(err, &e) || e.Line != m.line || e.Column != m.column || !strings.Contains(e.Cause, m.cause) {
			t.Errorf("%.60q: got %v, want %d:%d and %q", m.source, err, m.line, m.column, m.cause)
		}
	}
}

func TestBadParametersAndDataAreNamed(t *testing.T) {
	a := formula.Parameter{Name: "a", Max: 1}
	for cause, c := range map[string]struct {
		source     string
		parameters []formula.Parameter
		data       formula.Data
	}{
		"no parameters":                     {"1", nil, nil},
		"cannot name a parameter":           {"1", []formula.Parameter{{Name: "a b"}}, nil},
		"two parameters":                    {"a", []formula.Parameter{a, a}, nil},
		"has Len -1":                        {"a", []formula.Parameter{{Name: "a", Len: -1}}, nil},
		"past their limit":                  {"a", []formula.Parameter{a, {Name: "b", Len: math.MaxInt}}, nil},
		"Min at most Max":                   {"a", []formula.Parameter{{Name: "a", Max: math.NaN()}}, nil},
		"a has no bounds: to leave it free": {"a", []formula.Parameter{{Name: "a"}}, nil},
		"v has no bounds":                   {"a + v[0]", []formula.Parameter{a, {Name: "v", Len: 2}}, nil},
		"both a parameter and data":         {"a", []formula.Parameter{a}, formula.Data{"a": 1}},
		"has the type []string":             {"a", []formula.Parameter{a}, formula.Data{"y": []string{"1"}}},
		"rows of one length":                {"a", []formula.Parameter{a}, formula.Data{"m": [][]float64{{1}, {1, 2}}}},
		"operations for one point":          {"c := a\nfor range 1e7 { c = " + strings.Repeat("sin(", 300) + "c" + strings.Repeat(")", 300) + " }\nreturn c", []formula.Parameter{a}, nil},
		"values that they carry":            {"c, d, e := a, a, a\nfor range 1e7 { c, d, e = sin(d), sin(e), c*d }\nreturn c", []formula.Parameter{a}, nil},
	} {
		if _, err := formula.Compile(c.source, c.parameters, c.data); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestAFormulaWithNoArithmeticRuns(t *testing.T) {
	x := make([]float64, 200)
	x[199] = 0.5
	problem, err := formula.Compile("v[199]", []formula.Parameter{{Name: "v", Len: len(x), Max: 1}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := problem.Cost(x); got != 0.5 {
		t.Errorf("the cost is %v, want 0.5", got)
	}
}
