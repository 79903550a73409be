package data

import (
	"math"
	"strconv"
	"strings"

	"github.com/go-gota/gota/series"
)

// isMissing reports whether a cell of a number column stands for no value.
func isMissing(cell string) bool {
	if len(cell) > len("<missing>") || cell != "" && isDigit(cell[0]) {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "null", "none", "nd", "n.d.", "missing", `\n`, ".", "-", "--", "–", "—", "?":
		return true
	}
	return false
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func isNumber(cell string) bool {
	_, point := parseNumber(cell, '.')
	_, comma := parseNumber(cell, ',')
	return point || comma
}

// parseNumber reads a finite number with the given decimal mark. The other
// mark, a space or an apostrophe may group its thousands.
func parseNumber(cell string, decimal rune) (float64, bool) {
	if allDigits(cell) {
		x, err := strconv.ParseFloat(cell, 64)
		return x, err == nil
	}
	sign := 1.0
	for _, prefix := range []string{"-", "−", "–", "+"} {
		if rest, ok := strings.CutPrefix(cell, prefix); ok {
			if cell = rest; prefix != "+" {
				sign = -1
			}
			break
		}
	}
	if cell == "" || !isDigit(cell[0]) && rune(cell[0]) != decimal {
		return 0, false
	}
	end := strings.IndexFunc(cell, func(r rune) bool { return r == decimal || r == 'e' || r == 'E' })
	if end < 0 {
		end = len(cell)
	}
	whole, rest := cell[:end], cell[end:]
	if !allDigits(whole) {
		var ok bool
		if whole, ok = ungroup(whole); !ok {
			return 0, false
		}
		cell = whole + rest
	}
	if strings.ContainsRune(rest, '_') { // Go's own grouping mark.
		return 0, false
	}
	if decimal == ',' {
		if strings.ContainsRune(rest, '.') {
			return 0, false
		}
		cell = strings.Replace(cell, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(cell, 64)
	return sign * x, err == nil
}

func allDigits(s string) bool {
	for i := range len(s) {
		if !isDigit(s[i]) {
			return false
		}
	}
	return true
}

// ungroup takes the marks out of a whole number such as 1,234,567.
func ungroup(whole string) (string, bool) {
	for _, mark := range []string{",", ".", " ", "\u00a0", "\u202f", "\u2009", "'", "’"} {
		first, rest, found := strings.Cut(whole, mark)
		if !found {
			continue
		}
		if len(first) > 3 || first[0] == '0' || !allDigits(first) {
			return "", false
		}
		for group := range strings.SplitSeq(rest, mark) {
			if len(group) != 3 || !allDigits(group) {
				return "", false
			}
		}
		return strings.ReplaceAll(whole, mark, ""), true
	}
	return "", false
}

// marks is what a column's cells say about its decimal mark.
type marks struct {
	point, comma             int  // cells that can be read with that mark only
	eitherPoint, eitherComma bool // a cell such as 1.234 or 1,234, which can be read with both
	numbers, bare            int  // all the numbers, and those of digits alone
	text                     bool // a cell that is neither a number nor missing
}

// marksOf surveys cells. It stops at the first text unless told to go on.
func marksOf(cells []string, pastText bool) marks {
	var m marks
	for _, cell := range cells {
		if isMissing(cell) {
			continue
		}
		if allDigits(cell) {
			m.numbers, m.bare = m.numbers+1, m.bare+1
			continue
		}
		x, point := parseNumber(cell, '.')
		y, comma := parseNumber(cell, ',')
		switch {
		case !point && !comma:
			if m.text = true; !pastText {
				return m
			}
			continue
		case !comma:
			m.point++
		case !point:
			m.comma++
		case x != y && strings.Contains(cell, "."):
			m.eitherPoint = true
		case x != y:
			m.eitherComma = true
		}
		m.numbers++
	}
	return m
}

// decimal returns the mark that most of the column's telling cells use, or 0 if
// the mark matters and no cell tells.
func (m marks) decimal() rune {
	switch {
	case m.comma > m.point:
		return ','
	case m.point == 0 && (m.eitherPoint || m.eitherComma):
		return 0
	}
	return '.'
}

// decimalAmong settles a doubtful column by the marks of the other columns and
// the separator, or returns 0. They may show that a mark is decimal, but are
// never trusted to multiply a number by a thousand.
func (m marks) decimalAmong(points, commas bool, separator rune) rune {
	switch {
	case m.eitherPoint && m.eitherComma:
	case m.eitherPoint && (separator == 0 || !commas && (points || separator != ';' || m.bare == 0)):
		return '.'
	case m.eitherComma && !points && (commas || separator == ';' && m.bare == 0):
		return ','
	}
	return 0
}

// A textColumn is a column of a file, before it has a type.
type textColumn struct {
	name  string
	cells []string
}

// typeColumns makes numeric each column that holds only numbers whose reading
// is beyond doubt. Series explains the others, if they are used.
func typeColumns(columns []textColumn, separator, given rune) []series.Series {
	survey := make([]marks, len(columns))
	points, commas := false, false
	for i, c := range columns {
		if survey[i] = marksOf(c.cells, false); !survey[i].text {
			points, commas = points || survey[i].point > 0, commas || survey[i].comma > 0
		}
	}
	typed := make([]series.Series, len(columns))
	for i, c := range columns {
		m := survey[i]
		decimal := m.decimal()
		if given != 0 && (separator != 0 || decimal == 0 && m.eitherComma) { // A workbook stores numbers with a point.
			decimal = given
		} else if decimal == 0 {
			decimal = m.decimalAmong(points, commas, separator)
		}
		var ok bool
		if decimal != 0 && !m.text && m.numbers > 0 && !holdsCodes(c.cells, decimal) {
			typed[i], ok = c.numeric(decimal)
		}
		if !ok {
			typed[i] = series.New(c.cells, series.String, c.name)
		}
	}
	return typed
}

// holdsCodes reports whether numbers would lose what tells cells apart, as with
// tags 007 and 7, or plots 1.1 and 1.10.
func holdsCodes(cells []string, decimal rune) bool {
	const exactDigits = 15
	short := map[string]bool{}
	var padded []string
	for _, cell := range cells {
		mark := strings.IndexRune(cell, decimal)
		switch {
		case mark < 0 && len(cell) > 1 && allDigits(cell) && (cell[0] == '0' || len(cell) > exactDigits):
			return true
		case mark >= 0 && mark == len(cell)-2:
			short[cell] = true
		case mark >= 0 && mark == len(cell)-3 && cell[mark+1] != '0' && cell[mark+2] == '0':
			padded = append(padded, cell[:mark+2])
		}
	}
	return count(padded, func(cell string) bool { return short[cell] }) > 0
}

// numeric returns the column as integers if it can, since gota prints a float
// year as 1987.000000, and otherwise as floats.
func (c textColumn) numeric(decimal rune) (series.Series, bool) {
	values := make([]float64, len(c.cells))
	for i, cell := range c.cells {
		values[i] = math.NaN()
		if !isMissing(cell) {
			var ok bool
			if values[i], ok = parseNumber(cell, decimal); !ok {
				return series.Series{}, false
			}
		}
	}
	return numericSeries(c.name, values), true
}

func numericSeries(name string, values []float64) series.Series {
	const exactIntegers = 1 << 53
	for _, x := range values {
		if !math.IsNaN(x) && (x != math.Trunc(x) || math.Abs(x) > exactIntegers) {
			return series.New(values, series.Float, name)
		}
	}
	return series.New(values, series.Int, name)
}
