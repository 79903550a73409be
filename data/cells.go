package data

import (
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"golang.org/x/text/unicode/norm"
)

// missingRemedy ends every message about a cell that may be a mark for no value.
const missingRemedy = "correct it, or if it marks a missing value, say so with --na (Format.Missing in Go)"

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

// isNumeric reports whether a column is known to hold no text.
func (t table) isNumeric(name string) bool {
	f, err := t.field(name)
	return err == nil && !slices.ContainsFunc(t.rows, func(p place) bool {
		c, _ := f(p)
		return c.decimal != nil
	})
}

// labels returns the chosen cells of a column as text.
func (t table) labels(name string) ([]string, error) {
	f, err := t.field(name)
	if err != nil {
		return nil, err
	}
	labels := make([]string, len(t.rows))
	for i, p := range t.rows {
		_, cell := f(p)
		labels[i] = norm.NFC.String(trim(text(cell)))
		if err := t.checkWrittenOut(i, name, labels[i]); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

// checkWrittenOut refuses a cell that only stands for its value.
func (t table) checkWrittenOut(i int, name, cell string) error {
	switch cell {
	case `"`, "''", "”", "„", "〃", "ditto", "Ditto":
		return t.fault(i, name, "%s is a ditto mark: write the value out", cell)
	}
	if at, ok := strings.CutPrefix(cell, uncomputed); ok {
		return t.fault(i, name, "the formula in cell %s has not been computed: open the workbook in a spreadsheet, and save it", at)
	}
	return nil
}

// numbers returns the chosen cells of a column, with NaN for the missing. If the
// column is text, it says why.
func (t table) numbers(name string) ([]float64, error) {
	f, err := t.field(name)
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(t.rows))
	var doubt error
	for i, p := range t.rows {
		c, element := f(p)
		if c.decimal == nil {
			if values[i] = element.Float(); math.IsInf(values[i], 0) {
				return nil, t.fault(i, name, "it is infinite: correct it, or mark it as missing")
			}
			continue
		}
		cell := trim(element.String())
		x, point := parseNumber(cell, '.')
		y, comma := parseNumber(cell, ',')
		switch decimal := c.decimal(); {
		case isMissing(cell):
			values[i] = math.NaN()
		case !point && !comma:
			if err := t.checkWrittenOut(i, name, cell); err != nil {
				return nil, err
			}
			return nil, t.fault(i, name, "%s is not a number: %s, or remove the row", quote(cell), missingRemedy)
		case decimal == 0 && x != y:
			if doubt == nil {
				doubt = t.fault(i, name, "%s could be %s or %s: give the decimal mark, as in --decimal point or --decimal comma (Format.Decimal in Go), "+
					"and name any text in the column with --na", quote(cell), formatNumber(x), formatNumber(y))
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

// stockLabels returns the chosen labels of a column, if each names a population
// or a species beyond doubt. It returns nil for no name.
func (t table) stockLabels(name, role string) ([]string, error) {
	if name == "" {
		return nil, nil
	}
	labels, err := t.labels(name)
	if err != nil {
		return nil, err
	}
	missing := t.which(func(i int) bool { return isMissing(labels[i]) })
	unnamed := len(missing) < len(labels) && t.isNumeric(name) // NA is no name among numbers.
	spelling := map[string]string{}
	for i, label := range labels {
		if i > 0 && label == labels[i-1] {
			continue
		}
		key := likeness(label)
		switch like, seen := spelling[key]; {
		case label == "" || unnamed && label == "NA":
			return nil, t.fault(i, name, "the %s is missing: name it in every row", role)
		case isGarbled(label):
			return nil, t.fault(i, name, "%s has letters that could not be read: %s", quote(label), encodingRemedy)
		case seen && like != label:
			return nil, t.fault(i, name, "%s is much like %s: spell them alike if they are one %s, and otherwise rename one", quote(label), quote(like), role)
		}
		spelling[key] = label
	}
	if i := slices.IndexFunc(labels, namesTotal); i >= 0 && len(spelling) > 1 {
		t.warn("%s was taken as a %s of its own. If it is the sum of the others, leave it out with --where '%s!=%s'.", quote(labels[i]), role, name, labels[i])
	}
	if len(missing) > 0 {
		label := labels[missing[0]]
		t.warn("%s was taken as the name of a %s, in %s. If it means that the %s is not known, leave those out with --where '%s!=%s'.",
			quote(label), role, t.rowNames(missing...), role, name, label)
	}
	return labels, nil
}

// warnOfCodes warns of values such as 999 or −99.9 that lie far from all the
// others, as codes for a missing value do.
func (t table) warnOfCodes(name string, values []float64) {
	isCode := func(x float64) bool {
		return math.Abs(x) >= 9 && x != 9 && strings.Trim(formatNumber(x), "-.9") == ""
	}
	others, low, high := 0, math.Inf(1), math.Inf(-1)
	for _, x := range values {
		if !math.IsNaN(x) && !isCode(x) {
			others, low, high = others+1, min(low, x), max(high, x)
		}
	}
	margin := 2 * (high - low)
	if others < 2 {
		return
	}
	suspects := t.which(func(i int) bool {
		x := values[i]
		return (x > high+margin || x < low-margin || x < 0 && low > 0) && isCode(x)
	})
	if len(suspects) > 0 {
		code := formatNumber(values[suspects[0]])
		t.warn("%q is %s in %s, and otherwise between %s and %s. If that marks a missing value, give --na %s (Format.Missing in Go).",
			name, list(slices.Compact(slices.Sorted(slices.Values(picked(values, suspects))))), t.rowNames(suspects...), formatNumber(low), formatNumber(high), code)
	}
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
