package filter

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// recruits is the cost of what records show of selection on one trait: of each
// step's gradient and curvature, which have independent normal errors. The
// optimum's jitter adds to the first. The step's own measurements stand in for
// its state, since they are those of the same individuals.
func (s steps) recruits(trait int) expr.Node {
	s.moves = slices.DeleteFunc(slices.Clone(s.moves), func(m move) bool { return m.Sample(m.to-1, trait).GradientSE == 0 })
	return s.g.Sum(len(s.moves), func(r expr.Row) expr.Node {
		p, now, _ := s.population(r)
		state := p.Zeros(len(s.States))
		offsets, _ := p.Expect(state, now)
		for v, value := range s.data(r, len(offsets), func(m move, v int) float64 { return m.Nearest(m.to-1, v) }) {
			state[v] = value.Sub(offsets[v])
		}
		seen := s.data(r, 5, func(m move, i int) float64 {
			x := Selection(s.Model, m.Track, m.to-1, trait)
			return [...]float64{x.Pivot, x.Gradient, 1 / x.GradientSE, x.Curvature, 1 / x.CurvatureSE}[i]
		})
		_, gradient, curvature := p.Recruits(trait, seen[0], state, now)
		widening := curvature.Mul(seen[2]).Square().Mul(p.Jitter(trait))
		return seen[1].Sub(gradient).Mul(seen[2]).Square().Div(widening.Shift(1)).Add(widening.Log1p()).
			Add(seen[3].Sub(curvature).Mul(seen[4]).Square()).Scale(0.5)
	})
}

// Selection returns what records show of selection on a trait in one step, in standard units.
func Selection(m *model.Model, t *Track, step, trait int) census.Sample {
	x, unit := t.Sample(step, trait), m.Frame.Variables[trait]
	slope, bend := units.Axis{Scale: 1 / unit.Scale}, units.Axis{Scale: 1 / (unit.Scale * unit.Scale)}
	return census.Sample{Pivot: unit.Standard(x.Pivot), Gradient: slope.Standard(x.Gradient), GradientSE: x.GradientSE * unit.Scale,
		Curvature: bend.Standard(x.Curvature), CurvatureSE: x.CurvatureSE * unit.Scale * unit.Scale}
}
