package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

// input holds the flags that say how to get a series from a file.
type input struct {
	format  data.Format
	columns data.Columns
	example string
}

func (in *input) define(flags *pflag.FlagSet) {
	c := &in.columns
	columnFlag(flags, &c.Time, "time", "`COL` years, numbers or dates (default: time, year or date)")
	columnFlag(flags, &c.Density, "density", "`COL` counts or densities (default: density or count)")
	columnFlag(flags, &c.LogDensity, "log-density", "`COL` their natural logarithms, in place of --density")
	flags.StringArrayVar(&c.Traits, "trait", nil, "`COL...` a mean trait (default: estimate one hidden trait)")
	flags.StringArrayVar(&c.TraitSEs, "trait-se", nil, "`COL...` each trait's standard errors, in the same order")
	columnFlag(flags, &c.Population, "population", "`COL` labels of populations that share parameters")
	flags.Func("where", "`COL=VALUE...` keep these rows; values for one column add up", func(text string) error {
		column, value, found := strings.Cut(text, "=")
		if !found || column == "" || strings.ContainsAny(column[len(column)-1:], "<>!") {
			return errors.New("give a column, an equals sign and a value, as in species=DM")
		}
		if c.Where == nil {
			c.Where = map[string][]string{}
		}
		c.Where[column] = append(c.Where[column], strings.TrimSpace(value))
		return nil
	})
	flags.BoolVar(&c.Individuals, "individuals", false, "each row is one animal: count and average them")
	flags.BoolVar(&c.NoZeros, "no-zeros", false, "with --individuals, a time without any is always a gap")
	positiveFlag(flags, &c.Step, "step", "`TIME` length of one model step (default: from the data)")
	flags.StringVar(&in.format.Sheet, "sheet", "", "`NAME` the sheet, if a workbook has several")
	flags.StringVar(&in.format.Encoding, "encoding", "", "`NAME` such as windows-1252 (default: utf-8)")
	flags.Func("decimal", "`point|comma` the decimal mark (default: from the numbers)", func(text string) error {
		if in.format.Decimal = map[string]rune{"point": '.', ".": '.', "comma": ',', ",": ','}[text]; in.format.Decimal == 0 {
			return errors.New("give point or comma")
		}
		return nil
	})
	flags.StringVar(&in.example, "example", "", "`NAME` with no FILE: "+exampleNames)
}

const exampleNames = "trout, trout-by-section, kangaroo-rats or bison"

// series reads the file, which is "-" for standard input and "" for an example.
func (in *input) series(file string, stdin io.Reader) (darwinfit.Series, error) {
	switch {
	case file == "":
		return in.exampleSeries()
	case in.example != "":
		return darwinfit.Series{}, misuse("both %s and --example were given: give one", file)
	}
	return in.fileSeries(file, stdin)
}

func (in *input) fileSeries(file string, stdin io.Reader) (s darwinfit.Series, err error) {
	if !in.columns.Individuals && in.columns.Where == nil {
		in.format.MaxRows = darwinfit.MaxRows // Every row will be in the series.
	}
	var frame dataframe.DataFrame
	if file == "-" {
		file = "standard input"
		frame, err = data.Parse(stdin, in.format)
	} else if frame, err = data.Read(file, in.format); err != nil {
		return s, err
	}
	if err == nil {
		s, err = data.Series(frame, in.columns)
	}
	if err != nil {
		return s, fmt.Errorf("%s: %w", file, err)
	}
	return s, nil
}

func (in *input) exampleSeries() (darwinfit.Series, error) {
	name := cmp.Or(in.example, "trout")
	load := map[string]func() data.Dataset{
		"trout": data.Trout, "trout-by-section": data.TroutBySection, "kangaroo-rats": data.KangarooRats, "bison": data.Bison,
	}[name]
	if load == nil {
		return darwinfit.Series{}, misuse("there is no example %q: give %s", name, exampleNames)
	}
	if in.columns.Individuals || in.format != (data.Format{}) {
		return darwinfit.Series{}, misuse("--individuals, --sheet, --encoding and --decimal describe a file, but none was given")
	}
	set, columns := load(), in.columns
	columns.Population = cmp.Or(columns.Population, set.Columns.Population)
	if columns.Traits == nil {
		columns.Traits = set.Columns.Traits
	}
	if columns.TraitSEs == nil {
		for _, trait := range columns.Traits {
			columns.TraitSEs = append(columns.TraitSEs, trait+"_se")
		}
	}
	set.Columns = columns
	s, err := set.Series()
	if err != nil {
		return s, fmt.Errorf("no file was given, so the built-in %s were used: %w", name, err)
	}
	return s, nil
}

type seriesCommand struct{ input }

func (*seriesCommand) usage() string {
	return `Usage: darwinlab series [FILE] [flags]

Prints as CSV the series that "darwinlab fit" would use, and on standard error
what was done to get it. FILE may be - for standard input.

Examples:
  darwinlab series --example bison
  darwinlab series captures.csv --individuals --where species=DM --trait weight > yearly.csv
`
}

func (cmd *seriesCommand) run(_ context.Context, file string, c console) error {
	s, err := cmd.series(file, c.in)
	if err != nil {
		return err
	}
	for _, note := range s.Notes {
		c.note("%s", note)
	}
	return data.WriteCSV(c.out, data.Frame(s))
}
