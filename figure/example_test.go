package figure_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/figure"
)

func ExamplePlot() {
	draws, errors := []float64{100, 1000, 10000}, []float64{0.12, 0.03, 0.011}
	f := figure.Plot(figure.Axes{X: "draws", Y: "error", LogX: true, LogY: true},
		figure.Points("measured", draws, errors),
		figure.Curve("1/√n", func(n float64) float64 { return 1 / math.Sqrt(n) }, 100, 10000).Dashed())

	picture, err := f.PNG() // or f.Save("error.pdf")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", picture[1:4])
	// Output: PNG
}

// Each panel is a *plot.Plot, which can be changed before the figure is saved.
func ExamplePaths() {
	series, err := data.KangarooRats().Series()
	if err != nil {
		log.Fatal(err)
	}
	fit, err := darwinfit.Fit(context.Background(), series, darwinfit.Options{Seed: 1})
	if err != nil {
		log.Fatal(err)
	}

	f := figure.Paths(fit)
	for _, p := range f.Plots {
		fmt.Println(p.Y.Label.Text, "by", p.X.Label.Text)
	}
	f.Plots[1].Y.Label.Text = "mean weight (g)"
	f.Add(0, figure.HLine("target", 400))
	f.Width = 17 * vg.Centimeter
	// Output:
	// count by year
	// weight_g by year
}
