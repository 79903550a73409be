// Package timing finds the columns of a table's time, and reads them.
package timing

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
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
}

// TimeDates reads the columns of the time as dates, or else as plain numbers.
func TimeDates(t table.Table, parts []string, c Options) (Readings, []float64, error) {
	if len(parts) > 1 {
		r, err := datesOfParts(t, parts)
		return r, nil, err
	}
	if r, err := dates(t, parts[0], c); r != nil || err != nil {
		return r, nil, err
	}
	values, err := t.Numbers(parts[0])
	if !c.DateOrigin.IsZero() && slices.ContainsFunc(values, func(x float64) bool { return !lex.IsYear(x) && !math.IsNaN(x) }) {
		return datesSince(c.DateOrigin, values), nil, err
	}
	return nil, values, err
}

// Times reads the time of each chosen row, with NaN for the missing. stocks says
// which rows are of one population, for the spacing of their dates.
func Times(t table.Table, parts []string, c Options, stocks []int) ([]float64, calendar.Clock, error) {
	name := strings.Join(parts, ",")
	r, values, err := TimeDates(t, parts, c)
	if err != nil {
		return nil, calendar.Clock{}, err
	}
	if r == nil {
		return values, calendar.Clock{YearStart: c.YearStart}, CheckPlainTimes(t, name, values, c, stocks)
	}
	k := clockFor(r[0], len(parts), c, stocks)
	values, err = Settle(t, name, r, func(dates []time.Time) []float64 {
		return EachDate(dates, clockFor(dates, len(parts), c, stocks).Time)
	})
	t.Note("The dates in %q were taken as %s.", name, k)
	if opens := seasonOpens(r[0]); len(r) == 1 && k.Per == calendar.PerYear && c.YearStart == 0 && opens > 1 {
		month := time.Date(2000, time.January, opens, 0, 0, 0, 0, time.UTC).Month()
		t.Warn("the surveys' season spans New Year, and was cut there. To keep it whole, give --year-start %s (Columns.YearStart in Go).", month)
	}
	return values, k, err
}

// CheckPlainTimes refuses numbers that should have been dates.
func CheckPlainTimes(t table.Table, name string, values []float64, c Options, stocks []int) error {
	if c.YearStart > time.January && !c.Joined || c.Per != "" && c.Per != calendar.PerYear {
		return fmt.Errorf("column %q holds no dates, so its months are not known: name the month's column too, as in --time year,month", name)
	}
	const serial1927, serial2119 = 10_000, 80_000 // R's are in this range from 1997.
	first := slices.IndexFunc(values, func(x float64) bool { return !math.IsNaN(x) })
	if c.Step > 0 || first < 0 || slices.ContainsFunc(values, func(x float64) bool { return x < serial1927 || x > serial2119 }) {
		return nil
	}
	usual := Median(Intervals(values, stocks))
	if c.Grouped && strings.Contains(lex.Fold(name), "date") || 29 <= usual && usual <= 31 || 300 <= usual && usual <= 430 {
		return t.Fault(first, name, "%g and the numbers below it look like day numbers: %s; or give --step if they are not", values[first], DayNumberRemedy)
	}
	return nil
}

// Intervals returns the sorted intervals between each stock's successive times.
func Intervals(times []float64, stocks []int) []float64 {
	type visit struct {
		stock int
		time  float64
	}
	seen := map[visit]bool{}
	var visits []visit
	for i, time := range times {
		if v := (visit{stocks[i], time}); !math.IsNaN(time) && !seen[v] {
			seen[v], visits = true, append(visits, v)
		}
	}
	slices.SortFunc(visits, func(a, b visit) int { return cmp.Or(a.stock-b.stock, cmp.Compare(a.time, b.time)) })
	var lengths []float64
	for i := 1; i < len(visits); i++ {
		if a, b := visits[i-1], visits[i]; a.stock == b.stock {
			lengths = append(lengths, b.time-a.time)
		}
	}
	slices.Sort(lengths)
	return lengths
}

// Median is that of sorted values, and infinite if there are none.
func Median(sorted []float64) float64 {
	if len(sorted) == 0 {
		return math.Inf(1)
	}
	return sorted[len(sorted)/2]
}

// clockFor chooses years, months or days by the usual interval between dates. A
// yearly census is then one step from the next, whatever its day.
func clockFor(dates []time.Time, parts int, c Options, stocks []int) calendar.Clock {
	days := EachDate(dates, calendar.DayNumber)
	k := calendar.Clock{YearStart: c.YearStart, DayZero: math.Inf(1)}
	for _, day := range days {
		if day < k.DayZero {
			k.DayZero = day
		}
	}
	monthsNamed := parts == len([...]string{calendar.PerYear, calendar.PerMonth})
	switch lengths := Intervals(days, stocks); {
	case c.YearStart > time.January || c.Grouped && !monthsNamed || Median(lengths) >= 300:
		k.Per = calendar.PerYear
	case monthsNamed || Median(lengths) >= 29 && slices.ContainsFunc(lengths, func(n float64) bool { return int(n)%7 != 0 && int(n)%30 != 0 }):
		k.Per = calendar.PerMonth
	default:
		k.Per = calendar.PerDay
	}
	k.Per = cmp.Or(c.Per, k.Per)
	return k
}
