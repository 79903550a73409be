// Package model declares a population model as one value.
//
// A [Model] is a list of terms. Each term brings its parameters and hidden
// states, and adds to the quantities from which step.go makes one step of a
// population. terms.go lists them all. The paper's model, a named one and a typed
// one differ only in their terms, and a rival is the same model less some.
//
// Only this package knows which [Spec] a model came from. The filter, the
// simulator, the equilibria and the findings read the value.
//
// With individuals, the built-in fitness has w² + P in place of w², and competition at
// the mean trait. A typed one is averaged at four Gauss–Hermite nodes along each trait.
package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fitness"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
)

// Model is a population model with its data. It does not change once it is built.
type Model struct {
	*census.Census
	// Variables holds those of the census, which are observed, and then any that is hidden.
	census.Variables
	// Frame holds the standard units.
	Frame units.Frame
	// Drivers holds time, at TimeDriver, and then each covariate at each lag in use.
	Drivers []census.Driver

	// Title names the model in a heading, and Description in a paper's methods.
	Title, Description string
	Terms              []Term
	// States holds a state for each variable, and then those that terms add.
	States []State
	// Slots arranges the parameters in a row. Locals lists those on which one
	// population's step depends.
	Slots  []Slot
	Locals []Key
	// Cycle lists the passages between classes. It is nil if there are none.
	Cycle []Passage
	// Expected is the set of default priors.
	Expected Expectations

	spec  Spec
	index map[place]int
	end   int // the Census's End
}

// TimeDriver is the index of time among the drivers.
const TimeDriver = 0

// State is one component of a population's state.
type State struct {
	// Name is that by which formulas know it. It is "" for a variable itself.
	Name string
	// Variable is the one that it belongs to.
	Variable int
	// Echo marks one that repeats its variable a step later, and so equals it at rest.
	Echo bool
	// Linear marks one that acts linearly, and only a step after its own shock.
	Linear bool
	// Part marks one that its variable's state includes.
	Part bool
}

type place struct {
	Key
	site int
}

// Measured counts the variables that are observed. They come first.
func (m *Model) Measured() int { return len(m.Census.Variables) }

// At returns the index of the slot that holds a parameter for a population:
// its own, or else the shared one. It is -1 if the model has no such parameter.
func (m *Model) At(key Key, site int) int {
	if at, ok := m.index[place{key, site}]; ok {
		return at
	} else if at, ok := m.index[place{key, AllSites}]; ok {
		return at
	}
	return -1
}

// Shared returns the index of the shared slot of a variable's parameter, or -1.
func (m *Model) Shared(kind Kind, variable int) int {
	return m.At(Key{Kind: kind, Variable: variable}, AllSites)
}

// Has reports that a variable has a parameter of the given kind.
func (m *Model) Has(kind Kind, variable int) bool { return m.Shared(kind, variable) >= 0 }

// YearAt returns the index of a variable's year effect at a calendar step, or -1.
func (m *Model) YearAt(variable, step int) int {
	return m.At(Key{Kind: Year, Variable: variable, Step: step}, AllSites)
}

// SpreadOf returns the index of the slot of one kind that says how sites differ in another, or -1.
func (m *Model) SpreadOf(kind Kind, shared int) int {
	return m.At(Key{Kind: kind, Variable: m.Slots[shared].Variable, Of: shared}, AllSites)
}

// Find returns the index of the slot of the given name, or -1.
func (m *Model) Find(name string) int {
	return slices.IndexFunc(m.Slots, func(s Slot) bool { return s.Name == name })
}

// SlotsWhere returns the indices of the slots that keep accepts.
func (m *Model) SlotsWhere(keep func(Slot) bool) (kept []int) {
	for at, s := range m.Slots {
		if keep(s) {
			kept = append(kept, at)
		}
	}
	return kept
}

// Free returns the slots that are estimated. Each has one coordinate of the sampler.
func (m *Model) Free() []int {
	return m.SlotsWhere(func(s Slot) bool { return !s.Held() && s.Source != Derived })
}

// LocalSlots returns the slots that hold Locals for one population.
func (m *Model) LocalSlots(site int) []int {
	slots := make([]int, len(m.Locals))
	for i, key := range m.Locals {
		slots[i] = m.At(key, site)
	}
	return slots
}

// HeldAt returns the value of a slot in the data's units, if there is one and it is fixed.
func (m *Model) HeldAt(at int) (float64, bool) {
	if at < 0 {
		return 0, false
	}
	return m.Slots[at].Value, m.Slots[at].Held()
}

// NamedAt reports that there is such a slot, and that it was given a value or a prior.
func (m *Model) NamedAt(at int) bool { return at >= 0 && m.Slots[at].Named() }

// Value returns a slot of a row in the data's units. A fixed one keeps every digit.
func (m *Model) Value(row []float64, at int) float64 {
	if v, ok := m.HeldAt(at); ok {
		return v
	}
	return m.Slots[at].Natural(row[at])
}

// Column returns one slot of every row, in the data's units.
func (m *Model) Column(rows [][]float64, at int) []float64 {
	values, s := make([]float64, len(rows)), m.Slots[at]
	for i, row := range rows {
		values[i] = s.Natural(row[at])
	}
	return values
}

// Any reports that some term satisfies f.
func (m *Model) Any(f func(Term) bool) bool { return slices.ContainsFunc(m.Terms, f) }

// Curved reports that the filter must allow for the curvature of the step. Classes
// are all measured, which leaves it little to do, and it would take half their time.
func (m *Model) Curved() bool { return !m.Classed() }

// Delicate reports that some term is.
func (m *Model) Delicate() bool { return m.Any(func(t Term) bool { return t.Delicate }) }

// Links returns those that run through some term whose strength is not fixed at 0.
func (m *Model) Links() (links Link) {
	for _, t := range m.Terms {
		if slices.ContainsFunc(t.of, func(in instance) bool { return !m.idle(t, in) }) {
			links |= t.link
		}
	}
	return links &^ m.spec.Cut
}

// idle reports that one instance of a term has its first parameter fixed at 0.
func (m *Model) idle(t Term, in instance) bool {
	if len(t.parameters) == 0 {
		return false
	}
	v, held := m.HeldAt(m.At(in.key(t.parameters[0].kind), AllSites))
	return held && v == 0
}

// Known reports that the data give the whole state at every step, and that the
// steps of populations share nothing but their parameters.
func (m *Model) Known() bool {
	return m.Exactly() && len(m.States) == len(m.Variables) && !m.Has(YearSD, 0) && !m.Chancy()
}

// Exactly reports that the data give every variable at every step.
func (m *Model) Exactly() bool { return m.Complete() && m.Measured() == len(m.Variables) }

// Mirrored reports that the data cannot tell a trait from its negative, so that
// the sign of its kappa is a convention.
func (m *Model) Mirrored(trait int) bool {
	named := func(s Slot) bool { return s.Variable == trait && (s.Kind == Start || s.Kind == Kappa) && s.Named() }
	u, fixedU := m.HeldAt(m.Shared(U, trait))
	optimum, fixedOptimum := m.HeldAt(m.Shared(Optimum, trait))
	return trait >= m.Measured() && !slices.ContainsFunc(m.Slots, named) && fixedU && fixedOptimum && u == optimum
}

// Relative reports that crowding is the same whatever the mean traits.
func (m *Model) Relative() bool { return m.spec.Relative || m.spec.Cut&TraitToDensity != 0 }

// KnownNoise returns a variable's typical known variance, in standard units.
func (m *Model) KnownNoise(variable int) float64 {
	return m.Frame.Variables[variable].Variance(m.Variables[variable].TypicalNoise)
}

// InDataUnits converts a log density of all the data from standard units.
func (m *Model) InDataUnits(logDensity float64) float64 {
	for _, p := range m.Populations {
		for _, row := range p.Values[1:] {
			logDensity += m.LogJacobian(row)
		}
	}
	return logDensity
}

// LogJacobian is what the log density of one row gains in the data's units.
func (m *Model) LogJacobian(row []float64) (sum float64) {
	for v, value := range row {
		if !math.IsNaN(value) {
			sum -= math.Log(m.Frame.Variables[v].Scale)
		}
	}
	return sum
}

// Natural converts a variable from standard units to a density or a trait.
func (m *Model) Natural(variable int, v float64) float64 {
	v = m.Frame.Variables[variable].Natural(v)
	if m.Variables[variable].IsDensity() {
		return min(math.Exp(v), math.MaxFloat64)
	}
	return v
}

// NaturalEstimate is Natural for an estimate.
func (m *Model) NaturalEstimate(variable int, e draws.Estimate) draws.Estimate {
	return e.Map(func(v float64) float64 { return m.Natural(variable, v) })
}

// Passage is one entry of a life cycle: a way in which one class gives rise to another.
type Passage struct {
	// From and To are the densities of the two classes.
	From, To int
	// Birth reports that those who arrive are offspring.
	Birth bool
	// formula is the rate, or nil for the usual one.
	formula *fitness.Formula
}

// Key is that of the passage's rate at the series' means. One with a formula has no such parameter.
func (p Passage) Key() Key {
	if p.Birth {
		return Key{Kind: Fecundity, Variable: p.From, Other: p.To}
	}
	return Key{Kind: ClassSurvival, Variable: p.From, Other: p.To}
}

func (p Passage) typed() bool { return p.formula != nil }

// typedRates joins what the formulas of the life cycle depend on. It is nil if there are none.
func (m *Model) typedRates() *fitness.Formula {
	var all *fitness.Formula
	for _, p := range m.Cycle {
		if p.typed() {
			all = cmp.Or(all, &fitness.Formula{})
			all.Drivers = append(all.Drivers, p.formula.Drivers...)
		}
	}
	return all
}

// SteadyLag reports that a trait's optimum is taken to move with the trends of its
// classes. Those then include the response to selection at the means, from which means cannot part them.
func (m *Model) SteadyLag(trait int) bool {
	return m.Has(ClassTrend, trait) && m.Has(Lasting, trait) && !m.Has(Trend, trait)
}

// toSenior converts a trait's standard units to those that it has in the last class.
func (m *Model) toSenior(trait int) float64 {
	return m.Frame.Variables[trait].Scale / m.Frame.Variables[m.Senior(trait)].Scale
}

// TotalCentre returns the log of a species' mean density, over all its classes.
func (m *Model) TotalCentre(variable int) float64 {
	var centres []float64
	for _, class := range m.Classes(variable) {
		centres = append(centres, m.Frame.Variables[class].Centre)
	}
	return floats.LogSumExp(centres)
}
