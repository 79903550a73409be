package census

import (
	"cmp"
	"slices"

	"github.com/darwinlab/darwinlab/internal/text"
)

// Classes are laid out as species are: each has its density, and then its traits.

// Classed reports that the densities are those of one species' classes.
func (all Variables) Classed() bool { return all[0].Class != "" }

// Classes returns the densities of the species that a variable belongs to: one, if it has no classes.
func (all Variables) Classes(variable int) []int {
	return all.Where(func(v Variable) bool { return v.IsDensity() && v.Species == all[variable].Species })
}

// InClass returns the same variable in the class of the given density, or -1 if it was not measured there.
func (all Variables) InClass(variable, density int) int {
	return slices.IndexFunc(all, func(v Variable) bool { return v.Density == density && v.Trait == all[variable].Trait })
}

// Senior returns the same variable in the last class of its species, which stands
// for the species. Without classes, that is the variable itself.
func (all Variables) Senior(variable int) int {
	if !all.Classed() {
		return variable
	}
	return all.InClass(variable, all[len(all)-1].Density)
}

// Seniors returns a density for each species: that of its last class.
func (all Variables) Seniors() []int {
	return slices.DeleteFunc(all.Densities(), func(v int) bool { return all.Senior(v) != v })
}

// group returns the label of a row's species or class.
func (s Table) group(row int) string { return cmp.Or(label(s.Species, row), label(s.Class, row)) }

// groups returns the labels of the classes or of the species in order: one empty label if there are none.
func (s Table) groups() []string {
	if s.Class != nil {
		return s.Classes
	}
	return s.species()
}

func (s Table) checkClasses() error {
	switch {
	case s.Class == nil:
		return nil
	case len(s.Class) != len(s.Time):
		return Faultf(-1, "class", "it has %d labels for %d times: give one for each row, or none", len(s.Class), len(s.Time))
	case s.Species != nil:
		return Faultf(-1, "class", "classes are of one species: fit each species alone, or leave the classes out")
	case len(s.Classes) > MaxClasses:
		return Faultf(-1, "class", "there are %d classes and the limit is %d: join some, as --class age:1,2,5 does for a number", len(s.Classes), MaxClasses)
	case len(s.Classes) < 2:
		return Faultf(-1, "class", "a life cycle needs two classes or more: list them in Series.Classes, the youngest first, or leave the classes out")
	}
	for row, class := range s.Class {
		if !slices.Contains(s.Classes, class) {
			return Faultf(row, "class", "%q is none of the classes, which are %s: correct it, or list it", class, text.Join(s.Classes))
		}
	}
	for i, class := range s.Classes {
		if class == "" || slices.Index(s.Classes, class) < i || !slices.Contains(s.Class, class) {
			return Faultf(-1, "class", "the class %q is unnamed, is listed twice or has no rows: list each class of the rows once", class)
		}
	}
	return nil
}
