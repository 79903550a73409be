package data

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

// spreadOfTimes recognises a table with columns for each time, and none of
// times. It returns nil for any other, and names the time and the counts in c.
func spreadOfTimes(t table.Table, c *Columns) (*table.Spread, error) {
	if parts, err := timing.Columns(t, c.Time, c.timing()); err == nil && t.Has(parts[0]) {
		return nil, nil
	}
	s := &table.Spread{Key: cmp.Or(c.Time, calendar.PerYear), Columns: map[string][]string{}, OfTimes: true}
	sources := map[string]map[string]string{} // by stem and time
	for _, name := range t.Names {
		stem, when := calendar.TimeInName(name)
		if twin, ok := strings.CutSuffix(name, "_1"); ok && t.Fields[twin+"_0"] != nil {
			if _, when := calendar.TimeInName(twin); when != "" {
				return nil, fmt.Errorf("several columns are named %q: rename them, or keep one", twin)
			}
		}
		if when == "" {
			continue
		}
		if stem = lex.Fold(stem); sources[stem] == nil {
			sources[stem] = map[string]string{}
		}
		if other := sources[stem][when]; other != "" {
			return nil, fmt.Errorf("the columns %q and %q are both for %s: rename one", other, name, when)
		}
		sources[stem][when] = name
		if !slices.Contains(s.Slots, when) {
			s.Slots = append(s.Slots, when)
		}
	}
	const fewest = 3
	if len(s.Slots) < fewest {
		return nil, nil
	}
	if c.Individuals || t.Has(s.Key) {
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
		for _, when := range s.Slots {
			s.Columns[name] = append(s.Columns[name], byTime[when])
		}
	}
	c.Time = s.Key
	return s, nil
}

// spreadOfStocks makes a slot of each column in c.Wide, and names the counts and
// the labels in c. The labels go to each, if that is not a column.
func spreadOfStocks(t table.Table, c *Columns, each string) (*table.Spread, error) {
	s := &table.Spread{Columns: map[string][]string{}}
	for _, name := range c.Wide {
		ends := []string{name, name}
		if from, to, isRange := strings.Cut(name, ":"); isRange && !t.Has(name) {
			ends = []string{from, to}
		}
		var at [2]int
		for k, end := range ends {
			column, err := t.Find(end)
			if err != nil {
				return nil, err
			}
			at[k] = slices.Index(t.Names, column)
		}
		s.Slots = append(s.Slots, t.Names[min(at[0], at[1]):max(at[0], at[1])+1]...)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(s.Slots)))) < len(s.Slots) {
		return nil, fmt.Errorf("a column is named twice among %s: name each once", phrase.QuoteAll(s.Slots))
	}
	for _, name := range []string{c.Population, c.Species, c.Class, each} {
		if name != "" && !t.Has(name) {
			s.Key = name
		}
	}
	if s.Key == "" {
		if s.Key = "population"; t.Has(s.Key) || c.Population != "" && !c.Sum {
			return nil, errors.New("say what the columns of counts stand for: give --species, --class or --population a name that no column has")
		}
		if !c.Sum {
			c.Population = s.Key
		}
	}
	if c.LogDensity == "" {
		c.Density = cmp.Or(c.Density, "count")
	}
	s.Columns[cmp.Or(c.Density, c.LogDensity)] = s.Slots
	for _, name := range slices.Concat(c.Traits, c.TraitSEs, c.TraitSDs, c.Covariates, []string{c.Removals, c.Effort, c.DensitySE}) {
		bySlot := make([]string, len(s.Slots))
		for k, slot := range s.Slots {
			if found := slices.Concat(t.Matching(name+"_"+slot), t.Matching(slot+"_"+name)); name != "" && len(found) > 0 {
				bySlot[k], s.Columns[name] = found[0], bySlot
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
	inside := r.table.Which(func(i int) bool {
		span, seen := spans[stocks[i]]
		return seen && span[0] <= r.Time[i] && r.Time[i] <= span[1]
	})
	if len(inside) == 0 {
		return errors.New("the chosen rows hold no values")
	}
	if n := len(r.Time) - len(inside); n > 0 {
		r.table.Note("Of those, %d were left out as empty, before a population's first value or after its last.", n)
	}
	r.keep(inside)
	return nil
}
