package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/syntax"
)

// Population is the model of one population, with expressions for its parameters.
type Population struct {
	*Model
	g      *expr.Graph
	values map[Key]expr.Node
}

// Bind returns the population whose parameters are given in the order of Locals.
func (m *Model) Bind(g *expr.Graph, locals []expr.Node) Population {
	p := Population{m, g, map[Key]expr.Node{}}
	for i, key := range m.Locals {
		p.values[key] = locals[i]
	}
	return p
}

// value returns a parameter as a row holds it, or 0 if the model has none.
func (p Population) value(key Key) expr.Node { return cmp.Or(p.values[key], p.g.Const(0)) }

// Zeros returns n zeros: the state or the inputs at the means of the data.
func (p Population) Zeros(n int) []expr.Node { return slices.Repeat([]expr.Node{p.g.Const(0)}, n) }

// scene is a population at one step, as one individual meets it.
type scene struct {
	Population
	state, in []expr.Node
	// own holds the individual's traits, by variable. The others are at their means.
	own map[int]expr.Node
	// sparse takes all crowding away.
	sparse bool
	// forced puts the trends and the weather into the rates between classes.
	forced bool
	// individual takes fitness as one individual has it, and not as the mean of all.
	individual bool

	sums map[sumKey]expr.Node
}

type sumKey struct {
	quantity
	variable int
}

func (p Population) scene(state, in []expr.Node) *scene {
	return &scene{Population: p, state: state, in: in, sums: map[sumKey]expr.Node{}}
}

// with returns the scene for another individual.
func (s *scene) with(own map[int]expr.Node, sparse bool) *scene {
	other := s.scene(s.state, s.in)
	other.own, other.sparse, other.individual = own, sparse, s.individual
	return other
}

// sum returns a quantity of a variable, or of its species.
func (s *scene) sum(q quantity, variable int) expr.Node {
	owner := func(v int) int {
		if q.ofSpecies() {
			return s.Variables[v].Density
		}
		return v
	}
	key := sumKey{q, owner(variable)}
	if total, known := s.sums[key]; known || s.sparse && q == load {
		return cmp.Or(total, s.g.Const(0))
	}
	total := s.g.Const(0)
	for i := range s.Terms {
		t := &s.Terms[i]
		for _, a := range t.adds {
			for _, in := range t.of {
				// Of a term that has an instance for each site, the first stands for the population at hand.
				if a.to != q || in.site > 0 || t.vanishes && s.idle(*t, in) {
					continue
				}
				// What holds for a whole species holds for each class, with that class's traits.
				if q.ofSpecies() && s.Classed() && in.class == "" {
					in.class = s.Variables[variable].Class
				} else if owner(in.Variable) != key.variable {
					continue
				}
				part := view{s, t, in}.evaluate(a)
				if t.soft {
					part = part.Sub(view{s.with(nil, s.sparse), t, in}.evaluate(a))
				}
				total = total.Add(part)
			}
		}
	}
	s.sums[key] = total
	return total
}

// mean returns a variable as selection meets it: a trait with its plasticity,
// or ln density after any removals.
func (s *scene) mean(variable int) expr.Node {
	switch {
	case s.Variables[variable].IsTrait():
		return s.state[variable].Add(s.sum(plastic, variable))
	case s.sparse:
		return s.g.Const(math.Inf(-1))
	}
	return s.state[variable].Add(s.sum(harvest, variable))
}

// trait returns the individual's own value of one.
func (s *scene) trait(variable int) expr.Node {
	if own, ok := s.own[variable]; ok {
		return own
	}
	return s.mean(variable)
}

// variance returns that of a trait among the individuals whose fitness is meant.
func (s *scene) variance(trait int) expr.Node {
	if s.individual {
		return s.g.Const(0)
	}
	return s.sum(spread, s.Senior(trait)).Scale(math.Pow(s.toSenior(trait), -2))
}

// growth returns a species' log growth by births and survival, ln(s + F).
func (s *scene) growth(density int) expr.Node {
	births, survivors := s.sum(logFitness, density), s.sum(survival, density)
	if value, constant := survivors.Value(); constant && value == 0 {
		return births
	}
	return survivors.Add(births.Exp()).Log()
}

// hidden returns one of a variable's hidden states, and whether it has it.
func (s *scene) hidden(name string, variable int) (expr.Node, bool) {
	if at := slices.IndexFunc(s.States, func(state State) bool { return state.Name == name && state.Variable == variable }); at >= 0 {
		return s.state[at], true
	}
	return expr.Node{}, false
}

// view is a scene as one instance of a term sees it.
type view struct {
	*scene
	term *Term
	of   instance
}

func (v view) evaluate(a addition) expr.Node {
	if a.function != nil {
		return a.function(v)
	}
	return v.parse(a.formula)
}

func (v view) parse(formula string) expr.Node {
	node, err := syntax.Parse(v.g, formula, syntax.Scope{Name: func(name string) (expr.Node, error) { return v.symbol(name), nil }})
	if err != nil {
		panic("model: the term " + v.term.Name + " has a fault: " + err.Error())
	}
	return node
}

// symbol returns what a name means in a term's formula, in standard units: one
// of the term's parameters, a hidden state, something of the scene, or a quantity.
func (v view) symbol(name string) expr.Node {
	own := v.of.Variable
	for _, p := range v.term.parameters {
		if key := v.of.key(p.kind); name == p.held {
			return v.value(key)
		} else if name == cmp.Or(p.name, string(p.kind)) {
			return v.unpacked(key)
		}
	}
	if state, ok := v.hidden(name, own); ok {
		return state
	}
	switch name {
	case "trait":
		trait := v.inClass()
		return v.trait(trait).Scale(v.toSenior(trait))
	case "variance":
		return v.variance(own)
	case "log_density":
		return v.total(own)
	case "other_density":
		return v.mean(v.of.Other).Exp()
	case "counted": // the variable before plasticity or removals
		return v.state[own]
	case "typical_change":
		return v.g.Const(v.Frame.Variables[own].Change)
	case "time":
		return v.in[v.DriverInput(TimeDriver)]
	case "driver":
		return v.in[v.DriverInput(v.of.Driver)]
	case "year":
		return v.in[v.YearInput(own)]
	case "hold":
		return v.in[holdInput]
	case "ahead":
		return v.in[aheadInput]
	case "fortune":
		return v.in[FortuneInput]
	case "distance":
		return v.in[distanceInput]
	}
	if !slices.Contains(quantities(), quantity(name)) {
		panic("model: the term " + v.term.Name + " uses the unknown name " + name)
	}
	if quantity(name).ofSpecies() {
		own = v.inClass()
	}
	return v.sum(quantity(name), own)
}

// inClass returns the instance's variable in the class at hand, or as it is if that class lacks it.
func (v view) inClass() int {
	for _, class := range v.Classes(v.of.Variable) {
		if own := v.InClass(v.of.Variable, class); v.Classed() && v.Variables[class].Class == v.of.class && own >= 0 {
			return own
		}
	}
	return v.of.Variable
}

// unpacked returns a parameter in its own form, and not in that which a row holds.
func (p Population) unpacked(key Key) expr.Node {
	at, held := p.At(key, 0), p.value(key)
	if at < 0 {
		return held
	}
	switch p.Slots[at].Form {
	case Logarithm:
		return held.Exp()
	case Precision:
		return held.Sqrt().Inverse()
	case Variance:
		return held.Sqrt()
	}
	return held
}

// inherited returns the part Θ of a trait that its classes share, in one's standard
// units. It is 0 unless the last class keeps Θ apart from its passing deviation.
func (s *scene) inherited(trait int) expr.Node {
	deviation, ok := s.hidden("deviation", s.Senior(trait))
	if !ok {
		return s.g.Const(0)
	}
	return s.state[s.Senior(trait)].Sub(deviation).Scale(1 / s.toSenior(trait))
}

// total returns the log of a species' density over all its classes, less its TotalCentre.
func (s *scene) total(variable int) expr.Node {
	var flows []flow
	for _, class := range s.Classes(variable) {
		flows = append(flows, flow{log: s.mean(class), factor: s.g.Const(math.Exp(s.Frame.Variables[class].Centre - s.TotalCentre(variable)))})
	}
	return logSum(flows)
}
