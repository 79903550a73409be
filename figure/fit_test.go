package figure

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/plot"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// normalScores returns n normal quantiles in an order that looks independent.
func normalScores(n int, mean, sd float64) []float64 {
	return apply(func(i float64) float64 { return mean + sd*distuv.UnitNormal.Quantile(math.Mod(i*math.Phi, 1)) }, counting(n))
}

// field has its rows out of order, a gap at 2013, a zero and a missing trait.
func field() darwinfit.Series {
	return darwinfit.Series{
		TimeName: "year", DensityName: "pairs",
		Time:    []float64{2015, 2010, 2011, 2012, 2014, 2016, 2017, 2018},
		Density: []float64{9, 12, 5, 7, 3, 0, 6, 11},
		Traits: []darwinfit.Trait{{
			Name: "mass", Mean: []float64{19, 17, 18, 20, 18.5, math.NaN(), 17.5, 18}, SE: []float64{1, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5},
		}},
	}
}

var fieldFit = sync.OnceValues(func() (*darwinfit.Result, error) {
	return darwinfit.Fit(context.Background(), field(), darwinfit.Options{Seed: 1, Draws: 400})
})

func TestSeriesShowsGapsZerosAndErrors(t *testing.T) {
	f := Series(field())
	wantTexts(t, f, "year", "pairs", "mass", "zero", "2012")
	x, y := dots(f.Plots[0], Black)
	wantClose(t, "years", x, []float64{2010, 2011, 2012, 2014, 2015, 2017, 2018})
	wantClose(t, "counts", y, []float64{12, 5, 7, 3, 9, 6, 11})
	marks := drawn(f.Plots[0], Black)
	wantClose(t, "the line before the gap", marks[0].x, []float64{2010, 2011, 2012})
	if !slices.ContainsFunc(marks, func(m trace) bool { return len(m.x) == 3 && math.Abs(m.x[0]-2016) < 1e-6 && m.y[0] < 2 }) {
		t.Error("no triangle stands for the zero, below the least count")
	}
	wantClose(t, "the bar at 2015", drawn(f.Plots[1], Blue)[4].y, []float64{17, 21})

	wantTexts(t, Series(darwinfit.Series{Time: []float64{1, 2}, LogDensity: []float64{0, -5000}}), "ln density", "−4000")
	wantError(t, Series(darwinfit.Series{Time: []float64{1, 2}, Density: []float64{1}}), "differ in length")
	wantError(t, Series(darwinfit.Series{}), "no series")
}

func TestPopulationsGetARowEach(t *testing.T) {
	s := darwinfit.Series{Traits: []darwinfit.Trait{{Name: "mass"}}}
	for row := range 20 {
		s.Time, s.Population = append(s.Time, float64(row/10)), append(s.Population, fmt.Sprint("site ", row%10))
		s.Density, s.Traits[0].Mean = append(s.Density, float64(row+1)), append(s.Traits[0].Mean, float64(-row))
	}
	// Many populations get small panels, in a block for each variable.
	all := Series(s)
	_, last := dots(all.Plots[19], Black)
	wantClose(t, "site 9's masses", last, []float64{-9, -19})
	wantTexts(t, all, "site 0", "site 9", "density", "mass")
	f := Series(s, "site 9", "site 2")
	_, y := dots(f.Plots[3], Black)
	if wantClose(t, "site 2's masses", y, []float64{-2, -12}); f.Columns != 2 || len(f.Plots) != 4 {
		t.Errorf("got %d panels in %d columns", len(f.Plots), f.Columns)
	}
	wantError(t, Series(s, "Site 2"), "choose from site 0, site 1")
}

func TestPathsAndForecastDrawTheEstimates(t *testing.T) {
	fit := must(t, fieldFit)
	forecast := must(t, func() (*darwinfit.Forecast, error) { return fit.Forecast(3) })
	check := func(p *plot.Plot, colour Colour, path darwinfit.Path) {
		t.Helper()
		marks := drawn(p, colour)
		band, line := marks[0], marks[len(marks)-1]
		wantClose(t, path.Variable+": times", line.x, path.Time)
		for k, e := range path.Estimates {
			lower, upper := band.ends(path.Time[k])
			if e.Lower == 0 { // No animals lie off the log axis.
				lower = 0
			}
			wantClose(t, path.Variable, []float64{lower, line.y[k], upper}, []float64{e.Lower, e.Median, e.Upper})
		}
	}
	for i, path := range fit.Paths {
		check(Paths(fit).Plots[i], Blue, path)
		fan := Forecast(fit, forecast).Plots[i]
		check(fan, Red, forecast.Fans[i].Path)
		lower, upper := drawn(fan, Red)[1].ends(2019)
		draws := forecast.Fans[i].Draws[0]
		share := func(margin float64) float64 { // Whole counts tie on the band's edges.
			return float64(floats.Count(func(v float64) bool { return lower-margin < v && v < upper+margin }, draws)) / float64(len(draws))
		}
		if least, most := share(-1e-6), share(1e-6); least > 0.51 || most < 0.49 {
			t.Errorf("%s: the inner band holds %.3f to %.3f of the futures", path.Variable, least, most)
		}
	}
	wantError(t, Forecast(fit, &darwinfit.Forecast{}), "the fit that it was made from")
}

func TestHiddenTraitHasABandAndNoPoints(t *testing.T) {
	s := field()
	s.Traits = nil
	f := Paths(must(t, func() (*darwinfit.Result, error) {
		return darwinfit.Fit(t.Context(), s, darwinfit.Options{Seed: 1, Draws: 400, HiddenTrait: true})
	}))
	if p := f.Plots[1]; p.Y.Label.Text != "hidden" || len(drawn(p, Blue)) != 2 || drawn(p, Black) != nil {
		t.Errorf("the panel of %q has %d fitted marks and %d observed", p.Y.Label.Text, len(drawn(p, Blue)), len(drawn(p, Black)))
	}
}

func TestPosteriorsStandBesideTheirPriors(t *testing.T) {
	fit := &darwinfit.Result{Parameters: []darwinfit.Parameter{
		{Name: "u", Fixed: true},
		{Name: "w", Positive: true, Estimate: darwinfit.Estimate{Lower: 1}, Learned: 0.5,
			Draws: [][]float64{apply(math.Exp, normalScores(4000, 2, 0.5))}, PriorDraws: apply(math.Exp, normalScores(4000, 1, 1))},
		{Name: "kappa", Draws: [][]float64{normalScores(4000, 3, 1e-3)}, PriorDraws: normalScores(4000, 0, 100)},
	}}
	f := Posteriors(fit).Mark("truth", map[string]float64{"w": 7})
	wantTexts(t, f, "posterior", "prior", "truth", "learned 50%")
	for colour, law := range map[Colour]distuv.Normal{Blue: {Mu: 2, Sigma: 0.5}, Red: {Mu: 1, Sigma: 1}} {
		curves := drawn(f.Plots[0], colour)
		curve := curves[len(curves)-1]
		for i, x := range curve.x {
			if want := law.Prob(math.Log(x)); math.Abs(curve.y[i]-want) > 0.05*law.Prob(law.Mu) {
				t.Fatalf("the density at %.3g is %.3f, want %.3f", x, curve.y[i], want)
			}
		}
	}
	wantClose(t, "the truth", drawn(f.Plots[0], Black)[0].x, []float64{7, 7})
	if x := f.Plots[1].X; x.Max-x.Min > 0.02 || x.Min > 2.997 || x.Max < 3.003 || drawn(f.Plots[1], Black) != nil {
		t.Errorf("under a wide prior the axis is [%g, %g], or has a mark", x.Min, x.Max)
	}
}

func TestPosteriorsOwnUpToHeavyTails(t *testing.T) {
	// As for b0 when the optimum is far away, some draws are the largest float64.
	overflowing := apply(func(z float64) float64 { return min(math.Exp(math.Exp(2+5*z)), math.MaxFloat64) }, normalScores(2000, 0, 1))
	outlying := append(normalScores(1860, 0, 1), normalScores(140, 1e6, 1e5)...)
	f := Posteriors(&darwinfit.Result{Parameters: []darwinfit.Parameter{
		{Name: "b0", Positive: true, Estimate: darwinfit.Estimate{Lower: 1}, Draws: [][]float64{overflowing}, PriorDraws: []float64{1, 2, 3}},
		{Name: "optimum", Draws: [][]float64{outlying}, PriorDraws: []float64{1, 2, 3}},
	}})
	if median := math.Exp(math.Exp(2)); f.Plots[0].X.Max < median {
		t.Errorf("the axis ends at %g, short of the median, %g", f.Plots[0].X.Max, median)
	}
	if ends := bulkOf(ruler.Scale{Log: true}, append(normalScores(990, 10, 1), slices.Repeat([]float64{math.MaxFloat64}, 10)...)); ends[1] > 20 {
		t.Errorf("a few overflows stretch the axis to %g", ends[1])
	}
	wantTexts(t, f, "learned 0%; 8% in far tails")
}

func TestChecksAndResidualsDrawTheirValues(t *testing.T) {
	checks := &darwinfit.Checks{
		Residuals: []darwinfit.Residuals{
			{Population: "a", Variable: "pairs", Time: []float64{1, 2}, Values: []float64{3, -1}},
			{Population: "b", Variable: "pairs", Time: []float64{2}, Values: []float64{0.5}},
		},
		Statistics: []darwinfit.Statistic{{Name: "spread", Variable: "pairs", Observed: 9, Replicates: append(normalScores(500, 0, 1), 1e9), P: 0.01}},
	}
	f := Residuals(checks)
	_, y := dots(f.Plots[0], Black)
	wantClose(t, "residuals", y, []float64{3, -1, 0.5})
	x, y := dots(f.Plots[1], Black)
	wantClose(t, "the quantile plot", slices.Concat(x, y), []float64{-0.9674216, 0, 0.9674216, -1, 0.5, 3})

	f = Checks(checks)
	wantTexts(t, f, "spread", "pairs: 1% above")
	if wantClose(t, "the observed line", drawn(f.Plots[0], Black)[0].x, []float64{9, 9}); f.Plots[0].X.Max > 10 {
		t.Errorf("one wild replicate stretched the axis to %g", f.Plots[0].X.Max)
	}
}

func TestComparisonPutsEachRivalOnItsRow(t *testing.T) {
	f := Comparison(&darwinfit.Comparison{Rivals: []darwinfit.Rival{
		{Name: "Darwinian", LogEvidence: -2, LogEvidenceError: 0.25, Score: math.NaN()}, {Name: "Ricker", Score: -1},
	}})
	x, y := dots(f.Plots[0], Blue)
	wantClose(t, "evidence", x, []float64{0, -2})
	if top := labels(f.Plots[0].Y)[int(math.Round(y[1]))]; top != "Darwinian" || floats.MaxIdx(y) != 1 {
		t.Errorf("the evidence of -2 is on the row of %s, at %g", top, y[1])
	}
	wantClose(t, "its bar", drawn(f.Plots[0], Blue)[1].x, []float64{-2.5, -1.5})
	x, _ = dots(f.Plots[1], Blue)
	wantClose(t, "scores", x, []float64{-1})
}

func TestBacktestDrawsEachForecast(t *testing.T) {
	f := Backtest(&darwinfit.Hindcast{
		Paths: []darwinfit.Path{{Variable: "pairs", Trait: -1, Time: []float64{5, 6}, Observed: []float64{4, 30},
			Estimates: []darwinfit.Estimate{{Median: 5, Lower: 2, Upper: 9}, {Median: 6, Lower: 3, Upper: 10}}}},
		Skills: []darwinfit.Skill{{Variable: "pairs", RelativeError: 0.9, Coverage: 0.5}},
	})
	wantTexts(t, f, "error 0.90 times that of “same as last time”; 50% inside the intervals")
	_, medians := dots(f.Plots[0], Red)
	_, observed := dots(f.Plots[0], Black)
	wantClose(t, "bar, medians and observations", slices.Concat(drawn(f.Plots[0], Red)[1].y, medians, observed), []float64{3, 10, 5, 6, 4, 30})
}

func TestReportDrawsThePartsThatItHas(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws many pictures")
	}
	fit := must(t, fieldFit)
	findings := must(t, fit.Findings)
	mark := func(unbounded bool) {
		for i := range findings.Curves {
			findings.Curves[i].Unbounded = unbounded
		}
	}
	mark(true)
	if figures := Report(darwinfit.Report{Result: fit, Findings: findings}); figures["capacity"] != nil || figures["lag"] != nil {
		t.Error("a curve that the data do not bound is drawn")
	}
	mark(false)
	figures := Report(darwinfit.Report{Result: fit, Checks: must(t, fit.Check), Findings: findings})
	if got, want := slices.Sorted(maps.Keys(figures)), []string{"capacity", "checks", "lag", "pairs", "paths", "posteriors", "residuals", "selection", "traces", "trait_change"}; !slices.Equal(got, want) {
		t.Errorf("got figures %q, want %q", got, want)
	}
	for name, f := range figures {
		if content, err := f.PNG(); err != nil || len(content) > 300_000 {
			t.Errorf("%s: %d bytes, error %v", name, len(content), err)
		}
	}
	if figures := Report(darwinfit.Report{}); len(figures) != 0 {
		t.Errorf("an empty report has %d figures", len(figures))
	}
}
