// Package subset keeps the rows of a table that meet some conditions.
package subset

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

// A Condition keeps the rows whose cell is one of some values, is none of them,
// or compares with one.
type Condition struct {
	Column, Operator string
	Values           []string
}

func (c Condition) String() string { return c.Column + c.Operator + strings.Join(c.Values, " or ") }

// Parse returns those that ask for values, and then the comparisons.
func Parse(values map[string][]string, comparisons []string) ([]Condition, error) {
	var all []Condition
	for _, name := range table.SortedKeys(values) {
		all = append(all, Condition{name, "=", values[name]})
	}
	for _, text := range comparisons {
		at := strings.IndexAny(text, "<>!=")
		value := strings.TrimLeft(text[max(at, 0):], "<>!=")
		operator := text[max(at, 0) : len(text)-len(value)]
		if at <= 0 || !slices.Contains([]string{"<", "<=", ">", ">=", "!=", "="}, operator) {
			return nil, fmt.Errorf("%q is not a condition: give a column, one of =, !=, <, <=, > and >=, and a value, as in length>=70", text)
		}
		all = append(all, Condition{lex.Trim(text[:at]), operator, []string{lex.Trim(value)}})
	}
	return all, nil
}

// Where narrows the table to the rows that meet every condition.
func Where(t table.Table, conditions []Condition, c timing.Options) (table.Table, error) {
	kept := t.Which(func(int) bool { return true })
	for _, test := range conditions {
		var meets, missing func(k int) bool // of the kth row that is left
		var err error
		if test.Operator == "=" || test.Operator == "!=" {
			meets, missing, err = matches(t, test, kept) // A value is misspelt only if the whole table lacks it.
		} else {
			meets, missing, err = compares(t.Pick(kept), test, c)
		}
		if err != nil {
			return t, err
		}
		var passed, failed, unknown []int
		for k, i := range kept {
			switch {
			case meets(k):
				passed = append(passed, i)
			case missing(k):
				unknown = append(unknown, i)
			default:
				failed = append(failed, i)
			}
		}
		if kept = passed; len(kept) == 0 {
			return t, fmt.Errorf("no row meets the conditions %s together: drop one", conditions)
		}
		t.NoteRows(failed, "left out by the condition %s", test)
		t.NoteRows(unknown, "left out by the condition %s, having nothing in %q", test, test.Column)
	}
	return t.Pick(kept), nil
}

// matches tests some rows for = or !=.
func matches(t table.Table, test Condition, rows []int) (meets, missing func(k int) bool, err error) {
	labels, err := t.Labels(test.Column)
	if err != nil {
		return nil, nil, err
	}
	wanted, err := wanted(t, test.Column, labels, test.Values)
	numeric := t.IsNumeric(test.Column)
	return func(k int) bool { return wanted[labels[rows[k]]] == (test.Operator == "=") },
		func(k int) bool {
			return test.Operator == "=" && (labels[rows[k]] == "" || numeric && labels[rows[k]] == "NA")
		}, err
}

// compares tests the chosen rows against a number or a date.
func compares(t table.Table, test Condition, c timing.Options) (meets, missing func(i int) bool, err error) {
	bound, isNumber := lex.ParseNumber(test.Values[0], '.')
	passes := func(x float64) bool {
		order := cmp.Compare(x, bound)
		return !math.IsNaN(x) && strings.Contains(test.Operator, "<=>"[order+1:order+2])
	}
	var values []float64
	if isNumber {
		values, err = t.Numbers(test.Column)
		if labels, _ := t.Labels(test.Column); err != nil && slices.ContainsFunc(labels, calendar.IsDate) {
			err = fmt.Errorf("column %q holds dates, so %s must have one too, as in 2011-06-30", test.Column, test)
		}
	} else {
		date, fault := time.Parse(time.DateOnly, test.Values[0])
		if fault != nil {
			return nil, nil, fmt.Errorf("%s compares with neither a number, such as 2.5, nor a date, such as 2011-06-30", test)
		}
		bound = calendar.DayNumber(date)
		values, err = daysNear(t, test.Column, c, bound)
	}
	return func(i int) bool { return passes(values[i]) }, func(i int) bool { return math.IsNaN(values[i]) }, err
}

// daysNear reads a column's dates as day numbers, brought to within a day of
// the bound: two readings matter only if they fall on different sides of it.
func daysNear(t table.Table, name string, c timing.Options, bound float64) ([]float64, error) {
	column, err := timing.Read(t, []string{name}, timing.Options{DayFirst: c.DayFirst, DateOrigin: c.DateOrigin, YearStart: c.YearStart})
	if !column.Dated() {
		return nil, cmp.Or(err, fmt.Errorf("column %q holds no dates: compare it with a number", name))
	}
	return column.Settle(timing.Each(func(s calendar.Span) float64 { return min(max(timing.FirstDay(s), bound-1), bound+1) }))
}

// wanted returns the labels of a column that values select.
func wanted(t table.Table, name string, labels, values []string) (map[string]bool, error) {
	wanted := map[string]bool{}
	for _, label := range labels {
		wanted[label] = false
	}
	all := table.SortedKeys(wanted)
	for _, value := range values {
		found := matchingLabels(all, value)
		if len(found) == 0 {
			if i := slices.IndexFunc(labels, lex.IsGarbled); i >= 0 {
				return nil, t.Fault(i, name, "%s cannot be compared with %s: %s", phrase.Quote(labels[i]), phrase.Quote(value), phrase.EncodingRemedy)
			}
			return nil, fmt.Errorf("no row has %s in column %q: its values are %s", phrase.Quote(value), name, phrase.QuoteAll(all))
		}
		for _, label := range found {
			wanted[label] = true
		}
	}
	// Leaving out "dm" when "DM" is wanted would lower a count in silence.
	spelling := map[string]string{}
	for _, label := range all {
		if wanted[label] {
			spelling[lex.Likeness(label)] = label
		}
	}
	for _, label := range all {
		if trimmed := strings.TrimRight(label, "0"); strings.Contains(label, ".") && lex.IsNumber(label) {
			if chosen, ok := wanted[trimmed]; ok && chosen != wanted[label] {
				t.Warn("%s and %s in %q were taken as different labels. If they are one number, name both.", trimmed, label, name)
			}
		}
		if like, ok := spelling[lex.Likeness(label)]; ok && !wanted[label] {
			return nil, t.Fault(slices.Index(labels, label), name, "%s is much like %s: select both if they are the same, and otherwise rename one", phrase.Quote(label), phrase.Quote(like))
		}
	}
	return wanted, nil
}

// matchingLabels returns the label that is value, or else those that equal it
// but for case or as numbers.
func matchingLabels(labels []string, value string) []string {
	if slices.Contains(labels, value) {
		return []string{value}
	}
	x, numeric := lex.ParseNumber(value, '.')
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		y, ok := lex.ParseNumber(label, '.')
		return lex.Fold(label) != lex.Fold(value) && (!numeric || !ok || x != y)
	})
}
