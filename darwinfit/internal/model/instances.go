package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/fitness"
	"github.com/darwinlab/darwinlab/internal/text"
)

// builder holds a model whose terms are being chosen.
type builder struct {
	*Model
	// formula is nil for the paper's fitness function.
	formula *fitness.Formula
	effects map[Kind][]effect
	// unfitted reports that the census has no observations.
	unfitted bool
}

// effect is a driver, with the E that names it in growth[E].
type effect struct {
	driver int
	label  string
}

func when(condition bool, of []instance) []instance {
	if !condition {
		return nil
	}
	return of
}

// each returns an instance for each variable, with its name in brackets.
func (b *builder) each(variables []int) (list []instance) {
	for _, v := range variables {
		list = append(list, instance{Key: Key{Variable: v}, site: AllSites, labels: []string{b.Variables[v].Key}})
	}
	return list
}

// variables returns an instance for each of the first n.
func (b *builder) variables(n int) []instance {
	return b.inClasses(b.each(b.Variables[:n].Where(func(census.Variable) bool { return true })))
}

// inClasses makes each instance that of its own class alone.
func (b *builder) inClasses(list []instance) []instance {
	for i, in := range list {
		list[i].class = b.Variables[in.Variable].Class
	}
	return list
}

// seniors keeps the instances of each species' last class, which stand for the species.
func (b *builder) seniors(list []instance) []instance {
	return slices.DeleteFunc(list, func(in instance) bool { return b.Senior(in.Variable) != in.Variable })
}

func (b *builder) species() []instance { return b.unlabelled(b.Seniors()) }

// classes returns an instance for each class, or for each species that has none.
func (b *builder) classes() []instance { return b.inClasses(b.unlabelled(b.Densities())) }

func (b *builder) unlabelled(densities []int) []instance {
	list := b.each(densities)
	for i := range list {
		list[i].labels = nil
	}
	return list
}

func (b *builder) traits() []instance { return b.seniors(b.each(b.Where(census.Variable.IsTrait))) }
func (b *builder) measuredTraits() []instance {
	return b.seniors(b.each(b.Census.Where(census.Variable.IsTrait)))
}

// classTraits is measuredTraits for each class apart.
func (b *builder) classTraits() []instance {
	return b.inClasses(b.each(b.Census.Where(census.Variable.IsTrait)))
}

// pairs returns an instance for each two traits of a species.
func (b *builder) pairs() (list []instance) {
	for _, density := range b.Seniors() {
		traits := b.Traits(density)
		for i, v := range traits {
			for _, other := range traits[:i] {
				list = append(list, instance{Key: Key{Variable: v, Other: other}, site: AllSites, labels: []string{b.Variables[other].Key, b.Variables[v].Key}})
			}
		}
	}
	return list
}

func (b *builder) otherSpecies() (list []instance) {
	for _, v := range b.Seniors() {
		for _, other := range b.Seniors() {
			if v != other {
				list = append(list, instance{Key: Key{Variable: v, Other: other}, site: AllSites, labels: []string{b.Variables[v].Species, b.Variables[other].Species}})
			}
		}
	}
	return list
}

// driven returns an instance for each target and each driver that acts in one way.
func (b *builder) driven(on Kind, targets []instance) (list []instance) {
	for _, in := range targets {
		for _, e := range b.effects[on] {
			list = append(list, instance{Key: Key{Variable: in.Variable, Driver: e.driver}, site: AllSites, labels: append(slices.Clip(in.labels), e.label), class: in.class})
		}
	}
	return list
}

// driver returns the index of a driver, which it adds if it is new.
func (b *builder) driver(d census.Driver) int {
	if !slices.Contains(b.Drivers, d) {
		b.Drivers = append(b.Drivers, d)
	}
	return slices.Index(b.Drivers, d)
}

// addDrivers gives the model its drivers and their effects. A lag is part of a
// parameter's name only where the covariate acts in one way at several lags.
func (b *builder) addDrivers() {
	b.Drivers, b.effects = []census.Driver{{Covariate: census.Calendar}}, map[Kind][]effect{}
	for j, name := range b.Covariates {
		own := slices.DeleteFunc(slices.Clone(b.spec.Effects), func(e Effect) bool { return e.Covariate != name })
		if lags := cmp.Or(b.formula, b.typedRates()).Lags(j); lags != nil {
			for _, lag := range lags {
				b.driver(census.Driver{Covariate: j, Lag: lag})
			}
		} else if len(own) == 0 {
			own = []Effect{{Covariate: name}}
		}
		shifts := slices.ContainsFunc(own, func(e Effect) bool { return e.On == Shift })
		for _, on := range []Kind{Growth, Plasticity, Shift} {
			if on != Growth && b.measuredTraits() == nil {
				continue
			}
			var lags []int
			for _, e := range own {
				if e.On == on || e.On == "" && (on != Shift || !shifts) {
					lags = append(lags, e.Lag)
				}
			}
			lags = slices.Compact(slices.Sorted(slices.Values(lags)))
			for _, lag := range lags {
				label := name
				if len(lags) > 1 {
					label = EffectLabel(name, lag)
				}
				b.effects[on] = append(b.effects[on], effect{b.driver(census.Driver{Covariate: j, Lag: lag}), label})
			}
		}
	}
}

// effectWords says which covariates act in one way.
func (b *builder) effectWords(on Kind, target string) string {
	var names []string
	for _, e := range b.effects[on] {
		d := b.Drivers[e.driver]
		names = append(names, fmt.Sprintf("%s (lag %d)", b.Covariates[d.Covariate], d.Lag))
	}
	return "Covariates act linearly on " + target + ": " + text.Join(names) + "."
}

// Effect names, in the user's words, what a Forcing parameter acts on and what acts.
func (m *Model) Effect(s Slot) (on, of string) {
	on = m.Variables[s.Variable].Title()
	if s.Kind == Interaction {
		return "the growth of " + on, m.Variables[s.Other].Title()
	}
	d := m.Drivers[s.Driver]
	if of = m.Covariates[d.Covariate]; d.Lag > 0 {
		of += ", " + text.Plural(d.Lag, "step") + " before,"
	}
	return map[Kind]string{Growth: "the growth of ", Shift: "the optimal "}[s.Kind] + on, of
}
