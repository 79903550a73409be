package model

import (
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// Select returns an individual's log fitness at the mean traits, and the
// selection gradient g = ∂ln G/∂φ there (Lande 1976). Only the individual's own
// traits vary in that derivative: the population's means are held still.
func Select(g *expr.Graph, means []expr.Node, fitness func(traits []expr.Node) expr.Node) (growth expr.Node, gradient []expr.Node) {
	traits, atMeans := make([]expr.Node, len(means)), map[expr.Node]expr.Node{}
	for i, mean := range means {
		traits[i] = g.Variable()
		atMeans[traits[i]] = mean
	}
	forces := []expr.Node{fitness(traits)}
	for _, trait := range traits {
		forces = append(forces, g.Derivative(forces[0], trait))
	}
	forces = g.Substitute(forces, atMeans)
	return forces[0], forces[1:]
}

// Respond returns the response to selection, ΔΘ = Σ·g (Lande 1979).
func Respond(sigma [][]expr.Node, gradient []expr.Node) []expr.Node {
	response := make([]expr.Node, len(sigma))
	for i, row := range sigma {
		response[i] = Dot(row, gradient)
	}
	return response
}

// Dot returns Σᵢ xᵢyᵢ. There must be at least one term.
func Dot(x, y []expr.Node) expr.Node {
	sum := x[0].Mul(y[0])
	for i := 1; i < len(x); i++ {
		sum = sum.Add(x[i].Mul(y[i]))
	}
	return sum
}

// Differentiate returns the Jacobian of f at a point: row i holds the
// derivatives of its i-th value.
func Differentiate(at []expr.Node, f func([]expr.Node) []expr.Node) [][]expr.Node {
	g := at[0].Graph()
	variables, back := make([]expr.Node, len(at)), map[expr.Node]expr.Node{}
	for i, value := range at {
		variables[i] = g.Variable()
		back[variables[i]] = value
	}
	var slopes []expr.Node
	for _, value := range f(variables) {
		for _, by := range variables {
			slopes = append(slopes, g.Derivative(value, by))
		}
	}
	return slices.Collect(slices.Chunk(g.Substitute(slopes, back), len(at)))
}

// MustCompile compiles expressions that darwinfit built, where a failure is a bug.
func MustCompile(inputs int, outputs ...expr.Node) *expr.Program {
	code, err := expr.Compile(inputs, outputs...)
	if err != nil {
		panic("darwinfit: the model cannot be compiled: " + err.Error())
	}
	return code
}

// flow is an element of a projection matrix, factor·exp(log). Each part is left in the form in which it arises.
type flow struct {
	Passage
	log, factor expr.Node
}

func (f flow) value() expr.Node { return f.log.Exp().Mul(f.factor) }

// logSum returns the logarithm of the sum of some flows.
func logSum(flows []flow) expr.Node {
	if len(flows) == 1 {
		return flows[0].log.Add(flows[0].factor.Log())
	}
	sum := flows[0].value()
	for _, f := range flows[1:] {
		sum = sum.Add(f.value())
	}
	return sum.Log()
}
