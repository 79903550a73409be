package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/data/batch"
	"github.com/darwinlab/darwinlab/internal/text"
	"github.com/darwinlab/darwinlab/report"
)

// A shard is the value of --shard.
type shard struct{ number, of int }

func (s *shard) define(flags *pflag.FlagSet) {
	flags.Func("shard", "`I/N` with --each, only the Ith of N shares of the labels, from 1", func(value string) error {
		number, of, _ := strings.Cut(value, "/")
		s.number, _ = strconv.Atoi(number)
		if s.of, _ = strconv.Atoi(of); s.number < 1 || s.number > s.of || s.of > batch.MaxShards {
			return fmt.Errorf("give a shard from 1 to N, and N up to %d, as in 2/4", batch.MaxShards)
		}
		return nil
	})
}

// runEach is fit with --each or --shard.
func (cmd *fitCommand) runEach(ctx context.Context, file string, c console) error {
	out := cmd.output
	switch {
	case cmd.input.each == "":
		return misuse("--shard needs --each, to name the column whose labels are shared out")
	case out.files != report.Options{}:
		return misuse("--each draws no figures: for those of one series, choose it with --where")
	}
	parts, err := cmd.input.parts(file, c.in)
	if err != nil {
		return err
	}
	// The batch looks after the folder. One sound series stands for all in the other checks.
	out.folder = ""
	for _, label := range parts.Labels {
		if s, fault := parts.Series(label); fault == nil {
			err = out.prepare(s)
			break
		}
	}
	if err != nil {
		return err
	}
	for _, note := range parts.Notes {
		if strings.HasPrefix(note, "Warning") {
			c.note("%s", note)
		}
	}
	bar := newProgressBar(c.err)
	o := cmd.batchOptions(out, c)
	o.Progress = batchProgress(bar, c)
	if o.DeriveKey, err = deriveKey(out); err != nil {
		return err
	}
	summary, err := batch.Run(ctx, parts, o)
	bar.clear()
	if errors.Is(err, context.Canceled) && o.Folder != "" {
		c.note("The fits that had ended are saved in %s. The same command resumes there.", o.Folder)
	}
	if err != nil {
		return err
	}
	return conclude(summary, o.Folder, c)
}

func (cmd *fitCommand) batchOptions(out output, c console) batch.Options {
	o := batch.Options{Fit: cmd.options, Forecast: out.forecast, Below: out.below, Shard: cmd.shard.number, Shards: cmd.shard.of, Folder: cmd.output.folder}
	o.Fit.Effects, o.Fit.Workers = cmd.input.effects(), out.threads
	o.Derive = func(ctx context.Context, result *darwinfit.Result) (darwinfit.Report, error) {
		own := out
		own.threads = max(1, result.Options.Workers)
		r, failures := own.report(ctx, result, nil)
		return r, errors.Join(failures...)
	}
	switch {
	case out.json && o.Folder != "":
		o.JSON = patientWriter{c.out}
	case out.json:
		o.JSON = c.out
	case o.Folder == "":
		o.CSV = c.out
	}
	return o
}

// deriveKey describes the flags that add to a fit's report, and that a batch's options do not hold.
func deriveKey(out output) (string, error) {
	var scenarios []string
	for _, file := range out.scenarioFiles {
		content, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		scenarios = append(scenarios, fmt.Sprintf("%s %x", filepath.Base(file), sha256.Sum256(content)))
	}
	out.forecast, out.below, out.threads, out.json, out.scenarioFiles = 0, 0, 0, false, scenarios
	return fmt.Sprintf("%+v", out), nil
}

// A patientWriter lets a run that is being saved outlast the reader of its output.
type patientWriter struct{ io.Writer }

func (w patientWriter) Write(p []byte) (int, error) {
	if n, err := w.Writer.Write(p); !readerLeft(err) {
		return n, err
	}
	return len(p), nil
}

// batchProgress keeps a terminal's line up to date, or adds to a log twice a minute.
func batchProgress(bar *progressBar, c console) func(batch.Progress) {
	logged := time.Now()
	return func(p batch.Progress) {
		line := fmt.Sprintf("%d of %d series done", p.Done, p.Total)
		if p.Left >= time.Second {
			line += fmt.Sprintf(", about %s left", p.Left.Round(time.Second))
		}
		if bar != nil {
			bar.draw(line)
		} else if time.Since(logged) >= 30*time.Second {
			logged = time.Now()
			c.note("%s", line)
		}
	}
}

// conclude says how a batch went, and returns an error if any series failed.
func conclude(s batch.Summary, folder string, c console) error {
	line := fmt.Sprintf("Fitted %d of %d series, %d with warnings.", s.Series-s.Failed, s.Series, s.Warned)
	if s.Resumed > 0 {
		line += fmt.Sprintf(" An earlier run had done %d.", s.Resumed)
	}
	if folder != "" {
		line += " The tables are in " + folder + ", and fits.csv there has each series' warnings."
	} else if s.Warned > 0 {
		line += " --json and --out give them all."
	}
	c.note("%s", line)
	if s.Failed == 0 {
		return nil
	}
	lines := append([]string{fmt.Sprintf("%d of the %d series failed:", s.Failed, s.Series)}, s.Failures...)
	if more := s.Failed - len(s.Failures); more > 0 {
		lines = append(lines, "and "+text.Plural(more, "other")+", whose reasons are in the results")
	}
	return errors.New(strings.Join(lines, "\n"))
}

// printEach is series with --each. It prints one long table.
func (cmd *seriesCommand) printEach(ctx context.Context, file string, c console) error {
	parts, err := cmd.parts(file, c.in)
	if err != nil {
		return err
	}
	for _, note := range parts.Notes {
		c.note("%s", note)
	}
	failed, headed := 0, false
	for _, label := range parts.Labels {
		s, err := parts.Series(label)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failed++
			c.note("%q cannot be read: %v", label, err)
			continue
		}
		c.note("%q: %s", label, strings.Join(data.Describe(s), " "))
		var table strings.Builder
		if err := data.WriteCSV(&table, parts.Frame(label, s)); err != nil {
			return err
		}
		rows := table.String()
		if headed {
			_, rows, _ = strings.Cut(rows, "\n")
		}
		if _, err := io.WriteString(c.out, rows); err != nil {
			return err
		}
		headed = true
	}
	if failed > 0 {
		return fmt.Errorf("%d of the %d series cannot be read", failed, len(parts.Labels))
	}
	return nil
}

type mergeCommand struct {
	flags  *pflag.FlagSet
	folder string
}

func (*mergeCommand) usage() string {
	return `Usage: darwinlab merge SHARD... --out DIR

Joins the folders that "darwinlab fit --each COL --shard I/N --out SHARD" wrote
into what one run would have written. It names any shard that is missing or
unfinished, and then writes nothing.

Examples:
  darwinlab merge shards/* --out results
`
}

func (cmd *mergeCommand) define(flags *pflag.FlagSet) {
	cmd.flags = flags
	flags.StringVar(&cmd.folder, "out", "", "`DIR` the folder for the whole")
}

func (cmd *mergeCommand) run(ctx context.Context, _ string, c console) error {
	if cmd.flags.NArg() == 0 || cmd.folder == "" {
		return misuse("name the shards' folders, and with --out one for the whole")
	}
	summary, err := batch.Merge(ctx, cmd.folder, cmd.flags.Args()...)
	if err != nil {
		return err
	}
	return conclude(summary, cmd.folder, c)
}
