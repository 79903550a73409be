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
	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/grid"
	"github.com/darwinlab/darwinlab/data/internal/join"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/subset"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

// Series takes the named columns of a frame as a series that is ready to fit.
// Its Notes account for every row, and its Warnings say what
// may have been misread. An error names the row, as numbered in the file if the
// frame came from [Read], and the column.
func Series(frame dataframe.DataFrame, columns Columns) (darwinfit.Series, error) {
	return seriesIn(grid.Contents{Frame: frame}, columns)
}

// ReadSeries is [Read] and then [Series]. Its Notes also account for the rows of
// the file that are no part of the table, such as titles and comments.
func ReadSeries(path string, format Format, columns Columns) (darwinfit.Series, error) {
	c, err := grid.Read(path, format.options())
	if err != nil {
		return darwinfit.Series{}, err
	}
	s, err := seriesIn(c, columns)
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// ParseSeries is [ReadSeries] for a table that is not in a file.
func ParseSeries(r io.Reader, format Format, columns Columns) (darwinfit.Series, error) {
	c, err := grid.Parse(r, 0, format.options())
	if err != nil {
		return darwinfit.Series{}, err
	}
	return seriesIn(c, columns)
}

// Series is [ReadSeries] for a table that has been read.
func (t *Table) Series(columns Columns) (darwinfit.Series, error) {
	s, err := seriesIn(grid.Contents{Frame: t.Frame, Notes: t.Notes}, columns)
	if err != nil {
		return s, fmt.Errorf("%s: %w", t.Name, err)
	}
	return s, nil
}

func seriesIn(c grid.Contents, columns Columns) (darwinfit.Series, error) {
	q, chosen, err := choose(c, columns, "")
	if err != nil {
		return darwinfit.Series{}, err
	}
	return q.series(chosen)
}

// A query is Columns made out against a table, with the defaults filled in.
type query struct {
	Columns
	timeParts []string
	spread    *table.Spread      // nil for a long table
	later     []subset.Condition // those that must wait until the spread is unfolded
	surveys   surveys
	classes   classing
	sources   []join.Source // what Joins supply
	label     string        // of the part that is being read, if the table is split
}

// choose makes out the columns, and returns the rows that the conditions keep.
// each is the column by which they will be split further, or "".
func choose(c grid.Contents, columns Columns, each string) (q query, chosen table.Table, err error) {
	all, err := table.New(c.Frame, c.Notes...)
	if err != nil {
		return q, all, err
	}
	if q, all, err = newQuery(all, columns, each); err != nil {
		return q, all, err
	}
	all.Note("The table has %s of data.", phrase.Plural(len(all.Rows), "row"))
	for _, hint := range q.hints(all.Names) {
		all.Note("%s", hint)
	}
	conditions, err := subset.Parse(q.Where, q.Conditions)
	if err != nil {
		return q, all, err
	}
	if q.sources, err = q.join(all, conditions, each); err != nil {
		return q, all, err
	}
	conditions = slices.DeleteFunc(conditions, func(test subset.Condition) bool { return !all.Has(test.Column) && q.joinsHave(test.Column) })
	var now []subset.Condition
	for _, test := range conditions {
		if q.spread.Holds(test.Column) {
			q.later = append(q.later, test)
		} else {
			now = append(now, test)
		}
	}
	if chosen, err = subset.Where(all, now, q.timing()); err != nil {
		return q, all, err
	}
	q.surveys, err = q.surveysIn(all.WithNotes(), conditions, each)
	return q, chosen, err
}

func newQuery(t table.Table, c Columns, each string) (q query, _ table.Table, err error) {
	if err := c.check(); err != nil {
		return q, t, err
	}
	if c, err = withID(t, c); err != nil {
		return q, t, err
	}
	if q.classes, err = c.classing(t); err != nil {
		return q, t, err
	}
	c.Class = q.classes.column
	if len(c.Wide) > 0 {
		q.spread, err = spreadOfStocks(t, &c, each)
	} else {
		q.spread, err = spreadOfTimes(t, &c)
	}
	if err != nil {
		return q, t, err
	}
	if q.spread != nil {
		t = t.SpreadOver(q.spread)
	}
	if q.timeParts, err = timing.Columns(t, c.Time, c.timing()); err != nil {
		return q, t, err
	}
	q.Columns, err = withDensity(t, c)
	return q, t, err
}

// surveysIn returns the times at which rows that are not chosen show that
// individuals were looked for.
func (q query) surveysIn(all table.Table, conditions []subset.Condition, each string) (surveys, error) {
	if !q.Individuals || q.NoZeros || q.hasCensus() || len(conditions) == 0 && each == "" && q.Species+q.Class == "" {
		return noSurveys, nil
	}
	// A survey of one site says nothing about another. A column that also has
	// a condition is taken to hold species.
	site := q.Population
	var period []subset.Condition
	for _, test := range conditions {
		name := lex.Fold(all.Numbered(test.Column))
		if timing.ChoosesPeriod(name, q.timeParts) {
			period = append(period, test)
		}
		if name == lex.Fold(all.Numbered(site)) && test.Operator == "=" && q.Species == "" {
			site = ""
		}
	}
	all, err := subset.Where(all, period, q.timing())
	if err != nil {
		return nil, err
	}
	times, _, err := timing.Times(all, q.timeParts, q.timing(), make([]int, len(all.Rows)))
	if err != nil {
		return nil, err
	}
	return surveysAt(all, times, site)
}

// series makes a series of the chosen rows.
func (q query) series(t table.Table) (s darwinfit.Series, err error) {
	if q.spread != nil {
		if t, err = q.unfold(t); err != nil {
			return s, err
		}
	}
	r, err := q.read(t)
	if err == nil {
		err = q.dropUntimed(&r)
	}
	if err == nil && q.spread != nil && q.spread.OfTimes {
		err = r.trimEnds()
	}
	if err != nil {
		return s, err
	}
	used := len(r.Time)
	switch {
	case q.Individuals && q.Class != "":
		r, err = q.countClasses(r)
	case q.Individuals:
		r, err = r.countIndividuals(q.Columns, q.surveys)
	case q.Sum:
		r, err = r.sum(q.Density, q.Totals)
	case len(*t.Notes) > 1:
		t.Note("That leaves %s for the series.", phrase.Plural(used, "row"))
	}
	if err != nil {
		return s, err
	}
	if q.Removals != "" {
		t.Note("%s", removalsNote(q.Removals))
	}
	r.Step = q.Step
	if err := q.complete(&r); err != nil {
		return s, q.locate(err, r)
	}
	r.Notes, r.Warnings = t.Remarks()
	return r.Series, markOneSex(r.Traits, q.OneSex)
}

// unfold gives the spread's slots their rows, and applies the conditions on them.
func (q query) unfold(t table.Table) (table.Table, error) {
	if n := len(t.Rows) * len(q.spread.Slots); n > darwinfit.MaxRows && !q.Sum && len(q.later) == 0 {
		return t, fmt.Errorf("%d rows with %d columns of counts make %d, and the limit is %d: choose some with --where, or fit them apart with --each",
			len(t.Rows), len(q.spread.Slots), n, darwinfit.MaxRows)
	}
	return subset.Where(t.Unfold(q.spread), q.later, q.timing())
}

// read takes one element for each chosen row.
func (q query) read(t table.Table) (r records, err error) {
	r.table, r.TimeName, r.DensityName = t, t.NameOr(q.timeParts[0], "time"), t.NameOr(q.Density, "density")
	if r.Population, err = t.StockLabels(q.Population, "population"); err != nil {
		return r, err
	}
	if r.Species, err = t.StockLabels(q.Species, "species"); err != nil {
		return r, err
	}
	if q.Class != "" {
		if r.Class, err = q.readClasses(t); err != nil {
			return r, err
		}
		if err = cmp.Or(q.checkClasses(), q.orderClasses(&r)); err != nil {
			return r, err
		}
	}
	stocks := stockNumbers(r.Series, len(t.Rows))
	if r.Time, r.clock, err = timing.Times(t, q.timeParts, q.timing(), stocks); err != nil {
		return r, err
	}
	// Where no time was named and the years repeat, a column of months, weeks or days tells them apart.
	if parts := timing.Finer(t, q.timeParts[0]); q.Time == "" && timing.IsYear(parts[0]) && len(q.timeParts) == 1 && len(parts) > 1 &&
		!q.grouped() && r.clock.Per == "" && len(r.visits()) < len(r.Time) {
		if r.Time, r.clock, err = timing.Times(t, parts, q.timing(), stocks); err != nil {
			return r, err
		}
	}
	if r.InDays = r.clock.Per == calendar.PerDay; r.InDays {
		r.DayZero = r.clock.Date(0)
		if strings.HasPrefix(lex.Fold(r.TimeName), "year") {
			r.TimeName = "date" // and not the name of its first part
		}
	}

	read := func(name string) (values []float64) {
		if name != "" && err == nil {
			values, err = t.Measures(name)
		}
		return values
	}
	r.Density, r.LogDensity, r.DensitySE = read(q.Density), read(q.LogDensity), read(q.DensitySE)
	r.Effort, r.Removals = read(q.own(q.Effort)), read(q.own(q.Removals))
	if err == nil && r.Density != nil {
		err = zeroAbsences(t, r.Density, q.Density)
	}
	for i := 0; i < len(q.Traits) && err == nil; i++ {
		trait := darwinfit.Trait{Name: t.Numbered(q.Traits[i])}
		if trait.Mean, err = timing.Trait(t, q.Traits[i], q.timing(), r.Time); len(q.TraitSEs) > 0 {
			trait.SE = read(q.TraitSEs[i])
		}
		r.Traits = append(r.Traits, trait)
	}
	for _, name := range q.Covariates {
		if q.own(name) != "" && err == nil {
			covariate := darwinfit.Covariate{Name: name}
			covariate.Values, err = t.Amounts(name)
			r.Covariates = append(r.Covariates, covariate)
		}
	}
	if err == nil && !q.grouped() {
		err = r.readSummaries(q.TraitSDs)
	}
	return r, err
}

// dropUntimed leaves out the rows with no time, if they are individuals or hold
// nothing else.
func (q query) dropUntimed(r *records) error {
	t, name := r.table, strings.Join(q.timeParts, ",")
	untimed := t.Which(func(i int) bool { return math.IsNaN(r.Time[i]) })
	if len(untimed) == 0 {
		return nil
	}
	empty := r.emptyRows()
	const few = 0.05
	switch at := slices.IndexFunc(untimed, func(i int) bool { return !empty[i] }); {
	case len(untimed) == len(t.Rows):
		return fmt.Errorf("column %q is empty: name the column that holds the time", name)
	case q.Individuals && float64(len(untimed)) > few*float64(len(t.Rows)):
		t.Warn("%d of the %d individuals have no time. If it is written only where it changes, fill it in.", len(untimed), len(t.Rows))
	case !q.Individuals && at >= 0:
		return t.Fault(untimed[at], name, "the time is missing: fill it in, or remove the row")
	}
	t.NoteRows(untimed, "left out, having no time")
	r.keep(t.Which(func(i int) bool { return !math.IsNaN(r.Time[i]) }))
	return nil
}

// locate restates a fault in a series in terms of the table that it came from.
func (q query) locate(err error, r records) error {
	fault, ok := errors.AsType[*darwinfit.SeriesError](q.Explain(err))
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
	column = r.summaryColumn(column, q.TraitSDs)
	if column == r.DensityName+" SE" {
		column = cmp.Or(q.DensitySE, column)
	}
	const serial1954, serial2064 = 20_000, 60_000
	switch {
	case strings.HasSuffix(problem, "mark it as missing"):
		problem += " with --na (Format.Missing in Go)"
	case column != r.TimeName:
	case len(r.visits()) < len(r.Time):
		problem += "; or add such rows up with --sum, or fit them apart with --each"
		if len(q.timeParts) == 1 && r.table.Has(calendar.PerMonth) {
			problem += ", or give --time " + strings.Join(timing.WithMonthAndDay(r.table, q.timeParts[0]), ",")
		}
	case slices.Min(r.Time) > serial1954 && slices.Max(r.Time) < serial2064:
		problem += "; if these are day numbers, " + timing.DayNumberRemedy
	}
	if fault.Row >= len(r.table.Rows) {
		return fmt.Errorf("column %q: %s", column, problem)
	}
	return r.table.Fault(fault.Row, column, "%s", problem)
}
