package lex

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// IsMissing reports whether a cell of a number column stands for no value.
func IsMissing(cell string) bool {
	if len(cell) > len("<missing>") || cell != "" && isDigit(cell[0]) {
		return false
	}
	switch strings.ToLower(cell) {
	case "", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "null", "none", "nd", "n.d.", "missing", `\n`, ".", "-", "--", "---", "----", "–", "—", "?":
		return true
	}
	return false
}

// Marked returns a test for the marks in Format.Missing or Format.Trace. A mark that is a
// number matches every way of writing it.
func Marked(list, column string) func(cell string) bool {
	if list == "" {
		return func(string) bool { return false }
	}
	marks := strings.Split(list, "|")
	var numbers []float64
	for i := range marks {
		if name, mark, found := strings.Cut(marks[i], "="); found && Fold(name) == Fold(column) {
			marks[i] = mark
		}
		marks[i] = Trim(marks[i])
		if x, ok := ParseNumber(marks[i], '.'); ok {
			numbers = append(numbers, x)
		}
	}
	return func(cell string) bool {
		if len(numbers) > 0 {
			if x, ok := ParseNumber(strings.Replace(cell, ",", ".", 1), '.'); ok {
				return slices.Contains(numbers, x)
			}
		}
		return slices.ContainsFunc(marks, func(mark string) bool { return strings.EqualFold(mark, cell) })
	}
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// IsNumber reports whether a cell is a number with either decimal mark.
func IsNumber(cell string) bool {
	_, point := ParseNumber(cell, '.')
	_, comma := ParseNumber(cell, ',')
	return point || comma
}

// ParseNumber reads a finite number with the given decimal mark. The other
// mark, a space or an apostrophe may group its thousands.
func ParseNumber(cell string, decimal rune) (float64, bool) {
	if AllDigits(cell) {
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
	if !AllDigits(whole) {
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

// AllDigits reports whether s holds nothing but 0 to 9.
func AllDigits(s string) bool {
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
		if len(first) > 3 || first[0] == '0' || !AllDigits(first) {
			return "", false
		}
		for group := range strings.SplitSeq(rest, mark) {
			if len(group) != 3 || !AllDigits(group) {
				return "", false
			}
		}
		return strings.ReplaceAll(whole, mark, ""), true
	}
	return "", false
}

// Unflagged returns a cell without the signs that mark a value as provisional or
// estimated, as in 2021* or 50.1#.
func Unflagged(cell string) string { return strings.TrimRight(cell, "*#†‡ ") }

// IsTrace reports whether a cell stands for an amount too small to measure, as of rain.
func IsTrace(cell string) bool {
	return slices.Contains([]string{"t", "tr", "tr.", "trace"}, strings.ToLower(cell))
}

// IsBound reports whether a cell gives only a limit, such as <5, ≥100 or 100+.
func IsBound(cell string) bool {
	limit := strings.TrimSuffix(strings.TrimLeft(cell, "<>≤≥= "), "+")
	return limit != cell && cell[0] != '=' && IsNumber(limit)
}

// AgreesRounded reports whether a total is a sum, but for the rounding of its parts.
func AgreesRounded(total, sum float64) bool { return math.Abs(total-sum) <= 0.005*math.Abs(total) }
