// Package leastsq solves nonlinear least-squares problems with bounds by the
// Levenberg–Marquardt method.
//
// Rows are folded into a triangular factor as they come, so memory does not
// grow with their number and precision is that of a QR factorisation.
package leastsq

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// Problem is a set of residuals, observed minus predicted, each divided by its
// standard deviation.
type Problem interface {
	// Linearise calls add with every residual at x and the gradient of its
	// prediction. It may first revise the standard deviations.
	Linearise(x []float64, add func(residual float64, gradient []float64))
	// SumSquares returns the sum of the squared residuals at x, under the
	// standard deviations of the last Linearise.
	SumSquares(x []float64) float64
}

// Settings describe a search.
type Settings struct {
	// Free lists the elements of x that may move.
	Free []int
	// Lower and Upper bound each element of x. Either may be nil.
	Lower, Upper []float64
	// Iterations is the most linearisations to make.
	Iterations int
}

// Minimize moves x downhill, and reports whether it reached a minimum.
func Minimize(ctx context.Context, p Problem, x []float64, s Settings) bool {
	// A fall in χ² this small moves no estimate by 1% of its standard error.
	const negligible = 1e-4
	trial := make([]float64, len(x))
	damping := 0.0
	for range s.Iterations {
		system := Linearise(p, x, s.Free)
		solution, ok := system.Solve(func(i int, downhill float64) bool {
			return s.Lower != nil && x[i] <= s.Lower[i] && downhill < 0 || s.Upper != nil && x[i] >= s.Upper[i] && downhill > 0
		})
		if !ok || ctx.Err() != nil {
			return false
		}
		gain := floats.Dot(solution.projections, solution.projections)
		if gain < negligible {
			return true
		}
		for damping /= 10; ; damping = max(4*damping, solution.leastDamping()) {
			if damping > 1e6 {
				// Rounding hides the last small gains on exact data.
				return gain < 1
			}
			copy(trial, x)
			solution.AddStep(trial, damping)
			s.clamp(trial)
			if p.SumSquares(trial) < system.sumSquares {
				break
			}
		}
		copy(x, trial)
	}
	return false
}

func (s Settings) clamp(x []float64) {
	for _, i := range s.Free {
		if s.Lower != nil {
			x[i] = max(x[i], s.Lower[i])
		}
		if s.Upper != nil {
			x[i] = min(x[i], s.Upper[i])
		}
	}
}

// System is a linear least-squares problem in some elements of a vector.
type System struct {
	free []int
	// Each column of table is one residual: its gradient, then its value. The
	// leading square is the triangular factor of those folded in so far.
	table      blas64.General
	tau, work  []float64
	sumSquares float64
}

// NewSystem returns an empty system in the given elements.
func NewSystem(free []int) *System {
	const block = 256
	size := len(free) + 1
	return &System{
		free:  free,
		table: blas64.General{Rows: size, Cols: size, Stride: size + block, Data: make([]float64, size*(size+block))},
		tau:   make([]float64, size),
		work:  make([]float64, size),
	}
}

// Linearise returns the linear approximation to p at x.
func Linearise(p Problem, x []float64, free []int) *System {
	s := NewSystem(free)
	p.Linearise(x, s.Add)
	return s
}

// Add adds one residual, with the gradient of its prediction in all elements.
func (s *System) Add(residual float64, gradient []float64) {
	t := &s.table
	for row, i := range s.free {
		t.Data[row*t.Stride+t.Cols] = gradient[i]
	}
	t.Data[len(s.free)*t.Stride+t.Cols] = residual
	s.sumSquares += residual * residual
	if t.Cols++; t.Cols == t.Stride {
		s.fold()
	}
}

func (s *System) fold() {
	t := &s.table
	lapack64.Gelqf(*t, s.tau, s.work, len(s.work))
	t.Cols = t.Rows
	for row := range t.Rows {
		clear(t.Data[row*t.Stride+row+1 : row*t.Stride+t.Cols])
	}
}

// Solution is the singular value decomposition of a System whose columns have
// been scaled to unit length. It leaves out directions that rounding swamps.
type Solution struct {
	// Undetermined lists the elements that take part in the directions left out.
	Undetermined []int
	// Axes are the principal axes of the estimate's covariance, each one
	// standard deviation long. Element k of an axis belongs to Free[k].
	Axes [][]float64
	// Free lists the elements solved for.
	Free []int

	values, projections []float64 // the singular value and the residual along each axis
}

// Solve decomposes the system, and reports whether it is finite. It leaves out
// each element i for which hold, if not nil, is true; downhill has the sign of
// the change in that element that lowers the sum of squares.
func (s *System) Solve(hold func(i int, downhill float64) bool) (*Solution, bool) {
	const rounding = 1e-13
	s.fold()
	size := s.table.Rows
	column := func(k int) []float64 { return s.table.Data[k*s.table.Stride:][:size] }
	residuals := column(size - 1)
	solution := &Solution{}
	var lengths, scaled []float64
	for k, i := range s.free {
		length := floats.Norm(column(k), 2)
		switch {
		case !(length+s.sumSquares < math.Inf(1)):
			return nil, false
		case length < 1e-300:
			solution.Undetermined = append(solution.Undetermined, i)
		case hold == nil || !hold(i, floats.Dot(column(k), residuals)):
			solution.Free, lengths = append(solution.Free, i), append(lengths, length)
			scaled = append(scaled, floats.ScaleTo(make([]float64, size), 1/length, column(k))...)
		}
	}
	if len(lengths) == 0 {
		return solution, true
	}
	var svd mat.SVD
	if !svd.Factorize(mat.NewDense(len(lengths), size, scaled), mat.SVDThin) {
		return nil, false
	}
	var u, v mat.Dense
	svd.UTo(&u)
	svd.VTo(&v)
	for k, value := range svd.Values(nil) {
		axis := mat.Col(nil, k, &u)
		if value < rounding {
			for j, i := range solution.Free {
				if math.Abs(axis[j]) > 0.01 && !slices.Contains(solution.Undetermined, i) {
					solution.Undetermined = append(solution.Undetermined, i)
				}
			}
			continue
		}
		floats.Div(axis, lengths)
		floats.Scale(1/value, axis)
		solution.Axes = append(solution.Axes, axis)
		solution.values = append(solution.values, value)
		solution.projections = append(solution.projections, floats.Dot(mat.Col(nil, k, &v), residuals))
	}
	return solution, true
}

// leastDamping returns a damping that first shortens the step noticeably.
func (s *Solution) leastDamping() float64 {
	least := s.values[len(s.values)-1]
	return least * least / 2
}

// AddStep adds to x the step that solves the system. Damping shortens it.
func (s *Solution) AddStep(x []float64, damping float64) {
	scores := make([]float64, len(s.values))
	for k, value := range s.values {
		scores[k] = s.projections[k] / (1 + damping/(value*value))
	}
	s.Move(x, scores)
}

// Move moves x by scores[k] along each axis k. Standard normal scores give a
// draw from the normal approximation around x.
func (s *Solution) Move(x, scores []float64) {
	for j, i := range s.Free {
		sum := 0.0
		for k, axis := range s.Axes {
			sum += scores[k] * axis[j]
		}
		x[i] += sum
	}
}

// Variance returns the variance of element i: 0 if it was not solved for.
func (s *Solution) Variance(i int) float64 {
	scores := s.loadings(i)
	return floats.Dot(scores, scores)
}

// Condition sets x[i] to value, and moves the other elements as their
// covariances with it say.
func (s *Solution) Condition(x []float64, i int, value float64) {
	scores := s.loadings(i)
	if variance := floats.Dot(scores, scores); variance > 0 {
		floats.Scale((value-x[i])/variance, scores)
		s.Move(x, scores)
	}
	x[i] = value
}

func (s *Solution) loadings(i int) []float64 {
	scores := make([]float64, len(s.Axes))
	if j := slices.Index(s.Free, i); j >= 0 {
		for k, axis := range s.Axes {
			scores[k] = axis[j]
		}
	}
	return scores
}
