package grid

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/data/internal/lex"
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
	if len(rows) > 0 && g.separator == ' ' && len(rows[0].cells) == len(header.cells)+1 && header.namesMonths(0) {
		header.cells, header.fields = slices.Insert(header.cells, 0, "year"), header.fields+1 // Climate indices leave it out.
	}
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
	if g.separator == ' ' {
		c.dropRemarks(header, rows)
	}
	if last := len(rows) - 1; isTotal(header, rows[:last], rows[last]) {
		c.leaveOut("totals", rows[last:])
		rows = rows[:last]
	}
	numbers := make([]int, len(rows))
	for i, r := range rows {
		if err := g.checkLength(header, r, i == len(rows)-1); err != nil {
			return c, err
		}
		numbers[i] = r.number
	}

	var columns []textColumn
	for j := range max(g.width, len(header.cells)) {
		column := textColumn{name: strings.Join(strings.Fields(header.cell(j)), " "), cells: make([]string, len(rows))}
		for i, r := range rows {
			column.cells[i] = r.cell(j)
		}
		c.unflag(column, rows)
		isMissing, isTrace := lex.Marked(format.Missing, column.name), lex.Marked(format.Trace, column.name)
		for i, cell := range column.cells {
			if isMissing(cell) {
				column.cells[i] = ""
			} else if cell != "" && isTrace(cell) {
				column.cells[i] = "0"
			}
		}
		if column.name != lex.RowColumn && (column.name != "" || slices.Max(column.cells) != "") {
			columns = append(columns, column)
		}
	}
	c.Frame = dataframe.New(append(typeColumns(columns, g.separator, format.Decimal), series.New(numbers, series.Int, lex.RowColumn))...)
	return c, c.Frame.Err
}

// unflag takes the signs of estimates off a column, if they follow nothing but values.
func (c *Contents) unflag(column textColumn, rows []row) {
	var flagged []row
	for i, cell := range column.cells {
		if bare := lex.Unflagged(cell); bare != cell && bare != "" {
			if !isValue(bare) {
				return
			}
			flagged = append(flagged, rows[i])
		}
	}
	if flagged == nil {
		return
	}
	for i, cell := range column.cells {
		column.cells[i] = cmp.Or(lex.Unflagged(cell), cell)
	}
	c.Notes = append(c.Notes, fmt.Sprintf("Values of %q with a sign such as * were taken as they stand: %s.", column.name, rowList(flagged)))
}

// checkLength refuses a row whose cells may have slipped into the wrong columns.
func (g grid) checkLength(header, r row, isLast bool) error {
	const rowNames = "; if each row starts with a name, as R writes them, give --row-names yes (Format.RowNames in Go)"
	switch {
	case len(r.cells) < len(header.cells) && header.namesMonths(1) && isLast: // The year is not over.
	case g.separator == ' ' && len(r.cells) != len(header.cells):
		return fmt.Errorf("row %d has %d cells between its spaces, but the header in row %d has %d: write NA in empty cells, and quote any cell with a space in it"+rowNames,
			r.number, len(r.cells), header.number, len(header.cells))
	case g.separator != 0 && len(r.cells) > header.fields:
		return fmt.Errorf("row %d has %d cells, but the header in row %d has %d: name every column, and quote any cell with %q in it"+rowNames,
			r.number, len(r.cells), header.number, header.fields, g.separator)
	}
	return nil
}
