package text

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"
)

// Page lays out a title, a table and lists of sentences as plain text.
type Page struct{ strings.Builder }

// printable keeps a user's label from breaking a line or steering a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// Table writes a title, and rows in aligned columns.
func (p *Page) Table(title string, rows [][]string) {
	p.Paragraph("", title)
	p.WriteString("\n")
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			_, _ = fmt.Fprint(w, printable(cell), "\t") // a Builder cannot fail
		}
		_, _ = fmt.Fprintln(w)
	}
	_ = w.Flush()
	for line := range strings.Lines(text.String()) {
		p.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}

// List writes sentences as bullets under a heading, or nothing if there are none.
func (p *Page) List(heading string, sentences []string) {
	if len(sentences) > 0 {
		p.WriteString("\n" + heading + ":\n")
	}
	for _, s := range sentences {
		p.Paragraph("- ", s)
	}
}

// Paragraph wraps text, and indents it behind the bullet.
func (p *Page) Paragraph(bullet, text string) {
	const width = 100
	line := bullet
	for i, word := range strings.Fields(printable(text)) {
		if i > 0 && len(line)+len(word) >= width {
			p.WriteString(line + "\n")
			line = strings.Repeat(" ", len(bullet))
		} else if i > 0 {
			line += " "
		}
		line += word
	}
	p.WriteString(line + "\n")
}

// DropEmptyColumns removes those of the first columns that are empty below the header.
func DropEmptyColumns(rows [][]string, first int) [][]string {
	for j := first - 1; j >= 0; j-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[j] != "" }) {
			for i, row := range rows {
				rows[i] = slices.Delete(row, j, j+1)
			}
		}
	}
	return rows
}
