package darwinfit_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// weathered simulates a population with one trait, T, and the given values.
// Names such as growth[rain] add a covariate of white noise.
func weathered(t *testing.T, length int, seed uint64, more map[string]float64) (darwinfit.Series, map[string]float64) {
	t.Helper()
	values := map[string]float64{"b0": 2, "c0": 0.001, "w[T]": 4, "kappa[T]": 0, "optimum[T]": 0, "sigma[T]": 4,
		"sd_process[density]": 0.05, "sd_process[T]": 0.2, "sd_observation[density]": 0.02, "sd_observation[T]": 0.1}
	maps.Copy(values, more)
	truth := maps.Clone(values)
	values["start[density]"] = 600
	sim := namedSimulation(t, []string{"T"}, values)
	sim.Length, sim.Seed = length, seed
	return runSimulation(t, sim).Series, truth
}

func TestEffectsOfCovariatesAreRecovered(t *testing.T) {
	effects := map[string]float64{"growth[rain]": 0.1, "plasticity[T,heat]": -0.5, "optimum[T,wind]": 2}
	s, _ := weathered(t, 80, 1, effects)
	// With rain a row early, its effect comes a step late.
	rain := s.Covariates[slices.IndexFunc(s.Covariates, func(c darwinfit.Covariate) bool { return c.Name == "rain" })].Values
	copy(rain, rain[1:])
	r := mustFit(t, s, brief(darwinfit.Options{Effects: []darwinfit.Effect{{Covariate: "heat", On: darwinfit.OnTrait},
		{Covariate: "rain", On: darwinfit.OnGrowth, Lag: 1}, {Covariate: "wind", On: darwinfit.OnOptimum}}}))
	wantNear(t, r, effects, 0.2)
	if _, ok := r.Parameter("growth[heat]"); ok {
		t.Error("heat acts on growth, though it was named for the trait alone")
	}
}

func TestAMissingCovariateDropsNoRow(t *testing.T) {
	s, _ := weathered(t, 20, 2, map[string]float64{"growth[rain]": 0.1})
	s.Covariates[0].Values[6] = math.NaN()
	r := mustFit(t, s, brief(darwinfit.Options{}))
	if !mentions(r.Notes, "rain", "7") || !slices.Equal(r.Paths[0].Observed, s.Density) {
		t.Errorf("notes %q, and observations %v", r.Notes, r.Paths[0].Observed)
	}
}

func TestCovariatesThatCannotBeToldApartAreNamed(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s, _ := weathered(t, 20, 3, map[string]float64{"growth[rain]": 0.1, "growth[wind]": 0})
	rain := s.Covariates[0].Values
	twin, clock := slices.Clone(rain), slices.Clone(s.Time)
	for k, noise := range s.Covariates[1].Values {
		twin[k], clock[k] = 10*twin[k]+noise, clock[k]+noise
	}
	for _, c := range []struct {
		other []float64
		names []string
	}{{twin, []string{"rain", "other"}}, {clock, []string{"other", "trend"}}, {s.Covariates[1].Values, nil}} {
		s.Covariates = []darwinfit.Covariate{{Name: "rain", Values: rain}, {Name: "other", Values: c.other}}
		if r := mustFit(t, s, brief(darwinfit.Options{})); mentions(r.Warnings, append(c.names, "apart")...) != (c.names != nil) {
			t.Errorf("want a warning that names %v, got %q", c.names, r.Warnings)
		}
	}
}

// With the rates fixed at the truth, the findings have closed forms.
func TestFindingsHaveTheirClosedForms(t *testing.T) {
	const speed, length = 0.2, 60
	s, truth := weathered(t, length, 4, map[string]float64{"trend[T]": speed, "plasticity[T,heat]": 0.5, "start[T]": -speed*(length-1)/2 - 0.8})
	delete(truth, "start[T]")
	delete(truth, "sd_process[T]")
	truth["trend[density]"], truth["sd_drift"], truth["growth[heat]"], truth["optimum[T,heat]"] = 0, 0, 0, 0
	f, err := mustFit(t, s, brief(darwinfit.Options{Fixed: truth})).Findings()
	if err != nil {
		t.Fatal(err)
	}
	heat, trait := s.Covariates[0].Values, s.Traits[0].Mean
	const lag = speed * 4 * 4 / 4 // v·w²/σ
	// The mean of 60 shocks of 0.2 moves the mean lag by 0.1.
	for name, want := range map[string][2]float64{
		// The weather and the shocks swing the lag, whose variance V costs V/(2w²) of growth.
		"critical_rate":        {4.0 / 4 * math.Sqrt(2*math.Ln2-(0.25*stat.Variance(heat, nil)+0.2*0.2/(0.25*1.75))/16), 1e-3},
		"lag":                  {lag, 0.3},
		"selection_gradient":   {lag / 16, 0.3 / 16},
		"net_rate":             {speed, 0.01},
		"change":               {trait[length-1] - trait[0], 0.3},
		"change_by_plasticity": {0.5 * (heat[length-1] - heat[0]), 1e-6},
		"change_by_selection":  {speed * (length - 1), 3 * 0.2 * math.Sqrt(length)},
	} {
		if q, ok := f.Quantity(name, "T"); !ok || !(math.Abs(q.Median-want[0]) < want[1]) {
			t.Errorf("%s is %+v, want %.4g", name, q.Estimate, want[0])
		}
	}
	got, _ := f.Quantity("lag", "T")
	cost, _ := f.Quantity("lag_cost", "density")
	capacity, _ := f.Quantity("capacity", "density")
	if want := got.Median * got.Median / 32; math.Abs(cost.Median/want-1) > 0.01 || math.Abs(capacity.Median*0.001/(math.Ln2-want)-1) > 0.01 {
		t.Errorf("a lag of %.3f costs %.4f and leaves a capacity of %.1f", got.Median, cost.Median, capacity.Median)
	}
	if f.Outrun[0].Probability != 0 || f.KeepsUp != "yes" {
		t.Errorf("outrun %v, so %q", f.Outrun, f.KeepsUp)
	}
}

func TestPopulationsDieOutPastTheCriticalRate(t *testing.T) {
	critical := math.Sqrt(2 * math.Ln2) // (σ/w)·√(2 ln b0)
	for _, share := range []float64{0.95, 1.05} {
		const length = 300
		s, _ := weathered(t, length, 1, map[string]float64{"trend[T]": share * critical, "start[T]": -share * critical * length / 2})
		if last := s.Density[length-1]; (last > 1) != (share < 1) {
			t.Errorf("at %g of the critical rate, %g are left", share, last)
		}
	}
}

func TestScenariosDifferByWhatTheySay(t *testing.T) {
	s, _ := weathered(t, 30, 5, map[string]float64{"growth[rain]": 0.2})
	r := mustFit(t, s, brief(darwinfit.Options{Effects: []darwinfit.Effect{{Covariate: "rain", On: darwinfit.OnGrowth}},
		Fixed: map[string]float64{"growth[rain]": 0.2}}))
	scenario := func(name string, rain float64) darwinfit.Scenario {
		return darwinfit.Scenario{Name: name, Time: []float64{31, 32}, Covariates: []darwinfit.Covariate{{Name: "rain", Values: []float64{rain, rain}}}}
	}
	f, err := r.ForecastUnder(0, scenario("dry", -1), scenario("wet", 1))
	if err != nil {
		t.Fatal(err)
	}
	// The last row's rain makes the first step, and the scenario's the second.
	dry, wet := f.Fans[0], f.Fans[2]
	if gain := math.Log(wet.Estimates[1].Median / dry.Estimates[1].Median); dry.Scenario != "dry" || wet.Scenario != "wet" ||
		dry.Estimates[0] != wet.Estimates[0] || math.Abs(gain-0.4) > 1e-6 {
		t.Errorf("the wet future gains %.6f in ln density, want 0.4:\n%v", gain, f)
	}
	open, err := r.Forecast(2)
	if err != nil {
		t.Fatal(err)
	}
	// Unknown rain has an sd of about 1, which adds 0.2 to an sd of about 0.07.
	width := func(e darwinfit.Estimate) float64 { return math.Log(e.Upper / e.Lower) }
	if known, unknown := width(wet.Estimates[1]), width(open.Fans[0].Estimates[1]); unknown < 2*known {
		t.Errorf("the interval spans %.2f with known rain and %.2f with unknown", known, unknown)
	}
	for want, bad := range map[string][]darwinfit.Scenario{
		"two scenarios": {scenario("a", 0), scenario("a", 1)},
		"snow":          {{Time: []float64{31}, Covariates: []darwinfit.Covariate{{Name: "snow", Values: []float64{1}}}}},
	} {
		if _, err := r.ForecastUnder(2, bad...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestASteadyDeclineIsForecastToGoOn(t *testing.T) {
	s, _ := weathered(t, 30, 6, map[string]float64{"trend[density]": -0.04})
	truth := math.Ln2 / 0.001 * math.Exp(-0.04*(39-14.5))
	for _, environment := range []darwinfit.Environment{darwinfit.DriftingEnvironment, darwinfit.StableEnvironment} {
		f, err := mustFit(t, s, brief(darwinfit.Options{Environment: environment})).Forecast(10)
		if err != nil {
			t.Fatal(err)
		}
		if e := f.Fans[0].Estimates[9]; (math.Abs(math.Log(e.Median/truth)) < 0.2) != (environment == darwinfit.DriftingEnvironment) {
			t.Errorf("environment %d forecasts %+v, where the capacity is %.0f", environment, e, truth)
		}
	}
}

func TestYearClassesGetNoVerdict(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s := following(t, 12, 30, 1)
	for row, count := range s.Density {
		s.Traits[0].Mean[row] -= 10 * math.Log(count)
	}
	if c := mustCompare(t, s, brief(darwinfit.Options{})); c.Linked || !strings.Contains(c.Conclusion, "year classes") {
		t.Errorf("got\n%v", c)
	}
}

func TestCovariatesAddRivals(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s, _ := weathered(t, 13, 7, map[string]float64{"growth[rain]": 0.3, "plasticity[T,rain]": 1, "sigma[T]": 400, "w[T]": 40})
	c := mustCompare(t, s, brief(darwinfit.Options{}))
	evidence := map[string]float64{}
	for _, r := range c.Rivals {
		evidence[r.Name] = r.LogEvidence
	}
	if c.Linked || !(evidence["Ricker"]+3 < evidence["environment alone"] && evidence["environment alone"]+3 < evidence["plasticity alone"]) {
		t.Errorf("got\n%v", c)
	}
}

func TestAMistypedFirstRowIsNamed(t *testing.T) {
	s := fieldLike(t, 30, 1, 3)
	s.Traits[0].Mean[0] = 400
	r := mustFit(t, s, brief(darwinfit.Options{}))
	if f, err := r.Findings(); err != nil || !mentions(r.Warnings, "mass at 2001", "first value") || !strings.Contains(f.Limits, "mistyped") {
		t.Errorf("warnings %q, findings %+v, error %v", r.Warnings, f, err)
	}
}

func TestBacktestScoresEachHorizon(t *testing.T) {
	s := fieldLike(t, 16, 1, 7)
	h, err := darwinfit.Backtest(t.Context(), s, darwinfit.Options{Horizon: 3, Draws: 200})
	if err != nil {
		t.Fatal(err)
	}
	for _, skill := range h.Skills {
		var squares float64
		for from := 11; from+skill.Horizon < 16; from++ {
			squares += math.Pow(math.Log(s.Density[from+skill.Horizon]/s.Density[from]), 2)
		}
		if n := 5 - skill.Horizon; len(h.Skills) != 6 || skill.Forecasts != n || skill.Density && math.Abs(skill.NaiveError-math.Sqrt(squares/float64(n))) > 1e-6 {
			t.Errorf("%+v, want %d forecasts with a naive error of %.4f", skill, n, math.Sqrt(squares/float64(n)))
		}
	}
}
