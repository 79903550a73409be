package grid

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// Contents is the table in a file, with notes on the rows that are no part of it.
type Contents struct {
	Frame dataframe.DataFrame
	Notes []string
}

// contents finds the table in the grid and gives each column its type.
func (g grid) contents(format Options) (c Contents, err error) {
	if len(g.rows) == 0 {
		return c, errors.New("it is empty")
	}
	header, rows := g.body(format.NoHeader, &c)
	if len(rows) == 0 {
		return c, fmt.Errorf("it has no data below row %d", header.number)
	}
	if g.rowLimit > 0 && len(rows) > g.rowLimit {
		return c, tooManyRows(g.rowLimit)
	}
	if named, err := g.hasRowNames(header, rows, format.RowNames); err != nil {
		return c, err
	} else if named {
		header.cells, header.fields = slices.Insert(header.cells, 0, ""), header.fields+1
		c.Notes = append(c.Notes, "Each row starts with a name that the header leaves out, as R writes them.")
	}
	numbers := make([]int, len(rows))
	for i, r := range rows {
		if err := g.checkLength(header, r); err != nil {
			return c, err
		}
		numbers[i] = r.number
	}

	var columns []textColumn
	for j := range max(g.width, len(header.cells)) {
		column := textColumn{name: strings.Join(strings.Fields(header.cell(j)), " "), cells: make([]string, len(rows))}
		isMark := lex.MissingMarks(format.Missing, column.name)
		for i, r := range rows {
			if cell := r.cell(j); !isMark(cell) {
				column.cells[i] = cell
			}
		}
		if column.name != lex.RowColumn && (column.name != "" || slices.Max(column.cells) != "") {
			columns = append(columns, column)
		}
	}
	c.Frame = dataframe.New(append(typeColumns(columns, g.separator, format.Decimal), series.New(numbers, series.Int, lex.RowColumn))...)
	return c, c.Frame.Err
}

// body returns the header and the rows of data, and notes the other rows in c.
func (g grid) body(noHeader bool, c *Contents) (header row, rows []row) {
	leaveOut := func(why string, rows []row) {
		if len(rows) > 0 {
			var numbers []float64
			for _, r := range rows {
				numbers = append(numbers, float64(r.number))
			}
			c.Notes = append(c.Notes, fmt.Sprintf("Left out, as %s: %s of the file.", why, phrase.RowList(numbers)))
		}
	}
	at := g.findHeader()
	if noHeader || at < 0 {
		start := max(0, slices.IndexFunc(g.rows, func(r row) bool { return r.values() > 0 && !r.isComment() }))
		leaveOut("titles or comments", g.rows[:start])
		rows = g.rows[start:]
		width := 0
		for _, r := range rows[:min(len(rows), headerRows)] {
			if !r.isComment() {
				width = max(width, len(r.cells))
			}
		}
		header = numberedHeader(width)
		header.number = rows[0].number
		c.Notes = append(c.Notes, "No row names the columns, so they are V1, V2 and so on.")
	} else {
		leaveOut("titles or comments above the header", g.rows[:at])
		header, rows = g.rows[at].uncommented(g.separator), g.rows[at+1:]
	}

	var comments, repeats []row
	rows = slices.DeleteFunc(rows, func(r row) bool {
		switch {
		case slices.Equal(r.cells, header.cells):
			repeats = append(repeats, r)
		case r.isComment() && (r.values() == 0 || r.fields != header.fields):
			comments = append(comments, r)
		default:
			return false
		}
		return true
	})
	leaveOut("repeats of the header", repeats)
	leaveOut("comments", comments)
	if len(rows) > 0 && rows[0].values() == 0 && count(rows[0].cells, isName) == 0 {
		leaveOut("units", rows[:1])
		rows = rows[1:]
	}
	end := len(rows)
	for end > 0 && header.filled() > 1 && rows[end-1].filled() == 1 && rows[end-1].values() == 0 {
		end--
	}
	if end > 0 {
		leaveOut("footnotes", rows[end:])
		rows = rows[:end]
	}
	return header, rows
}

// checkLength refuses a row whose cells may have slipped into the wrong columns.
func (g grid) checkLength(header, r row) error {
	const rowNames = "; if each row starts with a name, as R writes them, give --row-names yes (Format.RowNames in Go)"
	switch {
	case g.separator == ' ' && len(r.cells) != len(header.cells):
		return fmt.Errorf("row %d has %d cells between its spaces, but the header in row %d has %d: write NA in empty cells, and quote any cell with a space in it"+rowNames,
			r.number, len(r.cells), header.number, len(header.cells))
	case g.separator != 0 && len(r.cells) > header.fields:
		return fmt.Errorf("row %d has %d cells, but the header in row %d has %d: name every column, and quote any cell with %q in it"+rowNames,
			r.number, len(r.cells), header.number, header.fields, g.separator)
	}
	return nil
}
