package timing

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// Columns returns the one to three columns that hold the time.
func Columns(t table.Table, name string, c Options) ([]string, error) {
	if name == "" {
		var err error
		if name, err = t.Usual("the time", "--time (Columns.Time in Go)", "time", "year", "date"); err != nil {
			if !t.Has("eventDate") {
				return nil, err
			}
			name = "eventDate"
		}
	}
	parts := []string{name}
	if !t.Has(name) {
		parts = strings.Split(name, ",")
	}
	for i := range parts {
		parts[i] = t.Numbered(strings.TrimSpace(parts[i]))
	}
	if len(parts) > len([...]string{calendar.PerYear, calendar.PerMonth, calendar.PerDay}) {
		return nil, fmt.Errorf("the time is in %d columns: name at most those of the year, the month and the day", len(parts))
	}
	if len(parts) == 1 && lex.Fold(name) == calendar.PerYear && (c.YearStart > time.January || c.Per == calendar.PerMonth || c.Per == calendar.PerDay) {
		parts = WithMonthAndDay(t, name)
	}
	return parts, nil
}

// WithMonthAndDay adds to a column of years those named month and day, if there are any.
func WithMonthAndDay(t table.Table, year string) []string {
	parts := []string{year}
	for _, name := range []string{calendar.PerMonth, calendar.PerDay} {
		if !t.Has(name) {
			break
		}
		parts = append(parts, name)
	}
	return parts
}

// ChoosesPeriod reports whether a condition on a column is one on the time.
func ChoosesPeriod(column string, timeParts []string) bool {
	column = lex.Fold(column)
	return lex.NamesTime(column) || column == calendar.PerMonth || slices.ContainsFunc(timeParts, func(part string) bool { return lex.Fold(part) == column })
}
