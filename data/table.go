package data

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
)

// A table reads chosen rows of a frame, and names the row and the column of
// any fault that it meets. It copies no cells.
type table struct {
	names    []string
	fields   map[string]field
	fileRows []int   // of the whole frame; nil unless each row's is known
	rows     []place // the chosen rows
	notes    *[]string
}

// A place is a row of the frame. A wide table has several in each row, one for
// each slot: a year or a site that has columns of its own.
type place struct{ row, slot int32 }

// A field is what a name stands for: one column, or a column for each slot.
type field func(place) (*column, series.Element)

// A column is the part of a frame that has one name and one decimal mark.
type column struct {
	name    string
	decimal func() rune // nil unless the column is text
}

// plainField is a column of n cells.
func plainField(name string, n int, cell func(row int) series.Element) field {
	c := &column{name: name}
	if cell(0).Type() == series.String {
		c.decimal = sync.OnceValue(func() rune {
			cells := make([]string, n)
			for i := range cells {
				cells[i] = trim(cell(i).String())
			}
			return marksOf(cells, true).decimal()
		})
	}
	return func(p place) (*column, series.Element) { return c, cell(int(p.row)) }
}

func newTable(frame dataframe.DataFrame) (table, error) {
	if frame.Err != nil {
		return table{}, frame.Err
	}
	if frame.Nrow() == 0 {
		return table{}, errors.New("the table has no rows")
	}
	t := table{fields: map[string]field{}, rows: make([]place, frame.Nrow()), notes: new([]string)}
	for i := range t.rows {
		t.rows[i].row = int32(i)
	}
	for j, name := range frame.Names() {
		// A join renames the row numbers of its two frames.
		if name != RowColumn && !strings.HasPrefix(name, RowColumn+"_") {
			t.names = append(t.names, name)
			t.fields[name] = plainField(name, frame.Nrow(), func(row int) series.Element { return frame.Elem(row, j) })
		}
	}
	if len(t.names) == frame.Ncol()-1 {
		t.fileRows = fileRows(frame.Col(RowColumn))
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
func (t table) with(name string, f field) table {
	if t.fields[name] == nil {
		t.names = append(slices.Clip(t.names), name)
	}
	t.fields = maps.Clone(t.fields)
	t.fields[name] = f
	return t
}

// which returns the indices of the chosen rows that pass a test.
func (t table) which(passes func(i int) bool) []int {
	var indices []int
	for i := range t.rows {
		if passes(i) {
			indices = append(indices, i)
		}
	}
	return indices
}

// pick narrows the table to some of its chosen rows.
func (t table) pick(indices []int) table {
	t.rows = picked(t.rows, indices)
	return t
}

// picked returns some of the items, or nil if there are none to pick from.
func picked[T any](items []T, indices []int) []T {
	if items == nil {
		return nil
	}
	some := make([]T, len(indices))
	for i, index := range indices {
		some[i] = items[index]
	}
	return some
}

// rowNames names chosen rows as the user knows them.
func (t table) rowNames(indices ...int) string {
	numbers := make([]float64, len(indices))
	for k, i := range indices {
		if numbers[k] = float64(t.rows[i].row + 1); t.fileRows != nil {
			numbers[k] = float64(t.fileRows[t.rows[i].row])
		}
	}
	if t.fileRows == nil {
		return rowList(numbers) + " of the frame"
	}
	return rowList(numbers)
}

// fault describes a problem in chosen row i.
func (t table) fault(i int, name, format string, args ...any) error {
	if f, err := t.field(name); err == nil {
		if c, _ := f(t.rows[i]); fold(c.name) != fold(name) {
			name = c.name // One of a wide table's.
		}
	}
	return fmt.Errorf("%s, column %q: %s", t.rowNames(i), name, fmt.Sprintf(format, args...))
}

// note records for the series' Notes what was done.
func (t table) note(format string, args ...any) {
	*t.notes = append(*t.notes, fmt.Sprintf(format, args...))
}

// warn notes what may have been misread.
func (t table) warn(format string, args ...any) { t.note("Warning: "+format, args...) }

// noteRows notes what became of some rows, if there are any.
func (t table) noteRows(indices []int, format string, args ...any) {
	if n := len(indices); n > 0 {
		verb := "were"
		if n == 1 {
			verb = "was"
		}
		t.note("%s %s %s: %s.", plural(n, "row"), verb, fmt.Sprintf(format, args...), t.rowNames(indices...))
	}
}

// withNotes returns the table with a copy of its notes, to which it alone adds.
func (t table) withNotes() table {
	t.notes = new(slices.Clone(*t.notes))
	return t
}

// numbered returns the name of a column that is asked for by its number, in a
// file with no header. It returns any other name as it is.
func (t table) numbered(name string) string {
	if t.fields[name] == nil && allDigits(name) && t.fields["V"+name] != nil {
		return "V" + name
	}
	return name
}

// matching returns the columns that name may stand for.
func (t table) matching(name string) []string {
	if name = t.numbered(name); t.fields[name] != nil {
		return []string{name}
	}
	name = fold(strings.TrimPrefix(name, "#"))
	return slices.DeleteFunc(slices.Clone(t.names), func(n string) bool { return fold(strings.TrimPrefix(n, "#")) != name })
}

func (t table) has(name string) bool { return len(t.matching(name)) > 0 }

func (t table) field(name string) (field, error) {
	switch found := t.matching(name); {
	case len(found) == 1:
		return t.fields[found[0]], nil
	case len(found) > 1:
		return nil, fmt.Errorf("column %q could be any of %s: spell it exactly", name, quoteAll(found))
	case t.fields[name+"_0"] != nil && t.fields[name+"_1"] != nil: // gota's names for twins.
		return nil, fmt.Errorf("several columns are named %q: ask for the first as %q, or the second as %q", name, name+"_0", name+"_1")
	}
	message := fmt.Sprintf("there is no column %q: the columns are %s", name, quoteAll(t.names))
	switch {
	case slices.ContainsFunc(t.names, isGarbled) && strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }):
		message += "; to read them all, " + encodingRemedy
	case t.fields["V1"] != nil:
		message += ", since no row names them: ask for one by its number"
	case allDigits(strings.TrimPrefix(name, "V")):
		message += "; if those are data, give --no-header (Format.NoHeader in Go)"
	}
	return nil, errors.New(message)
}
