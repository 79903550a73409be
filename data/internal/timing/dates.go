package timing

import (
	"math"
	"slices"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// Readings holds the date in each chosen row, or the zero time. There are two
// readings, the day first and the month first, if every cell fits both.
type Readings [][]time.Time

// dates reads a column as dates. It returns nil if the column holds none.
func dates(t table.Table, name string, c Options) (Readings, error) {
	var cells []string
	if !t.IsNumeric(name) {
		var err error
		if cells, err = t.Labels(name); err != nil {
			return nil, err
		}
	}
	// Darwin Core gives the year alone where the day is not known.
	yearWillDo := c.Grouped && c.YearStart <= time.January && (c.Per == "" || c.Per == calendar.PerYear)
	isBareYear := func(cell string) bool {
		x, _ := lex.ParseNumber(cell, '.')
		return yearWillDo && lex.IsYear(x)
	}
	if first := slices.IndexFunc(cells, func(cell string) bool { return !lex.IsMissing(cell) && !isBareYear(cell) }); first < 0 || !calendar.IsDate(cells[first]) {
		values, err := t.Numbers(name)
		if cells = calendar.CompactDates(values); err != nil || !slices.ContainsFunc(cells, calendar.IsDate) {
			return nil, err
		}
	}

	both := Readings{nil, nil}
	fits := [2]bool{c.DayFirst != lex.No, c.DayFirst != lex.Yes}
	known := map[string][2]time.Time{} // Captures share a few dates, and parsing is slow.
	for i, cell := range cells {
		dates, ok := known[cell]
		if !ok {
			if dates[0], dates[1] = calendar.ParseDate(cell); isBareYear(cell) {
				dates[0], dates[1] = calendar.ParseDate(cell + "-07-01")
			}
			known[cell] = dates
		}
		for k, date := range dates {
			both[k] = append(both[k], date)
			fits[k] = fits[k] && (!date.IsZero() || lex.IsMissing(cell))
		}
		if !fits[0] && !fits[1] {
			return nil, t.Fault(i, name, "%s is not a date like those above it: write it as 2011-06-30, name it with --na, or remove the row", phrase.Quote(cell))
		}
	}
	switch {
	case !fits[0]:
		return both[1:], nil
	case !fits[1] || slices.Equal(both[0], both[1]):
		return both[:1], nil
	}
	return both, nil
}

// Settle turns dates into numbers, unless their two readings give different ones.
func Settle(t table.Table, name string, r Readings, convert func([]time.Time) []float64) ([]float64, error) {
	values := convert(r[0])
	if len(r) == 1 || slices.EqualFunc(values, convert(r[1]), func(a, b float64) bool { return a == b || math.IsNaN(a) }) {
		return values, nil
	}
	i := t.Which(func(i int) bool { return !r[0][i].Equal(r[1][i]) })[0]
	cell, _ := t.Pick([]int{i}).Labels(name)
	return nil, t.Fault(i, name, "%s could be %s or %s: give --day-first yes or no (Columns.DayFirst in Go), or write dates as 2011-06-30",
		phrase.Quote(cell[0]), r[0][i].Format("2 January"), r[1][i].Format("2 January"))
}

// datesOfParts reads dates from the columns of the year, the month and perhaps the day.
func datesOfParts(t table.Table, parts []string) (Readings, error) {
	years, err := t.Numbers(parts[0])
	if err != nil {
		return nil, err
	}
	months, err := t.Labels(parts[1])
	if err != nil {
		return nil, err
	}
	days := slices.Repeat([]float64{1}, len(years))
	if len(parts) > 2 {
		if days, err = t.Numbers(parts[2]); err != nil {
			return nil, err
		}
	}
	dates := make([]time.Time, len(years))
	for i, year := range years {
		if math.IsNaN(year+days[i]) || lex.IsMissing(months[i]) {
			continue
		}
		month, err := calendar.ParseMonth(months[i])
		dates[i] = time.Date(int(year), month, int(days[i]), 0, 0, 0, 0, time.UTC)
		switch {
		case !lex.IsYear(year):
			return nil, t.Fault(i, parts[0], "%g is not a year: write it with four digits, and name the columns in the order year,month,day", year)
		case err != nil:
			return nil, t.Fault(i, parts[1], "%v", err)
		case float64(dates[i].Day()) != days[i]:
			return nil, t.Fault(i, parts[2], "%s has no day %g: %s", month, days[i], phrase.MissingRemedy)
		}
	}
	return Readings{dates}, nil
}

// DayNumberRemedy ends every message about numbers that may be dates.
const DayNumberRemedy = "format them as dates, or give their day 0, as in --date-origin 1899-12-30 for a spreadsheet's (Columns.DateOrigin in Go)"

func datesSince(origin time.Time, days []float64) Readings {
	dates := make([]time.Time, len(days))
	for i, n := range days {
		if math.Abs(n) < 1e7 {
			dates[i] = origin.AddDate(0, 0, int(math.Floor(n)))
		}
	}
	return Readings{dates}
}

// EachDate applies f to the dates that are not missing.
func EachDate(dates []time.Time, f func(time.Time) float64) []float64 {
	values := make([]float64, len(dates))
	for i, date := range dates {
		if values[i] = math.NaN(); !date.IsZero() {
			values[i] = f(date)
		}
	}
	return values
}

// seasonOpens returns the day of the year on which the season of some dates
// opens, after the longest stretch of the year with none. It returns 1 if that
// stretch holds New Year, or is too short to be a break.
func seasonOpens(dates []time.Time) int {
	const shortestBreak, year = 60, 366
	var days []int
	for _, date := range dates {
		if !date.IsZero() {
			days = append(days, date.YearDay())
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
	r, err := dates(t, name, c)
	if err != nil {
		return nil, err
	}
	if r == nil {
		values, _ := t.Numbers(name)
		if !keepPace(values, times) {
			return t.Measures(name)
		}
		if c.DateOrigin.IsZero() {
			i := slices.IndexFunc(values, func(x float64) bool { return x > 0 })
			return nil, t.Fault(i, name, "%g and the numbers below it rise by 365 a year, as day numbers do: %s", values[i], DayNumberRemedy)
		}
		r = datesSince(c.DateOrigin, values)
	}
	t.Note("The dates in %q were taken as days of the year, from 1 on 1 January.", name)
	if seasonOpens(r[0]) > 1 {
		t.Note("Their season spans New Year, so the days count on past 365.")
	}
	return Settle(t, name, r, func(dates []time.Time) []float64 {
		opens := seasonOpens(dates)
		return EachDate(dates, func(d time.Time) float64 {
			if d.YearDay() < opens {
				return float64(d.YearDay() + d.AddDate(0, 0, -d.YearDay()).YearDay())
			}
			return float64(d.YearDay())
		})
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
