package join

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
	"github.com/darwinlab/darwinlab/data/internal/totals"
)

// A Role is what a column does in the series.
type Role int

// Covariates are summarised over a period. The others are added up.
const (
	Covariate Role = iota
	Effort
	Removals
)

// Labels are a row's population, species and part, or the columns that hold them.
type Labels [3]string

// Options say how every source is read. Most are the fields of data.Columns.
type Options struct {
	Keys     Labels
	Cover    float64
	Totals   lex.Answer
	ZeroFill []string
}

// Fills reports whether the user has said that a column is zero where it has no record.
func (o Options) Fills(names ...string) bool {
	return slices.ContainsFunc(o.ZeroFill, func(filled string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return lex.Fold(name) == lex.Fold(filled) })
	})
}

// A Source is a column of a Table, ready to be laid on a series' steps.
type Source struct {
	Window
	Role Role

	table    string
	keys     Labels     // those that the table has
	dated    bool       // Times are then seconds since 1970, and otherwise the table's own numbers.
	years    time.Month // the first month, if the times are names of years or seasons
	divided  bool       // The rows are parts of years.
	tiled    bool       // The rows stand for all the time between them, and not for moments in it.
	spacing  float64    // the usual time between rows
	cover    float64    // the share of a period that must have values
	zeroFill bool
	readings map[Labels][]reading // in order of time
}

// A reading is a value, which may be NaN, and its span.
type reading struct{ from, to, value float64 }

func (r reading) middle() float64 { return (r.from + r.to) / 2 }

// Column returns the source that takes a whole column, step by step.
func Column(name string, role Role) Source {
	return Source{Window: Window{Name: name, column: name}, Role: role}
}

// adds reports whether a period's value grows with the number of its rows.
func (s *Source) adds() bool { return s.Role != Covariate || s.summary == "sum" }

// Read takes the source's readings from a table.
func (s *Source) Read(from *Table, o Options) error {
	s.table, s.zeroFill, s.cover = from.Name, o.Fills(s.Name, s.column) && s.adds(), cmp.Or(o.Cover, usualCover)
	if s.Role != Covariate || s.adds() && o.Cover == 0 {
		s.cover = 1
	}
	t, rows, err := s.readRows(*from)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(rows, func(r reading) bool { return !math.IsNaN(r.value) }) && !s.zeroFill {
		return fmt.Errorf("column %q is empty: name another", s.column)
	}
	byKey, err := s.sortOut(t, rows, o.Keys)
	if err != nil {
		return err
	}
	keys := slices.SortedFunc(maps.Keys(byKey), func(a, b Labels) int { return slices.Compare(a[:], b[:]) })
	values := make([]float64, len(rows))
	for i, r := range rows {
		values[i] = r.value
	}
	var groups [][]int
	for _, key := range keys {
		groups = append(groups, byKey[key]...)
	}
	if s.Role == Covariate {
		err = s.checkClashes(t, values, groups)
	} else {
		err = totals.Remove(t, cmp.Or(s.column, unnamed), values, groups, o.Totals)
	}
	s.readings = map[Labels][]reading{}
	for _, key := range keys {
		n := len(byKey[key])
		s.readings[key], groups = s.merge(rows, groups[:n]), groups[n:]
	}
	s.tile()
	return err
}

// readRows returns a reading for each row that has a time, and those rows.
func (s *Source) readRows(from Table) (t table.Table, rows []reading, err error) {
	name := cmp.Or(s.column, unnamed)
	if s.column == "" {
		from, err = from.unfolded()
	}
	if t = from.Table; err != nil {
		return t, nil, err
	}
	from.Timing.Padded = true
	when, err := timing.Read(t, from.timeParts, from.Timing)
	if err != nil {
		return t, nil, err
	}
	if rows, err = s.spansOf(when, from); err != nil {
		return t, nil, err
	}
	read := table.Table.Measures
	if s.Role == Covariate {
		read = table.Table.Amounts
	}
	untimed := t.Which(func(i int) bool { return math.IsNaN(rows[i].from) })
	stray, err := read(t.Pick(untimed).WithNotes(), name)
	if err == nil {
		err = checkUntimed(t, untimed, stray, when.Padding, strings.Join(from.timeParts, ","))
	}
	if err != nil {
		return t, nil, err
	}
	timed := t.Which(func(i int) bool { return !math.IsNaN(rows[i].from) })
	t, rows = t.Pick(timed), table.Picked(rows, timed)
	values, err := read(t, name)
	for i, x := range values {
		rows[i].value = x
	}
	return t, rows, err
}

// spansOf returns readings that have their spans, or NaN, and no values yet.
func (s *Source) spansOf(when timing.Column, t Table) (rows []reading, err error) {
	starts, ends := when.Numbers, when.Numbers
	switch s.dated = when.Dated() && when.SeasonStart == 0; {
	case s.dated:
		starts, err = when.Settle(timing.Each(func(s calendar.Span) float64 { return float64(s.Start.Unix()) }))
		ends = timing.Each(func(s calendar.Span) float64 { return float64(s.End.Unix()) })(when.Readings[0])
	case when.Dated(): // A season goes by its name, as a year does.
		starts = timing.Each(func(s calendar.Span) float64 { return float64(s.Start.Year()) })(when.Readings[0])
		ends, s.years = starts, when.SeasonStart
		t.Note("Each season was taken as the year in which it starts.")
	case !slices.ContainsFunc(starts, func(x float64) bool { return !lex.IsYear(x) && !math.IsNaN(x) }):
		s.years = max(t.Timing.YearStart, time.January)
	case strings.Contains(lex.Fold(t.timeParts[0]), "date"):
		err = timing.CheckPlainTimes(t.Table, t.timeParts[0], starts, timing.Options{Grouped: true, Step: t.Timing.Step}, make([]int, len(starts)))
	}
	rows = make([]reading, len(starts))
	for i := range rows {
		rows[i] = reading{from: starts[i], to: ends[i]}
	}
	return rows, err
}

// checkUntimed refuses a value with no time. Days that do not exist may all hold one filler.
func checkUntimed(t table.Table, untimed []int, values []float64, padding []int, timeName string) error {
	slices.Sort(padding)
	var padded, empty, filled []int
	for k, i := range untimed {
		switch _, pads := slices.BinarySearch(padding, i); {
		case pads:
			if padded = append(padded, i); !math.IsNaN(values[k]) {
				filled = append(filled, k)
			}
		case math.IsNaN(values[k]):
			empty = append(empty, i)
		default:
			return t.Fault(i, timeName, "the time is missing: fill it in, or remove the row")
		}
	}
	for _, k := range filled {
		if values[k] != values[filled[0]] || len(filled) == 1 && values[k] != 0 {
			return t.Fault(untimed[k], timeName, "there is no such day, but it has the value %g: correct it, or if it marks a missing value, say so with --na", values[k])
		}
	}
	t.NoteRows(empty, "left out, having no time")
	if padded != nil {
		t.Note("Days that do not exist, such as 30 February, were left out: %s.", t.RowNames(padded...))
	}
	return nil
}

// sortOut returns, for each site, the groups of rows that share a span, in order of time.
func (s *Source) sortOut(t table.Table, rows []reading, keys Labels) (map[Labels][][]int, error) {
	var labels [len(keys)][]string
	for k, name := range keys {
		if name == "" || !t.Has(name) {
			continue
		}
		var err error
		if labels[k], err = t.Labels(name); err != nil {
			return nil, err
		}
		s.keys[k] = name
	}
	byKey := map[Labels][]int{}
	for i := range rows {
		var key Labels
		for k := range key {
			if labels[k] != nil {
				key[k] = lex.Likeness(labels[k][i])
			}
		}
		byKey[key] = append(byKey[key], i)
	}
	order := func(i, j int) int {
		return cmp.Or(cmp.Compare(rows[i].middle(), rows[j].middle()), cmp.Compare(rows[i].from, rows[j].from))
	}
	groups := map[Labels][][]int{}
	for key, rest := range byKey {
		slices.SortFunc(rest, func(i, j int) int { return cmp.Or(order(i, j), i-j) })
		var own [][]int
		for len(rest) > 0 {
			n := 1
			for n < len(rest) && order(rest[0], rest[n]) == 0 {
				n++
			}
			own, rest = append(own, rest[:n:n]), rest[n:]
		}
		groups[key] = own
	}
	return groups, nil
}

// checkClashes refuses a covariate that often has different values at one time.
func (s *Source) checkClashes(t table.Table, values []float64, groups [][]int) error {
	var clashes []int
	for _, rows := range groups {
		if len(rows) == 1 {
			continue
		}
		if known := slices.DeleteFunc(table.Picked(values, rows), math.IsNaN); len(known) > 0 && slices.Min(known) != slices.Max(known) {
			clashes = append(clashes, rows...)
		}
	}
	const few = 0.05
	if float64(len(clashes)) > few*float64(len(values)) {
		return fmt.Errorf("%s give %q different values at one time: choose one station with --where, name the column of sites as the first table does, "+
			"or name all the columns of the time with --join-time", t.RowNames(clashes...), cmp.Or(s.column, s.Name))
	}
	if len(clashes) > 0 {
		t.Warn("%s give %q different values at one time, which were averaged.", t.RowNames(clashes...), cmp.Or(s.column, s.Name))
	}
	return nil
}

// merge returns the readings of some groups: one for each of a covariate's, and
// all of any other's. Their order, and so the rounding of sums, is not the rows'.
func (s *Source) merge(rows []reading, groups [][]int) []reading {
	merged := make([]reading, 0, len(groups))
	for _, group := range groups {
		start := len(merged)
		for _, i := range group {
			merged = append(merged, rows[i])
		}
		same := merged[start:]
		slices.SortFunc(same, func(a, b reading) int { return cmp.Compare(a.value, b.value) })
		if s.Role == Covariate && len(same) > 1 {
			var all summary
			for _, r := range same {
				all.add(r.value, 1, 1)
			}
			same[0].value, merged = all.mean(), merged[:start+1]
		}
	}
	return merged
}
