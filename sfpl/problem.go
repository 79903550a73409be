package sfpl

import (
	"errors"
	"fmt"
	"math"
)

const (
	maxParameters = 100_000
	// maxWithoutGradient bounds the dense n×n matrices that stand in for a gradient.
	maxWithoutGradient = 2000
	// maxBound keeps variances within the range of a float64.
	maxBound = 1e100
)

// Interval is the closed range of one parameter. Min equal to Max fixes it.
type Interval struct {
	Min, Max float64
}

// Problem is a cost V on a box. Only Cost and Bounds are required.
//
// Its functions are given points inside the box only. They must not change
// or keep those points, and must return the same value for the same point.
// Cost and Gradient are called from several goroutines at once unless
// Options.Workers is 1. Learn and Minimize check the optional functions against
// Cost at a few points, and return an error if they disagree.
type Problem struct {
	// Cost returns V(x): for a posterior, minus the log of its density, up
	// to a constant. +Inf marks a point as impossible. NaN does too, but is
	// counted and warned about.
	Cost func(x []float64) float64

	// Bounds holds one finite interval for each parameter.
	Bounds []Interval

	// Names labels the parameters in warnings and figures. The default is
	// x1, x2 and so on.
	Names []string

	// Gradient stores the gradient of Cost at x in grad. A call counts as
	// one evaluation.
	Gradient func(grad, x []float64)

	// NewBatch returns a function that stores Cost(points[k]) in costs[k],
	// for costs that are cheaper in bulk, such as the points of one line.
	// Each returned function is used by one goroutine at a time, so it may
	// keep scratch space.
	NewBatch func() func(costs []float64, points [][]float64)

	// NewAxis is like NewBatch for points that differ in one parameter. Its
	// function stores in costs[k] the cost of x with x[axis] replaced by
	// values[k], so it can reuse whatever that parameter does not touch.
	NewAxis func() func(costs, x []float64, axis int, values []float64)

	// NewGradientBatch is like NewBatch, and its function also stores the
	// gradient at points[k] in grads[k]. It is for costs that share their
	// work with their gradient, or that run several points in vector lanes.
	// Each point counts as one evaluation, and its result must not depend on
	// the other points.
	NewGradientBatch func() func(costs []float64, grads, points [][]float64)
}

func (p Problem) validate() error {
	switch {
	case p.Cost == nil:
		return errors.New("sfpl: Problem.Cost is nil: set it to the function V")
	case len(p.Bounds) == 0:
		return errors.New("sfpl: Problem.Bounds is empty: give one interval for each parameter")
	case len(p.Bounds) > maxParameters:
		return fmt.Errorf("sfpl: Problem.Bounds has %d parameters: the limit is %d", len(p.Bounds), maxParameters)
	case len(p.Bounds) > maxWithoutGradient && !p.hasGradient():
		return fmt.Errorf("sfpl: Problem.Bounds has %d parameters, and the limit without a gradient is %d: give Problem.Gradient", len(p.Bounds), maxWithoutGradient)
	case len(p.Names) != 0 && len(p.Names) != len(p.Bounds):
		return fmt.Errorf("sfpl: Problem.Names has %d names for %d bounds: give one each, or none", len(p.Names), len(p.Bounds))
	}
	return validateBounds(p.Bounds)
}

func validateBounds(bounds []Interval) error {
	for i, b := range bounds {
		if !(math.Abs(b.Min) <= maxBound && math.Abs(b.Max) <= maxBound) {
			return fmt.Errorf("sfpl: Problem.Bounds[%d] is [%g, %g]: give finite bounds, within ±%g", i, b.Min, b.Max, maxBound)
		}
		if 0 < b.width() && b.width() < max(1/maxBound, 1e-12*math.Abs(b.Max)) {
			return fmt.Errorf("sfpl: Problem.Bounds[%d], [%g, %g], is too narrow to compute in: rescale the parameter, or set Min = Max to fix it", i, b.Min, b.Max)
		}
		if b.Min > b.Max {
			return fmt.Errorf("sfpl: Problem.Bounds[%d] has Min %g above Max %g: swap them", i, b.Min, b.Max)
		}
	}
	return nil
}

func (p Problem) hasGradient() bool { return p.Gradient != nil || p.NewGradientBatch != nil }

func (p Problem) hasOptionalFunctions() bool {
	return p.NewBatch != nil || p.NewAxis != nil || p.hasGradient()
}

// evaluationsPerGradient returns what a cost and its gradient count for together.
func (p Problem) evaluationsPerGradient() int {
	if p.NewGradientBatch != nil {
		return 1
	}
	return 2
}

// name returns parameter i's name, or its default one.
func (p Problem) name(i int) string {
	if i < len(p.Names) {
		return p.Names[i]
	}
	return fmt.Sprintf("x%d", i+1)
}

func (p Problem) names() []string {
	names := make([]string, len(p.Bounds))
	for i := range names {
		names[i] = p.name(i)
	}
	return names
}

func (b Interval) width() float64 { return b.Max - b.Min }

func (b Interval) contains(x float64) bool { return b.Min <= x && x <= b.Max }

func (b Interval) clamp(x float64) float64 { return min(max(x, b.Min), b.Max) }

// freeParameters returns the indices and bounds of the parameters that vary.
func freeParameters(all []Interval) (free []int, bounds []Interval) {
	for i, b := range all {
		if b.Min < b.Max {
			free, bounds = append(free, i), append(bounds, b)
		}
	}
	return free, bounds
}

// chord returns the range of t for which x + t·direction is in the box.
func chord(bounds []Interval, x, direction []float64) Interval {
	c := Interval{math.Inf(-1), math.Inf(1)}
	for i, d := range direction {
		if d != 0 {
			a, b := (bounds[i].Min-x[i])/d, (bounds[i].Max-x[i])/d
			c = Interval{max(c.Min, min(a, b)), min(c.Max, max(a, b))}
		}
	}
	return c
}

// along stores x + t·direction in dst, kept in the box against rounding.
func along(dst []float64, bounds []Interval, x []float64, t float64, direction []float64) []float64 {
	for i, b := range bounds {
		dst[i] = b.clamp(x[i] + t*direction[i])
	}
	return dst
}
