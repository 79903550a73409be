package descent

import "math"

const (
	epsilon = 0x1p-52
	// tiny is a length whose square is still a normal float64.
	tiny = 1e-150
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

func (s Settings) tolerance(cost float64) float64 {
	return max(s.Tolerance, s.Shortfall*(cost-s.Record))
}

// negligible is the largest gain that is not worth another attempt.
func (s Settings) negligible(cost float64) float64 {
	return max(s.tolerance(cost), 1e3*epsilon*math.Abs(cost))
}
