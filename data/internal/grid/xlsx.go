package grid

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"

	"github.com/xuri/excelize/v2"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// readWorkbook returns the cells of the named sheet, or of the only sheet in use.
func readWorkbook(content []byte, format Options) (g grid, err error) {
	defer func() {
		if fault := recover(); fault != nil { // excelize trusts the indices in a file.
			err = damaged(fault)
		}
	}()
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return g, damaged(err)
	}
	// excelize has such a limit too, but unpacks parts until it is reached.
	room := uint64(maxUnpackedBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return g, fmt.Errorf("it unpacks to more than the limit of %d MB: save the sheet that you need as CSV", maxUnpackedBytes>>20)
		}
		room -= part.UncompressedSize64
	}
	book, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{
		UnzipSizeLimit: maxUnpackedBytes, UnzipXMLSizeLimit: maxUnpackedBytes, // no temporary files.
	})
	if err != nil {
		return g, damaged(err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	if book.SheetCount == 0 {
		return g, damaged("it has no sheet")
	}
	name, err := chooseSheet(book, format.Sheet)
	if err != nil {
		return g, err
	}
	return readSheet(book, name, format.MaxRows)
}

func chooseSheet(book *excelize.File, wanted string) (string, error) {
	sheets := book.GetSheetList()
	if wanted != "" {
		for _, name := range sheets {
			if lex.Fold(name) == lex.Fold(wanted) {
				return name, nil
			}
		}
		return "", fmt.Errorf("it has no sheet %q: its sheets are %s", wanted, phrase.QuoteAll(sheets))
	}
	var used []string
	for _, name := range sheets {
		if visible, _ := book.GetSheetVisible(name); visible && holdsTable(book, name) {
			used = append(used, name)
		}
	}
	switch len(used) {
	case 0:
		return "", errors.New("none of its visible sheets holds a table")
	case 1:
		return used[0], nil
	}
	return "", fmt.Errorf("it has several sheets, %s: choose one with --sheet (Format.Sheet in Go)", phrase.QuoteAll(used))
}

// holdsTable reports whether a sheet has a number beside another cell, which
// a chart or a sheet of notes has not.
func holdsTable(book *excelize.File, sheet string) bool {
	rows, err := book.Rows(sheet)
	for err == nil && rows.Next() {
		var r row
		if r.cells, err = rows.Columns(excelize.Options{RawCellValue: true}); r.filled() > 1 && r.values() > 0 {
			return true
		}
	}
	return false
}
