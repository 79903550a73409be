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

// Times reads the time of each chosen row, with NaN for the missing. stocks says
// which rows are of one population, for the spacing of their dates.
func Times(t table.Table, parts []string, c Options, stocks []int) ([]float64, calendar.Clock, error) {
	name := strings.Join(parts, ",")
	column, err := Read(t, parts, c)
	if err != nil {
		return nil, calendar.Clock{}, err
	}
	if !column.Dated() {
		return column.Numbers, calendar.Clock{YearStart: c.YearStart}, CheckPlainTimes(t, name, column.Numbers, c, stocks)
	}
	spans := column.Readings[0]
	if column.SeasonStart != 0 {
		t.Note("The times in %q are seasons. --year-start gives their first month, which is July by default.", name)
		c.YearStart = column.SeasonStart
	}
	k := clockFor(spans, len(parts) > 1, c, stocks)
	values, err := column.Settle(func(spans []calendar.Span) []float64 {
		return Each(clockFor(spans, len(parts) > 1, c, stocks).Of)(spans)
	})
	t.Note("The dates in %q were taken as %s.", name, k)
	if opens := seasonOpens(spans); len(column.Readings) == 1 && k.Per == calendar.PerYear && c.YearStart == 0 && opens > 1 {
		month := time.Date(2000, time.January, opens, 0, 0, 0, 0, time.UTC).Month()
		t.Warn("the surveys' season spans New Year, and was cut there. To keep it whole, give --year-start %s (Columns.YearStart in Go).", month)
	}
	return values, k, cmp.Or(err, column.checkWithin(k))
}

// On returns the times of dates on a series' clock.
func (c Column) On(k calendar.Clock) ([]float64, error) {
	values, err := c.Settle(Each(k.Of))
	return values, cmp.Or(err, c.checkWithin(k))
}

// checkWithin refuses a row of more than a week that lies in two of the clock's years.
func (c Column) checkWithin(k calendar.Clock) error {
	for i, s := range c.Readings[0] {
		if first, last := k.Time(s.Start), k.Time(s.End.Add(-time.Second)); k.Per == calendar.PerYear && s.Length() > calendar.Week && first != last {
			return c.fault(i, "lies in both %g and %g: give a --year-start that keeps it whole (Columns.YearStart in Go), or name it with --na", first, last)
		}
	}
	return nil
}

// clockFor chooses years, months or days by the usual interval between dates. A
// yearly census is then one step from the next, whatever its day.
func clockFor(spans []calendar.Span, divided bool, c Options, stocks []int) calendar.Clock {
	days := Each(FirstDay)(spans)
	k := calendar.Clock{YearStart: c.YearStart, DayZero: math.Inf(1)}
	months := true
	for i, day := range days {
		if s := spans[i]; !s.Missing() {
			k.DayZero, months = min(k.DayZero, day), months && s == calendar.Months(s.Start.Year(), s.Start.Month(), 1)
		}
	}
	switch lengths := Intervals(days, stocks); {
	case c.YearStart > time.January || c.Grouped && (!months || !divided) || Median(lengths) >= 300:
		k.Per = calendar.PerYear
	case months || Median(lengths) >= 29 && slices.ContainsFunc(lengths, func(n float64) bool { return int(n)%7 != 0 && int(n)%30 != 0 }):
		k.Per = calendar.PerMonth
	default:
		k.Per = calendar.PerDay
	}
	k.Per = cmp.Or(c.Per, k.Per)
	for _, s := range spans {
		if k.Per == calendar.PerYear && !s.Missing() && (k.Counted == 0 || k.Precedes(s.Start.Month(), k.Counted)) {
			k.Counted = s.Start.Month()
		}
	}
	return k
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
