package data

import (
	"io"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/grid"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// Numbers returns the named columns of a frame as plain numbers, one slice for
// each row, with NaN for missing values. Unlike gota's Float, it reports a cell
// that is not a number.
func Numbers(frame dataframe.DataFrame, columns ...string) ([][]float64, error) {
	t, err := table.New(frame)
	if err != nil {
		return nil, err
	}
	rows := make([][]float64, len(t.Rows))
	for i := range rows {
		rows[i] = make([]float64, len(columns))
	}
	for j, name := range columns {
		values, err := t.Numbers(name)
		if err != nil {
			return nil, err
		}
		for i, x := range values {
			rows[i][j] = x
		}
	}
	return rows, nil
}

// Read reads a table from a file of delimited text or an xlsx workbook.
//
// It finds the separator and the header, and leaves out titles, comments and
// empty rows and columns. A column whose cells are all numbers or missing holds
// floats, since gota would truncate what is added to a column of integers, or
// compared with it. Any other stays text, as written but for outer spaces.
func Read(path string, format Format) (dataframe.DataFrame, error) {
	c, err := grid.Read(path, format.options())
	if err != nil {
		return failed(err)
	}
	return c.Frame, nil
}

// Parse is [Read] for a table that is not in a file.
func Parse(r io.Reader, format Format) (dataframe.DataFrame, error) {
	c, err := grid.Parse(r, 0, format.options())
	if err != nil {
		return failed(err)
	}
	return c.Frame, nil
}

// failed returns err in both of the places where a user of gota may look.
func failed(err error) (dataframe.DataFrame, error) {
	return dataframe.DataFrame{Err: err}, err
}

// ParseMonth reads a month's number, or its English name in full or in three letters.
func ParseMonth(text string) (time.Month, error) { return calendar.ParseMonth(text) }
