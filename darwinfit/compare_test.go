package darwinfit_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// following simulates a trait that has no effect on density, and moves by the
// given amount for each unit of z.
func following(t *testing.T, response float64, length int, seed uint64) darwinfit.Series {
	t.Helper()
	sim := namedSimulation(t, []string{"T"}, map[string]float64{"b0": math.Exp(0.7), "c0": 0.007, "start[density]": 100,
		"w[T]": 1e6, "sigma[T]": 0.6e12, "kappa[T]": response / 0.6e12, "start[T]": response * 0.7 / 0.6,
		"sd_process[density]": 0.2, "sd_process[T]": 1})
	sim.Length, sim.Seed = length, seed
	return runSimulation(t, sim).Series
}

func mustCompare(t *testing.T, s darwinfit.Series, o darwinfit.Options) *darwinfit.Comparison {
	t.Helper()
	c, err := darwinfit.Compare(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// bench/power measures the rates of these verdicts.
func TestCompareFindsALinkOnlyWhereThereIsOne(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	o := darwinfit.Options{ObservationError: darwinfit.NoObservationError}
	c := mustCompare(t, following(t, 12, 60, 1), o)
	rivals := map[string]darwinfit.Rival{}
	for _, r := range c.Rivals {
		rivals[r.Name] = r
	}
	ricker := rivals["Ricker"]
	if !c.Linked || !strings.Contains(c.Conclusion, "plastic") || rivals["density → trait"].LogEvidence < -2 || !(ricker.Score < -2*ricker.ScoreError) {
		t.Errorf("with a strong link:\n%v", c)
	}
	if c := mustCompare(t, following(t, 0, 60, 1), o); c.Linked || c.Rivals[4].Probability > 0.01 {
		t.Errorf("with regulation and no link:\n%v", c)
	}
}

func TestOneOddYearMakesNoLink(t *testing.T) {
	s := following(t, 0, 40, 1)
	s.Traits[0].Mean[9] += 7
	s.Density[10] /= 8
	c := mustCompare(t, s, darwinfit.Options{ObservationError: darwinfit.NoObservationError})
	if c.Linked || c.LogBayesFactor < 3 || !strings.Contains(c.Conclusion, "rests on") {
		t.Errorf("got\n%v", c)
	}
}

func TestRandomWalksEvidenceIsExact(t *testing.T) {
	s := following(t, 0, 12, 2)
	o := darwinfit.Options{ObservationError: darwinfit.NoObservationError, Fixed: map[string]float64{"sd_process[density]": 0.25, "sd_process[T]": 1.2}}
	c, r := mustCompare(t, s, o), mustFit(t, s, o)
	if !math.IsNaN(c.Rivals[0].Score) {
		t.Errorf("12 times leave none to score, yet:\n%v", c)
	}
	var exact float64
	for k := 1; k < len(s.Time); k++ {
		exact += distuv.Normal{Mu: math.Log(s.Density[k-1]), Sigma: 0.25}.LogProb(math.Log(s.Density[k]))
		exact += distuv.Normal{Mu: s.Traits[0].Mean[k-1], Sigma: 1.2}.LogProb(s.Traits[0].Mean[k])
	}
	got := c.Rivals[4].LogEvidence - c.Rivals[0].LogEvidence
	if want := exact - r.LogEvidence; math.Abs(got-want) > 5*math.Hypot(r.LogEvidenceError, c.Rivals[0].LogEvidenceError) {
		t.Errorf("the random walk's evidence is %.3f relative to the model's, want %.3f", got, want)
	}
}

func TestBacktestSeesOnlyThePast(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s := fieldLike(t, 16, 1, 7)
	s.Traits[0].Mean[12] = math.NaN()
	backtest := func() *darwinfit.Hindcast {
		h, err := darwinfit.Backtest(t.Context(), s, darwinfit.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return h
	}
	before := backtest()
	counts, skill := before.Paths[0], before.Skills[0]
	if !slices.Equal(counts.Time, s.Time[12:]) || !slices.Equal(before.Paths[1].Time, s.Time[14:]) {
		t.Fatalf("forecast times are %v and %v", counts.Time, before.Paths[1].Time)
	}
	var squares, naiveSquares float64
	for k, e := range counts.Estimates {
		squares += math.Pow(math.Log(e.Median/s.Density[12+k]), 2)
		naiveSquares += math.Pow(math.Log(s.Density[11+k]/s.Density[12+k]), 2)
	}
	if want := math.Sqrt(squares / naiveSquares); !(math.Abs(skill.RelativeError-want) < 1e-6) {
		t.Errorf("relative error %v, want %v", skill.RelativeError, want)
	}

	// The last forecast is what a user would have got a year earlier. Its
	// quantiles rest on 500 draws, and vary by a few hundredths of the interval.
	f, err := mustFit(t, rowsOf(s, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14), darwinfit.Options{}).Forecast(1)
	if err != nil {
		t.Fatal(err)
	}
	for c, p := range before.Paths {
		got, want := p.Estimates[len(p.Time)-1], f.Fans[c].Estimates[0]
		if slack := 0.08 * (want.Upper - want.Lower); math.Abs(got.Median-want.Median) > slack || math.Abs(got.Lower-want.Lower) > slack {
			t.Errorf("%s: the backtest forecast %+v, and the fit %+v", p.Variable, got, want)
		}
	}

	s.Density[14] *= 3
	after := backtest().Paths[0].Estimates
	if !reflect.DeepEqual(after[:3], counts.Estimates[:3]) || after[3] == counts.Estimates[3] {
		t.Errorf("changing one count should change only the forecast after it:\n%v\n%v", counts.Estimates, after)
	}
}

func TestChecksPassTheRightModelAndCatchWrongOnes(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	check := func(s darwinfit.Series) *darwinfit.Checks {
		c, err := mustFit(t, s, brief(darwinfit.Options{Environment: darwinfit.StableEnvironment})).Check()
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	const length = 100
	s := fieldLike(t, length, 1, 8)
	c := check(s)
	for _, r := range c.Residuals {
		if mean, sd := stat.MeanStdDev(r.Values, nil); len(r.Values) != length-1 || math.Abs(mean) > 0.3 || math.Abs(sd-1) > 0.2 {
			t.Errorf("%d residuals of %s have mean %.2f and sd %.2f", len(r.Values), r.Variable, mean, sd)
		}
	}
	if c.Warnings != nil {
		t.Errorf("the right model fails:\n%v", c)
	}
	s.Density[50] *= 10
	if c := check(s); !mentions(c.Warnings, "density at 2051") {
		t.Errorf("a slipped decimal point passes:\n%v", c)
	}
	if r := mustFit(t, s, brief(darwinfit.Options{})); !mentions(r.Warnings, "density at 2051") {
		t.Errorf("the fit alone passes a slipped decimal point:\n%v", r)
	}
	// A link can mimic much of this over a hundred steps.
	s = fieldLike(t, 2*length, 1, 8)
	for row, count := range s.Density {
		s.Traits[0].Mean[row] -= 15 * math.Log(count)
	}
	if c := check(s); !mentions(c.Warnings, "correlation with density of mass") {
		t.Errorf("a cause shared within each year passes:\n%v", c)
	}
}

func TestANoiselessFitForecastsTheMap(t *testing.T) {
	sim := namedSimulation(t, []string{"T"}, nil)
	sim.Length = 31
	whole := runSimulation(t, sim).Series
	sim.Length = 30
	f, err := mustFit(t, runSimulation(t, sim).Series, darwinfit.Options{Method: darwinfit.Transitions, Draws: 100,
		Fixed: map[string]float64{"sd_process[density]": 0, "sd_process[T]": 0}}).Forecast(1)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := f.Fans[0].Estimates[0].Median, whole.Density[30]; !(math.Abs(got/want-1) < 1e-6) {
		t.Errorf("forecast %v, want %v", got, want)
	}
}

func TestForecastsHaveALimit(t *testing.T) {
	r := mustFit(t, fieldLike(t, 10, 2, 9), brief(darwinfit.Options{}))
	for _, steps := range []int{0, -1, darwinfit.MaxForecast/2 + 1} {
		if _, err := r.Forecast(steps); err == nil {
			t.Errorf("a forecast of %d steps for two populations was not refused", steps)
		}
	}
	f, err := r.Forecast(100)
	if err != nil {
		t.Fatal(err)
	}
	for _, fan := range f.Fans {
		if slices.ContainsFunc(fan.Draws[99], math.IsNaN) {
			t.Errorf("the long forecast of %s holds NaN", fan.Variable)
		}
	}
}
