package model

import (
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
		list = append(list, instance{Key{Variable: v}, AllSites, []string{b.Variables[v].Key}})
	}
	return list
}

// variables returns an instance for each of the first n.
func (b *builder) variables(n int) []instance {
	return b.each(b.Variables[:n].Where(func(census.Variable) bool { return true }))
}

func (b *builder) species() []instance {
	list := b.each(b.Densities())
	for i := range list {
		list[i].labels = nil
	}
	return list
}

func (b *builder) traits() []instance         { return b.each(b.Where(census.Variable.IsTrait)) }
func (b *builder) measuredTraits() []instance { return b.each(b.Census.Where(census.Variable.IsTrait)) }

// pairs returns an instance for each two traits of a species.
func (b *builder) pairs() (list []instance) {
	for _, density := range b.Densities() {
		traits := b.Traits(density)
		for i, v := range traits {
			for _, other := range traits[:i] {
				list = append(list, instance{Key{Variable: v, Other: other}, AllSites, []string{b.Variables[other].Key, b.Variables[v].Key}})
			}
		}
	}
	return list
}

func (b *builder) otherSpecies() (list []instance) {
	for _, v := range b.Densities() {
		for _, other := range b.Densities() {
			if v != other {
				list = append(list, instance{Key{Variable: v, Other: other}, AllSites, []string{b.Variables[v].Species, b.Variables[other].Species}})
			}
		}
	}
	return list
}

// driven returns an instance for each target and each driver that acts in one way.
func (b *builder) driven(on Kind, targets []instance) (list []instance) {
	for _, in := range targets {
		for _, e := range b.effects[on] {
			list = append(list, instance{Key{Variable: in.Variable, Driver: e.driver}, AllSites, append(slices.Clip(in.labels), e.label)})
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
		if lags := b.formula.Lags(j); lags != nil {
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
