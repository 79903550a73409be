package figure

import "github.com/darwinlab/darwinlab/darwinfit"

// Report returns the figures of whichever parts a report has, by names that
// suit files: paths, posteriors, traces, pairs, forecast, residuals, checks,
// comparison and backtest.
func Report(r darwinfit.Report) map[string]*Figure {
	figures := map[string]*Figure{}
	if fit := r.Result; fit != nil {
		figures["paths"] = Paths(fit)
		if free := len(freeOfFit(fit)); free > 0 {
			figures["posteriors"] = Posteriors(fit)
			if fit.Options.Method == darwinfit.Posterior {
				figures["traces"] = FitTraces(fit)
			}
			if free > 1 {
				figures["pairs"] = FitPairs(fit)
			}
		}
		if names, _ := localParameters(fit); names != nil {
			figures["sites"] = Sites(fit)
		}
		if effectsOf(fit) != nil {
			figures["effects"] = Effects(fit)
		}
		if r.Forecast != nil {
			figures["forecast"] = Forecast(fit, r.Forecast)
		}
	}
	if r.Checks != nil && len(r.Checks.Residuals) > 0 {
		figures["residuals"] = Residuals(r.Checks)
	}
	if r.Checks != nil && len(r.Checks.Statistics) > 0 {
		figures["checks"] = Checks(r.Checks)
	}
	if r.Comparison != nil {
		figures["comparison"] = Comparison(r.Comparison)
	}
	if r.Hindcast != nil && len(r.Hindcast.Paths) > 0 {
		figures["backtest"] = Backtest(r.Hindcast)
	}
	return figures
}
