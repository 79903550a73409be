package darwinfit

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// Simulation-based calibration (Talts et al., 2018): if the truth is drawn from
// the prior and the data from the truth, its rank among the posterior's draws
// is uniform. The data come from Simulate, whose step oracle_test.go checks.

// rankedDraws is the number of draws among which a truth is ranked.
const rankedDraws = 63

// calibrate runs replicates that each return the ranks of some quantities, and
// tests the mean and the spread of each quantity's ranks.
func calibrate(t *testing.T, replicates int, names []string, replicate func(rng *rand.Rand) ([]int, error)) {
	t.Helper()
	scores := draws.Filled(len(names), replicates, 0)
	err := parallel.For(replicates, runtime.GOMAXPROCS(0), func(i int) error {
		rng := rand.New(rand.NewPCG(uint64(i), 7))
		ranks, err := replicate(rng)
		for q, rank := range ranks {
			scores[q][i] = distuv.UnitNormal.Quantile((float64(rank) + rng.Float64()) / (rankedDraws + 1))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	// A right fit fails about once in 2,000 seeds, over all the quantities.
	tail := 0.0005 / float64(4*len(names))
	for q, name := range names {
		z := stat.Mean(scores[q], nil) * math.Sqrt(float64(replicates))
		spread := distuv.ChiSquared{K: float64(replicates)}.CDF(floats.Dot(scores[q], scores[q]))
		t.Logf("%-24s bias %5.2f standard errors, spread at rank %.4f", name, z, spread)
		if distuv.UnitNormal.Survival(math.Abs(z)) < tail || !(min(spread, 1-spread) > tail) {
			t.Errorf("the ranks of %s are not uniform", name)
		}
	}
}

func rankAmong(truth float64, sample []float64) (rank int) {
	for i := range rankedDraws {
		if sample[(2*i+1)*len(sample)/(2*rankedDraws)] < truth {
			rank++
		}
	}
	return rank
}

// simulateFrom returns a series whose first row is given: the true start is
// drawn about it, which is what the fit assumes.
func simulateFrom(t *testing.T, sim Simulation, rng *rand.Rand) (Series, error) {
	sim.TraitNames, sim.StartSD, sim.Seed = []string{"T"}, sim.ObservationSD, rng.Uint64()
	first := sim.Start
	e, err := Simulate(t.Context(), sim)
	if err != nil {
		return Series{}, err
	}
	if e.Series.Density != nil {
		e.Series.Density[0], e.Series.Traits[0].Mean[0] = math.Exp(first.LogDensity), first.Traits[0]
	}
	return e.Series, nil
}

// The default priors are built on the data's scales, which calibration must
// hold still. So this runs Fit in units that are given.
func TestDefaultFitIsCalibrated(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const length = 25
	weather := noiseSeries(1).Traits[0].Mean
	weather = append(weather, weather[3:8]...)
	options := Options{Draws: 400, MinESS: 100, Workers: 1, Effects: []Effect{{Covariate: "E"}, {Covariate: "E", On: OnOptimum}}}
	prepare := func(s Series, seed uint64) (design, *filter.Filter, error) {
		d, err := newDesign(s, options)
		if err != nil {
			return d, nil, err
		}
		d.options.Seed = seed
		given := func(f *units.Frame) {
			f.Variables = []units.Variable{
				{Axis: units.Axis{Centre: math.Log(200), Scale: 1}, Change: 0.125, Spread: 0.125, Follows: []float64{0, 0}},
				{Axis: units.Axis{Centre: 40, Scale: 3}, Change: 1, Spread: 1, Follows: []float64{0, 0}}}
		}
		m, err := d.model(model.Spec{Units: given})
		if err != nil {
			return d, nil, err
		}
		return d, filter.New(m), nil
	}
	blank := Series{Density: weather, Traits: []Trait{{Name: "T", Mean: weather}}, Covariates: []Covariate{{"E", weather}},
		Time: floats.Span(make([]float64, length), 1, length)}
	_, prior, err := prepare(blank, 0)
	if err != nil {
		t.Fatal(err)
	}
	calibrate(t, 80, append(posterior.Problem(prior).Names, "log-likelihood"), func(rng *rand.Rand) ([]int, error) {
		for {
			truth, values := posterior.PriorRows(prior.Model, 1, rng)[0], map[string]float64{"start[density]": 200, "start[T]": 40}
			for at, s := range prior.Slots {
				values[s.Name] = prior.Value(truth, at)
			}
			delete(values, "fading") // These two act only on forecasts.
			delete(values, "tails")
			sim, err := Simulation{TraitNames: []string{"T"}, Covariates: blank.Covariates, Length: length}.WithValues(values)
			if err != nil {
				return nil, err
			}
			s, err := simulateFrom(t, sim, rng)
			// Choosing by the data alone leaves the ranks uniform. Wilder
			// series are beyond what the filter is meant to approximate.
			if err != nil || s.Density == nil || !(slices.Max(s.Density) < 10*slices.Min(s.Density)) {
				continue
			}
			s.Density[7], s.Traits[0].Mean[7], s.Traits[0].Mean[12] = math.NaN(), math.NaN(), math.NaN()
			d, f, err := prepare(s, rng.Uint64())
			if err != nil {
				return nil, err
			}
			r, err := d.fitPosterior(t.Context(), f)
			if err != nil {
				return nil, err
			}
			var ranks []int
			for _, at := range f.Free() {
				ranks = append(ranks, rankAmong(f.Value(truth, at), f.Column(r.draws, at)))
			}
			// The likelihood's rank sees faults that leave each marginal plausible.
			likelihoods := f.LogLikelihoods(append(draws.Thin(r.draws, rankedDraws), truth))
			return append(ranks, rankAmong(likelihoods[rankedDraws], likelihoods[:rankedDraws])), nil
		}
	})
}

func TestFitWithGivenPriorsIsCalibrated(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	names := []string{"b0", "w[T]", "kappa[T]", "sd_process[T]"}
	priors := map[string]Prior{"b0": LogNormal(2.5, 0.2), "w[T]": Uniform(8, 20), "kappa[T]": Normal(0.05, 0.03), "sd_process[T]": LogUniform(0.5, 2)}
	fixed := map[string]float64{"c0": 0.004, "u[T]": 35, "optimum[T]": 30, "sigma[T]": 15, "sd_process[density]": 0.1}
	calibrate(t, 100, names, func(rng *rand.Rand) ([]int, error) {
		truth := []float64{2.5 * math.Exp(0.2*rng.NormFloat64()), 8 + 12*rng.Float64(), 0.05 + 0.03*rng.NormFloat64(), 0.5 * math.Pow(4, rng.Float64())}
		model := Model{B0: truth[0], C0: 0.004, W: truth[1:2], Kappa: truth[2:3], U: []float64{35}, Optimum: []float64{30}, Sigma: [][]float64{{15}}}
		s, err := simulateFrom(t, Simulation{Model: model, ProcessSD: []float64{0.1, truth[3]}, Start: State{math.Log(60), []float64{24}}, Length: 15}, rng)
		if err != nil {
			return nil, err
		}
		r, err := Fit(t.Context(), s, Options{ObservationError: NoObservationError, Fixed: fixed, Priors: priors, Draws: 400, Workers: 1, Seed: rng.Uint64()})
		if err != nil {
			return nil, err
		}
		ranks := make([]int, len(names))
		for q, name := range names {
			p, _ := r.Parameter(name)
			ranks[q] = rankAmong(truth[q], slices.Concat(p.Draws...))
		}
		return ranks, nil
	})
}
