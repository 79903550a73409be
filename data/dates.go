package data

import (
	"math"
	"slices"
	"time"
)

// readings holds the date in each chosen row, or the zero time. There are two
// readings, the day first and the month first, if every cell fits both.
type readings [][]time.Time

// dates reads a column as dates. It returns nil if the column holds none.
func (t table) dates(name string, c Columns) (readings, error) {
	var cells []string
	if !t.isNumeric(name) {
		var err error
		if cells, err = t.labels(name); err != nil {
			return nil, err
		}
	}
	// Darwin Core gives the year alone where the day is not known.
	yearWillDo := c.grouped() && c.YearStart <= time.January && (c.Per == "" || c.Per == perYear)
	isBareYear := func(cell string) bool {
		x, _ := parseNumber(cell, '.')
		return yearWillDo && isYear(x)
	}
	if first := slices.IndexFunc(cells, func(cell string) bool { return !isMissing(cell) && !isBareYear(cell) }); first < 0 || !isDate(cells[first]) {
		values, err := t.numbers(name)
		if cells = compactDates(values); err != nil || !slices.ContainsFunc(cells, isDate) {
			return nil, err
		}
	}

	both := readings{nil, nil}
	fits := [2]bool{c.DayFirst != No, c.DayFirst != Yes}
	known := map[string][2]time.Time{} // Captures share a few dates, and parsing is slow.
	for i, cell := range cells {
		dates, ok := known[cell]
		if !ok {
			if dates[0], dates[1] = parseDate(cell); isBareYear(cell) {
				dates[0], dates[1] = parseDate(cell + "-07-01")
			}
			known[cell] = dates
		}
		for k, date := range dates {
			both[k] = append(both[k], date)
			fits[k] = fits[k] && (!date.IsZero() || isMissing(cell))
		}
		if !fits[0] && !fits[1] {
			return nil, t.fault(i, name, "%s is not a date like those above it: write it as 2011-06-30, name it with --na, or remove the row", quote(cell))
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

// settle turns dates into numbers, unless their two readings give different ones.
func (t table) settle(name string, r readings, convert func([]time.Time) []float64) ([]float64, error) {
	values := convert(r[0])
	if len(r) == 1 || slices.EqualFunc(values, convert(r[1]), func(a, b float64) bool { return a == b || math.IsNaN(a) }) {
		return values, nil
	}
	i := t.which(func(i int) bool { return !r[0][i].Equal(r[1][i]) })[0]
	cell, _ := t.pick([]int{i}).labels(name)
	return nil, t.fault(i, name, "%s could be %s or %s: give --day-first yes or no (Columns.DayFirst in Go), or write dates as 2011-06-30",
		quote(cell[0]), r[0][i].Format("2 January"), r[1][i].Format("2 January"))
}

// datesOfParts reads dates from the columns of the year, the month and perhaps the day.
func (t table) datesOfParts(parts []string) (readings, error) {
	years, err := t.numbers(parts[0])
	if err != nil {
		return nil, err
	}
	months, err := t.labels(parts[1])
	if err != nil {
		return nil, err
	}
	days := slices.Repeat([]float64{1}, len(years))
	if len(parts) > 2 {
		if days, err = t.numbers(parts[2]); err != nil {
			return nil, err
		}
	}
	dates := make([]time.Time, len(years))
	for i, year := range years {
		if math.IsNaN(year+days[i]) || isMissing(months[i]) {
			continue
		}
		month, err := ParseMonth(months[i])
		dates[i] = time.Date(int(year), month, int(days[i]), 0, 0, 0, 0, time.UTC)
		switch {
		case !isYear(year):
			return nil, t.fault(i, parts[0], "%g is not a year: write it with four digits, and name the columns in the order year,month,day", year)
		case err != nil:
			return nil, t.fault(i, parts[1], "%v", err)
		case float64(dates[i].Day()) != days[i]:
			return nil, t.fault(i, parts[2], "%s has no day %g: %s", month, days[i], missingRemedy)
		}
	}
	return readings{dates}, nil
}

// dayNumberRemedy ends every message about numbers that may be dates.
const dayNumberRemedy = "format them as dates, or give their day 0, as in --date-origin 1899-12-30 for a spreadsheet's (Columns.DateOrigin in Go)"

func datesSince(origin time.Time, days []float64) readings {
	dates := make([]time.Time, len(days))
	for i, n := range days {
		if math.Abs(n) < 1e7 {
			dates[i] = origin.AddDate(0, 0, int(math.Floor(n)))
		}
	}
	return readings{dates}
}

const (
	secondsPerDay = 24 * 60 * 60
	daysPerYear   = 365.25
)

func dayNumber(date time.Time) float64 { return math.Floor(float64(date.Unix()) / secondsPerDay) }

// eachDate applies f to the dates that are not missing.
func eachDate(dates []time.Time, f func(time.Time) float64) []float64 {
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

// trait reads a column of measurements. Dates become days of the year, which
// count on past 365 in a season that spans New Year.
func (t table) trait(name string, c Columns, times []float64) ([]float64, error) {
	c.Individuals, c.Sum = false, false // A trait needs its day.
	r, err := t.dates(name, c)
	if err != nil {
		return nil, err
	}
	if r == nil {
		values, _ := t.numbers(name)
		if !keepPace(values, times) {
			t.warnOfCodes(name, values)
			return values, nil
		}
		if c.DateOrigin.IsZero() {
			i := slices.IndexFunc(values, func(x float64) bool { return x > 0 })
			return nil, t.fault(i, name, "%g and the numbers below it rise by 365 a year, as day numbers do: %s", values[i], dayNumberRemedy)
		}
		r = datesSince(c.DateOrigin, values)
	}
	t.note("The dates in %q were taken as days of the year, from 1 on 1 January.", name)
	if seasonOpens(r[0]) > 1 {
		t.note("Their season spans New Year, so the days count on past 365.")
	}
	return t.settle(name, r, func(dates []time.Time) []float64 {
		opens := seasonOpens(dates)
		return eachDate(dates, func(d time.Time) float64 {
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
			if off := origin + x/daysPerYear - years[i]; off < -0.5 || off > 1.5 {
				return false
			} else if !math.IsNaN(off) {
				first, last = min(first, x), max(last, x)
			}
		}
		return last-first > 1.5*daysPerYear && last > 10*daysPerYear
	})
}
