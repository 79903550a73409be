package data

import (
	"fmt"
	"maps"
	"slices"
)

// pick narrows the table to some of its chosen rows.
func (t table) pick(indices []int) table {
	rows := make([]int, len(indices))
	for i, index := range indices {
		rows[i] = t.rows[index]
	}
	t.rows = rows
	return t
}

// where narrows the table to the rows that meet every condition.
func (t table) where(conditions map[string][]string) (table, error) {
	names := slices.Sorted(maps.Keys(conditions))
	met := make([]int, len(t.rows))
	for _, name := range names {
		labels, err := t.labels(name)
		if err != nil {
			return t, err
		}
		wanted, err := t.wanted(name, labels, conditions[name])
		if err != nil {
			return t, err
		}
		for i, label := range labels {
			if wanted[label] {
				met[i]++
			}
		}
	}
	var kept []int
	for i, n := range met {
		if n == len(names) {
			kept = append(kept, i)
		}
	}
	if len(kept) == 0 {
		return t, fmt.Errorf("no row meets the conditions on %s together: drop one", quoteAll(names))
	}
	return t.pick(kept), nil
}

// wanted returns the labels of a column that values select.
func (t table) wanted(name string, labels, values []string) (map[string]bool, error) {
	wanted := map[string]bool{}
	for _, label := range labels {
		wanted[label] = false
	}
	distinct := slices.Sorted(maps.Keys(wanted))
	for _, value := range values {
		found := matchingLabels(distinct, value)
		if len(found) == 0 {
			if i := slices.IndexFunc(labels, isGarbled); i >= 0 {
				return nil, t.fault(i, name, "%s cannot be compared with %s: %s", quote(labels[i]), quote(value), encodingRemedy)
			}
			return nil, fmt.Errorf("no row has %s in column %q: its values are %s", quote(value), name, quoteAll(distinct))
		}
		for _, label := range found {
			wanted[label] = true
		}
	}
	// Leaving out "dm" when "DM" is wanted would lower a count in silence.
	spelling := map[string]string{}
	for _, label := range distinct {
		if wanted[label] {
			spelling[fold(label)] = label
		}
	}
	for _, label := range distinct {
		if like, ok := spelling[fold(label)]; ok && !wanted[label] {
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
