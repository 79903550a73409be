package model_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/fixture"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

func names(m *model.Model) (all []string) {
	for _, s := range m.Slots {
		all = append(all, s.Name)
	}
	return all
}

func TestARivalIsTheModelLessSomeTerms(t *testing.T) {
	m := fixture.Model(t, model.Spec{Census: fixture.Census(t, fixture.Birds(), true)})
	for cut, lost := range map[model.Link][]string{
		model.DensityToTrait: {"kappa[mass]", "u[mass]"},
		model.Weather:        {"growth[rain]"},
		model.Response:       {"plasticity[mass,rain]", "optimum[mass,rain]"},
		model.TraitToDensity: nil,
	} {
		rival, err := m.Without(cut)
		if err != nil {
			t.Fatal(err)
		}
		want := slices.DeleteFunc(names(m), func(name string) bool { return slices.Contains(lost, name) })
		if !slices.Equal(names(rival), want) || rival.Links() != model.AllLinks&^cut {
			t.Errorf("without %05b it has %v and the links %05b", cut, names(rival), rival.Links())
		}
	}
}

func TestTheStepIsThePapers(t *testing.T) {
	g := expr.NewGraph()
	values := map[model.Kind]float64{model.B0: math.Log(3), model.C0: 0.01, model.W: 1.0 / 4, model.Kappa: 0.4, model.U: 0.5, model.Optimum: -1, model.Sigma: 0.1}
	for relative, z := range map[bool]float64{false: 0.01 * 50 * math.Exp(-0.4*1.5), true: 0.01 * 50} {
		p := model.Paper(g, 1, relative, func(key model.Key) expr.Node { return g.Const(values[key.Kind]) })
		state := []expr.Node{g.Const(math.Log(50)), g.Const(2)}
		next := p.Step(state, p.Zeros(p.InputCount())).Next(state)
		for i, want := range []float64{math.Log(150) - 9.0/8 - z, 2 + 0.1*(0.4*z-3.0/4)} {
			if got, _ := next[i].Value(); math.Abs(got-want) > 1e-12 {
				t.Errorf("relative %t: component %d steps to %g, want %g", relative, i, got, want)
			}
		}
	}
}

func TestPriorsMapScoresToTheirQuantiles(t *testing.T) {
	cut := distuv.Normal{Mu: 1, Sigma: 2}
	for _, c := range []struct {
		family   string
		a, b     float64
		positive bool
		cdf      func(float64) float64
	}{
		{"normal", 1, 2, false, cut.CDF},
		{"normal", 1, 2, true, func(x float64) float64 { return (cut.CDF(x) - cut.CDF(0)) / cut.Survival(0) }},
		{"lognormal", 3, 0.5, true, distuv.LogNormal{Mu: math.Log(3), Sigma: 0.5}.CDF},
		{"uniform", -1, 4, false, distuv.Uniform{Min: -1, Max: 4}.CDF},
		{"uniform", -1, 4, true, distuv.Uniform{Min: 0, Max: 4}.CDF},
		{"loguniform", 0.1, 10, true, func(x float64) float64 { return (math.Log10(x) + 1) / 2 }},
		{"beta", 1, 3, true, func(x float64) float64 { return 1 - (1-x)*(1-x)*(1-x) }},
	} {
		p := model.Prior{Family: c.family, A: c.a, B: c.b}
		for z := -6.0; z <= 6; z += 0.5 {
			if got, want := c.cdf(p.AtScore(z, c.positive)), distuv.UnitNormal.CDF(z); !(math.Abs(got-want) < 1e-12) {
				t.Errorf("%v, positive %t: score %g has rank %g, want %g", p, c.positive, z, got, want)
			}
		}
		// The sampler's coordinate must carry the same distribution.
		g := expr.NewGraph()
		density := func(z float64) float64 {
			_, cost := p.Sample(g.Const(z), c.positive)
			value, _ := cost.Value()
			return math.Exp(-value)
		}
		value, _ := p.Sample(g.Const(0.7), c.positive)
		edge, _ := value.Value()
		if got := quad.Fixed(density, -20, 0.7, 200, nil, 0); math.Abs(got-c.cdf(edge)) > 1e-6 {
			t.Errorf("%v, positive %t: the coordinate has %g below %g, want %g", p, c.positive, got, edge, c.cdf(edge))
		}
	}
}
