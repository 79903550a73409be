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
// A formula may also declare its own parameters, so that a model stands in one
// text. [NewModel] reads such a text, and [Compile] is the short way for a cost
// on a box.
//
// docs/engine.md describes the language, its functions and its limits.
//
// # What is folded
//
// The compiler computes what the data fix once, takes what does not change out of
// loops, and shares common parts. It replaces these sums over rows by sufficient
// statistics:
//
//   - Functions of the parameters times functions of the data, as for a gamma, beta,
//     binomial or Poisson sample, become sums of the data alone.
//   - Weighted squares of a residual that is linear in such terms become the squared
//     length of R·c, where R is from the design's QR factorisation. Unlike XᵀX, that
//     keeps the digits of a small residual.
//   - Such squares with one more term, such as b*exp(c*x), on 256 rows or more, become
//     a few sums that depend only on that term's parameters. Where those would cancel
//     to fewer than about ten digits, the squares are summed as written.
//
// Rows are divided by up to three conditions, such as isnan(y), if that lets both sides
// fold. Squares with a random effect z[site] are not folded, nor are those whose rows
// times the square of their columns pass 10⁹. Folding uses Go's own arithmetic, which
// fuses multiplies and adds on arm64 and with GOAMD64=v3, so the last bits may differ
// between builds.
//
// # What is written out
//
// A loop stays a loop, however many rows it has. It is written out, with one copy of
// its body for each row, if it
//
//   - has at most 8 rows, or is inside a loop that stays one;
//   - has a break or a return, or solves a differential equation;
//   - carries more than 100 values in one variable, or sets elements of a large matrix;
//   - keeps each step of a recursion in a vector, as cumsum does too;
//   - gives a value that it carries to observe, to an _rng, or to a tail of a Student,
//     Cauchy, gamma, beta or count distribution;
//   - has at most 100 rows, and that lets a loop or a sum in it, over ten times as
//     long, stay a loop.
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

// Parameter is a name in a formula whose value is to be learned.
type Parameter struct {
	Name string

	// Len is the length of a vector, whose coordinates are named Name[0],
	// Name[1] and so on. It is 0 for a scalar.
	Len int

	// Min and Max bound each coordinate, and may be infinite. If they are equal,
	// they fix it. They may not both be 0, which is more often an oversight.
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
// coordinates are the parameters in the order of the list, and then any that the
// source declares with param or params. A mistake in the source gives an [*Error].
//
// The problem is safe on any number of workers. A point has one cost and one
// gradient, to the last bit, whichever of the problem's functions is asked.
func Compile(source string, parameters []Parameter, data Data) (sfpl.Problem, error) {
	m, err := read(source, parameters, data, true)
	if err != nil {
		return sfpl.Problem{}, err
	}
	return newProblem(m.Coordinates, m.Cost)
}

func read(source string, parameters []Parameter, data Data, costOnly bool) (*syntax.Model, error) {
	g, how := expr.NewGraph(), syntax.Reading{Values: map[string]syntax.Value{}, CostOnly: costOnly}
	for _, p := range parameters {
		if err := p.declare(g, &how); err != nil {
			return nil, fmt.Errorf("formula: %w", err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		if how.Values[name] != nil {
			return nil, fmt.Errorf("formula: %s is both a parameter and data: rename one", name)
		}
		value, err := convert(g, data[name])
		if err != nil {
			return nil, fmt.Errorf("formula: data %q %w", name, err)
		}
		how.Values[name] = value
	}
	m, err := syntax.Read(g, source, how)
	if mistake := new(syntax.Error); errors.As(err, &mistake) {
		return nil, (*Error)(mistake)
	} else if err != nil {
		return nil, fmt.Errorf("formula: %w", err)
	}
	if len(m.Coordinates) == 0 {
		return nil, errors.New("formula: there are no parameters: declare one, as in mu := param()")
	}
	return m, nil
}

// declare adds p to what the formula is read with.
func (p Parameter) declare(g *expr.Graph, how *syntax.Reading) error {
	switch {
	case !token.IsIdentifier(p.Name) || p.Name == "_":
		return fmt.Errorf("%q cannot name a parameter: use letters, digits and _, and no keyword of Go", p.Name)
	case how.Values[p.Name] != nil:
		return fmt.Errorf("two parameters are named %s: rename one", p.Name)
	case p.Len < 0:
		return fmt.Errorf("parameter %s has Len %d: give 0 for a scalar, or a vector's length", p.Name, p.Len)
	case max(p.Len, 1) > syntax.MaxCoordinates-len(how.Listed):
		return fmt.Errorf("parameter %s takes the coordinates past their limit of %d", p.Name, syntax.MaxCoordinates)
	case p.Min > p.Max || math.IsNaN(p.Max-p.Min):
		return fmt.Errorf("parameter %s has the bounds [%g, %g]: give numbers, with Min at most Max", p.Name, p.Min, p.Max)
	case p.Min == 0 && p.Max == 0:
		return fmt.Errorf("parameter %s has no bounds: to leave it free, give Min: math.Inf(-1) and Max: math.Inf(1); to fix it at 0, move it to the data", p.Name)
	}
	inputs := make([]expr.Node, max(p.Len, 1))
	for i := range inputs {
		name := p.Name
		if p.Len > 0 {
			name = fmt.Sprintf("%s[%d]", p.Name, i)
		}
		inputs[i] = g.Input(len(how.Listed))
		how.Listed = append(how.Listed, syntax.Coordinate{Name: name, Min: p.Min, Max: p.Max})
	}
	how.Values[p.Name] = inputs[0]
	if p.Len > 0 {
		how.Values[p.Name] = syntax.Vector(g, inputs)
	}
	return nil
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

func newProblem(coordinates []syntax.Coordinate, cost expr.Node) (problem sfpl.Problem, err error) {
	program, err := expr.Compile(len(coordinates), cost)
	if err != nil {
		return problem, fmt.Errorf("formula: %w", err)
	}
	for _, c := range coordinates {
		problem.Names, problem.Bounds = append(problem.Names, c.Name), append(problem.Bounds, sfpl.Interval{Min: c.Min, Max: c.Max})
	}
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
	return problem, nil
}
