package show

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/sfpl"
)

// A frame longer than maxFrameRows shows only frameEndRows rows at each end.
const maxFrameRows, frameEndRows = 60, 10

// rowColumn is data.RowColumn. Importing data for it would link the xlsx
// reader into every cell.
const rowColumn = ".row"

// Table shows v as a table. It takes
//
//   - a gota DataFrame, of which more than 60 rows are cut to the first and last ten;
//   - a result of sfpl or darwinfit, with its notes and warnings;
//   - anything else with a method Table() [][]string;
//   - rows as [][]string or [][]any, the header first.
//
// Fractions keep six significant digits, however small they are.
// Text is never read as HTML or mathematics.
func Table(v any) {
	t := Must(tabulate(v))
	display(protocol.MIMETextHTML, t.html(), t.text(), nil)
}

type table struct {
	rows    [][]string // the header first
	remarks []string   // sentences that go below it
}

func tabulate(v any) (table, error) {
	switch v := v.(type) {
	case dataframe.DataFrame:
		return tabulateFrame(v)
	case interface{ Table() [][]string }:
		return table{v.Table(), remarks(v)}, nil
	case [][]string:
		return table{rows: v}, nil
	case [][]any:
		rows := make([][]string, len(v))
		for i, row := range v {
			for _, value := range row {
				rows[i] = append(rows[i], format(value))
			}
		}
		return table{rows: rows}, nil
	case *sfpl.Minimum:
		rows := [][]string{{"parameter", "value"}}
		for i, x := range v.X {
			rows = append(rows, []string{v.Names[i], format(x)})
		}
		outcome := fmt.Sprintf("The cost is %.10g after %d evaluations (%v).", v.Cost, v.Evaluations, v.Reason)
		return table{rows, append([]string{outcome}, warnings(v.Warnings)...)}, nil
	}
	return table{}, fmt.Errorf("show.Table cannot show a %T: give it a frame, a result, or rows as [][]any", v)
}

func remarks(result any) []string {
	switch r := result.(type) {
	case *sfpl.Result:
		effort := fmt.Sprintf("%d draws in %d chains, from %d evaluations.", len(r.Draws), r.Chains, r.Evaluations)
		return append([]string{effort}, warnings(r.Warnings)...)
	case interface{ Notes() []string }:
		return r.Notes()
	case *darwinfit.Result:
		return slices.Concat(r.Notes, r.Legend(), warnings(r.Warnings))
	case *darwinfit.Findings:
		return append([]string{strings.TrimSpace(r.Conclusion + " " + r.Limits)}, r.Notes...)
	case *darwinfit.RedList:
		return r.Notes
	case *darwinfit.Forecast:
		return r.Notes
	case *darwinfit.Comparison:
		return append([]string{r.Conclusion}, warnings(r.Warnings)...)
	case *darwinfit.Hindcast:
		return warnings(r.Warnings)
	case *darwinfit.Checks:
		return warnings(r.Warnings)
	}
	return nil
}

func warnings(texts []string) []string {
	labelled := make([]string, len(texts))
	for i, text := range texts {
		labelled[i] = "Warning: " + text
	}
	return labelled
}

func tabulateFrame(frame dataframe.DataFrame) (table, error) {
	if frame.Err != nil {
		return table{}, frame.Err
	}
	if slices.Contains(frame.Names(), rowColumn) {
		frame = frame.Drop(rowColumn)
	}
	length, width := frame.Dims()
	t := table{rows: [][]string{frame.Names()}}
	for i := 0; i < length; i++ {
		if length > maxFrameRows && i == frameEndRows {
			t.rows = append(t.rows, slices.Repeat([]string{"…"}, width))
			t.remarks = []string{fmt.Sprintf("%d rows in all.", length)}
			i = length - frameEndRows
		}
		row := make([]string, width)
		for j := range row {
			row[j] = formatElement(frame.Elem(i, j))
		}
		t.rows = append(t.rows, row)
	}
	return t, nil
}

// formatElement avoids gota's own formatting, which prints 1e-8 as 0.000000.
func formatElement(e series.Element) string {
	if e.IsNA() {
		return ""
	}
	return format(e.Val())
}

func format(value any) string {
	x, ok := value.(float64)
	switch {
	case !ok:
		return fmt.Sprint(value)
	case x == math.Trunc(x) && math.Abs(x) < 1e15: // A count or a date keeps all its digits.
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 6, 64)
}

// html uses only the tags that nbconvert's sanitiser, the strictest, keeps. It
// spells out any other, such as th or p, as text. Attributes it merely drops.
func (t table) html() string {
	var b strings.Builder
	b.WriteString(`<div class="tex2jax_ignore mathjax_ignore"><div` + scrollingLook + ">\n<table>\n")
	sentences := t.sentenceColumns()
	for i, row := range t.rows {
		b.WriteString("<tr>")
		for j, text := range row {
			look := ""
			switch {
			case sentences[j]:
				look = sentenceLook
			case strings.ContainsAny(text, " -"):
				look, text = phraseLook, strings.ReplaceAll(text, " ", "\u00a0") // in case both class and style are lost
			}
			if text = html.EscapeString(text); i == 0 {
				fmt.Fprintf(&b, `<td role="columnheader"%s><strong>%s</strong></td>`, look, text)
			} else {
				fmt.Fprintf(&b, "<td%s>%s</td>", look, text)
			}
		}
		b.WriteString("</tr>\n")
	}
	b.WriteString("</table>\n</div>\n")
	if len(t.remarks) > 0 {
		b.WriteString("<ul>\n")
		for _, remark := range t.remarks {
			fmt.Fprintf(&b, "<li>%s</li>\n", html.EscapeString(remark))
		}
		b.WriteString("</ul>\n")
	}
	b.WriteString("</div>")
	return b.String()
}

// Columns keep their width, so that a narrow window scrolls a table and does
// not squeeze it. An export drops the styles, and has its own for the classes.
const (
	scrollingLook = ` class="scrolls" style="overflow-x: auto"`
	sentenceLook  = ` class="sentence" style="min-width: 22em; text-align: left"`
	phraseLook    = ` class="phrase" style="white-space: nowrap"`
)

// sentenceColumns marks the columns whose text is long enough to break into lines.
func (t table) sentenceColumns() map[int]bool {
	const longestPhrase = 28
	marked := map[int]bool{}
	for _, row := range t.rows {
		for j, text := range row {
			marked[j] = marked[j] || len(text) > longestPhrase && strings.Contains(text, " ")
		}
	}
	return marked
}

func (t table) text() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range t.rows {
		Must(fmt.Fprintln(w, strings.Join(row, "\t")))
	}
	Must(0, w.Flush())
	return strings.TrimSuffix(b.String()+strings.Join(t.remarks, "\n"), "\n")
}
