package main

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

func problemOf(t targets.Target) sfpl.Problem {
	p := sfpl.Problem{Cost: t.Cost}
	for i, lower := range t.Lower {
		p.Bounds = append(p.Bounds, sfpl.Interval{Min: lower, Max: t.Upper[i]})
	}
	return p
}

// printCoverage runs each target in four ways, on seeds that no test uses, and
// scores the first parameter of each run.
func printCoverage() {
	const firstSeed, seedsEach = 1000, 10
	fmt.Println("| Target | True error under twice `CDFError` | Median of their ratio |\n|---|---|---|")
	var all []float64
	for _, t := range append(targets.Skewed(), targets.Gaussian(10, 0.95), targets.TwoModes(5), targets.Banana(0.1), targets.Funnel(10)) {
		var ratios []float64
		for k := range uint64(4 * seedsEach) {
			p, opts := problemOf(t), sfpl.Options{Seed: firstSeed + k}
			if k%2 == 1 {
				p.Gradient = t.Gradient
			}
			if k%4 >= 2 {
				opts.MinESS = 1000
			}
			res, err := sfpl.Learn(context.Background(), p, opts)
			if err != nil {
				log.Fatal(err)
			}
			ratios = append(ratios, t.ErrorOf(0, res.Marginals[0])/res.Diagnostics[0].CDFError)
		}
		all = append(all, ratios...)
		printRatios(t.Name, ratios)
	}
	printRatios("All", all)
}

func printRatios(name string, ratios []float64) {
	slices.Sort(ratios)
	covered, _ := slices.BinarySearch(ratios, 2)
	fmt.Printf("| %s | %d of %d | %.2f |\n", name, covered, len(ratios), ratios[len(ratios)/2])
}
