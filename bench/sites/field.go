package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

// survey is a real set of sites, which is forecast from several last years.
type survey struct {
	name, file string
	columns    data.Columns
	lastYears  []float64
	horizon    int
}

// field sets pooled forecasts of held-out years against those of separate fits.
func field() error {
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if folder == "" {
		return errors.New("set DARWINLAB_REFERENCE_DATA to the folder that holds field-data")
	}
	printHeader("Forecast", "CRPS, pooled over separate", "Inside, pooled", "Inside, separate", "Largest R-hat", "Unconverged")
	for _, s := range []survey{
		{"harbour seals", "harbour-seals.csv", data.Columns{Time: "year", LogDensity: "log_density", Population: "site"},
			[]float64{1993, 1994, 1995, 1996, 1997, 1998}, 3},
		{"great tits", "vertebrate-series.csv", data.Columns{Time: "Year", Density: "Pop_mean", Traits: []string{"Trait_mean"},
			TraitSEs: []string{"Trait_SE"}, Population: "ID", Where: map[string][]string{"ID": {"21", "457", "459"}}},
			[]float64{1977, 1982, 1987, 1992, 1997, 2002, 2007, 2012}, 5},
	} {
		series, err := data.ReadSeries(filepath.Join(folder, "field-data", s.file), data.Format{}, s.columns)
		if err != nil {
			return err
		} else if err := s.run(series); err != nil {
			return err
		}
	}
	return nil
}

func (s survey) run(series darwinfit.Series) error {
	whole, err := darwinfit.Fit(context.Background(), series, options(1))
	if err != nil {
		return err
	}
	var rHat float64
	for _, p := range whole.Parameters {
		rHat = max(rHat, p.RHat)
	}
	all, err := study{replicates: len(s.lastYears)}.replicate(func(i uint64) (tally, error) {
		t, last := tally{}, s.lastYears[i]
		err := t.addForecasts("pooled", series, last, s.horizon, func(string) bool { return true })
		for _, site := range slices.Compact(slices.Sorted(slices.Values(series.Population))) {
			err = errors.Join(err, t.addForecasts("separate", series, last, s.horizon, func(name string) bool { return name == site }))
		}
		return t, err
	})
	if err != nil {
		return err
	}
	for trait, name := range []string{"ln density", "laying date"}[:1+len(series.Traits)] {
		key := func(model, measure string) string { return fmt.Sprint(model, measure, trait-1) }
		ratio, ratioError := all.ratio(key("pooled", "score"), key("separate", "score"))
		inside := func(model string) string {
			share, _ := all.ratio(key(model, "hits"), key(model, "count"))
			return fmt.Sprintf("%.0f%%", 100*share)
		}
		printRow(s.name+", "+name, fmt.Sprintf("%.2f ± %.2f", ratio, ratioError), inside("pooled"), inside("separate"),
			fmt.Sprintf("%.3f", rHat), all.count("pooled"))
	}
	return nil
}

// addForecasts fits some sites up to a last year, and scores their forecasts of
// what was observed within the horizon.
func (t tally) addForecasts(model string, whole darwinfit.Series, last float64, horizon int, fitted func(site string) bool) error {
	const longestGap = 4 // before the last year, at a site that was not counted then
	past := rows(whole, func(site string, time float64) bool { return fitted(site) && time <= last })
	fit, err := darwinfit.Fit(context.Background(), past, options(uint64(last)))
	if err != nil {
		return err
	}
	forecast, err := fit.Forecast(horizon + longestGap)
	if err != nil {
		return err
	}
	t[model] += unconverged(fit)
	for _, fan := range forecast.Fans {
		for k, time := range fan.Time {
			row := rows(whole, func(site string, at float64) bool { return site == fan.Population && at == time })
			if row.Time == nil || time <= last || time > last+float64(horizon) || fan.Trait >= len(whole.Traits) {
				continue
			}
			if observed, sample := onScoredScale(row, fan.Trait, fan.Draws[k]); !math.IsNaN(observed) {
				slices.Sort(sample)
				t[fmt.Sprint(model, "score", fan.Trait)] += crps(sample, observed)
				t[fmt.Sprint(model, "hits", fan.Trait)] += one(stat.Quantile(0.05, stat.Empirical, sample, nil) <= observed && observed <= stat.Quantile(0.95, stat.Empirical, sample, nil))
				t[fmt.Sprint(model, "count", fan.Trait)]++
			}
		}
	}
	return nil
}

// onScoredScale returns a row's trait or ln density, and a copy of its forecast.
func onScoredScale(row darwinfit.Series, trait int, draws []float64) (observed float64, sample []float64) {
	if trait >= 0 {
		return row.Traits[trait].Mean[0], slices.Clone(draws)
	}
	for _, density := range draws {
		sample = append(sample, math.Log(max(density, 0.5))) // half an animal stands for none
	}
	if row.LogDensity != nil {
		return row.LogDensity[0], sample
	}
	return math.Log(row.Density[0]), sample
}

// crps is the continuous ranked probability score of a sorted sample, as twice
// its mean quantile loss (Gneiting and Raftery 2007). Lower is better.
func crps(sorted []float64, observed float64) (score float64) {
	n := float64(len(sorted))
	for i, x := range sorted {
		score += 2 / n * (one(observed < x) - (float64(i)+0.5)/n) * (x - observed)
	}
	return score
}
