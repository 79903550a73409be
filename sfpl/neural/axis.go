package neural

import (
	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// mover computes the cost at many values of one weight.
type mover struct {
	*evaluator
	moved []float64
	// parts holds a unit's input without the moving weight, and the column
	// that this weight multiplies.
	parts []float64
	// terms holds each output's residuals without a unit, and that unit's values.
	terms          []float64
	products, base []float64
}

func (p *Posterior) newMover() *mover {
	outputs := len(p.noise)
	return &mover{
		evaluator: p.newEvaluator(), moved: make([]float64, len(p.groupOf)), parts: make([]float64, 2*p.cases),
		terms: make([]float64, (outputs+1)*p.cases), products: make([]float64, outputs+1), base: make([]float64, outputs),
	}
}

// along stores in costs[k] the cost of w with w[axis] set to values[k].
func (m *mover) along(costs, w []float64, axis int, values []float64) {
	copy(m.moved, w)
	depth := len(m.net.layers) - 1
	for axis < m.net.layers[depth].first {
		depth--
	}
	l := m.net.layers[depth]
	unit, input := (axis-l.first)/l.fanIn, (axis-l.first)%l.fanIn

	switch above := len(m.net.layers) - 1 - depth; {
	case m.options.Task == Regression && above == 0:
		m.alongOutputWeight(costs, l, unit, input, values)
	case m.options.Task == Regression && above == 1:
		m.alongLastHiddenWeight(costs, l, unit, input, values)
	default:
		for k, v := range values {
			m.moved[axis] = v
			costs[k] = m.loss(m.net.forward(m.moved))
		}
	}
	if m.options.Bound > 0 {
		return
	}
	m.moved[axis] = 0
	g := m.groupOf[axis]
	others := m.prior(m.moved)
	others -= m.groups[g].cost(m.squares[g])
	for k, v := range values {
		costs[k] += others + m.groups[g].cost(m.squares[g]+v*v)
	}
}

// alongOutputWeight needs no pass over the cases for each value, since the
// summed squared error is a parabola in an output's weight.
func (m *mover) alongOutputWeight(costs []float64, l layer, unit, input int, values []float64) {
	others := m.loss(m.net.forward(m.moved))
	noise, misses := m.noise[unit], m.misses[unit]
	others -= noise.cost(misses)
	column, sums := m.net.column(l.in, input), m.products
	kernel.Dots(sums[:1], column, m.net.column(m.slopes, unit))
	kernel.Dots(sums[1:2], column, column)
	now := l.of(m.moved, unit)[input]
	for k, v := range values {
		d := v - now
		costs[k] = others + noise.cost(max(misses+d*(2*sums[0]+d*sums[1]), 0))
	}
}

// alongLastHiddenWeight recomputes one unit for each value. With h its values,
// u its weight in an output and r that output's residuals without it, the
// summed squared error is r·r + 2u·(r·h) + u²·(h·h).
func (m *mover) alongLastHiddenWeight(costs []float64, l layer, unit, input int, values []float64) {
	top := m.net.layers[len(m.net.layers)-1]
	m.loss(m.net.forward(m.moved))
	for j := range m.noise {
		r := m.net.column(m.terms, j)
		floats.AddScaledTo(r, m.net.column(m.slopes, j), -top.of(m.moved, j)[unit], m.net.column(l.out, unit))
		kernel.Dots(m.base[j:j+1], r, r)
	}
	l.of(m.moved, unit)[input] = 0
	kernel.Combine(m.net.column(m.parts, 0), l.of(m.moved, unit), l.in)
	copy(m.net.column(m.parts, 1), m.net.column(l.in, input))

	h := m.net.column(m.terms, len(m.noise))
	for k, v := range values {
		kernel.Combine(h, []float64{1, v}, m.parts)
		kernel.Tanh(h, h)
		kernel.Dots(m.products, h, m.terms)
		costs[k] = 0
		for j, noise := range m.noise {
			u := top.of(m.moved, j)[unit]
			costs[k] += noise.cost(max(m.base[j]+u*(2*m.products[j]+u*m.products[len(m.noise)]), 0))
		}
	}
}
