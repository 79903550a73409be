package data

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A condition keeps the rows whose cell is one of some values, is none of them,
// or compares with one.
type condition struct {
	column, operator string
	values           []string
}

func (c condition) String() string { return c.column + c.operator + strings.Join(c.values, " or ") }

// conditions returns those of Where and then the comparisons.
func (c Columns) conditions() ([]condition, error) {
	var all []condition
	for _, name := range sortedKeys(c.Where) {
		all = append(all, condition{name, "=", c.Where[name]})
	}
	for _, text := range c.Conditions {
		at := strings.IndexAny(text, "<>!=")
		value := strings.TrimLeft(text[max(at, 0):], "<>!=")
		operator := text[max(at, 0) : len(text)-len(value)]
		if at <= 0 || !slices.Contains([]string{"<", "<=", ">", ">=", "!=", "="}, operator) {
			return nil, fmt.Errorf("%q is not a condition: give a column, one of =, !=, <, <=, > and >=, and a value, as in length>=70", text)
		}
		all = append(all, condition{trim(text[:at]), operator, []string{trim(value)}})
	}
	return all, nil
}

// where narrows the table to the rows that meet every condition.
func (t table) where(conditions []condition, c Columns) (table, error) {
	kept := t.which(func(int) bool { return true })
	for _, test := range conditions {
		var meets, missing func(k int) bool // of the kth row that is left
		var err error
		if test.operator == "=" || test.operator == "!=" {
			meets, missing, err = t.matches(test, kept) // A value is misspelt only if the whole table lacks it.
		} else {
			meets, missing, err = t.pick(kept).compares(test, c)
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
		t.noteRows(failed, "left out by the condition %s", test)
		t.noteRows(unknown, "left out by the condition %s, having nothing in %q", test, test.column)
	}
	return t.pick(kept), nil
}

// matches tests some rows for = or !=.
func (t table) matches(test condition, rows []int) (meets, missing func(k int) bool, err error) {
	labels, err := t.labels(test.column)
	if err != nil {
		return nil, nil, err
	}
	wanted, err := t.wanted(test.column, labels, test.values)
	numeric := t.isNumeric(test.column)
	return func(k int) bool { return wanted[labels[rows[k]]] == (test.operator == "=") },
		func(k int) bool {
			return test.operator == "=" && (labels[rows[k]] == "" || numeric && labels[rows[k]] == "NA")
		}, err
}

// compares tests the chosen rows against a number or a date.
func (t table) compares(test condition, c Columns) (meets, missing func(i int) bool, err error) {
	bound, isNumber := parseNumber(test.values[0], '.')
	passes := func(x float64) bool {
		order := cmp.Compare(x, bound)
		return !math.IsNaN(x) && strings.Contains(test.operator, "<=>"[order+1:order+2])
	}
	var values []float64
	if isNumber {
		values, err = t.numbers(test.column)
		if labels, _ := t.labels(test.column); err != nil && slices.ContainsFunc(labels, isDate) {
			err = fmt.Errorf("column %q holds dates, so %s must have one too, as in 2011-06-30", test.column, test)
		}
	} else {
		date, fault := time.Parse(time.DateOnly, test.values[0])
		if fault != nil {
			return nil, nil, fmt.Errorf("%s compares with neither a number, such as 2.5, nor a date, such as 2011-06-30", test)
		}
		bound = dayNumber(date)
		values, err = t.daysNear(test.column, c, bound)
	}
	return func(i int) bool { return passes(values[i]) }, func(i int) bool { return math.IsNaN(values[i]) }, err
}

// daysNear reads a column's dates as day numbers, brought to within a day of
// the bound: two readings matter only if they fall on different sides of it.
func (t table) daysNear(name string, c Columns, bound float64) ([]float64, error) {
	r, _, err := t.timeDates([]string{name}, Columns{DayFirst: c.DayFirst, DateOrigin: c.DateOrigin})
	if r == nil {
		return nil, cmp.Or(err, fmt.Errorf("column %q holds no dates: compare it with a number", name))
	}
	return t.settle(name, r, func(dates []time.Time) []float64 {
		return eachDate(dates, func(d time.Time) float64 { return min(max(dayNumber(d), bound-1), bound+1) })
	})
}

// wanted returns the labels of a column that values select.
func (t table) wanted(name string, labels, values []string) (map[string]bool, error) {
	wanted := map[string]bool{}
	for _, label := range labels {
		wanted[label] = false
	}
	all := sortedKeys(wanted)
	for _, value := range values {
		found := matchingLabels(all, value)
		if len(found) == 0 {
			if i := slices.IndexFunc(labels, isGarbled); i >= 0 {
				return nil, t.fault(i, name, "%s cannot be compared with %s: %s", quote(labels[i]), quote(value), encodingRemedy)
			}
			return nil, fmt.Errorf("no row has %s in column %q: its values are %s", quote(value), name, quoteAll(all))
		}
		for _, label := range found {
			wanted[label] = true
		}
	}
	// Leaving out "dm" when "DM" is wanted would lower a count in silence.
	spelling := map[string]string{}
	for _, label := range all {
		if wanted[label] {
			spelling[likeness(label)] = label
		}
	}
	for _, label := range all {
		if trimmed := strings.TrimRight(label, "0"); strings.Contains(label, ".") && isNumber(label) {
			if chosen, ok := wanted[trimmed]; ok && chosen != wanted[label] {
				t.warn("%s and %s in %q were taken as different labels. If they are one number, name both.", trimmed, label, name)
			}
		}
		if like, ok := spelling[likeness(label)]; ok && !wanted[label] {
			return nil, t.fault(slices.Index(labels, label), name, "%s is much like %s: select both if they are the same, and otherwise rename one", quote(label), quote(like))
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
	x, numeric := parseNumber(value, '.')
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool {
		y, ok := parseNumber(label, '.')
		return fold(label) != fold(value) && (!numeric || !ok || x != y)
	})
}
