package data

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// countIndividuals turns a series with one row for each individual, or for each
// occurrence, into one with a row for each visit.
func (r records) countIndividuals(surveyed surveys) (records, error) {
	animals, err := animalsInRows(r.table)
	if err != nil {
		return r, err
	}
	visits := r.visits()
	r.table.Note("The %d rows of individuals were counted by %s.", len(r.Time), r.TimeName)
	for v, rows := range visits {
		visits[v] = slices.DeleteFunc(rows, func(i int) bool { return animals[i] == 0 })
	}
	if err := addZeros(r.table, visits, surveyed); err != nil {
		return r, err
	}
	counted, groups := r.oneRowEach(visits)
	counted.DensityName, counted.Density = "count", combine(animals, groups, total)
	for g, rows := range groups {
		if len(rows) == 0 {
			counted.Density[g] = 0
		}
	}
	for _, measured := range r.Traits {
		trait, notes := average(measured, groups)
		counted.Traits = append(counted.Traits, trait)
		for _, note := range notes {
			r.table.Note("%s", note)
		}
	}
	counted.Removals, counted.Covariates = combine(r.Removals, groups, total), meanCovariates(r.Covariates, groups)
	counted.Effort = combine(r.Effort, groups, slices.Max)
	for g, least := range combine(r.Effort, groups, slices.Min) {
		if least < counted.Effort[g] {
			return r, fmt.Errorf("the effort in %s is both %g and %g: give each individual the whole effort of its time, or take it from a second table",
				phrase.FormatNumber(counted.Time[g]), least, counted.Effort[g])
		}
	}
	return counted, nil
}

// Darwin Core's terms for how many a row stands for, and whether any were there.
const (
	individualCount  = "individualCount"
	occurrenceStatus = "occurrenceStatus"
)

// animalsInRows returns the number of animals in each row: one, unless Darwin
// Core's columns say otherwise.
func animalsInRows(t table.Table) (animals []float64, err error) {
	animals = slices.Repeat([]float64{math.NaN()}, len(t.Rows))
	if t.Has(individualCount) {
		if animals, err = t.Numbers(individualCount); err != nil {
			return nil, err
		}
	}
	if err := zeroAbsences(t, animals, individualCount); err != nil {
		return nil, err
	}
	unknown := t.Which(func(i int) bool { return math.IsNaN(animals[i]) })
	for _, i := range unknown {
		animals[i] = 1
	}
	if i := slices.IndexFunc(animals, func(n float64) bool { return n < 0 }); i >= 0 {
		return nil, t.Fault(i, individualCount, "%g is negative, which no count can be: %s", animals[i], phrase.MissingRemedy)
	}
	if t.Has(individualCount) {
		t.Note("Each row counts for the number in %q.", individualCount)
		t.NoteRows(unknown, "taken as one animal, having no such number")
	}
	for _, name := range []string{"count", "n", "number", "abundance", "quantity", "organismQuantity"} {
		if values, _ := t.Numbers(name); len(unknown) == len(animals) && slices.ContainsFunc(values, func(n float64) bool { return n > 1 }) {
			t.Warn("each row was counted as one animal, whatever %q holds. If that is a number of animals, give --density %s --sum in place of --individuals.", name, name)
		}
	}
	return animals, nil
}

// zeroAbsences sets to zero the counts of the rows whose occurrenceStatus is absent.
func zeroAbsences(t table.Table, counts []float64, column string) error {
	if !t.Has(occurrenceStatus) {
		return nil
	}
	status, err := t.Labels(occurrenceStatus)
	if err != nil {
		return err
	}
	absent := t.Which(func(i int) bool {
		return slices.Contains([]string{"absent", "not detected", "notdetected"}, lex.Fold(status[i]))
	})
	for _, i := range absent {
		if counts[i] > 0 {
			return t.Fault(i, column, "it is %g, but %s says %s: correct one of them", counts[i], occurrenceStatus, phrase.Quote(status[i]))
		}
		counts[i] = 0
	}
	t.NoteRows(absent, "taken as a survey that found none, since %s says so", occurrenceStatus)
	return nil
}

// average returns a trait's mean and standard error in each group of rows.
func average(measured darwinfit.Trait, groups [][]int) (trait darwinfit.Trait, notes []string) {
	trait = darwinfit.Trait{Name: measured.Name, Mean: make([]float64, len(groups)), SE: make([]float64, len(groups))}
	var squares, freedom float64
	var unmeasured, present int
	tooFew := map[int]float64{} // the sizes of groups that show no spread
	for g, rows := range groups {
		var values []float64
		for _, i := range rows {
			if x := measured.Mean[i]; !math.IsNaN(x) {
				values = append(values, x)
			}
		}
		unmeasured, present = unmeasured+len(rows)-len(values), present+len(rows)
		n := float64(len(values))
		slices.Sort(values) // Rounding must not depend on the order of the rows.
		switch {
		case n == 0:
			trait.Mean[g], trait.SE[g] = math.NaN(), math.NaN()
		case values[0] == values[len(values)-1]:
			trait.Mean[g], trait.SE[g], tooFew[g] = values[0], math.NaN(), n
			freedom += n - 1
		default:
			mean, variance := stat.MeanVariance(values, nil)
			trait.Mean[g], trait.SE[g] = mean, math.Sqrt(variance/n)
			squares, freedom = squares+(n-1)*variance, freedom+n-1
		}
	}
	if unmeasured > 0 {
		notes = append(notes, fmt.Sprintf("%q is missing in %d of the %d rows. Those are in the counts, but not in its means.", trait.Name, unmeasured, present))
	}
	if len(tooFew) > 0 && squares > 0 {
		// With no error, the mean of one animal would pass for the best known of all.
		for g, n := range tooFew {
			trait.SE[g] = math.Sqrt(squares / freedom / n)
		}
		notes = append(notes, fmt.Sprintf("For %d of the means of %q there was only one value, so the standard error comes from the spread pooled over all times.", len(tooFew), trait.Name))
	}
	return trait, notes
}
