package descent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// maxStretch limits how fast the whole model may flatten. Plain BFGS is slow
// to unlearn the steep curvature that it met far from the minimum.
const maxStretch = 2

// model is the BFGS estimate of the inverse Hessian.
type model struct {
	// inverse holds the rows of all.
	inverse [][]float64
	all     []float64
	// held are the rows of a Cholesky factor of inverse, pivoted on the
	// parameters that solve has put on a wall.
	held   [][]float64
	isHeld []bool
	work   []float64
}

func newModel(n int) model {
	m := model{all: make([]float64, n*n), isHeld: make([]bool, n), work: make([]float64, n)}
	m.inverse = slices.Collect(slices.Chunk(m.all, max(n, 1)))
	return m
}

// reset forgets all about parameter i but the given inverse curvature.
func (m *model) reset(i int, inverse float64) {
	clear(m.inverse[i])
	m.inverse[i][i] = inverse
}

// update learns that the gradient changed by y over the step s. The model had
// predicted s·y to be expected, which is 0 if it is not known.
func (m *model) update(s, y []float64, expected float64) {
	sy := floats.Dot(s, y)
	if !(sy > 1e-10*expected) {
		return
	}
	stretch := min(max(expected/sy, 1), maxStretch)
	hy := m.work
	kernel.Dots(hy, y, m.all)
	floats.Scale(stretch/sy, hy)
	weight := (1 + floats.Dot(y, hy)) / sy
	if math.IsNaN(weight) || math.IsInf(weight, 0) {
		return
	}
	for i, row := range m.inverse {
		kernel.Affine(row, 0, []float64{stretch, weight*s[i] - hy[i], -s[i]}, [][]float64{row, s, hy})
	}
}

// solve stores in step a move from x that lowers the model within the box. It
// heads for the model's minimum, and holds each parameter that meets a wall.
// It reports whether the only ones held were on their walls already.
func (m *model) solve(step, x, grad, lower, upper []float64) (free bool) {
	pressed := func(i int) bool {
		return x[i] <= lower[i] && grad[i] >= 0 || x[i] >= upper[i] && grad[i] <= 0
	}
	goal := m.work
	for i, g := range grad {
		if step[i] = -g; pressed(i) {
			step[i] = 0
		}
	}
	kernel.Combine(goal, step, m.all)
	clear(step)
	clear(m.isHeld)
	m.held = m.held[:0]
	for i := range x {
		if pressed(i) {
			m.hold(goal, i, 0)
		}
	}
	for free = true; ; {
		first, wall, part := -1, 0.0, 1.0
		for i, g := range goal {
			if to := min(max(g, lower[i]-x[i]), upper[i]-x[i]); to != g && !m.isHeld[i] {
				if p := (to - step[i]) / (g - step[i]); p <= part {
					first, wall, part = i, to, p
				}
			}
		}
		for i, g := range goal {
			if !m.isHeld[i] {
				step[i] += part * (g - step[i])
			}
		}
		if first < 0 {
			return free
		}
		step[first], free = wall, free && wall == 0
		m.hold(goal, first, wall)
	}
}

// hold moves goal to the model's minimum among steps whose i-th part is value.
func (m *model) hold(goal []float64, i int, value float64) {
	m.isHeld[i] = true
	var row []float64
	if k := len(m.held); k < cap(m.held) {
		row = m.held[:k+1][k]
	}
	row = append(row[:0], m.inverse[i]...)
	for _, earlier := range m.held {
		floats.AddScaled(row, -earlier[i], earlier)
	}
	if row[i] > epsilon*math.Abs(m.inverse[i][i]) {
		floats.AddScaled(goal, (value-goal[i])/row[i], row)
		floats.Scale(1/math.Sqrt(row[i]), row)
		m.held = append(m.held, row)
	}
}
