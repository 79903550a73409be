package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/report"
)

// output holds the flags that say what to derive from a fit, and where to put it.
type output struct {
	forecast, horizon        int
	below, risk, generation  float64
	redList                  bool
	compare, check, backtest bool
	scenarioFiles            []string
	scenarioFormat           func(file, sheet string) data.Format
	threads                  int
	json                     bool
	folder                   string
	files                    report.Options

	// plans holds the forecast's scenarios: those of scenarioFiles, or else of an earlier run.
	plans []darwinfit.Scenario
	// fit is the file that report was given. It is copied, never encoded anew.
	fit []byte
	// redoing says that the folder holds results of this fit, which a failure must not cost.
	redoing bool
}

func (o *output) define(flags *pflag.FlagSet) {
	countFlag(flags, &o.forecast, "forecast", "`STEPS` forecast this many observations", 0, darwinfit.MaxForecast)
	flags.StringArrayVar(&o.scenarioFiles, "scenario", nil, "`FILE...` forecast under this table of future covariates or removals")
	positiveFlag(flags, &o.below, "below", "`COUNT` add to a forecast the chance of falling below it")
	positiveFlag(flags, &o.risk, "risk", "`CHANCE` find the largest catch that keeps --below to this chance")
	flags.BoolVar(&o.redList, "red-list", false, "give the chances of the Red List's criteria A2 and E")
	positiveFlag(flags, &o.generation, "generation-time", "`YEARS` for --red-list (default: from classes or survival)")
	flags.BoolVar(&o.compare, "compare", false, "is evolution needed? Fit simpler rivals too")
	flags.BoolVar(&o.check, "check", false, "add posterior predictive checks and one-step residuals")
	flags.BoolVar(&o.backtest, "backtest", false, `score past forecasts against "same as last year"`)
	countFlag(flags, &o.horizon, "horizon", "`STEPS` how far ahead --backtest scores (default: 1)", 1, darwinfit.MaxGap)
	o.defineDelivery(flags, "`DIR` write report.html, tables as CSV, figures and the fit")
}

// defineDelivery defines the flags that any kind of result has.
func (o *output) defineDelivery(flags *pflag.FlagSet, outUsage string) {
	countFlag(flags, &o.threads, "threads", "`N` the most cores to use (default: all)", 0, mostThreads)
	flags.BoolVar(&o.json, "json", false, "print JSON in place of tables")
	flags.StringVar(&o.folder, "out", "", outUsage)
	flags.Func("figures", "`png|pdf|svg` the format of the figures in --out (default: png)", func(text string) error {
		if o.files.Figures = strings.ToLower(text); !slices.Contains([]string{"png", "pdf", "svg"}, o.files.Figures) {
			return errors.New("give png, pdf or svg")
		}
		return nil
	})
	positiveFlag(flags, &o.files.ColumnWidth, "column-width", "`MM` a journal's column, for figures (default: 85 for pdf and svg)")
	flags.StringVar(&o.files.Font, "font", "", "`FILE` a font for figures with Chinese or other scripts")
}

var errFiguresNeedOut = misuse("--figures, --column-width and --font need --out, to say where the figures go")

// prepare finds before a long fit what would fail after it.
func (o *output) prepare(s darwinfit.Series) error {
	if o.below > 0 && o.forecast == 0 && o.scenarioFiles == nil && o.plans == nil && !endsUncounted(s) {
		return misuse("--below needs --forecast, to say how many steps to look ahead")
	}
	if o.risk > 0 && (o.risk >= 1 || o.below == 0 || o.forecast == 0) {
		return misuse("--risk is a chance such as 0.1, and needs --below and --forecast, to say of what and by when")
	}
	if _, err := o.scenarios(s); err != nil {
		return err
	}
	if o.horizon > 0 && !o.backtest {
		return misuse("--horizon needs --backtest: for a forecast, give --forecast %d", o.horizon)
	}
	if last, steps := slices.Max(s.Time), float64(o.forecast); last > 1800 && last < steps && steps <= last+100 {
		return misuse("--forecast counts steps, and %d looks like a year: the data end in %g, so give %g for yearly data", o.forecast, last, math.Ceil(steps-last))
	}
	if n := len(slices.Compact(slices.Sorted(slices.Values(s.Population)))); n*o.forecast > darwinfit.MaxForecast {
		return misuse("a forecast of %d steps for each of %d populations is past the limit of %d in all: ask for fewer", o.forecast, n, darwinfit.MaxForecast)
	}
	if o.threads > 0 {
		runtime.GOMAXPROCS(min(o.threads, runtime.NumCPU())) // The collector keeps to the share too.
	}
	if o.folder == "" && o.files != (report.Options{}) {
		return errFiguresNeedOut
	}
	if o.folder != "" {
		if err := report.Prepare(o.folder, o.files, o.askedFiles()...); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
	}
	return nil
}

// endsUncounted reports that the last time has no count, as when covariates go on into the future.
func endsUncounted(s darwinfit.Series) bool {
	last := floats.MaxIdx(s.Time)
	return s.Density != nil && math.IsNaN(s.Density[last]) || s.LogDensity != nil && math.IsNaN(s.LogDensity[last])
}

func (o *output) scenarios(s darwinfit.Series) (all []darwinfit.Scenario, _ error) {
	if o.scenarioFiles == nil {
		return o.plans, nil
	}
	for _, file := range o.scenarioFiles {
		scenario, err := data.ReadScenario(file, o.scenarioFormat(file, ""), s)
		if err != nil {
			return nil, forTable(file, err)
		}
		if slices.ContainsFunc(all, func(other darwinfit.Scenario) bool { return other.Name == scenario.Name }) {
			return nil, misuse("two scenarios are called %q, after their files: rename one", scenario.Name)
		}
		all = append(all, scenario)
	}
	return all, nil
}

// forecastFrom returns nil unless the flags or the series' last rows ask for a forecast.
func (o *output) forecastFrom(result *darwinfit.Result) (*darwinfit.Forecast, error) {
	scenarios, err := o.scenarios(result.Series)
	if err != nil || o.forecast == 0 && o.below == 0 && scenarios == nil && result.StepsAhead() == 0 {
		return nil, err
	}
	o.plans = scenarios
	return result.ForecastUnder(o.forecast, scenarios...)
}

// deliver saves and prints what was asked for. A part that fails or is
// interrupted, such as a long comparison, does not cost the user the others.
func (o *output) deliver(ctx context.Context, result *darwinfit.Result, c console) error {
	delivering.RLock()
	r, failures := o.report(ctx, result, newProgressBar(c.err))
	var err error
	notes := []string{"Nothing in " + o.folder + " was changed."}
	if !o.redoing || errors.Join(failures...) == nil {
		notes, err = o.save(r) // first, since printing may wait on a pager
	}
	delivering.RUnlock()
	failures = append(failures, err)
	write := report.WriteText
	if o.json {
		write = report.WriteJSON
	}
	if err := write(c.out, r); !readerLeft(err) {
		failures = append(failures, err)
	}
	for _, note := range notes {
		c.note("%s", note)
	}
	failures = slices.DeleteFunc(failures, func(err error) bool { return errors.Is(err, context.Canceled) })
	return cmp.Or(errors.Join(failures...), ctx.Err())
}

func (o *output) report(ctx context.Context, result *darwinfit.Result, bar *progressBar) (darwinfit.Report, []error) {
	defer bar.clear()
	r := darwinfit.Report{Result: result, Below: o.below}
	options := result.Options
	options.Workers, options.Horizon = o.threads, o.horizon
	var forecastErr, catchErr, listErr, checkErr, compareErr, backtestErr error
	r.Findings, _ = result.Findings() // A fit that has none says why in its warnings.
	r.Forecast, forecastErr = o.forecastFrom(result)
	if o.risk > 0 {
		r.Catch, catchErr = result.LargestCatch(o.forecast, o.below, o.risk)
	}
	if o.redList || o.generation > 0 {
		r.RedList, listErr = result.RedList(o.generation)
	}
	if o.check {
		r.Checks, checkErr = result.Check()
	}
	if o.compare {
		options.Progress = bar.of("comparison")
		r.Comparison, compareErr = darwinfit.Compare(ctx, result.Series, options)
	}
	if o.backtest {
		options.Progress = bar.of("backtest")
		r.Hindcast, backtestErr = darwinfit.Backtest(ctx, result.Series, options)
	}
	return r, []error{forecastErr, catchErr, listErr, checkErr, compareErr, backtestErr}
}
