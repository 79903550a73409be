package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/pedigree"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// This file compares each individual with others of its sex or age. A difference
// between the sexes would otherwise pass for variation that selection hardly acts on.

func adjustmentIn(t table.Table, name string) (a pedigree.Adjustment, err error) {
	column, asLevels := strings.CutSuffix(name, ":levels")
	if t.Has(name) {
		column, asLevels = name, false
	}
	a.Name = column
	if a.Labels, err = t.Labels(column); err != nil {
		return a, err
	}
	levels, numbers := map[string]bool{}, 0
	for i, label := range a.Labels {
		if lex.IsMissing(label) {
			a.Labels[i] = ""
			continue
		}
		if _, isNumber := lex.ParseNumber(strings.ReplaceAll(label, ",", "."), '.'); isNumber && !levels[label] {
			numbers++
		}
		levels[label] = true
	}
	// One stray word among numbers is a fault to report, and no reason to make levels of them.
	if asLevels || len(levels) <= 2 || 2*numbers <= len(levels) {
		t.Note("The trait is adjusted for %q, with %s.", column, phrase.Plural(len(levels), "level"))
		return a, nil
	}
	a.Labels = nil
	if a.Values, err = t.Measures(column); err != nil {
		return a, fmt.Errorf("%w; or give --adjust %s:levels", err, column)
	}
	t.Note("The trait is adjusted for %q by a straight line. For a level for each value, give --adjust %[1]s:levels.", column)
	return a, nil
}

// adjustmentsIn reads the named columns. A column of sexes needs no naming, if it
// explains much of the variance within groups of one of the given traits.
func adjustmentsIn(t table.Table, names []string, traits [][]float64, groups [][]int) (by []pedigree.Adjustment, _ error) {
	const sex, much = "sex", 0.1
	for _, name := range names {
		a, err := adjustmentIn(t, name)
		if err != nil {
			return nil, err
		}
		by = append(by, a)
	}
	if traits == nil || !t.Has(sex) || slices.ContainsFunc(by, func(a pedigree.Adjustment) bool { return lex.Fold(a.Name) == sex }) {
		return by, nil
	}
	a, err := adjustmentIn(t.WithNotes(), sex+":levels")
	if err != nil {
		return nil, err
	}
	for i := range a.Labels {
		a.Labels[i] = cmp.Or(a.Labels[i], "unknown") // Such animals stay in.
	}
	for _, values := range traits {
		if _, explained := residuals(values, []pedigree.Adjustment{a}, groups); explained > much {
			t.Note("The sexes differ, so each animal is compared with those of its own sex.")
			return append(by, a), nil
		}
	}
	return by, nil
}

// adjusted returns a copy of the traits, less what the adjustments explain within
// each group of rows, or nil if there are none.
func (r records) adjusted(c Columns, groups [][]int) ([]darwinfit.Trait, error) {
	var selected [][]float64
	for j := 0; j < len(r.Traits) && (c.Recruits != "" || c.hasParents()); j++ {
		selected = append(selected, r.Traits[j].Mean)
	}
	by, err := adjustmentsIn(r.table, c.Adjust, selected, groups)
	if by == nil {
		return nil, err
	}
	// Each species or class has effects of its own.
	stocks, own := stocksOf(r.Series, len(r.Time)), map[string][][]int{}
	for _, rows := range groups {
		if len(rows) > 0 {
			own[stocks[rows[0]].species] = append(own[stocks[rows[0]].species], rows)
		}
	}
	var traits []darwinfit.Trait
	for _, t := range r.Traits {
		values := slices.Repeat([]float64{math.NaN()}, len(t.Mean))
		for _, groups := range own {
			rest, _ := residuals(t.Mean, by, groups)
			for g, level := range combine(t.Mean, groups, mean) {
				for _, i := range groups[g] {
					values[i] = level + rest[i]
				}
			}
		}
		traits = append(traits, darwinfit.Trait{Name: t.Name, Mean: values})
	}
	return traits, nil
}

// residuals returns those of a regression on the groups and the adjustments, and
// the share of the variance within groups that the adjustments explain. A row that
// lacks anything gets NaN. The method is backfitting (Buja, Hastie and Tibshirani 1989).
func residuals(values []float64, by []pedigree.Adjustment, groups [][]int) (rest []float64, explained float64) {
	const mostSweeps, settled = 200, 1e-12
	var rows []int
	var within [][]int // the groups, as places in rows
	for _, members := range groups {
		within = append(within, nil)
		for _, i := range members {
			if !math.IsNaN(values[i]) && !slices.ContainsFunc(by, func(a pedigree.Adjustment) bool {
				return a.Labels != nil && a.Labels[i] == "" || a.Values != nil && math.IsNaN(a.Values[i])
			}) {
				within[len(within)-1], rows = append(within[len(within)-1], len(rows)), append(rows, i)
			}
		}
	}
	var lines [][]float64
	var levels [][]int
	for _, a := range by {
		if a.Values != nil {
			lines = append(lines, centre(table.Picked(a.Values, rows), within))
			continue
		}
		members := map[string][]int{}
		for k, i := range rows {
			members[a.Labels[i]] = append(members[a.Labels[i]], k)
		}
		for _, label := range table.SortedKeys(members) {
			levels = append(levels, members[label])
		}
	}
	y := centre(table.Picked(values, rows), within)
	whole := floats.Dot(y, y)
	for sweep, before := 0, math.Inf(1); sweep < mostSweeps && before-floats.Dot(y, y) > settled*whole; sweep++ {
		before = floats.Dot(y, y)
		for _, x := range lines {
			if squares := floats.Dot(x, x); squares > 0 {
				floats.AddScaled(y, -floats.Dot(x, y)/squares, x)
			}
		}
		centre(centre(y, levels), within)
	}
	rest = slices.Repeat([]float64{math.NaN()}, len(values))
	for k, i := range rows {
		rest[i] = y[k]
	}
	return rest, 1 - floats.Dot(y, y)/whole
}

// centre takes each group's mean off its values, in place.
func centre(values []float64, groups [][]int) []float64 {
	for _, members := range groups {
		if len(members) == 0 {
			continue
		}
		level := mean(table.Picked(values, members))
		for _, k := range members {
			values[k] -= level
		}
	}
	return values
}
