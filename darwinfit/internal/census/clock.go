package census

import (
	"cmp"
	"math"
	"time"

	"github.com/darwinlab/darwinlab/internal/text"
)

// The lengths of a day in seconds, and of a mean year in days.
const (
	secondsInDay = 24 * 60 * 60
	daysInYear   = 365.25
)

// Clock has the fields of a darwinfit.Clock.
type Clock struct {
	DayZero time.Time
	Step    float64
}

// Clock returns that of the census's times.
func (c *Census) Clock() Clock { return Clock{c.DayZero, c.Step} }

// dated reports that a time is a calendar year, and that steps are shorter than one.
func dated(year, step float64) bool {
	const earliest, latest, longest = 1500, 2500, 0.51
	return earliest <= year && year <= latest && 0 < step && step < longest
}

// Date writes a time as a month or a day, or returns "" if it is neither.
func (k Clock) Date(t float64) string {
	const slack = 0.1 // of a month, for times written with two decimals
	const mostDays = 3e6
	switch {
	case !k.DayZero.IsZero() && math.Abs(t) < mostDays:
		return k.DayZero.AddDate(0, 0, int(math.Round(t))).Format(time.DateOnly)
	case !dated(t, k.Step):
		return ""
	case math.Abs(math.Remainder(12*t, 1)) < slack && math.Abs(math.Remainder(12*k.Step, 1)) < slack && 12*k.Step > 1-slack:
		return time.Date(0, time.Month(math.Round(12*t))+1, 1, 0, 0, 0, 0, time.UTC).Format("2006-01")
	}
	whole, part := math.Modf(t)
	start := time.Date(int(whole), time.January, 1, 0, 0, 0, 0, time.UTC)
	return start.Add(time.Duration(part*float64(start.AddDate(1, 0, 0).Sub(start))) + time.Hour).Format(time.DateOnly)
}

// Label writes a time as its date, or else as a number.
func (k Clock) Label(t float64) string { return cmp.Or(k.Date(t), text.Time(t)) }

// YearLength returns that of a year in times that are dates: days, or else years.
func (k Clock) YearLength() float64 {
	if k.DayZero.IsZero() {
		return 1
	}
	return daysInYear
}

// StepsInYear returns their number at a time that is a date, and otherwise 1.
func (k Clock) StepsInYear(t float64) int {
	switch {
	case !k.DayZero.IsZero():
		return max(int(math.Round(daysInYear/k.Step)), 1)
	case dated(t, k.Step):
		return int(math.Round(1 / k.Step))
	}
	return 1
}

// DaysTo returns the number of days from the clock's day 0 to a date, or 0 if
// either is unknown.
func (k Clock) DaysTo(date time.Time) float64 {
	if k.DayZero.IsZero() || date.IsZero() {
		return 0
	}
	return math.Round(float64(date.Unix()-k.DayZero.Unix()) / secondsInDay)
}

// Date writes one of the census's times, as a date if it is one.
func (c *Census) Date(t float64) string { return c.Clock().Label(t) }

// TimeAxis names the census's times where they are shown as numbers.
func (c *Census) TimeAxis() string {
	if c.DayZero.IsZero() {
		return c.TimeName
	}
	return "days since " + c.Date(0)
}
