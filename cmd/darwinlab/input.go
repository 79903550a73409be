package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

// input holds the flags that say how to get a series from a file.
type input struct {
	format  data.Format
	own     ownFormats
	columns data.Columns
	example string
	joins   joins
	each    string
	// The values of --covariate, with an effect or a lag and without.
	named, bare []darwinfit.Effect
}

func (in *input) define(flags *pflag.FlagSet) {
	c := &in.columns
	columnFlag(flags, &c.Time, "time", "`COL` years, dates, or year,month,day (default: time, year or date)")
	columnFlag(flags, &c.Density, "density", "`COL` counts or densities (default: density or count)")
	columnFlag(flags, &c.LogDensity, "log-density", "`COL` their natural logarithms, in place of --density")
	columnFlag(flags, &c.DensitySE, "density-se", "`COL` the counts' standard errors")
	flags.StringArrayVar(&c.Traits, "trait", nil, "`COL...` a mean trait")
	flags.StringArrayVar(&c.TraitSEs, "trait-se", nil, "`COL...` each trait's standard errors, in the same order")
	flags.StringArrayVar(&c.TraitSDs, "trait-sd", nil, "`COL...` each trait's sd among individuals, in the same order")
	columnFlag(flags, &c.Population, "population", "`COL` labels of populations that share parameters")
	columnFlag(flags, &c.Species, "species", "`COL` labels of two to five species that interact")
	columnFlag(flags, &c.Class, "class", "`COL[:CUT,...]` ages, stages or sexes, or a number cut into classes, as in length:75")
	in.defineCovariates(flags)
	flags.Func("where", "`COL=VALUE...` keep these rows; also !=, <, <=, > and >=", in.addCondition)
	flags.BoolVar(&c.Individuals, "individuals", false, "each row is one animal: count and average them")
	flags.BoolVar(&c.NoZeros, "no-zeros", false, "with --individuals, a time without any is always a gap")
	columnFlag(flags, &c.ID, "id", "`COL` who each individual is, so that repeated records are known")
	columnFlag(flags, &c.Recruits, "recruits", "`COL` with --individuals, its young that joined the population")
	columnFlag(flags, &c.Survived, "survived", "`COL` with --individuals, 1 if it was there a step later, or 0")
	flags.StringArrayVar(&c.Adjust, "adjust", nil, "`COL[:levels]...` what the trait is adjusted for, such as sex or age")
	flags.BoolVar(&c.Sum, "sum", false, "add up the rows of one time, such as plots or visits")
	answerFlag(flags, &c.Totals, "totals", "are rows that add up the others totals, to be left out?")
	flags.StringArrayVar(&c.Wide, "wide", nil, "`COL...` a site's own column of counts; A:F for a range")
	flags.StringVar(&c.Per, "per", "", "`year|month|day` round dates down to this (default: by their spacing)")
	flags.Func("year-start", "`MONTH` first month of the biological year (default: January)", func(text string) (err error) {
		c.YearStart, err = data.ParseMonth(text)
		return err
	})
	defineDates(flags, &c.DayFirst, &c.DateOrigin)
	positiveFlag(flags, &c.Step, "step", "`TIME` length of one model step (default: from the data)")
	defineFormat(flags, &in.format)
	in.own.define(flags)
	flags.StringVar(&in.example, "example", "", "`NAME` with no FILE: "+exampleNames)
	columnFlag(flags, &in.each, "each", "`COL` take each of its labels as a series by itself")
}

// addCondition takes a value of --where. A column's name ends at the first
// equals sign, so that it may hold any other.
func (in *input) addCondition(text string) error {
	c := &in.columns
	column, value, found := strings.Cut(text, "=")
	switch {
	case column == "" || !strings.ContainsAny(text, "=<>"):
		return errors.New("give a column, a sign and a value, as in species=DM or 'length>=70'; quotes keep < and > from the shell")
	case !found || strings.ContainsAny(column[len(column)-1:], "<>!"):
		c.Conditions = append(c.Conditions, text)
		return nil
	case c.Where == nil:
		c.Where = map[string][]string{}
	}
	c.Where[column] = append(c.Where[column], strings.TrimSpace(value))
	return nil
}

const exampleNames = "trout, trout-by-section, trout-by-size, kangaroo-rats, kangaroo-rats-rain, bison or great-tits"

// series reads the file, which is "-" for standard input and "" for an example.
func (in *input) series(file string, stdin io.Reader) (darwinfit.Series, error) {
	format := in.format
	if c := in.columns; !c.Individuals && !c.Sum && c.Where == nil && c.Conditions == nil {
		format.MaxRows = darwinfit.MaxRows // Every row will be in the series.
	}
	return read(in, file, data.Dataset.Series,
		func(c data.Columns) (darwinfit.Series, error) { return data.ParseSeries(stdin, format, c) },
		func(c data.Columns) (darwinfit.Series, error) { return data.ReadSeries(file, format, c) })
}

// parts is series for a table that --each splits.
func (in *input) parts(file string, stdin io.Reader) (*data.Parts, error) {
	return read(in, file,
		func(set data.Dataset) (*data.Parts, error) { return data.Each(set.Frame, in.each, set.Columns) },
		func(c data.Columns) (*data.Parts, error) { return data.ParseEach(stdin, in.format, in.each, c) },
		func(c data.Columns) (*data.Parts, error) { return data.ReadEach(file, in.format, in.each, c) })
}

// read calls the one of three readers that suits the file.
func read[T any](in *input, file string, fromExample func(data.Dataset) (T, error), fromStdin, fromFile func(data.Columns) (T, error)) (value T, err error) {
	if file != "" && in.example != "" {
		return value, misuse("both %s and --example were given: give one", file)
	}
	if in.own[filepath.Clean(file)] != nil && !slices.Contains(in.joins.files, file) {
		return value, misuse("--for is for further tables: give the flags of %s as they are", file)
	}
	columns, err := in.readJoins()
	if err != nil {
		return value, err
	}
	switch file {
	case "":
		name := cmp.Or(in.example, "trout")
		var set data.Dataset
		if set, err = in.dataset(name, columns); err != nil {
			return value, err
		} else if value, err = fromExample(set); err != nil {
			err = fmt.Errorf("no file was given, so the built-in %s were used: %w", name, err)
		}
	case "-":
		if value, err = fromStdin(columns); err != nil {
			err = fmt.Errorf("standard input: %w", err)
		}
	default:
		value, err = fromFile(columns)
	}
	return value, in.explain(err)
}

// dataset returns an example. Its usual analysis fills in what columns leaves unsaid.
func (in *input) dataset(name string, columns data.Columns) (data.Dataset, error) {
	load := map[string]func() data.Dataset{
		"trout": data.Trout, "trout-by-section": data.TroutBySection, "trout-by-size": data.TroutBySize,
		"bison": data.Bison, "great-tits": data.GreatTits,
		"kangaroo-rats": data.KangarooRats, "kangaroo-rats-rain": data.KangarooRatsWithRain,
	}[name]
	if load == nil {
		return data.Dataset{}, misuse("there is no example %q: give %s", name, exampleNames)
	}
	if columns.Individuals || in.format != (data.Format{}) && columns.Joins == nil {
		return data.Dataset{}, misuse("--individuals, --sheet, --encoding, --decimal, --na and the like describe a file, but none was given")
	}
	set := load()
	columns.Effort, columns.Class = cmp.Or(columns.Effort, set.Columns.Effort), cmp.Or(columns.Class, set.Columns.Class)
	if !strings.EqualFold(in.each, set.Columns.Population) {
		columns.Population = cmp.Or(columns.Population, set.Columns.Population)
	}
	if columns.Covariates == nil && columns.Windows == nil {
		columns.Covariates = set.Columns.Covariates
	}
	if columns.Traits == nil && columns.TraitSDs == nil {
		columns.TraitSDs = set.Columns.TraitSDs
	}
	if columns.Traits == nil {
		columns.Traits, columns.OneSex = set.Columns.Traits, slices.Concat(columns.OneSex, set.Columns.OneSex)
	}
	if columns.TraitSEs == nil {
		for _, trait := range columns.Traits {
			columns.TraitSEs = append(columns.TraitSEs, trait+"_se")
		}
	}
	set.Columns = columns
	return set, nil
}

type seriesCommand struct{ input }

func (*seriesCommand) usage() string {
	return `Usage: darwinlab series [FILE] [flags]

Prints as CSV the series that "darwinlab fit" would use, and on standard error
what became of every row. FILE may be - for standard input.

Examples:
  darwinlab series --example bison
  darwinlab series captures.csv --individuals --where species=DM --trait weight > yearly.csv
  darwinlab series plots.csv --sum --where 'year!=1977' --na -1
  darwinlab series sites.xlsx --wide north:south
  darwinlab series counts.csv --join weather.csv --window 'rain=sum(prcp,Oct..Mar)'
`
}

func (cmd *seriesCommand) run(ctx context.Context, file string, c console) error {
	if cmd.each != "" {
		return cmd.printEach(ctx, file, c)
	}
	s, err := cmd.series(file, c.in)
	if err != nil {
		return err
	}
	for _, note := range data.Describe(s) {
		c.note("%s", note)
	}
	return data.WriteCSV(c.out, data.Frame(s))
}
