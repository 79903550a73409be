package data

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Series takes the named columns of a frame as a series that is ready to fit.
// Its Notes account for every row, and those that start with "Warning" say what
// may have been misread. An error names the row, as numbered in the file if the
// frame came from [Read], and the column.
func Series(frame dataframe.DataFrame, columns Columns) (darwinfit.Series, error) {
	return contents{frame: frame}.series(columns)
}

// ReadSeries is [Read] and then [Series]. Its Notes also account for the rows of
// the file that are no part of the table, such as titles and comments.
func ReadSeries(path string, format Format, columns Columns) (darwinfit.Series, error) {
	c, err := readFile(path, format)
	if err != nil {
		return darwinfit.Series{}, err
	}
	s, err := c.series(columns)
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// ParseSeries is [ReadSeries] for a table that is not in a file.
func ParseSeries(r io.Reader, format Format, columns Columns) (darwinfit.Series, error) {
	c, err := parse(r, 0, format)
	if err != nil {
		return darwinfit.Series{}, err
	}
	return c.series(columns)
}

func (c contents) series(columns Columns) (darwinfit.Series, error) {
	q, chosen, err := c.choose(columns, "")
	if err != nil {
		return darwinfit.Series{}, err
	}
	return q.series(chosen)
}

// A query is Columns made out against a table, with the defaults filled in.
type query struct {
	Columns
	timeParts []string
	spread    *spread     // nil for a long table
	later     []condition // those that must wait until the spread is unfolded
	surveys   surveys
	sources   []source // what Joins supply
	label     string   // of the part that is being read, if the table is split
}

// choose makes out the columns, and returns the rows that the conditions keep.
// each is the column by which they will be split further, or "".
func (c contents) choose(columns Columns, each string) (q query, chosen table, err error) {
	all, err := newTable(c.frame)
	if err != nil {
		return q, all, err
	}
	if q, all, err = newQuery(all, columns, each); err != nil {
		return q, all, err
	}
	*all.notes = slices.Clone(c.notes)
	all.note("The table has %s of data.", plural(len(all.rows), "row"))
	conditions, err := q.conditions()
	if err != nil {
		return q, all, err
	}
	if q.sources, err = q.join(all, conditions, each); err != nil {
		return q, all, err
	}
	conditions = slices.DeleteFunc(conditions, func(test condition) bool { return !all.has(test.column) && q.joinsHave(test.column) })
	var now []condition
	for _, test := range conditions {
		if q.spread.holds(test.column) {
			q.later = append(q.later, test)
		} else {
			now = append(now, test)
		}
	}
	if chosen, err = all.where(now, q.Columns); err != nil {
		return q, all, err
	}
	q.surveys, err = q.surveysIn(all.withNotes(), conditions, each)
	return q, chosen, err
}

func newQuery(t table, c Columns, each string) (q query, _ table, err error) {
	if err := c.check(); err != nil {
		return q, t, err
	}
	if len(c.Wide) > 0 {
		q.spread, err = t.spreadOfStocks(&c, each)
	} else {
		q.spread, err = t.spreadOfTimes(&c)
	}
	if err != nil {
		return q, t, err
	}
	if q.spread != nil {
		t = t.spreadOver(q.spread)
	}
	if q.timeParts, err = t.timeColumns(c); err != nil {
		return q, t, err
	}
	q.Columns, err = t.withDensity(c)
	return q, t, err
}

// surveysIn returns the times at which rows that are not chosen show that
// individuals were looked for.
func (q query) surveysIn(all table, conditions []condition, each string) (surveys, error) {
	if !q.Individuals || q.NoZeros || len(conditions) == 0 && each == "" && q.Species == "" {
		return noSurveys, nil
	}
	// A survey of one site says nothing about another. A column that also has
	// a condition is taken to hold species.
	site := q.Population
	var period []condition
	for _, test := range conditions {
		name := fold(all.numbered(test.column))
		if choosesPeriod(name, q.timeParts) {
			period = append(period, test)
		}
		if name == fold(all.numbered(site)) && test.operator == "=" && q.Species == "" {
			site = ""
		}
	}
	all, err := all.where(period, q.Columns)
	if err != nil {
		return nil, err
	}
	times, _, err := all.times(q.timeParts, q.Columns, make([]stock, len(all.rows)))
	if err != nil {
		return nil, err
	}
	return all.surveys(times, site)
}

// choosesPeriod reports whether a condition on a column is one on the time.
func choosesPeriod(column string, timeParts []string) bool {
	column = fold(column)
	return namesTime(column) || column == perMonth || slices.ContainsFunc(timeParts, func(part string) bool { return fold(part) == column })
}

// series makes a series of the chosen rows.
func (q query) series(t table) (s darwinfit.Series, err error) {
	if q.spread != nil {
		if t, err = q.unfold(t); err != nil {
			return s, err
		}
	}
	r, err := q.read(t)
	if err == nil {
		err = q.dropUntimed(&r)
	}
	if err == nil && q.spread != nil && q.spread.ofTimes {
		err = r.trimEnds()
	}
	if err != nil {
		return s, err
	}
	used := len(r.Time)
	switch {
	case q.Individuals:
		r, err = r.countIndividuals(q.surveys)
	case q.Sum:
		r, err = r.sum(q.Density)
	case len(*t.notes) > 1:
		t.note("That leaves %s for the series.", plural(used, "row"))
	}
	if err != nil {
		return s, err
	}
	if q.Removals != "" {
		t.note("%s", removalsNote(q.Removals))
	}
	r.Step = q.Step
	if err = r.Validate(); err == nil && len(q.sources) > 0 {
		if err := q.addSources(&r); err != nil {
			return s, err
		}
		err = r.Validate()
	}
	if err != nil {
		return s, q.locate(err, r)
	}
	if len(q.sources) > 0 {
		r.sort()
	}
	r.Notes = *t.notes
	return r.Series, nil
}

// unfold gives the spread's slots their rows, and applies the conditions on them.
func (q query) unfold(t table) (table, error) {
	if n := len(t.rows) * len(q.spread.slots); n > darwinfit.MaxRows && !q.Sum && len(q.later) == 0 {
		return t, fmt.Errorf("%d rows with %d columns of counts make %d, and the limit is %d: choose some with --where, or fit them apart with --each",
			len(t.rows), len(q.spread.slots), n, darwinfit.MaxRows)
	}
	return t.unfold(q.spread).where(q.later, q.Columns)
}

// read takes one element for each chosen row.
func (q query) read(t table) (r records, err error) {
	r.table, r.TimeName, r.DensityName = t, t.nameOr(q.timeParts[0], "time"), t.nameOr(q.Density, "density")
	if r.Population, err = t.stockLabels(q.Population, "population"); err != nil {
		return r, err
	}
	if r.Species, err = t.stockLabels(q.Species, "species"); err != nil {
		return r, err
	}
	stocks := stocksOf(r.Series, len(t.rows))
	if r.Time, r.clock, err = t.times(q.timeParts, q.Columns, stocks); err != nil {
		return r, err
	}
	// Where no time was named and the years repeat, a column of months tells them apart.
	if parts := t.withMonthAndDay(perYear); q.Time == "" && slices.Equal(q.timeParts, parts[:1]) && len(parts) > 1 &&
		!q.grouped() && r.clock.per == "" && len(r.visits()) < len(r.Time) {
		if r.Time, r.clock, err = t.times(parts, q.Columns, stocks); err != nil {
			return r, err
		}
	}

	read := func(name string) (values []float64) {
		if name != "" && err == nil {
			values, err = t.numbers(name)
			t.warnOfCodes(name, values)
		}
		return values
	}
	r.Density, r.LogDensity, r.DensitySE = read(q.Density), read(q.LogDensity), read(q.DensitySE)
	r.Effort, r.Removals = read(q.own(q.Effort)), read(q.own(q.Removals))
	if err == nil && r.Density != nil {
		err = t.zeroAbsences(r.Density, q.Density)
	}
	for i := 0; i < len(q.Traits) && err == nil; i++ {
		trait := darwinfit.Trait{Name: t.numbered(q.Traits[i])}
		if trait.Mean, err = t.trait(q.Traits[i], q.Columns, r.Time); len(q.TraitSEs) > 0 {
			trait.SE = read(q.TraitSEs[i])
		}
		r.Traits = append(r.Traits, trait)
	}
	for _, name := range q.Covariates {
		if q.own(name) != "" {
			r.Covariates = append(r.Covariates, darwinfit.Covariate{Name: name, Values: read(name)})
		}
	}
	return r, err
}

// nameOr returns a column's name, or the role's if the column has only a number.
func (t table) nameOr(name, role string) string {
	if number, ok := strings.CutPrefix(t.numbered(name), "V"); ok && number != "" && allDigits(number) {
		return role
	}
	return name
}

// dropUntimed leaves out the rows with no time, if they are individuals or hold
// nothing else.
func (q query) dropUntimed(r *records) error {
	t, name := r.table, strings.Join(q.timeParts, ",")
	untimed := t.which(func(i int) bool { return math.IsNaN(r.Time[i]) })
	if len(untimed) == 0 {
		return nil
	}
	empty := r.emptyRows()
	const few = 0.05
	switch at := slices.IndexFunc(untimed, func(i int) bool { return !empty[i] }); {
	case len(untimed) == len(t.rows):
		return fmt.Errorf("column %q is empty: name the column that holds the time", name)
	case q.Individuals && float64(len(untimed)) > few*float64(len(t.rows)):
		t.warn("%d of the %d individuals have no time. If it is written only where it changes, fill it in.", len(untimed), len(t.rows))
	case !q.Individuals && at >= 0:
		return t.fault(untimed[at], name, "the time is missing: fill it in, or remove the row")
	}
	t.noteRows(untimed, "left out, having no time")
	r.keep(t.which(func(i int) bool { return !math.IsNaN(r.Time[i]) }))
	return nil
}

// locate restates a fault in a series in terms of the table that it came from.
func (q query) locate(err error, r records) error {
	fault, ok := errors.AsType[*darwinfit.SeriesError](err)
	if !ok {
		return err
	}
	column, problem := fault.Column, fault.Problem
	if fault.Row < 0 {
		return fmt.Errorf("column %q: %s", column, problem)
	}
	for i, name := range q.TraitSEs {
		if column == r.Traits[i].Name+" SE" {
			column = name
		}
	}
	switch column {
	case "effort":
		column = cmp.Or(q.Effort, column)
	case "removals":
		column = cmp.Or(q.Removals, column)
	case r.DensityName + " SE":
		column = cmp.Or(q.DensitySE, column)
	}
	const serial1954, serial2064 = 20_000, 60_000
	switch {
	case strings.HasSuffix(problem, "mark it as missing"):
		problem += " with --na (Format.Missing in Go)"
	case column != r.TimeName:
	case len(r.visits()) < len(r.Time):
		problem += "; or add such rows up with --sum, or fit them apart with --each"
		if len(q.timeParts) == 1 && r.table.has(perMonth) {
			problem += ", or give --time " + strings.Join(r.table.withMonthAndDay(q.timeParts[0]), ",")
		}
	case slices.Min(r.Time) > serial1954 && slices.Max(r.Time) < serial2064:
		problem += "; if these are day numbers, " + dayNumberRemedy
	}
	if fault.Row >= len(r.table.rows) {
		return fmt.Errorf("column %q: %s", column, problem)
	}
	return r.table.fault(fault.Row, column, "%s", problem)
}
