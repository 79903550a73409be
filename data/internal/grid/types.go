package grid

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
)

// A textColumn is a column of a file, before it has a type.
type textColumn struct {
	name  string
	cells []string
}

// typeColumns makes numeric each column that holds only numbers whose reading
// is beyond doubt. Series explains the others, if they are used.
func typeColumns(columns []textColumn, separator, given rune) []series.Series {
	survey := make([]lex.Marks, len(columns))
	points, commas := false, false
	for i, c := range columns {
		if survey[i] = lex.MarksOf(c.cells, false); !survey[i].Text {
			points, commas = points || survey[i].Point > 0, commas || survey[i].Comma > 0
		}
	}
	// The years of a wide table hold one quantity, so 980 in one casts doubt on 1.400 in the next.
	stems, bare := make([]string, len(columns)), map[string]int{}
	for i, c := range columns {
		if stems[i] = c.name; survey[i].Text {
			continue
		} else if stem, when := calendar.TimeInName(c.name); when != "" {
			stems[i] = stem + " by year"
		}
		bare[stems[i]] += survey[i].Bare
	}
	typed := make([]series.Series, len(columns))
	for i, c := range columns {
		m := survey[i]
		m.Bare = bare[stems[i]]
		decimal := m.Decimal()
		if given != 0 && (separator != 0 || decimal == 0 && m.EitherComma) { // A workbook stores numbers with a point.
			decimal = given
		} else if decimal == 0 {
			decimal = m.DecimalAmong(points, commas, separator)
		}
		var ok bool
		if decimal != 0 && !m.Text && !holdsCodes(c.cells, decimal) {
			typed[i], ok = c.numeric(decimal)
		}
		if !ok {
			typed[i] = series.New(c.cells, series.String, c.name)
		}
	}
	return typed
}

// holdsCodes reports whether numbers would lose what tells cells apart, as with
// tags 007 and 7, plots 1.1 and 1.10, or species NA and NaN.
func holdsCodes(cells []string, decimal rune) bool {
	const exactDigits = 15
	if slices.Contains(cells, "NaN") && !slices.ContainsFunc(cells, lex.IsNumber) {
		return true
	}
	for _, cell := range cells {
		if len(cell) > 1 && lex.AllDigits(cell) && (cell[0] == '0' || len(cell) > exactDigits) {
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
		if lex.IsMissing(cell) {
			continue
		}
		block, part, _ := strings.Cut(cell, string(decimal))
		if part == "" || part[0] == '0' || len(part) > len("100") || !lex.AllDigits(block) || !lex.AllDigits(part) {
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
		if !lex.IsMissing(cell) {
			var ok bool
			if values[i], ok = lex.ParseNumber(cell, decimal); !ok {
				return series.Series{}, false
			}
		}
	}
	return series.New(values, series.Float, c.name), true
}
