// Keeping measures how often darwinfit says rightly whether a population keeps
// up, on worlds from the simulator of individuals, and prints the tables in
// docs/accuracy.md.
//
//	go run ./bench/keeping [-worlds N] [-first SEED] [-v] records|classes|pedigree|misled|means|uninherited ...
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/individuals"
	"github.com/darwinlab/darwinlab/darwinfit/pedigree"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

const trait = "day"

// outcome is what one fit said of one world.
type outcome struct {
	world    individuals.World
	fit      *darwinfit.Result
	findings *darwinfit.Findings
	ideal    float64 // see idealChance
}

func main() {
	worlds := flag.Int("worlds", 40, "worlds of each kind")
	first := flag.Uint64("first", 1000, "the first world's seed; those below 1000 served for tuning")
	verbose := flag.Bool("v", false, "print each world")
	flag.Parse()
	log.SetFlags(0)
	for _, study := range flag.Args() {
		kinds := map[string][]kind{"records": {doomed, safe}, "classes": {doomed, safe}, "pedigree": {doomed, safe},
			"misled": {doomed}, "means": {doomed}, "uninherited": {uninherited}}[study]
		if kinds == nil {
			log.Fatalf("there is no study %q: see go doc ./bench/keeping", study)
		}
		var all []outcome
		for _, k := range kinds {
			outcomes := make([]outcome, *worlds)
			if err := parallel.For(*worlds, runtime.GOMAXPROCS(0), func(i int) (err error) {
				outcomes[i], err = try(study, k, *first+uint64(i))
				return err
			}); err != nil {
				log.Fatal(err)
			}
			printVerdicts(study, k, outcomes, *verbose)
			all = append(all, outcomes...)
		}
		if len(kinds) > 1 && study != "classes" { // whose parameters are each class's own
			printCoverage(all)
		}
	}
}

// try simulates a world, and fits what the study lets it see.
func try(study string, k kind, seed uint64) (o outcome, err error) {
	ctx := context.Background()
	history, err := k.simulate(ctx, seed)
	if err != nil {
		return o, err
	}
	set := data.Simulated(history, trait)
	if study == "classes" {
		set = withAges(set)
	}
	series, err := set.Series()
	if err != nil {
		return o, err
	}
	options, ideal := darwinfit.Options{Seed: seed, Workers: 1}, idealChance(history.World, series)
	switch study {
	case "misled": // the covariate has nothing to do with the optimum
		for k, rng := 0, rand.New(rand.NewPCG(seed, 0)); k < len(series.Time); k++ {
			series.Covariates[0].Values[k] = rng.NormFloat64()
		}
		fallthrough
	case "records", "classes":
		if study == "classes" {
			options.Transitions = []string{"young>adult", "adult>adult", "adult>young", "young>>young"}
		}
		options.Fixed = map[string]float64{"h2[day]": history.World.Heritability}
	case "pedigree":
		family, records, err := (&data.Table{Frame: set.Frame}).Relatives(set.Columns)
		if err != nil {
			return o, err
		}
		heritable, err := pedigree.Fit(ctx, family, records[0], pedigree.Options{Seed: seed, Workers: 1, ESS: 400})
		if err != nil {
			return o, err
		}
		options = heritable.Inform(series, options)
	default: // yearly means, with and without their sd and the true driver
		t := series.Traits[0]
		series.Traits[0], series.AtRisk, series.Survived = darwinfit.Trait{Name: t.Name, Mean: t.Mean, SE: t.SE}, nil, nil
		if seed%2 == 0 {
			series.Traits[0].SD = t.SD
		}
		if seed/2%2 == 0 {
			series.Covariates = nil
		}
	}
	o.world, o.ideal = history.World, ideal
	if o.fit, err = darwinfit.Fit(ctx, series, options); err == nil {
		o.findings, err = o.fit.Findings()
	}
	return o, err
}

// idealChance is the chance of being outrun for one who knows all of a world's
// biology, and must estimate only its warming from the weather.
func idealChance(w individuals.World, s darwinfit.Series) float64 {
	_, slope := stat.LinearRegression(s.Time, s.Covariates[0].Values, nil, false)
	warming := distuv.Normal{Mu: slope, Sigma: w.WeatherSD / stat.StdDev(s.Time, nil) / math.Sqrt(float64(len(s.Time)-1))}
	critical := w.Truth().CriticalRate / math.Abs(w.Plasticity-w.OptimumSlope)
	return warming.CDF(-critical) + warming.Survival(critical)
}

// withAges calls an animal young in its first year. The founders' year is left out, since their ages are not known.
func withAges(set data.Dataset) data.Dataset {
	var stages []string
	seen := map[string]bool{}
	for _, id := range set.Frame.Col("id").Records() {
		stages = append(stages, map[bool]string{false: "young", true: "adult"}[seen[id]])
		seen[id] = true
	}
	set.Frame = set.Frame.Mutate(series.New(stages, series.String, "stage"))
	set.Columns.Class, set.Columns.Density, set.Columns.Conditions = "stage:young,adult", "", []string{"year>1"}
	return set
}

func printVerdicts(study string, k kind, outcomes []outcome, verbose bool) {
	answers := map[string]int{}
	var above, below, slight, blamed, unconverged, idealAbove, idealBelow int
	for _, o := range outcomes {
		chance := o.findings.Outrun[0].Probability
		answers[o.findings.KeepsUp]++
		above, below, slight = above+one(chance > 0.5), below+one(chance < 0.3), slight+one(chance < 0.1)
		idealAbove, idealBelow = idealAbove+one(o.ideal > 0.5), idealBelow+one(o.ideal < 0.3)
		selected, given := o.findings.Quantity("change_by_selection", trait)
		change, _ := o.findings.Quantity("change", trait)
		blamed += one(given && selected.Median/change.Median > 0.5)
		unconverged += one(slices.ContainsFunc(o.fit.Cautions, func(c darwinfit.Caution) bool { return c.Code == "unconverged" }))
		if verbose {
			net, _ := o.findings.Quantity("net_rate", trait)
			critical, _ := o.findings.Quantity("critical_rate", trait)
			truth := o.world.Truth()
			fmt.Printf("%4d: chance %.2f; net rate %.2f for %.2f; critical rate %.2f for %.2f; %d evaluations\n",
				o.world.Seed, chance, net.Estimate, truth.Rate, critical.Estimate, truth.CriticalRate, o.fit.Evaluations)
		}
	}
	fmt.Printf("%s, %d %s worlds: yes %d, no %d, cannot tell %d. The chance of being outrun is above 0.5 in %d, under 0.3 in %d and under 0.1 in %d. "+
		"The change is mostly put down to selection in %d. %d did not converge.\n",
		study, len(outcomes), k, answers["yes"], answers["no"], answers["cannot tell"], above, below, slight, blamed, unconverged)
	if study == "records" {
		fmt.Printf("  With all but the warming known, it would be above 0.5 in %d, and under 0.3 in %d.\n", idealAbove, idealBelow)
	}
}

func printCoverage(outcomes []outcome) {
	held := map[string]int{}
	for _, o := range outcomes {
		w := o.world
		for name, truth := range map[string]float64{"w[day]": w.Width, "optimum[day,temperature]": w.OptimumSlope,
			"plasticity[day,temperature]": w.Plasticity, "survival": w.Survival, "h2[day]": w.Heritability} {
			if p, _ := o.fit.Parameter(name); !p.Fixed {
				held[name] += one(p.Lower <= truth && truth <= p.Upper)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(held)) {
		share := float64(held[name]) / float64(len(outcomes))
		fmt.Printf("  The 90%% interval of %s holds the truth in %.0f%% ± %.0f.\n", name, 100*share, 100*math.Sqrt(0.09/float64(len(outcomes))))
	}
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
