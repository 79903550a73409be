// Package formula turns arithmetic into a problem for package sfpl: a cost
// with an exact gradient, compiled to vector code that takes many points at once.
//
// A formula is the body of a Go function that returns the cost, which for a
// posterior is minus the log of its density. Its names are the parameters and
// the data. Operators and functions work on whole vectors:
//
//	r := (y - a - b*x) / s
//	return 0.5*sum(r*r) + len(y)*log(s)
//
// docs/formula.md describes the language, its functions and its limits.
package formula

import (
	"errors"
	"fmt"
	"go/token"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/syntax"
	"github.com/darwinlab/darwinlab/sfpl"
)

// maxCoordinates bounds the parameters' total length.
const maxCoordinates = 100_000

// Parameter is a name in a formula whose value is to be learned.
type Parameter struct {
	Name string

	// Len is the length of a vector, whose coordinates are named Name[0],
	// Name[1] and so on. It is 0 for a scalar.
	Len int

	// Min and Max bound each coordinate. If they are equal, they fix it.
	Min, Max float64
}

// Data holds the names in a formula whose values are known. Each is a float64,
// an int, a slice of either, or a [][]float64 with rows of one length. Compile
// copies what it needs.
type Data map[string]any

// Error is a mistake at one place in a formula.
type Error struct {
	Line, Column int // counted from 1, in characters
	Cause        string
}

func (e *Error) Error() string {
	return fmt.Sprintf("formula: line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// Compile returns the problem whose cost is the formula in source. Its
// coordinates follow the order of the parameters. A mistake in the source
// gives an [*Error].
//
// The problem is safe on any number of workers. A point has one cost and one
// gradient, to the last bit, whichever of the problem's functions is asked.
func Compile(source string, parameters []Parameter, data Data) (sfpl.Problem, error) {
	g, values := expr.NewGraph(), map[string]syntax.Value{}
	problem, err := declare(g, values, parameters)
	if err != nil {
		return sfpl.Problem{}, fmt.Errorf("formula: %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		if values[name] != nil {
			return sfpl.Problem{}, fmt.Errorf("formula: %s is both a parameter and data: rename one", name)
		}
		if values[name], err = convert(g, data[name]); err != nil {
			return sfpl.Problem{}, fmt.Errorf("formula: data %q %w", name, err)
		}
	}
	cost, err := syntax.Parse(g, source, syntax.Scope{Values: values})
	if mistake := new(syntax.Error); errors.As(err, &mistake) {
		return sfpl.Problem{}, (*Error)(mistake)
	} else if err != nil {
		return sfpl.Problem{}, fmt.Errorf("formula: %w", err)
	}
	program, err := expr.Compile(len(problem.Bounds), cost)
	if err != nil {
		return sfpl.Problem{}, fmt.Errorf("formula: %w", err)
	}
	attach(&problem, program)
	return problem, nil
}

// declare adds the parameters to values, and returns their names and bounds.
func declare(g *expr.Graph, values map[string]syntax.Value, parameters []Parameter) (problem sfpl.Problem, err error) {
	if len(parameters) == 0 {
		return problem, errors.New("there are no parameters: give at least one")
	}
	for _, p := range parameters {
		switch {
		case !token.IsIdentifier(p.Name) || p.Name == "_":
			return problem, fmt.Errorf("%q cannot name a parameter: use letters, digits and _, and no keyword of Go", p.Name)
		case values[p.Name] != nil:
			return problem, fmt.Errorf("two parameters are named %s: rename one", p.Name)
		case p.Len < 0:
			return problem, fmt.Errorf("parameter %s has Len %d: give 0 for a scalar, or a vector's length", p.Name, p.Len)
		case max(p.Len, 1) > maxCoordinates-len(problem.Bounds):
			return problem, fmt.Errorf("parameter %s takes the coordinates past their limit of %d", p.Name, maxCoordinates)
		case p.Min > p.Max || math.IsNaN(p.Max-p.Min) || math.IsInf(p.Max-p.Min, 0):
			return problem, fmt.Errorf("parameter %s has the bounds [%g, %g]: give finite ones, with Min at most Max", p.Name, p.Min, p.Max)
		}
		inputs := make([]expr.Node, max(p.Len, 1))
		for i := range inputs {
			inputs[i] = g.Input(len(problem.Bounds))
			problem.Bounds = append(problem.Bounds, sfpl.Interval{Min: p.Min, Max: p.Max})
			problem.Names = append(problem.Names, fmt.Sprintf("%s[%d]", p.Name, i))
		}
		values[p.Name] = syntax.Vector(g, inputs)
		if p.Len == 0 {
			values[p.Name], problem.Names[len(problem.Names)-1] = inputs[0], p.Name
		}
	}
	return problem, nil
}

func convert(g *expr.Graph, value any) (syntax.Value, error) {
	switch v := value.(type) {
	case float64:
		return g.Const(v), nil
	case int:
		return g.Const(float64(v)), nil
	case []float64:
		return syntax.Column(g, v), nil
	case []int:
		column := make([]float64, len(v))
		for i, k := range v {
			column[i] = float64(k)
		}
		return syntax.Column(g, column), nil
	case [][]float64:
		for i, row := range v {
			if len(row) != len(v[0]) {
				return nil, fmt.Errorf("has %d values in row %d and %d in row 0: give rows of one length", len(row), i, len(v[0]))
			}
		}
		return syntax.Matrix(g, v), nil
	}
	return nil, fmt.Errorf("has the type %T: give a float64, an int, a []float64, an []int or a [][]float64", value)
}

// single is what one call for one point needs.
type single struct {
	machine       *expr.Machine
	cost          [1]float64
	points, grads [1][]float64
}

// attach sets the problem's functions.
func attach(problem *sfpl.Problem, program *expr.Program) {
	idle := &sync.Pool{New: func() any { return &single{machine: program.NewMachine()} }}
	problem.Cost = func(x []float64) float64 {
		s := idle.Get().(*single)
		defer idle.Put(s)
		s.points[0] = x
		s.machine.Costs(s.cost[:], s.points[:])
		return s.cost[0]
	}
	problem.Gradient = func(grad, x []float64) {
		s := idle.Get().(*single)
		defer idle.Put(s)
		s.points[0], s.grads[0] = x, grad
		s.machine.Gradients(s.cost[:], s.grads[:], s.points[:])
	}
	problem.NewBatch = func() func(costs []float64, points [][]float64) {
		return program.NewMachine().Costs
	}
	problem.NewAxis = func() func(costs, x []float64, axis int, values []float64) {
		return program.NewMachine().Along
	}
	problem.NewGradientBatch = func() func(costs []float64, grads, points [][]float64) {
		return program.NewMachine().Gradients
	}
}
