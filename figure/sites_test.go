package figure

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

func around(median, half float64) darwinfit.Estimate {
	return darwinfit.Estimate{Median: median, Lower: median - half, Upper: median + half}
}

// manySites returns a made-up fit in which each site is larger than the last.
func manySites(n int) *darwinfit.Result {
	draws := [][]float64{normalScores(200, 1, 0.1)}
	fit := &darwinfit.Result{Series: darwinfit.Series{TimeName: "year"}, Parameters: []darwinfit.Parameter{
		{Name: "c0", Positive: true, Estimate: around(0.01, 0.002), Draws: draws},
		{Name: "optimum[mass]", Estimate: around(20, 1), Draws: draws},
	}}
	for site := range n {
		name, size := fmt.Sprint("wood@", site), 10*math.Pow(1.1, float64(site))
		fit.Parameters = append(fit.Parameters,
			darwinfit.Parameter{Name: "c0@" + name, Estimate: around(1/size, 0.3/size), Draws: draws},
			darwinfit.Parameter{Name: "optimum[mass]@" + name, Estimate: around(20+math.Sin(size), 1), Draws: draws})
		for trait, variable := range []string{"pairs", "mass"} {
			level := []float64{size, 20}[trait]
			path := darwinfit.Path{Population: name, Variable: variable, Trait: trait - 1, Time: ruler.Scale{}.Span(1991, 2020, 30), Observed: normalScores(30, level, level/10)}
			path.Estimates = apply(func(v float64) darwinfit.Estimate { return around((v+level)/2, level/10) }, path.Observed)
			fit.Paths = append(fit.Paths, path)
		}
	}
	return fit
}

func TestFiftySitesAreAllShown(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws many pictures")
	}
	fit := manySites(50)
	paths := Paths(fit)
	wantTexts(t, paths, "wood@0", "wood@49", "pairs", "mass", "year")
	if width, height := paths.size(); len(paths.Plots) != 100 || width/smallColumns < 1.5*vg.Inch || height/20 < 1.3*vg.Inch {
		t.Errorf("%d panels share %v by %v points", len(paths.Plots), width, height)
	}
	wantTexts(t, Paths(manySites(80)), "The first 75 of 80 populations")
	if shared := Posteriors(fit); len(shared.Plots) != 2 || len(Posteriors(fit, "c0@wood@7").Plots) != 1 {
		t.Errorf("there are %d posteriors, and 2 shared parameters", len(shared.Plots))
	}
}

func TestTracesOfManyParametersShowTheSlowest(t *testing.T) {
	fit := manySites(10)
	for i := range fit.Parameters {
		fit.Parameters[i].ESSBulk = float64(1000 - i)
	}
	f := FitTraces(fit)
	if wantTexts(t, f, "The 9 of 22 parameters that mixed most slowly"); len(f.Plots) != 9 || f.Plots[0].Y.Label.Text != "optimum[mass]@wood@9" {
		t.Errorf("there are %d panels, and the first is of %s", len(f.Plots), f.Plots[0].Y.Label.Text)
	}
}

func TestSitesAreInOrder(t *testing.T) {
	f := Sites(manySites(50))
	wantTexts(t, f, "c0", "optimum[mass]", "wood@0", "wood@49", "the typical site")
	// The largest site has the least c0, and so the top row.
	marks := drawn(f.Plots[0], Blue)
	size := 10 * math.Pow(1.1, 49)
	wantClose(t, "the first bar", slices.Concat(marks[0].x, marks[0].y), []float64{0.7 / size, 1.3 / size, 49, 49})
	if top := f.panels[f.Plots[1]].axes.YNames[49]; top != "wood@49" {
		t.Errorf("the top row is %s", top)
	}
	wantError(t, Sites(&darwinfit.Result{}), "partial pooling")
	wantError(t, Forest(Axes{}, []string{"a"}, nil), "one of each")
}

func TestEffectsSpanTheCovariate(t *testing.T) {
	fit := &darwinfit.Result{
		Series: darwinfit.Series{Traits: []darwinfit.Trait{{Name: "mass"}}, Covariates: []darwinfit.Covariate{
			{Name: "rain", Values: []float64{100, math.NaN(), 400, 100}}, {Name: "rain_may", Values: []float64{1, 2, 3, 2}},
		}},
		Parameters: []darwinfit.Parameter{
			{Name: "optimum[mass]"}, {Name: "growth[rain]", Estimate: around(0.002, 0.001)}, {Name: "plasticity[mass,rain_may]", Estimate: around(-3, 1)},
		},
	}
	f := Effects(fit)
	wantTexts(t, f, "growth[rain]", "rain_may", "direct change in mass")
	marks := drawn(f.Plots[0], Blue)
	lower, upper := marks[0].ends(400)
	wantClose(t, "the band at 400", []float64{lower, upper}, []float64{0.2, 0.6})
	wantClose(t, "the plastic change", drawn(f.Plots[1], Blue)[1].y, []float64{3, 0, -3})
	wantError(t, Effects(&darwinfit.Result{}), "Covariates")
}
