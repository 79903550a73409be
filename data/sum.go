package data

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/totals"
)

// sum adds up the rows of each visit. A row with no count is taken as not surveyed.
func (r records) sum(density string, said Answer) (records, error) {
	t := r.table
	if i := slices.IndexFunc(r.Density, func(x float64) bool { return x < 0 }); i >= 0 {
		return r, t.Fault(i, density, "%g is negative, which no count can be: %s", r.Density[i], phrase.MissingRemedy)
	}
	visits := r.visits()
	summed, groups := r.oneRowEach(visits)
	if err := totals.Remove(t, density, r.Density, groups, lex.Answer(said)); err != nil {
		return r, err
	}
	summed.Removals, summed.Covariates = combine(r.Removals, groups, total), meanCovariates(r.Covariates, groups)
	for g := range groups {
		groups[g] = slices.DeleteFunc(groups[g], func(i int) bool { return math.IsNaN(r.Density[i]) })
	}
	summed.Density, summed.Effort = combine(r.Density, groups, total), combine(r.Effort, groups, total)
	summed.DensitySE = combine(r.DensitySE, groups, func(errors []float64) float64 { return floats.Norm(errors, 2) })
	for g, rows := range groups {
		for _, pair := range [][2][]float64{{r.Effort, summed.Effort}, {r.DensitySE, summed.DensitySE}} {
			if slices.ContainsFunc(table.Picked(pair[0], rows), math.IsNaN) {
				pair[1][g] = math.NaN() // A part of it would pass for the whole.
			}
		}
	}
	for _, trait := range r.Traits {
		summed.Traits = append(summed.Traits, weightedMean(trait, r.Density, groups))
	}
	t.Note("The %d rows were added up by %s.", len(r.Time), r.TimeName)
	if len(r.Traits) > 0 {
		t.Note("Traits are means over those rows, weighted by the counts.")
	}
	t.NoteRows(t.Which(func(i int) bool { return math.IsNaN(r.Density[i]) }), "left out of the sums, having no count")
	if r.Effort == nil {
		summed.warnOfUnevenSums(groups)
	}
	return summed, nil
}

// weightedMean returns Σwx/Σw in each group, with the standard error √(Σw²s²)/Σw.
func weightedMean(parts darwinfit.Trait, weights []float64, groups [][]int) darwinfit.Trait {
	terms := func(term func(i int) float64) []float64 {
		values := make([]float64, len(weights))
		for i, w := range weights {
			if values[i] = math.NaN(); w > 0 && !math.IsNaN(parts.Mean[i]) {
				values[i] = term(i)
			}
		}
		return combine(values, groups, total)
	}
	sum := terms(func(i int) float64 { return weights[i] })
	trait := darwinfit.Trait{Name: parts.Name, Mean: terms(func(i int) float64 { return weights[i] * parts.Mean[i] })}
	floats.Div(trait.Mean, sum)
	if parts.SE != nil {
		trait.SE = terms(func(i int) float64 { return weights[i] * weights[i] * parts.SE[i] * parts.SE[i] })
		known := terms(func(i int) float64 { return weights[i] + 0*parts.SE[i] })
		for g := range groups {
			if trait.SE[g] = math.Sqrt(trait.SE[g]) / sum[g]; known[g] != sum[g] {
				trait.SE[g] = math.NaN()
			}
		}
	}
	return trait
}

// warnOfUnevenSums warns where a change in the sum may be a change in the effort.
func (r records) warnOfUnevenSums(groups [][]int) {
	stocks := stocksOf(r.Series, len(r.Time))
	var warnings []string
	for start := 0; start < len(groups); {
		fewest, most, end := -1, -1, start
		for ; end < len(groups) && stocks[end] == stocks[start]; end++ {
			if n := len(groups[end]); n > 0 && (fewest < 0 || n < len(groups[fewest])) {
				fewest = end
			}
			if most < 0 || len(groups[end]) > len(groups[most]) {
				most = end
			}
		}
		if fewest >= 0 && len(groups[fewest]) < len(groups[most]) {
			warnings = append(warnings, fmt.Sprintf("the number of rows in a sum varies%s, from %d in %s to %d in %s, so a change in the sum may be a change in the effort.",
				stocks[start].suffix(), len(groups[fewest]), phrase.FormatNumber(r.Time[fewest]), len(groups[most]), phrase.FormatNumber(r.Time[most])))
		}
		start = end
	}
	for _, warning := range phrase.FirstCases(warnings) {
		r.table.Warn("%s", warning)
	}
}
