package main

import (
	"context"
	"math"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

type simulateCommand struct {
	traits              []string
	values              map[string]float64
	competition         darwinfit.Competition
	length, populations int
	seed                uint64
	file                string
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
`
}

func (cmd *simulateCommand) define(flags *pflag.FlagSet) {
	flags.StringArrayVar(&cmd.traits, "trait", nil, "`NAME...` a trait (default: one, named trait1)")
	parameterFlag(flags, &cmd.values, "set", "`NAME=VALUE...` give a parameter a value", parseNumber)
	competitionFlag(flags, &cmd.competition)
	countFlag(flags, &cmd.length, "length", "`N` rows for each population (default: 100)", 1, math.MaxInt32)
	countFlag(flags, &cmd.populations, "populations", "`N` independent populations (default: 1)", 1, math.MaxInt32)
	seedFlag(flags, &cmd.seed)
	flags.StringVar(&cmd.file, "out", "", "`FILE` write there in place of standard output")
}

func (cmd *simulateCommand) run(ctx context.Context, file string, c console) error {
	if file != "" {
		return misuse("simulate reads no file: to write one, give --out %s", file)
	}
	if cmd.traits == nil {
		cmd.traits = []string{"trait1"}
	}
	sim, err := darwinfit.NewSimulation(cmd.traits, cmd.values)
	if err != nil {
		return err
	}
	sim.Model.Competition, sim.Length, sim.Populations, sim.Seed = cmd.competition, cmd.length, cmd.populations, cmd.seed
	ensemble, err := darwinfit.Simulate(ctx, sim)
	if err != nil {
		return err
	}
	if cmd.file != "" {
		return data.Write(cmd.file, data.Frame(ensemble.Series))
	}
	return data.WriteCSV(c.out, data.Frame(ensemble.Series))
}
