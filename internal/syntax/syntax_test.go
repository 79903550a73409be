package syntax

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/simd"
)

// data holds scalars, vectors and matrices.
type data map[string]any

func read(source string, d data) (*Model, error) {
	g, values := expr.NewGraph(), map[string]Value{}
	for name, v := range d {
		switch v := v.(type) {
		case int:
			values[name] = g.Const(float64(v))
		case []float64:
			values[name] = Column(g, v)
		case [][]float64:
			values[name] = Matrix(g, v)
		}
	}
	return Read(g, source, Reading{Values: values})
}

// compiled is a model's cost, with its Jacobian, on one back end.
type compiled struct {
	*expr.Machine
	inputs int
}

func compile(t *testing.T, backend simd.Backend, source string, d data) compiled {
	t.Helper()
	m, err := read(source, d)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	g, centred := m.Cost.Graph(), map[expr.Node]expr.Node{}
	for _, e := range m.Effects {
		centred[e.Residual] = g.Input(e.Coordinate).Sub(e.Location).Div(e.Scale)
	}
	cost, _ := g.Resolve([]expr.Node{m.Cost.Sub(m.LogJacobian)}, centred)
	p, err := expr.CompileFor(backend, len(m.Coordinates), cost...)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return compiled{p.NewMachine(), len(m.Coordinates)}
}

func (c compiled) cost(x []float64) float64 {
	costs := []float64{0}
	c.Costs(costs, [][]float64{x})
	return costs[0]
}

// results returns the cost and then the gradient, at each point.
func (c compiled) results(points ...[]float64) [][]float64 {
	costs, grads, results := make([]float64, len(points)), make([][]float64, len(points)), make([][]float64, len(points))
	for k := range points {
		results[k] = make([]float64, 1+c.inputs)
		grads[k] = results[k][1:]
	}
	c.Gradients(costs, grads, points)
	for k, cost := range costs {
		results[k][0] = cost
	}
	return results
}

func randomVector(rng *rand.Rand, n int) []float64 {
	v := make([]float64, n)
	for i := range v {
		v[i] = 0.2 + 0.7*rng.Float64()
	}
	return v
}

func randomMatrix(rng *rand.Rand, rows, columns int) (m [][]float64) {
	for range rows {
		m = append(m, randomVector(rng, columns))
	}
	return m
}

// checkEverywhere compares a formula with its meaning, if that is not nil, and its
// gradient with finite differences. Every back end must give the same bits, for a
// point alone and in a batch.
func checkEverywhere(t *testing.T, source string, d data, meaning func(x []float64) float64) {
	t.Helper()
	var first [][]float64
	for _, backend := range simd.Backends() {
		c := compile(t, backend, source, d)
		points := randomMatrix(rand.New(rand.NewPCG(1, 2)), 11, c.inputs)
		batch, x := c.results(points...), points[9]
		if first == nil {
			first = batch
		}
		got := c.results(x)[0]
		if !slices.Equal(got, batch[9]) || got[0] != c.cost(x) || !slices.EqualFunc(batch, first, slices.Equal) {
			t.Errorf("%s, %v: %v alone, %v in a batch, and %v at first", source, backend, got, batch[9], first[9])
		}
		if meaning != nil && !(math.Abs(got[0]-meaning(x)) <= 1e-6*(1+math.Abs(got[0]))) {
			t.Errorf("%s, %v: the cost is %v, want %v", source, backend, got[0], meaning(x))
		}
		// Differences along random directions check all the slopes at once.
		for _, direction := range points[:3] {
			along := func(step float64) float64 { return c.cost(floats.AddScaledTo(slices.Clone(x), x, step, direction)) }
			want := fd.Derivative(along, 0, &fd.Settings{Formula: fd.Central, Step: 1e-6})
			if slope := floats.Dot(got[1:], direction); !(math.Abs(slope-want) <= 1e-5*(1+math.Abs(want))) {
				t.Errorf("%s, %v: a slope is %v, want %v", source, backend, slope, want)
			}
		}
	}
}

// mistaken is a source, whose mistake is at the first ⟶, and words of its cause.
type mistaken struct{ source, cause string }

func checkMistakes(t *testing.T, d data, cases []mistaken) {
	t.Helper()
	for _, c := range cases {
		before, after, _ := strings.Cut(c.source, "⟶")
		want := place(before+after, len(prefix)+len(before), c.cause)
		_, err := read(before+after, d)
		if got := new(Error); !errors.As(err, &got) || got.Line != want.Line || got.Column != want.Column || !strings.Contains(got.Cause, c.cause) {
			t.Errorf("%q: got %v, want %v", c.source, err, want)
		}
	}
}

func TestAPartOfAModelMayUseWhatHasEveryDerivative(t *testing.T) {
	const covariance = "K := add_diag(gp_exp_quad_cov(cumsum(rep_vector(1, N)), a, 2), 1)\nreturn log_determinant_spd(K)"
	for source, refusal := range map[string]string{
		strings.Replace(covariance, "N", "3", 1):        "",
		"normal_lccdf(1, a, 2) + log_mix(0.3, a, -a*a)": "",
		strings.Replace(covariance, "N", "9", 1):        "only a first derivative",
		"gamma_lcdf(1, a, 2)":                           "only a first derivative",
		"normal_rng(a, 1)":                              "belongs to a whole model",
		"b := param()\nreturn a*b":                      "belongs to a whole model",
	} {
		g := expr.NewGraph()
		a := g.Input(0)
		n, err := Parse(g, source, Scope{Values: map[string]Value{"a": a}})
		if refusal != "" || err != nil {
			if refusal == "" || err == nil || !strings.Contains(err.Error(), refusal) {
				t.Errorf("%s: got %v, want %q", source, err, refusal)
			}
			continue
		}
		p, err := expr.Compile(1, n, g.Derivative(g.Derivative(n, a), a))
		if err != nil {
			t.Fatal(err)
		}
		at := func(x float64) []float64 {
			outputs := make([]float64, 2)
			p.NewMachine().Eval([][]float64{outputs}, [][]float64{{x}})
			return outputs
		}
		want := fd.Derivative(func(x float64) float64 { return at(x)[0] }, 0.7, &fd.Settings{Formula: fd.Central2nd})
		if got := at(0.7)[1]; !(math.Abs(got-want) < 1e-5) {
			t.Errorf("%s: the second derivative is %v, want %v", source, got, want)
		}
	}
}
