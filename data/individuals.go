package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/pedigree"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// countIndividuals turns a series with one row for each individual, or for each
// occurrence, into one with a row for each visit.
func (r records) countIndividuals(c Columns, surveyed surveys) (records, error) {
	fates, err := readFates(r.table, c)
	if err != nil {
		return r, err
	}
	visits := r.visits()
	var animals []float64
	switch {
	case !c.hasCensus():
		animals, err = r.findAnimals(visits, surveyed)
	case len(visits) == len(r.Time):
		err = errors.New("each time has one row, with its count, so the rows are no sample of individuals: leave out --individuals (Columns.Individuals in Go)")
	default:
		r.table.Note("The %d rows of individuals were taken as a sample, by %s, of the census in %q.", len(r.Time), r.TimeName, cmp.Or(c.Density, c.LogDensity))
	}
	if err != nil {
		return r, err
	}
	counted, groups := r.oneRowEach(visits)
	counted.Removals, counted.Covariates = combine(r.Removals, groups, total), meanCovariates(r.Covariates, groups)
	if err := r.takeShared(&counted, groups, c); err != nil {
		return r, err
	}
	adjusted, err := r.adjusted(c, groups)
	if err != nil {
		return r, err
	}
	if err := r.mergeRepeats(groups, c.ID, fates, adjusted); err != nil {
		return r, err
	}
	if !c.hasCensus() {
		counted.DensityName, counted.Density = "count", make([]float64, len(groups))
		for g, rows := range groups {
			counted.Density[g] = total(slices.Sorted(slices.Values(table.Picked(animals, rows))))
		}
	}
	for j, measured := range r.Traits {
		trait, notes := average(measured, groups)
		if adjusted != nil { // The means and their errors stay those of all the animals.
			within, _ := average(adjusted[j], groups)
			trait.SD, r.Traits[j] = within.SD, adjusted[j]
		}
		counted.Traits = append(counted.Traits, trait)
		for _, note := range notes {
			r.table.Note("%s", note)
		}
	}
	counted.addSurvival(fates.survived, groups, c.Step)
	counted.addSelection(r.Traits, fates, groups)
	return counted, nil
}

// findAnimals returns the number of animals in each row. It takes the rows that
// have none out of the visits, and adds the visits that found nothing.
func (r records) findAnimals(visits map[visit][]int, surveyed surveys) ([]float64, error) {
	animals, err := animalsInRows(r.table)
	if err != nil {
		return nil, err
	}
	r.table.Note("The %d rows of individuals were counted by %s.", len(r.Time), r.TimeName)
	for v, rows := range visits {
		visits[v] = slices.DeleteFunc(rows, func(i int) bool { return animals[i] == 0 })
	}
	return animals, addZeros(r.table, visits, surveyed)
}

// takeShared gives each visit the values that all its individuals repeat.
func (r records) takeShared(counted *records, groups [][]int, c Columns) error {
	const census = "give each individual the whole census of its time, or give --sum in place of --individuals if a row holds several (Columns.Sum in Go)"
	for _, shared := range []struct {
		from               []float64
		to                 *[]float64
		column, is, remedy string
	}{
		{r.Effort, &counted.Effort, c.Effort, "effort", "give each individual the whole effort of its time, or take it from a second table"},
		{r.Density, &counted.Density, c.Density, "census", census},
		{r.LogDensity, &counted.LogDensity, c.LogDensity, "census", census},
		{r.DensitySE, &counted.DensitySE, c.DensitySE, "census's standard error", census},
	} {
		*shared.to = combine(shared.from, groups, slices.Max)
		for g, least := range combine(shared.from, groups, slices.Min) {
			if most := (*shared.to)[g]; least < most {
				row := groups[g][slices.Index(table.Picked(shared.from, groups[g]), most)]
				return r.table.Fault(row, shared.column, "the %s in %s is both %g and %g: %s", shared.is, phrase.FormatNumber(counted.Time[g]), least, most, shared.remedy)
			}
		}
	}
	return nil
}

// mergeRepeats leaves in each group one row of each animal, which then stands for all of its rows.
func (r records) mergeRepeats(groups [][]int, column string, f fates, adjusted []darwinfit.Trait) error {
	if column == "" {
		return nil
	}
	ids, err := readIDs(r.table, column)
	if err != nil {
		return err
	}
	var repeats [][]int
	var merged []int
	for g, rows := range groups {
		own := map[string][]int{}
		groups[g] = nil
		for _, i := range rows {
			if own[ids[i]] = append(own[ids[i]], i); ids[i] == "" || len(own[ids[i]]) == 1 {
				groups[g] = append(groups[g], i)
			}
		}
		for _, i := range groups[g] {
			if same := own[ids[i]]; ids[i] != "" && len(same) > 1 {
				repeats, merged = append(repeats, same), append(merged, same[1:]...)
			}
		}
	}
	r.table.NoteRows(r.table.Which(func(i int) bool { return ids[i] == "" }), "taken as an animal of its own, having no id")
	r.table.NoteRows(merged, "merged with another of the same animal and time, by averaging traits and adding up any recruits")
	most := combine(f.recruits, repeats, slices.Max)
	if slices.ContainsFunc(most, func(n float64) bool { return n > 0 }) && slices.Equal(most, combine(f.recruits, repeats, slices.Min)) {
		r.table.Warn("an animal's rows of one time always have the same recruits, and they were added up. If each gives the total, keep it in one row alone.")
	}
	merge := func(values []float64, how func([]float64) float64) {
		for k, x := range combine(values, repeats, how) {
			values[repeats[k][0]] = x
		}
	}
	for _, trait := range slices.Concat(r.Traits, adjusted) {
		merge(trait.Mean, mean)
	}
	merge(f.recruits, total)
	merge(f.survived, slices.Max)
	return nil
}

// readIDs returns a column of animals' labels, with "" for each that is not known.
func readIDs(t table.Table, column string) ([]string, error) {
	ids, err := t.Labels(column)
	for i, id := range ids {
		if lex.IsGarbled(id) {
			return nil, t.Fault(i, column, "%s has letters that could not be read: %s", phrase.Quote(id), phrase.EncodingRemedy)
		}
		if strings.HasPrefix(id, "#") && strings.ContainsAny(id, "!?") {
			return nil, t.Fault(i, column, "%s is a spreadsheet's error, and no id: %s", phrase.Quote(id), phrase.MissingRemedy)
		}
		if lex.IsMissing(id) || !pedigree.Known(id) || strings.EqualFold(id, "unknown") || strings.EqualFold(id, "unk") {
			ids[i] = ""
		}
	}
	return ids, err
}

// Darwin Core's terms for how many a row stands for, and whether any were there.
const (
	individualCount  = "individualCount"
	organismQuantity = "organismQuantity"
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
		t.Note("Each row counts for the number in %q.", individualCount)
	}
	if err := addQuantities(t, animals); err != nil {
		return nil, err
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
	if t.Has(individualCount) || t.Has(organismQuantity) {
		t.NoteRows(unknown, "taken as one animal, having no such number")
	}
	for _, name := range []string{"count", "n", "number", "abundance", "quantity"} {
		if values, _ := t.Numbers(name); len(unknown) == len(animals) && slices.ContainsFunc(values, func(n float64) bool { return n > 1 }) {
			t.Warn("each row was counted as one animal, whatever %q holds. If that is a number of animals, give --density %s --sum in place of --individuals.", name, name)
		}
	}
	return animals, nil
}

// addQuantities gives the rows that have no number of animals their organismQuantity,
// which may also be a cover or a mass.
func addQuantities(t table.Table, animals []float64) error {
	if !t.Has(organismQuantity) {
		return nil
	}
	rows := t.Which(func(i int) bool { return math.IsNaN(animals[i]) })
	lacking := t.Pick(rows)
	quantities, err := lacking.Numbers(organismQuantity)
	kinds, _ := lacking.Labels(organismQuantity + "Type") // The column is optional.
	for k, kind := range kinds {
		isCount := lex.IsMissing(kind) || strings.Contains(lex.Fold(kind), "individual") || slices.Contains([]string{"count", "number", "abundance"}, lex.Fold(kind))
		if !isCount && (err != nil || !math.IsNaN(quantities[k])) {
			return lacking.Fault(k, organismQuantity+"Type", "%s is no number of animals: leave such rows out with --where '%sType!=%s', or add them up with --density %[2]s --sum",
				phrase.Quote(kind), organismQuantity, kind)
		}
	}
	for k, n := range quantities {
		animals[rows[k]] = n
	}
	if err == nil {
		lacking.NoteRows(lacking.Which(func(k int) bool { return !math.IsNaN(quantities[k]) }), "counted by the number in %q", organismQuantity)
	}
	return err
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

// average returns a trait's mean, standard error and spread in each group of rows.
func average(measured darwinfit.Trait, groups [][]int) (trait darwinfit.Trait, notes []string) {
	trait = darwinfit.Trait{Name: measured.Name, Mean: make([]float64, len(groups)), SE: make([]float64, len(groups))}
	trait.SD, trait.Measured = slices.Repeat([]float64{math.NaN()}, len(groups)), make([]float64, len(groups))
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
		trait.Measured[g] = n
		slices.Sort(values) // Rounding must not depend on the order of the rows.
		switch {
		case n == 0:
			trait.Mean[g], trait.SE[g] = math.NaN(), math.NaN()
		case values[0] == values[len(values)-1]:
			trait.Mean[g], trait.SE[g], tooFew[g] = values[0], math.NaN(), n
			freedom += n - 1
			if n > 1 {
				trait.SD[g] = 0
			}
		default:
			mean, variance := stat.MeanVariance(values, nil)
			trait.Mean[g], trait.SE[g], trait.SD[g] = mean, math.Sqrt(variance/n), math.Sqrt(variance)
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

// markOneSex marks the named traits.
func markOneSex(traits []darwinfit.Trait, names []string) error {
	for _, name := range names {
		i := slices.IndexFunc(traits, func(t darwinfit.Trait) bool { return lex.Fold(t.Name) == lex.Fold(name) })
		if i < 0 {
			return fmt.Errorf("%q is to be expressed by one sex, but it is not among the traits: correct the name", name)
		}
		traits[i].OneSex = true
	}
	return nil
}
