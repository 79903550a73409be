package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/subset"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

// A Join is a second table, such as one of weather, harvests or trap nights.
//
// Each of its rows goes to the step of the series in which it falls. Covariates
// are averaged over a step, and removals and effort are added up. If it has the
// column of the populations or the species, rows are matched on that too.
// Conditions on its columns, other than on the time, choose its rows.
type Join struct {
	// Name stands for the table in notes and errors.
	Name string
	// Frame holds its rows.
	Frame dataframe.DataFrame
	// Time is as in [Columns]. A column of years is taken with those named
	// "month" and "day", if there are any.
	Time string
	// Notes are those of its [Table], if it came from one. The series repeats them.
	Notes []string
}

type role int

const (
	asCovariate role = iota
	asEffort
	asRemovals
)

// A source is a column of a Join, ready to be laid on a series' steps.
type source struct {
	window
	role  role
	table string
	keys  [3]string // its columns of population, species and label, or ""
	dated bool      // Times are then day numbers.
	// spacing is the usual number of days between dates.
	spacing  float64
	readings map[[3]string][]reading // in order of time
}

type reading struct{ time, value float64 }

// A joined table is a Join's chosen rows, with the columns of their time.
type joined struct {
	table.Table
	name      string
	timeParts []string
}

// own returns name, unless a Join supplies it.
func (q query) own(name string) string {
	if slices.ContainsFunc(q.sources, func(s source) bool { return s.name == name }) {
		return ""
	}
	return name
}

func (q query) joinsHave(column string) bool {
	return slices.ContainsFunc(q.Joins, func(j Join) bool {
		return slices.ContainsFunc(j.Frame.Names(), func(name string) bool { return lex.Fold(name) == lex.Fold(column) })
	})
}

// wantedFromJoins returns the sources of what the main table lacks, not yet read.
func (q query) wantedFromJoins(main table.Table) (sources []source, err error) {
	for _, text := range q.Windows {
		w, err := parseWindow(text)
		if err != nil {
			return nil, err
		} else if main.Has(w.name) || slices.ContainsFunc(sources, func(s source) bool { return s.name == w.name }) {
			return nil, fmt.Errorf("the window %q has the name of a column or of another window: choose another", w.name)
		}
		sources = append(sources, source{window: w})
	}
	for use, names := range [][]string{asCovariate: q.Covariates, asEffort: {q.Effort}, asRemovals: {q.Removals}} {
		for _, name := range names {
			if at := slices.IndexFunc(sources, func(s source) bool { return s.name == name }); at >= 0 && role(use) != asCovariate {
				return nil, fmt.Errorf("%q cannot be both a covariate and the effort or the removals: name a column for those", name)
			} else if at < 0 && name != "" && !main.Has(name) {
				sources = append(sources, source{window: window{name: name, column: name}, role: role(use)})
			}
		}
	}
	return sources, nil
}

// join reads from the Joins what the main table lacks.
func (q query) join(main table.Table, conditions []subset.Condition, each string) ([]source, error) {
	if len(q.Joins) == 0 {
		return nil, nil
	}
	sources, err := q.wantedFromJoins(main)
	if err != nil {
		return nil, err
	}
	tables := make([]joined, len(q.Joins))
	for i, j := range q.Joins {
		if tables[i], err = q.open(j, conditions); err != nil {
			return nil, fmt.Errorf("%s: %w", tables[i].name, err)
		}
	}
	used := make([]bool, len(tables))
	for i := range sources {
		at, err := sources[i].find(main, tables)
		if err != nil {
			return nil, err
		}
		if err := sources[i].read(tables[at], q.Columns, each); err != nil {
			return nil, fmt.Errorf("%s: %w", tables[at].name, err)
		}
		used[at] = true
	}
	for i, t := range tables {
		if !used[i] {
			return nil, fmt.Errorf("nothing is taken from %s: name one of its columns %s with --covariate, --window, --effort or --removals; "+
				"a name that the first table has too is taken from there", t.name, phrase.QuoteAll(t.Names))
		}
		for _, note := range *t.Notes {
			if text, warns := strings.CutPrefix(note, "Warning: "); warns {
				main.Warn("in %s, %s", t.name, text)
			} else {
				main.Note("In %s: %s", t.name, note)
			}
		}
	}
	return sources, nil
}

// open finds a Join's time, and chooses its rows.
func (q query) open(j Join, conditions []subset.Condition) (t joined, err error) {
	t.name = cmp.Or(j.Name, "the second table")
	if t.Table, err = table.New(j.Frame, j.Notes...); err != nil {
		return t, err
	}
	if j.Time == "" && len(q.timeParts) == 1 && t.Has(q.timeParts[0]) && !t.Has("date") {
		j.Time = q.timeParts[0]
	} else if j.Time == "" && t.Has("date") {
		j.Time = "date" // It says more than a year beside it.
	}
	if t.timeParts, err = timing.Columns(t.Table, j.Time, timing.Options{}); err != nil {
		return t, errors.New(strings.Replace(err.Error(), "--time (Columns.Time", "--join-time (Join.Time", 1))
	}
	if len(t.timeParts) == 1 && lex.Fold(t.timeParts[0]) == calendar.PerYear {
		t.timeParts = timing.WithMonthAndDay(t.Table, t.timeParts[0])
	}
	// A window or a lag may reach into years that the series leaves out.
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(test subset.Condition) bool {
		return !t.Has(test.Column) || timing.ChoosesPeriod(test.Column, t.timeParts)
	})
	t.Table, err = subset.Where(t.Table, conditions, q.timing())
	return t, err
}

// monthColumns returns the names of twelve columns for the months, or nil.
func monthColumns(t table.Table) []string {
	names := make([]string, time.December)
	for _, name := range t.Names {
		if month, err := calendar.ParseMonth(name); err == nil {
			names[month-1] = name
		}
	}
	if slices.Contains(names, "") {
		return nil
	}
	return names
}

// find returns the index of the one table that has the source's column.
func (s *source) find(main table.Table, tables []joined) (int, error) {
	found, listing := -1, "the first table has "+phrase.QuoteAll(main.Names)
	for i, t := range tables {
		listing += "; " + t.name + " has " + phrase.QuoteAll(t.Names)
		if s.column == "" && monthColumns(t.Table) == nil || s.column != "" && !t.Has(s.column) {
			continue
		} else if found >= 0 {
			return 0, fmt.Errorf("%q could come from %s or from %s: rename the column in one", s.name, tables[found].name, t.name)
		}
		found = i
	}
	switch {
	case found >= 0:
		return found, nil
	case s.column == "":
		return 0, fmt.Errorf("the window %q names no column, and no joined table has one for each month: %s", s.name, listing)
	}
	return 0, fmt.Errorf("there is no column %q to join: %s", s.column, listing)
}

// timed returns the source's values and their times, and the table that has a row for each.
func (s *source) timed(t joined, c Columns) (_ table.Table, times, values []float64, err error) {
	column := s.column
	if column == "" {
		column = "value by month"
		months := &table.Spread{Key: calendar.PerMonth, Slots: monthColumns(t.Table), Columns: map[string][]string{column: monthColumns(t.Table)}}
		t.Table, t.timeParts = t.SpreadOver(months).Unfold(months), []string{t.timeParts[0], calendar.PerMonth}
	}
	if values, err = t.Measures(column); err != nil {
		return t.Table, nil, nil, err
	}
	dates, times, err := timing.TimeDates(t.Table, t.timeParts, timing.Options{DayFirst: lex.Answer(c.DayFirst), DateOrigin: c.DateOrigin})
	if s.dated = dates != nil; s.dated && err == nil {
		times, err = timing.Settle(t.Table, t.timeParts[0], dates, func(dates []time.Time) []float64 { return timing.EachDate(dates, calendar.DayNumber) })
	}
	if !s.dated && err == nil && strings.Contains(lex.Fold(t.timeParts[0]), "date") {
		err = timing.CheckPlainTimes(t.Table, t.timeParts[0], times, timing.Options{Grouped: true, Step: c.Step}, make([]int, len(times)))
	}
	if err != nil {
		return t.Table, nil, nil, err
	}
	if untimed := t.Which(func(i int) bool { return math.IsNaN(times[i]) && !math.IsNaN(values[i]) }); len(untimed) > 0 {
		err = t.Fault(untimed[0], strings.Join(t.timeParts, ","), "the time is missing: fill it in, or remove the row")
	}
	return t.Table, times, values, err
}

// read takes the source's readings from its table.
func (s *source) read(from joined, c Columns, each string) error {
	t, times, values, err := s.timed(from, c)
	if err != nil {
		return err
	}
	keys := make([][3]string, len(times))
	for k, name := range [3]string{c.Population, c.Species, each} {
		if name == "" || !t.Has(name) {
			continue
		}
		labels, err := t.Labels(name)
		if err != nil {
			return err
		}
		for i, label := range labels {
			keys[i][k] = lex.Likeness(label)
		}
		s.keys[k] = name
	}
	s.table, s.spacing, s.readings = from.name, timing.Median(timing.Intervals(times, make([]int, len(times)))), map[[3]string][]reading{}
	unknown := t.Which(func(i int) bool { return math.IsNaN(values[i]) && !math.IsNaN(times[i]) })
	if s.role == asEffort && len(unknown) > 0 {
		t.Warn("%q is missing in %s, so the sums for those times may be too small.", s.name, t.RowNames(unknown...))
	}
	rows := t.Which(func(i int) bool { return !math.IsNaN(values[i]) })
	if len(rows) == 0 && s.role != asRemovals {
		return fmt.Errorf("column %q is empty: name another", s.column)
	}
	together := func(i, j int) int {
		return cmp.Or(slices.Compare(keys[i][:], keys[j][:]), cmp.Compare(times[i], times[j]))
	}
	slices.SortFunc(rows, func(i, j int) int { return cmp.Or(together(i, j), cmp.Compare(values[i], values[j])) })
	var clashes []int
	for rest := rows; len(rest) > 0; {
		first, n := rest[0], 1
		for n < len(rest) && together(first, rest[n]) == 0 {
			n++
		}
		value := total(table.Picked(values, rest[:n]))
		if s.role == asCovariate {
			if value = mean(table.Picked(values, rest[:n])); values[first] != values[rest[n-1]] {
				clashes = append(clashes, rest[:n]...)
			}
		}
		s.readings[keys[first]], rest = append(s.readings[keys[first]], reading{times[first], value}), rest[n:]
	}
	const few = 0.05
	if float64(len(clashes)) > few*float64(len(rows)) {
		return fmt.Errorf("%s give %q different values at one time: choose one station with --where, name the column of sites as the first table does, "+
			"or name the month's column too with --join-time", t.RowNames(clashes...), s.column)
	} else if len(clashes) > 0 {
		t.Warn("%s give %q different values at one time, which were averaged.", t.RowNames(clashes...), s.column)
	}
	return nil
}
