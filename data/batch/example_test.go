package batch_test

import (
	"context"
	"fmt"
	"log"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/data/batch"
)

func ExampleFit() {
	parts, err := data.Each(data.TroutBySection().Frame, "population", data.Columns{})
	if err != nil {
		log.Fatal(err)
	}
	tables, err := batch.Fit(context.Background(), parts, batch.Options{Fit: darwinfit.Options{Fitness: "ricker", Draws: 400}, Forecast: 2})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(tables.Series, "series,", tables.Failed, "failed")
	fmt.Println(tables.Forecast.Col("label"), tables.Forecast.Col("time").Float())
	// Output:
	// 2 series, 0 failed
	// [CC CC OG OG] [2020 2021 2020 2021]
}
