package table

import (
	"math"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// Measures is Numbers for what was counted or measured, with the checks that such
// a column gets in any table. A bound such as <5 is missing.
func (t Table) Measures(name string) ([]float64, error) { return t.measures(name, false) }

// Amounts is Measures for a column that may hold rain, in which a trace is zero.
func (t Table) Amounts(name string) ([]float64, error) { return t.measures(name, true) }

func (t Table) measures(name string, mayBeTraces bool) ([]float64, error) {
	var bounds, traces []int
	values, err := t.numbers(name, func(i int, cell string) (float64, bool) {
		switch {
		case lex.IsBound(cell):
			bounds = append(bounds, i)
			return math.NaN(), true
		case mayBeTraces && lex.IsTrace(cell):
			traces = append(traces, i)
			return 0, true
		}
		return 0, false
	})
	if err != nil {
		return nil, err
	}
	if known := t.Which(func(i int) bool { return !math.IsNaN(values[i]) }); len(traces) > 0 && len(traces) == len(known) {
		return t.Numbers(name) // With no number beside it, T is a label.
	}
	t.NoteRows(traces, "taken as 0 in %q, having only a trace", name)
	if len(bounds) > 0 {
		t.Warn("%q is a bound such as <5, and was taken as missing, in %s: %s. That hides its extremes: write a number if you can.",
			name, phrase.Plural(len(bounds), "row"), t.RowNames(bounds...))
	}
	t.warnOfCodes(name, values)
	return values, nil
}

// warnOfCodes warns of values that stand out from their column, as codes do.
func (t Table) warnOfCodes(name string, values []float64) {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	codes := slices.Concat(nines(sorted), farOut(sorted), belowZero(sorted))
	if len(codes) == 0 {
		return
	}
	codes = phrase.Distinct(codes)
	isCode := func(x float64) bool { _, found := slices.BinarySearch(codes, x); return found }
	rows, others := t.Which(func(i int) bool { return isCode(values[i]) }), slices.DeleteFunc(sorted, isCode)
	if len(others) == 0 {
		return
	}
	code := phrase.FormatNumber(values[rows[0]])
	t.Warn("%q is %s in %s, and otherwise between %s and %s. If that marks a missing value, give --na '%[6]s=%[7]s'; if a trace, --trace '%[6]s=%[7]s' (Format.Missing and Trace in Go).",
		name, phrase.List(codes), t.RowNames(rows...), phrase.FormatNumber(others[0]), phrase.FormatNumber(others[len(others)-1]), name, code)
}

// nines returns the values such as 999 or −99.9 that lie well apart from the others.
func nines(sorted []float64) []float64 {
	isNines := func(x float64) bool {
		return math.Abs(x) >= 9 && x != 9 && strings.Trim(phrase.FormatNumber(x), "-.9") == ""
	}
	first := slices.IndexFunc(sorted, func(x float64) bool { return !isNines(x) })
	last := len(sorted) - 1
	for last > first && isNines(sorted[last]) {
		last--
	}
	if first < 0 || last == first {
		return nil
	}
	low, high := sorted[first], sorted[last]
	margin := 2 * (high - low)
	return slices.DeleteFunc(slices.Concat(sorted[:first], sorted[last+1:]), func(x float64) bool {
		return x <= high+margin && x >= low-margin && (x > 0 || low < 0) && (x > -99 || x >= low-margin/4)
	})
}

// farOut returns the few values at either end that lie beyond the others by ten
// times their range. In a short column, which an outbreak could explain, they
// must also start with two of a digit, as 9988 and −888 do.
func farOut(sorted []float64) []float64 {
	const mostCodes, fewestOthers, long, reach = 3, 3, 50, 10
	kinds := slices.Compact(slices.Clone(sorted))
	for n := min(2*mostCodes, len(kinds)-fewestOthers); n > 0; n-- {
		for below := max(0, n-mostCodes); below <= min(n, mostCodes); below++ {
			end := len(kinds) - (n - below)
			low, high := kinds[below], kinds[end-1]
			codes := slices.Concat(kinds[:below], kinds[end:])
			if !slices.ContainsFunc(codes, func(x float64) bool {
				digits := phrase.FormatNumber(math.Abs(x))
				looksCoded := len(digits) > 2 && digits[0] == digits[1] && digits[0] > '6'
				return max(low-x, x-high) <= reach*(high-low) || !looksCoded && (len(sorted) < long || len(kinds)-n < reach)
			}) {
				return codes
			}
		}
	}
	return nil
}

// belowZero returns a value such as −1 that is the only negative one in a column
// that seems to stop at zero: it often is zero, or else reaches far above it.
func belowZero(sorted []float64) []float64 {
	negative, _ := slices.BinarySearch(sorted, 0)
	zeros, _ := slices.BinarySearch(sorted[negative:], math.SmallestNonzeroFloat64)
	if negative == 0 || len(sorted)-negative < 3 {
		return nil
	}
	x, high := sorted[0], sorted[len(sorted)-1]
	if x == sorted[negative-1] && x >= -9 && (x == math.Trunc(x) || x == -0.1) && (zeros > negative || high > -20*min(x, -1)) {
		return []float64{x}
	}
	return nil
}
