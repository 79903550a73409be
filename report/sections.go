package report

import (
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/internal/text"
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
	read, cautions := data.Describe(fit.Series), warnings(r)
	if cautions == nil {
		cautions = []string{"There are none."}
	}
	list := []section{
		{ID: "answer", Title: "The answer", Paragraphs: answer(r), Figures: []string{"index", "paths", "classes"}},
		{ID: "warnings", Title: "Warnings", List: cautions},
		{ID: "data", Title: "What was read", List: read},
		{ID: "parameters", Title: "Parameters", Table: fit.Table(), Figures: []string{"posteriors", "effects"},
			List: append(without(fit.Notes, read), fit.Legend()...)},
	}
	if rows := fit.SiteTable(); rows != nil {
		list = append(list, section{ID: "sites", Title: "Each site", Table: rows, Figures: []string{"sites"},
			Paragraphs: []string{"These are each site's own parameters, with their 90% intervals."}})
	}
	if f := r.Findings; f != nil {
		list = append(list, section{ID: "findings", Title: "What follows from the fit", Table: f.Table(), List: f.Notes,
			Figures: []string{"life_cycle", "elasticities", "kobe", "capacity", "selection", "fitness", "optimum", "lag", "trait_change", "critical_rate"}})
		if s := f.Stability; s != nil {
			list = append(list, stability(s))
		}
	}
	if c := r.Comparison; c != nil {
		list = append(list, section{ID: "comparison", Title: "Rival models", Table: c.Table(), Figures: []string{"comparison"},
			Paragraphs: []string{c.Conclusion, "Evidence and score are relative to the best model's, which is 0."}})
	}
	if f := r.Forecast; f != nil {
		shown := []string{"forecast", "risk"}
		if slices.Contains(figures, "scenarios") { // which holds both
			figures, shown = without(figures, shown), []string{"scenarios"}
		}
		list = append(list, section{ID: "forecast", Title: "Forecast", Table: f.TableBelow(r.Below), List: f.Notes, Figures: shown,
			Paragraphs: []string{"The forecast is of the next observations, so it includes their errors of measurement."}})
		if f.Totals != nil {
			list = append(list, section{ID: "totals", Title: "The total", Figures: []string{"totals"},
				Table: (&darwinfit.Forecast{Fans: f.Totals, TimeName: f.TimeName, Step: f.Step}).TableBelow(r.Below)})
		}
	}
	if r.Catch != nil {
		list = append(list, section{ID: "catch", Title: "The largest catch", Paragraphs: []string{r.Catch.String()}})
	}
	if l := r.RedList; l != nil {
		list = append(list, section{ID: "red-list", Title: "Red List criteria", Table: l.Table(), List: l.Notes, Figures: []string{"red_list"},
			Paragraphs: []string{fmt.Sprintf("A generation is taken to be %.3g years.", l.GenerationTime)}})
	}
	if r.Hindcast != nil {
		list = append(list, section{ID: "backtest", Title: "Past forecasts", Table: r.Hindcast.Table(), Figures: []string{"backtest", "horizons"},
			Paragraphs: []string{"Each was made from earlier data alone. A ratio below 1 beats “same as last time”."}})
	}
	if r.Checks != nil {
		list = append(list, section{ID: "checks", Title: "Does the model fit?", Table: r.Checks.Table(), Figures: []string{"checks", "residuals"},
			Paragraphs: []string{"The data stand beside series simulated from the fit, with density on the log scale. " +
				"A share near 0% or 100% marks a feature that the model misses. The one-step errors should show no pattern."}})
	}
	list = append(list, bySite(r)...)
	computation := section{ID: "computation", Title: "The draws", Figures: []string{"traces", "pairs"},
		Paragraphs: []string{"Draws that lie along a ridge show two parameters that the data cannot tell apart."}}
	named := slices.Clone(computation.Figures)
	for _, s := range list {
		named = append(named, s.Figures...)
	}
	if others := without(figures, named); len(others) > 0 {
		list = append(list, section{ID: "more", Title: "More figures", Figures: others})
	}
	return slices.Concat(list, []section{computation}, methods(fit))
}

func stability(s *darwinfit.Stability) section {
	title, what, table := "Equilibrium", "above zero", "The table gives the equilibrium, where there is one."
	if s.Species != nil {
		title, what, table = "Interactions and coexistence", "with every species present", "The table gives the interactions at the mean densities and traits."
	}
	page := section{ID: "stability", Title: title, Figures: []string{"interactions"}, Paragraphs: []string{
		fmt.Sprintf("Without noise, drift or removals, the probability of an equilibrium %s is %s, and of a stable one %s.",
			what, text.Percent(s.ChanceCoexist), text.Percent(s.ChanceStable))}}
	if rows := s.Table(); len(rows) > 1 {
		page.Table, page.Paragraphs = rows, append(page.Paragraphs, table)
	}
	return page
}

// bySite gives the comparison, the backtest and the checks for each of several populations.
func bySite(r darwinfit.Report) (list []section) {
	add := func(id, title string, table [][]string) {
		if table != nil {
			list = append(list, section{ID: id + "-by-site", Title: title, Table: table})
		}
	}
	if r.Comparison != nil {
		add("comparison", "Rivals' forecast scores by site", r.Comparison.SiteTable())
	}
	if r.Hindcast != nil {
		add("backtest", "One-step forecasts by site", r.Hindcast.SiteTable())
	}
	if r.Checks != nil {
		add("checks", "Each site's noise against its simulations", r.Checks.SiteTable())
	}
	return list
}

func without(all, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(unwanted, s) })
}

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
	return distinct
}
