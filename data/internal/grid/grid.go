package grid

import (
	"strings"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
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

	// likeR says that the first cell is quoted as R quotes a row's name: even
	// if it is a number, while other numbers are bare.
	likeR bool
}

// add appends a row, unless it is empty.
func (g *grid) add(number int, cells []string, likeR bool) error {
	r := row{number: number, fields: len(cells), likeR: likeR}
	for i, cell := range cells {
		if cells[i] = lex.Unescape(lex.Plain(cell)); cells[i] != "" {
			r.cells = cells[:i+1]
		}
	}
	if len(r.cells) == 0 {
		return nil
	}
	g.rows = append(g.rows, r)
	g.width = max(g.width, len(r.cells))
	return checkSize(len(g.rows), g.width, g.rowLimit)
}

// checkSize refuses a grid as soon as it has grown past a limit.
func checkSize(rows, width, rowLimit int) error {
	switch {
	case width > maxColumns:
		return errTooWide
	case width*rows > maxCells:
		return errTooManyCells
	case rowLimit > 0 && rows-headerRows > rowLimit:
		return tooManyRows(rowLimit)
	}
	return nil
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

func (r row) values() int { return count(r.cells, isValue) }

func isValue(cell string) bool {
	cell = lex.Unflagged(cell)
	return lex.IsNumber(cell) || calendar.IsDate(cell)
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

// Options are the fields of data.Format.
type Options struct {
	Encoding, Sheet, Missing, Trace string
	Decimal                         rune
	MaxRows                         int
	NoHeader                        bool
	RowNames, Quotes                lex.Answer
}

// usualWidth returns the commonest number of fields, and how many rows have it.
func usualWidth(rows []row) (width, n int) {
	counts := map[int]int{}
	for _, r := range rows {
		if counts[r.fields]++; counts[r.fields] > n {
			width, n = r.fields, counts[r.fields]
		}
	}
	return width, n
}

// isWordy reports whether most rows have no value, as in a pedigree of tags.
func isWordy(rows []row) bool {
	rows = rows[:min(len(rows), headerRows)]
	return count(rows, func(r row) bool { return r.values() > 0 && !r.isComment() })*2 < len(rows)
}
