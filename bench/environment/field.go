package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

// albatross forecasts a declining colony from 2002 to 2017, with its trait and without.
func (s study) albatross() error {
	frame, err := fieldData("vertebrate-series.csv")
	if err != nil {
		return err
	}
	columns := data.Columns{Time: "Year", Density: "Pop_mean", Traits: []string{"Trait_mean"}, TraitSEs: []string{"Trait_SE"},
		Where: map[string][]string{"ID": {"211"}}, Conditions: []string{"Year<=2002"}}
	series, err := data.Series(frame, columns)
	if err != nil {
		return err
	}
	for _, name := range []string{"with its trait", "counts alone"} {
		fit, err := darwinfit.Fit(context.Background(), series, s.seeded(1))
		if err != nil {
			return err
		}
		forecast, err := fit.Forecast(15)
		if err != nil {
			return err
		}
		fan := forecast.Fans[0]
		e := fan.Estimates[14]
		fmt.Printf("Albatross in %g, %s: %.0f (%.0f to %.0f), with a risk of %.2f of a fall below 800. There were 688.\n",
			fan.Time[14], name, e.Median, e.Lower, e.Upper, fan.ChanceBelow(800)[14])
		series.Traits = nil
	}
	return nil
}

// plasticity sets the fitted effects of temperature against the published ones,
// which are in standard deviations of the trait for one of temperature.
func (s study) plasticity() error {
	frame, err := fieldData("vertebrate-climate.csv")
	if err != nil {
		return err
	}
	frame = frame.Filter(dataframe.F{Colname: "published_effect", Comparator: series.CompFunc, Comparando: func(e series.Element) bool { return !e.IsNA() }})
	labels := frame.Col("ID").Records()
	ids := slices.Compact(slices.Sorted(slices.Values(labels)))
	ours, err := each(len(ids), func(i int) (float64, error) {
		series, err := data.Series(frame, data.Columns{Time: "Year", Density: "Pop_mean", Traits: []string{"Trait_mean"}, TraitSEs: []string{"Trait_SE"},
			Covariates: []string{"temperature"}, Where: map[string][]string{"ID": ids[i : i+1]}})
		if err != nil {
			return 0, err
		}
		fit, err := darwinfit.Fit(context.Background(), series, s.seeded(i))
		if err != nil {
			return 0, fmt.Errorf("series %s: %w", ids[i], err)
		}
		slope, _ := fit.Parameter("plasticity[Trait_mean,temperature]")
		unit := spread(series.Covariates[0].Values) / spread(series.Traits[0].Mean)
		log.Printf("series %s: %.3f, with an sd of %.3f", ids[i], slope.Median*unit, slope.SE*unit)
		return slope.Median * unit, nil
	})
	if err != nil {
		return err
	}
	var published []float64
	for _, id := range ids {
		published = append(published, frame.Col("published_effect").Elem(slices.Index(labels, id)).Float())
	}
	fmt.Printf("The plasticities of %d series correlate %.3f with the published effects.\n", len(ids), stat.Correlation(ours, published, nil))
	return nil
}

// spread is the standard deviation of the values that are not missing.
func spread(values []float64) float64 {
	return stat.StdDev(slices.DeleteFunc(slices.Clone(values), math.IsNaN), nil)
}
