package formula_test

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/sfpl"
)

// models seeds the fuzzer with what only a whole model has.
var models = []string{
	"t, z := param(0, inf), params(12)\nreturn -sum(normal_lpdf(z, a, t)) - sum(observe(poisson_log_lpmf(k, z[group])))",
	"p, o := simplex(6), ordered(6)\nr := categorical_rng(p)\nkeep(r)\nreturn -dirichlet_lpdf(p, s) - sum(categorical_lpmf(k, p)) + dot(o, o)",
	"L, B := cholesky_corr(3), params(9, 3)\nreturn -lkj_corr_cholesky_lpdf(L, 2) - sum(multi_normal_cholesky_lpdf(B, w, diag_pre_multiply(exp(w), L)))",
	"K := add_diag(gp_exp_quad_cov(x[:12], a, b), s)\nK[0][0] += 1\nkeep(K)\nreturn -multi_normal_lpdf(u, 0, K) + sum(dot(transpose(K), inverse_spd(K)))",
	"n := ode_rk45(func(t, v) { return -s*v + sin(t) }, w, 0, cumsum(k[:9]))\nreturn sum(n*n)",
	"c := 0\nfor i, v := range gappy { if !isnan(v) { c += observe(student_t_lccdf(v, 3, a, s)) + gamma_lcdf(k[i]+1, s, 1) } }\nreturn -c",
	"v := zeros(12)\nv[2:5] = w\nh := param(a, 9)\nr := normal_rng(v, h)\nkeep(r)\nreturn log_sum_exp(append_row(v, h)) + sum(rep_matrix(w, 0))",
	"real<lower=0> t;\ny ~ normal(a .* x, m[1, 2]); # note",
}

// FuzzCompile demands that any text gives an error with a place in it, or a
// problem whose functions agree with each other.
func FuzzCompile(f *testing.F) {
	d := newFixture(70)
	for source := range d.meanings() {
		f.Add(source)
	}
	for source := range d.densities() {
		f.Add(source)
	}
	for _, source := range models {
		f.Add(source)
	}
	for _, m := range mistakes {
		if len(m.source) < 100 && !strings.Contains(m.source, "1e6") {
			f.Add(m.source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		problem, err := formula.Compile(source, parameters, d.data())
		checkOutcome(t, source, problem, err)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		m, err := formula.NewModel(ctx, source, parameters, d.data())
		if err != nil {
			checkOutcome(t, source, problem, err)
			return
		}
		points := [][]float64{checkOutcome(t, source, m.Problem, nil)}
		values, terms := must[[][]float64](t)(m.Values(points, 1)), must[[][]float64](t)(m.LogLikelihood(points))
		replicates := must[[][]float64](t)(m.Replicates(points, 1))
		if len(values[0]) != len(m.Names) || len(terms[0]) != m.Observations || len(replicates[0]) != len(m.Outcomes) {
			t.Fatal("the lengths of the reports are not those that the model gives")
		}
	})
}

// checkOutcome returns the point at which it tried the problem.
func checkOutcome(t *testing.T, source string, problem sfpl.Problem, err error) []float64 {
	if e := new(formula.Error); errors.As(err, &e) && (e.Line < 1 || e.Line > 1+strings.Count(source, "\n") || e.Column < 1 || e.Cause == "") {
		t.Fatalf("the error has no place or no cause: %v", err)
	}
	if err != nil {
		return nil
	}
	x, grad := make([]float64, len(problem.Bounds)), make([]float64, len(problem.Bounds))
	for i := range x {
		x[i] = 0.1 + 0.04*float64(i%20)
	}
	var costs [1]float64
	problem.NewGradientBatch()(costs[:], [][]float64{grad}, [][]float64{x})
	if cost := problem.Cost(x); cost != costs[0] && !(math.IsNaN(cost) && math.IsNaN(costs[0])) {
		t.Fatalf("the cost is %v alone, and %v with its gradient", cost, costs[0])
	}
	return x
}
