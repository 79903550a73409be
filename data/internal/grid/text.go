package grid

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// readText splits delimited text into cells.
func readText(content []byte, format Options) (grid, error) {
	named, err := encodingNamed(cmp.Or(format.Encoding, "utf-8"))
	if err != nil {
		return grid{}, err
	}
	lines := max(bytes.Count(content, []byte("\n")), bytes.Count(content, []byte("\r")))
	if lines > maxRows {
		return grid{}, tooManyRows(maxRows)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(named.NewDecoder()), content)
	if err != nil {
		return grid{}, fmt.Errorf("%w: %s", err, phrase.EncodingRemedy)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return grid{}, errors.New("it is neither text nor an xlsx workbook: save it as CSV or xlsx, with no password; if it is UTF-16 text, give --encoding utf-16le (Format.Encoding in Go)")
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	}
	separator := separatorOf(text, format.Quotes)
	if separator != ' ' && lines+bytes.Count(text, []byte{byte(separator)}) > maxCells {
		return grid{}, errTooManyCells
	}
	return split(text, separator, format)
}

// encodingNamed knows the names of browsers and of IANA, and the spellings of
// Python and R.
func encodingNamed(name string) (encoding.Encoding, error) {
	respelt := strings.NewReplacer("-sig", "", "-bom", "", "latin-", "latin", "-16-", "-16", "ucs-2", "utf-16",
		"mac-roman", "mac", "macroman", "mac", "cp932", "sjis", "cp936", "gbk", "cp949", "euc-kr", "cp950", "big5",
	).Replace(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
	for _, spelling := range []string{name, respelt} {
		if found, err := htmlindex.Get(spelling); err == nil {
			return found, nil
		}
		if found, _ := ianaindex.IANA.Encoding(spelling); found != nil {
			return found, nil
		}
	}
	return nil, fmt.Errorf("the encoding %q is unknown: try utf-8, windows-1252, latin-1, macintosh or utf-16le", name)
}

// separatorOf goes by the values at the start of text. A table of words, such as a
// pedigree, gets the first separator that makes most of its rows equally wide.
func separatorOf(text []byte, quotes lex.Answer) rune {
	const sampleBytes = 32 << 10
	sample := text[:min(len(text), sampleBytes)]
	found := findSeparator(sample, cmp.Or(quotes, lex.Yes))
	if found == 0 {
		found = findSeparator(sample, lex.No)
	}
	rowsBy := func(separator rune) []row {
		g, _ := split(sample, separator, Options{Quotes: quotes}) // The rows before any error will do.
		return g.rows
	}
	if found != 0 && (found != ' ' || !isWordy(rowsBy(found))) {
		return found
	}
	for _, separator := range separators {
		rows := rowsBy(separator)
		if width, even := usualWidth(rows); width > 1 && 2*even > len(rows) {
			return separator
		}
	}
	return cmp.Or(found, ',')
}

const separators = "\t;,| "

// findSeparator returns the separator that frees the most numbers and dates,
// or 0. Counting the separators themselves would be misled by
// decimal commas and by titles.
func findSeparator(sample []byte, quotes lex.Answer) rune {
	best, most, mostRows := rune(0), 0, 0
	for _, separator := range separators {
		if !bytes.ContainsRune(sample, separator) {
			continue
		}
		g, err := split(sample, separator, Options{Quotes: quotes}) // The sample may end within a quote: the rows before that will do.
		if errors.Is(err, errTooWide) && separator != ' ' {
			return separator
		}
		values, rows := 0, 0
		for _, r := range g.rows {
			if len(r.cells) > 1 && !r.isComment() {
				n := r.values()
				values, rows = values+n, rows+min(n, 1)
			}
		}
		// Spaces also stand within cells, so they win only if another separator fits next to no row.
		if values > most && (separator != ' ' || most == 0 || rows > 2*mostRows) {
			best, most, mostRows = separator, values, rows
		}
	}
	return best
}
