package darwinfit_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// failed is the row of colony that the tests spoil, in the year 2020.
const failed = 20

// colony falls steadily, and has a trait that has nothing to do with it.
func colony() darwinfit.Series {
	rng, s := rand.New(rand.NewPCG(1, 2)), darwinfit.Series{Traits: []darwinfit.Trait{{Name: "wing"}}}
	wing := &s.Traits[0]
	for k := range 30 {
		s.Time, s.Density = append(s.Time, float64(2000+k)), append(s.Density, math.Round(900*math.Exp(-0.04*float64(k)+0.06*rng.NormFloat64())))
		wing.Mean, wing.SE = append(wing.Mean, 300+0.6*rng.NormFloat64()), append(wing.SE, 0.25)
	}
	return s
}

func TestAStrayWeighsAsLittleAsAGap(t *testing.T) {
	for name, spoil := range map[string]func(*darwinfit.Series, float64){
		"density": func(s *darwinfit.Series, by float64) { s.Density[failed] = math.Round(s.Density[failed] / by) },
		"wing":    func(s *darwinfit.Series, by float64) { s.Traits[0].Mean[failed] += 3 * by },
	} {
		gap, stray := colony(), colony()
		spoil(&gap, math.NaN())
		spoil(&stray, 5)
		want, got := mustFit(t, gap, darwinfit.Options{}), mustFit(t, stray, darwinfit.Options{})
		if mentions(want.Warnings, "both sides") || !mentions(got.Warnings, name+" at 2020", "less weight") {
			t.Errorf("%s: the gap has the warnings %q, and the stray %q", name, want.Warnings, got.Warnings)
		}
		for v, fan := range orFatal(want.Forecast(1))(t).Fans {
			// The stray still widens the priors a little.
			w, g := fan.Estimates[0], orFatal(got.Forecast(1))(t).Fans[v].Estimates[0]
			if slack := (w.Upper - w.Lower) / 4; math.Abs(g.Lower-w.Lower) > slack || math.Abs(g.Upper-w.Upper) > slack {
				t.Errorf("%s: variable %d is forecast at %v, and with a gap at %v", name, v, g, w)
			}
		}
	}
}

func TestASpikeThatIsBorneOutKeepsItsWeight(t *testing.T) {
	s := colony()
	s.Density[failed] = math.Round(s.Density[failed] / 4)
	s.Covariates = []darwinfit.Covariate{{Name: "storm", Values: make([]float64, len(s.Time))}}
	s.Covariates[0].Values[failed-1] = 1
	r := mustFit(t, s, brief(darwinfit.Options{}))
	if got := r.Paths[0].Estimates[failed]; mentions(r.Warnings, "less weight") || got.Upper > s.Density[failed-1]/2 {
		t.Errorf("after the storm the count of %g is read as %v, with the warnings %q", s.Density[failed], got, r.Warnings)
	}

	// The fit can put this crash down to selection, and so predict it well.
	s.Covariates, s.Traits[0].Mean[failed-1], s.Traits[0].Mean[failed] = nil, 304, 297
	r = mustFit(t, s, brief(darwinfit.Options{}))
	if f := orFatal(r.Findings())(t); !mentions(r.Warnings, "density at 2020", "may rest on") || !strings.HasPrefix(f.Conclusion, "One record stands far out") {
		t.Errorf("warnings %q, conclusion %q", r.Warnings, f.Conclusion)
	}
}

// Only the next count shows that a crash is a stray, and a backtest must not know that one.
func TestABacktestDoesNotForeseeAStray(t *testing.T) {
	var forecasts []darwinfit.Estimate
	for _, next := range []float64{1, 4} {
		s := colony()
		s.Time, s.Density, s.Traits = s.Time[:failed+2], s.Density[:failed+2], nil
		s.Density[failed], s.Density[failed+1] = s.Density[failed]/4+0.5, s.Density[failed+1]/next
		for k := range s.Density {
			s.Density[k] += 0.25 // as an index, since whole counts are judged over all the rows
		}
		path := orFatal(darwinfit.Backtest(t.Context(), s, darwinfit.Options{Draws: 200}))(t).Paths[0]
		forecasts = append(forecasts, path.Estimates[len(path.Estimates)-1])
	}
	if forecasts[0] != forecasts[1] {
		t.Errorf("the last forecast is %v or %v, as the last count goes", forecasts[0], forecasts[1])
	}
}

// level returns 30 counts of a population that stays at 500, each with an error of about 10%.
func level(seed uint64) darwinfit.Series {
	rng, s := rand.New(rand.NewPCG(seed, 3)), darwinfit.Series{}
	for k := range 30 {
		s.Time, s.Density = append(s.Time, float64(2000+k)), append(s.Density, math.Round(500*math.Exp(0.1*rng.NormFloat64())))
	}
	return s
}

// Nothing changes in these worlds, and the same error is put at one end or the other.
func TestAFirstCountIsTrustedNoMoreThanALast(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes 40 fits")
	}
	const worlds = 20
	var claims [2]int
	for seed := range uint64(worlds) {
		for end := range claims {
			s := level(seed)
			s.Density[29*end], s.Density[29*(1-end)] = 610, 500
			if change := orFatal(mustFit(t, s, darwinfit.Options{Draws: 400}).Trends())(t)[0].Change; change.Lower > 0 || change.Upper < 0 {
				claims[end]++
			}
		}
	}
	// That is two standard errors of a count among 20, at most.
	if claims[0] > claims[1]+4 {
		t.Errorf("in %d worlds, a high first count passes for a change in %d, and a high last one in %d", worlds, claims[0], claims[1])
	}
}

func TestAWildFirstCountLeavesTheTrendOpen(t *testing.T) {
	s := level(1)
	s.Density[0] *= 10
	r := mustFit(t, s, darwinfit.Options{})
	if trend := orFatal(r.Trends())(t)[0]; trend.Change.Lower > -88 || trend.Change.Upper < -10 || strings.Contains(trend.Category, "decline") {
		t.Errorf("the change is %v, in a %s", trend.Change, trend.Category)
	}
	if a2 := orFatal(r.RedList(10))(t).Criteria[2]; a2.Met != "cannot tell" {
		t.Errorf("got %+v", a2)
	}

	// A cull bears the fall out.
	s.Removals = make([]float64, len(s.Time))
	s.Removals[0] = s.Density[0] - 500
	if change := orFatal(mustFit(t, s, darwinfit.Options{}).Trends())(t)[0].Change; change.Upper > -80 {
		t.Errorf("after a cull of nine tenths the change is %v", change)
	}
}

func TestAWildLastCountLeadsTheAnswer(t *testing.T) {
	s := level(1)
	s.Density[29] = 50
	r := mustFit(t, s, darwinfit.Options{})
	if f := orFatal(r.Findings())(t); !mentions(r.Warnings, "2029", "last value") || !strings.HasPrefix(f.Conclusion, "The last record") {
		t.Errorf("warnings %q, conclusion %q", r.Warnings, f.Conclusion)
	}
	if list := orFatal(r.RedList(3))(t); !mentions(list.Notes, "last record") {
		t.Errorf("the Red List's notes are %q", list.Notes)
	}
}

// A fit can widen its noise enough to predict such a count.
func TestAHalvedLastCountIsNamed(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes 40 fits")
	}
	const worlds = 20
	named := map[float64]int{}
	for seed := range uint64(worlds) {
		for _, by := range []float64{1, 2} {
			s := level(seed)
			s.Time, s.Density = s.Time[:20], s.Density[:20]
			s.Density[19] = math.Round(s.Density[19] / by)
			if mentions(mustFit(t, s, brief(darwinfit.Options{})).Warnings, "2019") {
				named[by]++
			}
		}
	}
	if named[1] > 1 || named[2] < worlds*2/3 {
		t.Errorf("of %d last counts, %d are named as they are, and %d when halved", worlds, named[1], named[2])
	}
}

func TestTwoSpikesDoNotHideEachOther(t *testing.T) {
	s := level(1)
	s.Density[8], s.Density[20] = 10*s.Density[8], 10*s.Density[20]
	if r := mustFit(t, s, darwinfit.Options{}); !mentions(r.Warnings, "2008 and 2020", "both sides") {
		t.Errorf("the warnings are %q", r.Warnings)
	}
}

// If the crash was real, one like it comes in ten years with a chance of about 1 − (29/30)¹⁰. If not, it never does.
func TestARiskAllowsThatAStrayCrashWasReal(t *testing.T) {
	s := level(1)
	s.Density[15] = 100
	risk := orFatal(mustFit(t, s, darwinfit.Options{}).Forecast(10))(t).Fans[0].RiskBelow(200)[9]
	if risk.Lower > 0.01 || risk.Upper < 0.29 || risk.Probability > 0.29 {
		t.Errorf("the risk is %+v", risk)
	}
}
