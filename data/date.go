package data

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-gota/gota/series"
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

// parseDate returns a cell's date as read with the day first and with the
// month first. A reading that does not fit is the zero time.
func parseDate(cell string) (dayFirst, monthFirst time.Time) {
	const shortest, longest = len("1/1/01"), 50
	if len(cell) < shortest || len(cell) > longest || !strings.ContainsAny(cell, "0123456789") || isNumber(cell) {
		return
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

// compactDates returns numbers such as 20110630 as dates, or nil unless all are.
func compactDates(numbers []float64) []string {
	var cells []string
	for _, x := range numbers {
		if math.IsNaN(x) {
			cells = append(cells, "")
			continue
		}
		date, err := time.Parse("20060102", formatNumber(x))
		if err != nil || date.Year() < 1700 || date.Year() > 2200 {
			return nil
		}
		cells = append(cells, date.Format(time.DateOnly))
	}
	return cells
}

func isDate(cell string) bool {
	dayFirst, monthFirst := parseDate(cell)
	return !dayFirst.IsZero() || !monthFirst.IsZero()
}

// times reads a column of numbers or dates, with NaN for the missing. Dates
// become years for individuals, and otherwise the unit that their spacing
// suggests, which the note names.
func (t table) times(c Columns) (values []float64, note string, err error) {
	name := c.Time
	column, err := t.column(name)
	if err != nil {
		return nil, "", err
	}
	var cells []string
	if column.Type() == series.String {
		cells, _ = t.labels(name)
	}
	if first := slices.IndexFunc(cells, func(cell string) bool { return !isMissing(cell) }); first < 0 || !isDate(cells[first]) {
		values, err = t.numbers(name)
		if cells = compactDates(values); err != nil || !slices.ContainsFunc(cells, isDate) {
			return values, "", err
		}
	}

	var readings [2][]time.Time // day first, month first
	fits := [2]bool{true, true}
	known := map[string][2]time.Time{} // Captures share a few dates, and parsing is slow.
	for i, cell := range cells {
		dates, ok := known[cell]
		if !ok {
			dates[0], dates[1] = parseDate(cell)
			known[cell] = dates
		}
		for k, date := range dates {
			readings[k] = append(readings[k], date)
			fits[k] = fits[k] && (!date.IsZero() || isMissing(cell))
		}
		if !fits[0] && !fits[1] {
			return nil, "", t.fault(i, name, "%s is not a date like those above it: write it as 2011-06-30, or remove the row", quote(cell))
		}
	}
	if !fits[0] {
		readings[0] = readings[1]
	}
	populations := make([]string, len(cells))
	if c.Population != "" {
		if populations, err = t.labels(c.Population); err != nil {
			return nil, "", err
		}
	}
	values, unit := onScale(readings[0], populations, c.Individuals)
	if fits[0] && fits[1] {
		other, _ := onScale(readings[1], populations, c.Individuals)
		same := slices.EqualFunc(values, other, func(a, b float64) bool { return a == b || math.IsNaN(a) })
		for i := 0; i < len(cells) && !same; i++ {
			if a, b := readings[0][i], readings[1][i]; !a.Equal(b) {
				return nil, "", t.fault(i, name, "%s could be %s or %s: write dates as 2011-06-30", quote(cells[i]), a.Format("2 January"), b.Format("2 January"))
			}
		}
	}
	return values, fmt.Sprintf("The dates in %q were taken as %s.", name, unit), nil
}

// onScale turns dates into years, months or days, by their usual interval. A
// yearly census is then one step from the next, whatever its day.
func onScale(dates []time.Time, populations []string, yearly bool) (values []float64, unit string) {
	const day = 24 * 60 * 60
	var visits []visit
	first := math.Inf(1)
	for i, date := range dates {
		if !date.IsZero() {
			visits = append(visits, visit{populations[i], float64(date.Unix() / day)})
			first = min(first, float64(date.Unix()/day))
		}
	}
	slices.SortFunc(visits, compareVisits)
	var intervals []int
	for i := 1; i < len(visits); i++ {
		if a, b := visits[i-1], visits[i]; a.population == b.population && a.time < b.time {
			intervals = append(intervals, int(b.time-a.time))
		}
	}
	slices.Sort(intervals)

	var scale func(time.Time) float64
	switch n := len(intervals); {
	case yearly || n == 0 || intervals[n/2] >= 300:
		unit = "calendar years"
		scale = func(d time.Time) float64 { return float64(d.Year()) }
	case intervals[n/2] >= 29 && slices.ContainsFunc(intervals, func(days int) bool { return days%7 != 0 && days%30 != 0 }):
		unit = "calendar months, each a twelfth of a year"
		scale = func(d time.Time) float64 { return float64(d.Year()) + float64(d.Month()-1)/12 }
	default:
		unit = "days since " + time.Unix(int64(first)*day, 0).UTC().Format(time.DateOnly)
		scale = func(d time.Time) float64 { return float64(d.Unix()/day) - first }
	}
	for _, date := range dates {
		if date.IsZero() {
			values = append(values, math.NaN())
		} else {
			values = append(values, scale(date))
		}
	}
	return values, unit
}
