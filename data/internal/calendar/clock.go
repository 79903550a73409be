package calendar

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/lex"
)

// The units of Columns.Per.
const (
	PerYear  = "year"
	PerMonth = "month"
	PerDay   = "day"
)

// The lengths of a day and of a mean year.
const (
	secondsPerDay = 24 * 60 * 60
	DaysPerYear   = 365.25
)

// DayNumber counts whole days from 1970.
func DayNumber(date time.Time) float64 { return math.Floor(float64(date.Unix()) / secondsPerDay) }

// ForDates returns the clock that puts dates among a series' times, which may
// have been written as plain years.
func (k Clock) ForDates(times []float64) (_ Clock, ok bool) {
	all := func(perYear float64) bool {
		return !slices.ContainsFunc(times, func(x float64) bool {
			return !lex.IsYear(math.Floor(x)) || math.Abs(math.Remainder(x*perYear, 1)) > 0.06
		})
	}
	switch {
	case k.Per != "":
	case all(1):
		k.Per = PerYear
	case all(12):
		k.Per = PerMonth
	}
	return k, k.Per != ""
}

// Date returns the first day that has a time, or a later one.
func (k Clock) Date(t float64) time.Time {
	switch k.Per {
	case PerDay:
		return time.Unix(int64(math.Round(t+k.DayZero))*secondsPerDay, 0).UTC()
	case PerMonth:
		return time.Date(0, time.Month(math.Round(12*t)+1), 1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(int(math.Round(t)), max(k.YearStart, time.January), 1, 0, 0, 0, 0, time.UTC)
}

// A Clock turns dates into a series' times.
type Clock struct {
	Per       string // "" if the times are plain numbers
	YearStart time.Month
	DayZero   float64
}

// Time returns the time of the step in which a date falls.
func (k Clock) Time(d time.Time) float64 {
	switch {
	case k.Per == PerDay:
		return DayNumber(d) - k.DayZero
	case k.Per == PerMonth:
		return float64(d.Year()) + float64(d.Month()-1)/12
	case d.Month() < k.YearStart:
		return float64(d.Year() - 1)
	}
	return float64(d.Year())
}

func (k Clock) String() string {
	switch {
	case k.Per == PerDay:
		return "days since " + time.Unix(int64(k.DayZero)*secondsPerDay, 0).UTC().Format(time.DateOnly)
	case k.Per == PerMonth:
		return "calendar months, each a twelfth of a year"
	case k.YearStart > time.January:
		return fmt.Sprintf("years that start in %s, each named by the calendar year of its start", k.YearStart)
	}
	return "calendar years"
}
