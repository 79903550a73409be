package data

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// workbook returns the clean table as a spreadsheet user would lay it out: under
// a title, away from the corner, and shown rounded. Its times have a style.
func workbook(t testing.TB, timeOf func(year int) any, timeStyle excelize.Style, change func(*excelize.File) error) string {
	t.Helper()
	book := excelize.NewFile()
	const sheet, thousandsNoDecimals = "Sheet1", 3
	rounded, err1 := book.NewStyle(&excelize.Style{NumFmt: thousandsNoDecimals})
	styled, err2 := book.NewStyle(&timeStyle)
	err := errors.Join(err1, err2, book.SetCellValue(sheet, "A1", "Trout of Mack Creek"), book.MergeCell(sheet, "A1", "D1"),
		book.SetSheetRow(sheet, "B3", &[]any{"Year ", "Count", "Mass"}))
	for i, row := range [][]any{{12, 10.5}, {1530, 11.25}, {"#N/A", nil}, {0, 9.75}, {"31", -0.5}, {44, 12}, {40, 12.5}} {
		err = errors.Join(err, book.SetSheetRow(sheet, fmt.Sprint("B", 4+i), &[]any{timeOf(2011 + i), row[0], row[1]}))
	}
	err = errors.Join(err, book.SetCellStyle(sheet, "B4", "B10", styled), book.SetCellStyle(sheet, "C4", "D10", rounded))
	if change != nil {
		err = errors.Join(err, change(book))
	}
	var file bytes.Buffer
	if err := errors.Join(err, book.Write(&file), book.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func asYear(year int) any { return year }
func asDate(year int) any { return time.Date(year, time.June, year-2010, 0, 0, 0, 0, time.UTC) }

func TestWorkbookGivesTheCleanSeries(t *testing.T) {
	expectClean(t, mustLoad(t, workbook(t, asYear, excelize.Style{}, nil), Format{}, cleanColumns))
	for _, builtIn := range []int{14, 15, 16, 17, 22} {
		expectClean(t, mustLoad(t, workbook(t, asDate, excelize.Style{NumFmt: builtIn}, nil), Format{}, cleanColumns))
	}
	for _, custom := range []string{"dd.mm.yyyy", "yyyy", `yyyy\-mm\-dd\ hh:mm:ss`, "mm/dd/yy", "dd/mm", "[$-407]d. mmmm yyyy", `yyyy"年"m"月"d"日"`} {
		t.Run(custom, func(t *testing.T) {
			expectClean(t, mustLoad(t, workbook(t, asDate, excelize.Style{CustomNumFmt: &custom}, nil), Format{}, cleanColumns))
		})
	}
	for _, custom := range []string{"0.00", `0" AD"`, "0.0E+00", "# ?/?", "0%", `_(* #,##0_)`} {
		t.Run(custom, func(t *testing.T) {
			expectClean(t, mustLoad(t, workbook(t, asYear, excelize.Style{CustomNumFmt: &custom}, nil), Format{}, cleanColumns))
		})
	}
}

func TestSheets(t *testing.T) {
	withSheet := func(row ...any) string {
		return workbook(t, asYear, excelize.Style{}, func(book *excelize.File) error {
			_, err := book.NewSheet("Other")
			return errors.Join(err, book.SetSheetRow("Other", "A1", &row), book.MoveSheet("Other", "Sheet1"))
		})
	}
	expectClean(t, mustLoad(t, withSheet("Read me first"), Format{}, cleanColumns))
	two := withSheet(2011, 5)
	expectClean(t, mustLoad(t, two, Format{Sheet: "sheet1"}, cleanColumns))
	_, err := load(two, Format{}, cleanColumns)
	expectError(t, err, `"Other", "Sheet1"`, "--sheet")
	_, err = load(two, Format{Sheet: "Data"}, cleanColumns)
	expectError(t, err, `no sheet "Data"`, `"Other", "Sheet1"`)
	_, err = load(clean, Format{Sheet: "Data"}, cleanColumns)
	expectError(t, err, "not an xlsx workbook")
}

func TestWorkbookFaults(t *testing.T) {
	file := workbook(t, asYear, excelize.Style{}, func(book *excelize.File) error { return book.SetCellValue("Sheet1", "C8", "12a") })
	_, err := load(file, Format{}, cleanColumns)
	expectError(t, err, "row 8", `"count"`, `"12a"`)
	_, err = load(file[:len(file)/2], Format{}, cleanColumns)
	expectError(t, err, "damaged")

	// A program that writes formulas leaves their values to the next spreadsheet that opens the file.
	file = workbook(t, asYear, excelize.Style{}, func(book *excelize.File) error {
		return errors.Join(book.SetCellValue("Sheet1", "D5", nil), book.SetCellFormula("Sheet1", "D5", "45/4"))
	})
	s := mustLoad(t, file, Format{}, cleanColumns)
	expect(t, s.Traits[0].Mean[:2], "[10.5 11.25]")
}

// FuzzSheet changes a sheet's XML, since a changed archive only fails its checksum.
func FuzzSheet(f *testing.F) {
	const sheet = "xl/worksheets/sheet1.xml"
	file := workbook(f, asDate, excelize.Style{NumFmt: 14}, nil)
	archive, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	if err != nil {
		f.Fatal(err)
	}
	part, err := archive.Open(sheet)
	if err != nil {
		f.Fatal(err)
	}
	xml, _ := io.ReadAll(part)
	f.Add(xml)
	f.Fuzz(func(t *testing.T, xml []byte) {
		var changed bytes.Buffer
		out := zip.NewWriter(&changed)
		part, err := out.CreateHeader(&zip.FileHeader{Name: sheet})
		if err == nil {
			_, err = part.Write(xml)
		}
		for _, part := range archive.File {
			if part.Name != sheet {
				err = errors.Join(err, out.Copy(part))
			}
		}
		if err := errors.Join(err, out.Close()); err != nil {
			t.Fatal(err)
		}
		if s, err := load(changed.String(), Format{}, cleanColumns); err == nil && len(s.Time) == 0 {
			t.Error("an empty series came with no error")
		}
	})
}
