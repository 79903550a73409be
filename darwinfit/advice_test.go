package darwinfit_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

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

// Three generations are 14.4 years, in which a loss of 3% a year takes 36%. Ten years would take 26%.
func TestTheRedListReadsBetweenCensuses(t *testing.T) {
	var s darwinfit.Series
	for k, count := range falling(9e4, 1-math.Pow(0.97, 10), 1).Density[:9] {
		s.Time, s.Density = append(s.Time, float64(1940+10*k)), append(s.Density, count+0.5)
	}
	if list := orFatal(quickFit(t, s).RedList(4.8))(t); list.Criteria[0].Met != "yes" || list.Criteria[1].Met != "no" {
		t.Error(list)
	}
}

// The adults fall by 57% in ten years, while their many young hold steady.
func TestTheRedListCountsMatureIndividuals(t *testing.T) {
	s := falling(5000, 0, 1)
	s.Time, s.Density = slices.Repeat(s.Time[:12], 2), slices.Concat(s.Density[:12], falling(600, 0.08, 2).Density[:12])
	s.Classes = []string{"young", "adult"}
	s.Class = slices.Concat(slices.Repeat(s.Classes[:1], 12), slices.Repeat(s.Classes[1:], 12))
	if list := orFatal(quickFit(t, s).RedList(3))(t); list.Criteria[0].Met != "yes" || list.Criteria[2].Met != "no" {
		t.Error(list)
	}
}

// Every species loses a tenth in a year.
func TestAnIndicatorHasEvenSteps(t *testing.T) {
	species := func(first, step float64, n int) (trend darwinfit.Trend) {
		for k := range n {
			time := first + float64(k)*step
			trend.Time, trend.Logs = append(trend.Time, time), append(trend.Logs, []float64{time * math.Log(0.9)})
		}
		return trend
	}
	for step, trends := range map[float64][]darwinfit.Trend{
		1.0 / 12: {species(2010, 1.0/12, 48), species(2010+1.0/12, 1.0/12, 40), species(2010.42, 1.0/12, 40)},
		1:        {species(1970, 5, 11), species(2005, 1, 16)},
	} {
		got := orFatal(darwinfit.Indicator(slices.Values(trends)))(t)
		if want := 100 * (math.Pow(0.9, step) - 1); math.Abs(got.PerStep.Median/want-1) > 0.01 || math.Abs(got.Time[1]-got.Time[0]-step) > 0.01 {
			t.Errorf("the trend is %.3f%% in a step of %.3g, want %.3f%% in one of %.3g", got.PerStep.Median, got.Time[1]-got.Time[0], want, step)
		}
	}
}

// The rain after the last count is not yet known, and it decides the next one.
func TestTheLastStepsMissingWeatherIsAFutureToo(t *testing.T) {
	rng, rain := rand.New(rand.NewPCG(1, 2)), darwinfit.Covariate{Name: "rain"}
	var s darwinfit.Series
	for k, x := 0, 200.5; k < 30; k++ {
		s.Time, s.Density, rain.Values = append(s.Time, float64(k)), append(s.Density, x), append(rain.Values, rng.NormFloat64())
		x *= math.Exp(0.5 - x/400 + 0.3*rain.Values[k] + 0.02*rng.NormFloat64())
	}
	rain.Values[29] = math.NaN()
	s.Covariates = []darwinfit.Covariate{rain}
	fit := quickFit(t, s)
	under := func(rain float64) float64 {
		scenario := darwinfit.Scenario{Name: "given", Time: []float64{29}, Covariates: []darwinfit.Covariate{{Name: "rain", Values: []float64{rain}}}}
		return orFatal(fit.ForecastUnder(1, scenario))(t).Fans[0].Estimates[0].Median
	}
	if effect := math.Log(under(1) / under(-1)); math.Abs(effect-0.6) > 0.06 {
		t.Errorf("two more units of rain add %.2f to ln density, want 0.6", effect)
	}
	// The weather alone spans 2 × 1.645 × 0.3, give or take an eighth.
	if e := orFatal(fit.Forecast(1))(t).Fans[0].Estimates[0]; math.Log(e.Upper/e.Lower) < 0.65 {
		t.Errorf("with the rain unknown, the forecast is %v", e)
	}
}

// A steady population is counted at a third of its mean in each December.
func TestTheOutlookComparesLikeSeasons(t *testing.T) {
	var s darwinfit.Series
	for k, count := range slices.Concat(falling(300, 0, 1).Density, falling(300, 0, 2).Density[:11]) {
		s.Time, s.Density = append(s.Time, 2010+float64(k)/12), append(s.Density, count*math.Pow(3, -math.Cos(math.Pi*float64(k+1)/6)))
	}
	conclusion, now := orFatal(quickFit(t, s).Findings())(t).Conclusion, 0.0
	_, outlook, _ := strings.Cut(conclusion, "Last estimated at ")
	if _, err := fmt.Sscanf(outlook, "%g,", &now); err != nil || math.Abs(now-100) > 15 {
		t.Error(conclusion)
	}
}

// A loss of 2.5% a year takes 22% in ten years and 30% in fourteen, so the answer turns on a survival that is not known.
func TestTheRedListDoubtsAGenerationThatTheFitGuessed(t *testing.T) {
	s := falling(5000, 0.025, 1)
	for k := range s.Density {
		s.Density[k] += 0.5 // not whole animals, which E would follow
	}
	fit := orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Draws: 400, Priors: map[string]darwinfit.Prior{"survival": {Family: "beta", A: 2, B: 1}}}))(t)
	if guessed, known := orFatal(fit.RedList(0))(t), orFatal(fit.RedList(3))(t); guessed.Criteria[0].Met != "cannot tell" || known.Criteria[0].Met != "no" {
		t.Error(guessed, known)
	}
}

// A Ricker stock is fished down at a quarter a year, and then recovers. Its index is far below its catch.
func TestAnIndexGivesAdviceInTheUnitOfTheCatch(t *testing.T) {
	const r, capacity, catchability = 0.4, 10_000.0, 1e-4
	const yield, rate = 1108, 0.190 // the peak of S·(exp(r·(1 − S/K)) − 1), and its share of the stock
	var s darwinfit.Series
	rng := rand.New(rand.NewPCG(1, 2))
	for k, stock := 0, capacity; k < 40; k++ {
		catch := stock * []float64{0.25, 0.05}[k/10%2]
		s.Time, s.Removals = append(s.Time, float64(k)), append(s.Removals, catch)
		s.Density = append(s.Density, catchability*stock*math.Exp(0.03*rng.NormFloat64()))
		stock -= catch
		stock *= math.Exp(r*(1-stock/capacity) + 0.02*rng.NormFloat64())
	}
	fit := quickFit(t, s)
	wantNear(t, fit, map[string]float64{"catchability": catchability}, 0.15)
	findings := orFatal(fit.Findings())(t)
	for name, want := range map[string]float64{"msy": yield, "relative_rate": 0.05 / rate} {
		if q, _ := findings.Quantity(name, "density"); !(math.Abs(q.Median/want-1) < 0.1) {
			t.Errorf("%s is %v, want %.4g", name, q.Estimate, want)
		}
	}
	// A stock at 0.9 of its capacity can bear a little more than its yield for twenty years, and not half as much again.
	if c := orFatal(fit.LargestCatch(20, 0.3, 0.1))(t); c.Removal < yield || c.Removal > 1.5*yield {
		t.Errorf("got %v", c)
	}
	loaded := new(darwinfit.Result)
	if err := loaded.UnmarshalBinary(orFatal(fit.MarshalBinary())(t)); err != nil || loaded.String() != fit.String() {
		t.Errorf("the saved fit gives %v and\n%v", err, loaded)
	}
	s.Removals = nil
	if _, err := darwinfit.Fit(t.Context(), s, darwinfit.Options{RelativeIndex: true}); err == nil || !strings.Contains(err.Error(), "give the removals") {
		t.Errorf("with no catch: %v", err)
	}
}

func TestSitesInARotaKeepTheirYears(t *testing.T) {
	var s darwinfit.Series
	for site := range 3 {
		counts := falling(5000, 0.05, uint64(site+1)).Density
		for k := site; k < 15; k += 3 {
			s.Time, s.Population, s.Density = append(s.Time, float64(2000+k)), append(s.Population, fmt.Sprint(site)), append(s.Density, counts[k])
		}
	}
	// The slope's error is 0.03/√280 = 0.2 points.
	if trend := orFatal(quickFit(t, s).Trends())(t)[0]; len(trend.Time) != 15 || trend.Time[14] != 2014 || math.Abs(trend.PerStep.Median+5) > 0.8 {
		t.Error(trend)
	}
	// Weekly counts on different days of the week are no rota.
	s = darwinfit.Series{InDays: true, Time: []float64{0, 7, 14, 2, 9, 16}, Density: s.Density[:6], Population: strings.Fields("a a a b b b")}
	if step := orFatal(s.StepLength())(t); step != 7 {
		t.Errorf("the step is %g days", step)
	}
}

// A steady population is first counted at its yearly peak, and last near its trough.
func TestCountsByTheDayHaveSeasons(t *testing.T) {
	s, rng := darwinfit.Series{InDays: true}, rand.New(rand.NewPCG(1, 2))
	for day := 0.0; day < 920; day += 14 {
		s.Time, s.Density = append(s.Time, day), append(s.Density, 300*math.Exp(math.Cos(2*math.Pi*day/365.25)+0.05*rng.NormFloat64()))
	}
	findings := orFatal(quickFit(t, s).Findings())(t)
	if trend := findings.Trends[0]; math.Abs(trend.Change.Median) > 6 || math.Abs(trend.PerStep.Median) > 0.15 {
		t.Error(trend)
	}
	if q, _ := findings.Quantity("percent_per_step", "density"); !strings.HasSuffix(q.Meaning, "every 14 days") {
		t.Errorf("the trend's meaning is %q", q.Meaning)
	}
}

// Each site is empty at a third of the times, so all eight are at one time in 3,000.
func TestSitesThatEmptyInTurnAreNoExtinction(t *testing.T) {
	var s darwinfit.Series
	counts := distuv.Poisson{Lambda: 1, Src: rand.NewPCG(1, 2)}
	for k := range 8 * 12 {
		s.Time, s.Population, s.Density = append(s.Time, float64(2000+k%12)), append(s.Population, fmt.Sprint(k/12)), append(s.Density, counts.Rand())
	}
	total := orFatal(quickFit(t, s).Forecast(10))(t).Totals[0]
	// No animal can be counted where there is none.
	if risk, unseen := total.RiskExtinct()[9].Probability, total.ChanceBelow(0.5)[9]; risk > unseen+0.01 {
		t.Errorf("the chance of extinction is %.2f, but that of a total count of zero only %.2f", risk, unseen)
	}
}

func TestTheOutlookSaysWhatCatchItAssumes(t *testing.T) {
	for want, next := range map[string]float64{"if nothing more is taken": math.NaN(), "if only the planned catch is taken": 20} {
		s := falling(1000, 0.02, 1)
		s.Time, s.Density, s.Removals = append(s.Time, 2021), append(s.Density, math.NaN()), append(slices.Repeat([]float64{30}, 25), next)
		s.Covariates = []darwinfit.Covariate{{Name: "rain", Values: append(falling(500, 0, 2).Density, 500)}}
		if f := orFatal(quickFit(t, s).Findings())(t); !strings.Contains(f.Conclusion+f.Limits, want) {
			t.Errorf("the answer lacks %q: %s", want, f.Conclusion)
		}
	}
}

func TestAForecastNamesTheSeasonsThatWereNeverSurveyed(t *testing.T) {
	var s darwinfit.Series
	for k, count := range falling(200, 0, 1).Density {
		year, month := 2015+k/5, 4+k%5 // from May to September
		s.Time, s.Density = append(s.Time, float64(year)+float64(month)/12), append(s.Density, count*math.Exp(-math.Pow(float64(month-6), 2)/3))
	}
	notes := strings.Join(orFatal(quickFit(t, s).Forecast(12))(t).Notes, " ")
	if !strings.Contains(notes, "time of year of 2019-10 to 2020-04.") {
		t.Errorf("the notes are %q", notes)
	}
}

func TestACatchFromAnUnharvestedStockIsCalledUntried(t *testing.T) {
	s := level(1)
	for _, untried := range []bool{true, false} {
		if c := orFatal(mustFit(t, s, brief(darwinfit.Options{})).LargestCatch(10, 200, 0.1))(t); strings.Contains(c.String(), "No catch is on record") != untried {
			t.Errorf("with the removals %v: %v", s.Removals, c)
		}
		s.Removals = slices.Repeat([]float64{40}, len(s.Time))
	}
}
