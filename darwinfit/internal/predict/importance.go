package predict

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
)

// importanceSample is a weighted set of draws from a fit to the past, each with its belief
// about every population. New rows reweigh it, as in sequential importance sampling.
type importanceSample struct {
	// Past is the model that the draws belong to. The sample works in its units.
	Past *filter.Filter

	banks      map[int]*filter.Bank // by population of the whole census
	logWeights []float64            // normalised
	years      *filter.Years
}

func newImportanceSample(whole *census.Census, past *filter.Filter, rows [][]float64, seed uint64) *importanceSample {
	w := &importanceSample{Past: past, banks: map[int]*filter.Bank{}, years: filter.NewYears(seed),
		logWeights: slices.Repeat([]float64{-math.Log(float64(len(rows)))}, len(rows))}
	for site, known := range past.Populations {
		i := slices.IndexFunc(whole.Populations, func(p census.Population) bool { return p.Name == known.Name })
		p := whole.Populations[i]
		p.Covariates = known.Covariates
		c := past.Follow(past.Tracks[site], rows)
		c.AdvanceTo(len(known.Time) - 1)
		c.Track, c.Years, w.banks[i] = filter.NewTrack(past.Model, &p, site), w.years, c
	}
	return w
}

// evenness is the effective share of the draws, from 0 to 1.
func (w *importanceSample) evenness() float64 {
	var squares float64
	for _, logWeight := range w.logWeights {
		squares += math.Exp(2 * logWeight)
	}
	return 1 / squares / float64(len(w.logWeights))
}

// reweigh takes in a population's current row, and returns the log of the
// density that the sample gave to it, in the data's units.
func (w *importanceSample) reweigh(population int) float64 {
	c := w.banks[population]
	for d := range w.logWeights {
		if w.logWeights[d] += c.LogDensity(d); math.IsNaN(w.logWeights[d]) {
			w.logWeights[d] = math.Inf(-1)
		}
	}
	score := floats.LogSumExp(w.logWeights)
	floats.AddConst(-score, w.logWeights)
	return score + w.Past.LogJacobian(c.Track.Values[c.Step])
}

// prediction returns what one draw predicted for a variable in a population's current row.
func (w *importanceSample) prediction(population, draw, variable int) distuv.Normal {
	mean, variance := w.banks[population].Prediction(draw, variable)
	known := w.Past.KnownNoise(variable)
	if share := w.Past.Variables[variable].Sighting; share > 0 {
		known = share * census.CountingVariance(w.Past.Natural(variable, mean))
	}
	return distuv.Normal{Mu: mean, Sigma: math.Sqrt(variance + known)}
}

// next returns the forecast of a variable in a population's current row, in
// standard units: a mixture of one normal for each draw.
func (w *importanceSample) next(population, variable int) draws.Estimate {
	const absurd, tolerance = 1e6, 1e-4
	var normals []distuv.Normal
	var weights []float64
	low, high := math.Inf(1), math.Inf(-1)
	for d, logWeight := range w.logWeights {
		n := w.prediction(population, d, variable)
		if weight := math.Exp(logWeight); weight > 0 && math.Abs(n.Mu)+n.Sigma < absurd {
			normals, weights = append(normals, n), append(weights, weight)
			low, high = min(low, n.Mu-2*n.Sigma), max(high, n.Mu+2*n.Sigma)
		}
	}
	quantile := func(p float64) float64 {
		below, above := low, high
		for above-below > tolerance {
			var mass float64
			middle := (below + above) / 2
			for d, n := range normals {
				mass += weights[d] * n.CDF(middle)
			}
			if mass < p*floats.Sum(weights) {
				below = middle
			} else {
				above = middle
			}
		}
		return (below + above) / 2
	}
	return draws.Estimate{Median: 0.5, Lower: draws.TailMass, Upper: 1 - draws.TailMass}.Map(quantile)
}

// later simulates the rows after a population's current one, and returns their
// forecasts by step and variable, in standard units.
func (w *importanceSample) later(population, steps int, rng *rand.Rand) [][]draws.Estimate {
	const futures = 1000
	c, n := w.banks[population], len(w.Past.Variables)
	var paths []filter.Path
	// Systematic resampling gives each draw its share of the futures.
	total := 0.0
	for d, logWeight := range w.logWeights {
		total += futures * math.Exp(logWeight)
		for start := c.Belief(d); start != nil && float64(len(paths))+0.5 < total; {
			paths = append(paths, filter.Path{Track: c.Track, Row: c.Rows[d], Start: start, From: c.Step, Steps: steps, Future: len(paths)})
		}
	}
	if paths == nil {
		return nil
	}
	samples := draws.Filled(steps*n, len(paths), 0)
	w.Past.Simulate(paths, filter.Simulation{Random: rng, Years: w.years, Known: typicalNoise(w.Past),
		Visit: func(t *filter.Path, step int, measured, _ []float64) {
			for v, value := range measured {
				samples[(step-t.From-1)*n+v][t.Future] = w.Past.AsFitted(v, value)
			}
		}})
	var estimates []draws.Estimate
	for _, sample := range samples {
		estimates = append(estimates, draws.Summarise(sample))
	}
	return slices.Collect(slices.Chunk(estimates, n))
}
