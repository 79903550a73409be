// Package timing finds the columns of a table's time, and reads them.
package timing

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// Options say how times are read. Most are the fields of data.Columns.
type Options struct {
	Per        string
	YearStart  time.Month
	DayFirst   lex.Answer
	DateOrigin time.Time
	Step       float64
	Grouped    bool // Several rows make one time.
	Joined     bool // A second table may have the months that the first lacks.
	Padded     bool // A day that does not exist is no fault, but is listed.
}

// A Column is the time of each chosen row of a table: dates, or else plain numbers.
type Column struct {
	calendar.Dates
	Numbers []float64 // NaN where missing
	Padding []int     // the rows of days that do not exist, such as 30 February

	table table.Table
	name  string
}

// Dated reports whether the times are dates.
func (c Column) Dated() bool { return c.Readings != nil }

// DayNumberRemedy ends every message about numbers that may be dates.
const DayNumberRemedy = "format them as dates, or give their day 0, as in --date-origin 1899-12-30 for a spreadsheet's (Columns.DateOrigin in Go)"

// Read reads the columns of a time.
func Read(t table.Table, parts []string, o Options) (Column, error) {
	c, err := readOne(t, parts[0], o)
	c.name = strings.Join(parts, ",")
	switch {
	case err != nil:
		return c, err
	case !o.DateOrigin.IsZero() && slices.ContainsFunc(c.Numbers, func(x float64) bool { return !lex.IsYear(x) && !math.IsNaN(x) }):
		c.countFrom(o.DateOrigin)
	}
	if len(parts) > 1 {
		err = c.divide(parts, o.Padded)
	}
	return c, err
}

// readOne reads a column as dates if it holds any, and otherwise as numbers.
func readOne(t table.Table, name string, o Options) (c Column, err error) {
	c.table, c.name = t, name
	spelling := calendar.Spelling{DayFirst: o.DayFirst, YearStart: o.YearStart}
	spelling.BareYears = o.Grouped && o.YearStart <= time.January && (o.Per == "" || o.Per == calendar.PerYear)
	var cells []string
	if !t.IsNumeric(name) {
		if cells, err = t.Labels(name); err != nil {
			return c, err
		}
	}
	first := slices.IndexFunc(cells, func(cell string) bool {
		x, _ := lex.ParseNumber(cell, '.')
		return !lex.IsMissing(cell) && (!spelling.BareYears || !lex.IsYear(x))
	})
	if first < 0 || !calendar.IsDate(cells[first]) {
		c.Numbers, err = t.Numbers(name)
		if c.Dates = calendar.ReadCompact(c.Numbers, spelling); c.Dated() {
			c.Numbers = nil
		}
		return c, err
	}
	if o.Padded {
		c.Padding = t.Which(func(i int) bool { return calendar.IsPadding(cells[i]) })
		for _, i := range c.Padding {
			cells[i] = ""
		}
	}
	var misfit int
	if c.Dates, misfit = calendar.Read(cells, spelling); misfit >= 0 {
		return c, t.Fault(misfit, name, "%s is not a date like the others: write it as 2011-06-30, name it with --na, or remove the row", phrase.Quote(cells[misfit]))
	}
	if c.FirstYear != 0 {
		t.Note("The years in %q have two digits, and were taken to run on from %d.", name, c.FirstYear)
	}
	return c, nil
}

// countFrom takes the numbers as days since an origin. A fraction is a time of day.
func (c *Column) countFrom(origin time.Time) {
	spans := make([]calendar.Span, len(c.Numbers))
	timed := slices.ContainsFunc(c.Numbers, func(n float64) bool { return n > math.Floor(n) })
	for i, n := range c.Numbers {
		if math.Abs(n) < 1e7 {
			if spans[i] = calendar.DayAfter(origin, int(math.Floor(n))); timed {
				spans[i] = spans[i].At(shareOfDay(n - math.Floor(n)))
			}
		}
	}
	c.Readings, c.Numbers = [][]calendar.Span{spans}, nil
}

func shareOfDay(share float64) time.Duration {
	return time.Duration(share * float64(calendar.Day)).Round(time.Minute)
}

// Settle turns dates into numbers, unless their two readings give different ones.
func (c Column) Settle(convert func([]calendar.Span) []float64) ([]float64, error) {
	r := c.Readings
	values := convert(r[0])
	if len(r) == 1 || slices.EqualFunc(values, convert(r[1]), func(a, b float64) bool { return a == b || math.IsNaN(a) }) {
		return values, nil
	}
	i := c.table.Which(func(i int) bool { return r[0][i] != r[1][i] })[0]
	return nil, c.fault(i, "could be %s or %s: give --day-first yes or no (DayFirst in Go), or write dates as 2011-06-30",
		r[0][i].Start.Format("2 January"), r[1][i].Start.Format("2 January"))
}

// fault describes a problem with the time of row i, after quoting it.
func (c Column) fault(i int, format string, args ...any) error {
	name, _, _ := strings.Cut(c.name, ",")
	if c.table.Has(c.name) {
		name = c.name
	}
	cell, _ := c.table.Pick([]int{i}).Labels(name)
	return c.table.Fault(i, c.name, "%s "+format, append([]any{phrase.QuoteAll(cell)}, args...)...)
}

// Each returns a conversion that applies f to the spans that are not missing.
func Each(f func(calendar.Span) float64) func([]calendar.Span) []float64 {
	return func(spans []calendar.Span) []float64 {
		values := make([]float64, len(spans))
		for i, s := range spans {
			if values[i] = math.NaN(); !s.Missing() {
				values[i] = f(s)
			}
		}
		return values
	}
}

// FirstDay is the day number of a span's start.
func FirstDay(s calendar.Span) float64 { return calendar.DayNumber(s.Start) }
