package data

import (
	"fmt"
	"io"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/grid"
	"github.com/darwinlab/darwinlab/data/internal/lex"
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

// A Table is a frame with an account of how it was read. It serves for any table
// beside the series' own, such as a [Join] or the data of a formula.
type Table struct {
	// Name stands for the table in errors.
	Name string
	// Frame holds its rows.
	Frame dataframe.DataFrame
	// Notes says which rows of the file were left out, and what was made of
	// unusual cells. Those that start with "Warning" say what may have been misread.
	Notes []string
}

// ReadTable is [Read], with the notes on the file.
func ReadTable(path string, format Format) (*Table, error) {
	c, err := grid.Read(path, format.options())
	if err != nil {
		return nil, err
	}
	return &Table{Name: path, Frame: c.Frame, Notes: c.Notes}, nil
}

// ParseTable is [ReadTable] for a table that is not in a file.
func ParseTable(r io.Reader, name string, format Format) (*Table, error) {
	c, err := grid.Parse(r, 0, format.options())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Table{Name: name, Frame: c.Frame, Notes: c.Notes}, nil
}

// Numbers returns a column with NaN for its missing values. It makes the checks
// that [Series] makes of a column of measurements, and adds to the Notes.
func (t *Table) Numbers(column string) (values []float64, err error) {
	cells, err := table.New(t.Frame, t.Notes...)
	if err == nil {
		values, err = cells.Amounts(column)
		t.Notes = *cells.Notes
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	return values, nil
}

// failed returns err in both of the places where a user of gota may look.
func failed(err error) (dataframe.DataFrame, error) {
	return dataframe.DataFrame{Err: err}, err
}

// ParseMonth reads a month's number, or its English name in full or in three letters.
func ParseMonth(text string) (time.Month, error) { return calendar.ParseMonth(text) }

// RowColumn names the last column of a frame from [Read]. It holds each row's
// number in the file, so that errors can point there even after the frame has
// been filtered or sorted.
const RowColumn = lex.RowColumn

// Format settles what a file cannot say for itself. Its zero value suits most
// files.
type Format struct {
	// Encoding names the encoding of a text file, such as "windows-1252". The
	// default is UTF-8. A byte-order mark overrides it.
	Encoding string

	// Decimal is the decimal mark, '.' or ','. By default the numbers in the
	// file decide, and a column that fits both readings stays text.
	Decimal rune

	// Sheet names the sheet of an xlsx workbook. It is needed only if several
	// sheets hold something.
	Sheet string

	// MaxRows, if positive, refuses a table with more rows of data, and
	// stops reading soon after them.
	MaxRows int

	// Missing lists more marks for a missing value, with a bar between them,
	// as in "NA yet|-999". Cells that hold one are read as empty. A mark
	// such as "count=-1" holds in that column alone.
	Missing string

	// Trace lists in the same way the marks for an amount too small to measure,
	// as in "rain=-1". They are read as 0, as T and Tr in a covariate always are.
	Trace string

	// NoHeader says that no row names the columns, where that is not plain
	// from the file. They are then named V1, V2 and so on.
	NoHeader bool

	// RowNames says whether each row starts with a name that the header leaves
	// out, as R's write.table does.
	RowNames Answer

	// Quotes says whether quotation marks enclose cells, even over several
	// lines. If not, they are characters like any other, as in GBIF's files.
	Quotes Answer

	// DayFirst and DateOrigin are as in [Columns], for [ReadScenario], which has none.
	DayFirst   Answer
	DateOrigin time.Time
}

// An Answer settles a question about a file that has two readings.
type Answer int

// With Unsaid the file decides, and is refused if it cannot.
const (
	Unsaid Answer = iota
	Yes
	No
)

func (f Format) options() grid.Options {
	return grid.Options{
		Encoding: f.Encoding, Sheet: f.Sheet, Missing: f.Missing, Trace: f.Trace, Decimal: f.Decimal, MaxRows: f.MaxRows,
		NoHeader: f.NoHeader, RowNames: lex.Answer(f.RowNames), Quotes: lex.Answer(f.Quotes),
	}
}
