package report

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/text"
	"github.com/darwinlab/darwinlab/internal/version"
)

// methods returns what a paper needs in order to say how the fit was made.
func methods(fit *darwinfit.Result) []section {
	list := []section{{ID: "methods", Title: "Methods", List: fit.References(),
		Paragraphs: []string{fit.Methods() + " This report was made with darwinlab " + version.Number + "."}}}
	if table := priorTable(fit); len(table) > 1 {
		list = append(list, section{ID: "priors", Title: "Priors", Table: table,
			Paragraphs: []string{"The defaults are built on the data's scales, so this table gives each prior as it was used, from random draws of it."}})
	}
	return list
}

func priorTable(fit *darwinfit.Result) [][]string {
	rows := [][]string{{"parameter", "prior median", "90% of the prior"}}
	for _, p := range fit.Parameters {
		if len(p.PriorDraws) == 0 {
			continue
		}
		sorted := slices.Sorted(slices.Values(p.PriorDraws))
		lower, median, upper := sorted[len(sorted)/20], sorted[len(sorted)/2], sorted[len(sorted)-1-len(sorted)/20]
		rows = append(rows, []string{p.Name, text.Within(median, upper-lower), text.Within(lower, upper-lower) + " to " + text.Within(upper, upper-lower)})
	}
	return rows
}
