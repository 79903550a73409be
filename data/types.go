package data

import (
	"math"
	"strconv"
	"strings"

	"github.com/go-gota/gota/series"
)

// marks is what a column's cells say about its decimal mark.
type marks struct {
	point, comma             int  // cells that can be read with that mark only
	eitherPoint, eitherComma bool // a cell such as 1.234 or 1,234, which can be read with both
	padded                   bool // such a cell that ends in 0
	bare                     int  // cells of digits alone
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
			m.bare++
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
			m.eitherPoint, m.padded = true, m.padded || strings.HasSuffix(cell, "0")
		case x != y:
			m.eitherComma = true
		}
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
	case m.padded && m.bare > 0 && separator == ';': // Whoever writes 1.5 as 1.500 writes 12 as 12.000.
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
	// The years of a wide table hold one quantity, so 980 in one casts doubt on 1.400 in the next.
	stems, bare := make([]string, len(columns)), map[string]int{}
	for i, c := range columns {
		if stems[i] = c.name; survey[i].text {
			continue
		} else if stem, when := timeInName(c.name); when != "" {
			stems[i] = stem + " by year"
		}
		bare[stems[i]] += survey[i].bare
	}
	typed := make([]series.Series, len(columns))
	for i, c := range columns {
		m := survey[i]
		m.bare = bare[stems[i]]
		decimal := m.decimal()
		if given != 0 && (separator != 0 || decimal == 0 && m.eitherComma) { // A workbook stores numbers with a point.
			decimal = given
		} else if decimal == 0 {
			decimal = m.decimalAmong(points, commas, separator)
		}
		var ok bool
		if decimal != 0 && !m.text && !holdsCodes(c.cells, decimal) {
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
	for _, cell := range cells {
		if len(cell) > 1 && allDigits(cell) && (cell[0] == '0' || len(cell) > exactDigits) {
			return true
		}
	}
	return numbersParts(cells, decimal)
}

// numbersParts tells plots 1.1 and 1.10 from masses 18.5 and 18.50. What follows
// the mark must count from 1 in every cell, and a block must have about as many
// parts as the longer spelling implies.
func numbersParts(cells []string, decimal rune) bool {
	const anyBlockMayHave = 20
	blocks := map[string]map[string]bool{}
	for _, cell := range cells {
		if isMissing(cell) {
			continue
		}
		block, part, _ := strings.Cut(cell, string(decimal))
		if part == "" || part[0] == '0' || len(part) > len("100") || !allDigits(block) || !allDigits(part) {
			return false
		}
		if blocks[block] == nil {
			blocks[block] = map[string]bool{}
		}
		blocks[block][part] = true
	}
	for _, parts := range blocks {
		for part := range parts {
			if n, _ := strconv.Atoi(part + "0"); parts[part+"0"] && n <= max(anyBlockMayHave, 2*len(parts)) {
				return true
			}
		}
	}
	return false
}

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
	return series.New(values, series.Float, name)
}
