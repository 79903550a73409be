package timing

import (
	"cmp"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// seasonOpens returns the day of the year on which the season of some dates
// opens, after the longest stretch of the year with none. It returns 1 if that
// stretch holds New Year, or is too short to be a break.
func seasonOpens(dates []calendar.Span) int {
	const shortestBreak, year = 60, 366
	var days []int
	for _, date := range dates {
		if !date.Missing() {
			days = append(days, date.Start.YearDay())
		}
	}
	if len(days) == 0 {
		return 1
	}
	slices.Sort(days)
	opens, longest := 1, max(shortestBreak, days[0]+year-days[len(days)-1])
	for i, day := range days[1:] {
		if day-days[i] > longest {
			opens, longest = day, day-days[i]
		}
	}
	return opens
}

// Trait reads a column of measurements. Dates become days of the year, which
// count on past 365 in a season that spans New Year.
func Trait(t table.Table, name string, c Options, times []float64) ([]float64, error) {
	c.Grouped = false // A trait needs its day.
	column, err := readOne(t, name, c)
	values, fault := t.WithNotes().Measures(name)
	// Numbers that pass for months or weeks are measurements.
	if !column.Dated() || fault == nil && slices.ContainsFunc(column.Readings[0], func(s calendar.Span) bool { return s.Length() > calendar.Day }) {
		if fault != nil {
			return nil, cmp.Or(err, fault)
		}
		if !keepPace(values, times) {
			return t.Measures(name)
		}
		if c.DateOrigin.IsZero() {
			i := slices.IndexFunc(values, func(x float64) bool { return x > 0 })
			return nil, t.Fault(i, name, "%g and the numbers below it rise by 365 a year, as day numbers do: %s", values[i], DayNumberRemedy)
		}
		column.Numbers = values
		column.countFrom(c.DateOrigin)
	}
	t.Note("The dates in %q were taken as days of the year, from 1 on 1 January.", name)
	if seasonOpens(column.Readings[0]) > 1 {
		t.Note("Their season spans New Year, so the days count on past 365.")
	}
	return column.Settle(func(dates []calendar.Span) []float64 {
		opens := seasonOpens(dates)
		return Each(func(s calendar.Span) float64 {
			d := s.Start
			if d.YearDay() < opens {
				return float64(d.YearDay() + d.AddDate(0, 0, -d.YearDay()).YearDay())
			}
			return float64(d.YearDay())
		})(dates)
	})
}

// keepPace reports whether values are day numbers of a spreadsheet or of R, each
// in or next to its row's year, over three years or more.
func keepPace(values, years []float64) bool {
	return slices.ContainsFunc([]float64{1900, 1904, 1970}, func(origin float64) bool {
		first, last := math.Inf(1), math.Inf(-1)
		for i, x := range values {
			if off := origin + x/calendar.DaysPerYear - years[i]; off < -0.5 || off > 1.5 {
				return false
			} else if !math.IsNaN(off) {
				first, last = min(first, x), max(last, x)
			}
		}
		return last-first > 1.5*calendar.DaysPerYear && last > 10*calendar.DaysPerYear
	})
}
