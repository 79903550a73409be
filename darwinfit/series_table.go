package darwinfit

import (
	"cmp"
	"errors"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
)

// SeriesError is a fault in one cell, or one whole column, of a Series.
type SeriesError struct {
	// Row is the index into the Series' slices, or -1 for a whole column.
	Row int
	// Column is the column's name. It is "population" for the labels, and
	// "T SE", "T SD" and so on for the fields of trait T.
	Column string
	// Problem gives the cause and the remedy.
	Problem string
}

func (e *SeriesError) Error() string { return (*census.Fault)(e).Error() }

// exported turns a fault in the data into a *SeriesError.
func exported(err error) error {
	if fault := new(census.Fault); errors.As(err, &fault) {
		return (*SeriesError)(fault)
	}
	return err
}

// Validate returns a *SeriesError for the first fault in s: a bad value, a
// repeated or stray time, or a size past a limit. Fit also refuses a sound
// series that is too short or too flat to estimate anything from.
func (s Series) Validate() error {
	_, err := s.StepLength()
	return err
}

// StepLength returns the time that one step of the model takes: s.Step, or else
// the one that the times imply. Its error is that of Validate.
func (s Series) StepLength() (float64, error) {
	step, err := s.table().StepLength()
	return step, exported(err)
}

// table returns the columns of s, without copying them.
func (s Series) table() census.Table {
	t := census.Table{TimeName: cmp.Or(s.TimeName, "time"), DensityName: cmp.Or(s.DensityName, "density"), Step: s.Step,
		Time: s.Time, Density: s.Density, LogDensity: s.LogDensity, DensitySE: s.DensitySE, Effort: s.Effort, Removals: s.Removals,
		AtRisk: s.AtRisk, Survived: s.Survived, Population: s.Population, Species: s.Species, Covariates: columnsOf(s.Covariates)}
	for _, trait := range s.Traits {
		t.Traits = append(t.Traits, census.Trait(trait))
	}
	return t
}

func columnsOf(covariates []Covariate) (columns []census.Column) {
	for _, c := range covariates {
		columns = append(columns, census.Column(c))
	}
	return columns
}

// clone returns a copy of a valid series that shares no memory with it.
func (s Series) clone() Series {
	t := s.table().Subset(func(int) bool { return true })
	s.Time, s.Density, s.LogDensity, s.DensitySE, s.Effort, s.Removals = t.Time, t.Density, t.LogDensity, t.DensitySE, t.Effort, t.Removals
	s.AtRisk, s.Survived = t.AtRisk, t.Survived
	s.Population, s.Species, s.Notes, s.Traits, s.Covariates = t.Population, t.Species, slices.Clone(s.Notes), nil, nil
	for _, trait := range t.Traits {
		s.Traits = append(s.Traits, Trait(trait))
	}
	for _, c := range t.Covariates {
		s.Covariates = append(s.Covariates, Covariate(c))
	}
	return s
}
