package darwinfit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// falling returns 25 years of a population that loses the given share a year.
func falling(start, loss float64, seed uint64) (s darwinfit.Series) {
	rng := rand.New(rand.NewPCG(seed, 2))
	for k := range 25 {
		s.Time = append(s.Time, float64(1996+k))
		s.Density = append(s.Density, math.Round(start*math.Pow(1-loss, float64(k))*math.Exp(0.03*rng.NormFloat64())))
	}
	return s
}

func quickFit(t *testing.T, s darwinfit.Series) *darwinfit.Result {
	t.Helper()
	return orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Draws: 400}))(t)
}

func TestATrendIsTheLossThatWasSimulated(t *testing.T) {
	for loss, category := range map[float64]string{0.08: "steep decline", 0.02: "moderate decline", -0.07: "strong increase"} {
		trend := orFatal(quickFit(t, falling(5000, loss, 1)).Trends())(t)[0]
		// The slope's error is 0.03/√1300 = 0.08 points, and that of the ends' ratio 4%.
		if math.Abs(trend.PerStep.Median+100*loss) > 0.3 || trend.Category != category ||
			math.Abs(math.Log1p(trend.Change.Median/100)-24*math.Log1p(-loss)) > 0.15 {
			t.Errorf("a loss of %g gives: %v", loss, trend)
		}
	}
}

// The largest sites were counted only in the early years, so the sum of the counts falls.
func TestASchemeRisesThoughItsLargestSitesDropOut(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var s darwinfit.Series
	for site := range 8 {
		for k := range 12 - 6*(site/5) {
			s.Time, s.Population = append(s.Time, float64(2000+k)), append(s.Population, fmt.Sprint(site))
			s.Density = append(s.Density, 40*math.Pow(1.6, float64(site))*math.Exp(math.Log(1.03)*float64(k)+0.04*rng.NormFloat64()))
		}
	}
	findings := orFatal(quickFit(t, s).Findings())(t)
	q, _ := findings.Quantity("percent_per_step", "density")
	if q.Population != "" || math.Abs(q.Median-3) > 1 || !strings.Contains(findings.Conclusion, "moderate increase") {
		t.Errorf("got %+v: %s", q, findings.Conclusion)
	}
}

func TestAnIndicatorIsTheGeometricMeanOfItsSpecies(t *testing.T) {
	late := falling(300, -0.04, 2)
	late.Time, late.Density = late.Time[12:], late.Density[12:]
	trends := slices.Concat(orFatal(quickFit(t, falling(5000, 0.06, 1)).Trends())(t), orFatal(quickFit(t, late).Trends())(t))
	indicator := orFatal(darwinfit.Indicator(slices.Values(trends)))(t)
	want := 100 * math.Pow(0.94, 12) * math.Pow(0.94*1.04, 6)
	if last := indicator.Estimates[24]; math.Abs(math.Log(last.Median/want)) > 0.12 || !(last.Lower < last.Median) {
		t.Errorf("it ends at %v, want %.1f", last, want)
	}
	trends[1].Logs = nil
	for _, bad := range [][]darwinfit.Trend{nil, trends} {
		if _, err := darwinfit.Indicator(slices.Values(bad)); err == nil {
			t.Errorf("%d trends with no draws are taken", len(bad))
		}
	}
}

func TestTheRedListTellsADeclineFromASteadyPopulation(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	// Over three generations of 5 years, a loss of 6% a year leaves 40%, and over three of 10 it leaves 16%.
	for _, c := range []struct {
		loss, generation float64
		want             string
	}{{0, 5, "no no no"}, {0.06, 5, "yes yes no"}, {0.06, 10, "yes yes yes"}} {
		list := orFatal(quickFit(t, falling(5000, c.loss, 1)).RedList(c.generation))(t)
		if got := list.Criteria[0].Met + " " + list.Criteria[1].Met + " " + list.Criteria[2].Met; got != c.want || list.Criteria[5].Met != "no" {
			t.Errorf("%+v gives\n%v", c, list)
		}
	}
	few := quickFit(t, falling(400, 0.18, 1))
	if list := orFatal(few.RedList(5))(t); list.Criteria[5].Probability < 0.5 {
		t.Errorf("three animals that lose 18%% a year give\n%v", list)
	}
	if _, err := few.RedList(0); err == nil || !strings.Contains(err.Error(), "generation time") {
		t.Errorf("with no generation time: %v", err)
	}
}

// With Beverton and Holt's model, S escapees return as R·S/(1 + S/M). The largest
// surplus is then M·(√R − 1)², from a stock of M·√R·(√R − 1).
func TestTheYieldHasItsClosedForm(t *testing.T) {
	const growth, half, taken = 2.25, 800.0, 150.0
	var s darwinfit.Series
	for k, stock := 0, 1000.5; k < 20; k++ {
		s.Time, s.Density, s.Removals = append(s.Time, float64(k)), append(s.Density, stock), append(s.Removals, taken)
		stock = growth * (stock - taken) / (1 + (stock-taken)/half)
	}
	fit := orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Fitness: "log(R) - log(1 + density/M)", Draws: 200, Environment: darwinfit.StableEnvironment,
		Fixed:  map[string]float64{"R": growth, "sd_process[density]": 0.002, "sd_observation[density]": 0.002},
		Priors: map[string]darwinfit.Prior{"M": darwinfit.LogNormal(half, 1e-6)}}))(t)
	findings, last := orFatal(fit.Findings())(t), s.Density[19]
	for name, want := range map[string]float64{"msy": 200, "stock_at_msy": 600, "rate_at_msy": 1.0 / 3, "relative_stock": last / 600, "relative_rate": 3 * taken / last} {
		if q, _ := findings.Quantity(name, "density"); math.Abs(q.Median/want-1) > 0.01 {
			t.Errorf("%s is %g, want %g", name, q.Median, want)
		}
	}
	// With next to no noise, the largest catch that holds the stock at 750 for ever is its surplus there.
	escaped := 750 / (growth - 750/half)
	if c := orFatal(fit.LargestCatch(60, 750, 0.1))(t); c.Removal > 750-escaped || c.Removal < 0.96*(750-escaped) || c.Risk.Probability > 0.1 {
		t.Errorf("got %v, want just under %.0f", c, 750-escaped)
	}
	if c := orFatal(fit.LargestCatch(5, 5000, 0.1))(t); c.Removal != 0 || !strings.HasPrefix(c.String(), "Even with no catch") {
		t.Errorf("for a level above the capacity: %v", c)
	}
	// The last catch has been taken, so no advice can spare the next count.
	next := growth * (last - taken) / (1 + (last-taken)/half)
	if c := orFatal(fit.LargestCatch(5, next+20, 0.1))(t); c.Removal != 0 || c.Taken != taken || c.Risk.Probability < 0.9 {
		t.Errorf("for a level that the last catch has already passed: %v", c)
	}
}

func TestSwingsAreNotTakenForALastingTrend(t *testing.T) {
	swinging := falling(5000, 0, 1)
	for k := range swinging.Density {
		swinging.Density[k] *= math.Exp(0.4 * math.Sin(float64(k)/3.8))
	}
	for doubted, s := range map[bool]darwinfit.Series{true: swinging, false: falling(5000, 0.02, 1)} {
		if answer := orFatal(quickFit(t, s).Findings())(t).Conclusion; strings.Contains(answer, "passing swing") != doubted {
			t.Errorf("the answer is %q", answer)
		}
	}
}

func TestACatchInAnotherUnitGetsNoAdvice(t *testing.T) {
	s := falling(50_000, 0.01, 1)
	s.Removals = slices.Repeat([]float64{8}, len(s.Time))
	if f := orFatal(quickFit(t, s).Findings())(t); strings.Contains(f.Conclusion, "yield") || !strings.Contains(f.Conclusion, "cannot tell what catch") || !strings.Contains(f.Limits, "one unit") {
		t.Errorf("the answer is %q, and then %q", f.Conclusion, f.Limits)
	}
}
