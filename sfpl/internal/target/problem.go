package target

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
)

const (
	maxParameters = 100_000
	// MaxWithoutGradient bounds the dense n×n matrices that stand in for a gradient.
	MaxWithoutGradient = 2000
	// MaxBound keeps variances within the range of a float64.
	MaxBound = 1e100
)

// Problem is sfpl.Problem, which describes its fields.
type Problem struct {
	Cost             func(x []float64) float64
	Bounds           []box.Interval
	Names            []string
	Gradient         func(grad, x []float64)
	NewBatch         func() func(costs []float64, points [][]float64)
	NewAxis          func() func(costs, x []float64, axis int, values []float64)
	NewGradientBatch func() func(costs []float64, grads, points [][]float64)
}

// Validate returns an error if a field is missing, or past its limit.
func (p Problem) Validate() error {
	switch {
	case p.Cost == nil:
		return errors.New("sfpl: Problem.Cost is nil: set it to the function V")
	case len(p.Bounds) == 0:
		return errors.New("sfpl: Problem.Bounds is empty: give one interval for each parameter")
	case len(p.Bounds) > maxParameters:
		return fmt.Errorf("sfpl: Problem.Bounds has %d parameters: the limit is %d", len(p.Bounds), maxParameters)
	case len(p.Bounds) > MaxWithoutGradient && !p.HasGradient():
		return fmt.Errorf("sfpl: Problem.Bounds has %d parameters, and the limit without a gradient is %d: give Problem.Gradient", len(p.Bounds), MaxWithoutGradient)
	case len(p.Names) != 0 && len(p.Names) != len(p.Bounds):
		return fmt.Errorf("sfpl: Problem.Names has %d names for %d bounds: give one each, or none", len(p.Names), len(p.Bounds))
	}
	return ValidateBounds(p.Bounds)
}

// ValidateBounds returns an error for an interval that cannot be computed in.
func ValidateBounds(bounds []box.Interval) error {
	for i, b := range bounds {
		if !(math.Abs(b.Min) <= MaxBound || math.IsInf(b.Min, -1)) || !(math.Abs(b.Max) <= MaxBound || math.IsInf(b.Max, 1)) {
			return fmt.Errorf("sfpl: Problem.Bounds[%d] is [%g, %g]: give bounds within ±%g, or -Inf and +Inf for none", i, b.Min, b.Max, MaxBound)
		}
		if 0 < b.Width() && b.Width() < max(1/MaxBound, 1e-12*math.Abs(b.Max)) {
			return fmt.Errorf("sfpl: Problem.Bounds[%d], [%g, %g], is too narrow to compute in: rescale the parameter, or set Min = Max to fix it", i, b.Min, b.Max)
		}
		if b.Min > b.Max {
			return fmt.Errorf("sfpl: Problem.Bounds[%d] has Min %g above Max %g: swap them", i, b.Min, b.Max)
		}
	}
	return nil
}

// HasGradient reports whether there is a gradient of either kind.
func (p Problem) HasGradient() bool { return p.Gradient != nil || p.NewGradientBatch != nil }

func (p Problem) hasOptionalFunctions() bool {
	return p.NewBatch != nil || p.NewAxis != nil || p.HasGradient()
}

// EvaluationsPerGradient returns what a cost and its gradient count for together.
func (p Problem) EvaluationsPerGradient() int {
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

// Labels returns every parameter's name.
func (p Problem) Labels() []string {
	names := make([]string, len(p.Bounds))
	for i := range names {
		names[i] = p.name(i)
	}
	return names
}

// List joins the first few names.
func List(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Brief prints the first few values of a point.
func Brief(x []float64) string {
	const most = 20
	if len(x) > most {
		return fmt.Sprintf("%.6g and %d more values", x[:most], len(x)-most)
	}
	return fmt.Sprintf("%.6g", x)
}
