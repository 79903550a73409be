// Package descent finds a local minimum in a box by a quasi-Newton method.
//
// It measures each parameter's scale from the cost itself, so units do not
// matter, and it spends evaluations as if they were the only expense.
package descent

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Objective is a cost on a box.
type Objective struct {
	// Costs stores the cost of points[k] in costs[k]: a number or +Inf. It is
	// given points in the box only, and those of one gradient in one call.
	Costs func(costs []float64, points [][]float64)
	// Gradient may be nil. A call counts as one evaluation.
	Gradient func(grad, x []float64)
	// Lower and Upper are the box, with Lower[i] < Upper[i].
	Lower, Upper []float64
}

// Settings say when to stop.
type Settings struct {
	// MaxEvaluations is never exceeded.
	MaxEvaluations int
	// Tolerance is how far above the local minimum the cost may be left.
	// Zero means as near as float64 allows.
	Tolerance float64
	// While the cost is above Record, the tolerance is at least Shortfall
	// times that excess: a minimum that sets no record needs no precision.
	Record, Shortfall float64
	// Stop, if set, is asked after each iteration. It must not keep x.
	Stop func(x []float64, cost float64) bool
}

// Result is the point that a search ended at.
type Result struct {
	X           []float64
	Cost        float64
	Evaluations int
	// Converged is false if the budget or Stop ended the search, or the cost
	// at the start was +Inf.
	Converged bool
}

const epsilon = 0x1p-52

// search is the state of one descent.
type search struct {
	Objective
	Settings
	Result

	model   model
	grad    []float64
	central bool // whether differences are two-sided
	// The box, closed in wherever the cost is +Inf just beside X.
	floor, ceiling []float64

	step, trial []float64
	points      [][]float64
	costs       []float64
}

// Minimize descends from start, whose cost is given, and never ends higher.
func Minimize(obj Objective, start []float64, cost float64, settings Settings) Result {
	n := len(start)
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
		if end == stalled && before-s.Cost > s.negligible() {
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
		if quiet++; -slope > s.tolerance()/10 {
			quiet = 0
		}
		if slope < 0 && (-slope < 1e-5*s.tolerance() || quiet > min(n+1, 10)) {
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

func (s *search) left() int { return max(s.MaxEvaluations-s.Evaluations, 0) }

func (s *search) tolerance() float64 { return max(s.Tolerance, s.Shortfall*(s.Cost-s.Record)) }

// negligible is the largest gain that is not worth another attempt.
func (s *search) negligible() float64 { return max(s.tolerance(), 1e3*epsilon*math.Abs(s.Cost)) }

// size is the magnitude against which a change in parameter i is small.
func (s *search) size(i int) float64 {
	return max(math.Abs(s.X[i]), 1e-6*(s.Upper[i]-s.Lower[i]))
}

// point returns the k-th scratch point, set to X.
func (s *search) point(k int) []float64 {
	for len(s.points) <= k {
		s.points, s.costs = append(s.points, make([]float64, len(s.X))), append(s.costs, 0)
	}
	copy(s.points[k], s.X)
	return s.points[k]
}

// evaluate fills in the costs of the first n scratch points, if it can afford to.
func (s *search) evaluate(n int) bool {
	if n > s.left() {
		return false
	}
	if s.Evaluations += n; n > 0 {
		s.Costs(s.costs[:n], s.points[:n])
	}
	return true
}
