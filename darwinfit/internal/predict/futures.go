package predict

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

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
	// Lifetimes holds, beside Extinct, the steps that each future lasts. Labels
	// is the same for the futures that share a draw of the parameters.
	Lifetimes [][]float64
	Labels    []int
	// Empty says, beside Extinct, when each future had no animal.
	Empty [][][]filter.Emptiness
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
	moving   []bool // by variable: its optimum can move
}

// NewForecaster returns one that makes count futures from the present.
func NewForecaster(now *Present, s Scenario, count int, rng *rand.Rand, years *filter.Years) (*Forecaster, error) {
	f := now.filter
	if s.Removals != nil && !f.Removals {
		m, err := f.WithRemovals()
		if err != nil {
			return nil, err
		}
		f = filter.New(m)
	}
	c := &Forecaster{f, now, s, count, rng, years, nil}
	for v, variable := range f.Variables {
		c.moving = append(c.moving, variable.IsTrait() && f.Moving(v))
	}
	return c, nil
}

// Simulate returns the futures of a site. They carry the uncertainty of the
// parameters, the last state, the weather, the process and the measurements.
func (c *Forecaster) Simulate(site, steps int) (Futures, error) {
	f, t := c.filter, c.filter.Tracks[site]
	paths := c.present.paths(site, c.count)
	if paths == nil {
		return Futures{}, errors.New("darwinfit: the fitted model overflows on its own data, so it cannot forecast: see the fit's warnings")
	}
	labels := make([]int, len(paths))
	for future := range paths {
		paths[future].Steps = steps
		if labels[future] = future; future > 0 && &paths[future].Row[0] == &paths[future-1].Row[0] {
			labels[future] = labels[future-1]
		}
	}
	out := Futures{Extinct: make([][]float64, len(f.Variables)), Lifetimes: make([][]float64, len(f.Variables)), Labels: labels}
	// These hold the steps that each future lasts before it is first empty, or overdrawn.
	alive, solvent := draws.Filled(len(f.Variables), c.count, float64(steps)), draws.Filled(1, c.count, float64(steps))[0]
	for v := range f.Variables {
		var lags [][]float64
		if c.moving[v] {
			lags = draws.Filled(steps, c.count, 0)
		}
		out.Measured, out.Lags = append(out.Measured, draws.Filled(steps, c.count, 0)), append(out.Lags, lags)
	}
	out.Empty = make([][][]filter.Emptiness, len(f.Variables))
	for _, h := range filter.BirthDeaths(f.Model) {
		for range steps {
			out.Empty[h.Density] = append(out.Empty[h.Density], make([]filter.Emptiness, c.count))
		}
	}
	f.Simulate(paths, filter.Simulation{Random: c.random, Years: c.years, Inputs: c.inputs(t, steps), Known: typicalNoise(f),
		Visit: func(path *filter.Path, step int, measured, lags []float64) {
			k := step - path.From - 1
			if path.Overdrawn {
				solvent[path.Future] = min(solvent[path.Future], float64(k))
			}
			for v, value := range measured {
				if path.Empty[v] != 0 {
					out.Empty[v][k][path.Future] = path.Empty[v]
					alive[v][path.Future] = min(alive[v][path.Future], float64(k))
				}
				if out.Measured[v][k][path.Future] = f.Natural(v, value); out.Lags[v] != nil {
					out.Lags[v][k][path.Future] = lags[v] * f.Frame.Variables[v].Scale
				}
			}
		}})
	for _, v := range f.Densities() {
		c.repeatCrash(out.Measured[v], labels, t, v)
	}
	for _, h := range filter.BirthDeaths(f.Model) {
		out.Extinct[h.Density], out.Lifetimes[h.Density] = ShareEnded(alive[h.Density], steps), alive[h.Density]
		for _, counts := range out.Measured[h.Density] {
			for i, count := range counts {
				if h.Counting == census.Whole || count < census.FewAnimals { // whole already, but for the logarithm's rounding
					counts[i] = math.Round(count)
				}
			}
		}
	}
	for _, path := range paths {
		if path.Broken {
			out.Broken += 1 / float64(len(paths))
		}
	}
	for v, lags := range out.Lags {
		if slices.ContainsFunc(lags, floats.HasNaN) { // the fitness function has no peak
			out.Lags[v] = nil
		}
	}
	out.Overdrawn = ShareEnded(solvent, steps)
	return out, nil
}

// repeatCrash lets future counts, by step and future, fall for one step as a stray
// did. The fit has set that count aside, but it may have been a real crash, and a risk
// would then be far too low. So half of the draws take it for one. Their rate of
// crashes is beta(1, n − 1), for one in n counts.
func (c *Forecaster) repeatCrash(counts [][]float64, labels []int, t *filter.Track, density int) {
	const believed = 0.5
	stray := t.Strays[density]
	if stray.Doubt == 0 || t.Standard[stray.Step][density] > t.Nearest(stray.Step-1, density) {
		return
	}
	_, changes := t.Observations(density)
	rates, rate := distuv.Beta{Alpha: 1, Beta: float64(len(changes)), Src: c.random}, 0.0
	for future, label := range labels {
		if label == future {
			if rate = 0; c.random.Float64() < believed*stray.Doubt {
				rate = rates.Rand()
			}
		}
		for _, step := range counts {
			if c.random.Float64() < rate {
				step[future] *= math.Exp(-stray.Height)
			}
		}
	}
}

// Vacancy holds, by step and future, when every one of several sites was empty.
// Sites that empty and fill again in turn are no extinction of the whole.
type Vacancy [][]filter.Emptiness

// With returns the vacancy with one more site, whose values it may overwrite.
func (all Vacancy) With(site [][]filter.Emptiness) Vacancy {
	for k, futures := range all {
		for i, empty := range futures {
			site[k][i] &= empty
		}
	}
	return site
}

// Lifetimes returns the steps that each future lasts before all are empty at once, or nil with no site.
func (all Vacancy) Lifetimes() []float64 {
	if all == nil {
		return nil
	}
	lifetimes := slices.Repeat([]float64{float64(len(all))}, len(all[0]))
	for k, futures := range slices.Backward(all) {
		for i, empty := range futures {
			if empty != 0 {
				lifetimes[i] = float64(k)
			}
		}
	}
	return lifetimes
}

// ShareEnded returns, for each step, the share of the lifetimes that have ended by it.
func ShareEnded(lifetimes []float64, steps int) []float64 {
	shares := make([]float64, steps+1)
	for _, k := range lifetimes {
		shares[int(min(k, float64(steps)))]++
	}
	for k, ended := range floats.CumSum(shares, shares) {
		shares[k] = ended / float64(len(lifetimes))
	}
	return shares[:steps]
}

// typicalNoise gives future measurements the known variance of past ones.
func typicalNoise(f *filter.Filter) func(*filter.Path, int, int) float64 {
	known := make([]float64, len(f.Variables))
	for v := range known {
		known[v] = f.KnownNoise(v)
	}
	return func(_ *filter.Path, _, v int) float64 { return known[v] }
}

// inputs returns the function that gives each future of a track its covariates
// and removals.
func (c *Forecaster) inputs(t *filter.Track, steps int) func([]float64, *filter.Path, int) {
	f, last := c.filter, len(t.Time)-1
	given, removals := c.scenario.given(f.Census, t.Population, steps)
	var shared [][]float64 // by step from the last
	for k, planned := range removals {
		if shared = append(shared, f.Inputs(t.Population, last+k)); !math.IsNaN(planned) {
			shared[k][f.RemovalInput(0)] = f.StandardRemoval(0, planned)
		}
	}
	weather := make([][][]float64, len(given)) // by covariate, future and step from the last
	for j := range weather {
		past := newClimate(t.Covariates[j], len(t.Time))
		weather[j] = draws.Filled(c.count, steps+1, 0)
		for future, path := range weather[j] {
			past.future(path, given[j], t.Population, j, c.years, future)
		}
	}
	return func(in []float64, path *filter.Path, step int) {
		copy(in, shared[step-last])
		for i, d := range f.Drivers {
			if k := step - d.Lag - last; k >= 0 && d.Covariate != census.Calendar {
				in[f.DriverInput(i)] = f.Frame.Drivers[i].Standard(weather[d.Covariate][path.Future][k])
			}
		}
	}
}
