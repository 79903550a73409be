package formula_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/formula"
)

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
	for _, m := range mistakes {
		if len(m.source) < 100 && !strings.Contains(m.source, "1e6") {
			f.Add(m.source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		problem, err := formula.Compile(source, parameters, d.data())
		if e := new(formula.Error); errors.As(err, &e) && (e.Line < 1 || e.Line > 1+strings.Count(source, "\n") || e.Column < 1 || e.Cause == "") {
			t.Fatalf("the error has no place or no cause: %v", err)
		}
		if err != nil {
			return
		}
		x, grad := make([]float64, len(problem.Bounds)), make([]float64, len(problem.Bounds))
		for i := range x {
			x[i] = 0.1 + 0.04*float64(i)
		}
		var costs [1]float64
		problem.NewGradientBatch()(costs[:], [][]float64{grad}, [][]float64{x})
		if cost := problem.Cost(x); cost != costs[0] && !(math.IsNaN(cost) && math.IsNaN(costs[0])) {
			t.Fatalf("the cost is %v alone, and %v with its gradient", cost, costs[0])
		}
	})
}
