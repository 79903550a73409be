package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

// MaxShards limits Options.Shards.
const MaxShards = 100_000

// Options tunes [Fit] and [Run]. The zero value fits every series with the
// default model, and saves nothing.
type Options struct {
	// Fit holds for every series, its seed included. Its Workers are shared
	// among the series, and its Progress is not called.
	Fit darwinfit.Options

	// Forecast is the number of steps to forecast. The default is as far as a
	// series' covariates go on after its counts. Below, if positive, adds the
	// chance of an observation below that level.
	Forecast int
	Below    float64

	// Derive, if set, makes each fit's report in place of Forecast and Below,
	// and may add a comparison or checks. It is called concurrently. What it
	// returns beside an error is kept.
	Derive func(context.Context, *darwinfit.Result) (darwinfit.Report, error)
	// DeriveKey must change whenever what Derive does changes, so that a folder
	// never mixes the results of both.
	DeriveKey string

	// Shard, from 1 to Shards, takes every Shards-th label, starting with the
	// Shard-th. Zero for both takes them all.
	Shard, Shards int

	// Folder, if set, receives each result as it ends, and at last the tables.
	// If it holds results for the same data and options, those are not fitted
	// again. If it holds others, it is refused.
	Folder string

	// JSON, if set, receives a line for each label, in order, as they end: the
	// JSON of its report, with the key "label", and "error" if it failed.
	JSON io.Writer
	// CSV, if set, receives at the end the table of parameters. Any forecast,
	// comparison and backtest follow it, each after an empty line.
	CSV io.Writer

	// Progress, if set, is called at the start and after each series, never concurrently.
	Progress func(Progress)
}

func (o Options) check() error {
	switch {
	case (o.Shard != 0 || o.Shards != 0) && (o.Shard < 1 || o.Shard > o.Shards || o.Shards > MaxShards):
		return fmt.Errorf("there is no shard %d of %d: number them from 1, and make at most %d", o.Shard, o.Shards, MaxShards)
	case o.Forecast < 0 || o.Forecast > darwinfit.MaxForecast:
		return fmt.Errorf("cannot forecast %d steps: give from 0 to %d", o.Forecast, darwinfit.MaxForecast)
	case o.Fit.Workers < 0:
		return fmt.Errorf("there cannot be %d workers: give 0 for all cores", o.Fit.Workers)
	}
	return nil
}

// Progress says how far a run has come.
type Progress struct {
	// Done of the Total series have ended, in this run or an earlier one.
	Done, Total int
	// Left estimates the time to go. It is zero until a series has ended in this run.
	Left time.Duration
}

// Summary counts the outcomes of a run or a merge.
type Summary struct {
	// Series counts all of them. Resumed were found in the folder, Warned were
	// fitted with warnings, and Failed have an error.
	Series, Resumed, Warned, Failed int
	// Failures gives the label and the reason of the first few that failed.
	Failures []string
}

// Tables holds the results of a batch. Each frame starts with the column label.
// One that no series has a row for has no columns.
type Tables struct {
	Summary
	// Fits has a row for each label, with its warnings and any error.
	Fits dataframe.DataFrame
	// Parameters has the columns of [data.Parameters], and error. A series that
	// could not be fitted has one row, with the reason there.
	Parameters dataframe.DataFrame
	// These have the columns of package data's functions of the same names. The
	// last four have rows where Options.Derive gives them.
	States, Index, Forecast, ForecastTotals, Comparison, Backtest, Findings, RedList dataframe.DataFrame
	// Indicator is the geometric mean of all the series' indices. It is empty for
	// one shard of several, and where [darwinfit.Indicator] refuses their times.
	Indicator darwinfit.Trend
}

// Run fits the series, and writes to the options' Folder, JSON and CSV. It keeps
// no result in memory. A series that fails is no error of the run: the summary
// counts it.
func Run(ctx context.Context, parts *data.Parts, o Options) (Summary, error) {
	return run(ctx, parts, o, func(*journal) error { return nil })
}

// Fit is [Run], and returns the results as frames.
func Fit(ctx context.Context, parts *data.Parts, o Options) (tables Tables, err error) {
	tables.Summary, err = run(ctx, parts, o, tables.fill)
	return tables, err
}

// Load returns the results in the folder of a finished run or merge.
func Load(folder string) (tables Tables, err error) {
	j, err := readJournal(folder)
	if err != nil {
		return tables, err
	}
	defer func() { err = errors.Join(err, j.close()) }()
	if err := j.checkFinished(); err != nil {
		return tables, err
	}
	if tables.Summary, err = j.summary(); err != nil {
		return tables, err
	}
	err = tables.fill(j)
	return tables, err
}
