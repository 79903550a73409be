package model

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Transition is one step of a population:
//
//	state′ = state + Response·Forces + Shocks·ε
//
// with ε independent and standard normal. Response does not depend on the state.
type Transition struct {
	// Forces holds log growth for a density, and the selection gradient for a trait.
	Forces []expr.Node
	// Response is the identity, but for Σ among each species' traits.
	Response [][]expr.Node
	// Shocks is a factor of the process noise's covariance.
	Shocks [][]expr.Node
	// Sparse holds, for a density, the log fitness if there were no crowding.
	// For other components, and for classes, it is 0.
	Sparse []expr.Node
}

// Next returns the state that follows one, without noise.
func (t Transition) Next(state []expr.Node) []expr.Node {
	next := Respond(t.Response, t.Forces)
	for i, change := range next {
		next[i] = state[i].Add(change)
	}
	return next
}

// Step returns the transition from a state, given the step's inputs.
func (p Population) Step(state, in []expr.Node) Transition {
	n, s := len(state), p.scene(state, in)
	t := Transition{Forces: p.Zeros(n), Sparse: p.Zeros(n)}
	for i := range n {
		t.Response, t.Shocks = append(t.Response, p.Zeros(n)), append(t.Shocks, p.Zeros(n))
		t.Response[i][i] = p.g.Const(1)
	}
	for _, density := range p.Densities() {
		t.Forces[density] = s.sum(harvest, density).Add(s.sum(gain, density)).Add(s.arrivals(density))
		// A class shares a part of the last one's shock, and each trait a part of its
		// density's, which keeps the covariance positive definite.
		share := func(v int, of []expr.Node) (unit []expr.Node) {
			rho := s.sum(together, v)
			for _, part := range of {
				unit = append(unit, part.Mul(rho))
			}
			unit[v] = rho.Square().Neg().Shift(1).Sqrt()
			for k, part := range unit {
				t.Shocks[v][k] = s.sum(shock, v).Mul(part)
			}
			return unit
		}
		last := p.Zeros(n)
		last[p.Senior(density)] = p.g.Const(1)
		own := share(density, last)
		for _, trait := range p.Traits(density) {
			share(trait, own)
		}
	}
	for _, senior := range p.Seniors() {
		s.addSelection(t, senior)
		if !p.Classed() {
			t.Sparse[senior] = s.with(nil, true).growth(senior)
		}
	}
	s.eachHidden(func(at int, v view, h *hiddenState) {
		t.Forces[at] = v.parse(h.change)
		shocked := at
		if h.Part {
			shocked = v.of.Variable
			t.Shocks[at], t.Response[shocked][at] = slices.Clone(t.Shocks[shocked]), p.g.Const(1)
		}
		t.Shocks[shocked][at] = v.parse(h.shock)
	})
	return t
}

// births returns a species' log fitness without its survivors.
func (s *scene) births(density int) expr.Node { return s.sum(logFitness, density) }

// selection returns a measure of a species' fitness at the mean traits, and its gradient there.
func (s *scene) selection(density int, of func(*scene, int) expr.Node) (growth expr.Node, gradient []expr.Node) {
	traits := s.Traits(density)
	means := make([]expr.Node, len(traits))
	for i, trait := range traits {
		means[i] = s.mean(trait)
	}
	return Select(s.g, means, func(values []expr.Node) expr.Node {
		own := map[int]expr.Node{}
		for i, trait := range traits {
			own[trait] = values[i]
		}
		return of(s.with(own, s.sparse), density)
	})
}

// eachHidden visits the states that terms have added.
func (s *scene) eachHidden(visit func(at int, v view, h *hiddenState)) {
	for i := range s.Terms {
		t := &s.Terms[i]
		for j := 0; t.state != nil && j < len(t.of); j++ {
			state := t.state.State
			state.Variable = t.of[j].Variable
			visit(slices.Index(s.States, state), view{s, t, t.of[j]}, t.state)
		}
	}
}

// Remnant is the share of a population that outlives a removal of more than all of it.
const Remnant = 1e-3

// logSurvival returns ln(1 − removed/x). Where the removal nears or passes the
// whole population, a softplus leaves a remnant in place of a negative number.
func logSurvival(v view) expr.Node {
	const bend = 0.02
	removed := v.in[v.RemovalInput(slices.Index(v.Densities(), v.of.Variable))]
	share := removed.Mul(v.value(Key{Kind: Index}).Sub(v.symbol("counted")).Exp()).Neg().Shift(1 - Remnant)
	return expr.Where(removed.Not(), removed, share.Scale(1/bend).Softplus().Scale(bend).Shift(Remnant).Log())
}

// Demography returns the variance that chance births and deaths add to a ln
// density which is expected to reach the given value. For x animals that is
// about their demographic variance over x (Lande, Engen and Sæther 2003). The 1
// added to x keeps it finite in an empty population.
func (p Population) Demography(density int, expected expr.Node) expr.Node {
	v := p.Variables[density]
	if v.Counting != census.Whole {
		return p.g.Const(0)
	}
	return expected.Shift(p.Frame.Variables[density].Centre).Neg().Logistic().Scale(v.Demographic)
}

// Measure returns each variable as it truly is, Φ = Θ + B·E, and the
// variance of its measurement beyond any that is known.
func (p Population) Measure(state, in []expr.Node) (expected, variance []expr.Node) {
	s := p.scene(state, in)
	for v := range p.Variables {
		expected, variance = append(expected, state[v].Add(s.sum(plastic, v)).Add(s.sum(unselected, v))), append(variance, s.sum(blur, v))
	}
	return expected, variance
}

// Expect is Measure with the passing shifts that are seen but not selected.
func (p Population) Expect(state, in []expr.Node) (expected, variance []expr.Node) {
	expected, variance = p.Measure(state, in)
	s := p.scene(state, in)
	for v := range expected {
		expected[v] = expected[v].Add(s.sum(passing, v))
	}
	return expected, variance
}

// Start returns the mean and covariance of a population's first state, given
// the first measurements and their known variances.
func (p Population) Start(first, known, in []expr.Node) (mean []expr.Node, covariance [][]expr.Node) {
	mean = p.Zeros(len(p.States))
	for range p.States {
		covariance = append(covariance, p.Zeros(len(p.States)))
	}
	offset, variance := p.Expect(mean, in)
	s := p.scene(mean, in)
	for v := range p.Variables {
		mean[v], covariance[v][v] = first[v].Sub(offset[v]).Add(s.sum(origin, v)), known[v].Add(variance[v])
	}
	s.eachHidden(func(at int, v view, h *hiddenState) {
		mean[at], covariance[at][at] = v.parse(h.start), v.parse(h.doubt)
	})
	return mean, covariance
}

// Crowding returns a species' competitive load z, and what its mean traits take off ln z.
func (p Population) Crowding(density int, state, in []expr.Node) (z, relief expr.Node) {
	s := p.scene(state, in)
	return s.sum(load, density), s.sum(advantage, density)
}

// Lags returns, by variable, each trait's optimum less its mean, and 0 for a
// density. The optimum is where a sparse population's fitness peaks. It is NaN
// where Newton's method finds no peak. A quadratic takes one step.
func (p Population) Lags(state, in []expr.Node) []expr.Node {
	const steps, tolerance = 8, 1e-4
	lags := p.Zeros(len(p.Variables))
	for _, density := range p.Densities() {
		traits := p.Traits(density)
		if traits == nil {
			continue
		}
		at, by := slices.Clone(state), make([]expr.Node, len(traits))
		for i, trait := range traits {
			by[i] = p.g.Variable()
			at[trait] = at[trait].Add(by[i])
		}
		_, slopes := p.scene(at, in).with(nil, true).selection(density, (*scene).births)
		moves, quadratic := make([]expr.Node, len(traits)), true
		for i, slope := range slopes {
			curvature := p.g.Derivative(slope, by[i])
			moves[i] = expr.Where(curvature.Less(p.g.Const(0)), slope.Div(curvature).Neg(), p.g.Const(math.NaN()))
			for j := range by {
				quadratic = quadratic && !curvature.DependsOn(by[j]) && (i == j || !slope.DependsOn(by[j]))
			}
		}
		for step := 0; step < steps && (step == 0 || !quadratic); step++ {
			so := map[expr.Node]expr.Node{}
			for i, trait := range traits {
				so[by[i]] = lags[trait]
			}
			for i, move := range p.g.Substitute(moves, so) {
				if step == steps-1 {
					move = expr.Where(move.Abs().Less(p.g.Const(tolerance)), move, p.g.Const(math.NaN()))
				}
				lags[traits[i]] = lags[traits[i]].Add(move)
			}
		}
	}
	return lags
}

// Moving reports that a trait's optimum can move away from it: that time or a
// covariate changes the selection on it.
func (m *Model) Moving(trait int) bool {
	g := expr.NewGraph()
	fresh := func(n int) (nodes []expr.Node) {
		for range n {
			nodes = append(nodes, g.Variable())
		}
		return nodes
	}
	p, state, in := m.Bind(g, fresh(len(m.Locals))), fresh(len(m.States)), fresh(m.InputCount())
	density := m.Variables[trait].Density
	_, slopes := p.scene(state, in).with(nil, true).selection(density, (*scene).births)
	return slices.ContainsFunc(in[m.DriverInput(0):][:len(m.Drivers)], slopes[slices.Index(m.Traits(density), trait)].DependsOn)
}
