package predict

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestARiskHasTheSpreadOfItsDraws(t *testing.T) {
	// Each draw's risk is Φ(mean + sd·z), which is no beta, and whose quantiles are known.
	for _, c := range []struct{ mean, sd float64 }{{-1, 0.5}, {0, 1}, {-0.5, 2}, {0.3, 0.25}} {
		rng := rand.New(rand.NewPCG(1, 2))
		var labels []int
		var events []bool
		for d := range 10_000 {
			risk := distuv.UnitNormal.CDF(c.mean + c.sd*rng.NormFloat64())
			for range 4 {
				labels, events = append(labels, d), append(events, rng.Float64() < risk)
			}
		}
		risk, lower, upper := Chance(labels, func(i int) bool { return events[i] })
		for i, score := range []float64{c.mean / math.Hypot(1, c.sd), c.mean - 1.645*c.sd, c.mean + 1.645*c.sd} {
			// The correlation's error is about 0.006, which moves an end by up to 0.012.
			if got, want := []float64{risk, lower, upper}[i], distuv.UnitNormal.CDF(score); math.Abs(got-want) > 0.035 {
				t.Errorf("%+v: figure %d is %.3f, want %.3f", c, i, got, want)
			}
		}
	}
}

func TestRisksThatParametersSettleSpanEverything(t *testing.T) {
	labels := make([]int, 4000)
	for i := range labels {
		labels[i] = i / 4
	}
	for _, share := range []int{1, 300, 999} {
		risk, lower, upper := Chance(labels, func(i int) bool { return labels[i] < share })
		if wide := upper-lower > 0.99; wide != (share == 300) || !(lower <= risk && risk <= upper) {
			t.Errorf("with %d doomed draws in 1000 the risk is %g (%g to %g)", share, risk, lower, upper)
		}
	}
}
