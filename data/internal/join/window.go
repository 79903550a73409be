package join

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// A Window defines a covariate as a summary of the same days of every year.
type Window struct {
	Name     string
	summary  string
	column   string    // "" for a table with a column for each month or day
	from, to time.Time // days of a leap year; zero for the whole step
}

var windowSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*([^=]*?)\s*=\s*(sum|mean|min|max)\s*\(\s*(.+?)\s*\)\s*$`)
})

// ParseWindow reads NAME=SUMMARY(COLUMN,FROM..TO), in which the column or the days may be left out.
func ParseWindow(text string) (Window, error) {
	m := windowSyntax().FindStringSubmatch(text)
	if m == nil || m[1] == "" {
		return Window{}, fmt.Errorf("%q is not a window: give a name, then sum, mean, min or max of a column and its days, as in rain=sum(prcp,Oct..Mar)", text)
	}
	w := Window{Name: m[1], summary: m[2], column: m[3]}
	comma := strings.LastIndex(w.column, ",")
	days := lex.Trim(w.column[comma+1:])
	first, last, isRange := strings.Cut(days, "..")
	if !isRange {
		last = first
	}
	from, _, fromOK := parseDays(first)
	_, to, toOK := parseDays(last)
	switch {
	case fromOK && toOK && (isRange || comma >= 0):
		w.column, w.from, w.to = lex.Trim(w.column[:max(comma, 0)]), from, to
	case isRange || comma >= 0:
		return w, fmt.Errorf("window %q: %q are not days of the year: write them as Oct..Mar, 15 Mar..20 Apr or Jun", w.Name, days)
	}
	return w, nil
}

// parseDays returns the first and last day of a month, or one day twice.
func parseDays(text string) (first, last time.Time, ok bool) {
	const leapYear = 2000
	if month, err := calendar.ParseMonth(lex.Trim(text)); err == nil {
		first = time.Date(leapYear, month, 1, 0, 0, 0, 0, time.UTC)
		return first, first.AddDate(0, 1, -1), true
	}
	for _, layout := range []string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2Jan 2006"} {
		if day, err := time.Parse(layout, fmt.Sprint(lex.Trim(text), " ", leapYear)); err == nil {
			return day, day, true
		}
	}
	return first, last, false
}

func (w Window) hasDays() bool { return !w.from.IsZero() }

// span returns the window's first day and the day after its last, for the year
// in which it ends.
func (w Window) span(year int, yearStart time.Month) (start, end time.Time) {
	if w.to.Month() < yearStart {
		year++
	}
	after := w.to.AddDate(0, 0, 1)
	end = time.Date(year+after.Year()-w.to.Year(), after.Month(), after.Day(), 0, 0, 0, 0, time.UTC)
	if w.to.Month() == time.February && w.to.Day() == 28 {
		end = time.Date(year, time.February, 29, 0, 0, 0, 0, time.UTC) // 1 March, in most years
	}
	if w.from.After(w.to) {
		year--
	}
	return time.Date(year, w.from.Month(), w.from.Day(), 0, 0, 0, 0, time.UTC), end
}

func (w Window) String() string {
	of := "its columns of months or days"
	if w.column != "" {
		of = phrase.Quote(w.column)
	}
	text := fmt.Sprintf("the %s of %s", cmp.Or(w.summary, "mean"), of)
	if !w.hasDays() {
		return text + " over each step"
	}
	return text + " from " + w.from.Format("2 January") + " to " + w.to.Format("2 January")
}
