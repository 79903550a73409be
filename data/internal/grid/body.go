package grid

import (
	"fmt"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
)

// body returns the header and the rows of data, and notes the other rows in c.
func (g grid) body(noHeader bool, c *Contents) (header row, rows []row) {
	at := g.findHeader()
	if noHeader || at < 0 {
		start := max(0, slices.IndexFunc(g.rows, func(r row) bool { return r.values() > 0 && !r.isComment() }))
		if g.opensWithItsYears(start) {
			start++
		}
		c.leaveOut("titles or comments", g.rows[:start])
		rows = g.rows[start:]
		width := 0
		for _, r := range rows[:min(len(rows), headerRows)] {
			if !r.isComment() && (g.separator != ' ' || !g.isNote(r, len(rows[0].cells))) {
				width = max(width, len(r.cells))
			}
		}
		header = numberedHeader(width)
		header.number = rows[0].number
		c.Notes = append(c.Notes, "No row names the columns, so they are V1, V2 and so on.")
	} else {
		c.leaveOut("titles or comments above the header", g.rows[:at])
		header, rows = g.rows[at].uncommented(g.separator), g.rows[at+1:]
	}

	// Among words, a founder with no parents is no footnote, and a tag such as #12 no comment.
	wordy := isWordy(rows)
	isTag := func(r row) bool { return wordy && r.fields == header.fields && !strings.Contains(r.cells[0], " ") }
	var comments, repeats []row
	rows = slices.DeleteFunc(rows, func(r row) bool {
		switch {
		case slices.Equal(r.cells, header.cells):
			repeats = append(repeats, r)
		case r.isComment() && (r.values() == 0 || r.fields != header.fields) && !isTag(r):
			comments = append(comments, r)
		default:
			return false
		}
		return true
	})
	c.leaveOut("repeats of the header", repeats)
	c.leaveOut("comments", comments)
	if first := slices.IndexFunc(rows[:min(len(rows), 3)], func(r row) bool { return r.values() > 0 }); first > 0 && rows[0].givesUnits(header, rows[first]) {
		c.leaveOut("units", rows[:first])
		rows = rows[first:]
	} else if len(rows) > 0 && rows[0].values() == 0 && count(rows[0].cells, isName) == 0 {
		c.leaveOut("units", rows[:1])
		rows = rows[1:]
	}
	end := len(rows)
	for end > 0 && header.filled() > 1 && g.isNote(rows[end-1], len(header.cells)) && !isTag(rows[end-1]) {
		end--
	}
	if end > 0 {
		c.leaveOut("footnotes", rows[end:])
		rows = rows[:end]
	}
	return header, rows
}

// opensWithItsYears recognises the line of NOAA's climate indices that gives the
// first and last year, above rows of a year and its twelve months.
func (g grid) opensWithItsYears(i int) bool {
	return i+1 < len(g.rows) && len(g.rows[i].cells) == 2 && len(g.rows[i+1].cells) == 13 && g.rows[i].cells[0] == g.rows[i+1].cells[0]
}

// leaveOut notes why some rows are no part of the table, if there are any.
func (c *Contents) leaveOut(why string, rows []row) {
	if len(rows) > 0 {
		c.Notes = append(c.Notes, fmt.Sprintf("Left out, as %s: %s of the file.", why, rowList(rows)))
	}
}

func rowList(rows []row) string {
	numbers := make([]float64, len(rows))
	for i, r := range rows {
		numbers[i] = float64(r.number)
	}
	return phrase.RowList(numbers)
}

// isNote tells a line above or below the table from a row of it, which is as wide
// as the header. Between spaces, a sentence has many cells.
func (g grid) isNote(r row, width int) bool {
	if g.separator != ' ' {
		return r.filled() == 1 && r.values() == 0
	}
	return len(r.cells) != width && !isValue(r.cells[0]) && 2*r.values() < len(r.cells) || len(r.cells) == 1 && (r.values() == 0 || r.cells[0][0] == '-')
}

// dropRemarks cuts off the words, such as Provisional, that follow a full row of values between spaces.
func (c *Contents) dropRemarks(header row, rows []row) {
	width := len(header.cells)
	var cut []row
	for i, r := range rows {
		if len(r.cells) > width && !slices.ContainsFunc(r.cells[:width], isWord) && count(r.cells[width:], isWord) == len(r.cells)-width {
			rows[i].cells, cut = r.cells[:width], append(cut, r)
		}
	}
	if cut != nil {
		c.Notes = append(c.Notes, fmt.Sprintf("Left out, as remarks: the words that end %s of the file.", rowList(cut)))
	}
}

func isWord(cell string) bool { return !isValue(cell) && !lex.IsMissing(cell) }

// isTotal recognises a last row of totals. It lacks the time, or the first cell,
// that the rows above have, and either says "total" there or adds up a column.
func isTotal(header row, above []row, last row) bool {
	if len(above) < 2 || last.values() == 0 {
		return false
	}
	lacks := func(j int) bool {
		if isValue(last.cell(j)) || j > 0 && !lex.NamesTime(header.cell(j)) && !isTime(above[0].cell(j)) {
			return false
		}
		return !slices.ContainsFunc(above[:min(len(above), headerRows)], func(r row) bool { return !isValue(r.cell(j)) })
	}
	keyless, named := false, false
	for j := range len(header.cells) {
		if lacks(j) {
			keyless, named = true, named || lex.NamesTotal(last.cell(j))
		}
	}
	for j := range len(last.cells) {
		if keyless && (named || addsUp(above, last, j, '.') || addsUp(above, last, j, ',')) {
			return true
		}
	}
	return false
}

// addsUp reports whether cell j of the last row is the sum of two or more above it.
func addsUp(above []row, last row, j int, decimal rune) bool {
	total, ok := lex.ParseNumber(last.cell(j), decimal)
	sum, parts := 0.0, 0
	for i := 0; ok && i < len(above); i++ {
		if x, _ := lex.ParseNumber(lex.Unflagged(above[i].cell(j)), decimal); x != 0 {
			sum, parts = sum+x, parts+1
		}
	}
	return parts > 1 && lex.AgreesRounded(total, sum)
}
