package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/pedigree"
	"github.com/darwinlab/darwinlab/data"
)

// priorESS places a prior for h2 to within a twentieth of its standard deviation.
const priorESS = 400

// kin holds the flags that say where the pedigree is.
type kin struct{ file, sheet string }

func (k *kin) define(flags *pflag.FlagSet, c *data.Columns) {
	columnFlag(flags, &c.Mother, "mother", "`COL` its mother's id; NA, 0, * or nothing if unknown")
	columnFlag(flags, &c.Father, "father", "`COL` its father's id")
	flags.StringVar(&k.file, "pedigree", "", "`FILE` or a table of id, mother and father")
	flags.StringVar(&k.sheet, "pedigree-sheet", "", "`NAME` that table's sheet, if its workbook has several")
}

func (k *kin) given(c data.Columns) bool {
	return k.file+k.sheet+c.Mother+c.Father != ""
}

// A family is a pedigree, and each trait's records. The zero value has no traits.
type family struct {
	pedigree *pedigree.Pedigree
	records  []pedigree.Records
}

// read returns a file's table, and the family in it. A pipe can be read only once.
func (k *kin) read(in *input, file string, stdin io.Reader) (t *data.Table, c data.Columns, f family, err error) {
	if file == "" || in.example != "" {
		return nil, c, f, misuse("name the file that has the records: no example has a pedigree")
	}
	if c, err = in.readJoins(); err != nil {
		return nil, c, f, err
	}
	if k.file != "" {
		format := in.formatOf(k.file, k.sheet)
		if c.Pedigree, err = data.ReadTable(k.file, format); err != nil {
			return nil, c, f, fmt.Errorf("--pedigree: %w", forTable(k.file, err))
		}
	}
	if file == "-" {
		t, err = data.ParseTable(stdin, "standard input", in.format)
	} else {
		t, err = data.ReadTable(file, in.format)
	}
	if err == nil {
		f.pedigree, f.records, err = t.Relatives(c)
	}
	return t, c, f, err
}

// series is in.series, with the family if the flags name one.
func (k *kin) series(in *input, file string, stdin io.Reader) (s darwinfit.Series, f family, err error) {
	if !k.given(in.columns) {
		s, err = in.series(file, stdin)
		return s, f, err
	}
	if !in.columns.Individuals {
		return s, f, misuse("a pedigree goes with rows of one animal each: give --individuals, or run 'darwinlab heritability' on those rows and pass its result to --prior")
	}
	t, columns, f, err := k.read(in, file, stdin)
	if err != nil {
		return s, f, err
	}
	s, err = t.Series(columns)
	return s, f, in.explain(err)
}

// fit fits the animal model to each trait.
func (f family) fit(ctx context.Context, o pedigree.Options, bar *progressBar) (results []*pedigree.Result, _ error) {
	defer bar.clear()
	for _, records := range f.records {
		o.Progress = bar.of("heritability")
		r, err := pedigree.Fit(ctx, f.pedigree, records, o)
		if err != nil {
			return nil, err
		}
		results = append(results, r)
	}
	return results, nil
}

// withHeritability adds to a series' notes what the animal model has to say, so that a saved fit keeps it.
func withHeritability(s darwinfit.Series, r *pedigree.Result) darwinfit.Series {
	for _, sentence := range slices.Concat(r.Notes, r.Findings()) {
		if !slices.Contains(s.Notes, sentence) {
			s.Notes = append(s.Notes, sentence)
		}
	}
	s.Warnings = append(s.Warnings, r.Warnings...)
	return s
}

type heritabilityCommand struct {
	input             input
	kin               kin
	options           pedigree.Options
	json              bool
	estimates, values string
}

func (*heritabilityCommand) usage() string {
	return `Usage: darwinlab heritability FILE [flags]

Fits the animal model to a table with a row for each record of an animal, and
prints each trait's heritability. If the table has a time, each gets its own level,
and the trend in breeding values is set against drift. FILE may be - for standard input.

Examples:
  darwinlab heritability lambs.csv --trait mass --pedigree parents.csv --adjust sex
  darwinlab heritability broods.csv --id ring --trait day --mother dam --father sire \
      --adjust age:levels --breeding-values values.csv
`
}

func (cmd *heritabilityCommand) define(flags *pflag.FlagSet) {
	const ofRecords = "time trait population where id adjust per year-start day-first date-origin sheet encoding decimal na no-header row-names quotes"
	all := pflag.NewFlagSet("", pflag.ContinueOnError)
	cmd.input.define(all)
	all.Lookup("trait").Usage = "`COL...` a trait; each is fitted by itself"
	all.Lookup("population").Usage = "`COL` labels of populations, each with its own level at each time"
	for name := range strings.FieldsSeq(ofRecords) {
		flags.AddFlag(all.Lookup(name))
	}
	cmd.kin.define(flags, &cmd.input.columns)
	countFlag(flags, &cmd.options.ESS, "ess", "`N` effective draws of h2 to reach (default: 1000)", 1, pedigree.MaxESS)
	seedFlag(flags, &cmd.options.Seed)
	countFlag(flags, &cmd.options.Workers, "threads", "`N` the most cores to use (default: all)", 0, mostThreads)
	flags.BoolVar(&cmd.json, "json", false, "print JSON in place of tables")
	flags.StringVar(&cmd.estimates, "estimates", "", "`FILE` write the table of estimates as CSV")
	flags.StringVar(&cmd.values, "breeding-values", "", "`FILE` write every animal's breeding value as CSV")
}

func (cmd *heritabilityCommand) run(ctx context.Context, file string, c console) error {
	if err := checkDistinct([]string{file, cmd.kin.file}, cmd.estimates, cmd.values); err != nil {
		return err
	}
	_, _, f, err := cmd.kin.read(&cmd.input, file, c.in)
	if err != nil {
		return err
	}
	results, err := f.fit(ctx, cmd.options, newProgressBar(c.err))
	if err != nil {
		return err
	}
	// A file that cannot be written does not cost the user the rest.
	var failures []error
	if cmd.estimates != "" {
		failures = append(failures, data.Write(cmd.estimates, data.Heritability(results...)))
	}
	if cmd.values != "" {
		failures = append(failures, data.Write(cmd.values, data.BreedingValues(results...)))
	}
	if err := cmd.print(c.out, results); !readerLeft(err) {
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (cmd *heritabilityCommand) print(w io.Writer, results []*pedigree.Result) error {
	if cmd.json {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(map[string]any{"format": 1, "traits": results})
	}
	var pages []string
	for _, r := range results {
		pages = append(pages, r.String())
	}
	_, err := io.WriteString(w, strings.Join(pages, "\n"))
	return err
}

// checkDistinct refuses a file to write that is also to be read, or written twice.
func checkDistinct(taken []string, outputs ...string) error {
	for _, path := range outputs {
		same := func(other string) bool {
			a, _ := os.Stat(path)
			b, _ := os.Stat(other)
			return filepath.Clean(path) == filepath.Clean(other) || os.SameFile(a, b)
		}
		if path != "" && slices.ContainsFunc(taken, same) {
			return misuse("%s would be overwritten, but is named twice: give the results a file of their own", path)
		}
		taken = append(taken, path)
	}
	return nil
}
