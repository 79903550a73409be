package expr_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/syntax"
)

const foldRows = 600

// parse reads a formula of the parameters a, b, c and s and the vector v.
func parse(t *testing.T, source string) expr.Node {
	t.Helper()
	rng, g := rand.New(rand.NewPCG(7, 8)), expr.NewGraph()
	columns := map[string][]float64{}
	var wide [][]float64
	for i := range foldRows {
		x, noise := rng.NormFloat64(), rng.NormFloat64()
		row := map[string]float64{
			"x": x, "y": 1 + 2*x + noise, "k": float64(rng.IntN(5)), "spread": 0.5 + rng.Float64(), "gappy": x, "group": float64(i % 7),
			"year": 1e7 + x, "far": 1e9 + 2*x + noise, "curve": 1 + 2*math.Exp(x/2) + 1e-6*noise,
		}
		if i%5 == 0 {
			row["gappy"] = math.NaN()
		}
		for name, v := range row {
			columns[name] = append(columns[name], v)
		}
		wide = append(wide, make([]float64, foldVector))
		for j := range wide[i] {
			wide[i][j] = rng.NormFloat64()
		}
	}
	var v []expr.Node
	for j := range foldVector {
		v = append(v, g.Input(4+j))
	}
	values := map[string]syntax.Value{
		"a": g.Input(0), "b": g.Input(1), "c": g.Input(2), "s": g.Input(3), "v": syntax.Vector(g, v), "wide": syntax.Matrix(g, wide),
	}
	for name, column := range columns {
		values[name] = syntax.Column(g, column)
	}
	cost, err := syntax.Parse(g, source, syntax.Scope{Values: values})
	if err != nil {
		t.Fatal(err)
	}
	return cost
}

const foldVector = 50

// checkFolded compares the compiled cost and gradient with the sum as it was written.
func checkFolded(t *testing.T, source string, cost expr.Node, tolerance float64, start ...float64) {
	t.Helper()
	x := slices.Clone(start)
	for j := range foldVector {
		x = append(x, math.Sin(float64(j))/4)
	}
	program, err := expr.Compile(len(x), cost)
	if err != nil {
		t.Fatal(err)
	}
	costs, grad := make([]float64, 1), make([]float64, len(x))
	program.NewMachine().Gradients(costs, [][]float64{grad}, [][]float64{x})
	g := cost.Graph()
	for i, got := range append(costs, grad...) {
		n := cost
		if i > 0 {
			n = g.Derivative(cost, g.Input(i-1))
		}
		if want := expr.Plain(n, x); !(math.Abs(got-want) <= tolerance*(1+math.Abs(want))) {
			t.Errorf("%s at %v: result %d is %v, want %v", source, start, i, got, want)
		}
	}
}

func TestSumsFoldToSufficientStatistics(t *testing.T) {
	for source, rows := range map[string]int{
		"sum(normal_lpdf(y, a + b*x, s))":                                         0,
		"sum(normal_lpdf(y, a + b*x + c*(2*x + 1), s))":                           0, // columns that depend on each other
		"sum(normal_lpdf(y, a*exp(b)*x, s*spread))":                               0,
		"sum(normal_lpdf(y, where(k > 2, a, b*x), s))":                            0,
		"sum(normal_lpdf(y, a, sqrt(s/spread))) + sum(poisson_lpmf(k, s*spread))": 0,
		"sum(lognormal_lpdf(spread, a, s))":                                       0,
		"sum(where(isnan(gappy), 0, normal_lpdf(gappy, a, s)))":                   0,
		"sum(gamma_lpdf(spread, s, c)) + sum(poisson_lpmf(k, s))":                 0,
		"sum(binomial_lpmf(k, 6, s)) + sum(beta_lpdf(spread/2, s, c))":            0,
		"r := 0\nfor i := range y { r += pow(y[i] - a - b*x[i], 2)/s }\nreturn r": 0,
		"sum(normal_lpdf(y, a + dot(wide, v), s))":                                foldVector + 2,
		"sum(normal_lpdf(y, a + b*exp(c*x), s))":                                  foldRows,
		"sum(poisson_log_lpmf(k, a + b*x))":                                       foldRows,
	} {
		cost := parse(t, source)
		if got := expr.RowsLeft(cost); got != rows {
			t.Errorf("%s passes over %d rows, want %d", source, got, rows)
		}
		checkFolded(t, source, cost, 1e-11, 0.3, -0.7, 0.4, 0.6)
	}
}

// Multiplying these squares out would leave no correct digit.
func TestFoldingKeepsTheDigitsOfSmallResiduals(t *testing.T) {
	for source, point := range map[string][]float64{
		"sum(pow(far - a - b*x, 2))":                 {1e9 + 1, 1, 0, 1},
		"sum(pow(y - a - b*year, 2))":                {2 - 1e7, 1, 0, 1},
		"1e12*sum(pow(curve - a - b*exp(c*x), 2))":   {1 + 1e-6, 2, 0.5, 1},
		"sum(pow(y - a - exp(b + c*(year-9e6)), 2))": {0, -1e6, 1, 1},
	} {
		checkFolded(t, source, parse(t, source), 1e-5, point...)
	}
}
