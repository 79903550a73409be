package table

import (
	"math"
	"slices"

	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// A Spread is the part of a wide table that has columns for each slot: a year,
// a site or a species. It is read as if each slot had a row of its own.
type Spread struct {
	Key     string              // names the field that holds the slots' labels
	Slots   []string            // their labels
	Columns map[string][]string // by field and slot; "" where a slot has none
	OfTimes bool
}

// Holds reports whether a name stands for a field that differs between slots.
func (s *Spread) Holds(name string) bool {
	if s == nil {
		return false
	}
	for field := range s.Columns {
		if lex.Fold(field) == lex.Fold(name) {
			return true
		}
	}
	return lex.Fold(name) == lex.Fold(s.Key)
}

// SpreadOver adds the fields of s to the table, in place of their columns.
func (t Table) SpreadOver(s *Spread) Table {
	labels, absent := series.Strings(s.Slots), series.Floats(math.NaN()).Elem(0)
	key := plainField(s.Key, len(s.Slots), labels.Elem)
	plain, used := t.Fields, map[string]bool{}
	for _, name := range SortedKeys(s.Columns) {
		bySlot, none := s.Columns[name], &column{name: name}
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
	t = t.with(s.Key, func(p place) (*column, series.Element) { return key(place{row: p.slot}) })
	t.Names = slices.DeleteFunc(slices.Clone(t.Names), func(name string) bool { return used[name] })
	return t
}

// Unfold gives each chosen row a place for every slot.
func (t Table) Unfold(s *Spread) Table {
	rows := make([]place, 0, len(t.Rows)*len(s.Slots))
	for _, p := range t.Rows {
		for slot := range s.Slots {
			rows = append(rows, place{p.row, int32(slot)})
		}
	}
	t.Rows = rows
	t.Note("Each row was taken as %d, one for each %s from %s to %s.", len(s.Slots), s.Key, phrase.Quote(s.Slots[0]), phrase.Quote(s.Slots[len(s.Slots)-1]))
	return t
}
