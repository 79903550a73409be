package model

import (
	"math"

	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/syntax"
)

// Darwinian is the fitness function of fitness.go, with expressions for its
// parameters. They may be in any consistent units.
type Darwinian struct {
	// Values holds each parameter by its name in the formulas: one value, or
	// one for each trait. One that is absent is 0, and theta is 1.
	Values map[string][]expr.Node
	// Relative measures competition against the mean traits, in place of u.
	Relative bool
}

// Evaluate returns one of the formulas of fitness.go for an individual with
// the given traits, in a population of the given ln density and mean traits.
func (d Darwinian) Evaluate(formula string, logDensity expr.Node, traits, means []expr.Node) expr.Node {
	g := logDensity.Graph()
	var evaluate func(formula string, trait int) expr.Node
	sum := func(formula string) expr.Node {
		total := g.Const(0)
		for i := range traits {
			total = total.Add(evaluate(formula, i))
		}
		return total
	}
	evaluate = func(formula string, trait int) expr.Node {
		node, err := syntax.Parse(g, formula, syntax.Scope{Call: densityCalls(logDensity, nil), Name: func(name string) (expr.Node, error) {
			switch values := d.Values[name]; {
			case name == "energy":
				return evaluate(Energy, 0), nil
			case name == "load":
				return evaluate(Load, 0), nil
			case name == "mismatch":
				return sum(mismatch), nil
			case name == "advantage":
				return sum(advantage), nil
			case name == "density":
				return logDensity.Exp(), nil
			case name == "trait":
				return traits[trait], nil
			case name == "u" && d.Relative:
				return means[trait], nil
			case values != nil:
				return values[min(trait, len(values)-1)], nil
			case name == "theta":
				return g.Const(1), nil
			}
			return g.Const(0), nil
		}})
		if err != nil {
			panic("model: fitness.go has a fault: " + err.Error())
		}
		return node
	}
	return evaluate(formula, 0)
}

// Select returns log growth and the selection gradient at a state, which is ln
// density and then the mean traits.
func (d Darwinian) Select(state []expr.Node) (growth expr.Node, gradient []expr.Node) {
	return Select(state[0].Graph(), state[1:], func(traits []expr.Node) expr.Node {
		return d.Evaluate(LogFitness, state[0], traits, state[1:])
	})
}

// Next returns the state that follows one, without noise.
func (d Darwinian) Next(state []expr.Node, sigma [][]expr.Node) []expr.Node {
	growth, gradient := d.Select(state)
	next := append([]expr.Node{growth}, Respond(sigma, gradient)...)
	for i, value := range state {
		next[i] = value.Add(next[i])
	}
	return next
}

// densityCalls takes the logarithm and powers of density from ln density
// itself, which cannot underflow. value, if given, returns an exponent by name.
func densityCalls(logDensity expr.Node, value func(string) (expr.Node, error)) func(string, []string) (expr.Node, bool, error) {
	return func(function string, args []string) (expr.Node, bool, error) {
		switch {
		case len(args) == 0 || args[0] != "density":
		case function == "log" && len(args) == 1:
			return logDensity, true, nil
		case function == "pow" && len(args) == 2 && value != nil:
			if y, ok := logDensity.Value(); ok && math.IsInf(y, -1) {
				return logDensity.Exp(), true, nil
			}
			exponent, err := value(args[1])
			if err != nil {
				return expr.Node{}, false, err
			}
			return exponent.Mul(logDensity).Exp(), true, nil
		}
		return expr.Node{}, false, nil
	}
}
