// Package calendar reads the spellings of time as the spans that they cover, and
// counts spans in years, months or days.
package calendar

import "time"

// Day and Week have no leap seconds or summer time: times are taken as written.
const (
	Day  = 24 * time.Hour
	Week = 7 * Day
)

// A Span is the time that a row covers, up to but not including its End. A time
// of day has no length. The zero Span is a missing time.
type Span struct{ Start, End time.Time }

// Missing reports whether the span is the zero one.
func (s Span) Missing() bool { return s.Start.IsZero() }

// Length returns the time from the span's start to its end.
func (s Span) Length() time.Duration { return s.End.Sub(s.Start) }

// Middle returns the time halfway through the span.
func (s Span) Middle() time.Time { return s.Start.Add(s.Length() / 2) }

// At returns the moment that lies some time into the span.
func (s Span) At(clock time.Duration) Span { return Span{s.Start.Add(clock), s.Start.Add(clock)} }

// Months returns n months from the first day of one.
func Months(year int, month time.Month, n int) Span {
	start := time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
	return Span{start, start.AddDate(0, n, 0)}
}

// DayAfter returns the day that starts n days after a midnight.
func DayAfter(midnight time.Time, n int) Span {
	start := midnight.AddDate(0, 0, n)
	return Span{start, start.Add(Day)}
}

// NthDay returns a day of the span, counted from 1. It is missing if there is no such day.
func (s Span) NthDay(n int) Span {
	if day := DayAfter(s.Start, n-1); n >= 1 && day.Start.Before(s.End) {
		return day
	}
	return Span{}
}

// ISOWeek returns a week of ISO 8601, whose first holds 4 January. It is missing
// if the year has no such week.
func ISOWeek(year, week int) Span {
	fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)
	monday := fourth.AddDate(0, 0, 7*(week-1)-(int(fourth.Weekday())+6)%7)
	if y, w := monday.ISOWeek(); y != year || w != week {
		return Span{}
	}
	return Span{monday, monday.Add(Week)}
}

// ToStarts moves times of day from the ends of their periods to the starts, if
// one is 24:00: hours 1 to 24 become 0 to 23. A negative one stands for none.
func ToStarts(clocks []time.Duration) {
	ends, period := false, Day
	for _, clock := range clocks {
		if clock > 0 {
			ends, period = ends || clock == Day, min(period, clock)
		}
	}
	for i, clock := range clocks {
		if ends && clock > 0 {
			clocks[i] -= period
		}
	}
}
