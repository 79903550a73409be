package figure

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// pathOf returns a path over 2001 and 2002 whose intervals are the medians ±1.
func pathOf(species, variable string, trait int, medians ...float64) darwinfit.Path {
	return darwinfit.Path{Species: species, Variable: variable, Trait: trait, Time: []float64{2001, 2002}, Observed: medians,
		Estimates: apply(func(v float64) darwinfit.Estimate { return around(v, 1) }, medians)}
}

func lastLine(t *testing.T, f *Figure, panel int, colour Colour) []float64 {
	t.Helper()
	record(t, f)
	marks := drawn(f.Plots[panel], colour)
	if marks == nil {
		t.Fatalf("panel %d has nothing in %06x", panel, colour)
	}
	return marks[len(marks)-1].y
}

func TestCurvesOfFindings(t *testing.T) {
	capacity := pathOf("", "pairs", -1, 40, 50)
	capacity.Estimates[1].Lower, capacity.Estimates[1].Upper = 0, math.MaxFloat64
	findings := &darwinfit.Findings{TimeName: "year", Curves: []darwinfit.Curve{
		{Name: "capacity", Path: capacity}, {Name: "lag_cost", Path: pathOf("", "pairs", -1, 1, 2)},
		{Name: "selection_gradient", Path: pathOf("", "mass", 0, -3, 4)}, {Name: "lag", Path: pathOf("", "mass", 0, 5, -6)},
	}}
	wantClose(t, "the gradient", lastLine(t, Selection(findings), 0, Blue), []float64{-3, 4})
	wantClose(t, "the lag and its cost", slices.Concat(lastLine(t, Lag(findings), 0, Blue), lastLine(t, Lag(findings), 1, Blue)), []float64{5, -6, 1, 2})
	wantTexts(t, Lag(findings), "year", "lag of mass")
	findings.Curves[3].Estimates[0].Lower = -1e6
	if y := Lag(findings).Plots[0].Y; y.Min < -100 || y.Min > -30 || y.Max < 6 {
		t.Errorf("with a long tail the axis is [%g, %g]", y.Min, y.Max)
	}

	f := Capacity(&darwinfit.Result{Paths: []darwinfit.Path{pathOf("", "pairs", -1, 30, 60)}}, findings)
	wantClose(t, "the capacity", lastLine(t, f, 0, Blue), []float64{40, 50})
	if y := f.Plots[0].Y; y.Min < 1 || y.Max > 1000 {
		t.Errorf("an unbounded capacity stretched the axis to [%g, %g]", y.Min, y.Max)
	}
	for _, f := range []*Figure{Selection(nil), Lag(&darwinfit.Findings{}), Capacity(nil, findings), TraitChange(findings)} {
		wantError(t, f, "findings")
	}
	wantError(t, CriticalRate(findings), "cannot give a critical rate")
}

func TestQuantitiesOfFindings(t *testing.T) {
	findings := &darwinfit.Findings{Outrun: []darwinfit.Risk{{Variable: "mass", Probability: 0.25}}}
	for i, name := range []string{"change", "change_by_plasticity", "change_by_selection", "change_by_noise", "net_rate", "critical_rate"} {
		findings.Quantities = append(findings.Quantities, darwinfit.Quantity{Name: name, Variable: "mass", Estimate: around(float64(i), 1)})
	}
	medians, rows := dots(TraitChange(findings).Plots[0], Blue)
	wantClose(t, "the parts", slices.Concat(medians, rows), []float64{0, 1, 2, 3, 3, 2, 1, 0})

	findings.Quantities[5].Upper = math.Inf(1)
	f := CriticalRate(findings)
	wantTexts(t, f, "The probability that the critical rate is exceeded is 25%")
	wantClose(t, "an unbounded bar", drawn(f.Plots[0], Blue)[1].x, []float64{4, f.Plots[0].X.Max})

	for _, q := range findings.Quantities {
		q.Population, q.Estimate = "south", around(q.Median+10, 1)
		findings.Quantities = append(findings.Quantities, q)
	}
	medians, _ = dots(TraitChange(findings).Plots[2], Blue)
	wantClose(t, "the response in each population", medians, []float64{2, 12})
}

func TestScenariosStandSideBySide(t *testing.T) {
	fit := &darwinfit.Result{Paths: []darwinfit.Path{pathOf("", "pairs", -1, 9, 9), pathOf("", "mass", 0, 20, 20)}}
	forecast := &darwinfit.Forecast{}
	for i, name := range []string{"dry", "wet"} {
		level := float64(5 + i)
		forecast.Fans = append(forecast.Fans,
			darwinfit.Fan{Scenario: name, Path: pathOf("", "pairs", -1, level, 2*level), Draws: [][]float64{{level, 9}, {9, 9}}},
			darwinfit.Fan{Scenario: name, Path: pathOf("", "mass", 0, 3*level, 4*level)})
		forecast.Lags = append(forecast.Lags, darwinfit.Fan{Scenario: name, Path: pathOf("", "mass", 0, -level, level)})
	}
	f := Scenarios(fit, forecast, 5.5)
	wantTexts(t, f, "dry", "wet", "lag of mass", "chance below 5.5 by then")
	for panel, want := range [][]float64{{5, 10}, {15, 20}, {-5, 5}, {0.5, 0.5}} {
		wantClose(t, "the dry scenario", lastLine(t, f, panel, Red), want)
	}
	wantClose(t, "the wet one", slices.Concat(lastLine(t, f, 0, Green), lastLine(t, Risk(forecast, 5.5), 0, Green)), []float64{6, 12, 0, 0})

	wantError(t, Risk(forecast, 0), "a level above 0")
	forecast.Fans[0].Extinct, forecast.Fans[2].Extinct = []float64{0.1, 0.3}, []float64{0, 0}
	wantClose(t, "extinction", lastLine(t, Risk(forecast, 0), 0, Red), []float64{0.1, 0.3})
}

func TestSpeciesAreKeptApart(t *testing.T) {
	fit := &darwinfit.Result{Paths: []darwinfit.Path{pathOf("moose", "count", -1, 900, 800), pathOf("wolves", "count", -1, 20, 30)}}
	forecast := &darwinfit.Forecast{}
	for _, path := range fit.Paths {
		forecast.Fans = append(forecast.Fans, darwinfit.Fan{Path: path, Draws: [][]float64{{25}, {25}}})
	}
	wantClose(t, "the wolves' forecast", lastLine(t, Forecast(fit, forecast), 1, Red), []float64{20, 30})

	f := Interactions(&darwinfit.Findings{Stability: &darwinfit.Stability{Species: []string{"moose", "wolves"},
		Interactions: [][]darwinfit.Estimate{{around(-1, 1), around(-3, 1)}, {around(2, 1), around(-4, 1)}}}})
	effect, _ := dots(f.Plots[1], Blue)
	if wantClose(t, "the effect of wolves", effect, []float64{-3, -4}); f.Plots[1].Title.Text != "The effect of wolves" {
		t.Errorf("its title is %q", f.Plots[1].Title.Text)
	}

	f = Series(darwinfit.Series{Time: []float64{1, 1, 2, 2}, Species: []string{"moose", "wolves", "moose", "wolves"}, Density: []float64{900, 20, 800, 30},
		Covariates: []darwinfit.Covariate{{Name: "snow", Values: []float64{4, 4, 7, 7}}}})
	labels := apply(func(i float64) string { return f.Plots[int(i)-1].Y.Label.Text }, counting(len(f.Plots)))
	if want := []string{"density of moose", "snow", "density of wolves"}; !slices.Equal(labels, want) {
		t.Errorf("the panels are %q, want %q", labels, want)
	}
}

func TestTotalsNeedEveryPopulation(t *testing.T) {
	north, south := pathOf("", "pairs", -1, 10, 20), pathOf("", "pairs", -1, 3, 4)
	south.Population, south.Time = "south", []float64{2002, 2003}
	f := Totals(&darwinfit.Result{Paths: []darwinfit.Path{north, south}},
		&darwinfit.Forecast{Totals: []darwinfit.Fan{{Path: pathOf("", "pairs", -1, 25, 26), Draws: [][]float64{{25}, {26}}}}})
	x, y := dots(f.Plots[0], Black)
	wantClose(t, "the observed total and its forecast", slices.Concat(x, y, lastLine(t, f, 0, Red)), []float64{2002, 23, 25, 26})
}

func TestHorizonsFollowEachVariable(t *testing.T) {
	f := Horizons(&darwinfit.Hindcast{Skills: []darwinfit.Skill{
		{Variable: "pairs", Horizon: 1, RelativeError: 0.9, Coverage: 0.8}, {Variable: "mass", Horizon: 1, RelativeError: 2},
		{Variable: "pairs", Horizon: 2, RelativeError: 0.7, Coverage: 0.6}, {Variable: "mass", Horizon: 2, RelativeError: 2},
	}})
	_, errors := dots(f.Plots[0], Blue)
	_, coverage := dots(f.Plots[1], Blue)
	wantClose(t, "errors and coverage", slices.Concat(errors, coverage), []float64{0.9, 0.7, 80, 60})
}

func TestDiagramTellsStableFromUnstable(t *testing.T) {
	f := Diagram(&darwinfit.Diagram{Parameter: "r", Variables: []string{"moose", "wolves"}, Changes: []darwinfit.Change{{Value: 2, Kind: darwinfit.Flip}},
		Slices: []darwinfit.Slice{
			{Value: 1, Equilibria: []darwinfit.Equilibrium{{State: []float64{100, 5}, Stable: true}}, Lyapunov: -1},
			{Value: 3, Equilibria: []darwinfit.Equilibrium{{State: []float64{200, 6}}}, Orbit: [][]float64{{150, 2}, {250, 9}}, Lyapunov: 0.5},
		}})
	for colour, want := range map[Colour][]float64{Black: {1, 5}, Red: {3, 6}, Blue: {3, 3, 2, 9}} {
		x, y := dots(f.Plots[1], colour)
		wantClose(t, "the wolves", slices.Concat(x, y), want)
	}
	wantClose(t, "the exponents", lastLine(t, f, 2, Blue), []float64{-1, 0.5})
	wantTexts(t, f, "bifurcation: "+darwinfit.Flip.String())
	wantError(t, Diagram(nil), "Sweep")
}

func TestRecordsAreStrokesOnTheFitnessFunction(t *testing.T) {
	flat := []darwinfit.Estimate{{Median: 0.5}, {Median: 1}, {Median: 0.5}}
	gradient := pathOf("", "mass", 0, 0, 0)
	gradient.Observed = []float64{-0.1, math.NaN()}
	findings := &darwinfit.Findings{
		Landscapes: []darwinfit.Landscape{{Variable: "mass", Offsets: []float64{-12, 0, 12}, Recruits: flat}},
		Curves: []darwinfit.Curve{{Name: "lag", Path: pathOf("", "mass", 0, -6, 0)}, {Name: "recruit_gradient", Path: gradient},
			{Name: "optimum", Path: pathOf("", "mass", 0, 14, 15)}}}
	fit := &darwinfit.Result{Paths: []darwinfit.Path{pathOf("", "mass", 0, 20, 15)}}
	wantTexts(t, Fitness(fit, findings), "mass less its optimum", "recruits, as a share of the most")
	wantTexts(t, Optimum(fit, findings), "mean", "mass")
	for _, f := range []*Figure{Fitness(fit, &darwinfit.Findings{}), Optimum(fit, &darwinfit.Findings{}), CriticalRate(findings)} {
		if _, err := f.SVG(); err == nil || !strings.Contains(err.Error(), "records of recruits") {
			t.Errorf("with no records: %v", err)
		}
	}
}
