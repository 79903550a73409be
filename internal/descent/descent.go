// Package descent finds a local minimum in a box by a quasi-Newton method:
// BFGS, or L-BFGS for many parameters (Nocedal and Wright 2006, chapters 6 and 7).
//
// It measures each parameter's scale from the cost itself, so units do not
// matter, and it spends evaluations as if they were the only expense.
package descent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// maxDense is the most parameters for which a descent with a gradient keeps
// the whole inverse Hessian. Beyond it, that would cost more than the gradient.
const maxDense = 128

// Minimize descends from start, whose cost is given, and never ends higher.
func Minimize(obj Objective, start []float64, cost float64, settings Settings) Result {
	n := len(start)
	if n > maxDense && obj.Gradient != nil && !math.IsInf(cost, 1) {
		return minimizeLimited(obj, start, cost, settings)
	}
	s := &search{
		Objective: obj,
		Settings:  settings,
		Result:    Result{X: slices.Clone(start), Cost: cost},
		model:     newModel(n),
		grad:      make([]float64, n),
		floor:     slices.Clone(obj.Lower),
		ceiling:   slices.Clone(obj.Upper),
		step:      make([]float64, n),
		trial:     make([]float64, n),
	}
	if math.IsInf(cost, 1) {
		return s.Result
	}
	// A model that has gone wrong stalls just as a minimum does, so a stall
	// is believed only when a fresh model gains nothing.
	for first := true; s.measureScales(first); first = false {
		before := s.Cost
		end := s.iterate()
		if end == stalled && before-s.Cost > s.negligible(s.Cost) {
			continue
		}
		s.Converged = end != stopped
		break
	}
	return s.Result
}

type ending int

const (
	converged ending = iota
	stalled
	stopped
)

// iterate takes quasi-Newton steps from the current model and gradient.
func (s *search) iterate() ending {
	n := len(s.X)
	moved, change := make([]float64, n), make([]float64, n)
	quiet, poor := 0, 0
	for {
		free := s.model.solve(s.step, s.X, s.grad, s.floor, s.ceiling)
		slope := floats.Dot(s.step, s.grad)

		// A young model overlooks the floor of a narrow valley, so a modest
		// predicted gain must persist to be believed.
		if quiet++; -slope > s.tolerance(s.Cost)/10 {
			quiet = 0
		}
		if slope < 0 && (-slope < 1e-5*s.tolerance(s.Cost) || quiet > min(n+1, 10)) {
			return converged
		}

		copy(moved, s.X)
		copy(change, s.grad)
		before := s.Cost
		length := s.lineSearch(slope)
		if s.left() == 0 || length > 0 && s.Stop != nil && s.Stop(s.X, s.Cost) {
			return stopped
		}
		// Gains that keep falling far short are the mark of a poor gradient.
		if poor++; before-s.Cost > -slope/30 {
			poor = 0
		}
		if length == 0 || poor == 3 {
			if s.central || s.Gradient != nil {
				return stalled
			}
			s.central, poor = true, 0
		}
		if !s.differentiate() {
			return stopped
		}
		floats.SubTo(moved, s.X, moved)
		floats.SubTo(change, s.grad, change)
		expected := 0.0
		if free {
			expected = -length * length * slope
		}
		s.model.update(moved, change, expected)
	}
}
