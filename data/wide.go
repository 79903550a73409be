package data

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/series"
)

// A spread is the part of a wide table that has columns for each slot: a year,
// a site or a species. It is read as if each slot had a row of its own.
type spread struct {
	key     string              // names the field that holds the slots' labels
	slots   []string            // their labels
	columns map[string][]string // by field and slot; "" where a slot has none
	ofTimes bool
}

// holds reports whether a name stands for a field that differs between slots.
func (s *spread) holds(name string) bool {
	if s == nil {
		return false
	}
	for field := range s.columns {
		if fold(field) == fold(name) {
			return true
		}
	}
	return fold(name) == fold(s.key)
}

// spreadOver adds the fields of s to the table, in place of their columns.
func (t table) spreadOver(s *spread) table {
	labels, absent := series.Strings(s.slots), series.Floats(math.NaN()).Elem(0)
	key := plainField(s.key, len(s.slots), labels.Elem)
	plain, used := t.fields, map[string]bool{}
	for _, name := range sortedKeys(s.columns) {
		bySlot, none := s.columns[name], &column{name: name}
		for _, source := range bySlot {
			used[source] = source != name
		}
		t = t.with(name, func(p place) (*column, series.Element) {
			if bySlot[p.slot] == "" {
				return none, absent
			}
			return plain[bySlot[p.slot]](p)
		})
	}
	t = t.with(s.key, func(p place) (*column, series.Element) { return key(place{row: p.slot}) })
	t.names = slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return used[name] })
	return t
}

// unfold gives each chosen row a place for every slot.
func (t table) unfold(s *spread) table {
	rows := make([]place, 0, len(t.rows)*len(s.slots))
	for _, p := range t.rows {
		for slot := range s.slots {
			rows = append(rows, place{p.row, int32(slot)})
		}
	}
	t.rows = rows
	t.note("Each row was taken as %d, one for each %s from %s to %s.", len(s.slots), s.key, quote(s.slots[0]), quote(s.slots[len(s.slots)-1]))
	return t
}

// spreadOfTimes recognises a table with columns for each time, and none of
// times. It returns nil for any other, and names the time and the counts in c.
func (t table) spreadOfTimes(c *Columns) (*spread, error) {
	if parts, err := t.timeColumns(*c); err == nil && t.has(parts[0]) {
		return nil, nil
	}
	s := &spread{key: cmp.Or(c.Time, perYear), columns: map[string][]string{}, ofTimes: true}
	sources := map[string]map[string]string{} // by stem and time
	for _, name := range t.names {
		stem, when := timeInName(name)
		if twin, ok := strings.CutSuffix(name, "_1"); ok && t.fields[twin+"_0"] != nil {
			if _, when := timeInName(twin); when != "" {
				return nil, fmt.Errorf("several columns are named %q: rename them, or keep one", twin)
			}
		}
		if when == "" {
			continue
		}
		if stem = fold(stem); sources[stem] == nil {
			sources[stem] = map[string]string{}
		}
		if other := sources[stem][when]; other != "" {
			return nil, fmt.Errorf("the columns %q and %q are both for %s: rename one", other, name, when)
		}
		sources[stem][when] = name
		if !slices.Contains(s.slots, when) {
			s.slots = append(s.slots, when)
		}
	}
	const fewest = 3
	if len(s.slots) < fewest {
		return nil, nil
	}
	if c.Individuals || t.has(s.key) {
		return nil, errors.New("the table has a column for each time, so its cells are counts: leave out --individuals, and give --time a name that no column has")
	}
	for stem, byTime := range sources {
		name := strings.ReplaceAll(stem, " ", "_")
		if stem == "" {
			name = cmp.Or(c.Density, c.LogDensity, "count")
		}
		if c.Density == "" && c.LogDensity == "" && (stem == "" || len(sources) == 1) {
			c.Density = name
		}
		for _, when := range s.slots {
			s.columns[name] = append(s.columns[name], byTime[when])
		}
	}
	c.Time = s.key
	return s, nil
}

// spreadOfStocks makes a slot of each column in c.Wide, and names the counts and
// the labels in c. The labels go to each, if that is not a column.
func (t table) spreadOfStocks(c *Columns, each string) (*spread, error) {
	s := &spread{columns: map[string][]string{}}
	for _, name := range c.Wide {
		ends := []string{name, name}
		if from, to, isRange := strings.Cut(name, ":"); isRange && !t.has(name) {
			ends = []string{from, to}
		}
		var at [2]int
		for k, end := range ends {
			if _, err := t.field(end); err != nil {
				return nil, err
			}
			at[k] = slices.Index(t.names, t.matching(end)[0])
		}
		s.slots = append(s.slots, t.names[min(at[0], at[1]):max(at[0], at[1])+1]...)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(s.slots)))) < len(s.slots) {
		return nil, fmt.Errorf("a column is named twice among %s: name each once", quoteAll(s.slots))
	}
	for _, name := range []string{c.Population, c.Species, each} {
		if name != "" && !t.has(name) {
			s.key = name
		}
	}
	if s.key == "" {
		if s.key = "population"; t.has(s.key) || c.Population != "" && !c.Sum {
			return nil, errors.New("say what the columns of counts stand for: give --species or --population a name that no column has")
		}
		if !c.Sum {
			c.Population = s.key
		}
	}
	if c.LogDensity == "" {
		c.Density = cmp.Or(c.Density, "count")
	}
	s.columns[cmp.Or(c.Density, c.LogDensity)] = s.slots
	for _, name := range slices.Concat(c.Traits, c.TraitSEs, c.Covariates, []string{c.Removals, c.Effort, c.DensitySE}) {
		bySlot := make([]string, len(s.slots))
		for k, slot := range s.slots {
			if found := slices.Concat(t.matching(name+"_"+slot), t.matching(slot+"_"+name)); name != "" && len(found) > 0 {
				bySlot[k], s.columns[name] = found[0], bySlot
			}
		}
	}
	return s, nil
}

// trimEnds leaves out the empty rows before each stock's first value and after
// its last: a wide table has cells for times at which it was never surveyed.
func (r *records) trimEnds() error {
	empty, stocks := r.emptyRows(), stocksOf(r.Series, len(r.Time))
	spans := map[stock][2]float64{}
	for i, time := range r.Time {
		if span, seen := spans[stocks[i]]; !empty[i] && seen {
			spans[stocks[i]] = [2]float64{min(span[0], time), max(span[1], time)}
		} else if !empty[i] {
			spans[stocks[i]] = [2]float64{time, time}
		}
	}
	inside := r.table.which(func(i int) bool {
		span, seen := spans[stocks[i]]
		return seen && span[0] <= r.Time[i] && r.Time[i] <= span[1]
	})
	if len(inside) == 0 {
		return errors.New("the chosen rows hold no values")
	}
	if n := len(r.Time) - len(inside); n > 0 {
		r.table.note("Of those, %d were left out as empty, before a population's first value or after its last.", n)
	}
	r.keep(inside)
	return nil
}
