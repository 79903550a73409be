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

// Read reads a table from a file of delimited text or an xlsx workbook.
//
// It finds the separator and the header, and leaves out titles, comments and
// empty rows and columns. A column whose cells are all numbers or missing holds
// floats, since gota would truncate what is added to a column of integers, or
// compared with it. Any other stays text, as written but for outer spaces.
func Read(path string, format Format) (dataframe.DataFrame, error) {
	c, err := readFile(path, format)
	if err != nil {
		return failed(err)
	}
	return c.frame, nil
}

// Parse is [Read] for a table that is not in a file.
func Parse(r io.Reader, format Format) (dataframe.DataFrame, error) {
	c, err := parse(r, 0, format)
	if err != nil {
		return failed(err)
	}
	return c.frame, nil
}

func readFile(path string, format Format) (c contents, err error) {
	defer func() {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		if err != nil {
			err = fmt.Errorf("cannot read %s: %w", path, err)
		}
	}()
	file, err := os.Open(path)
	if err != nil {
		return c, err
	}
	defer file.Close() //nolint:errcheck // Nothing was written.
	info, err := file.Stat()
	if err != nil {
		return c, err
	}
	if info.Size() > maxFileBytes {
		return c, errTooLarge
	}
	return parse(file, info.Size(), format)
}

func parse(r io.Reader, likelySize int64, format Format) (contents, error) {
	if r == nil {
		return contents{}, errors.New("there is nothing to read: the reader is nil")
	}
	if d := format.Decimal; d != 0 && d != '.' && d != ',' {
		return contents{}, fmt.Errorf("the decimal mark is %q: give '.' or ','", d)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, likelySize+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return contents{}, err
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
		return contents{}, err
	}
	return cells.contents(format)
}

// failed returns err in both of the places where a user of gota may look.
func failed(err error) (dataframe.DataFrame, error) {
	return dataframe.DataFrame{Err: err}, err
}
