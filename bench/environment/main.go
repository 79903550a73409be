// Environment measures how well darwinfit's forecasts and intervals hold in a
// changing world, and prints the tables in docs/forecasts.md and docs/model.md.
// The environment variable DARWINLAB_REFERENCE_DATA names the folder that holds
// field-data.
//
//	go run ./bench/environment [-stable] planet|albatross|declines|quickstart|plasticity ...
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
	"runtime"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// study holds what the command line says.
type study struct {
	options    darwinfit.Options
	replicates int
	tuningOnly bool
}

func main() {
	s := study{options: darwinfit.Options{Workers: 1}}
	stable := flag.Bool("stable", false, "fit the paper's model, in a stable environment")
	flag.StringVar(&s.options.Fitness, "fitness", "", "fit a named model")
	flag.IntVar(&s.options.Draws, "draws", 0, "draws of each fit")
	flag.IntVar(&s.replicates, "replicates", 40, "simulated series of each kind")
	flag.BoolVar(&s.tuningOnly, "tuning", false, "leave out the held-out half of the real series")
	flag.Parse()
	log.SetFlags(0)
	if *stable {
		s.options.Environment = darwinfit.StableEnvironment
	}
	studies := map[string]func() error{"planet": s.planet, "albatross": s.albatross, "declines": s.declines,
		"quickstart": s.quickstart, "plasticity": s.plasticity}
	for _, name := range flag.Args() {
		if studies[name] == nil {
			log.Fatalf("there is no study %q: see go doc ./bench/environment", name)
		} else if err := studies[name](); err != nil {
			log.Fatal(err)
		}
	}
}

// seeded returns the options of the i-th fit.
func (s study) seeded(i int) darwinfit.Options {
	s.options.Seed = uint64(i)
	return s.options
}

// each returns the outcomes of n jobs, which run on all cores.
func each[T any](n int, job func(i int) (T, error)) ([]T, error) {
	outcomes := make([]T, n)
	return outcomes, parallel.For(n, runtime.GOMAXPROCS(0), func(i int) (err error) {
		outcomes[i], err = job(i)
		return err
	})
}

func fieldData(name string) (dataframe.DataFrame, error) {
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if folder == "" {
		return dataframe.DataFrame{}, errors.New("set DARWINLAB_REFERENCE_DATA to the folder that holds field-data")
	}
	return data.Read(filepath.Join(folder, "field-data", name), data.Format{})
}

func holds(e darwinfit.Estimate, truth float64) bool { return e.Lower <= truth && truth <= e.Upper }

// one counts a true statement.
func one(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
