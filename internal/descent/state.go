package descent

import "math"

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

func (s *search) left() int { return max(s.MaxEvaluations-s.Evaluations, 0) }

// width is that of the box, which bounds the steps. An open axis has none to go
// by, so the parameter's own size stands in.
func (s *search) width(i int) float64 {
	if s.IsOpen(i) {
		return min(100*(1+math.Abs(s.X[i])), Open)
	}
	return s.Upper[i] - s.Lower[i]
}

// size is the magnitude against which a change in parameter i is small. Near
// zero it is a millionth of the box, unless the cost changes by its own size
// within less than that, as it does in a box that is far too wide.
func (s *search) size(i int) float64 {
	floor := 1e-6 * s.width(i)
	if reach := s.reach(i); reach < floor {
		floor = max(reach, tiny)
	}
	return max(math.Abs(s.X[i]), floor)
}

// reach is the distance along axis i over which the model expects the cost to
// change by its own size.
func (s *search) reach(i int) float64 {
	return math.Sqrt((math.Abs(s.Cost) + s.Tolerance) * math.Abs(s.model.inverse[i][i]))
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
