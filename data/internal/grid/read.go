// Package grid turns the bytes of delimited text or a workbook into rows of cells,
// finds the table among them, and gives each column its type.
package grid

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Read finds the table in a file of delimited text or an xlsx workbook.
func Read(path string, format Options) (c Contents, err error) {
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
	return Parse(file, info.Size(), format)
}

// Parse is readFile for a stream. Its likely size may be 0.
func Parse(r io.Reader, likelySize int64, format Options) (Contents, error) {
	if r == nil {
		return Contents{}, errors.New("there is nothing to read: the reader is nil")
	}
	if d := format.Decimal; d != 0 && d != '.' && d != ',' {
		return Contents{}, fmt.Errorf("the decimal mark is %q: give '.' or ','", d)
	}
	buffer := bytes.NewBuffer(make([]byte, 0, likelySize+bytes.MinRead))
	_, err := buffer.ReadFrom(io.LimitReader(r, maxFileBytes+1))
	if err != nil {
		return Contents{}, err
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
		return Contents{}, err
	}
	return cells.contents(format)
}

// PlainCSV is parse for UTF-8 with commas and decimal points. A program that
// calls nothing else links neither the encodings nor the xlsx reader.
func PlainCSV(text []byte) (Contents, error) {
	cells, err := split(text, ',', Options{})
	if err != nil {
		return Contents{}, err
	}
	return cells.contents(Options{Decimal: '.'})
}
