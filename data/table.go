package data

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"golang.org/x/text/unicode/norm"
)

// A table reads chosen rows of a frame, and names the row and the column of
// any fault that it meets.
type table struct {
	frame    dataframe.DataFrame
	names    []string
	fileRows []float64 // of the whole frame; nil if it did not come from Read
	rows     []int     // the chosen rows, as indices into the frame
}

func newTable(frame dataframe.DataFrame) (table, error) {
	if frame.Err != nil {
		return table{}, frame.Err
	}
	if frame.Nrow() == 0 {
		return table{}, errors.New("the table has no rows")
	}
	t := table{frame: frame, names: frame.Names(), rows: make([]int, frame.Nrow())}
	for i := range t.rows {
		t.rows[i] = i
	}
	if i := slices.Index(t.names, RowColumn); i >= 0 {
		t.names, t.fileRows = slices.Delete(t.names, i, i+1), frame.Col(RowColumn).Float()
	}
	return t, nil
}

// rowNumber returns the number by which the user knows chosen row i.
func (t table) rowNumber(i int) int {
	if t.fileRows == nil {
		return t.rows[i] + 1
	}
	return int(t.fileRows[t.rows[i]])
}

// fault describes a problem in chosen row i.
func (t table) fault(i int, column, format string, args ...any) error {
	return fmt.Errorf("row %d, column %q: %s", t.rowNumber(i), column, fmt.Sprintf(format, args...))
}

// fold removes what people do not count as a difference between two names.
func fold(name string) string {
	words := strings.FieldsFunc(trim(name), func(r rune) bool { return r == '_' || unicode.IsSpace(r) })
	return strings.ToLower(norm.NFC.String(strings.Join(words, " ")))
}

// matching returns the columns that name may stand for.
func (t table) matching(name string) []string {
	if slices.Contains(t.names, name) {
		return []string{name}
	}
	return slices.DeleteFunc(slices.Clone(t.names), func(n string) bool { return fold(strings.TrimPrefix(n, "#")) != fold(strings.TrimPrefix(name, "#")) })
}

func (t table) column(name string) (series.Series, error) {
	switch found := t.matching(name); {
	case len(found) == 1:
		return t.frame.Col(found[0]), nil
	case len(found) > 1:
		return series.Series{}, fmt.Errorf("column %q could be any of %s: spell it exactly", name, quoteAll(found))
	case slices.Contains(t.names, name+"_0") && slices.Contains(t.names, name+"_1"): // gota's names for twins.
		return series.Series{}, fmt.Errorf("several columns are named %q: ask for the first as %q, or the second as %q", name, name+"_0", name+"_1")
	}
	message := fmt.Sprintf("there is no column %q: the columns are %s", name, quoteAll(t.names))
	if slices.ContainsFunc(t.names, isGarbled) && strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) {
		message += "; to read them all, " + encodingRemedy
	}
	return series.Series{}, errors.New(message)
}

func isGarbled(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }

// quoteAll lists items for a message.
func quoteAll(items []string) string {
	const most = 60
	var quoted []string
	for _, item := range items[:min(len(items), most)] {
		quoted = append(quoted, quote(item))
	}
	if len(items) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(quoted, ", ")
}

// quote shows a cell in a message.
func quote(cell string) string {
	const most = 80
	if utf8.RuneCountInString(cell) > most {
		return fmt.Sprintf("%.*q…", most, cell)
	}
	return strconv.Quote(cell)
}

// text returns a cell as text, a number at full precision.
func text(cell series.Element) string {
	switch {
	case cell.IsNA():
		return "NA"
	case cell.Type() == series.Float:
		return formatNumber(cell.Float())
	}
	return cell.String()
}

// formatNumber returns the shortest text that reads back as x.
func formatNumber(x float64) string {
	if size := math.Abs(x); 1e-4 <= size && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// labels returns the chosen cells of a column as text.
func (t table) labels(name string) ([]string, error) {
	column, err := t.column(name)
	if err != nil {
		return nil, err
	}
	labels := make([]string, len(t.rows))
	for i, r := range t.rows {
		labels[i] = norm.NFC.String(trim(text(column.Elem(r))))
	}
	return labels, nil
}

// numbers returns the chosen cells of a column, with NaN for the missing.
func (t table) numbers(name string) ([]float64, error) {
	column, err := t.column(name)
	if err != nil {
		return nil, err
	}
	if column.Type() == series.String {
		return t.parseNumbers(name, column.Records())
	}
	values := make([]float64, len(t.rows))
	for i, r := range t.rows {
		if values[i] = column.Elem(r).Float(); math.IsInf(values[i], 0) {
			return nil, t.fault(i, name, "it is infinite: correct it, or mark it as missing")
		}
	}
	return values, nil
}

// parseNumbers reads the chosen cells of a text column, or says why it is text.
func (t table) parseNumbers(name string, cells []string) ([]float64, error) {
	for i, cell := range cells {
		cells[i] = trim(cell)
	}
	decimal := marksOf(cells, true).decimal()
	values := make([]float64, len(t.rows))
	var doubt error
	for i, r := range t.rows {
		cell := cells[r]
		x, point := parseNumber(cell, '.')
		y, comma := parseNumber(cell, ',')
		switch {
		case isMissing(cell):
			values[i] = math.NaN()
		case !point && !comma:
			return nil, t.fault(i, name, "%s is not a number: correct it, empty the cell if the value is missing, or remove the row", quote(cell))
		case decimal == 0 && x != y:
			if doubt == nil {
				doubt = t.fault(i, name, "%s could be %s or %s: give the decimal mark, as in --decimal point or --decimal comma (Format.Decimal in Go)",
					quote(cell), formatNumber(x), formatNumber(y))
			}
		case decimal == ',' && comma:
			values[i] = y
		case decimal != ',' && point:
			values[i] = x
		default:
			return nil, t.fault(i, name, "%s does not use the decimal mark %q, as other rows do: use one mark throughout", quote(cell), decimal)
		}
	}
	return values, doubt
}

// Numbers returns the named columns of a frame as plain numbers, one slice for
// each row, with NaN for missing values. Unlike gota's Float, it reports a cell
// that is not a number.
func Numbers(frame dataframe.DataFrame, columns ...string) ([][]float64, error) {
	t, err := newTable(frame)
	if err != nil {
		return nil, err
	}
	rows := make([][]float64, len(t.rows))
	for i := range rows {
		rows[i] = make([]float64, len(columns))
	}
	for j, name := range columns {
		values, err := t.numbers(name)
		if err != nil {
			return nil, err
		}
		for i, x := range values {
			rows[i][j] = x
		}
	}
	return rows, nil
}

func (t table) isNumeric(name string) bool {
	column, err := t.column(name)
	return err == nil && column.Type() != series.String
}
