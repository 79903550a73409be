package darwinfit_test

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/individuals"
	"github.com/darwinlab/darwinlab/data"
)

// birds returns the records of a world whose optimum moves at a multiple of the
// critical rate. Its simulator shares no code with the fit.
func birds(t *testing.T, multiple float64) (individuals.World, darwinfit.Series) {
	t.Helper()
	w := individuals.Songbirds()
	w.Seed, w.Width, w.Heritability, w.Survival, w.R0, w.Plasticity = 1, 12, 0.4, 0.3, 3, -2
	w.Warming = multiple * w.Truth().CriticalRate / (w.Plasticity - w.OptimumSlope)
	return w, orFatal(data.Simulated(orFatal(individuals.Simulate(t.Context(), w))(t), "day").Series())(t)
}

func TestRecordsTellTheDoomedFromTheSafe(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	for want, multiple := range map[string]float64{"yes": 0.2, "no": 2} {
		w, s := birds(t, multiple)
		fit := mustFit(t, s, brief(darwinfit.Options{Fixed: map[string]float64{"h2[day]": w.Heritability}}))
		wantRecovered(t, fit, map[string]float64{"w[day]": w.Width, "optimum[day,temperature]": w.OptimumSlope, "plasticity[day,temperature]": w.Plasticity,
			"survival": w.Survival, "sd_phenotype[day]": w.SD * 0.99, "sd_optimum[day]": w.Jitter}) // selection takes a little of the variance
		f := orFatal(fit.Findings())(t)
		critical, _ := f.Quantity("critical_rate", "day")
		trend, _ := f.Quantity("critical_trend", "temperature")
		if truth := w.Truth().CriticalRate; f.KeepsUp != want || math.Abs(critical.Median-truth) > critical.Upper-critical.Lower || (trend.Median > w.Warming) != (want == "yes") {
			t.Errorf("the answer is %q with a critical rate of %v and warming of %v, want %q with %.2f", f.KeepsUp, critical.Estimate, trend.Estimate, want, truth)
		}
		if sigma, sd := parameter(t, fit, "sigma[day]"), parameter(t, fit, "sd_phenotype[day]"); math.Abs(sigma.Median/(w.Heritability*sd.Median*sd.Median)-1) > 1e-6 {
			t.Errorf("sigma is %g, with an sd of %g", sigma.Median, sd.Median)
		}
		if l := f.Landscapes[0]; math.Abs(l.Recruits[0].Median/math.Exp(-math.Pow(l.Offsets[0]/parameter(t, fit, "w[day]").Median, 2)/2)-1) > 0.1 {
			t.Errorf("at %g from the optimum, recruits are %v of the most", l.Offsets[0], l.Recruits[0])
		}
	}
}

func TestMeansAloneCannotTell(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	_, s := birds(t, 2)
	own := s.Traits[0]
	for bring, sd := range map[string][]float64{"a pedigree": nil, "Nothing shows where the optimum lies": own.SD} {
		s.Traits[0], s.AtRisk, s.Survived = darwinfit.Trait{Name: "day", Mean: own.Mean, SE: own.SE, SD: sd}, nil, nil
		f := orFatal(mustFit(t, s, brief(darwinfit.Options{})).Findings())(t)
		report := string(orFatal(json.Marshal(darwinfit.Report{Findings: f}))(t))
		if !strings.Contains(report, `"keeps_up":"cannot tell"`) || !strings.Contains(report, `"probability":null`) || !strings.Contains(f.Limits, bring) ||
			strings.Contains(report, "critical_rate") || strings.Contains(report, "change_by_selection") {
			t.Errorf("the report is %s", report)
		}
	}
}

// known returns the findings for two traits, of a fit in which all but the counts' noise is fixed.
func known(t *testing.T, oneSex bool, values map[string]float64) *darwinfit.Findings {
	t.Helper()
	s := countsOf(310.5, 400, 380, 520, 410, 470, 450, 340)
	s.Traits = []darwinfit.Trait{{Name: "A", Mean: []float64{1, 3, 2, 4, 1, 2, 3, 2}, OneSex: oneSex}, {Name: "B", Mean: []float64{5, 6, 8, 5, 7, 6, 5, 7}}}
	fixed := map[string]float64{"b0": 1.5, "c0": 0.002, "sd_drift": 0, "trend[density]": 0}
	for _, trait := range []string{"[A]", "[B]"} {
		for name, v := range map[string]float64{"w": 12, "kappa": 0, "optimum": 4, "trend": 0, "sd_phenotype": 5, "h2": 0.4, "sd_lasting": 0, "sd_process": 1e-3} {
			fixed[name+trait] = v
		}
	}
	fixed["sigma[A,B]"] = 0
	maps.Copy(fixed, values)
	return orFatal(mustFit(t, s, darwinfit.Options{Fixed: fixed, Draws: 100}).Findings())(t)
}

func TestTheCriticalRateHasItsClosedForm(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	// (1 − s)·Σ·√(2 ln R0/(w² + P)), where each trait's variance costs a factor w/√(w² + P).
	closed := func(s float64) float64 { return (1 - s) * 0.4 * 25 * math.Sqrt(2*math.Log(1.5*144/169/(1-s))/169) }
	for name, c := range map[string]struct {
		oneSex bool
		values map[string]float64
		want   float64
	}{
		"no survival": {false, map[string]float64{"trend[A]": 0.1}, closed(0)},
		"survival":    {false, map[string]float64{"trend[A]": 0.1, "survival": 0.4}, closed(0.4)},
		"one sex":     {true, map[string]float64{"trend[A]": 0.1}, closed(0) / 2},
		// Each is within its own critical rate, but their costs add.
		"two traits": {false, map[string]float64{"trend[A]": 0.8 * closed(0), "trend[B]": -0.8 * closed(0)}, closed(0) / math.Sqrt2},
	} {
		f := known(t, c.oneSex, c.values)
		if got, _ := f.Quantity("critical_rate", "A"); math.Abs(got.Median/c.want-1) > 0.005 || (f.KeepsUp == "no") != (name == "two traits") {
			t.Errorf("%s: the critical rate is %.4f, want %.4f, and the answer %q", name, got.Median, c.want, f.KeepsUp)
		}
	}
	// A lag that swings with the variance V costs V/(2(w² + P)) of log growth.
	const sd, persistence = 5.0, 0.6
	want := 0.4 * 25 * math.Sqrt((2*math.Log(1.5*144/169)-sd*sd/(1-persistence*persistence)/169)/169)
	f := known(t, false, map[string]float64{"trend[A]": 0.1, "sd_process[A]": sd, "persistence[A]": persistence})
	if got, _ := f.Quantity("critical_rate", "A"); math.Abs(got.Median/want-1) > 0.005 {
		t.Errorf("with swings the critical rate is %.4f, want %.4f", got.Median, want)
	}
}

func TestATypedFitnessIsAveragedOverIndividuals(t *testing.T) {
	shared := map[string]float64{"sd_phenotype[z]": 2, "h2[z]": 0.5, "survival": 0.3, "start[z]": 3, "start[density]": 50}
	builtIn := map[string]float64{"b0": 2, "c0": 0.01, "w[z]": 4, "kappa[z]": 0}
	maps.Copy(builtIn, shared)
	// Lande's equations, from a mean of 3 and an optimum of 0.
	births := 2 * 4 / math.Sqrt(20) * math.Exp(-9.0/40-0.5)
	count, mean := 50*(0.3+births), 3-0.5*4*births/(0.3+births)*3/20
	for fitness, values := range map[string]map[string]float64{"": builtIn, "log(2) - z*z/32 - density/100": shared} {
		s := simulated(t, darwinfit.Simulation{Fitness: fitness, TraitNames: []string{"z"}, Length: 2}, values)
		if math.Abs(s.Density[1]/count-1) > 1e-3 || math.Abs(s.Traits[0].Mean[1]-mean) > 2e-3 {
			t.Errorf("%q steps to %g and %g, want %g and %g", fitness, s.Density[1], s.Traits[0].Mean[1], count, mean)
		}
	}
}

func TestATypedFitnessLearnsFromRecords(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	w, s := birds(t, 2)
	fit := mustFit(t, s, brief(darwinfit.Options{Fitness: "a - density/room - pow((day-best)/width, 2)/2", Fixed: map[string]float64{"h2[day]": w.Heritability},
		Priors: map[string]darwinfit.Prior{"a": darwinfit.Normal(0.5, 1), "room": darwinfit.LogNormal(300, 1), "best": darwinfit.Normal(15, 15), "width": darwinfit.LogNormal(15, 1)}}))
	wantRecovered(t, fit, map[string]float64{"width": w.Width, "optimum[day,temperature]": w.OptimumSlope})
	if f := orFatal(fit.Findings())(t); !(f.Outrun[0].Probability > 0.5) {
		t.Errorf("a doomed population gets: %s", f.Conclusion)
	}
}

// The intervals are those of one conditional regression of all the broods.
func TestGreatTitsAgreeWithTheirBroods(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	fit := mustFit(t, orFatal(data.GreatTits().Series())(t), brief(darwinfit.Options{}))
	for name, within := range map[string][2]float64{"w[lay_date]": {14.1, 19.3}, "optimum[lay_date,spring_temperature]": {-8, -4.6}, "plasticity[lay_date,spring_temperature]": {-6.1, -4.7}} {
		if p := parameter(t, fit, name); p.Median < within[0] || p.Median > within[1] {
			t.Errorf("%s is %g, want %v", name, p.Median, within)
		}
	}
	f := orFatal(fit.Findings())(t)
	if slope, _ := f.Quantity("slope", "lay_date"); f.KeepsUp == "no" || math.Abs(slope.Median+0.22) > 0.02 || math.Abs((slope.Upper-slope.Lower)/3.29/0.04-1) > 0.3 {
		t.Errorf("the slope is %v, want −0.22 ± 0.04, and the answer is %q", slope.Estimate, f.KeepsUp)
	}
}

func TestBadInheritanceIsRefused(t *testing.T) {
	s := countsOf(310.5, 400, 380, 520, 410)
	s.Traits = []darwinfit.Trait{{Name: "A", Mean: []float64{1, 3, 2, 4, 1}}}
	for want, fixed := range map[string]map[string]float64{
		"--trait-sd":        {"h2[A]": 0.3},
		"only one":          {"h2[A]": 0.3, "sigma[A]": 1, "sd_phenotype[A]": 2},
		"between 0 and 1":   {"h2[A]": 1.2, "sd_phenotype[A]": 2},
		"fix survival at 1": {"survival": 1},
	} {
		if _, err := darwinfit.Fit(t.Context(), s, darwinfit.Options{Fixed: fixed}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", slices.Sorted(maps.Keys(fixed)), err, want)
		}
	}
}

func TestRecordsThatShowNoSelectionGiveNoChanceOfBeingOutrun(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	w := individuals.Songbirds()
	w.Seed, w.Size, w.Years, w.Width, w.Warming = 1, 100, 25, 1000, 0
	s := orFatal(data.Simulated(orFatal(individuals.Simulate(t.Context(), w))(t), "day").Series())(t)
	f := orFatal(mustFit(t, s, brief(darwinfit.Options{})).Findings())(t)
	report := string(orFatal(json.Marshal(darwinfit.Report{Findings: f}))(t))
	if rate, _ := f.Quantity("net_rate", "day"); f.KeepsUp != "cannot tell" || !rate.Unbounded || !strings.Contains(report, `"probability":null`) ||
		strings.Contains(report, "critical_") || strings.Contains(f.Conclusion, "too slow") || !strings.Contains(f.Limits, "no clear selection on day") {
		t.Errorf("the report is %s", report)
	}
}
