package data

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// readWorkbook returns the cells of the named sheet, or of the only sheet in use.
func readWorkbook(content []byte, format Format) (g grid, err error) {
	const remedy = "it is not an xlsx workbook, or is damaged (%v): save it again as xlsx or CSV"
	defer func() {
		if fault := recover(); fault != nil { // excelize trusts the indices in a file.
			err = fmt.Errorf(remedy, fault)
		}
	}()
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return g, fmt.Errorf(remedy, err)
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
		UnzipSizeLimit: maxUnpackedBytes, UnzipXMLSizeLimit: maxUnpackedBytes, // No temporary files.
		ShortDatePattern: "yyyy-mm-dd",
	})
	if err != nil {
		return g, fmt.Errorf(remedy, err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()
	if book.SheetCount == 0 {
		return g, fmt.Errorf(remedy, "it has no sheet")
	}
	sheet, err := chooseSheet(book, format.Sheet)
	if err != nil {
		return g, err
	}
	return readSheet(book, sheet, format.MaxRows)
}

func chooseSheet(book *excelize.File, wanted string) (string, error) {
	sheets := book.GetSheetList()
	if wanted != "" {
		for _, name := range sheets {
			if fold(name) == fold(wanted) {
				return name, nil
			}
		}
		return "", fmt.Errorf("it has no sheet %q: its sheets are %s", wanted, quoteAll(sheets))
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
	return "", fmt.Errorf("it has several sheets, %s: choose one with --sheet (Format.Sheet in Go)", quoteAll(used))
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

// readSheet takes numbers as they are stored, whatever rounding is shown. Only
// a cell's shown form tells that its number is a date, so it reads both.
func readSheet(book *excelize.File, sheet string, rowLimit int) (grid, error) {
	g := grid{rowLimit: rowLimit}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return g, err
	}
	from1904 := properties.Date1904 != nil && *properties.Date1904
	storedRows, err := book.Rows(sheet)
	if err != nil {
		return g, err
	}
	shownRows, err := book.Rows(sheet)
	if err != nil {
		return g, err
	}
	for number := 1; storedRows.Next() && shownRows.Next(); number++ {
		cells, err := storedRows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return g, err
		}
		shown, err := shownRows.Columns()
		if err != nil {
			return g, err
		}
		for i := range min(len(cells), len(shown)) {
			if cells[i] != shown[i] {
				cells[i] = dateOrStored(cells[i], shown[i], from1904)
			}
		}
		if err := g.add(number, cells); err != nil {
			return g, err
		}
	}
	return g, storedRows.Error()
}

// dateOrStored returns an ISO date if the cell is shown as one, and otherwise
// what it stores.
func dateOrStored(stored, shown string, from1904 bool) string {
	if shown == "TRUE" || shown == "FALSE" {
		return shown
	}
	serial, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	date, err := excelize.ExcelDateToTime(serial, from1904)
	if err != nil {
		return stored
	}
	hasYear := strings.Contains(shown, date.Format("2006")) && !strings.Contains(stored, date.Format("2006")) && date.Year() > 1910 &&
		(len(shown) == len("2006") || !isNumber(shown))
	if isDate(shown) || hasYear || strings.Contains(shown, date.Format("Jan")) ||
		slices.ContainsFunc([]string{"2/1", "1/2", "02/01", "01/02"}, func(layout string) bool { return shown == date.Format(layout) }) {
		return date.Format(time.DateOnly)
	}
	return stored
}
