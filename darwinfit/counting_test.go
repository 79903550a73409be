package darwinfit_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// steadyCounts returns 25 Poisson counts of a mean with a little noise of its own.
func steadyCounts(mean float64, seed uint64) darwinfit.Series {
	rng, counts := rand.New(rand.NewPCG(seed, 7)), make([]float64, 25)
	for k := range counts {
		counts[k] = distuv.Poisson{Lambda: mean * math.Exp(0.1*rng.NormFloat64()), Src: rng}.Rand()
	}
	return countsOf(counts...)
}

func fanOf(t *testing.T, s darwinfit.Series, steps int) darwinfit.Fan {
	t.Helper()
	return seededFan(t, s, steps, 0)
}

func seededFan(t *testing.T, s darwinfit.Series, steps int, seed uint64) darwinfit.Fan {
	t.Helper()
	return orFatal(orFatal(darwinfit.Fit(t.Context(), s, darwinfit.Options{Draws: 4000, Seed: seed}))(t).Forecast(steps))(t).Fans[0]
}

// outlook returns the mean and sd of the root of a fan's last counts, which quantiles of whole numbers would give too coarsely.
func outlook(fan darwinfit.Fan) (mean, sd float64) {
	roots := slices.Sorted(slices.Values(fan.Draws[len(fan.Draws)-1]))
	roots = roots[len(roots)/50 : len(roots)-len(roots)/50]
	for i, count := range roots {
		roots[i] = math.Sqrt(count)
	}
	return stat.MeanStdDev(roots, nil)
}

// Between seeds, a difference of two means has a standard error of 0.09 sd at most,
// and a ratio of two sds one of 0.06. Most of that is the particle filter's.
const meanSlack, sdSlack = 0.27, 0.19

func wantSameOutlook(t *testing.T, a, b darwinfit.Fan) {
	t.Helper()
	meanA, sdA := outlook(a)
	meanB, sdB := outlook(b)
	if last := len(a.Time) - 1; !(math.Abs(meanA-meanB) < meanSlack*sdA && math.Abs(math.Log(sdA/sdB)) < sdSlack) {
		t.Errorf("the forecasts are %v and %v, with roots of %.2f ± %.2f and %.2f ± %.2f", a.Estimates[last], b.Estimates[last], meanA, sdA, meanB, sdB)
	}
}

func TestAnExpectedZeroSaysNothing(t *testing.T) {
	s := steadyCounts(300, 1)
	s.Effort = slices.Repeat([]float64{1000}, 25)
	s.Density[22], s.Effort[22] = 0, 1
	zero := fanOf(t, s, 10)
	s.Density[22] = math.NaN()
	wantSameOutlook(t, fanOf(t, s, 10), zero)
}

func TestAnEffortOfOnesChangesNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	s := countsOf(9, 10, 10, 11, 9, 8, 9, 10, 11, 10, 9, 9, 8, 10, 11, 10, 9, 10, 8, 9, 10, 11, 10, 9, 10)
	without := fanOf(t, s, 10)
	s.Effort = slices.Repeat([]float64{1}, 25)
	with := fanOf(t, s, 10)
	if e := with.Estimates[9]; !slices.Equal(with.Draws[9], without.Draws[9]) || e.Lower < 5 || e.Upper > 17 || with.Extinct[9] > 0.01 {
		t.Errorf("a herd of 8 to 11 is forecast at %v, and with efforts of one at %v and a risk of %g", without.Estimates[9], e, with.Extinct[9])
	}
}

func TestNoJumpAtTwentyOrAtAFraction(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	for _, c := range []struct{ mean, from, to float64 }{{30, 20, 19}, {12, 9, 9.5}} {
		s := steadyCounts(c.mean, 2)
		for k, count := range s.Density {
			s.Density[k] = max(count, c.from)
		}
		s.Density[12] = c.from
		before := fanOf(t, s, 20)
		s.Density[12] = c.to
		wantSameOutlook(t, before, fanOf(t, s, 20))
	}
}

// Each of four successive values of one count moves the forecast about as far as the others do.
func TestOneMoreAnimalMakesNoJump(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes 24 fits")
	}
	for seed, least := range []float64{0, 8, 18} {
		s := steadyCounts(1.6*least+4, uint64(seed))
		var means, logSDs []float64
		for i := range 4 {
			s.Density[3+7*seed] = least + float64(i)
			// A smooth curve bends too, so two seeds' mean leaves it some of the slack.
			meanA, sdA := outlook(seededFan(t, s, 10, 0))
			meanB, sdB := outlook(seededFan(t, s, 10, 1))
			means, logSDs = append(means, (meanA+meanB)/2), append(logSDs, math.Log(sdA*sdB)/2)
		}
		for i := range 2 {
			bend := func(v []float64) float64 { return math.Abs(v[i]-2*v[i+1]+v[i+2]) / math.Sqrt(3) }
			if !(bend(means) < meanSlack*math.Exp(logSDs[i]) && bend(logSDs) < sdSlack) {
				t.Errorf("from a count of %g on, the means are %.2f and the log sds %.2f", least, means, logSDs)
			}
		}
	}
}

func TestATwoYearCycleGoesOn(t *testing.T) {
	rng, counts := rand.New(rand.NewPCG(1, 2)), make([]float64, 24)
	for k := range counts {
		counts[k] = math.Round([]float64{1000, 25}[k%2] * math.Exp(0.1*rng.NormFloat64()))
	}
	if fan := fanOf(t, countsOf(counts...), 5); fan.Extinct[4] > 0.02 || fan.Estimates[4].Median < 400 || fan.Estimates[3].Median > 70 {
		t.Errorf("the forecast is %v, with a risk of %g", fan.Estimates, fan.Extinct[4])
	}
}

// "Died out" beside a forecast above 0 would read as a contradiction.
func TestASiteThatRefillsIsNotSaidToDieOut(t *testing.T) {
	for want, counts := range map[string][]float64{
		"absent at least once": {2, 0, 0, 1, 3, 1, 0, 2, 2, 0, 0, 1, 2, 4, 1, 0, 1, 2, 1, 1},
		"has died out":         {9, 7, 8, 6, 7, 5, 6, 4, 5, 3, 4, 2, 3, 2, 3, 1, 2, 2, 1, 1},
	} {
		if f, err := mustFit(t, countsOf(counts...), brief(darwinfit.Options{})).Findings(); err != nil || !strings.Contains(f.Conclusion, want) {
			t.Errorf("want %q in %+v, error %v", want, f, err)
		}
	}
}
