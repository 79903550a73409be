package predict

import (
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
)

// Futures holds simulated futures of one population, in the data's units, by
// variable, step after its last observation, and future.
type Futures struct {
	// Measured holds the observations, and Lags each trait's optimum less its true mean.
	Measured, Lags [][][]float64
	// Extinct holds, for a density that is a number of animals, the chance by
	// each step that none was left. Overdrawn holds the chance that a removal
	// was more than there was.
	Extinct   [][]float64
	Overdrawn []float64
	// Broken is the share of the futures in which a step was not finite.
	Broken float64
}

// Forecaster simulates the futures of one population after another. They share
// their weather and year effects.
type Forecaster struct {
	filter   *filter.Filter
	present  *Present
	scenario Scenario
	count    int
	random   *rand.Rand
	years    *filter.Years
}

// NewForecaster returns one that makes count futures from the present.
func NewForecaster(now *Present, s Scenario, count int, rng *rand.Rand, years *filter.Years) *Forecaster {
	f := now.filter
	if s.Removals != nil && !f.Removals {
		m, c := *f.Model, *f.Census
		c.Removals, m.Census = true, &c
		f = filter.New(&m)
	}
	return &Forecaster{f, now, s, count, rng, years}
}

// Simulate returns the futures of a site. They carry the uncertainty of the
// parameters, the last state, the weather, the process and the measurements.
func (c *Forecaster) Simulate(site, steps int) (Futures, error) {
	f, t := c.filter, c.filter.Tracks[site]
	trips := c.present.trips(site, c.count)
	if trips == nil {
		return Futures{}, errors.New("darwinfit: the fitted model overflows on its own data, so it cannot forecast: see the fit's warnings")
	}
	for future := range trips {
		trips[future].Steps = steps
	}
	out := Futures{Extinct: make([][]float64, len(f.Variables))}
	// These hold the steps that each future lasts before it is first empty, or overdrawn.
	alive, solvent := draws.Filled(len(f.Variables), c.count, float64(steps)), draws.Filled(1, c.count, float64(steps))[0]
	for _, v := range f.Variables {
		var lags [][]float64
		if !v.IsDensity() && !v.Hidden && f.Formula == nil {
			lags = draws.Filled(steps, c.count, 0)
		}
		out.Measured, out.Lags = append(out.Measured, draws.Filled(steps, c.count, 0)), append(out.Lags, lags)
	}
	f.Simulate(trips, filter.Walk{Random: c.random, Years: c.years, Inputs: c.inputs(t, steps), Known: typicalNoise(f),
		Visit: func(trip *filter.Trip, step int, measured, lags []float64) {
			k := step - trip.From - 1
			if trip.Overdrawn {
				solvent[trip.Future] = min(solvent[trip.Future], float64(k))
			}
			for v, value := range measured {
				if trip.Empty[v] {
					alive[v][trip.Future] = min(alive[v][trip.Future], float64(k))
				}
				if out.Measured[v][k][trip.Future] = f.Natural(v, value); out.Lags[v] != nil {
					out.Lags[v][k][trip.Future] = lags[v] * f.Frame.Variables[v].Scale
				}
			}
		}})
	for _, h := range filter.Herds(&f.Layout) {
		out.Extinct[h.Density] = shareEnded(alive[h.Density], steps)
		for _, counts := range out.Measured[h.Density] {
			for i, count := range counts {
				if h.Counting.Few() || count < census.FewAnimals { // whole already, but for the logarithm's rounding
					counts[i] = math.Round(count)
				}
			}
		}
	}
	for _, trip := range trips {
		if trip.Broken {
			out.Broken += 1 / float64(len(trips))
		}
	}
	out.Overdrawn = shareEnded(solvent, steps)
	return out, nil
}

// shareEnded returns, for each step, the share of the lifetimes that have ended by it.
func shareEnded(lifetimes []float64, steps int) []float64 {
	shares := make([]float64, steps+1)
	for _, k := range lifetimes {
		shares[int(k)]++
	}
	for k, ended := range floats.CumSum(shares, shares) {
		shares[k] = ended / float64(len(lifetimes))
	}
	return shares[:steps]
}

// typicalNoise gives future measurements the known variance of past ones.
func typicalNoise(f *filter.Filter) func(*filter.Trip, int, int) float64 {
	known := make([]float64, len(f.Variables))
	for v := range known {
		known[v] = f.KnownNoise(v)
	}
	return func(_ *filter.Trip, _, v int) float64 { return known[v] }
}

// inputs returns the function that gives each future of a track its covariates
// and removals.
func (c *Forecaster) inputs(t *filter.Track, steps int) func([]float64, *filter.Trip, int) {
	f, last := c.filter, len(t.Time)-1
	given, removals := c.scenario.given(f.Census, t.Population, steps)
	var shared [][]float64 // by step from the last
	for k, planned := range removals {
		if shared = append(shared, f.Inputs(t.Population, last+k)); !math.IsNaN(planned) {
			shared[k][f.RemovalInput(0)] = f.StandardRemoval(0, planned)
		}
	}
	weather := make([][][]float64, len(given)) // by covariate, future and step after the last
	for j := range weather {
		past := newClimate(t.Covariates[j], len(t.Time))
		weather[j] = draws.Filled(c.count, steps, 0)
		for future, path := range weather[j] {
			past.future(path, given[j], t.Population, j, c.years, future)
		}
	}
	return func(in []float64, trip *filter.Trip, step int) {
		copy(in, shared[step-last])
		for i, d := range f.Drivers {
			if k := step - d.Lag - last - 1; k >= 0 && d.Covariate != census.Calendar {
				in[f.DriverInput(i)] = f.Frame.Drivers[i].Standard(weather[d.Covariate][trip.Future][k])
			}
		}
	}
}
