package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// study holds what the command line says.
type study struct {
	replicates, firstSeed int
}

// tally holds one value of each measure, by its name.
type tally map[string]float64

// replicate runs a job on all cores, once for each seed.
func (s study) replicate(job func(seed uint64) (tally, error)) (tallies, error) {
	all := make(tallies, s.replicates)
	return all, parallel.For(s.replicates, runtime.GOMAXPROCS(0), func(i int) (err error) {
		all[i], err = job(uint64(s.firstSeed + i))
		return err
	})
}

// tallies come from independent worlds, so their scatter gives the sampling error.
type tallies []tally

func (t tallies) column(name string) (values []float64) {
	for _, one := range t {
		values = append(values, one[name])
	}
	return values
}

// share writes a mean as a percentage, with its standard error.
func (t tallies) share(name string) string {
	mean, sd := stat.MeanStdDev(t.column(name), nil)
	return fmt.Sprintf("%.0f%% ± %.0f", 100*mean, 100*stat.StdErr(sd, float64(len(t))))
}

// count writes how often a statement was true.
func (t tallies) count(name string) string {
	return fmt.Sprintf("%.0f of %d", stat.Mean(t.column(name), nil)*float64(len(t)), len(t))
}

// ratio returns that of two means, with its standard error by the delta method.
func (t tallies) ratio(above, below string) (ratio, standardError float64) {
	a, b := t.column(above), t.column(below)
	ratio = stat.Mean(a, nil) / stat.Mean(b, nil)
	for i := range a {
		a[i] -= ratio * b[i]
	}
	return ratio, stat.StdDev(a, nil) / math.Sqrt(float64(len(a))) / stat.Mean(b, nil)
}

func options(seed uint64) darwinfit.Options { return darwinfit.Options{Seed: seed, Workers: 1} }

// holds is 1 if the truth is inside the interval, and otherwise 0.
func holds(e darwinfit.Estimate, truth float64) float64 {
	return one(e.Lower <= truth && truth <= e.Upper)
}

// one counts a true statement.
func one(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func unconverged(r *darwinfit.Result) float64 {
	return one(slices.ContainsFunc(r.Cautions, func(c darwinfit.Caution) bool { return c.Code == "unconverged" }))
}

func printRow(cells ...any) {
	for _, cell := range cells {
		fmt.Print("| ", cell, " ")
	}
	fmt.Println("|")
}

func printHeader(cells ...any) {
	fmt.Println()
	printRow(cells...)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}
