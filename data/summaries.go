package data

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// A summary is a column of a series that sums up records of individuals.
type summary struct {
	// column is its name in a table, and field its name in a darwinfit.SeriesError.
	column, field string
	values        *[]float64
}

// summariesOf returns a trait's spread, the number measured, and then the summaries of selection.
func summariesOf(t *darwinfit.Trait) []summary {
	all := []summary{{"sd", "SD", &t.SD}, {"n", "Measured", &t.Measured}, {"pivot", "Pivot", &t.Pivot},
		{"gradient", "Gradient", &t.Gradient}, {"gradient_se", "GradientSE", &t.GradientSE},
		{"curvature", "Curvature", &t.Curvature}, {"curvature_se", "CurvatureSE", &t.CurvatureSE}}
	for i, c := range all {
		all[i].column, all[i].field = t.Name+"_"+c.column, t.Name+" "+c.field
	}
	return all
}

func survivalOf(s *darwinfit.Series) []summary {
	return []summary{{"records_at_risk", "AtRisk", &s.AtRisk}, {"records_survived", "Survived", &s.Survived}}
}

func summariesIn(s *darwinfit.Series) (all []summary) {
	for i := range s.Traits {
		all = append(all, summariesOf(&s.Traits[i])...)
	}
	return append(all, survivalOf(s)...)
}

// readSummaries reads back what [Frame] wrote. A spread is read if it is named or
// comes with selection, since a column T_sd of a user's own may mean something else.
func (r *records) readSummaries(sds []string) error {
	t := r.table
	has := func(columns ...summary) bool {
		return !slices.ContainsFunc(columns, func(c summary) bool { return !t.Has(c.column) })
	}
	var found []summary
	for i := range r.Traits {
		own := summariesOf(&r.Traits[i])
		sd, measured, selection := own[0], own[1], own[2:]
		named := len(sds) > 0 && sds[i] != ""
		if named {
			sd.column = sds[i]
		}
		if named || has(sd) && has(selection...) {
			found = append(found, sd)
			if has(measured) {
				found = append(found, measured)
			}
		}
		if has(selection...) {
			found = append(found, selection...)
		}
	}
	if survival := survivalOf(&r.Series); has(survival...) {
		found = append(found, survival...)
	}
	var unnamed []string
	for _, c := range found {
		var err error
		if *c.values, err = t.Measures(c.column); err != nil {
			return err
		}
		if !slices.Contains(sds, c.column) {
			unnamed = append(unnamed, c.column)
		}
	}
	if unnamed != nil {
		t.Note("These columns were taken, by their names, as summaries of individuals: %s.", phrase.QuoteAll(unnamed))
	}
	return nil
}

// summaryColumn returns the table's name for the column of a fault, if that is a
// summary, and otherwise the name as it is.
func (r records) summaryColumn(field string, sds []string) string {
	for i, name := range sds {
		if name != "" && field == summariesOf(&r.Traits[i])[0].field {
			return name
		}
	}
	for _, c := range summariesIn(&r.Series) {
		if c.field == field && *c.values != nil {
			return c.column
		}
	}
	return field
}
