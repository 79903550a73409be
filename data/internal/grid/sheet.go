package grid

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
	"github.com/xuri/nfp"

	"github.com/darwinlab/darwinlab/data/internal/lex"
)

// A sheet is the stored values of a worksheet, by row and then column, from 0.
//
// excelize's row iterator is lean, but gives neither styles, formulas nor merged
// ranges, and takes broken XML for the end of the sheet. So it reads the values
// and checks the limits, and then excelize's model of the sheet gives the rest.
type sheet struct {
	book  *excelize.File
	name  string
	cells [][]string
	width int
}

func damaged(cause any) error {
	return fmt.Errorf("it is not an xlsx workbook, or is damaged (%v): save it again as xlsx or CSV", cause)
}

// readSheet takes numbers as they are stored, whatever rounding is shown.
func readSheet(book *excelize.File, name string, rowLimit int) (grid, error) {
	s := sheet{book: book, name: name}
	g := grid{rowLimit: rowLimit}
	if err := s.readValues(rowLimit); err != nil {
		return g, err
	}
	merged, err := s.unmerge()
	if err != nil {
		return g, err
	}
	if err := errors.Join(s.computeFormulas(), s.applyTypes()); err != nil {
		return g, damaged(err)
	}
	for _, area := range merged {
		if err := s.fillDown(area); err != nil {
			return g, err
		}
	}
	for i, cells := range s.cells {
		if err := g.add(i+1, cells, false); err != nil {
			return g, err
		}
	}
	return g, nil
}

func (s *sheet) readValues(rowLimit int) error {
	rows, err := s.book.Rows(s.name)
	if err != nil {
		return damaged(err)
	}
	for filled := 0; rows.Next(); {
		cells, err := rows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return damaged(err)
		}
		if s.cells = append(s.cells, cells); len(cells) > 0 {
			filled, s.width = filled+1, max(s.width, len(cells))
		}
		if err := checkSize(filled, s.width, rowLimit); err != nil {
			return err
		}
	}
	return rows.Error()
}

func cellName(i, j int) string {
	name, _ := excelize.CoordinatesToCellName(j+1, i+1) // The limits keep both within a sheet.
	return name
}

// maxMerged limits the merged ranges, since excelize compares every pair of them.
const maxMerged = 30_000

// unmerge returns the merged ranges, and removes them from the model, which
// would search them for every cell that is asked about.
func (s *sheet) unmerge() ([]excelize.MergeCell, error) {
	for _, part := range s.book.Pkg.Range {
		if xml, _ := part.([]byte); bytes.Count(xml, []byte("mergeCell ")) > maxMerged {
			return nil, fmt.Errorf("it has more than the limit of %d merged ranges: unmerge the cells, and fill them in", maxMerged)
		}
	}
	merged, err := s.book.GetMergeCells(s.name, true)
	if err == nil {
		err = s.book.UnmergeCell(s.name, "A1", cellName(excelize.TotalRows-1, excelize.MaxColumns-1))
	}
	if err != nil {
		return nil, damaged(err)
	}
	return merged, nil
}

// fillDown gives a merged cell's value to every row that it spans. It stays in
// its first column, so that a title across the sheet remains one cell.
func (s *sheet) fillDown(area excelize.MergeCell) error {
	column, top, err1 := excelize.CellNameToCoordinates(area.GetStartAxis())
	_, bottom, err2 := excelize.CellNameToCoordinates(area.GetEndAxis())
	if err := errors.Join(err1, err2); err != nil {
		return damaged(err)
	}
	if top > len(s.cells) || column > len(s.cells[top-1]) || s.cells[top-1][column-1] == "" {
		return nil
	}
	if bottom > len(s.cells)+headerRows || bottom*column > maxCells {
		return fmt.Errorf("the merged cells %s reach past the table, or past the limit of %d cells: unmerge them", area[0], maxCells)
	}
	s.cells = append(s.cells, make([][]string, max(0, bottom-len(s.cells)))...)
	for i := top; i < bottom; i++ {
		s.cells[i] = append(s.cells[i], make([]string, max(0, column-len(s.cells[i])))...)
		s.cells[i][column-1] = s.cells[top-1][column-1]
	}
	return nil
}

// computeFormulas computes the formulas that were stored as 0 or as nothing, as
// programs that write formulas leave them for the next spreadsheet to compute.
func (s *sheet) computeFormulas() error {
	properties, err := s.book.GetCalcProps()
	if err != nil {
		return err
	}
	stale := properties.FullCalcOnLoad != nil && *properties.FullCalcOnLoad
	budget := 2000 // A formula may span the sheet, so computing them all would take quadratic time.
	for j := range s.width {
		var blank, filled []int
		for i, cells := range s.cells {
			switch {
			case j >= len(cells):
			case cells[j] == "" || cells[j] == "0":
				blank = append(blank, i)
			default:
				filled = append(filled, i)
			}
		}
		hasFormula := func(i int) bool {
			formula, _ := s.book.GetCellFormula(s.name, cellName(i, j)) // The model has been read already.
			return formula != ""
		}
		if len(blank) == 0 || !stale && slices.ContainsFunc(filled, hasFormula) {
			continue // Whatever saved this column did compute it.
		}
		for _, i := range blank {
			if !hasFormula(i) {
				continue
			}
			s.cells[i][j] = lex.Uncomputed + cellName(i, j)
			if budget--; budget < 0 {
				continue
			}
			if value, err := s.book.CalcCellValue(s.name, cellName(i, j), excelize.Options{RawCellValue: true}); err == nil {
				s.cells[i][j] = value
			}
		}
	}
	return nil
}

// applyTypes writes out the dates and truth values, which are stored as numbers.
func (s *sheet) applyTypes() error {
	properties, err := s.book.GetWorkbookProps()
	for j := 0; j < s.width && err == nil; j++ {
		var numeric []int
		for i := 0; i < len(s.cells) && err == nil; i++ {
			switch cells := s.cells[i]; {
			case j >= len(cells):
			case cells[j] == "":
				_, err = s.book.GetCellValue(s.name, cellName(i, j)) // The iterator passes over a lost string.
			case cells[j] == "0" || cells[j] == "1":
				var kind excelize.CellType
				if kind, err = s.book.GetCellType(s.name, cellName(i, j)); kind == excelize.CellTypeBool {
					cells[j] = strings.ToUpper(strconv.FormatBool(cells[j] == "1"))
				}
			case s.number(i, j) > 1:
				numeric = append(numeric, i)
			}
		}
		s.writeDates(j, numeric, properties.Date1904 != nil && *properties.Date1904)
	}
	return err
}

func (s *sheet) number(i, j int) float64 {
	x, _ := strconv.ParseFloat(s.cells[i][j], 64)
	return x
}

// writeDates writes out the numbers in some rows of column j that are shown as dates.
// One such as 2011 is a year in a cell with the wrong style, unless the column has
// other dates from around 1905, when that day fell.
func (s *sheet) writeDates(j int, rows []int, from1904 bool) {
	const day1920 = 7306
	dateStyles := map[int]bool{}
	rows = slices.DeleteFunc(rows, func(i int) bool {
		style, _ := s.book.GetCellStyle(s.name, cellName(i, j)) // The model has been read already.
		if _, known := dateStyles[style]; !known {
			dateStyles[style] = s.showsDate(style)
		}
		return !dateStyles[style]
	})
	early := slices.ContainsFunc(rows, func(i int) bool { return s.number(i, j) < day1920 && !lex.IsYear(s.number(i, j)) })
	layout := time.DateOnly
	if slices.ContainsFunc(rows, func(i int) bool { return math.Mod(s.number(i, j), 1) > 0 }) {
		layout = time.DateTime
	}
	for _, i := range rows {
		x := s.number(i, j)
		if date, err := excelize.ExcelDateToTime(x, from1904); err == nil && (early || !lex.IsYear(x)) {
			s.cells[i][j] = date.Round(time.Second).Format(layout)
		}
	}
}

// showsDate reports whether a style shows a number as a date.
func (s *sheet) showsDate(index int) bool {
	style, err := s.book.GetStyle(index)
	if err != nil {
		return false
	}
	if style.CustomNumFmt == nil { // The built-in formats, of which those from 27 are Asian.
		id := style.NumFmt
		return 14 <= id && id <= 17 || id == 22 || 27 <= id && id <= 36 || 50 <= id && id <= 58 || 71 <= id && id <= 81
	}
	parser := nfp.NumberFormatParser()
	sections := parser.Parse(*style.CustomNumFmt)
	return len(sections) > 0 && slices.ContainsFunc(sections[0].Items, func(token nfp.Token) bool {
		return token.TType == nfp.TokenTypeDateTimes && strings.ContainsAny(token.TValue, "ydYD") || strings.HasPrefix(strings.ToLower(token.TValue), "mmm")
	})
}
