package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// decade forecasts the last ten years of the held-out half of each collection.
func (s study) decade() error {
	all, err := collections()
	if err != nil {
		return err
	}
	fmt.Println("| Series | Number | Mean score | Geometric mean | Coverage in years 1–5 | In years 6–10 |\n|---|---|---|---|---|---|")
	for _, c := range all {
		runs := c.heldOut
		if s.tuningOnly {
			runs = c.learning
		}
		skills, err := each(len(runs), func(i int) (skill, error) { return s.forecastLastYears(runs[i], i) })
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		printSkills(c.name, skills)
		slices.SortFunc(skills, func(a, b skill) int { return cmp.Compare(b.change, a.change) })
		printSkills("Its noisiest third", skills[:len(skills)/3])
	}
	return nil
}

func (s study) forecastLastYears(r run, i int) (skill, error) {
	n := len(r.Time) - horizon
	fit, err := darwinfit.Fit(context.Background(), darwinfit.Series{Time: r.Time[:n], Density: r.Density[:n]}, s.seeded(i))
	if err != nil {
		return skill{}, fmt.Errorf("series %d: %w", i+1, err)
	}
	forecast, err := fit.Forecast(horizon)
	if err != nil {
		return skill{}, fmt.Errorf("series %d: %w", i+1, err)
	}
	result := newTrial(r.Density, n).judge(func(year int) (float64, float64) {
		e := forecast.Fans[0].Estimates[year]
		// A whole count of 0 has no logarithm, and is scored as half an animal.
		if e.Lower == 0 {
			e.Lower, e.Upper = min(0.5, slices.Min(r.Density[:n])/2), max(e.Upper, 0.5)
		}
		return math.Log(e.Lower), math.Log(e.Upper)
	})
	log.Printf("series %3d: %2d years, change %.2f, %8d evaluations, score %.3f, coverage %.1f", i+1, n, result.change, fit.Evaluations, result.ratio, result.coverage)
	return result, nil
}

func printSkills(name string, skills []skill) {
	var ratios, early, late []float64
	for _, s := range skills {
		ratios, early, late = append(ratios, s.ratio), append(early, s.coverage[0]), append(late, s.coverage[1])
	}
	withError := func(values []float64) string {
		mean, sd := stat.MeanStdDev(values, nil)
		return fmt.Sprintf("%.3f ± %.3f", mean, stat.StdErr(sd, float64(len(values))))
	}
	fmt.Printf("| %s | %d | %s | %.3f | %s | %s |\n", name, len(skills), withError(ratios), stat.GeometricMean(ratios, nil), withError(early), withError(late))
}
