// Package calendar reads the spellings of dates, and counts dates in years, months or days.
package calendar

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// Layouts of dates, once every run of punctuation has become one space.
var (
	plainLayouts = []string{"2006 1 2", "2006 1", "1 2006", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006",
		"2006 Jan 2", "Jan 2006", "January 2006", "2 Jan 06", "Jan 06", "2Jan2006", "Mon 2 Jan 2006", "Monday 2 January 2006", "Monday January 2 2006"}
	dayFirstLayouts   = []string{"2 1 2006", "2 1 06"}
	monthFirstLayouts = []string{"1 2 2006", "1 2 06"}
)

var timeOfDay = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[ T]+\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AaPp][Mm])? ?(Z|UTC|GMT|[+-]\d\d(:?\d\d)?)?$`)
})

// ParseDate returns a cell's date as read with the day first and with the
// month first. A reading that does not fit is the zero time.
func ParseDate(cell string) (dayFirst, monthFirst time.Time) {
	const shortest, longest = len("1/1/01"), 60
	if len(cell) < shortest || len(cell) > longest || !strings.ContainsAny(cell, "0123456789") || lex.IsNumber(cell) {
		return
	}
	if start, ok := intervalStart(cell); ok {
		return start, start
	}
	if strings.Contains(cell, ":") {
		cell = timeOfDay().ReplaceAllString(cell, "")
	}
	words := strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune("-–/., ", r) })
	if len(words) == 2 && strings.Contains(cell, ",") && !strings.Contains(cell, " ") || len(words) == 3 && strings.Count(cell, ",") == 2 {
		return // Cells of a row that has not been split.
	}
	cell = strings.Join(words, " ")
	if start, ok := seasonStart(words); ok {
		return start, start
	}
	first := func(layouts []string) time.Time {
		for _, layout := range layouts {
			if date, err := time.Parse(layout, cell); err == nil {
				if strings.HasSuffix(layout, " 06") && date.Year() >= 2050 {
					return date.AddDate(-100, 0, 0) // Go's own turn of the century, 69, is too late for old surveys.
				}
				return date
			}
		}
		return time.Time{}
	}
	if date := first(plainLayouts); !date.IsZero() {
		return date, date
	}
	return first(dayFirstLayouts), first(monthFirstLayouts)
}

// intervalStart reads an ISO interval, such as 2011-06-01/2011-06-30 or
// 2011-06-01/30 in Darwin Core, as its first day. It must not be longer than a year.
func intervalStart(cell string) (time.Time, bool) {
	const n = len(time.DateOnly)
	from, to, found := strings.Cut(cell, "/")
	if !found || len(from) < n || to == "" {
		return time.Time{}, false
	}
	if len(to) < n {
		to = from[:n-len(to)] + to
	}
	start, err1 := time.Parse(time.DateOnly, from[:n])
	end, err2 := time.Parse(time.DateOnly, to[:n])
	return start, err1 == nil && err2 == nil && !end.After(start.AddDate(1, 0, 0))
}

// seasonStart reads a season such as 2012/13 or 2012-2013 as the December of its
// first year. That is also right for 2011-12, and other months are left alone.
func seasonStart(words []string) (time.Time, bool) {
	if len(words) != 2 || len(words[0]) != 4 {
		return time.Time{}, false
	}
	year, err := strconv.Atoi(words[0])
	next := strconv.Itoa(year + 1)
	if err != nil || len(next) != 4 || words[1] != next && (words[1] != next[2:] || "01" <= words[1] && words[1] <= "12") {
		return time.Time{}, false
	}
	return time.Date(year, time.December, 1, 0, 0, 0, 0, time.UTC), true
}

// CompactDates returns numbers such as 20110630 as dates, or nil unless all are.
func CompactDates(numbers []float64) []string {
	var cells []string
	for _, x := range numbers {
		if math.IsNaN(x) {
			cells = append(cells, "")
			continue
		}
		date, err := time.Parse("20060102", phrase.FormatNumber(x))
		if err != nil || !lex.IsYear(float64(date.Year())) {
			return nil
		}
		cells = append(cells, date.Format(time.DateOnly))
	}
	return cells
}

// IsDate reports whether a cell has some reading as a date.
func IsDate(cell string) bool {
	dayFirst, monthFirst := ParseDate(cell)
	return !dayFirst.IsZero() || !monthFirst.IsZero()
}

// ParseMonth reads a month's number, or its English name in full or in three letters.
func ParseMonth(text string) (time.Month, error) {
	for _, layout := range []string{"1", "Jan", "January"} {
		if date, err := time.Parse(layout, strings.TrimSuffix(text, ".")); err == nil {
			return date.Month(), nil
		}
	}
	if strings.EqualFold(text, "Sept") {
		return time.September, nil
	}
	return 0, fmt.Errorf("%s is not a month: write it as 6, Jun or June", phrase.Quote(text))
}

// yearInName matches 2011, R's X2011, count_2011 and "2011 count".
var yearInName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(\D*?)[ _.-]?(\d{4})(?:\.0)?|(\d{4})[ _.-](\D+))$`)
})

// TimeInName splits a column's name into what was measured and when.
func TimeInName(name string) (stem, when string) {
	if date := strings.TrimPrefix(name, "X"); IsDate(date) {
		return "", date
	}
	m := yearInName().FindStringSubmatch(name)
	if m == nil {
		return "", ""
	}
	stem, when = m[1]+m[4], m[2]+m[3]
	if year, _ := lex.ParseNumber(when, '.'); !lex.IsYear(year) {
		return "", ""
	}
	if slices.Contains([]string{"x", "y", "yr", "year"}, lex.Fold(stem)) {
		stem = ""
	}
	return stem, when
}
