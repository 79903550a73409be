package figure

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// mostFollowed is how many populations a report follows through time in more
// than their paths and forecasts.
const mostFollowed = 12

// Report returns the figures of whichever parts a report has, by names that
// suit files:
//
//   - of the fit, paths, posteriors, traces, pairs, sites and effects;
//   - of its findings, index, kobe, capacity, selection, fitness, optimum, lag, trait_change, critical_rate and interactions;
//   - of a life cycle, classes, life_cycle and elasticities;
//   - of its forecast, forecast, scenarios, risk and totals;
//   - residuals, checks, comparison, backtest, horizons and red_list.
//
// It draws nothing that is Unbounded, and no risk that is all but nil.
func Report(r darwinfit.Report) map[string]*Figure {
	figures := map[string]*Figure{}
	add := func(name string, wanted bool, draw func() *Figure) {
		if wanted {
			figures[name] = draw()
		}
	}
	r = withoutUnbounded(r)
	if fit := r.Result; fit != nil {
		free, few := len(bounded(freeOfFit(fit))), len(populationsOf(fit.Paths)) <= mostFollowed
		local, _ := localParameters(fit)
		figures["paths"] = Paths(fit)
		add("posteriors", free > 0, func() *Figure { return Posteriors(fit) })
		add("traces", free > 0 && fit.Options.Method == darwinfit.Posterior, func() *Figure { return FitTraces(fit) })
		add("pairs", free > 1, func() *Figure { return FitPairs(fit) })
		add("sites", local != nil, func() *Figure { return Sites(fit) })
		add("effects", effectsOf(fit) != nil, func() *Figure { return Effects(fit) })
		add("classes", few && fit.Series.Classes != nil, func() *Figure { return Classes(fit) })
		if f := r.Findings; f != nil {
			add("life_cycle", f.Cycle != nil, func() *Figure { return LifeCycle(f.Cycle) })
			add("elasticities", f.Cycle != nil, func() *Figure { return FitElasticities(f) })
			add("index", f.Trends != nil && len(populationsOf(fit.Paths)) > 1, func() *Figure { return Index(f.Trends...) })
			add("kobe", few && kobePaths(f) != nil, func() *Figure { return Kobe(f) })
			add("capacity", few && curvesOf(f, "capacity") != nil, func() *Figure { return Capacity(fit, f) })
			add("selection", few && curvesOf(f, "selection_gradient") != nil, func() *Figure { return Selection(f) })
			add("fitness", few && f.Landscapes != nil, func() *Figure { return Fitness(fit, f) })
			add("optimum", few && curvesOf(f, "optimum") != nil, func() *Figure { return Optimum(fit, f) })
			add("lag", few && curvesOf(f, "lag") != nil, func() *Figure { return Lag(f) })
			add("interactions", f.Stability != nil && f.Stability.Species != nil, func() *Figure { return Interactions(f) })
			add("trait_change", hasQuantity(f, "change", nil) && (f.Cycle == nil || hasQuantity(f, "change_by_composition", nil)), func() *Figure { return TraitChange(f) })
			add("critical_rate", hasQuantity(f, "critical_rate", nil), func() *Figure { return CriticalRate(f) })
		}
		if f := r.Forecast; f != nil {
			risky := mayFallBelow(f, r.Below) || mayDieOut(f)
			figures["forecast"] = Forecast(fit, f)
			add("scenarios", few && hasScenarios(f) && (f.Lags != nil || risky), func() *Figure { return Scenarios(fit, f, r.Below) })
			add("risk", risky, func() *Figure { return Risk(f, r.Below) })
			add("totals", len(f.Totals) > 0, func() *Figure { return Totals(fit, f) })
		}
	}
	if c := r.Checks; c != nil {
		add("residuals", len(c.Residuals) > 0, func() *Figure { return Residuals(c) })
		add("checks", len(c.Statistics) > 0, func() *Figure { return Checks(c) })
	}
	add("red_list", r.RedList != nil, func() *Figure { return RedList(r.RedList) })
	add("comparison", r.Comparison != nil, func() *Figure { return Comparison(r.Comparison) })
	if h := r.Hindcast; h != nil {
		add("backtest", len(h.Paths) > 0, func() *Figure { return Backtest(h) })
		add("horizons", slices.ContainsFunc(h.Skills, func(s darwinfit.Skill) bool { return s.Horizon > 1 }), func() *Figure { return Horizons(h) })
	}
	return figures
}

// withoutUnbounded returns a report that lacks the paths and curves which the data do not bound.
func withoutUnbounded(r darwinfit.Report) darwinfit.Report {
	if r.Result != nil {
		fit := *r.Result
		fit.Paths, r.Result = slices.DeleteFunc(slices.Clone(fit.Paths), func(p darwinfit.Path) bool { return p.Unbounded }), &fit
	}
	if r.Findings != nil {
		f := *r.Findings
		f.Curves, r.Findings = slices.DeleteFunc(slices.Clone(f.Curves), func(c darwinfit.Curve) bool { return c.Unbounded }), &f
	}
	return r
}
