package figure

import (
	"flag"
	"testing"

	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

var update = flag.Bool("update", false, "redraw docs/trout.png")

// To redraw the README's figure:
//
//	go test ./figure -run TestTroutFigure -update
func TestTroutFigure(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes a full fit")
	}
	series := must(t, data.Trout().Series)
	fit := must(t, func() (*darwinfit.Result, error) {
		return darwinfit.Fit(t.Context(), series, darwinfit.Options{Seed: 1})
	})
	f := Forecast(fit, must(t, func() (*darwinfit.Forecast, error) { return fit.Forecast(10) }))
	f.Title, f.Height = "Cutthroat trout in Mack Creek, Oregon", 4.6*vg.Inch
	f.Plots[0].X.Label.Text = ""
	f.Plots[0].Y.Label.Text, f.Plots[1].Y.Label.Text = "trout caught", "mean length (mm)"

	wantTexts(t, f, "trout caught", "1990", "2025")
	_, counts := dots(f.Plots[0], Black)
	wantClose(t, "counts", counts, series.Density)
	if *update {
		if err := f.Save("../docs/trout.png"); err != nil {
			t.Fatal(err)
		}
	}
}
