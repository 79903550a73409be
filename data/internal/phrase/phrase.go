// Package phrase writes cells, numbers and rows as the notes and errors about a table show them.
package phrase

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// MissingRemedy ends every message about a cell that may be a mark for no value.
const MissingRemedy = "correct it, or if it marks a missing value, say so with --na (Format.Missing in Go)"

// EncodingRemedy ends every message about bytes that did not decode.
const EncodingRemedy = "name the file's encoding, as in --encoding windows-1252 (Format.Encoding in Go), or save it as UTF-8"

// QuoteAll lists items for a message.
func QuoteAll(items []string) string {
	const most = 60
	var quoted []string
	for _, item := range items[:min(len(items), most)] {
		quoted = append(quoted, Quote(item))
	}
	if len(items) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(quoted, ", ")
}

// Quote shows a cell in a message.
func Quote(cell string) string {
	const most = 80
	if utf8.RuneCountInString(cell) > most {
		return fmt.Sprintf("%.*q…", most, cell)
	}
	return strconv.Quote(cell)
}

// FormatNumber returns the shortest text that reads back as x.
func FormatNumber(x float64) string {
	if size := math.Abs(x); 1e-4 <= size && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

// MostListed is the length at which a list of rows or times is cut short.
const MostListed = 12

// List writes sorted numbers for a note, with runs as ranges: "1995, 1996, 2000–2002".
func List(numbers []float64) string {
	var parts []string
	for len(numbers) > 0 && len(parts) < MostListed {
		run := 1
		for run < len(numbers) && numbers[run] == numbers[run-1]+1 {
			run++
		}
		if run < 3 {
			parts, numbers = append(parts, FormatNumber(numbers[0])), numbers[1:]
		} else {
			parts, numbers = append(parts, FormatNumber(numbers[0])+"–"+FormatNumber(numbers[run-1])), numbers[run:]
		}
	}
	if len(numbers) > 0 {
		parts = append(parts, "and more")
	}
	return strings.Join(parts, ", ")
}

// RowList names rows by their numbers, which may repeat: "rows 3, 7–9".
func RowList(numbers []float64) string {
	numbers = Distinct(numbers)
	if len(numbers) == 1 {
		return "row " + List(numbers)
	}
	return "rows " + List(numbers)
}

// Plural returns "1 row" or "2 rows".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Distinct returns each of the numbers once, in order.
func Distinct(numbers []float64) []float64 {
	return slices.Compact(slices.Sorted(slices.Values(numbers)))
}

// TimeList writes times, which may repeat, for a note.
func TimeList(times []float64) string {
	rounded := make([]float64, len(times))
	for i, t := range times {
		rounded[i] = math.Round(t*1e4) / 1e4
	}
	return List(Distinct(rounded))
}

// FirstCases shortens a list of notes that has some for every population.
func FirstCases(notes []string) []string {
	const most = 30
	if len(notes) > most {
		return append(notes[:most], fmt.Sprintf("%d more such cases were treated by the same rules.", len(notes)-most))
	}
	return notes
}
