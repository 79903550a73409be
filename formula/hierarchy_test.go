package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/sfpl"
)

// checkScale compares the draws of s, whose prior is half-normal with the scale 5,
// with quadrature. Given s, the data are normal about 0 with the given covariance.
func checkScale(t *testing.T, source string, data formula.Data, covariance func(s float64, i, j int) float64) {
	t.Helper()
	y := data["y"].([]float64)
	var grid, weights []float64
	for logS := -9.0; logS < 4; logS += 0.05 {
		s, c := math.Exp(logS), mat.NewSymDense(len(y), nil)
		for i := range y {
			for j := range i + 1 {
				c.SetSym(i, j, covariance(s, i, j))
			}
		}
		normal, _ := distmv.NewNormal(make([]float64, len(y)), c, nil)
		grid, weights = append(grid, logS), append(weights, s*math.Exp(normal.LogProb(y)-s*s/50))
	}
	// The slowest case takes about half of this budget, and running out of it warns.
	const ess, mostEvaluations = 1000, 300_000
	m := newModel(t, "s := param(0, inf)\n"+source+"\nreturn -normal_lpdf(s, 0, 5) - prior - sum(normal_lpdf(y, mean, se))", data)
	res, draws := learn(t, m, sfpl.Options{Seed: 4, MinESS: ess, MaxEvaluations: mostEvaluations})
	t.Log(res.Evaluations, "evaluations")
	for i, s := range draws["s"] {
		draws["s"][i] = math.Log(s)
	}
	want, sd := stat.PopMeanStdDev(grid, weights)
	if got := stat.Mean(draws["s"], nil); !(math.Abs(got-want) < 4*sd/math.Sqrt(ess)) {
		t.Errorf("ln s has the mean %.3f, want %.3f", got, want)
	}
}

func same(i, j int) float64 {
	if i == j {
		return 1
	}
	return 0
}

func TestCentredHierarchiesMatchQuadrature(t *testing.T) {
	if testing.Short() {
		t.Skip("this takes some seconds")
	}
	const n = 24
	groups := make([]int, n)
	for i := range groups {
		groups[i] = i / 4
	}
	exchangeable := func(s float64, i, j int) float64 { return 25 + s*s*same(i, j) }
	for name, c := range map[string]struct {
		source     string
		covariance func(s float64, i, j int) float64
	}{
		"vector": {"m, mean := param(), params(len(y))\nprior := normal_lpdf(m, 0, 5) + sum(normal_lpdf(mean, m, s))", exchangeable},
		"loop":   {"m, mean := param(), params(len(y))\nprior := normal_lpdf(m, 0, 5)\nfor _, a := range mean { prior += normal_lpdf(a, m, s) }", exchangeable},
		"pairs": {
			`B, prior, mean := params(len(y)/2, 2), 0, zeros(len(y))
			prior = sum(multi_normal_lpdf(B, 0, s*s*[][]float64{{1, 0.9}, {0.9, 1}}))
			for i := range mean { mean[i] = B[int(i/2)][i%2] }`,
			func(s float64, i, j int) float64 { return s * s * (0.1*same(i, j) + 0.9*same(i/2, j/2)) },
		},
		"nested": {
			"mean, top := params(len(y)), params(6)\nprior := sum(normal_lpdf(top, 0, s)) + sum(normal_lpdf(mean, top[group], s/2))",
			func(s float64, i, j int) float64 { return s * s * (same(i, j)/4 + same(i/4, j/4)) },
		},
		"walk": {
			"mean := params(len(y))\nprior := normal_lpdf(mean[0], 0, 5) + sum(normal_lpdf(mean[1:], mean[:len(y)-1], s))",
			func(s float64, i, j int) float64 { return 25 + s*s*float64(min(i, j)) },
		},
	} {
		// The data say little of each effect, or much, or much of only some.
		for _, errors := range [][]float64{{5}, {0.01}, {0.01, 5, 5, 5, 5, 5, 5, 5}} {
			t.Run(fmt.Sprint(name, errors), func(t *testing.T) {
				rng, se := rand.New(rand.NewPCG(1, 2)), slices.Repeat(errors, n)[:n]
				y := make([]float64, n)
				for i := range y {
					y[i] = rng.NormFloat64() * math.Hypot(1, se[i])
				}
				checkScale(t, c.source, formula.Data{"y": y, "se": se, "group": groups}, func(s float64, i, j int) float64 {
					return c.covariance(s, i, j) + se[i]*se[i]*same(i, j)
				})
			})
		}
	}
}

func TestThreeCentredEffectsMatchQuadrature(t *testing.T) {
	const source = "m, mean := param(), params(3)\nprior := normal_lpdf(m, 0, 5) + sum(normal_lpdf(mean, m, s))"
	checkScale(t, source, formula.Data{"y": []float64{0.1, 1.8, -1.3}, "se": 1}, func(s float64, i, j int) float64 { return 25 + (1+s*s)*same(i, j) })
}

func TestEffectsThatCannotMoveStayAsWritten(t *testing.T) {
	for _, cost := range []string{
		"-sum(normal_lpdf(a, mean(a), s)) + dot(a, a)",
		"-sum(log_mix(0.5, normal_lpdf(a, 0, s), normal_lpdf(a, 1, 2*s)))",
	} {
		source, x := "s, a := param(0, 1), params(3)\nreturn "+cost, []float64{0.3, 1, -2, 0.5}
		want := must[sfpl.Problem](t)(formula.Compile(source, nil, nil)).Cost(x)
		if got := newModel(t, source, nil).Problem.Cost(x); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%s is %v, want %v", cost, got, want)
		}
	}
}
