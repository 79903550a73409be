// Package table reads the columns of a frame as numbers or labels. It notes what
// became of each row, and names the row and the column of any fault.
package table

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// Usual returns the one column that has one of the usual names for a role.
func (t Table) Usual(role, option string, names ...string) (string, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return !t.Has(name) })
	if len(names) != 1 {
		return "", fmt.Errorf("name the column that holds %s with %s: the columns are %s", role, option, phrase.QuoteAll(t.Names))
	}
	return names[0], nil
}

// NameOr returns a column's name, or the role's if the column has only a number.
func (t Table) NameOr(name, role string) string {
	if number, ok := strings.CutPrefix(t.Numbered(name), "V"); ok && number != "" && lex.AllDigits(number) {
		return role
	}
	return name
}

// A Table reads chosen rows of a frame, and names the row and the column of
// any fault that it meets. It copies no cells.
type Table struct {
	Names    []string
	Fields   map[string]field
	fileRows []int   // of the whole frame; nil unless each row's is known
	Rows     []place // the chosen rows
	Notes    *[]string
}

// A place is a row of the frame. A wide table has several in each row, one for
// each slot: a year or a site that has columns of its own.
type place struct{ row, slot int32 }

// A field is what a name stands for: one column, or a column for each slot.
type field func(place) (*column, series.Element)

// A column is the part of a frame that has one name and one decimal mark.
type column struct {
	name    string
	Decimal func() rune // nil unless the column is text
}

// plainField is a column of n cells.
func plainField(name string, n int, cell func(row int) series.Element) field {
	c := &column{name: name}
	if cell(0).Type() == series.String {
		c.Decimal = sync.OnceValue(func() rune {
			cells := make([]string, n)
			for i := range cells {
				cells[i] = lex.Trim(cell(i).String())
			}
			return lex.MarksOf(cells, true).Decimal()
		})
	}
	return func(p place) (*column, series.Element) { return c, cell(int(p.row)) }
}

// New returns a table with every row of a frame chosen, and the notes made so far.
func New(frame dataframe.DataFrame, notes ...string) (Table, error) {
	if frame.Err != nil {
		return Table{}, frame.Err
	}
	if frame.Nrow() == 0 {
		return Table{}, errors.New("the table has no rows")
	}
	t := Table{Fields: map[string]field{}, Rows: make([]place, frame.Nrow()), Notes: new(slices.Clone(notes))}
	for i := range t.Rows {
		t.Rows[i].row = int32(i)
	}
	for j, name := range frame.Names() {
		// A join renames the row numbers of its two frames.
		if name != lex.RowColumn && !strings.HasPrefix(name, lex.RowColumn+"_") {
			t.Names = append(t.Names, name)
			t.Fields[name] = plainField(name, frame.Nrow(), func(row int) series.Element { return frame.Elem(row, j) })
		}
	}
	if len(t.Names) == frame.Ncol()-1 {
		t.fileRows = fileRows(frame.Col(lex.RowColumn))
	}
	return t, nil
}

// fileRows returns the numbers in a RowColumn, or nil if some are missing or
// repeated, as in a frame that was stacked from several.
func fileRows(column series.Series) []int {
	if column.Err != nil {
		return nil
	}
	numbers, err := column.Int()
	if err != nil || len(slices.Compact(slices.Sorted(slices.Values(numbers)))) < len(numbers) {
		return nil
	}
	return numbers
}

// with returns the table with one more field, or another under that name.
func (t Table) with(name string, f field) Table {
	if t.Fields[name] == nil {
		t.Names = append(slices.Clip(t.Names), name)
	}
	t.Fields = maps.Clone(t.Fields)
	t.Fields[name] = f
	return t
}

// Which returns the indices of the chosen rows that pass a test.
func (t Table) Which(passes func(i int) bool) []int {
	var indices []int
	for i := range t.Rows {
		if passes(i) {
			indices = append(indices, i)
		}
	}
	return indices
}

// Pick narrows the table to some of its chosen rows.
func (t Table) Pick(indices []int) Table {
	t.Rows = Picked(t.Rows, indices)
	return t
}

// Picked returns some of the items, or nil if there are none to pick from.
func Picked[T any](items []T, indices []int) []T {
	if items == nil {
		return nil
	}
	some := make([]T, len(indices))
	for i, index := range indices {
		some[i] = items[index]
	}
	return some
}

// RowNames names chosen rows as the user knows them.
func (t Table) RowNames(indices ...int) string {
	numbers := make([]float64, len(indices))
	for k, i := range indices {
		if numbers[k] = float64(t.Rows[i].row + 1); t.fileRows != nil {
			numbers[k] = float64(t.fileRows[t.Rows[i].row])
		}
	}
	if t.fileRows == nil {
		return phrase.RowList(numbers) + " of the frame"
	}
	return phrase.RowList(numbers)
}

// Fault describes a problem in chosen row i.
func (t Table) Fault(i int, name, format string, args ...any) error {
	if f, err := t.field(name); err == nil {
		if c, _ := f(t.Rows[i]); lex.Fold(c.name) != lex.Fold(name) {
			name = c.name // One of a wide table's.
		}
	}
	return fmt.Errorf("%s, column %q: %s", t.RowNames(i), name, fmt.Sprintf(format, args...))
}

// FaultIn is Fault for a problem that several chosen rows of a long table share.
func (t Table) FaultIn(indices []int, name, format string, args ...any) error {
	return fmt.Errorf("%s, column %q: %s", t.RowNames(indices...), name, fmt.Sprintf(format, args...))
}

// Note records for the series' Notes what was done.
func (t Table) Note(format string, args ...any) {
	*t.Notes = append(*t.Notes, fmt.Sprintf(format, args...))
}

// Warn notes what may have been misread.
func (t Table) Warn(format string, args ...any) { t.Note("Warning: "+format, args...) }

// Remarks returns what Note and what Warn have recorded.
func (t Table) Remarks() (notes, warnings []string) {
	for _, note := range *t.Notes {
		if text, warns := strings.CutPrefix(note, "Warning: "); warns {
			warnings = append(warnings, text)
		} else {
			notes = append(notes, note)
		}
	}
	return notes, warnings
}

// NoteRows notes what became of some rows, if there are any.
func (t Table) NoteRows(indices []int, format string, args ...any) {
	if n := len(indices); n > 0 {
		verb := "were"
		if n == 1 {
			verb = "was"
		}
		t.Note("%s %s %s: %s.", phrase.Plural(n, "row"), verb, fmt.Sprintf(format, args...), t.RowNames(indices...))
	}
}

// WithNotes returns the table with a copy of its notes, to which it alone adds.
func (t Table) WithNotes() Table {
	t.Notes = new(slices.Clone(*t.Notes))
	return t
}

// Numbered returns the name of a column that is asked for by its number, in a
// file with no header. It returns any other name as it is.
func (t Table) Numbered(name string) string {
	if t.Fields[name] == nil && lex.AllDigits(name) && t.Fields["V"+name] != nil {
		return "V" + name
	}
	return name
}

// Matching returns the columns that name may stand for.
func (t Table) Matching(name string) []string {
	if name = t.Numbered(name); t.Fields[name] != nil {
		return []string{name}
	}
	name = lex.Fold(strings.TrimPrefix(name, "#"))
	return slices.DeleteFunc(slices.Clone(t.Names), func(n string) bool { return lex.Fold(strings.TrimPrefix(n, "#")) != name })
}

// Has reports whether a name stands for some column.
func (t Table) Has(name string) bool { return len(t.Matching(name)) > 0 }

// Find returns the one column that a name stands for.
func (t Table) Find(name string) (string, error) {
	if _, err := t.field(name); err != nil {
		return "", err
	}
	return t.Matching(name)[0], nil
}

func (t Table) field(name string) (field, error) {
	switch found := t.Matching(name); {
	case len(found) == 1:
		return t.Fields[found[0]], nil
	case len(found) > 1:
		return nil, fmt.Errorf("column %q could be any of %s: spell it exactly", name, phrase.QuoteAll(found))
	case t.Fields[name+"_0"] != nil && t.Fields[name+"_1"] != nil: // gota's names for twins.
		return nil, fmt.Errorf("several columns are named %q: ask for the first as %q, or the second as %q", name, name+"_0", name+"_1")
	}
	message := fmt.Sprintf("there is no column %q: the columns are %s", name, phrase.QuoteAll(t.Names))
	switch {
	case slices.ContainsFunc(t.Names, lex.IsGarbled) && strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }):
		message += "; to read them all, " + phrase.EncodingRemedy
	case t.Fields["V1"] != nil:
		message += ", since no row names them: ask for one by its number"
	case lex.AllDigits(strings.TrimPrefix(name, "V")):
		message += "; if those are data, give --no-header (Format.NoHeader in Go)"
	}
	return nil, errors.New(message)
}

// SortedKeys returns the keys of m in order.
func SortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

// NotesOn returns each of the notes once, as they read beside those of another table.
func (t Table) NotesOn(name string) (notes []string) {
	for _, note := range *t.Notes {
		if text, warns := strings.CutPrefix(note, "Warning: "); warns {
			note = fmt.Sprintf("Warning: in %s, %s", name, text)
		} else {
			note = fmt.Sprintf("In %s: %s", name, note)
		}
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}
