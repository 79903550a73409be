package timing

import (
	"math"
	"slices"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// divide narrows the spans of a time's first column by each of the others in turn.
func (c *Column) divide(parts []string, padded bool) error {
	if !c.Dated() {
		spans := make([]calendar.Span, len(c.Numbers))
		for i, y := range c.Numbers {
			if lex.IsYear(y) {
				spans[i] = calendar.Months(int(y), time.January, 12)
			} else if !math.IsNaN(y) {
				return c.table.Fault(i, parts[0], "%g is not a year: write it with four digits, and name the columns in the order year,month,day", y)
			}
		}
		c.Readings, c.Numbers = [][]calendar.Span{spans}, nil
	}
	u := year
	if first := slices.IndexFunc(c.Readings[0], func(s calendar.Span) bool { return !s.Missing() }); first >= 0 {
		if length := c.Readings[0][first].Length(); length <= calendar.Day {
			u = day
		} else if length <= 31*calendar.Day {
			u = month
		}
	}
	for _, name := range parts[1:] {
		u = unitOf(name, u)
		counts, err := c.counts(name, u)
		if err != nil {
			return err
		}
		for _, spans := range c.Readings {
			for i, whole := range spans {
				spans[i] = calendar.Span{}
				if whole.Missing() || math.IsNaN(counts[i]) {
					continue
				}
				switch spans[i] = partOf(whole, u, counts[i]); {
				case !spans[i].Missing():
				case u == week:
					return c.table.Fault(i, name, "%d has no ISO week %g: give dates, or name only the year as the time", whole.Start.Year(), counts[i])
				case padded && (counts[i] == 366 || 29 <= counts[i] && counts[i] <= 31):
					c.Padding = append(c.Padding, i)
				case whole.Length() > 31*calendar.Day || whole.Length() <= calendar.Week:
					return c.table.Fault(i, name, "there is no day %g: %s", counts[i], phrase.MissingRemedy)
				default:
					return c.table.Fault(i, name, "%s has no day %g: %s", whole.Start.Month(), counts[i], phrase.MissingRemedy)
				}
			}
		}
	}
	c.SeasonStart = 0
	return nil
}

// partOf returns the nth month, week or day of a span, or the moment n seconds
// into it. It is missing if there is none. A season's January follows its December.
func partOf(whole calendar.Span, u unit, n float64) calendar.Span {
	year := whole.Start.Year()
	switch {
	case n != math.Trunc(n) || math.Abs(n) > 1e6:
		return calendar.Span{}
	case u == month && time.Month(n) < whole.Start.Month():
		return calendar.Months(year+1, time.Month(n), 1)
	case u == month:
		return calendar.Months(year, time.Month(n), 1)
	case u == week:
		part := calendar.ISOWeek(year, int(n))
		if !part.Missing() && !part.End.After(whole.Start) {
			part = calendar.ISOWeek(year+1, int(n))
		}
		return part
	case u == day:
		return whole.NthDay(int(n))
	}
	return calendar.DayAfter(whole.Start.Truncate(calendar.Day), 0).At(time.Duration(n) * time.Second)
}

// counts reads a column of months, weeks or days as their numbers, and one of
// hours as seconds since midnight.
func (c *Column) counts(name string, u unit) ([]float64, error) {
	t := c.table
	if u == week || u == day {
		return t.Numbers(name)
	}
	cells, err := t.Labels(name)
	if err != nil {
		return nil, err
	}
	counts, largest := make([]float64, len(cells)), 0.0
	for i, cell := range cells {
		counts[i], _ = lex.ParseNumber(cell, '.')
		largest = max(largest, counts[i])
	}
	clocks := make([]time.Duration, len(cells))
	for i, cell := range cells {
		switch x := counts[i]; {
		case lex.IsMissing(cell):
			counts[i], clocks[i] = math.NaN(), -1
			continue
		case u == month:
			m, err := calendar.ParseMonth(cell)
			if err != nil {
				return nil, t.Fault(i, name, "%v, or leave the row out with --where '%s!=%s'", err, name, cell)
			}
			counts[i] = float64(m)
		case !lex.IsNumber(cell):
			clocks[i] = calendar.ParseClock(cell)
		case largest < 1: // as a spreadsheet stores it
			clocks[i] = shareOfDay(x)
		case largest > 24: // 1330 for 13:30
			clocks[i] = shareOfDay((math.Floor(x/100) + math.Mod(x, 100)/60) / 24)
		default:
			clocks[i] = shareOfDay(x / 24)
		}
		if clocks[i] < 0 || clocks[i] > calendar.Day {
			return nil, t.Fault(i, name, "%s is not a time of day: write it as 13 or 13:30, or leave this column out of the time's, as in --join-time date", phrase.Quote(cell))
		}
	}
	if u == hour {
		calendar.ToStarts(clocks)
		for i, clock := range clocks {
			if clock >= 0 {
				counts[i] = clock.Seconds()
			}
		}
	}
	return counts, nil
}
