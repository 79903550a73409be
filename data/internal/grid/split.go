package grid

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/data/internal/lex"
)

const quoteRemedy = "or give --quotes no if they are ordinary characters (Format.Quotes in Go)"

// split returns the rows of text, as far as the first error.
func split(text []byte, separator rune, format Options) (grid, error) {
	g := grid{separator: separator, rowLimit: format.MaxRows}
	if format.Quotes == lex.No {
		return g, g.addLines(text)
	}
	reader := newCSVReader(text, separator)
	for {
		start := reader.InputOffset()
		if line, _, _ := bytes.Cut(text[start:], []byte("\n")); farTooWide(line, separator) {
			return g, errTooWide
		}
		cells, err := reader.Read()
		if err == io.EOF {
			return g, nil
		}
		record := bytes.Trim(text[start:reader.InputOffset()], "\n")
		var number int
		if fault, ok := errors.AsType[*csv.ParseError](err); ok {
			number = fault.StartLine
			cells, err = splitLeniently(record, separator, fault)
		} else if err == nil {
			number, _ = reader.FieldPos(0)
		}
		if err == nil && format.Quotes == lex.Unsaid && bytes.IndexByte(record, '"') >= 0 {
			err = checkQuotes(number, string(record), cells, separator)
		}
		if err == nil {
			err = g.add(number, cells, quotedLikeR(record, cells, separator))
		}
		if err != nil {
			return g, err
		}
	}
}

// farTooWide lets a line be refused before its cells take up memory.
func farTooWide(line []byte, separator rune) bool {
	return separator != ' ' && bytes.Count(line, []byte{byte(separator)}) > 100*maxColumns
}

// addLines adds each line as a row, whatever quotes it holds.
func (g *grid) addLines(text []byte) error {
	number := 0
	for line := range bytes.Lines(text) {
		if farTooWide(line, g.separator) {
			return errTooWide
		}
		number++
		if err := g.add(number, splitPlainly(string(line), g.separator), false); err != nil {
			return err
		}
	}
	return nil
}

func splitPlainly(line string, separator rune) []string {
	if separator == ' ' {
		return strings.Fields(line)
	}
	return strings.Split(line, string(separator))
}

// splitLeniently rereads a row with a stray quote, such as the inch mark in 5".
// Reading the whole file so would let an unclosed quote swallow rows in silence.
func splitLeniently(text []byte, separator rune, fault *csv.ParseError) ([]string, error) {
	unclosed := fmt.Errorf(`row %d opens a quote (") that is not closed: close it, remove it, %s`, fault.StartLine, quoteRemedy)
	if fault.Line != fault.StartLine && !errors.Is(fault.Err, csv.ErrBareQuote) {
		return nil, unclosed
	}
	// Spaces after a closing quote would make a lenient reader run on into the next cell.
	for padded := []byte(`" ` + string(separator)); separator != ' ' && bytes.Contains(text, padded); {
		text = bytes.ReplaceAll(text, padded, []byte(`"`+string(separator)))
	}
	text = bytes.TrimRight(text, " ")
	reader := newCSVReader(text, separator)
	reader.LazyQuotes = true
	cells, err := reader.Read()
	if err != nil || text[0] == '#' {
		return cells, err
	}
	// A cell that only starts with a quoted word runs on through its neighbours.
	for i, cell := range cells {
		_, rest, stray := strings.Cut(cell, `"`)
		if !stray && i == len(cells)-1 && text[len(text)-1] != '"' {
			rest = cell
		}
		if pieces := splitPlainly(rest, separator); len(pieces) > 1 && holdsValue(pieces[1:]) {
			return nil, unclosed
		}
	}
	return cells, nil
}

// checkQuotes refuses a record that is sound CSV only by chance: two stray
// quotes, such as ditto marks, enclose the cells or the rows between them.
func checkQuotes(number int, record string, cells []string, separator rune) error {
	mark := string(separator)
	if separator != ' ' && slices.ContainsFunc(cells, func(cell string) bool {
		return strings.HasPrefix(cell, mark) && strings.HasSuffix(cell, mark) && !strings.Contains(cell, "\n")
	}) {
		return fmt.Errorf(`row %d has two quotes (") that enclose whole cells, as ditto marks would: write the values out, %s`, number, quoteRemedy)
	}
	first, rest, _ := strings.Cut(record, "\n")
	if rest == "" {
		return nil
	}
	// A line is taken for a row if it has a value where the first line has its
	// first, and either another value or as many cells.
	above := splitPlainly(first, separator)
	at := max(0, slices.IndexFunc(above, isPaddedValue))
	hidden := number
	for line := range strings.Lines(rest) {
		hidden++
		pieces := splitPlainly(line, separator)
		if len(pieces) > max(at, 1) && isPaddedValue(pieces[at]) && (len(pieces) >= min(len(above), len(cells)) || holdsValue(pieces[at+1:])) {
			return fmt.Errorf(`row %d opens a quote (") that takes in row %d, which looks like data: remove the quotes, %s; `+
				`if it is one cell of several lines, give --quotes yes`, number, hidden, quoteRemedy)
		}
	}
	return nil
}

func isPaddedValue(piece string) bool { return isValue(strings.Trim(piece, "\" \n")) }

func holdsValue(pieces []string) bool { return slices.ContainsFunc(pieces, isPaddedValue) }

// quotedLikeR gives a row its likeR.
func quotedLikeR(record []byte, cells []string, separator rune) bool {
	if !bytes.HasPrefix(record, []byte(`"`)) {
		return false
	}
	if bytes.HasSuffix(record, []byte(string(separator)+`""`)) {
		return true
	}
	bare := slices.ContainsFunc(splitPlainly(string(record), separator), lex.IsNumber)
	return bare && (lex.AllDigits(cells[0]) || cells[len(cells)-1] != "" && separator != ',')
}

func newCSVReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // It would take an empty cell's tab for padding.
	return reader
}
