package calendar

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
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
	// Counted is the month of the year's earliest count, if yearly counts have dates.
	Counted time.Month
}

// Precedes reports that one month comes before another in the clock's year.
func (k Clock) Precedes(a, b time.Month) bool {
	start := max(k.YearStart, time.January)
	return (a-start+12)%12 < (b-start+12)%12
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

// Label writes a time as a note shows it: 2011, 2011-06 or 2011-06-30.
func (k Clock) Label(t float64) string {
	switch k.Per {
	case PerDay:
		return k.Date(t).Format(time.DateOnly)
	case PerMonth:
		return k.Date(t).Format("2006-01")
	}
	return phrase.TimeList([]float64{t})
}

// Labels lists times, which may repeat, for a note.
func (k Clock) Labels(times []float64) string {
	if k.Per != PerDay && k.Per != PerMonth {
		return phrase.TimeList(times)
	}
	var labels []string
	for _, t := range phrase.Distinct(times) {
		if len(labels) == phrase.MostListed {
			labels = append(labels, "and more")
			break
		}
		labels = append(labels, k.Label(t))
	}
	return strings.Join(labels, ", ")
}

// Of returns the time of a span: that of its first day, if the clock counts days,
// and otherwise that of its middle, which puts a week in its ISO year.
func (k Clock) Of(s Span) float64 {
	if k.Per == PerDay {
		return k.Time(s.Start)
	}
	return k.Time(s.Middle())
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
