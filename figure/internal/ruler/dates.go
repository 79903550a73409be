package ruler

import (
	"math"
	"time"

	"gonum.org/v1/plot"
)

// Calendar says which dates an axis's values stand for. The zero Calendar is of plain numbers.
type Calendar struct {
	// DayZero is the date of 0, if the values count days.
	DayZero time.Time
	// Years says that they are calendar years and their parts.
	Years bool
}

const secondsInDay, daysInYear = 24 * 60 * 60, 365.25

// Dated reports that the values from low to high are dates of at most four digits' years.
func (c Calendar) Dated(low, high float64) bool {
	const lastYear, mostDays = 9999, 1e7
	return c != Calendar{} && max(-low, high) < mostDays && c.Date(low).Year() > 0 && c.Date(high).Year() <= lastYear
}

// Date returns the day in which a value lies.
func (c Calendar) Date(v float64) time.Time {
	if c.Years {
		year, part := math.Modf(v)
		return time.Date(int(year), time.January, 1+int(part*daysInYear), 0, 0, 0, 0, time.UTC)
	}
	return c.DayZero.AddDate(0, 0, int(math.Floor(v)))
}

// value returns that of a date. Among years, the first of a month is a whole number of twelfths.
func (c Calendar) value(date time.Time) float64 {
	if c.Years {
		return float64(date.Year()) + float64(date.Month()-1)/12 + float64(date.Day()-1)/daysInYear
	}
	return math.Round(float64(date.Unix()-c.DayZero.Unix()) / secondsInDay)
}

// dateTicks marks days, the firsts of months or New Years, whichever are the finest to fit.
func (t Ticker) dateTicks(low, high float64) (ticks []plot.Tick) {
	from := t.Calendar.Date(low)
	for _, step := range []struct{ years, months, days int }{{days: 1}, {days: 2}, {days: 7}, {days: 14}, {months: 1}, {months: 2}, {months: 3}, {months: 6},
		{years: 1}, {years: 2}, {years: 5}, {years: 10}, {years: 20}, {years: 50}, {years: 100}, {years: 200}, {years: 500}, {years: 2000}} {
		date, layout := from, time.DateOnly
		if step.days == 0 {
			date, layout = time.Date(from.Year()-from.Year()%max(step.years, 1), time.January, 1, 0, 0, 0, 0, time.UTC), "2006"
		}
		if step.months > 0 {
			layout = "2006-01"
		}
		var next []plot.Tick
		for ; t.Calendar.value(date) <= high && len(next) <= maxTicks; date = date.AddDate(step.years, step.months, step.days) {
			if v := t.Calendar.value(date); v >= low {
				next = append(next, plot.Tick{Value: v, Label: date.Format(layout)})
			}
		}
		if len(next) > maxTicks {
			continue
		} else if len(next) < 2 && ticks != nil {
			return t.thinned(ticks, low, high)
		}
		if ticks = next; t.fits(ticks, low, high) {
			break
		}
	}
	return ticks
}
