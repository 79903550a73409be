package main

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit/individuals"
	"github.com/darwinlab/darwinlab/data"
)

// study holds the flags that make simulate write records of individuals.
type study struct {
	wanted bool
	oneSex string
}

const studyUsage = `
With --individuals it follows each animal for 40 years, with real inheritance, and
says on standard error whether the population keeps up. --set then takes:
  size=300  R0=2  survival=0.5  sd_year=0.15  sampled=1
  mean[T]=30  sd_phenotype[T]=5  h2[T]=0.3  permanent[T]=0  plasticity[T,temperature]=-4
  w[T]=15  lag[T]=0  optimum[T,temperature]=-6  sd_optimum[T]=3
  trend[temperature]=0.03  sd[temperature]=1
`

func (s *study) define(flags *pflag.FlagSet) {
	columnFlag(flags, &s.oneSex, "one-sex", "`NAME` with --individuals, only females express this trait")
	flags.BoolVar(&s.wanted, "individuals", false, "write a row for each animal and year, with its parents")
}

func (cmd *simulateCommand) runStudy(ctx context.Context, c console) error {
	sim := cmd.simulation
	trait := cmp.Or(slices.Concat(sim.TraitNames, []string{cmd.study.oneSex, "trait1"})...)
	switch {
	case !cmd.study.wanted:
		return misuse("--one-sex needs --individuals")
	case len(sim.TraitNames) > 1 || cmp.Or(cmd.study.oneSex, trait) != trait:
		return misuse("--individuals simulates one trait: give --trait and --one-sex one name")
	case cmd.covariates != nil || sim.Species != nil || sim.Fitness != "" || sim.Individuals || cmd.removals != 0 || sim.Model.Competition != 0 || sim.Populations > 1:
		return misuse("--individuals has a model of its own, for one population: it takes only --trait, --one-sex, --set, --length, --seed and --out")
	}
	w := individuals.Songbirds()
	w.Years, w.Seed, w.OneSex = cmp.Or(sim.Length, w.Years), sim.Seed, cmd.study.oneSex != ""
	if err := setWorld(&w, trait, cmd.values); err != nil {
		return err
	}
	history, err := individuals.Simulate(ctx, w)
	if err != nil {
		return err
	}
	c.note("%s", w.Truth())
	if len(history.Years) < w.Years {
		c.note("It died out after year %d.", len(history.Years))
	}
	return cmd.write(data.Simulated(history, trait).Frame, c)
}

// setWorld applies the values of --set. Where a fit has the parameter, it has the same name.
func setWorld(w *individuals.World, trait string, values map[string]float64) error {
	size, of, onWeather := float64(w.Size), "["+trait+"]", "["+trait+",temperature]"
	fields := map[string]*float64{
		"size": &size, "R0": &w.R0, "survival": &w.Survival, "sd_year": &w.YearSD, "sampled": &w.Sampled,
		"mean" + of: &w.Mean, "sd_phenotype" + of: &w.SD, "h2" + of: &w.Heritability, "permanent" + of: &w.Permanent,
		"w" + of: &w.Width, "lag" + of: &w.Lag, "sd_optimum" + of: &w.Jitter,
		"plasticity" + onWeather: &w.Plasticity, "optimum" + onWeather: &w.OptimumSlope,
		"trend[temperature]": &w.Warming, "sd[temperature]": &w.WeatherSD,
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if fields[name] == nil {
			return misuse("--individuals has no parameter %q: give one of %s", name, strings.Join(slices.Sorted(maps.Keys(fields)), " "))
		}
		*fields[name] = values[name]
	}
	if size != math.Trunc(size) || math.Abs(size) > individuals.MaxSize {
		return misuse("the size is %g: give a whole number up to the limit of %d", size, individuals.MaxSize)
	}
	w.Size = int(size)
	return nil
}
