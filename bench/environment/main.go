// Environment measures how well darwinfit's forecasts and intervals hold in a
// changing world, and prints the tables in docs/accuracy.md.
// The environment variable DARWINLAB_REFERENCE_DATA names the folder that holds
// field-data.
//
//	go run ./bench/environment [-stable] learn|decade|albatross|declines|steady|stocks|schemes|growth|seasons|quickstart|plasticity ...
//
// learn sets the priors of one series of counts. A plain copy of the model samples each
// series' posterior, and each number moves a step at a time while the forecasts' score
// improves. The product makes the widths of the trends half as large again, and has a
// fading of 0.02 in place of the learned 0.05, so that declines are understated less.
package main

import (
	"flag"
	"log"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func main() {
	s := study{options: darwinfit.Options{Workers: 1}}
	stable := flag.Bool("stable", false, "fit the paper's model, in a stable environment")
	flag.StringVar(&s.options.Fitness, "fitness", "", "fit a named model")
	flag.IntVar(&s.options.Draws, "draws", 0, "draws of each fit")
	flag.IntVar(&s.replicates, "replicates", 40, "simulated series of each kind")
	flag.BoolVar(&s.tuningOnly, "tuning", false, "score the half of the real series that the priors were learned on")
	flag.IntVar(&s.rounds, "rounds", 1, "rounds of learning")
	flag.Parse()
	log.SetFlags(0)
	if *stable {
		s.options.Environment = darwinfit.StableEnvironment
	}
	studies := map[string]func() error{"learn": s.learn, "decade": s.decade, "albatross": s.albatross, "declines": s.declines,
		"steady": s.steady, "stocks": s.stocks, "schemes": s.schemes, "growth": s.growth,
		"seasons": s.seasons, "quickstart": s.quickstart, "plasticity": s.plasticity}
	for _, name := range flag.Args() {
		if studies[name] == nil {
			log.Fatalf("there is no study %q: see go doc ./bench/environment", name)
		} else if err := studies[name](); err != nil {
			log.Fatal(err)
		}
	}
}
