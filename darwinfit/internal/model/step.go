package model

import (
	"maps"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Population is the model of one population, with expressions for its
// parameters. Its state holds the variables, with each trait as it would be at
// the covariates' means, then each species' drift of growth if there is one, and
// then each species' previous ln density if the fitness function uses it.
type Population struct {
	*Layout
	g      *expr.Graph
	values map[Key]expr.Node
}

// Bind returns the population whose parameters are given in the order of Locals.
func (l *Layout) Bind(g *expr.Graph, locals []expr.Node) Population {
	p := Population{l, g, map[Key]expr.Node{}}
	for i, key := range l.Locals {
		p.values[key] = locals[i]
	}
	return p
}

func (p Population) get(kind Kind, a, b int) expr.Node {
	if v, ok := p.values[Key{kind, a, b}]; ok {
		return v
	}
	return p.g.Const(0)
}

// DriftState returns the index in the state of the i-th species' drift, or -1.
func (l *Layout) DriftState(i int) int {
	if !l.Drifting {
		return -1
	}
	return len(l.Variables) + i
}

// PreviousState returns the index of the i-th species' previous ln density, or -1.
func (l *Layout) PreviousState(i int) int {
	if l.Formula == nil || !l.Formula.delayed {
		return -1
	}
	return max(len(l.Variables), l.DriftState(len(l.Densities()))) + i
}

// StateSize returns the number of components of the state.
func (l *Layout) StateSize() int {
	n := len(l.Densities())
	return max(len(l.Variables), l.DriftState(n), l.PreviousState(n))
}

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
	// Shocks is a lower triangular factor of the process noise's covariance.
	Shocks [][]expr.Node
	// Sparse holds, for a density, the log fitness if there were no crowding.
	// For other components it is 0.
	Sparse []expr.Node
}

// Step returns the transition from a state, given the step's inputs.
func (p Population) Step(state, in []expr.Node) Transition {
	n, zero := len(state), p.g.Const(0)
	t := Transition{Forces: slices.Repeat([]expr.Node{zero}, n), Sparse: slices.Repeat([]expr.Node{zero}, n)}
	for i := range n {
		t.Response, t.Shocks = append(t.Response, slices.Repeat([]expr.Node{zero}, n)), append(t.Shocks, slices.Repeat([]expr.Node{zero}, n))
		t.Response[i][i] = p.g.Const(1)
	}
	// now holds the variables as selection meets them.
	now, _ := p.Measure(state, in)
	for i, density := range p.Densities() {
		if p.Removals {
			t.Forces[density] = logSurvival(in[p.RemovalInput(i)], state[density])
			now[density] = now[density].Add(t.Forces[density])
		}
	}
	for i, density := range p.Densities() {
		t.Forces[density] = t.Forces[density].Add(in[p.YearInput(density)])
		p.shock(&t, density)
		if drift := p.DriftState(i); drift >= 0 {
			t.Forces[density] = t.Forces[density].Add(state[drift])
			t.Forces[drift] = in[holdInput].Shift(-1).Mul(state[drift])
			t.Shocks[drift][drift] = p.get(Drift, density, 0).Sqrt().Mul(in[holdInput].Sqrt())
		}
		if previous := p.PreviousState(i); previous >= 0 {
			t.Forces[previous] = now[density].Sub(state[previous])
		}
		if p.Links.Regulation {
			p.regulate(&t, i, now, state, in)
		}
	}
	return t
}

// Remnant is the share of a population that outlives a removal of more than all of it.
const Remnant = 1e-3

// logSurvival returns ln(1 − removed/x). Where the removal nears or passes the
// whole population, a softplus leaves a remnant in place of a negative number.
func logSurvival(removed, logDensity expr.Node) expr.Node {
	const bend = 0.02
	share := removed.Mul(logDensity.Neg().Exp()).Neg().Shift(1 - Remnant)
	return expr.Where(removed.Equal(removed.Graph().Const(0)), removed, share.Scale(1/bend).Softplus().Scale(bend).Shift(Remnant).Log())
}

// regulate adds the growth of the i-th species, and selection on its traits.
func (p Population) regulate(t *Transition, i int, now, state, in []expr.Node) {
	density := p.Densities()[i]
	traits := p.Traits(density)
	means := now[density+1:][:len(traits)]
	growth, gradient := Select(p.g, means, p.fitness(i, now, state, in, selecting))
	if p.Links.TraitToDensity {
		t.Sparse[density] = p.fitness(i, now, state, in, uncrowded)(means)
	} else {
		growth = p.fitness(i, now, state, in, traitless)(means)
	}
	growth = growth.Add(p.driven(Growth, density, in))
	for _, other := range p.Densities() {
		growth = growth.Add(p.get(Interaction, density, other).Mul(now[other].Exp()))
	}
	t.Forces[density] = t.Forces[density].Add(growth)
	for j, a := range traits {
		t.Forces[a] = gradient[j]
		for _, b := range traits {
			t.Response[a][b] = p.values[Pair(a, b)]
		}
	}
}

// shock fills in the process noise of a species. Each trait shares a part of
// density's shock, which keeps the covariance positive definite.
func (p Population) shock(t *Transition, density int) {
	t.Shocks[density][density] = p.get(Process, density, 0).Sqrt()
	for _, trait := range p.Traits(density) {
		sd, rho := p.get(Process, trait, 0).Sqrt(), p.get(Correlation, trait, 0)
		t.Shocks[trait][density], t.Shocks[trait][trait] = sd.Mul(rho), sd.Mul(rho.Square().Neg().Shift(1).Sqrt())
	}
}

// Demography returns the variance that chance births and deaths add to a ln
// density which is expected to reach the given value. For x animals that is
// about their demographic variance over x (Lande, Engen and Sæther 2003). The 1
// added to x keeps it finite in an empty population.
func (p Population) Demography(density int, expected expr.Node) expr.Node {
	v := p.Variables[density]
	if !v.Counting.Few() {
		return p.g.Const(0)
	}
	return expected.Shift(p.Frame.Variables[density].Centre).Neg().Logistic().Scale(v.Demographic)
}

// driven returns the sum of a variable's effects of one kind, times their drivers.
func (p Population) driven(kind Kind, variable int, in []expr.Node) expr.Node {
	sum := p.g.Const(0)
	for j := range p.Drivers {
		sum = sum.Add(p.get(kind, variable, j).Mul(in[p.DriverInput(j)]))
	}
	return sum
}

// Optimum returns a trait's optimum at a step: μ + v·t + A·E.
func (p Population) Optimum(trait int, in []expr.Node) expr.Node {
	return p.get(Optimum, trait, 0).Add(p.get(Trend, trait, 0).Mul(in[p.DriverInput(TimeDriver)])).Add(p.driven(Shift, trait, in))
}

// Measure returns the expected measurement of each variable, Φ = Θ + B·E, and
// the variance of its error beyond any that is known.
func (p Population) Measure(state, in []expr.Node) (expected, variance []expr.Node) {
	for v := range p.Variables {
		expected, variance = append(expected, state[v].Add(p.driven(Plasticity, v, in))), append(variance, p.get(Observation, v, 0))
	}
	return expected, variance
}

// Expect is Measure with the shift of the traits that all sites share in a year.
// Their optimum shifts with them, so selection does not see it.
func (p Population) Expect(state, in []expr.Node) (expected, variance []expr.Node) {
	expected, variance = p.Measure(state, in)
	for v, variable := range p.Variables {
		if !variable.IsDensity() {
			expected[v] = expected[v].Add(in[p.YearInput(v)])
		}
	}
	return expected, variance
}

// Start returns the mean and covariance of a population's first state, given
// the first measurements and their known variances.
func (p Population) Start(first, known, in []expr.Node) (mean []expr.Node, covariance [][]expr.Node) {
	n, zero := p.StateSize(), p.g.Const(0)
	mean = slices.Repeat([]expr.Node{zero}, n)
	for range n {
		covariance = append(covariance, slices.Repeat([]expr.Node{zero}, n))
	}
	offset, variance := p.Expect(mean, in)
	for v := range p.Variables {
		mean[v], covariance[v][v] = first[v].Sub(offset[v]).Add(p.get(Start, v, 0)), known[v].Add(variance[v])
	}
	for i, density := range p.Densities() {
		if drift := p.DriftState(i); drift >= 0 {
			covariance[drift][drift] = p.get(Drift, density, 0).Mul(in[distanceInput])
		}
		if previous := p.PreviousState(i); previous >= 0 {
			// The step before the first is unknown, to within a typical change.
			mean[previous], covariance[previous][previous] = mean[density], p.g.Const(square(p.Frame.Variables[density].Change))
		}
	}
	return mean, covariance
}

// A variant is a version of the fitness function.
type variant int

const (
	selecting variant = iota // the one whose slope moves the traits
	uncrowded                // with no competition
	traitless                // with no effect of the traits
)

// fitness returns an individual's log fitness as a function of its traits.
func (p Population) fitness(i int, now, state, in []expr.Node, v variant) func(traits []expr.Node) expr.Node {
	density := p.Densities()[i]
	now, state = p.inHabitat(now, density, density, in), p.inHabitat(state, p.PreviousState(i), density, in)
	if p.Formula != nil {
		return func(traits []expr.Node) expr.Node {
			return p.Formula.evaluate(p.surroundings(i, now, state, in, v), traits)
		}
	}
	d := Darwinian{Values: p.symbols(density, in), Relative: p.Relative || !p.Links.TraitToDensity}
	switch v {
	case uncrowded:
		delete(d.Values, "c0")
	case traitless:
		maps.DeleteFunc(d.Values, func(name string, _ []expr.Node) bool { return name == "precision" || name == "kappa" })
	}
	return func(traits []expr.Node) expr.Node {
		return d.Evaluate(LogFitness, now[density], traits, now[density+1:][:len(traits)])
	}
}

// inHabitat returns a state whose ln density at the given index, if any, is
// measured against a habitat that grows or shrinks steadily: x·exp(−trend·t).
func (p Population) inHabitat(state []expr.Node, at, density int, in []expr.Node) []expr.Node {
	if state = slices.Clone(state); at >= 0 {
		state[at] = state[at].Sub(p.get(Habitat, density, 0).Mul(in[p.DriverInput(TimeDriver)]))
	}
	return state
}

// symbols returns a species' parameters by the names that fitness.go knows them by.
func (p Population) symbols(density int, in []expr.Node) map[string][]expr.Node {
	values := map[string][]expr.Node{}
	for _, key := range p.Locals {
		name, value := string(key.Kind), p.values[key]
		// Leaving out a c0 of 0 lets the density grow past what a float64 holds.
		if held, ok := p.HeldAt(p.At(key, 0)); p.Variables[key.A].Density != density || key.Kind == C0 && ok && held == 0 {
			continue
		}
		switch form := p.Slots[p.At(key, 0)].Form; {
		case key.Kind == Optimum:
			value = p.Optimum(key.A, in)
		case form == Logarithm:
			values["log_"+name], value = append(values["log_"+name], value), value.Exp()
		case form == Precision:
			name = "precision"
		}
		values[name] = append(values[name], value)
	}
	return values
}

// surroundings returns what a user's formula may refer to, in the data's units.
func (p Population) surroundings(i int, now, state, in []expr.Node, v variant) surroundings {
	natural := func(variable int, value expr.Node) expr.Node {
		return value.Scale(p.Frame.Variables[variable].Scale).Shift(p.Frame.Variables[variable].Centre)
	}
	density := p.Densities()[i]
	s := surroundings{census: p.Census, density: density, natural: natural,
		free: func(name string) expr.Node {
			return p.get(Free, density, slices.IndexFunc(p.Formula.free[density], func(f freeName) bool { return f.name == name }))
		},
		driver: func(covariate int) expr.Node {
			j := slices.IndexFunc(p.Drivers, func(d census.Driver) bool { return d == census.Driver{Covariate: covariate} })
			if j < 0 { // it stands only in another species' part of the formula
				return p.g.Const(0)
			}
			return in[p.DriverInput(j)].Scale(p.Frame.Drivers[j].Scale).Shift(p.Frame.Drivers[j].Centre)
		}}
	for variable, value := range now {
		if v == uncrowded && p.Variables[variable].IsDensity() {
			value = p.g.Const(math.Inf(-1))
		}
		s.means = append(s.means, natural(variable, value))
	}
	if s.previous = s.means[density]; v != uncrowded && p.PreviousState(i) >= 0 {
		s.previous = natural(density, state[p.PreviousState(i)])
	}
	return s
}
