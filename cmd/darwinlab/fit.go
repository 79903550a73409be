package main

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/pedigree"
)

type fitCommand struct {
	input   input
	kin     kin
	options darwinfit.Options
	output  output
	shard   shard
}

func (*fitCommand) usage() string {
	return `Usage: darwinlab fit [FILE] [flags]

Fits the Darwinian model to a CSV, TSV or xlsx table, and prints each parameter's
median and 90% interval. FILE may be - for standard input. With no FILE it fits
33 years of trout.

Examples:
  darwinlab fit --forecast 5 --below 400
  darwinlab fit census.xlsx --time year --density pairs --trait mass --trait-se mass_se
  darwinlab fit captures.csv --individuals --where species=DM --time year --trait weight
  darwinlab fit scheme.csv --each site --forecast 10 --out results
  darwinlab fit --example bison --compare --out bison
  darwinlab fit --fix 'kappa[length_mm]=0' --prior 'b0=lognormal(2,0.5)' --json

For a trait column T the parameters are b0, c0, w[T], kappa[T], u[T], optimum[T],
sigma[T], sd_process[density], sd_process[T], sd_observation[density] and
sd_observation[T], all in the table's units. A prior is normal(MEAN,SD),
lognormal(MEDIAN,LOGSD), uniform(LOW,HIGH), loguniform(LOW,HIGH) or beta(A,B).
`
}

func (cmd *fitCommand) define(flags *pflag.FlagSet) {
	o := &cmd.options
	cmd.input.define(flags)
	cmd.kin.define(flags, &cmd.input.columns)
	cmd.shard.define(flags)
	competitionFlag(flags, &o.Competition)
	defaultedChoiceFlag(flags, &o.Environment, "environment", "may growth drift, and the optimum have a trend?", "drifting", "stable")
	choiceFlag(flags, &o.Seasons, "seasons", "a yearly cycle, where steps are under a year", "auto", "none")
	defaultedChoiceFlag(flags, &o.Pooling, "pooling", "populations differ about a mean, or share all", "partial", "complete")
	flags.StringArrayVar(&o.BySite, "by-site", nil, "`NAME...` one more parameter that differs between populations")
	fitnessFlag(flags, &o.Fitness)
	flags.StringArrayVar(&o.Transitions, "transition", nil, "`FROM>TO[=FORMULA]...` an entry of the life cycle; together they replace the default")
	flags.StringArrayVar(&cmd.input.columns.OneSex, "one-sex", nil, "`TRAIT...` a trait that only one sex expresses")
	flags.BoolVar(&o.HiddenTrait, "hidden-trait", false, "with counts alone, estimate a trait that was not measured")
	flags.BoolVar(&o.RelativeIndex, "relative-index", false, "density is an index, in another unit than the removals")
	choiceFlag(flags, &o.ObservationError, "observation-error", "error of the measurements", "estimate", "none")
	choiceFlag(flags, &o.Method, "method", "estimator", "posterior", "transitions")
	parameterFlag(flags, &o.Fixed, "fix", "`NAME=VALUE...` hold a parameter at a value", parseNumber)
	parameterFlag(flags, &o.Priors, "prior", "`NAME=PRIOR...` give a parameter another prior", parsePrior)
	countFlag(flags, &o.Draws, "draws", "`N` the least number of draws (default: 2000)", 1, darwinfit.MaxDraws)
	seedFlag(flags, &o.Seed)
	cmd.output.define(flags)
}

func (cmd *fitCommand) run(ctx context.Context, file string, c console) error {
	cmd.output.scenarioFormat = cmd.input.formatOf
	if err := cmd.output.checkInputs(append([]string{file, cmd.kin.file}, cmd.input.joins.files...)...); err != nil {
		return err
	}
	if cmd.input.each != "" || cmd.shard != (shard{}) {
		if cmd.kin.given(cmd.input.columns) {
			return misuse("a pedigree serves one fit: choose its rows with --where in place of --each")
		}
		return cmd.runEach(ctx, file, c)
	}
	s, family, err := cmd.kin.series(&cmd.input, file, c.in)
	if err != nil {
		return err
	}
	if err := cmd.output.prepare(s); err != nil {
		return err
	}
	bar := newProgressBar(c.err)
	heritable, err := family.fit(ctx, pedigree.Options{ESS: priorESS, Seed: cmd.options.Seed, Workers: cmd.output.threads}, bar)
	if err != nil {
		return err
	}
	for _, h := range heritable {
		s, cmd.options = withHeritability(s, h), h.Inform(s, cmd.options)
	}
	cmd.options.Effects = cmd.input.effects()
	cmd.options.Workers, cmd.options.Progress = cmd.output.threads, bar.of("fit")
	result, err := darwinfit.Fit(ctx, s, cmd.options)
	bar.clear()
	if err != nil {
		return cmd.input.columns.Explain(err)
	}
	return cmd.output.deliver(ctx, result, c)
}
