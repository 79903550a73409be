package prior_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/prior"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// trendMoments integrates the first three powers of the capacity's trend over its coordinate,
// with the others held. The weight is the prior's density, over that of the others.
func trendMoments(m *model.Model, others float64, fromPrior bool) []float64 {
	const reach, step = 8, 1.0 / 512
	at, free := m.Find("trend[density]"), m.Free()
	row, cost := prior.Decode(m, expr.NewGraph(), fromPrior)
	machine := model.MustCompile(len(free), row[at], cost).NewMachine()
	moments, point, out := make([]float64, 3), make([]float64, len(free)), make([]float64, 2)
	for z := -float64(reach); z < reach; z += step {
		for j, slot := range free {
			if point[j] = others; slot == at {
				point[j] = z
			}
		}
		machine.Eval([][]float64{out}, [][]float64{point})
		weight := step * math.Exp(float64(len(free)-1)*(others*others+math.Log(2*math.Pi))/2-out[1])
		floats.AddScaled(moments, weight, []float64{1, out[0], out[0] * out[0]})
	}
	return moments
}

func TestTheGuessAtATrendLeavesItsPriorAlone(t *testing.T) {
	for name, spec := range map[string]model.Spec{
		"counts":    {Census: fixture.Census(t, fixture.Counts(500.5, 470, 480, 420, 400, 390, 330), false)},
		"a trait":   {Census: fixture.Census(t, fixture.Birds(), false)},
		"a formula": {Census: fixture.Census(t, fixture.Counts(500.5, 470, 480, 420, 400), false), Fitness: "beverton-holt"},
	} {
		spec.Drifting = true
		m := fixture.Model(t, spec)
		for _, others := range []float64{-1, 0.7} {
			got, want := trendMoments(m, others, false), trendMoments(m, others, true)
			if floats.Scale(1/want[0], want); !floats.EqualApprox(got, want, 1e-4) {
				t.Errorf("%s, with the others at %g: the moments are %g, want %g", name, others, got, want)
			}
		}
	}
}
