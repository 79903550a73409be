package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fitness"
	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/text"
)

// readFitness reads the Spec's fitness function, and names the model.
func (b *builder) readFitness() (err error) {
	if b.spec.Fitness == "" {
		competition := map[bool]string{false: "fixed", true: "relative"}[b.spec.Relative]
		b.Title, b.Description = "Darwinian model", "the Darwinian population model of Kwessi, with "+competition+" competition,"
		return nil
	}
	if b.formula, err = fitness.Read(b.spec.Fitness, b.Census); err != nil {
		return err
	}
	b.Title, b.Description = "The formula's model", "the population model with log fitness "+b.formula.Source
	if n := b.formula.Named; n != nil {
		b.Title, b.Description = "The "+n.Title+" model", "the "+n.Title+" model with log fitness "+n.Source
	}
	return nil
}

// typedTerms are those of a named model, or of a user's own formula.
func (b *builder) typedTerms() []Term {
	f := b.formula
	if f == nil {
		return nil
	}
	var free []instance
	for _, density := range b.Densities() {
		for _, name := range f.Free[density] {
			free = append(free, instance{Key: Key{Variable: density, Symbol: name.Symbol}, site: AllSites})
		}
	}
	return []Term{
		{Name: "a fitness function", Delicate: true, link: Regulation, of: b.species(), Notes: b.formulaNotes(),
			adds: []addition{{to: logFitness, function: func(v view) expr.Node {
				return v.averaged(func(v view) expr.Node { return f.Evaluate(v.surroundings()) })
			}}}},
		{Name: "its parameters", link: Regulation, of: free,
			parameters: []parameter{{kind: Free, meaning: "parameter of the fitness function", describe: b.describeFree}}},
		// The step before the first is unknown, to within a typical change.
		{Name: "a delay", link: Regulation, of: when(f.Delayed, b.species()),
			state: &hiddenState{State: State{Name: "previous", Echo: true},
				change: `log_density - previous`, shock: `0`, start: `counted`, doubt: `typical_change * typical_change`}},
	}
}

// describeFree gives a parameter of a formula what its name and its prior imply.
func (b *builder) describeFree(s *Slot) {
	if b.formula.Named != nil {
		suggest(s, math.Exp(b.Frame.Variables[s.Variable].Centre))
		return
	}
	free := b.formula.Free[s.Variable]
	s.Size = free[slices.IndexFunc(free, func(n fitness.FreeName) bool { return n.Symbol == s.Symbol })].Size
	// Sites differ in the logarithm of their size, which must then be positive.
	prior := b.sourced(*s).Prior
	if strings.HasPrefix(prior.Family, "log") || b.pooled() && s.Size != 0 && prior.problem(false) == "" && prior.AtScore(-1, false) > 0 {
		s.Min = 0
	} else if b.pooled() {
		s.Size = 0
	}
}

// surroundings returns what a formula may refer to. The whole function moves with
// the optimum, and feels density against the habitat.
func (v view) surroundings() fitness.Surroundings {
	density := v.of.Variable
	natural := func(variable int, value expr.Node) expr.Node {
		moved := v.sum(peak, variable)
		if v.Classed() { // A typed rate says all that it depends on.
			moved = v.sum(unselected, variable).Neg()
		} else if variable == density {
			moved = v.sum(habitat, density)
		}
		unit := v.Frame.Variables[variable]
		if v.sparse && v.Variables[variable].IsDensity() {
			return value
		}
		return value.Sub(moved).Scale(unit.Scale).Shift(unit.Centre)
	}
	s := fitness.Surroundings{Census: v.Census, Density: density,
		Free: func(name string) expr.Node {
			return v.value(Key{Kind: Free, Variable: v.Senior(density), Symbol: name})
		},
		Driver: func(d census.Driver) expr.Node {
			j := slices.Index(v.Drivers, d)
			if j < 0 { // it stands only in another species' part of the formula
				return v.g.Const(0)
			}
			return v.in[v.DriverInput(j)].Scale(v.Frame.Drivers[j].Scale).Shift(v.Frame.Drivers[j].Centre)
		}}
	for variable := range v.Variables {
		s.Means, s.Own = append(s.Means, natural(variable, v.mean(variable))), append(s.Own, natural(variable, v.trait(variable)))
	}
	if v.Classed() {
		s.Total = v.total(density).Shift(v.TotalCentre(density))
	}
	if previous, ok := v.hidden("previous", density); ok && !v.sparse {
		s.Previous = natural(density, previous)
	}
	s.Previous = cmp.Or(s.Previous, s.Means[density])
	return s
}

// formulaNotes says what a fitness function leaves out that a user may take to be in it.
func (b *builder) formulaNotes() (notes []string) {
	var unused, unselected []string
	for v, variable := range b.Variables {
		if variable.IsDensity() || slices.Contains(b.formula.Selected, v) {
			continue
		} else if slices.Contains(b.formula.Used, v) {
			unselected = append(unselected, variable.Title())
		} else {
			unused = append(unused, variable.Title())
		}
	}
	if unused != nil {
		notes = append(notes, fmt.Sprintf("The fitness function does not use %s. Such a trait has no effect on growth and is not selected: "+
			"it only wanders, and its sigma means nothing.", text.Join(unused)))
	}
	if unselected != nil {
		notes = append(notes, fmt.Sprintf("The fitness function uses only the mean of %s. Selection acts on an individual's own trait, "+
			"so such a trait is not selected: write its name without mean() where that is meant.", text.Join(unselected)))
	}
	if b.formula.Named != nil && len(b.Densities()) > 1 {
		notes = append(notes, "A named model lets each species persist alone, and K is its capacity without the others. "+
			"For a predator that needs its prey, use the default model or a formula.")
	}
	return notes
}

// RateSymbol is the named models' strength of regulation.
const RateSymbol = "r"

// suggest gives a parameter of a named model its meaning and its default prior.
func suggest(s *Slot, meanDensity float64) {
	s.Min, s.Source, s.Size = 0, SuggestedPrior, 0
	switch s.Symbol {
	case RateSymbol:
		s.Meaning, s.Prior = "strength of regulation: about the log growth of a sparse population", Prior{"lognormal", 0.35, 1}
	case "K":
		s.Meaning, s.Prior, s.Size = "carrying capacity", Prior{"lognormal", meanDensity, 1}, 1
	case "theta":
		s.Meaning, s.Prior = "shape of competition: 1 is Ricker's, and near 0 Gompertz's", Prior{"lognormal", 1, 0.8}
	case "allee":
		s.Meaning, s.Prior = "density at which half of the animals fail to breed", Prior{"lognormal", 0.1 * meanDensity, 1.2}
	case "delay":
		s.Meaning, s.Prior = "strength of the regulation that acts a step late", Prior{"normal", 0, 0.6}
	}
}
