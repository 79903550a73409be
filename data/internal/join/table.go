// Package join lays the columns of further tables, such as weather or catches, on
// the steps of a series. Each row covers a span of time, and every summary follows
// from how those spans overlap a step or a window.
package join

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/subset"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

// A Table is the chosen rows of a further table.
type Table struct {
	table.Table
	// Name stands for it in notes and errors.
	Name string
	// Time names the columns of its time. Open finds them if it is empty.
	Time string
	// Timing says how they are read.
	Timing timing.Options

	timeParts []string
}

// Open finds the table's time, which may be named as the first table's is, and
// chooses its rows.
func (t *Table) Open(firstTime []string, conditions []subset.Condition) (err error) {
	name := t.Time
	switch {
	case name != "":
	case t.Has("date"):
		name = "date" // It says more than a year beside it.
	case len(firstTime) == 1 && t.Has(firstTime[0]):
		name = firstTime[0]
	case t.Has("year"):
		name = "year"
	case t.wide() != nil && len(t.wide().Slots) == int(time.December):
		name = t.Names[0]
	}
	if t.timeParts, err = timing.Columns(t.Table, name, timing.Options{}); err != nil {
		return errors.New(strings.Replace(err.Error(), "--time (Columns.Time", "--join-time (Join.Time", 1))
	}
	switch first := t.timeParts[0]; {
	case len(t.timeParts) > 1:
	case timing.IsYear(first) && t.Time == "":
		t.timeParts = timing.Finer(t.Table, first)
	case timing.IsYear(first) || lex.Fold(first) == "season":
		t.timeParts = timing.WithMonthAndDay(t.Table, first)
	}
	if t.Time == "" {
		t.timeParts = timing.WithHour(t.Table, t.timeParts)
	}
	// A window or a lag may reach into years that the series leaves out. A word
	// among the times, such as Annual, is no period.
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(test subset.Condition) bool {
		return !t.Has(test.Column) || timing.ChoosesPeriod(test.Column, t.timeParts) && (test.Operator != "!=" || isPeriod(test.Values[0]))
	})
	t.Table, err = subset.Where(t.Table, conditions, t.Timing)
	return err
}

func isPeriod(text string) bool {
	_, err := calendar.ParseMonth(text)
	return err == nil || lex.IsNumber(text) || calendar.IsDate(text)
}

// unnamed stands for the values of a table with a column for each month or day.
const unnamed = "value"

// numberedName matches 7, d7, day_07 and the like.
var numberedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\pL*)[ _.]?(\d\d?)$`) })

// wide returns the table's columns for the twelve months, or for 31 days, or nil.
func (t *Table) wide() *table.Spread {
	byStem := map[string]map[int]string{}
	for _, name := range t.Names {
		stem, n := "months by name", 0
		if m := numberedName().FindStringSubmatch(name); m != nil {
			stem = m[1]
			n, _ = strconv.Atoi(m[2])
		} else if month, err := calendar.ParseMonth(name); err == nil {
			n = int(month)
		}
		if byStem[stem] == nil {
			byStem[stem] = map[int]string{}
		}
		byStem[stem][n] = name
	}
	var found []*table.Spread
	for stem, names := range byStem {
		first := 1
		if stem == "V" && len(names) == len(t.Names) { // With no header, the year comes first.
			first = 2
		}
		var slots, columns []string
		for n := first; names[n] != ""; n++ {
			slots, columns = append(slots, strconv.Itoa(n-first+1)), append(columns, names[n])
		}
		if key := map[int]string{12: calendar.PerMonth, 31: calendar.PerDay}[len(slots)]; key != "" && !t.Has(key) {
			found = append(found, &table.Spread{Key: key, Slots: slots, Columns: map[string][]string{unnamed: columns}})
		}
	}
	// Beside GHCN's value1 to value31 stand columns of flags.
	if len(found) > 1 {
		found = slices.DeleteFunc(found, func(s *table.Spread) bool { return !strings.HasPrefix(lex.Fold(s.Columns[unnamed][0]), unnamed) })
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// unfolded returns a wide table with a row for each of its cells.
func (t *Table) unfolded() (long Table, err error) {
	spread := t.wide()
	columns := spread.Columns[unnamed]
	long = *t
	long.Table = t.SpreadOver(spread).Unfold(spread)
	if spread.Key == calendar.PerDay {
		long.timeParts = append(slices.Clip(t.timeParts), spread.Key)
		return long, nil
	}
	long.timeParts = slices.Insert(slices.Clone(t.timeParts), 1, spread.Key)
	if years, _ := t.WithNotes().Numbers(t.timeParts[0]); years != nil && slices.Index(t.Names, columns[0]) > slices.Index(t.Names, columns[len(columns)-1]) {
		err = fmt.Errorf("the column %q stands before %q, so they may be of different years: write the time as a season, such as 2002/03, with --year-start, "+
			"or put the months in the calendar's order", columns[len(columns)-1], columns[0])
	}
	return long, err
}

// Find returns the index of the one table that has a source's column.
func Find(s *Source, first table.Table, tables []*Table) (int, error) {
	found, listing := -1, "the first table has "+phrase.QuoteAll(first.Names)
	for i, t := range tables {
		listing += "; " + t.Name + " has " + phrase.QuoteAll(t.Names)
		if s.column == "" && t.wide() == nil || s.column != "" && !t.Has(s.column) {
			continue
		}
		if found >= 0 && tables[found].Name == t.Name {
			return 0, fmt.Errorf("%s is joined twice, with %q in both: join it once, or name a different sheet for each with --join-sheet", t.Name, s.Name)
		} else if found >= 0 {
			return 0, fmt.Errorf("%q could come from %s or from %s: rename the column in one", s.Name, tables[found].Name, t.Name)
		}
		found = i
	}
	switch {
	case found >= 0:
		return found, nil
	case s.column == "":
		return 0, fmt.Errorf("the window %q names no column, and no joined table has one for each month or day: %s", s.Name, listing)
	case slices.ContainsFunc(tables, func(t *Table) bool { return t.wide() != nil }):
		listing += fmt.Sprintf("; for a column a month or a day, name none, as in --window '%s=mean(Jan..Dec)'", s.Name)
	}
	return 0, fmt.Errorf("there is no column %q to join: %s", s.column, listing)
}
