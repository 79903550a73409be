package darwinfit_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// An invented population, with a skipped year and a year without weighings.
func inventedSeries() darwinfit.Series {
	return darwinfit.Series{
		TimeName: "year", DensityName: "pairs",
		Time:    []float64{2001, 2002, 2003, 2004, 2005, 2007, 2008, 2009, 2010, 2011, 2012, 2013},
		Density: []float64{41, 55, 62, 48, 39, 58, 66, 51, 44, 53, 60, 49},
		Traits: []darwinfit.Trait{{Name: "mass",
			Mean: []float64{18.4, 18.1, 18.6, 18.9, 18.5, 18.2, math.NaN(), 18.7, 18.3, 18.6, 18.8, 18.4}}},
	}
}

func ExampleFit() {
	fit, err := darwinfit.Fit(context.Background(), inventedSeries(), darwinfit.Options{
		Seed:   1,
		Priors: map[string]darwinfit.Prior{"sigma[mass]": darwinfit.LogNormal(0.5, 0.5)},
	})
	if err != nil {
		log.Fatal(err)
	}
	kappa, _ := fit.Parameter("kappa[mass]")
	fmt.Println(fit.Notes[0])
	fmt.Println("kappa could be zero:", kappa.Lower < 0 && 0 < kappa.Upper)
	// Output:
	// Nothing was observed at 2006: the model steps across the gap.
	// kappa could be zero: true
}

func ExampleResult_Forecast() {
	fit, err := darwinfit.Fit(context.Background(), inventedSeries(), darwinfit.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	forecast, err := fit.Forecast(5)
	if err != nil {
		log.Fatal(err)
	}
	pairs := forecast.Fans[0]
	fmt.Printf("%g: about %.0f pairs\n", pairs.Time[0], 10*math.Round(pairs.Estimates[0].Median/10))
	fmt.Println("a fall below 20 within five years is unlikely:", pairs.ChanceBelow(20)[4] < 0.1)
	// Output:
	// 2014: about 50 pairs
	// a fall below 20 within five years is unlikely: true
}

func ExampleCompare() {
	comparison, err := darwinfit.Compare(context.Background(), inventedSeries(), darwinfit.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("a link between trait and density is shown:", comparison.Linked)
	// Output: a link between trait and density is shown: false
}
