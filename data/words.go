package data

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// fold removes what people do not count as a difference between two names.
func fold(name string) string {
	words := strings.FieldsFunc(trim(name), func(r rune) bool { return r == '_' || unicode.IsSpace(r) })
	return strings.ToLower(norm.NFC.String(strings.Join(words, " ")))
}

// likeness is the same for labels that were probably meant as one.
func likeness(label string) string { return fold(strings.TrimSuffix(norm.NFKC.String(label), ".")) }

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

// formatNumber returns the shortest text that reads back as x.
func formatNumber(x float64) string {
	if size := math.Abs(x); 1e-4 <= size && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// list writes sorted numbers for a note, with runs as ranges: "1995, 1996, 2000–2002".
func list(numbers []float64) string {
	const most = 12
	var parts []string
	for len(numbers) > 0 && len(parts) < most {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[run-1]+1 {
			run++
		}
		if run < 3 {
			parts, numbers = append(parts, formatNumber(numbers[0])), numbers[1:]
		} else {
			parts, numbers = append(parts, formatNumber(numbers[0])+"–"+formatNumber(numbers[run-1])), numbers[run:]
		}
	}
	if len(numbers) > 0 {
		parts = append(parts, "and more")
	}
	return strings.Join(parts, ", ")
}

// rowList names rows by their numbers, which may repeat: "rows 3, 7–9".
func rowList(numbers []float64) string {
	numbers = distinct(numbers)
	if len(numbers) == 1 {
		return "row " + list(numbers)
	}
	return "rows " + list(numbers)
}

// plural returns "1 row" or "2 rows".
func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// namesTime reports whether a column has one of the usual names for a time.
func namesTime(name string) bool {
	return slices.Contains([]string{"time", "year", "date", "eventdate"}, fold(name))
}

// isYear reports whether x could be the year of a survey.
func isYear(x float64) bool { return 1700 <= x && x <= 2200 && x == math.Trunc(x) }

func sortedKeys[T any](m map[string]T) []string { return slices.Sorted(maps.Keys(m)) }

func distinct(numbers []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(numbers)))
}

// timeList writes times, which may repeat, for a note.
func timeList(times []float64) string {
	rounded := make([]float64, len(times))
	for i, t := range times {
		rounded[i] = math.Round(t*1e4) / 1e4
	}
	return list(distinct(rounded))
}

// trim removes the spaces and the invisible marks that copying leaves round a cell.
func trim(cell string) string {
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) })
}

func namesTotal(label string) bool {
	return slices.ContainsFunc([]string{"total", "totals", "subtotal", "grand total"}, func(word string) bool { return strings.EqualFold(word, label) })
}

// firstCases shortens a list of notes that has some for every population.
func firstCases(notes []string) []string {
	const most = 30
	if len(notes) > most {
		return append(notes[:most], fmt.Sprintf("%d more such cases were treated by the same rules.", len(notes)-most))
	}
	return notes
}
