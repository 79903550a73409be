package data

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// encodingRemedy ends every message about bytes that did not decode.
const encodingRemedy = "name the file's encoding, as in --encoding windows-1252 (Format.Encoding in Go), or save it as UTF-8"

// readText splits delimited text into cells.
func readText(content []byte, format Format) (grid, error) {
	named, err := htmlindex.Get(cmp.Or(format.Encoding, "utf-8"))
	if err != nil {
		return grid{}, fmt.Errorf("the encoding %q is unknown: try utf-8, windows-1252, macintosh or utf-16le", format.Encoding)
	}
	lines := max(bytes.Count(content, []byte("\n")), bytes.Count(content, []byte("\r")))
	if lines > maxRows {
		return grid{}, tooManyRows(maxRows)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), content)
	if err != nil {
		return grid{}, fmt.Errorf("%w: %s", err, encodingRemedy)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return grid{}, errors.New("it is neither text nor an xlsx workbook: save it as CSV or xlsx, with no password; if it is UTF-16 text, give --encoding utf-16le (Format.Encoding in Go)")
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	separator := findSeparator(text)
	if separator != ' ' && lines+bytes.Count(text, []byte{byte(separator)}) > maxCells {
		return grid{}, errTooManyCells
	}
	return split(text, separator, format.MaxRows)
}

// findSeparator returns the separator that frees the most numbers and dates at
// the start of text. Counting the separators themselves would be misled by
// decimal commas and by titles.
func findSeparator(text []byte) rune {
	const sampleBytes = 32 << 10
	sample := text[:min(len(text), sampleBytes)]
	best, most := ',', 0
	for _, separator := range "\t;,| " {
		if separator == ' ' && most > 0 || !bytes.ContainsRune(sample, separator) {
			continue // Spaces also stand within cells, so they are the last resort.
		}
		g, err := split(sample, separator, 0) // The sample may end within a quote: the rows before that will do.
		if errors.Is(err, errTooWide) && separator != ' ' {
			return separator
		}
		values := 0
		for _, r := range g.rows {
			if len(r.cells) > 1 && !r.isComment() {
				values += r.values()
			}
		}
		if values > most {
			best, most = separator, values
		}
	}
	return best
}

// split returns the rows of text, as far as the first error.
func split(text []byte, separator rune, rowLimit int) (grid, error) {
	g := grid{separator: separator, rowLimit: rowLimit}
	reader := newCSVReader(text, separator)
	for {
		start := reader.InputOffset()
		if line, _, _ := bytes.Cut(text[start:], []byte("\n")); separator != ' ' && bytes.Count(line, []byte{byte(separator)}) > 100*maxColumns {
			return g, errTooWide // Refused before its cells take up memory.
		}
		cells, err := reader.Read()
		if err == io.EOF {
			return g, nil
		}
		var number int
		var fault *csv.ParseError
		if errors.As(err, &fault) {
			number = fault.StartLine
			cells, err = splitLeniently(text[start:reader.InputOffset()], separator, fault)
		} else if err == nil {
			number, _ = reader.FieldPos(0)
		}
		if err == nil {
			err = g.add(number, cells)
		}
		if err != nil {
			return g, err
		}
	}
}

// splitLeniently rereads a row with a stray quote, such as the inch mark in 5".
// Reading the whole file so would let an unclosed quote swallow rows in silence.
func splitLeniently(text []byte, separator rune, fault *csv.ParseError) ([]string, error) {
	if fault.Line != fault.StartLine && !errors.Is(fault.Err, csv.ErrBareQuote) {
		return nil, fmt.Errorf(`row %d opens a quote (") that is not closed: close it or remove it`, fault.StartLine)
	}
	// Spaces after a closing quote would make a lenient reader run on into the next cell.
	for padded := []byte(`" ` + string(separator)); separator != ' ' && bytes.Contains(text, padded); {
		text = bytes.ReplaceAll(text, padded, []byte(`"`+string(separator)))
	}
	reader := newCSVReader(bytes.TrimRight(text, " \n"), separator)
	reader.LazyQuotes = true
	return reader.Read()
}

func newCSVReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = separator != '\t' // It would take an empty cell's tab for padding.
	return reader
}
