package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/formula"
)

// phrase is part of a formula, with its meaning in row i in plain Go. It shares
// no code with the package, so it also checks what is simplified and folded.
type phrase struct {
	text  string
	value func(p point, i int) float64
}

var phrasings = []struct {
	text  string
	value func(a, b float64) float64
}{
	{"(%s + %s)", func(a, b float64) float64 { return a + b }},
	{"(%s - %s)", func(a, b float64) float64 { return a - b }},
	{"(%s * %s)", func(a, b float64) float64 { return a * b }},
	{"(-%s * %s)", func(a, b float64) float64 { return -a * b }},
	{"(%s - 0.3*%s)", func(a, b float64) float64 { return a - 0.3*b }},
	{"pow(%s - %s, 2)", func(a, b float64) float64 { return square(a - b) }},
	{"(%s / (2 + sin(%s)))", func(a, b float64) float64 { return a / (2 + math.Sin(b)) }},
	{"exp(tanh(%s) - cos(%s))", func(a, b float64) float64 { return math.Exp(math.Tanh(a) - math.Cos(b)) }},
	{"softplus(tanh(%s) + tanh(%s))", func(a, b float64) float64 { return math.Log1p(math.Exp(math.Tanh(a) + math.Tanh(b))) }},
	{"logaddexp(%s, %s)", func(a, b float64) float64 { return floats.LogSumExp([]float64{a, b}) }},
	{"(log1p(pow(%s, 2)) * %s)", func(a, b float64) float64 { return math.Log1p(a*a) * b }},
	{"where(%s > 0.01, log(%[1]s), %s)", func(a, b float64) float64 {
		if a > 0.01 {
			return math.Log(a)
		}
		return b
	}},
}

// randomPhrase writes # where a loop needs [i].
func (d fixture) randomPhrase(rng *rand.Rand, depth int) phrase {
	if depth == 0 {
		leaves := []phrase{
			{"a", func(p point, _ int) float64 { return p.a }},
			{"b", func(p point, _ int) float64 { return p.b }},
			{"w[1]", func(p point, _ int) float64 { return p.w[1] }},
			{"1.5", func(point, int) float64 { return 1.5 }},
			{"x#", func(_ point, i int) float64 { return d.x[i] }},
			{"y#", func(_ point, i int) float64 { return d.y[i] }},
			{"(k# > 2)", func(_ point, i int) float64 { return float64(min(d.k[i]/3, 1)) }},
			{"u[group#]", func(p point, i int) float64 { return p.u[d.group[i]] }},
			{"dot(m#, w)", func(p point, i int) float64 { return floats.Dot(d.m[i], p.w) }},
		}
		return leaves[rng.IntN(len(leaves))]
	}
	// Half of the phrases are polynomials, which fold.
	f := phrasings[rng.IntN([]int{6, len(phrasings)}[rng.IntN(2)])]
	a, b := d.randomPhrase(rng, depth-1), d.randomPhrase(rng, rng.IntN(depth))
	return phrase{fmt.Sprintf(f.text, a.text, b.text), func(p point, i int) float64 { return f.value(a.value(p, i), b.value(p, i)) }}
}

// randomFormula returns a sum over whole vectors, a loop that adds, or a recursion.
func (d fixture) randomFormula(rng *rand.Rand) (string, func(point) float64) {
	first, second := d.randomPhrase(rng, 1+rng.IntN(3)), d.randomPhrase(rng, rng.IntN(4))
	term := func(p point, i int) float64 { return square((d.y[i]-first.value(p, i))/p.s) + second.value(p, i) }
	text := fmt.Sprintf("pow((y# - %s)/s, 2) + %s", first.text, second.text)
	sum := func(p point) float64 { return d.over(0, func(i int) float64 { return term(p, i) }) }
	switch rng.IntN(4) {
	case 0:
		return "c := 0.0\nfor i := range y { c += " + strings.ReplaceAll(text, "#", "[i]") + " }\nreturn c", sum
	case 1:
		return "c := 0.0\nfor i := range y { c = b*c + " + strings.ReplaceAll(text, "#", "[i]") + " }\nreturn c", func(p point) (c float64) {
			for i := range d.y {
				c = p.b*c + term(p, i)
			}
			return c
		}
	}
	return "sum(" + strings.ReplaceAll(text, "#", "") + ")", sum
}

func TestRandomFormulasMeanWhatPlainGoDoes(t *testing.T) {
	fixtures := []fixture{newFixture(7), newFixture(40), newFixture(203), newFixture(530)}
	for seed := range uint64(300) {
		rng, d := rand.New(rand.NewPCG(seed, 5)), fixtures[seed%4]
		source, meaning := d.randomFormula(rng)
		checkMeaning(t, d, source, meaning, rng, 1)
	}
}

// checkMeaning compares a formula with plain Go at random points, and its
// gradient with finite differences.
func checkMeaning(t *testing.T, d fixture, source string, meaning func(point) float64, rng *rand.Rand, points int) {
	t.Helper()
	rows := len(d.y)
	problem, err := formula.Compile(source, parameters, d.data())
	if err != nil {
		t.Errorf("%d rows of %s: %v", rows, source, err)
		return
	}
	want := func(x []float64) float64 { return meaning(point{x[0], x[1], x[2], x[3:6], x[6:]}) }
	for range points {
		x, grad := make([]float64, len(problem.Bounds)), make([]float64, len(problem.Bounds))
		for i := range x {
			x[i] = 1.8*rng.Float64() - 0.9
		}
		x[2] = 0.2 + 0.7*rng.Float64()
		scale := 1 + math.Abs(want(x))
		if got := problem.Cost(x); !(math.Abs(got-want(x)) <= 1e-12*scale) {
			t.Errorf("%d rows of %s: cost %v, want %v", rows, source, got, want(x))
		}
		problem.Gradient(grad, x)
		if slopes := fd.Gradient(nil, want, x, &fd.Settings{Formula: fd.Central, Step: 1e-7}); !(floats.Distance(grad, slopes, 2) <= 1e-6*scale) {
			t.Errorf("%d rows of %s: gradient %v, want %v", rows, source, grad, slopes)
		}
	}
}
