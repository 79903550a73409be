package main

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

const defaultLength = 100

type simulateCommand struct {
	simulation darwinfit.Simulation
	covariates []string
	values     map[string]float64
	removals   float64
	file       string
	study      study
}

func (*simulateCommand) usage() string {
	return `Usage: darwinlab simulate [flags]

Iterates the model, and prints a CSV that "darwinlab fit" reads, with every digit.

Examples:
  darwinlab simulate --set b0=12 --length 50
  darwinlab simulate --trait mass --set 'w[mass]=3' --set 'sd_process[density]=0.1' \
      --set 'sd_process[mass]=0.2' --populations 5 --out simulated.csv
  darwinlab fit simulated.csv --trait mass --population population --method transitions

For traits T and S, --set takes these names, shown with their defaults:
  b0=3  c0=0.01  w[T]=2  kappa[T]=0.4  sigma[T]=0.1  sigma[T,S]=0  optimum[T]=0
  start[density]=1, and u[T] and start[T], which default to optimum[T]
  sd_process, sd_observation and sd_start, each of [density] and [T], all 0
These have no effect unless they are set, for a covariate E and species A and B:
  trend[T]  correlation[T]  sd_drift  theta  sd_year  sd_site[c0]  sd_site[optimum[T]]
  growth[E]  plasticity[T,E]  optimum[T,E]  trend[E]  interaction[A,B]
A covariate is standard normal about its trend. NAME@A holds for species A alone.
` + studyUsage
}

func (cmd *simulateCommand) define(flags *pflag.FlagSet) {
	sim := &cmd.simulation
	flags.StringArrayVar(&sim.TraitNames, "trait", nil, "`NAME...` a trait; --fitness and --species need none (default: one, named trait1)")
	flags.StringArrayVar(&cmd.covariates, "covariate", nil, "`NAME...` a covariate, drawn at random")
	flags.StringArrayVar(&sim.Species, "species", nil, "`NAME...` two to five species that interact")
	fitnessFlag(flags, &sim.Fitness)
	flags.BoolVar(&sim.Individuals, "whole-animals", false, "births, deaths and counts are Poisson, so a population can die out")
	flags.Func("removals", "`N` taken out after every count; negative for releases", func(text string) (err error) {
		cmd.removals, err = parseNumber(text)
		return err
	})
	parameterFlag(flags, &cmd.values, "set", "`NAME=VALUE...` give a parameter a value", parseNumber)
	competitionFlag(flags, &sim.Model.Competition)
	countFlag(flags, &sim.Length, "length", "`N` rows for each population (default: 100)", 1, math.MaxInt32)
	countFlag(flags, &sim.Populations, "populations", "`N` populations (default: 1)", 1, math.MaxInt32)
	cmd.study.define(flags)
	seedFlag(flags, &sim.Seed)
	flags.StringVar(&cmd.file, "out", "", "`FILE` write there in place of standard output")
}

func (cmd *simulateCommand) run(ctx context.Context, file string, c console) error {
	if file != "" {
		return misuse("simulate reads no file: to write one, give --out %s", file)
	}
	if cmd.study.wanted || cmd.study.oneSex != "" {
		return cmd.runStudy(ctx, c)
	}
	sim := cmd.simulation
	if sim.TraitNames == nil && sim.Fitness == "" && sim.Species == nil {
		sim.TraitNames = []string{"trait1"}
	}
	for _, name := range cmd.covariates {
		sim.Covariates = append(sim.Covariates, darwinfit.Covariate{Name: name})
	}
	if cmd.removals != 0 {
		sim.Removals = slices.Repeat([]float64{cmd.removals}, min(cmp.Or(sim.Length, defaultLength), darwinfit.MaxRows))
	}
	sim, err := sim.WithValues(cmd.values)
	if err != nil {
		return err
	}
	ensemble, err := darwinfit.Simulate(ctx, sim)
	if err != nil {
		return err
	}
	return cmd.write(data.Frame(ensemble.Series), c)
}

func (cmd *simulateCommand) write(frame dataframe.DataFrame, c console) error {
	if cmd.file != "" {
		return data.Write(cmd.file, frame)
	}
	return data.WriteCSV(c.out, frame)
}
