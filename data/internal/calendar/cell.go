package calendar

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/lex"
)

// meanings is all that one cell could stand for. Its column chooses among them.
type meanings struct {
	orders    [2]Span // with the day first, and with the month first
	season    int     // the first year, if the cell could be a season
	shortYear bool    // The year has two digits, so its century is a guess.
}

func (m meanings) none() bool { return m.season == 0 && m.orders[0].Missing() && m.orders[1].Missing() }

// IsDate reports whether a cell has some reading as a date.
func IsDate(cell string) bool {
	date, _ := cutClock(cell)
	return !lex.IsNumber(cell) && !parseDate(date).none()
}

var timeOfDay = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d\d?):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)? ?(?:([AaPp])[Mm])? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$`)
})

// ParseClock reads a time of day, whatever its zone. It returns -1 for anything else.
func ParseClock(cell string) time.Duration {
	m := timeOfDay().FindStringSubmatch(cell)
	if m == nil {
		return -1
	}
	hour := whole(m[1])
	switch strings.ToLower(m[4]) {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	}
	if clock := time.Duration(3600*hour+60*whole(m[2])+whole(m[3])) * time.Second; clock <= Day {
		return clock
	}
	return -1
}

// cutClock parts a date from its time of day, which is -1 if it has none.
func cutClock(cell string) (date string, clock time.Duration) {
	colon := strings.IndexByte(cell, ':')
	if at := strings.LastIndexAny(cell[:max(colon, 0)], " T"); at > 0 {
		if clock := ParseClock(cell[at+1:]); clock >= 0 {
			return strings.TrimRight(cell[:at], " ,"), clock
		}
	}
	return cell, -1
}

// whole returns the number that some digits spell, or 0.
func whole(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// Layouts of dates, once every run of punctuation has become one space.
var (
	dayLayouts = []string{"2006 1 2", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "2006 Jan 2", "2 Jan 06",
		"2Jan2006", "Mon 2 Jan 2006", "Monday 2 January 2006", "Monday January 2 2006", "20060102"}
	monthLayouts   = []string{"2006 1", "1 2006", "Jan 2006", "January 2006", "2006 Jan", "2006 January", "Jan 06"}
	orderedLayouts = [2][]string{{"2 1 2006", "2 1 06"}, {"1 2 2006", "1 2 06"}}
)

// countedDate matches ISO 8601's days of the year and weeks: 2011-181, 2011-W26 and 2011-W26-4.
var countedDate = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4})(?:-(\d{3})|[- ]?[Ww](\d\d?)(?:-?([1-7]))?)$`)
})

// parseDate reads a cell that has no time of day.
func parseDate(cell string) (m meanings) {
	const shortest, longest = len("1/1/01"), 60
	if len(cell) < shortest || len(cell) > longest || !strings.ContainsAny(cell, "0123456789") {
		return m
	}
	words := strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune("-–/., ", r) })
	if len(words) == 2 && strings.Contains(cell, ",") && !strings.Contains(cell, " ") || len(words) == 3 && strings.Count(cell, ",") == 2 {
		return m // Cells of a row that has not been split.
	}
	first := func(layouts []string, months, days int) Span {
		for _, layout := range layouts {
			if date, err := time.Parse(layout, strings.Join(words, " ")); err == nil {
				m.shortYear = strings.HasSuffix(layout, " 06")
				return Span{date, date.AddDate(0, months, days)}
			}
		}
		return Span{}
	}
	m.season = seasonOf(words)
	span := interval(cell)
	if span.Missing() {
		span = counted(cell)
	}
	if span.Missing() {
		span = first(dayLayouts, 0, 1)
	}
	if span.Missing() {
		span = first(monthLayouts, 1, 0)
	}
	for k := range m.orders {
		if m.orders[k] = span; span.Missing() {
			m.orders[k] = first(orderedLayouts[k], 0, 1)
		}
	}
	return m
}

func counted(cell string) Span {
	m := countedDate().FindStringSubmatch(cell)
	if m == nil {
		return Span{}
	}
	if m[2] != "" {
		return Months(whole(m[1]), time.January, 12).NthDay(whole(m[2]))
	}
	week := ISOWeek(whole(m[1]), whole(m[3]))
	if m[4] != "" {
		return week.NthDay(whole(m[4]))
	}
	return week
}

// interval reads one of ISO 8601, such as Darwin Core's 2011-06/2011-08 or 2011-06-01/30.
func interval(cell string) Span {
	from, to, found := strings.Cut(cell, "/")
	if !found || len(from) < len("2006") || to == "" {
		return Span{}
	}
	from, _, _ = strings.Cut(from, "T")
	to, _, _ = strings.Cut(to, "T")
	if strings.Contains(to, ":") {
		to = from // Only the time of day differs.
	} else if len(from) > len("2006") && len(to) < len("2006-01") {
		to = from[:len(from)-len(to)] + to
	}
	first, last := isoSpan(from), isoSpan(to)
	if first.Missing() || last.Missing() || !last.End.After(first.Start) {
		return Span{}
	}
	return Span{first.Start, last.End}
}

// isoSpan reads a year, a month or a day.
func isoSpan(text string) Span {
	start, err := time.Parse(time.DateOnly[:min(len(text), len(time.DateOnly))], text)
	switch {
	case err != nil:
	case len(text) == len("2006"):
		return Months(start.Year(), time.January, 12)
	case len(text) == len("2006-01"):
		return Months(start.Year(), start.Month(), 1)
	case len(text) == len(time.DateOnly):
		return DayAfter(start, 0)
	}
	return Span{}
}

// seasonOf returns the first year of a season such as 2012/13 or 2012-2013, or 0.
func seasonOf(words []string) int {
	if len(words) != 2 || len(words[0]) != 4 || !lex.AllDigits(words[0]) {
		return 0
	}
	next := strconv.Itoa(whole(words[0]) + 1)
	if len(next) != 4 || words[1] != next && words[1] != next[2:] {
		return 0
	}
	return whole(words[0])
}

var paddingDay = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{4}[-/]\d\d?[-/](29|30|31)$|^(29|30|31)[-/.]\d\d?[-/.]\d{4}$|^\d\d?/(29|30|31)/\d{4}$`)
})

// IsPadding reports whether a cell is a day such as 2011-02-30, which some tables
// have so that every month is as long.
func IsPadding(cell string) bool {
	return len(cell) <= len(time.DateOnly) && paddingDay().MatchString(cell) && !IsDate(cell)
}
