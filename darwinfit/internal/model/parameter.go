package model

import (
	"math"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// parameter is a row of the table in parameters.go.
type parameter struct {
	kind Kind
	// name is that of the kind, unless it is given.
	name, meaning string
	// of lists the instances that a model has.
	of instances
	// unit returns the Origin and Unit of a Slot. The default is a pure number.
	unit func(*Spec, Key) (origin, unit float64)
	form Form
	// positive is implied by every form but Plain.
	positive bool
	// prior is the default one. It returns the value that a row holds.
	prior func(*decoder, Slot) expr.Node
}

// instance is one parameter of a kind, with the labels in its brackets.
type instance struct {
	a, b, site int
	labels     []string
}

type instances func(*Spec) []instance

func eachWhere(s *Spec, labelled bool, keep func(census.Variable) bool) []instance {
	var list []instance
	for _, v := range s.Where(keep) {
		list = append(list, instance{a: v, site: AllSites})
		if labelled {
			list[len(list)-1].labels = []string{s.Variables[v].Key}
		}
	}
	return list
}

func eachSpecies(s *Spec) []instance { return eachWhere(s, false, census.Variable.IsDensity) }

// eachLoneDensity is for a species that has no other to explain its changes. A
// user's formula is left out, since its density must be the one that was counted.
func eachLoneDensity(s *Spec) []instance {
	if s.Formula != nil && s.Formula.Title == "" {
		return nil
	}
	return eachWhere(s, true, func(v census.Variable) bool { return v.IsDensity() && len(s.Densities()) == 1 })
}

func eachVariable(s *Spec) []instance {
	return eachWhere(s, true, func(census.Variable) bool { return true })
}

func eachTrait(s *Spec) []instance {
	return eachWhere(s, true, func(v census.Variable) bool { return !v.IsDensity() })
}

func eachMeasuredTrait(s *Spec) []instance {
	return eachWhere(s, true, func(v census.Variable) bool { return !v.IsDensity() && !v.Hidden })
}

func eachMeasurement(s *Spec) []instance {
	return eachWhere(s, true, func(v census.Variable) bool { return !v.Hidden && !s.Exact })
}

// eachShape leaves theta at the paper's 1, unless the user names it.
func eachShape(s *Spec) []instance {
	return eachWhere(s, false, func(v census.Variable) bool {
		return v.IsDensity() && s.Named(string(Theta)+suffix(v.Species))
	})
}

func eachPair(s *Spec) []instance {
	var list []instance
	for _, density := range s.Densities() {
		traits := s.Traits(density)
		for i, a := range traits {
			for _, b := range traits[:i] {
				list = append(list, instance{a, b, AllSites, []string{s.Variables[b].Key, s.Variables[a].Key}})
			}
		}
	}
	return list
}

func eachHiddenStart(s *Spec) []instance {
	var list []instance
	for site, p := range s.Populations {
		if s.Hidden() {
			list = append(list, instance{hiddenTrait, 0, site, []string{strings.TrimSuffix(census.HiddenName+","+p.Name, ",")}})
		}
	}
	return list
}

func eachEffect(on Kind) instances {
	return func(s *Spec) []instance {
		targets := eachMeasuredTrait(s)
		if on == Growth {
			targets = eachSpecies(s)
		}
		var list []instance
		for _, t := range targets {
			for _, e := range s.Effects {
				if e.On == on {
					list = append(list, instance{t.a, e.Driver, AllSites, append(t.labels[:len(t.labels):len(t.labels)], e.Label)})
				}
			}
		}
		return list
	}
}

func eachOtherSpecies(s *Spec) []instance {
	var list []instance
	for _, a := range s.Densities() {
		for _, b := range s.Densities() {
			if a != b && (s.Formula == nil || !s.Formula.coupled) {
				list = append(list, instance{a, b, AllSites, []string{s.Variables[a].Species, s.Variables[b].Species}})
			}
		}
	}
	return list
}

func eachFreeName(s *Spec) []instance {
	var list []instance
	for _, density := range s.Densities() {
		for j := 0; s.Formula != nil && j < len(s.Formula.free[density]); j++ {
			list = append(list, instance{a: density, b: j, site: AllSites})
		}
	}
	return list
}

func only(when func(*Spec) bool, of instances) instances {
	return func(s *Spec) []instance {
		if !when(s) {
			return nil
		}
		return of(s)
	}
}

func darwinian(of instances) instances {
	return only(func(s *Spec) bool { return s.Formula == nil }, of)
}
func drifting(of instances) instances { return only(func(s *Spec) bool { return s.Drifting }, of) }
func pooled(of instances) instances   { return only(func(s *Spec) bool { return s.Pooled }, of) }

// suffix ends the name of a parameter that belongs to one species or site.
func suffix(label string) string {
	if label == "" {
		return ""
	}
	return "@" + label
}

// power is the unit of a power of the parameter's variable.
func power(exponent float64) func(*Spec, Key) (float64, float64) {
	return func(s *Spec, k Key) (float64, float64) { return 0, math.Pow(s.Frame.Variables[k.A].Scale, exponent) }
}

// located is the unit of a value of the trait itself.
func located(s *Spec, k Key) (origin, unit float64) {
	return s.Frame.Variables[k.A].Centre, s.Frame.Variables[k.A].Scale
}

func product(s *Spec, k Key) (origin, unit float64) {
	return 0, s.Frame.Variables[k.A].Scale * s.Frame.Variables[k.B].Scale
}

// perDensity is for a logarithm, which a change of unit shifts.
func perDensity(s *Spec, k Key) (origin, unit float64) { return -s.Frame.Variables[k.A].Centre, 1 }

func perOtherDensity(s *Spec, k Key) (origin, unit float64) {
	return 0, math.Exp(-s.Frame.Variables[k.B].Centre)
}

func perDriver(s *Spec, k Key) (origin, unit float64) {
	return 0, s.Frame.Variables[k.A].Scale / s.Frame.Drivers[k.B].Scale
}
