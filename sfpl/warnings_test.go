package sfpl_test

import (
	"math"
	"testing"

	"github.com/darwinlab/darwinlab/sfpl"
)

func TestLearnWarnsOfAParameterThatNeverMoves(t *testing.T) {
	p := boxed(only(0, 0, math.Inf(1), func(x []float64) float64 { return x[1] * x[1] }), -5, 5, -5, 5)
	res := mustLearn(t, p, sfpl.Options{Start: []float64{0, 1}, MaxEvaluations: 10_000})
	if m := res.Marginals[0]; !warned(res, "ever moved in x1,") || !(math.Abs(m.Mean())+m.StdDev() < 1e-50) {
		t.Errorf("got\n%v", res)
	}
}

func TestLearnWarnsOfImpossibleDraws(t *testing.T) {
	p := boxed(only(0, 5, math.Inf(1), func(x []float64) float64 { return x[0] * x[0] }), -5, 5)
	for method, want := range map[sfpl.Method]bool{sfpl.Adaptive: false, sfpl.Collocation: true} {
		if res := mustLearn(t, p, sfpl.Options{Method: method, Nodes: 20, Draws: 200}); warned(res, "cost is not finite") != want {
			t.Errorf("method %d gave\n%v", method, res)
		}
	}
}
