package lex

import (
	"strings"
)

// Marks is what a column's cells say about its decimal mark.
type Marks struct {
	Point, Comma             int  // cells that can be read with that mark only
	eitherPoint, EitherComma bool // a cell such as 1.234 or 1,234, which can be read with both
	padded                   bool // such a cell that ends in 0
	Bare                     int  // cells of digits alone
	Text                     bool // a cell that is neither a number nor missing
}

// MarksOf surveys cells. It stops at the first text unless told to go on.
func MarksOf(cells []string, pastText bool) Marks {
	var m Marks
	for _, cell := range cells {
		if IsMissing(cell) {
			continue
		}
		if AllDigits(cell) {
			m.Bare++
			continue
		}
		x, point := ParseNumber(cell, '.')
		y, comma := ParseNumber(cell, ',')
		switch {
		case !point && !comma:
			if m.Text = true; !pastText {
				return m
			}
			continue
		case !comma:
			m.Point++
		case !point:
			m.Comma++
		case x != y && strings.Contains(cell, "."):
			m.eitherPoint, m.padded = true, m.padded || strings.HasSuffix(cell, "0")
		case x != y:
			m.EitherComma = true
		}
	}
	return m
}

// Decimal returns the mark that most of the column's telling cells use, or 0 if
// the mark matters and no cell tells.
func (m Marks) Decimal() rune {
	switch {
	case m.Comma > m.Point:
		return ','
	case m.Point == 0 && (m.eitherPoint || m.EitherComma):
		return 0
	}
	return '.'
}

// DecimalAmong settles a doubtful column by the marks of the other columns and
// the separator, or returns 0. They may show that a mark is decimal, but are
// never trusted to multiply a number by a thousand.
func (m Marks) DecimalAmong(points, commas bool, separator rune) rune {
	switch {
	case m.eitherPoint && m.EitherComma:
	case m.padded && m.Bare > 0 && separator == ';': // Whoever writes 1.5 as 1.500 writes 12 as 12.000.
	case m.eitherPoint && (separator == 0 || !commas && (points || separator != ';' || m.Bare == 0)):
		return '.'
	case m.EitherComma && !points && (commas || separator == ';' && m.Bare == 0):
		return ','
	}
	return 0
}
