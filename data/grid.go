package data

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

// A grid is the cells of a file, before the table among them has been found.
type grid struct {
	rows      []row // those that hold something
	separator rune  // 0 for a workbook
	width     int   // of the longest row
	rowLimit  int   // Format.MaxRows
}

// headerRows is how far down a file its header may stand.
const headerRows = 500

// A row is one line of cells, with its number in the file.
type row struct {
	number int
	cells  []string // trimmed; the last is not empty
	fields int      // counts the empty cells at the end too
}

// add appends a row, unless it is empty.
func (g *grid) add(number int, cells []string) error {
	r := row{number: number, fields: len(cells)}
	for i, cell := range cells {
		if cells[i] = unescape(trim(cell)); cells[i] != "" {
			r.cells = cells[:i+1]
		}
	}
	if len(r.cells) == 0 {
		return nil
	}
	g.rows = append(g.rows, r)
	g.width = max(g.width, len(r.cells))
	switch {
	case g.width > maxColumns:
		return errTooWide
	case g.width*len(g.rows) > maxCells:
		return errTooManyCells
	case g.rowLimit > 0 && len(g.rows)-headerRows > g.rowLimit:
		return tooManyRows(g.rowLimit)
	}
	return nil
}

// trim removes the spaces and the invisible marks that copying leaves round a cell.
func trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) })
}

func (r row) cell(i int) string {
	if i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// filled counts the cells that hold something, and values those that hold a
// number or a date.
func (r row) filled() int { return count(r.cells, func(c string) bool { return c != "" }) }
func (r row) values() int {
	return count(r.cells, func(c string) bool { return isNumber(c) || isDate(c) })
}

// isComment tells a remark from a row of data that starts with a tag such as #12.
func (r row) isComment() bool {
	rest, marked := strings.CutPrefix(r.cells[0], "#")
	return marked && (rest == "" || rest[0] == ' ' || rest[0] == '#' || r.values() == 0)
}

func count[T any](items []T, counts func(T) bool) int {
	n := 0
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// findHeader returns the index of the row of column names: of the rows of text
// that are as full as a usual row of data, the last before the data begin.
func (g grid) findHeader() (int, error) {
	sample := g.rows[:min(len(g.rows), headerRows)]
	isData := make([]bool, len(sample))
	var fills []int
	last := 0
	for i, r := range sample {
		if isData[i] = r.values() > 0 && !r.isComment(); isData[i] {
			fills, last = append(fills, r.filled()), i
		}
	}
	if len(fills) == 0 {
		return max(0, slices.IndexFunc(sample, func(r row) bool { return !r.isComment() })), nil
	}
	slices.Sort(fills)
	usual := fills[len(fills)/2]

	header, best, dataBegun := -1, 0, false
	for i, r := range sample[:last] {
		if isData[i] {
			dataBegun = true
			continue
		}
		names := min(count(r.cells, isName), usual)
		replaces := header >= 0 && !dataBegun && (!r.isComment() || sample[header].isComment())
		if names > best || names == best && replaces {
			header, best, dataBegun = i, names, false
		}
	}
	if 2*best > usual {
		return header, nil
	}
	// Some names may be numbers, such as years.
	first := slices.IndexFunc(sample, func(r row) bool { return r.filled() >= usual && !r.isComment() })
	if r := sample[first]; 2*r.values() < r.filled() {
		return first, nil
	}
	if header < 0 || best == 1 && usual > 2 {
		return 0, fmt.Errorf("row %d holds data, but no row above it names the columns: add one", sample[first].number)
	}
	return header, nil
}

// isName tells a column's name from a unit in brackets or a missing value.
func isName(cell string) bool { return !isMissing(cell) && cell[0] != '(' && cell[0] != '[' }

// body returns the rows of data below the header.
func (g grid) body(header int) []row {
	names := g.rows[header]
	rows := slices.DeleteFunc(g.rows[header+1:], func(r row) bool {
		return r.isComment() && (r.values() == 0 || r.fields != names.fields) || slices.Equal(r.cells, names.cells)
	})
	if len(rows) > 0 && rows[0].values() == 0 && count(rows[0].cells, isName) == 0 {
		rows = rows[1:] // Units.
	}
	end := len(rows)
	for end > 0 && names.filled() > 1 && rows[end-1].filled() == 1 && rows[end-1].values() == 0 {
		end-- // A footnote.
	}
	if end == 0 {
		return rows
	}
	return rows[:end]
}

// frame finds the table in the grid and gives each column its type.
func (g grid) frame(decimal rune) (dataframe.DataFrame, error) {
	if len(g.rows) == 0 {
		return failed(errors.New("it is empty"))
	}
	at, err := g.findHeader()
	if err != nil {
		return failed(err)
	}
	header, rows := g.rows[at], g.body(at)
	if len(rows) == 0 {
		return failed(fmt.Errorf("it has no data below row %d", header.number))
	}
	if g.rowLimit > 0 && len(rows) > g.rowLimit {
		return failed(tooManyRows(g.rowLimit))
	}
	header.cells[0] = strings.TrimPrefix(header.cells[0], "# ") // As NumPy writes it.
	if g.separator != ',' && hasRowNames(header, rows) {
		header.cells, header.fields = slices.Insert(header.cells, 0, ""), header.fields+1
	}
	numbers := make([]int, len(rows))
	for i, r := range rows {
		if err := g.checkLength(header, r); err != nil {
			return failed(err)
		}
		numbers[i] = r.number
	}

	var columns []textColumn
	for j := range g.width {
		c := textColumn{name: strings.Join(strings.Fields(header.cell(j)), " "), cells: make([]string, len(rows))}
		for i, r := range rows {
			c.cells[i] = r.cell(j)
		}
		if c.name != RowColumn && (c.name != "" || slices.Max(c.cells) != "") {
			columns = append(columns, c)
		}
	}
	frame := dataframe.New(append(typeColumns(columns, g.separator, decimal), series.New(numbers, series.Int, RowColumn))...)
	return frame, frame.Err
}

// hasRowNames recognises R's write.table, which numbers the rows in a first
// column that the header leaves out.
func hasRowNames(header row, rows []row) bool {
	for i, r := range rows {
		if r.fields != header.fields+1 || r.cells[0] != strconv.Itoa(i+1) {
			return false
		}
	}
	return true
}

// checkLength refuses a row whose cells may have slipped into the wrong columns.
func (g grid) checkLength(header, r row) error {
	switch {
	case g.separator == ' ' && len(r.cells) != len(header.cells):
		return fmt.Errorf("row %d has %d cells between its spaces, but the header in row %d has %d: write NA in empty cells, and quote any cell with a space in it",
			r.number, len(r.cells), header.number, len(header.cells))
	case g.separator != 0 && len(r.cells) > header.fields:
		return fmt.Errorf("row %d has %d cells, but the header in row %d has %d: name every column, and quote any cell with %q in it",
			r.number, len(r.cells), header.number, header.fields, g.separator)
	}
	return nil
}
