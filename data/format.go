package data

import (
	"time"

	"github.com/darwinlab/darwinlab/data/internal/grid"
	"github.com/darwinlab/darwinlab/data/internal/lex"
)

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
