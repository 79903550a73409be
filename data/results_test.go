package data_test

import (
	"math"
	"os"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

func wantResultCSV(t *testing.T, frame dataframe.DataFrame, lines ...string) {
	t.Helper()
	var got strings.Builder
	if err := data.WriteCSV(&got, frame); err != nil {
		t.Fatal(err)
	}
	if want := strings.Join(lines, "\n") + "\n"; got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}
}

func TestWarningsStayWithTheirParameter(t *testing.T) {
	fit := &darwinfit.Result{
		Parameters: []darwinfit.Parameter{
			{Name: "b0", Estimate: darwinfit.Estimate{Median: 1.0 / 3, Lower: 1e-8, Upper: math.Inf(1)}, SE: 2, Learned: 0.5, RHat: 1.001, ESSBulk: 900, ESSTail: 800},
			{Name: "c0", Fixed: true, Estimate: darwinfit.Estimate{Median: 1, Lower: 1, Upper: 1}, Meaning: "=1+1"},
		},
		Cautions: []darwinfit.Caution{{Parameters: []string{"c0@north"}, Text: "c0@north is odd."}, {Parameters: []string{"b0"}, Text: "Do not report b0."}},
	}
	const header = "parameter,estimate,lower,upper,se,fixed,learned,rhat,ess_bulk,ess_tail,meaning,warning"
	const warning = `"Do not report b0. The interval has no finite end, because the data put no bound on it there."`
	const fixed = "c0,1,1,1,NA,true,NA,NA,NA,NA,'=1+1,"
	wantResultCSV(t, data.Parameters(fit), header, "b0,0.3333333333333333,1e-08,+Inf,2,false,0.5,1.001,900,800,,"+warning, fixed)
	fit.Options.Method = darwinfit.Transitions
	wantResultCSV(t, data.Parameters(fit), header, "b0,0.3333333333333333,1e-08,+Inf,2,false,NA,NA,NA,NA,,"+warning, fixed)
}

func TestStatesAndForecastsAreTidy(t *testing.T) {
	estimates := []darwinfit.Estimate{{Median: 5, Lower: 4, Upper: 6}, {Median: 8, Lower: 7, Upper: 9}}
	count := darwinfit.Path{Variable: "count", Trait: -1, Time: []float64{2011, 2012}, Observed: []float64{0, math.NaN()}, Estimates: estimates}
	wantResultCSV(t, data.States(&darwinfit.Result{Paths: []darwinfit.Path{count}}),
		"variable,time,estimate,lower,upper,observed", "count,2011,5,4,6,0", "count,2012,8,7,9,NA")

	count.Population = "@north"
	mass := count
	mass.Variable, mass.Trait = "mass", 0
	draws := [][]float64{{1, 5, 5, 5}, {5, 1, 5, 5}}
	wantResultCSV(t, data.Forecast(&darwinfit.Forecast{Fans: []darwinfit.Fan{{Path: count, Draws: draws}, {Path: mass, Draws: draws}}}, 2),
		"population,variable,time,estimate,lower,upper,chance_below,chance_below_lower,chance_below_upper",
		"'@north,count,2011,5,4,6,0.25,NA,NA", "'@north,count,2012,8,7,9,0.5,NA,NA", "'@north,mass,2011,5,4,6,NA,NA,NA", "'@north,mass,2012,8,7,9,NA,NA,NA")
}

func TestScenariosAndSpeciesGetColumns(t *testing.T) {
	fan := func(variable string, trait int, median float64) []darwinfit.Fan {
		return []darwinfit.Fan{{Scenario: "dry", Draws: [][]float64{{1, 5}}, Path: darwinfit.Path{
			Species: "DM", Variable: variable, Trait: trait, Time: []float64{2011}, Estimates: []darwinfit.Estimate{{Median: median, Upper: 9}}}}}
	}
	forecast := &darwinfit.Forecast{Fans: fan("count", -1, 1), Totals: fan("count", -1, 2), Lags: fan("mass", 0, 3)}
	const header = "scenario,species,variable,time,estimate,lower,upper"
	wantResultCSV(t, data.Forecast(forecast, 0), header, "dry,DM,count,2011,1,0,9")
	wantResultCSV(t, data.ForecastTotals(forecast, 2), header+",chance_below,chance_below_lower,chance_below_upper", "dry,DM,count,2011,2,0,9,0.5,NA,NA")
	wantResultCSV(t, data.ForecastLags(forecast), header, "dry,DM,mass,2011,3,0,9")
	forecast.Fans[0].Extinct = []float64{0.125}
	forecast.Fans = append(forecast.Fans, forecast.Lags...)
	wantResultCSV(t, data.Forecast(forecast, 0), header+",chance_extinct,chance_extinct_lower,chance_extinct_upper",
		"dry,DM,count,2011,1,0,9,0.125,NA,NA", "dry,DM,mass,2011,3,0,9,NA,NA,NA")
}

func TestFindingsAreTidy(t *testing.T) {
	lag := darwinfit.Estimate{Median: 2, Lower: -1, Upper: 3}
	findings := &darwinfit.Findings{
		Quantities: []darwinfit.Quantity{{Name: "lag", Meaning: "behind", Population: "north", Variable: "mass", Estimate: lag}},
		Outrun:     []darwinfit.Risk{{Population: "north", Variable: "mass", Probability: 0.25}},
		Curves:     []darwinfit.Curve{{Name: "lag", Path: darwinfit.Path{Variable: "mass", Time: []float64{2011}, Estimates: []darwinfit.Estimate{lag}}}},
	}
	wantResultCSV(t, data.Findings(findings), "population,variable,finding,estimate,lower,upper,meaning",
		"north,mass,lag,2,-1,3,behind", "north,mass,outrun,0.25,NA,NA,probability that the net rate exceeds the critical rate")
	wantResultCSV(t, data.Curves(findings), "finding,variable,time,estimate,lower,upper", "lag,mass,2011,2,-1,3")

	frame := data.Findings(&darwinfit.Findings{Stability: &darwinfit.Stability{ChanceCoexist: 0.75, ChanceStable: 0.5,
		Species: []string{"moose", "wolves"}, Interactions: [][]darwinfit.Estimate{{{}, lag}}}})
	wantResultCSV(t, frame.Drop("meaning"), "species,variable,finding,estimate,lower,upper",
		",,chance_coexist,0.75,NA,NA", ",,chance_stable,0.5,NA,NA", "moose,moose,interaction,0,0,0", "moose,wolves,interaction,2,-1,3")
}

func TestNoResultGivesAnError(t *testing.T) {
	for i, frame := range []dataframe.DataFrame{data.Parameters(nil), data.States(nil), data.Forecast(nil, 0), data.Comparison(nil),
		data.ForecastTotals(nil, 0), data.ForecastLags(nil), data.Findings(nil), data.Curves(nil), data.Backtest(nil)} {
		if frame.Err == nil {
			t.Errorf("case %d has no error", i)
		}
	}
}

func ExampleComparison() {
	comparison := &darwinfit.Comparison{Rivals: []darwinfit.Rival{ // from darwinfit.Compare
		{Name: "Ricker", Meaning: "density is regulated", Probability: 0.8, LogEvidenceError: 0.01},
	}}
	_ = data.WriteCSV(os.Stdout, data.Comparison(comparison))
	// Output:
	// model,probability,log_evidence,log_evidence_error,score,score_error,meaning
	// Ricker,0.8,0,0.01,0,0,density is regulated
}

func TestFrameHasEveryColumnOfASeries(t *testing.T) {
	one := func(v float64) []float64 { return []float64{v} }
	wantResultCSV(t, data.Frame(darwinfit.Series{
		TimeName: "year", DensityName: "count", Time: one(2011), Density: one(12), Traits: []darwinfit.Trait{{Name: "mass", Mean: one(18.5)}},
		Species: []string{"DM"}, DensitySE: one(2), Effort: one(3), Removals: one(4), Covariates: []darwinfit.Covariate{{Name: "rain", Values: one(5)}},
	}), "year,count,mass,species,count_se,effort,removals,rain", "2011,12,18.5,DM,2,3,4,5")
}
