package report

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/text"
)

var errNoWriter = errors.New("there is nowhere to write the report: give a writer, such as os.Stdout")

// mostFindingsShown is the longest table of findings that a reader would go through.
const mostFindingsShown = 50

// withFindings derives the findings if they are lacking, where the fit allows.
func withFindings(r darwinfit.Report) darwinfit.Report {
	if r.Findings == nil && r.Result != nil {
		r.Findings, _ = r.Result.Findings()
	}
	return r
}

// answer returns the paragraphs that a report leads with.
func answer(r darwinfit.Report) (paragraphs []string) {
	if r.Findings != nil {
		paragraphs = append(paragraphs, r.Findings.Conclusion)
		if r.Findings.Limits != "" {
			paragraphs = append(paragraphs, r.Findings.Limits)
		}
	}
	if r.Comparison != nil {
		paragraphs = append(paragraphs, r.Comparison.Conclusion)
	}
	if all := warnings(r); len(all) > 0 && paragraphs != nil {
		paragraphs[len(paragraphs)-1] += " Read the " + strings.TrimPrefix(text.Plural(len(all), "warning"), "1 ") + " below."
	}
	return paragraphs
}

// tooManyFindings returns the words that stand for a table that is too long, or "".
func tooManyFindings(f *darwinfit.Findings) string {
	if f == nil || len(f.Quantities) <= mostFindingsShown {
		return ""
	}
	return fmt.Sprintf("The %d findings, such as each population's carrying capacity, are in the JSON and in findings.csv.", len(f.Quantities))
}

// WriteText writes what the command prints: the answer in a few sentences, if
// the report has findings or a comparison, and then the tables.
func WriteText(w io.Writer, r darwinfit.Report) error {
	if w == nil {
		return errNoWriter
	}
	var page text.Page
	for _, paragraph := range answer(r) {
		page.Paragraph("", paragraph)
		page.WriteString("\n")
	}
	elsewhere := tooManyFindings(r.Findings)
	if elsewhere != "" {
		r.Findings = nil
	}
	if page.WriteString(r.String()); elsewhere != "" {
		page.WriteString("\n")
		page.Paragraph("", elsewhere)
	}
	_, err := fmt.Fprintln(w, strings.TrimRight(page.String(), "\n"))
	return err
}

// WriteJSON writes what the command prints with --json.
func WriteJSON(w io.Writer, r darwinfit.Report) error {
	if w == nil {
		return errNoWriter
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
