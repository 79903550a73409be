package data

import "fmt"

// Limits on a table, far above what a field study holds.
const (
	maxFileBytes     = 64 << 20
	maxUnpackedBytes = 256 << 20
	maxRows          = 1 << 20
	maxColumns       = 1000
	maxCells         = 10_000_000
)

var (
	errTooLarge     = fmt.Errorf("it is larger than the limit of %d MB: keep only the rows and columns that you need", maxFileBytes>>20)
	errTooWide      = fmt.Errorf("it has more than the limit of %d columns: keep only those that you need", maxColumns)
	errTooManyCells = fmt.Errorf("it has more than the limit of %d cells: keep only the rows and columns that you need", maxCells)
)

func tooManyRows(limit int) error {
	return fmt.Errorf("it has more than the limit of %d rows: keep only those that you need", limit)
}

// RowColumn names the last column of a frame from [Read]. It holds each row's
// number in the file, so that errors can point there even after the frame has
// been filtered or sorted.
const RowColumn = ".row"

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

	// NoHeader says that no row names the columns, where that is not plain
	// from the file. They are then named V1, V2 and so on.
	NoHeader bool

	// RowNames says whether each row starts with a name that the header leaves
	// out, as R's write.table does.
	RowNames Answer

	// Quotes says whether quotation marks enclose cells, even over several
	// lines. If not, they are characters like any other, as in GBIF's files.
	Quotes Answer
}

// An Answer settles a question about a file that has two readings.
type Answer int

// With Unsaid the file decides, and is refused if it cannot.
const (
	Unsaid Answer = iota
	Yes
	No
)
