package darwinfit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/darwinfit"
)

func ExampleResult_ForecastUnder() {
	series := inventedSeries()
	series.Covariates = []darwinfit.Covariate{{Name: "rain", Values: []float64{610, 560, 380, 390, 540, 590, 400, 420, 570, 570, 410, 500}}}
	fit, err := darwinfit.Fit(context.Background(), series, darwinfit.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	future := func(name string, rain float64) darwinfit.Scenario {
		return darwinfit.Scenario{Name: name, Time: []float64{2014, 2015, 2016},
			Covariates: []darwinfit.Covariate{{Name: "rain", Values: []float64{rain, rain, rain}}}}
	}
	forecast, err := fit.ForecastUnder(3, future("dry", 380), future("wet", 620))
	if err != nil {
		log.Fatal(err)
	}
	for _, fan := range forecast.Fans {
		if fan.Variable == "pairs" {
			fmt.Println(fan.Scenario, "years: a fall below 45 pairs is likely:", fan.ChanceBelow(45)[2] > 0.5)
		}
	}
	// Output:
	// dry years: a fall below 45 pairs is likely: true
	// wet years: a fall below 45 pairs is likely: false
}

func ExampleResult_Findings() {
	fit, err := darwinfit.Fit(context.Background(), inventedSeries(), darwinfit.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}
	findings, err := fit.Findings()
	if err != nil {
		log.Fatal(err)
	}
	capacity, _ := findings.Quantity("capacity", "pairs")
	fmt.Println("the wood may hold 53 pairs:", capacity.Lower < 53 && 53 < capacity.Upper)
	// Output: the wood may hold 53 pairs: true
}
