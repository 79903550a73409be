package model

import (
	"maps"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// SizeLike reports that a parameter sets a site's size, or its mean trait.
func (l *Layout) SizeLike(s Slot) bool { return l.SizePower(s) != 0 }

// SizePower is 1 for a parameter that rises with a site's size or mean trait, -1
// for one that falls with its size, and otherwise 0.
func (l *Layout) SizePower(s Slot) float64 {
	switch {
	case s.Kind == C0:
		return -1
	case s.Kind == Optimum:
		return 1
	case s.Kind == Free && (s.Positive() || !l.Pooled): // sites differ in its logarithm
		return l.Formula.free[s.A][s.B].size
	}
	return 0
}

// sizePower finds by trial whether one free name of a formula sets the scale of
// density: whether fitness stays as it is when density doubles, and that name
// doubles (1) or halves (-1).
func sizePower(fitness expr.Node, s surroundings, traits []expr.Node, free map[string]expr.Node, drivers map[int]expr.Node, name string) float64 {
	g := fitness.Graph()
	inputs := slices.Concat(s.means, traits, []expr.Node{s.previous})
	for _, other := range slices.Sorted(maps.Keys(free)) {
		inputs = append(inputs, free[other])
	}
	for _, covariate := range slices.Sorted(maps.Keys(drivers)) {
		inputs = append(inputs, drivers[covariate])
	}
	at := func(density, own float64) float64 {
		values := map[expr.Node]expr.Node{}
		for i, input := range inputs {
			_, unremarkable := math.Modf(float64(i+1) * math.Phi)
			values[input] = g.Const(unremarkable)
		}
		for _, logarithm := range []expr.Node{s.means[s.density], s.previous} {
			values[logarithm] = values[logarithm].Shift(math.Log(density))
		}
		values[free[name]] = values[free[name]].Scale(own)
		value, _ := g.Substitute([]expr.Node{fitness}, values)[0].Value()
		return value
	}
	same := func(a, b float64) bool { return math.Abs(a-b) < 1e-10 }
	for _, power := range []float64{1, -1} {
		if same(at(2, math.Pow(2, power)), at(1, 1)) && !same(at(2, 1), at(1, 1)) {
			return power
		}
	}
	return 0
}

// SharesSize reports that sites are partially pooled, but that nothing lets a
// species' sites differ in size.
func (l *Layout) SharesSize(density int) bool {
	return l.Pooled && !slices.ContainsFunc(l.Slots, func(s Slot) bool {
		return s.A == density && s.Site != AllSites && (s.Kind == C0 || s.Kind == B0 || s.Kind == Free)
	})
}
