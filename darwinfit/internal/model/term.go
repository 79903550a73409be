package model

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Term is one part of a model: some parameters and states, and what they add to the step.
type Term struct {
	Name string
	// Paper marks one that darwinfit.Model and the transitions method have too.
	Paper bool
	// Delicate marks one that may be undefined at some states, or bend too
	// sharply for the Kalman filter, so that a fit must check both.
	Delicate bool
	// Setting names it in a fit's title, and Method describes it for a paper, citing Cites.
	Setting, Method string
	Cites           []string
	// Notes and Warnings are what a fit says because it has this term.
	Notes    []string
	Warnings []warning.Warning

	// link holds the links that run through it.
	link Link
	// soft makes it count only against the population's mean, so that it selects
	// but costs no growth (Wallace's soft selection).
	soft bool
	// optional leaves it out unless the user names its first parameter.
	optional bool
	// vanishes leaves it out of the step where its first parameter is fixed at 0,
	// since 0 times an overflow is not 0.
	vanishes bool

	// of lists its instances. Each has all the parameters, the state and the additions.
	of         []instance
	parameters []parameter
	state      *hiddenState
	adds       []addition
	// evidence, if set, is the cost of data that bear on its first parameter alone.
	evidence func(view) expr.Node
}

// instance says what one instance of a term belongs to. Its key has no kind.
type instance struct {
	Key
	site int
	// labels stand in the brackets of its parameters' names.
	labels []string
	// class is the label of the one class that it is for. With none it is for the whole species.
	class string
}

func (in instance) key(kind Kind) Key {
	in.Kind = kind
	return in.Key
}

// parameter declares a kind of parameter.
type parameter struct {
	kind Kind
	// name is that of the kind, unless it is given. Formulas know the parameter
	// by it in the data's form, and by held in the form that a row holds.
	name, held, meaning string
	role                Role
	form                Form
	// unit returns the Origin and Unit of a Slot. The default is a pure number.
	unit func(*Model, Key) (origin, unit float64)
	// bounds are those in the data's units. Every form but Plain is positive by default.
	bounds *[2]float64
	// size and common are as in a Slot.
	size   float64
	common bool
	// describe, if set, has the last word on a slot.
	describe func(*Slot)
}

func between(low, high float64) *[2]float64 { return &[2]float64{low, high} }
func positive() *[2]float64                 { return between(0, math.Inf(1)) }

// hiddenState declares a state, with formulas in which its name is its value.
type hiddenState struct {
	State
	// change is what a step adds to it, and shock the sd of that. A Part takes its
	// variable's process noise, and its shock is what the rest of the variable gets.
	change, shock string
	// start and doubt are its mean and variance at a population's first row.
	start, doubt string
}

// A quantity is a sum, over the terms, of what each adds to it. Formulas may use
// it by its name. It belongs to a species or to a variable.
type quantity string

const (
	// Of a species.
	logFitness quantity = "fitness"   // an individual's log fitness
	load       quantity = "load"      // the part of that which crowding takes: z
	advantage  quantity = "advantage" // what an individual's traits take off ln z
	bend       quantity = "bend"      // the power of density in z, less 1
	habitat    quantity = "habitat"   // the log of the room that there is
	hazard     quantity = "hazard"    // what is taken off the log odds of a class's survival
	harvest    quantity = "harvest"   // the log of the share that removals leave
	survival   quantity = "survival"  // the share of individuals that live through the step
	gain       quantity = "gain"      // log growth that is the same for every individual

	// Of a variable.
	peak        quantity = "peak"        // where a trait's fitness function lies
	plastic     quantity = "plastic"     // what the environment adds to a trait
	unselected  quantity = "unselected"  // what time adds to a class's trait, and to its optimum
	passing     quantity = "passing"     // what is seen of a trait, but not selected
	shock       quantity = "shock"       // the sd of its process noise
	unrest      quantity = "unrest"      // the log of the factor by which its shocks have grown
	together    quantity = "together"    // the correlation of that with density's
	blur        quantity = "blur"        // the variance of its measurement error
	spread      quantity = "spread"      // its variance among individuals
	unexpressed quantity = "unexpressed" // the share of parents in which selection cannot see it
	fading      quantity = "fading"      // what a step adds to a trait in a class before the last
	origin      quantity = "origin"      // its first value, if nothing measures it
)

// quantities lists them all, with those of a species first.
func quantities() []quantity {
	return []quantity{logFitness, load, advantage, bend, habitat, hazard, harvest, survival, gain, peak, plastic, unselected, passing, shock, unrest, together, blur, spread, unexpressed, fading, origin}
}

func (q quantity) ofSpecies() bool {
	return slices.Index(quantities(), q) < slices.Index(quantities(), peak)
}

// addition is what a term adds to a quantity: a formula, or else a function.
type addition struct {
	to       quantity
	formula  string
	function func(view) expr.Node
}

// adds returns the additions of a term that adds one formula to one quantity.
func adds(to quantity, formula string) []addition { return []addition{{to: to, formula: formula}} }

// power is the unit of a power of the parameter's variable.
func power(exponent float64) func(*Model, Key) (float64, float64) {
	return func(m *Model, k Key) (float64, float64) {
		return 0, math.Pow(m.Frame.Variables[k.Variable].Scale, exponent)
	}
}

// located is the unit of a value of the trait itself.
func located(m *Model, k Key) (origin, unit float64) {
	return m.Frame.Variables[k.Variable].Centre, m.Frame.Variables[k.Variable].Scale
}

func product(m *Model, k Key) (origin, unit float64) {
	return 0, m.Frame.Variables[k.Variable].Scale * m.Frame.Variables[k.Other].Scale
}

// perDensity is for a logarithm, which a change of unit shifts.
func perDensity(m *Model, k Key) (origin, unit float64) {
	return -m.TotalCentre(k.Variable), 1
}

func perOtherDensity(m *Model, k Key) (origin, unit float64) {
	return 0, math.Exp(-m.Frame.Variables[k.Other].Centre)
}

func perDriver(m *Model, k Key) (origin, unit float64) {
	return 0, m.Frame.Variables[k.Variable].Scale / m.Frame.Drivers[k.Driver].Scale
}
