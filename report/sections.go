package report

import (
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// A section is one part of the page. The template shows its fields in this order.
type section struct {
	ID, Title  string
	Paragraphs []string
	Table      [][]string // the header first
	List       []string
	Figures    []string // by their names in figure.Report
}

// sections lays out the page. A figure that no section names goes in one of its own.
func sections(r darwinfit.Report, figures []string) []section {
	fit := r.Result
	read := describe(fit.Series)
	list := []section{
		{ID: "answer", Title: "The answer", Paragraphs: answer(r), Figures: []string{"paths"}},
		{ID: "warnings", Title: "Warnings", List: warnings(r)},
		{ID: "data", Title: "What was read", List: read},
		{ID: "parameters", Title: "Parameters", Table: fit.Table(), Figures: []string{"posteriors"},
			List: slices.DeleteFunc(slices.Clone(fit.Notes), func(note string) bool { return slices.Contains(read, note) })},
	}
	if r.Comparison != nil {
		list = append(list, section{ID: "comparison", Title: "Is evolution needed?", Table: r.Comparison.Table(), Figures: []string{"comparison"},
			Paragraphs: []string{"Evidence and score are relative to the best model's, which is 0."}})
	}
	if r.Forecast != nil {
		list = append(list, section{ID: "forecast", Title: "Forecast", Table: forecastTable(r), Figures: []string{"forecast"},
			Paragraphs: []string{"The forecast is of the next observations, so it includes their errors of measurement."}})
	}
	if r.Hindcast != nil {
		list = append(list, section{ID: "backtest", Title: "Past forecasts", Table: r.Hindcast.Table(), Figures: []string{"backtest"},
			Paragraphs: []string{"Each was made from earlier data alone. A ratio below 1 beats “same as last time”."}})
	}
	if r.Checks != nil {
		list = append(list, section{ID: "checks", Title: "Does the model fit?", Table: r.Checks.Table(), Figures: []string{"checks", "residuals"},
			Paragraphs: []string{"The data stand beside series simulated from the fit, with density on the log scale. " +
				"A share near 0% or 100% marks a feature that the model misses. The one-step errors should show no pattern."}})
	}
	computation := section{ID: "computation", Title: "The draws", Figures: []string{"traces", "pairs"},
		Paragraphs: []string{"Draws that lie along a ridge show two parameters that the data cannot tell apart."}}
	named := slices.Clone(computation.Figures)
	for _, s := range list {
		named = append(named, s.Figures...)
	}
	if others := slices.DeleteFunc(figures, func(name string) bool { return slices.Contains(named, name) }); len(others) > 0 {
		list = append(list, section{ID: "more", Title: "More figures", Figures: others})
	}
	return append(list, computation, section{ID: "methods", Title: "Methods", Paragraphs: methods(r)})
}

func describe(s darwinfit.Series) []string { return s.Notes }

func answer(r darwinfit.Report) []string {
	var paragraphs []string
	if r.Comparison != nil {
		paragraphs = append(paragraphs, r.Comparison.Conclusion)
	}
	return paragraphs
}

func methods(r darwinfit.Report) []string { return nil }

// warnings gathers those of all the parts, once each.
func warnings(r darwinfit.Report) []string {
	all := r.Result.Warnings
	if r.Checks != nil {
		all = slices.Concat(all, r.Checks.Warnings)
	}
	if r.Comparison != nil {
		all = slices.Concat(all, r.Comparison.Warnings)
	}
	if r.Hindcast != nil {
		all = slices.Concat(all, r.Hindcast.Warnings)
	}
	var distinct []string
	for _, warning := range all {
		if !slices.Contains(distinct, warning) {
			distinct = append(distinct, warning)
		}
	}
	if distinct == nil {
		return []string{"There are none."}
	}
	return distinct
}

// forecastTable adds the chances of falling below the report's level, if it has one.
func forecastTable(r darwinfit.Report) [][]string {
	const leastChance = 0.001 // that a few thousand futures can show
	rows := r.Forecast.Table()
	if r.Below <= 0 {
		return rows
	}
	cells := []string{fmt.Sprintf("below %g by then", r.Below)}
	for _, fan := range r.Forecast.Fans {
		if fan.Trait >= 0 {
			continue
		}
		for _, chance := range fan.ChanceBelow(r.Below) {
			if chance < leastChance {
				cells = append(cells, "<0.1%")
			} else {
				cells = append(cells, fmt.Sprintf("%.1f%%", 100*chance))
			}
		}
	}
	for i := range min(len(rows), len(cells)) {
		rows[i] = append(rows[i], cells[i])
	}
	return rows
}
