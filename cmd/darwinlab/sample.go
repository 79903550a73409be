package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/formula/posterior"
	"github.com/darwinlab/darwinlab/internal/folder"
	"github.com/darwinlab/darwinlab/report"
	"github.com/darwinlab/darwinlab/sfpl"
)

type sampleCommand struct {
	flags    *pflag.FlagSet
	data     []string
	format   data.Format
	own      ownFormats
	options  sfpl.Options
	minimize bool
	output   output
}

func (*sampleCommand) usage() string {
	return `Usage: darwinlab sample MODEL... [--data FILE] [flags]

Samples the posterior that the text file MODEL states, and prints a summary of
its parameters. Several models of the same observations are compared by LOO.
MODEL may be - for standard input. A model returns minus its log density:

  mu, s := param(), param(0, inf)
  return -normal_lpdf(mu, 0, 10) - cauchy_lpdf(s, 0, 5) - sum(observe(normal_lpdf(y, mu, s)))

Examples:
  darwinlab sample schools.model --data schools.json --seed 1 --out schools
  darwinlab sample line.model curve.model --data growth.csv --json
  darwinlab sample line.model --data growth.csv --minimize
`
}

func (cmd *sampleCommand) define(flags *pflag.FlagSet) {
	const mostDraws, mostChains = 10_000_000, 256
	o := &cmd.options
	cmd.flags = flags
	defineFormat(flags, &cmd.format)
	cmd.own.define(flags)
	flags.StringArrayVar(&cmd.data, "data", nil, "`FILE...` Stan's JSON, or a table whose columns become vectors")
	countFlag(flags, &o.Draws, "draws", "`N` the least number of draws (default: 4000, unless --ess is given)", 1, mostDraws)
	positiveFlag(flags, &o.MinESS, "ess", "`N` effective draws of each parameter (default: 1000, unless --draws is given)")
	countFlag(flags, &o.Chains, "chains", "`N` chains (default: 4 or 8, as suits the sampler)", 1, mostChains)
	countFlag(flags, &o.MaxEvaluations, "max-evaluations", "`N` stop after this many evaluations", 1, math.MaxInt32)
	flags.BoolVar(&cmd.minimize, "minimize", false, "find the mode in place of sampling")
	seedFlag(flags, &o.Seed)
	cmd.output.defineDelivery(flags, "`DIR` write report.html, the draws and tables as CSV, and figures")
}

// A modelFile is the text of one model.
type modelFile struct {
	path, name, source string
	*formula.Model
}

func (cmd *sampleCommand) run(ctx context.Context, _ string, c console) error {
	models, err := cmd.prepare(c.in)
	if err != nil {
		return err
	}
	variables, notes, err := cmd.readData(models)
	if err != nil {
		return err
	}
	for i, m := range models {
		var mistake *formula.Error
		models[i].Model, err = formula.NewModel(ctx, m.source, nil, variables)
		for errors.As(err, &mistake) && inAnotherCase(mistake, variables, &notes) {
			models[i].Model, err = formula.NewModel(ctx, m.source, nil, variables)
		}
		if errors.As(err, &mistake) {
			return fmt.Errorf("%s: line %d, column %d: %s", m.path, mistake.Line, mistake.Column, mistake.Cause)
		} else if err != nil {
			return fmt.Errorf("%s: %w", m.path, err)
		}
	}
	// A signal now ends the program only when the draws so far have been saved.
	delivering.RLock()
	find := cmd.sample
	if cmd.minimize {
		find = cmd.mode
	}
	found, saved, err := find(ctx, models, notes, newProgressBar(c.err))
	delivering.RUnlock()
	if found != nil {
		if _, failure := c.out.Write(found.printed(cmd.output.json)); !readerLeft(failure) {
			err = errors.Join(err, failure)
		}
	}
	for _, note := range cmd.output.notes(saved) {
		c.note("%s", note)
	}
	return cmp.Or(err, ctx.Err())
}

// inAnotherCase gives a name that a model lacks the data of the one variable that differs
// from it only in case, and reports whether it did. A single letter is left alone, since
// in mathematics n is not N.
func inAnotherCase(mistake *formula.Error, variables formula.Data, notes *[]string) bool {
	cause, unknown := strings.CutPrefix(mistake.Cause, "unknown name ")
	name, _, _ := strings.Cut(cause, ":")
	alike := slices.DeleteFunc(slices.Collect(maps.Keys(variables)), func(known string) bool { return !strings.EqualFold(known, name) })
	if !unknown || len([]rune(name)) < 2 || len(alike) != 1 || alike[0] == name {
		return false
	}
	variables[name], *notes = variables[alike[0]], append(*notes, fmt.Sprintf("The data's %s was taken as the model's %s.", alike[0], name))
	return true
}

// prepare reads the models, and finds before a long run what would fail after it.
func (cmd *sampleCommand) prepare(stdin io.Reader) (models []modelFile, err error) {
	o, paths := &cmd.output, cmd.flags.Args()
	switch {
	case len(paths) == 0:
		return nil, misuse("name the file that holds the model")
	case cmd.minimize && (len(paths) > 1 || cmd.options.Draws > 0 || cmd.options.MinESS > 0 || cmd.options.Chains > 0):
		return nil, misuse("--minimize takes one model and makes no draws: leave out other models, --draws, --ess and --chains")
	case o.folder == "" && o.files != (report.Options{}):
		return nil, errFiguresNeedOut
	}
	var names []string
	for _, path := range paths {
		m := modelFile{path: path, name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
		if path == "-" {
			m.path, m.name = "standard input", "model"
		}
		if slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, m.name) }) {
			return nil, misuse("two models are called %q, after their files: rename one", m.name)
		}
		if m.source, err = readModel(path, stdin); err != nil {
			return nil, err
		}
		models, names = append(models, m), append(names, m.name)
	}
	if cmd.options.Workers = o.threads; o.threads > 0 {
		runtime.GOMAXPROCS(min(o.threads, runtime.NumCPU()))
	}
	if err := o.checkInputs(slices.Concat(paths, cmd.data)...); err != nil || o.folder == "" {
		return models, err
	}
	if cmd.minimize {
		err = folder.Prepare(o.folder, modeKind, "summary.txt", "summary.json")
	} else {
		err = report.PrepareSample(o.folder, o.files, names...)
	}
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	return models, nil
}

// readModel stops far past the longest formula that the compiler takes.
func readModel(path string, r io.Reader) (string, error) {
	const mostBytes = 16 << 20
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer func() { _ = file.Close() }() // it was only read
		r = file
	}
	source, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), mostBytes))
	return string(source), err
}

func (cmd *sampleCommand) readData(models []modelFile) (all formula.Data, notes []string, _ error) {
	var sources []string
	for _, m := range models {
		sources = append(sources, m.source)
	}
	all = formula.Data{}
	for _, path := range cmd.data {
		format, _ := cmd.own.of(path, cmd.format) // Its flags were checked as they came.
		variables, more, err := data.ReadVariables(path, format, sources...)
		if err != nil {
			return nil, nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			if all[name] != nil {
				return nil, nil, fmt.Errorf("%s: an earlier --data has %s too: rename one", path, name)
			}
			all[name] = variables[name]
		}
		notes = append(notes, more...)
	}
	return all, notes, nil
}

// inFlags puts the library's remedies in the command's terms.
var inFlags = strings.NewReplacer(
	"Options.MaxEvaluations, and Resume", "--max-evaluations", ": Resume can go on from here", "",
	"narrow Problem.Bounds, or give a point where it is as Options.Start", "give the parameters bounds within which it is",
	"set Options.Start to a point where it is, or narrow the bounds", "give the parameters bounds within which it is",
	"Options.MaxEvaluations", "--max-evaluations", "Options.Draws", "--draws", "Options.MinESS", "--ess", "MinESS", "--ess", "sfpl: ", "",
).Replace

// failure returns nil for a cancellation, which the exit status tells.
func (m modelFile) failure(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return nil
	}
	return fmt.Errorf("%s: %s", m.path, inFlags(err.Error()))
}

// A printout is a result as text and as JSON.
type printout struct{ text, json []byte }

func newPrintout(text string, value any) (*printout, error) {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return nil, err
	}
	return &printout{[]byte(text), append(content, '\n')}, nil
}

func (p *printout) printed(asJSON bool) []byte {
	if asJSON {
		return p.json
	}
	return p.text
}

// sample keeps the models that ended, and what was drawn of one that did not.
func (cmd *sampleCommand) sample(ctx context.Context, models []modelFile, notes []string, bar *progressBar) (_ *printout, saved report.Saved, _ error) {
	defer bar.clear()
	s, options := report.Sample{Notes: notes, Seed: cmd.options.Seed}, cmd.options
	var failures []error
	for _, m := range models {
		options.Progress = bar.of(m.name)
		r, err := posterior.Sample(ctx, m.Model, options)
		if failures = append(failures, m.failure(err)); r == nil {
			continue
		}
		r.Name, s.Results = m.name, append(s.Results, r)
		for k, w := range r.Warnings {
			r.Warnings[k].Text = inFlags(w.Text)
		}
	}
	if s.Results == nil {
		return nil, saved, errors.Join(failures...)
	}
	var compareErr, saveErr error
	if len(s.Results) > 1 {
		s.Comparison, compareErr = posterior.Compare(s.Results...)
	}
	if o := cmd.output; o.folder != "" {
		saved, saveErr = report.SaveSample(o.folder, s, o.files)
	}
	p, err := newPrintout(s.String(), s)
	return p, saved, errors.Join(append(failures, compareErr, saveErr, err)...)
}

func (cmd *sampleCommand) mode(ctx context.Context, models []modelFile, notes []string, bar *progressBar) (_ *printout, saved report.Saved, _ error) {
	defer bar.clear()
	options := cmd.options
	options.Progress = bar.of(models[0].name)
	m, err := posterior.Mode(ctx, models[0].Model, options)
	if m == nil {
		return nil, saved, models[0].failure(err)
	}
	parameters := map[string]map[string]any{}
	for i, x := range m.X {
		if parameters[m.Names[i]] = map[string]any{"estimate": nil}; math.Abs(x) <= math.MaxFloat64 {
			parameters[m.Names[i]]["estimate"] = x
		}
	}
	for k, w := range m.Cautions {
		m.Warnings[k], m.Cautions[k].Text = inFlags(w.Text), inFlags(w.Text)
	}
	p, err := newPrintout(strings.Join(append([]string{m.String()}, notes...), "\n")+"\n", map[string]any{
		"format": 1, "seed": options.Seed, "parameters": parameters, "cost": m.Cost, "reason": m.Reason.String(), "evaluations": m.Evaluations,
		"notes": append([]string{}, notes...), "warnings": append([]string{}, m.Warnings...), "cautions": append([]sfpl.Warning{}, m.Cautions...),
	})
	if err != nil || cmd.output.folder == "" {
		return p, saved, err
	}
	// A mode is a kind of its own, so that it never replaces a folder of draws.
	files := []folder.File{folder.Bytes("summary.txt", p.text), folder.Bytes("summary.json", p.json)}
	if _, err = folder.Write(cmd.output.folder, modeKind, files); err == nil {
		saved.Files = []string{files[0].Name, files[1].Name}
	}
	return p, saved, err
}

const modeKind = "mode"
