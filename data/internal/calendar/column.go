package calendar

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// Spelling is what the user has said of a column of dates.
type Spelling struct {
	DayFirst  lex.Answer
	YearStart time.Month // of seasons; the default is July
	BareYears bool       // A year alone will do, as in Darwin Core where the day is not known.
}

// Dates is a column of times, read in one spelling.
type Dates struct {
	// Readings holds each row's span. There are two readings, the day first and
	// the month first, if every cell fits both.
	Readings [][]Span
	// SeasonStart is the first month of the rows, if they are seasons.
	SeasonStart time.Month
	// FirstYear is the first of the years that were written with two digits, or 0.
	FirstYear int
}

// Read reads a column in the spelling that fits all its cells. If none does, it
// returns the index of the first that does not fit those above, and otherwise -1.
func Read(cells []string, spelling Spelling) (_ Dates, misfit int) {
	known := map[string]*meanings{} // Rows share a few dates, and parsing is slow.
	rows, clocks := make([]*meanings, len(cells)), make([]time.Duration, len(cells))
	for i, cell := range cells {
		cell, clocks[i] = cutClock(cell)
		if lex.IsMissing(cell) {
			continue
		}
		if known[cell] == nil {
			m := parseDate(cell)
			if year := whole(cell); spelling.BareYears && lex.IsYear(float64(year)) {
				m.orders = [2]Span{isoSpan(cell), isoSpan(cell)}
			}
			known[cell] = &m
		}
		rows[i] = known[cell]
	}
	d := Dates{FirstYear: oneCentury(known)}
	if areSeasons(known) {
		d.SeasonStart = cmp.Or(spelling.YearStart, time.July)
		for _, m := range known {
			season := Months(m.season, d.SeasonStart, 12)
			m.orders = [2]Span{season, season}
		}
	}
	ToStarts(clocks)
	fits, differ := [2]bool{spelling.DayFirst != lex.No, spelling.DayFirst != lex.Yes}, false
	for i, m := range rows {
		if m == nil {
			continue
		}
		fits = [2]bool{fits[0] && !m.orders[0].Missing(), fits[1] && !m.orders[1].Missing()}
		if differ = differ || m.orders[0] != m.orders[1]; !fits[0] && !fits[1] {
			return Dates{}, i
		}
	}
	for k := range fits {
		if !fits[k] || d.Readings != nil && !differ {
			continue
		}
		spans := make([]Span, len(rows))
		for i, m := range rows {
			if m != nil && clocks[i] >= 0 {
				spans[i] = m.orders[k].At(clocks[i])
			} else if m != nil {
				spans[i] = m.orders[k]
			}
		}
		d.Readings = append(d.Readings, spans)
	}
	return d, -1
}

// areSeasons tells 2002/03 and 2003/04 from March 2002 and April 2003: each
// cell's second number follows its first. 2011-12 alone is December.
func areSeasons(known map[string]*meanings) bool {
	for cell, m := range known {
		if m.season == 0 || len(known) == 1 && cell[4] == '-' && !m.orders[0].Missing() {
			return false
		}
	}
	return len(known) > 0
}

// oneCentury puts the years of two digits in one unbroken run, which starts after
// the longest stretch of the century that has none, and between 1930 and 2029 as
// in spreadsheets. It returns that first year, or 0 if there are none.
func oneCentury(known map[string]*meanings) (first int) {
	const earliest = 1930
	since := func(year, first int) int { return ((year-first)%100 + 100) % 100 }
	seen := map[int]bool{}
	for _, m := range known {
		for _, s := range m.orders {
			if m.shortYear && !s.Missing() {
				seen[earliest+since(s.Start.Year(), earliest)] = true
			}
		}
	}
	years, longest := slices.Sorted(maps.Keys(seen)), -1
	for i, year := range years {
		if gap := since(year, years[(i+len(years)-1)%len(years)]); gap > longest {
			first, longest = year, gap
		}
	}
	for _, m := range known {
		for k, s := range m.orders {
			if m.shortYear && !s.Missing() {
				shift := first + since(s.Start.Year(), first) - s.Start.Year()
				m.orders[k] = Span{s.Start.AddDate(shift, 0, 0), s.End.AddDate(shift, 0, 0)}
			}
		}
	}
	return first
}

// compactSpellings put the marks back into dates that are written as digits alone.
var compactSpellings = []struct {
	digits int
	spell  func(string) string
}{
	{6, func(s string) string { return s[:4] + "/" + s[4:] }}, // a month or a season
	{6, func(s string) string { return s[:4] + "-W" + s[4:] }},
	{7, func(s string) string { return s[:4] + "-" + s[4:] }},
	{8, func(s string) string { return s }},
	{10, func(s string) string { return s[:8] + " " + s[8:] + ":00" }},
	{12, func(s string) string { return s[:8] + " " + s[8:10] + ":" + s[10:] }},
}

// ReadCompact reads numbers such as 200301 or 20110630, with NaN for the missing.
// There are no readings unless all are dates in one spelling.
func ReadCompact(numbers []float64, spelling Spelling) Dates {
	for _, compact := range compactSpellings {
		cells, some := make([]string, 0, len(numbers)), false
		for _, x := range numbers {
			digits := phrase.FormatNumber(x)
			if math.IsNaN(x) {
				cells = append(cells, "")
			} else if len(digits) == compact.digits && lex.AllDigits(digits) && lex.IsYear(float64(whole(digits[:4]))) {
				cells, some = append(cells, compact.spell(digits)), true
			} else {
				break
			}
		}
		if !some || len(cells) < len(numbers) {
			continue
		}
		if d, misfit := Read(cells, spelling); misfit < 0 {
			return d
		}
	}
	return Dates{}
}
