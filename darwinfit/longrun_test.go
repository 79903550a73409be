package darwinfit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

// With Gompertz's model at r = 1, ln density is the capacity of the step before plus one shock.
func TestFadingAndTailsHaveTheirClosedForms(t *testing.T) {
	const trend, fading, tails, process, years, ahead = -0.05, 0.1, 0.5, 0.1, 21, 30
	counts := make([]float64, years)
	for k := range counts {
		counts[k] = 100.5 * math.Exp(trend*float64(k-11))
	}
	o := darwinfit.Options{Fitness: "gompertz", Draws: 100, Priors: map[string]darwinfit.Prior{"K": darwinfit.LogNormal(100, 1e-6)},
		Fixed: map[string]float64{"r": 1, "trend[density]": trend, "fading": fading, "tails": tails, "sd_drift": 0,
			"sd_process[density]": process, "sd_observation[density]": 0}}
	var logs []float64
	for _, x := range orFatal(orFatal(darwinfit.Fit(t.Context(), countsOf(counts...), o))(t).Forecast(ahead))(t).Fans[0].Draws[ahead-1] {
		logs = append(logs, math.Log(x))
	}
	want, n := math.Log(100)+trend*(10+math.Tanh(fading*(ahead-1))/fading), float64(len(logs))
	if mean, sd := stat.MeanStdDev(logs, nil); math.Abs(mean-want) > 4*sd/math.Sqrt(n) {
		t.Errorf("ln density ends at %.3f, want %.3f", mean, want)
	}
	for i, y := range logs {
		logs[i] = math.Abs(y - want)
	}
	want = process * math.Sqrt(2/math.Pi) * math.Exp(tails*tails/2)
	if mean, sd := stat.MeanStdDev(logs, nil); math.Abs(mean-want) > 4*sd/math.Sqrt(n) {
		t.Errorf("the mean shock is %.4f, want %.4f", mean, want)
	}
}

func TestASteadyPopulationLastsACentury(t *testing.T) {
	rng, counts := rand.New(rand.NewPCG(1, 2)), make([]float64, 25)
	x := 1000.0
	for k := range counts {
		x *= math.Exp(0.4*(1-x/1000) + 0.15*rng.NormFloat64())
		counts[k] = math.Round(x)
	}
	if risk := fanOf(t, countsOf(counts...), 100).Extinct[99]; risk > 0.03 {
		t.Errorf("the risk is %.3f", risk)
	}
}

func TestHalibutGrowsIfFishingStops(t *testing.T) {
	s := fieldTable(t, "halibut.csv", data.Columns{Density: "ssb", Removals: "land"})
	floats.Scale(453.592, s.Removals) // from millions of pounds to tonnes
	for _, fitness := range []string{"", "ricker"} {
		r := orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Fitness: fitness, Draws: 400}))(t)
		stop := darwinfit.Scenario{Time: []float64{1981, 1982, 1983, 1984, 1985}, Removals: make([]float64, 5)}
		e, now := orFatal(r.ForecastUnder(5, stop))(t).Fans[0].Estimates[4], r.Paths[0].Estimates
		if t.Log(e); e.Lower < now[len(now)-1].Median {
			t.Errorf("%q: from %v the stock goes to %v", fitness, now[len(now)-1], e)
		}
	}
}

func TestSeasonsAreFoundOnlyWhereTheyAre(t *testing.T) {
	for _, height := range []float64{0, 0.6} {
		rng, y := rand.New(rand.NewPCG(1, 2)), 0.0
		var s darwinfit.Series
		for k := range 48 {
			y = 0.7*y + 0.1*rng.NormFloat64()
			s.Time, s.Density = append(s.Time, 2000+float64(k+3)/12), append(s.Density, 50*math.Exp(y+height*math.Sin(math.Pi*float64(k+3)/6)))
		}
		r := orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Draws: 200}))(t)
		if _, found := r.Parameter("season[density,sin1]"); found != (height > 0) {
			t.Fatalf("a wave of %g gives\n%v", height, r)
		} else if !found {
			continue
		}
		wantRecovered(t, r, map[string]float64{"season[density,sin1]": height})
		loaded := new(darwinfit.Result)
		if err := loaded.UnmarshalBinary(orFatal(r.MarshalBinary())(t)); err != nil {
			t.Fatal(err)
		}
		f := orFatal(loaded.Forecast(7))(t)
		if e := f.Fans[0].Estimates; math.Abs(math.Log(e[0].Median/e[6].Median)-2*height) > 0.3 || f.Table()[1][0] != "2004-04" {
			t.Errorf("the forecast is\n%v", f)
		}
		if r = orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Draws: 100, Seasons: darwinfit.NoSeasons}))(t); strings.Contains(r.String(), "season") {
			t.Errorf("with no seasons the fit is\n%v", r)
		}
	}
}

func TestPocketMiceHibernateAndReturn(t *testing.T) {
	if testing.Short() {
		t.Skip("it fits 25 years of months")
	}
	s := fieldTable(t, "portal-captures.csv", data.Columns{Individuals: true, Per: "month", Where: map[string][]string{"species_id": {"PP"}}})
	s.Traits = nil
	// The risk has a standard error of 0.009 between seeds, so it takes the mean of a few.
	const seeds = 4
	risk := 0.0
	for seed := range uint64(seeds) {
		f := orFatal(orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Draws: 200, Seed: seed}))(t).Forecast(24))(t)
		fan := f.Fans[0]
		january := slices.IndexFunc(fan.Time, func(time float64) bool { return math.Abs(time-2004) < 0.01 })
		if risk += fan.Extinct[23] / seeds; fan.Estimates[january].Median > fan.Estimates[january+6].Median/5 {
			t.Errorf("the mice do not vanish in winter and return in summer:\n%v", f)
		}
	}
	if risk > 0.05 {
		t.Errorf("the mice die out with a chance of %.3f", risk)
	}
}

// Halibut's landings are in millions of pounds, and its biomass in tonnes.
func TestHalibutHasOneYieldInEitherUnit(t *testing.T) {
	const tonnes = 453.592
	s := fieldTable(t, "halibut.csv", data.Columns{Density: "ssb", Removals: "land"})
	yield := func(o darwinfit.Options) darwinfit.Estimate {
		o.Draws = 400
		q, _ := orFatal(orFatal(darwinfit.Fit(t.Context(), s, o))(t).Findings())(t).Quantity("msy", "ssb")
		return q.Estimate
	}
	estimated, fixed := yield(darwinfit.Options{RelativeIndex: true}), yield(darwinfit.Options{Fixed: map[string]float64{"catchability": tonnes}})
	floats.Scale(tonnes, s.Removals)
	known := yield(darwinfit.Options{})
	if !(math.Abs(fixed.Median*tonnes/known.Median-1) < 0.05 && estimated.Lower < fixed.Median && fixed.Median < estimated.Upper && estimated.Upper < 2*estimated.Lower) {
		t.Errorf("the yield is %v million pounds, %v with the true catchability, and %v tonnes", estimated, fixed, known)
	}
}
