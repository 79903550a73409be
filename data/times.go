package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A clock turns dates into a series' times.
type clock struct {
	per       string // "" if the times are plain numbers
	yearStart time.Month
	dayZero   float64
}

func (k clock) time(d time.Time) float64 {
	switch {
	case k.per == perDay:
		return dayNumber(d) - k.dayZero
	case k.per == perMonth:
		return float64(d.Year()) + float64(d.Month()-1)/12
	case d.Month() < k.yearStart:
		return float64(d.Year() - 1)
	}
	return float64(d.Year())
}

func (k clock) String() string {
	switch {
	case k.per == perDay:
		return "days since " + time.Unix(int64(k.dayZero)*secondsPerDay, 0).UTC().Format(time.DateOnly)
	case k.per == perMonth:
		return "calendar months, each a twelfth of a year"
	case k.yearStart > time.January:
		return fmt.Sprintf("years that start in %s, each named by the calendar year of its start", k.yearStart)
	}
	return "calendar years"
}

// timeDates reads the columns of the time as dates, or else as plain numbers.
func (t table) timeDates(parts []string, c Columns) (readings, []float64, error) {
	if len(parts) > 1 {
		r, err := t.datesOfParts(parts)
		return r, nil, err
	}
	if r, err := t.dates(parts[0], c); r != nil || err != nil {
		return r, nil, err
	}
	values, err := t.numbers(parts[0])
	if !c.DateOrigin.IsZero() && slices.ContainsFunc(values, func(x float64) bool { return !isYear(x) && !math.IsNaN(x) }) {
		return datesSince(c.DateOrigin, values), nil, err
	}
	return nil, values, err
}

// times reads the time of each chosen row, with NaN for the missing. stocks says
// which rows are of one population, for the spacing of their dates.
func (t table) times(parts []string, c Columns, stocks []stock) ([]float64, clock, error) {
	name := strings.Join(parts, ",")
	r, values, err := t.timeDates(parts, c)
	if err != nil {
		return nil, clock{}, err
	}
	if r == nil {
		return values, clock{yearStart: c.YearStart}, t.checkPlainTimes(name, values, c, stocks)
	}
	k := clockFor(r[0], len(parts), c, stocks)
	values, err = t.settle(name, r, func(dates []time.Time) []float64 {
		return eachDate(dates, clockFor(dates, len(parts), c, stocks).time)
	})
	t.note("The dates in %q were taken as %s.", name, k)
	if opens := seasonOpens(r[0]); len(r) == 1 && k.per == perYear && c.YearStart == 0 && opens > 1 {
		month := time.Date(2000, time.January, opens, 0, 0, 0, 0, time.UTC).Month()
		t.warn("the surveys' season spans New Year, and was cut there. To keep it whole, give --year-start %s (Columns.YearStart in Go).", month)
	}
	return values, k, err
}

// checkPlainTimes refuses numbers that should have been dates.
func (t table) checkPlainTimes(name string, values []float64, c Columns, stocks []stock) error {
	if c.YearStart > time.January && len(c.Joins) == 0 || c.Per != "" && c.Per != perYear {
		return fmt.Errorf("column %q holds no dates, so its months are not known: name the month's column too, as in --time year,month", name)
	}
	const serial1927, serial2119 = 10_000, 80_000 // R's are in this range from 1997.
	first := slices.IndexFunc(values, func(x float64) bool { return !math.IsNaN(x) })
	if c.Step > 0 || first < 0 || slices.ContainsFunc(values, func(x float64) bool { return x < serial1927 || x > serial2119 }) {
		return nil
	}
	usual := median(intervals(values, stocks))
	if c.grouped() && strings.Contains(fold(name), "date") || 29 <= usual && usual <= 31 || 300 <= usual && usual <= 430 {
		return t.fault(first, name, "%g and the numbers below it look like day numbers: %s; or give --step if they are not", values[first], dayNumberRemedy)
	}
	return nil
}

// intervals returns the sorted intervals between each stock's successive times.
func intervals(times []float64, stocks []stock) []float64 {
	seen := map[visit]bool{}
	var visits []visit
	for i, time := range times {
		if v := (visit{stocks[i], time}); !math.IsNaN(time) && !seen[v] {
			seen[v], visits = true, append(visits, v)
		}
	}
	slices.SortFunc(visits, compareVisits)
	var lengths []float64
	for i := 1; i < len(visits); i++ {
		if a, b := visits[i-1], visits[i]; a.stock == b.stock {
			lengths = append(lengths, b.time-a.time)
		}
	}
	slices.Sort(lengths)
	return lengths
}

// median is that of sorted values, and infinite if there are none.
func median(sorted []float64) float64 {
	if len(sorted) == 0 {
		return math.Inf(1)
	}
	return sorted[len(sorted)/2]
}

// clockFor chooses years, months or days by the usual interval between dates. A
// yearly census is then one step from the next, whatever its day.
func clockFor(dates []time.Time, parts int, c Columns, stocks []stock) clock {
	days := eachDate(dates, dayNumber)
	k := clock{yearStart: c.YearStart, dayZero: math.Inf(1)}
	for _, day := range days {
		if day < k.dayZero {
			k.dayZero = day
		}
	}
	monthsNamed := parts == len([...]string{perYear, perMonth})
	switch lengths := intervals(days, stocks); {
	case c.YearStart > time.January || c.grouped() && !monthsNamed || median(lengths) >= 300:
		k.per = perYear
	case monthsNamed || median(lengths) >= 29 && slices.ContainsFunc(lengths, func(n float64) bool { return int(n)%7 != 0 && int(n)%30 != 0 }):
		k.per = perMonth
	default:
		k.per = perDay
	}
	k.per = cmp.Or(c.Per, k.per)
	return k
}
