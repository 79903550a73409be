// Package lex says what the text of a cell or a name means: a number, a missing
// value, or the same as another.
package lex

import (
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Uncomputed starts the text that stands for a formula whose value is unknown.
// It is an error only if the cell is used.
const Uncomputed = "#UNCOMPUTED "

// Fold removes what people do not count as a difference between two names.
func Fold(name string) string {
	words := strings.FieldsFunc(Plain(name), func(r rune) bool { return r == '_' || unicode.IsSpace(r) })
	return strings.ToLower(norm.NFC.String(strings.Join(words, " ")))
}

// Likeness is the same for labels that were probably meant as one.
func Likeness(label string) string { return Fold(strings.TrimSuffix(norm.NFKC.String(label), ".")) }

// IsGarbled reports whether some bytes of text could not be decoded.
func IsGarbled(text string) bool { return strings.ContainsRune(text, utf8.RuneError) }

// NamesTime reports whether a column has one of the usual names for a time.
func NamesTime(name string) bool {
	return slices.Contains([]string{"time", "year", "yyyy", "date", "eventdate"}, Fold(name))
}

// IsYear reports whether x could be the year of a survey.
func IsYear(x float64) bool { return 1700 <= x && x <= 2200 && x == math.Trunc(x) }

// Trim removes the spaces and the invisible marks that copying leaves round a cell.
func Trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) })
}

// Plain is Trim, with Unicode's compatibility forms (NFKC) of the spaces and of
// full-width characters. Other forms are kept, since they would make 10² into 102.
func Plain(cell string) string {
	varies := func(r rune) bool {
		return r > unicode.MaxASCII && unicode.Is(unicode.Zs, r) || '！' <= r && r <= '～'
	}
	if strings.ContainsFunc(cell, varies) {
		cell, _, _ = transform.String(runes.If(runes.Predicate(varies), norm.NFKC, nil), cell) // Normalising cannot fail.
	}
	return Trim(cell)
}

// NamesTotal reports whether a label is an English word for a total.
func NamesTotal(label string) bool {
	return slices.ContainsFunc([]string{"total", "totals", "subtotal", "sub-total", "grand total"}, func(word string) bool { return strings.EqualFold(word, label) })
}

// An Answer settles a question about text with two readings, as data.Answer does.
type Answer int

// With unsaid the text decides.
const (
	Unsaid Answer = iota
	Yes
	No
)

// RowColumn is data.RowColumn.
const RowColumn = ".row"
