package data

import (
	"errors"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Explain restates a [darwinfit.SeriesError], such as a fit's refusal, with the
// column's name in the user's table. It returns any other error as it is.
func (c Columns) Explain(err error) error {
	fault, ok := errors.AsType[*darwinfit.SeriesError](err)
	// A series keeps these columns' own names, and a count may well be called "population".
	if !ok || slices.Contains(slices.Concat([]string{c.Time, c.Density}, c.Traits, c.Covariates), fault.Column) {
		return err
	}
	name := map[string]string{"population": c.Population, "species": c.Species, "effort": c.Effort, "removals": c.Removals}[fault.Column]
	if name == "" {
		return err
	}
	return &darwinfit.SeriesError{Row: fault.Row, Column: name, Problem: fault.Problem}
}

// Explain is [Columns.Explain] for the fit of one of the series.
func (p *Parts) Explain(err error) error {
	if p == nil {
		return err
	}
	return p.query.Explain(err)
}
