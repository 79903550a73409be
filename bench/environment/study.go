package main

import (
	"errors"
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
	rounds     int
	tuningOnly bool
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
