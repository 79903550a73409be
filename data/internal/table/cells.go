package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gota/gota/series"
	"golang.org/x/text/unicode/norm"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// Text returns a cell as text, a number at full precision.
func Text(cell series.Element) string {
	switch {
	case cell.IsNA() && cell.Type() != series.String: // gota takes the label NaN for no value.
		return "NA"
	case cell.Type() == series.Float:
		return phrase.FormatNumber(cell.Float())
	}
	return cell.String()
}

// IsNumeric reports whether a column is known to hold no text.
func (t Table) IsNumeric(name string) bool {
	f, err := t.field(name)
	return err == nil && !slices.ContainsFunc(t.Rows, func(p place) bool {
		c, _ := f(p)
		return c.Decimal != nil
	})
}

// Labels returns the chosen cells of a column as text.
func (t Table) Labels(name string) ([]string, error) {
	f, err := t.field(name)
	if err != nil {
		return nil, err
	}
	labels := make([]string, len(t.Rows))
	for i, p := range t.Rows {
		_, cell := f(p)
		labels[i] = norm.NFC.String(lex.Plain(Text(cell)))
		if err := t.checkWrittenOut(i, name, labels[i]); err != nil {
			return nil, err
		}
	}
	return labels, nil
}

// checkWrittenOut refuses a cell that only stands for its value.
func (t Table) checkWrittenOut(i int, name, cell string) error {
	switch cell {
	case `"`, "''", "”", "„", "〃", "ditto", "Ditto":
		return t.Fault(i, name, "%s is a ditto mark: write the value out", cell)
	}
	if at, ok := strings.CutPrefix(cell, lex.Uncomputed); ok {
		return t.Fault(i, name, "the formula in cell %s has not been computed: open the workbook in a spreadsheet, and save it", at)
	}
	return nil
}

// Numbers returns the chosen cells of a column, with NaN for the missing. If the
// column is text, it says why.
func (t Table) Numbers(name string) ([]float64, error) {
	return t.numbers(name, func(int, string) (float64, bool) { return 0, false })
}

// numbers asks other for the value of any cell of row i that is neither a number nor missing.
func (t Table) numbers(name string, other func(i int, cell string) (float64, bool)) ([]float64, error) {
	f, err := t.field(name)
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(t.Rows))
	var doubt error
	for i, p := range t.Rows {
		c, element := f(p)
		if c.Decimal == nil {
			if values[i] = element.Float(); math.IsInf(values[i], 0) {
				return nil, t.Fault(i, name, "it is infinite: correct it, or mark it as missing")
			}
			continue
		}
		cell := lex.Plain(element.String())
		x, point := lex.ParseNumber(cell, '.')
		y, comma := lex.ParseNumber(cell, ',')
		switch decimal := c.Decimal(); {
		case lex.IsMissing(cell):
			values[i] = math.NaN()
		case !point && !comma:
			var known bool
			if values[i], known = other(i, cell); known {
				continue
			}
			if err := t.checkWrittenOut(i, name, cell); err != nil {
				return nil, err
			}
			return nil, t.Fault(i, name, "%s is not a number: %s, or remove the row", phrase.Quote(cell), phrase.MissingRemedy)
		case decimal == 0 && x != y:
			if doubt == nil {
				doubt = t.Fault(i, name, "%s could be %s or %s: give the decimal mark, as in --decimal point or --decimal comma (Format.Decimal in Go), "+
					"and name any text in the column with --na", phrase.Quote(cell), phrase.FormatNumber(x), phrase.FormatNumber(y))
			}
		case decimal == ',' && comma:
			values[i] = y
		case decimal != ',' && point:
			values[i] = x
		default:
			return nil, t.Fault(i, name, "%s does not use the decimal mark %q, as other rows do: use one mark throughout", phrase.Quote(cell), decimal)
		}
	}
	return values, doubt
}

// StockLabels returns the chosen labels of a column, if each names a population
// or a species beyond doubt. It returns nil for no name.
func (t Table) StockLabels(name, role string) ([]string, error) {
	if name == "" {
		return nil, nil
	}
	labels, err := t.Labels(name)
	if err != nil {
		return nil, err
	}
	missing := t.Which(func(i int) bool { return lex.IsMissing(labels[i]) })
	unnamed := len(missing) < len(labels) && t.IsNumeric(name) // NA is no name among numbers.
	spelling := map[string]string{}
	for i, label := range labels {
		if i > 0 && label == labels[i-1] {
			continue
		}
		key := lex.Likeness(label)
		switch like, seen := spelling[key]; {
		case label == "" || unnamed && label == "NA":
			return nil, t.Fault(i, name, "the %s is missing: name it in every row", role)
		case lex.IsGarbled(label):
			return nil, t.Fault(i, name, "%s has letters that could not be read: %s", phrase.Quote(label), phrase.EncodingRemedy)
		case seen && like != label:
			return nil, t.Fault(i, name, "%s is much like %s: spell them alike if they are one %s, and otherwise rename one", phrase.Quote(label), phrase.Quote(like), role)
		}
		spelling[key] = label
	}
	if i := slices.IndexFunc(labels, lex.NamesTotal); i >= 0 && len(spelling) > 1 {
		t.Warn("%s was taken as a %s of its own. If it is the sum of the others, leave it out with --where '%s!=%s'.", phrase.Quote(labels[i]), role, name, labels[i])
	}
	if len(missing) > 0 {
		label := labels[missing[0]]
		t.Warn("%s was taken as the name of a %s, in %s. If it means that the %s is not known, leave those out with --where '%s!=%s'.",
			phrase.Quote(label), role, t.RowNames(missing...), role, name, label)
	}
	return labels, nil
}

// WarnOfTwins warns of labels that were kept apart as two things, such as series,
// though they differ only as slips do.
func (t Table) WarnOfTwins(labels []string, things string) {
	spelling := map[string]string{}
	var twins []string
	for _, label := range labels {
		if like, seen := spelling[lex.Likeness(label)]; seen {
			twins = append(twins, fmt.Sprintf("%s and %s were taken as two %s. If they are one, spell them alike.", phrase.Quote(like), phrase.Quote(label), things))
		}
		spelling[lex.Likeness(label)] = label
	}
	for _, warning := range phrase.FirstCases(twins) {
		t.Warn("%s", warning)
	}
}
