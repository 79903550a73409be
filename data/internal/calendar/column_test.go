package calendar

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/lex"
)

// spansOf writes each reading of a column, with its spans as "first day+days".
func spansOf(d Dates) string {
	var readings []string
	for _, spans := range d.Readings {
		var words []string
		for _, s := range spans {
			words = append(words, fmt.Sprintf("%s+%g", strings.TrimSuffix(s.Start.Format("2006-01-02T15"), "T00"), s.Length().Hours()/24))
		}
		readings = append(readings, strings.Join(words, " "))
	}
	return strings.Join(readings, " or ")
}

func TestAColumnHasOneSpelling(t *testing.T) {
	for cells, want := range map[string]string{
		"2011-06-30|June 2011|2011-181":           "2011-06-30+1 2011-06-01+30 2011-06-30+1",
		"2009-W53|2009W537":                       "2009-12-28+7 2010-01-03+1",
		"2011-06/2011-08|2011-06-01T08:00Z/04":    "2011-06-01+92 2011-06-01+4",
		"2002/03|2003-2004":                       "2002-07-01+365 2003-07-01+366",
		"2002/03|2002/04":                         "2002-03-01+31 2002-04-01+30",
		"2011-12":                                 "2011-12-01+31",
		"1/2/2011|3/2/2011":                       "2011-02-01+1 2011-02-03+1 or 2011-01-02+1 2011-03-02+1",
		"1/2/2011|13/2/2011":                      "2011-02-01+1 2011-02-13+1",
		"1 Jun 29|1 Jun 95":                       "2029-06-01+1 1995-06-01+1",
		"2011-06-30 01:00|2011-06-30 24:00":       "2011-06-30+0 2011-06-30T23+0",
		"6/30/2011 12:00 AM|6/30/2011 1:00:00 PM": "2011-06-30+0 2011-06-30T13+0",
	} {
		if d, misfit := Read(strings.Split(cells, "|"), Spelling{}); spansOf(d) != want || misfit >= 0 {
			t.Errorf("%s is %s with a misfit at %d, want %s", cells, spansOf(d), misfit, want)
		}
	}
}

func TestTheFirstMisfitIsFound(t *testing.T) {
	for cells, want := range map[string]int{"13/2/2011|NA|2/13/2011": 2, "2011-W53": 0, "2011-366": 0, "2011-06-30|2011": 1, "2011-08/2011-06": 0} {
		if _, misfit := Read(strings.Split(cells, "|"), Spelling{}); misfit != want {
			t.Errorf("%s has a misfit at %d, want %d", cells, misfit, want)
		}
	}
	if _, misfit := Read([]string{"2/13/2011"}, Spelling{DayFirst: lex.Yes}); misfit != 0 {
		t.Error("a thirteenth month was read")
	}
}

func TestOtherNumbersAreNotCompactDates(t *testing.T) {
	for _, numbers := range [][]float64{{2011, 2012}, {200301, 200399}, {200301, 20030101}, {120301}, {200301.5}} {
		if d := ReadCompact(numbers, Spelling{}); d.Readings != nil {
			t.Errorf("%v were read as %s", numbers, spansOf(d))
		}
	}
}

func TestEveryDayLiesInItsISOWeek(t *testing.T) {
	years := Clock{Per: PerYear}
	for day := time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2030; day = day.AddDate(0, 0, 1) {
		year, week := day.ISOWeek()
		if s := ISOWeek(year, week); day.Before(s.Start) || !day.Before(s.End) || years.Of(s) != float64(year) {
			t.Fatalf("%v is not in %v", day, s)
		}
	}
}

func TestAClockReadsItsOwnTimesBack(t *testing.T) {
	for _, k := range []Clock{{Per: PerYear, YearStart: time.July}, {Per: PerMonth}, {Per: PerDay, DayZero: 15000}} {
		date := time.Date(2012, time.February, 29, 0, 0, 0, 0, time.UTC)
		if at := k.Time(date); k.Time(k.Date(at)) != at || !slices.Contains([]string{"2011", "2012-02", "2012-02-29"}, k.Label(at)) {
			t.Errorf("in %v, %g starts on %v and is written %s", k, at, k.Date(at), k.Label(at))
		}
	}
}
