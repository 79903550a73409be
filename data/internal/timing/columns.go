package timing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// A unit is what one of several columns of a time counts.
type unit int

const (
	year unit = iota
	month
	week
	day // of the year, the month or the week in the column before
	hour
)

// usualNames are those by which the columns of each unit are known.
var usualNames = [...][]string{
	year:  {"year", "yyyy"},
	month: {"month", "mm", "mon"},
	week:  {"week", "isoweek", "iso week", "wk"},
	day:   append([]string{"day", "dd", "weekday"}, daysOfYear...),
	hour:  {"hour", "hh", "hr", "hhmm", "time"},
}

var daysOfYear = []string{"doy", "yday", "jday", "julian day", "day of year", "dayofyear"}

// unitOf goes by a column's name, or else takes the next in year, month, day, hour.
func unitOf(name string, before unit) unit {
	for u := before + 1; u <= hour; u++ {
		if slices.Contains(usualNames[u], lex.Fold(name)) {
			return u
		}
	}
	return [...]unit{year: month, month: day, week: day, day: hour, hour: hour}[before]
}

// Columns returns the one to four columns that hold the time. An empty name
// stands for a usual one.
func Columns(t table.Table, name string, c Options) ([]string, error) {
	if name == "" {
		var err error
		if name, err = t.Usual("the time", "--time (Columns.Time in Go)", "time", "year", "date"); err != nil {
			if name = firstOf(t, "eventDate", "yyyy", "datetime", "timestamp", "season"); name == "" {
				return nil, err
			}
		}
	}
	parts := []string{name}
	if !t.Has(name) {
		parts = strings.Split(name, ",")
	}
	for i := range parts {
		parts[i] = t.Numbered(strings.TrimSpace(parts[i]))
	}
	if len(parts) > len([...]unit{year, month, day, hour}) {
		return nil, fmt.Errorf("the time is in %d columns: name at most those of the year, the month, the day and the hour", len(parts))
	}
	if len(parts) == 1 && IsYear(name) && (c.YearStart > time.January || c.Per == calendar.PerMonth || c.Per == calendar.PerDay) {
		parts = WithMonthAndDay(t, name)
	}
	return parts, nil
}

// firstOf returns the first of some names that the table has, or "".
func firstOf(t table.Table, names ...string) string {
	if i := slices.IndexFunc(names, t.Has); i >= 0 {
		return names[i]
	}
	return ""
}

// IsYear reports whether a name is a usual one for a column of years.
func IsYear(name string) bool { return slices.Contains(usualNames[year], lex.Fold(name)) }

// WithMonthAndDay adds to a column of years those of the month and its day, as
// far as the table has them under their usual names.
func WithMonthAndDay(t table.Table, years string) []string {
	months := firstOf(t, "month", "mon")
	if months == "" && lex.Fold(years) == "yyyy" {
		months = firstOf(t, "mm") // Elsewhere it may be rain.
	}
	if months == "" {
		return []string{years}
	}
	return given(years, months, firstOf(t, "day", "dd"))
}

// Finer is WithMonthAndDay, but takes weeks or days of the year if there are no months.
func Finer(t table.Table, years string) []string {
	if parts := WithMonthAndDay(t, years); len(parts) > 1 {
		return parts
	}
	weeks := firstOf(t, usualNames[week]...)
	if days := firstOf(t, daysOfYear...); days != "" || weeks == "" {
		return given(years, cmp.Or(days, firstOf(t, "day")))
	}
	return given(years, weeks, firstOf(t, "weekday", "day"))
}

func given(names ...string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// WithHour adds the column of the hour to those of a day, if the table has one.
func WithHour(t table.Table, parts []string) []string {
	last := parts[len(parts)-1]
	name := firstOf(t, usualNames[hour]...)
	if name != "" && (lex.Fold(last) == "date" || len(parts) > 1 && slices.Contains(usualNames[day], lex.Fold(last))) {
		return append(slices.Clip(parts), name)
	}
	return parts
}

// ChoosesPeriod reports whether a condition on a column is one on the time.
func ChoosesPeriod(column string, timeParts []string) bool {
	column = lex.Fold(column)
	return lex.NamesTime(column) || column == calendar.PerMonth || slices.ContainsFunc(timeParts, func(part string) bool { return lex.Fold(part) == column })
}
