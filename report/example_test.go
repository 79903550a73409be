package report_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/report"
)

func ExampleSave() {
	series, err := data.Trout().Series()
	if err != nil {
		log.Fatal(err)
	}
	fit, err := darwinfit.Fit(context.Background(), series, darwinfit.Options{Method: darwinfit.Transitions})
	if err != nil {
		log.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "trout")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()

	saved, err := report.Save(folder, darwinfit.Report{Result: fit}, report.Options{Figures: "pdf"})
	fmt.Println(saved.Files[:6], err)
	// Output:
	// [fit.darwinfit summary.txt summary.json draws.csv parameters.csv states.csv] <nil>
}
