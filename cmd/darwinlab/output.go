package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// output holds the flags that say what to derive from a fit, and where to put it.
type output struct {
	forecast                 int
	below                    float64
	compare, check, backtest bool
	threads                  int
	json                     bool
	folder                   string
}

func (o *output) define(flags *pflag.FlagSet) {
	const mostThreads = 4096
	countFlag(flags, &o.forecast, "forecast", "`STEPS` forecast this many observations", 0, darwinfit.MaxForecast)
	positiveFlag(flags, &o.below, "below", "`COUNT` with --forecast, the chance of falling below it")
	flags.BoolVar(&o.compare, "compare", false, "is evolution needed? Fit simpler rivals too")
	flags.BoolVar(&o.check, "check", false, "add posterior predictive checks and one-step residuals")
	flags.BoolVar(&o.backtest, "backtest", false, `score past one-step forecasts against "same as last year"`)
	countFlag(flags, &o.threads, "threads", "`N` the most cores to use (default: all)", 0, mostThreads)
	flags.BoolVar(&o.json, "json", false, "print JSON in place of tables")
	flags.StringVar(&o.folder, "out", "", "`DIR` write the summary, figures, draws and saved fit")
}

// prepare finds before a long fit what would fail after it.
func (o *output) prepare(s darwinfit.Series) error {
	if o.below > 0 && o.forecast == 0 {
		return misuse("--below needs --forecast, to say how many steps to look ahead")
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
	if o.folder != "" {
		if err := os.MkdirAll(o.folder, 0o777); err != nil {
			return fmt.Errorf("cannot make the folder for --out: %w", err)
		}
	}
	return nil
}

// deliver prints and saves what was asked for. A part that fails, such as a
// backtest of too short a series, does not cost the user the others.
func (o *output) deliver(ctx context.Context, result *darwinfit.Result, c console) error {
	report, failures := o.report(ctx, result, newProgressBar(c.err))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	write := writeText
	if o.json {
		write = writeJSON
	}
	failures = append(failures, write(c.out, report))
	if o.folder != "" {
		written, err := save(o.folder, report)
		if failures = append(failures, err); len(written) > 0 {
			c.note("Wrote to %s: %s", o.folder, strings.Join(written, ", "))
		}
	}
	return errors.Join(failures...)
}

func (o *output) report(ctx context.Context, result *darwinfit.Result, bar *progressBar) (darwinfit.Report, []error) {
	defer bar.clear()
	report := darwinfit.Report{Result: result, Below: o.below}
	options := result.Options
	options.Workers = o.threads
	var forecastErr, checkErr, compareErr, backtestErr error
	if o.forecast > 0 {
		report.Forecast, forecastErr = result.Forecast(o.forecast)
	}
	if o.check {
		report.Checks, checkErr = result.Check()
	}
	if o.compare {
		options.Progress = bar.of("comparison")
		report.Comparison, compareErr = darwinfit.Compare(ctx, result.Series, options)
	}
	if o.backtest {
		options.Progress = bar.of("backtest")
		report.Hindcast, backtestErr = darwinfit.Backtest(ctx, result.Series, options)
	}
	return report, []error{forecastErr, checkErr, compareErr, backtestErr}
}

func writeText(w io.Writer, report darwinfit.Report) error {
	_, err := fmt.Fprintln(w, strings.TrimRight(report.String(), "\n"))
	return err
}

func writeJSON(w io.Writer, report darwinfit.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}
