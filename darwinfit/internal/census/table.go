// Package census checks a table of observations, and lays it out on the
// model's steps, in the data's own units.
//
// # Zeros
//
// Let z be half the counts' common unit, but at least a twentieth of the smallest
// positive count, and let the site's mean ρ lead one to expect s·z at a zero's effort.
// The zero stands as ρ/(1+s), with an extra log variance of 2·ln(1+s)/s, or (ln 2)² if
// that is more. It then pulls as a Poisson zero does.
//
// # Whole animals
//
// Let D be the mean of (change in count)²/count, or half of that for the change of the
// change if that is less, as under a trend. Poisson births and sightings together would
// make D = 3. So births and deaths get the share D/3 of Poisson's variance, from 0.05
// to 1, and sightings (D − 1)/2, from 0.01 to 1 and nearer 1 the further the effort is
// from its median. The shares fade as the whole counts fall from three quarters to half
// of all.
//
// With standard errors, or with no observation error, sightings get none, and an uneven
// effort makes the counts plain densities. In the second case births and deaths get D,
// from the changes.
package census

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Limits on a Table. Package darwinfit documents them.
const (
	MaxRows       = 200_000
	MaxTraits     = 10
	MaxSteps      = 400_000
	MaxGap        = 100
	MaxSpecies    = 5
	MaxClasses    = 8
	MaxCovariates = 50
)

// Table has the columns of a darwinfit.Series, with both names filled in.
type Table struct {
	TimeName, DensityName       string
	Step                        float64
	InDays                      bool
	DayZero                     time.Time
	Time, Density, LogDensity   []float64
	DensitySE, Effort, Removals []float64
	AtRisk, Survived            []float64
	Population, Species         []string
	Class, Classes              []string
	Traits                      []Trait
	Covariates                  []Column
}

// Trait has the fields of a darwinfit.Trait.
type Trait struct {
	Name                                                string
	Mean, SE                                            []float64
	SD, Measured                                        []float64
	Pivot, Gradient, GradientSE, Curvature, CurvatureSE []float64
	OneSex                                              bool
}

// Column is a named column of numbers.
type Column struct {
	Name   string
	Values []float64
}

// Fault is a fault in one cell of a Table, or in a whole column if Row is -1.
type Fault struct {
	Row             int
	Column, Problem string
}

func (f *Fault) Error() string {
	if f.Row < 0 {
		return fmt.Sprintf("darwinfit: column %q: %s", f.Column, f.Problem)
	}
	return fmt.Sprintf("darwinfit: row %d, column %q: %s", f.Row+1, f.Column, f.Problem)
}

// Faultf returns a *Fault.
func Faultf(row int, column, format string, args ...any) error {
	return &Fault{row, column, fmt.Sprintf(format, args...)}
}

// Subset returns a copy of the rows of a valid table that keep accepts.
func (s Table) Subset(keep func(row int) bool) Table {
	part := s
	if s.Density != nil {
		part.LogDensity = nil
	}
	for _, column := range []*[]float64{&part.Time, &part.Density, &part.LogDensity, &part.DensitySE, &part.Effort, &part.Removals, &part.AtRisk, &part.Survived} {
		*column = draws.Pick(*column, keep)
	}
	part.Population, part.Species = draws.Pick(s.Population, keep), draws.Pick(s.Species, keep)
	part.Class, part.Classes = draws.Pick(s.Class, keep), slices.Clone(s.Classes)
	part.Traits, part.Covariates = nil, nil
	for _, t := range s.Traits {
		for _, column := range []*[]float64{&t.Mean, &t.SE, &t.SD, &t.Measured, &t.Pivot, &t.Gradient, &t.GradientSE, &t.Curvature, &t.CurvatureSE} {
			*column = draws.Pick(*column, keep)
		}
		part.Traits = append(part.Traits, t)
	}
	for _, c := range s.Covariates {
		part.Covariates = append(part.Covariates, Column{c.Name, draws.Pick(c.Values, keep)})
	}
	return part
}

// Without returns a copy of a valid table in which nothing was observed at one moment.
func (s Table) Without(m Moment) Table {
	rest := s.Subset(func(int) bool { return true })
	for row, time := range s.Time {
		if time != m.Time || label(s.Population, row) != m.Population {
			continue
		}
		if rest.Density != nil {
			rest.Density[row] = math.NaN()
		} else {
			rest.LogDensity[row] = math.NaN()
		}
		for _, t := range rest.Traits {
			t.Mean[row] = math.NaN()
		}
		for _, c := range rest.sampleColumns() {
			if c.Values != nil {
				c.Values[row] = math.NaN()
			}
		}
	}
	return rest
}

// Moment is a time in one population.
type Moment struct {
	Population string
	Time       float64
}

// extras returns the optional columns that say how the counts and means came about.
func (s Table) extras() []Column {
	return append([]Column{{s.DensityName + " SE", s.DensitySE}, {"effort", s.Effort}, {"removals", s.Removals}}, s.sampleColumns()...)
}

// species returns the labels of the species in order: one empty label if there are none.
func (s Table) species() []string {
	if s.Species == nil {
		return []string{""}
	}
	return slices.Compact(slices.Sorted(slices.Values(s.Species)))
}

func label(labels []string, row int) string {
	if labels == nil {
		return ""
	}
	return labels[row]
}

// logDensity is -Inf for a zero, and NaN for a missing count or one with no effort.
func (s Table) logDensity(row int) float64 {
	var y float64
	if s.Density == nil {
		y = s.LogDensity[row]
	} else {
		y = math.Log(s.Density[row])
	}
	if s.Effort != nil && s.Effort[row] == 0 && math.IsInf(y, -1) {
		return math.NaN()
	}
	return y
}

func (s Table) isEmpty(row int) bool {
	return math.IsNaN(s.logDensity(row)) && !slices.ContainsFunc(s.Traits, func(t Trait) bool { return !math.IsNaN(t.Mean[row]) })
}

// hasDrivers reports that a row holds a covariate or a removal.
func (s Table) hasDrivers(row int) bool {
	return s.Removals != nil && !math.IsNaN(s.Removals[row]) ||
		slices.ContainsFunc(s.Covariates, func(c Column) bool { return !math.IsNaN(c.Values[row]) })
}
