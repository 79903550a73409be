package predict

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// alone returns the log of the density that the sample gives to a population's
// current row, in the data's units, knowing no other row of that time.
func (w *importanceSample) alone(population int) float64 {
	c, terms := w.banks[population], slices.Clone(w.logWeights)
	for d := range terms {
		if terms[d] += c.LogDensity(d); math.IsNaN(terms[d]) {
			terms[d] = math.Inf(-1)
		}
	}
	return floats.LogSumExp(terms) + w.Past.LogJacobian(c.Track.Values[c.Step])
}

// visitTotals shows the one-step forecast of each species' total. Given a draw,
// with its year effect, the populations are independent.
func (r Roll) visitTotals(w *importanceSample, due []place, rng *rand.Rand) {
	const futures = 2000
	for _, v := range w.Past.Densities() {
		t := Trial{Population: Total, Variable: v, Horizon: 1}
		var counted []int
		var before, now []float64
		for _, p := range due {
			track := w.banks[p.population].Track
			if last, next := track.Values[p.step-1][v], track.Values[p.step][v]; !math.IsNaN(last + next) {
				counted, before, now, t.Step = append(counted, p.population), append(before, last), append(now, next), track.First+p.step
			}
		}
		if len(counted) < 2 {
			continue
		}
		var totals []float64
		sample, share := make([]float64, len(counted)), 0.0
		for d, logWeight := range w.logWeights { // systematic resampling
			for share += futures * math.Exp(logWeight); float64(len(totals))+0.5 < share; {
				for i, population := range counted {
					n := w.prediction(population, d, v)
					sample[i] = n.Mu + n.Sigma*rng.NormFloat64()
				}
				totals = append(totals, w.Past.Frame.Variables[v].Natural(floats.LogSumExp(sample)))
			}
		}
		if totals = slices.DeleteFunc(totals, math.IsNaN); len(totals) > 0 {
			t.Forecast, t.Observed, t.Naive = draws.Summarise(totals), floats.LogSumExp(now), floats.LogSumExp(before)
			r.Visit(t)
		}
	}
}
