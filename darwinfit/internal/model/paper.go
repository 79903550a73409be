package model

import (
	"slices"
	"strconv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Paper returns a population of the paper's model with n traits, in any
// consistent units. value gives ln b0, c0, 1/w², κ, u, the optimum and Σ by their
// keys, in which the traits count from 1. With none for c0, nothing is crowded.
func Paper(g *expr.Graph, traits int, relative bool, value func(Key) expr.Node) Population {
	c := &census.Census{Variables: census.Variables{{Trait: -1}}, Exact: true}
	for i := range traits {
		c.Variables = append(c.Variables, census.Variable{Key: strconv.Itoa(i), Trait: i})
	}
	spec := Spec{Census: c, Relative: relative}
	if value(Key{Kind: C0}) == (expr.Node{}) {
		spec.Fixed = map[string]float64{string(C0): 0}
	}
	m, _ := Unfitted(spec)                // which refuses nothing so plain
	m.Slots[m.Shared(C0, 0)].Form = Plain // least squares may take it through 0
	locals := make([]expr.Node, len(m.Locals))
	for i, key := range m.Locals {
		if locals[i] = g.Const(0); m.Slots[m.At(key, 0)].Role == Biology {
			locals[i] = value(key)
		}
	}
	return m.Bind(g, locals)
}

// IsPaper reports that at rest the model is the paper's map of one species,
// if a variance among individuals is taken into its b0 and w.
func (m *Model) IsPaper() bool {
	shapes := func(p parameter) bool { return p.role == Biology && p.kind != Phenotype }
	return m.Has(B0, 0) && len(m.Densities()) == 1 && !m.Any(func(t Term) bool {
		return !t.Paper && slices.ContainsFunc(t.parameters, shapes) || slices.ContainsFunc(t.adds, func(a addition) bool { return a.to == unexpressed })
	})
}
