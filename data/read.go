package data

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/go-gota/gota/dataframe"
)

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
}

// Read reads a table from a file of delimited text or an xlsx workbook.
//
// It finds the separator and the header, and leaves out titles, comments and
// empty rows and columns. A column whose cells are all numbers or missing is
// numeric. Any other stays text, exactly as written but for outer spaces.
func Read(path string, format Format) (dataframe.DataFrame, error) {
	frame, err := readFile(path, format)
	if err != nil {
		var pathError *fs.PathError
		if errors.As(err, &pathError) {
			err = pathError.Err
		}
		return failed(fmt.Errorf("cannot read %s: %w", path, err))
	}
	return frame, nil
}

func readFile(path string, format Format) (dataframe.DataFrame, error) {
	file, err := os.Open(path)
	if err != nil {
		return failed(err)
	}
	defer file.Close() //nolint:errcheck // Nothing was written.
	info, err := file.Stat()
	if err != nil {
		return failed(err)
	}
	if info.Size() > maxFileBytes {
		return failed(errTooLarge)
	}
	return parse(file, info.Size(), format)
}

// Parse is [Read] for a table that is not in a file.
func Parse(r io.Reader, format Format) (dataframe.DataFrame, error) {
	return parse(r, 0, format)
}

func parse(r io.Reader, likelySize int64, format Format) (dataframe.DataFrame, error) {
	if d := format.Decimal; d != 0 && d != '.' && d != ',' {
		return failed(fmt.Errorf("the decimal mark is %q: give '.' or ','", d))
	}
	buffer := bytes.NewBuffer(make([]byte, 0, likelySize+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return failed(err)
	}
	content := buffer.Bytes()
	var cells grid
	switch {
	case len(content) > maxFileBytes:
		err = errTooLarge
	case bytes.HasPrefix(content, []byte("PK\x03\x04")):
		cells, err = readWorkbook(content, format)
	case format.Sheet != "":
		err = fmt.Errorf("sheet %q was asked for, but this is not an xlsx workbook", format.Sheet)
	default:
		cells, err = readText(content, format)
	}
	if err != nil {
		return failed(err)
	}
	return cells.frame(format.Decimal)
}

// failed returns err in both of the places where a user of gota may look.
func failed(err error) (dataframe.DataFrame, error) {
	return dataframe.DataFrame{Err: err}, err
}
