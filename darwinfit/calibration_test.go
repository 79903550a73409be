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

	"github.com/darwinlab/darwinlab/internal/parallel"
)

// Simulation-based calibration (Talts et al., 2018): if the truth is drawn from
// the prior and the data from the truth, its rank among the posterior's draws
// is uniform. The data come from Simulate, which shares no code with the filter.

// rankedDraws is the number of draws among which a truth is ranked.
const rankedDraws = 63

// calibrate runs replicates that each return the ranks of some quantities, and
// tests the mean and the spread of each quantity's ranks.
func calibrate(t *testing.T, replicates int, names []string, replicate func(rng *rand.Rand) ([]int, error)) {
	t.Helper()
	scores := filledRows(len(names), replicates, 0)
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

func rankAmong(truth float64, draws []float64) (rank int) {
	for i := range rankedDraws {
		if draws[(2*i+1)*len(draws)/(2*rankedDraws)] < truth {
			rank++
		}
	}
	return rank
}

// simulateFrom returns a series whose first row is given: the true start is
// drawn about it, which is what the fit assumes.
func simulateFrom(t *testing.T, d draw, first State, length int, rng *rand.Rand) (Series, error) {
	e, err := Simulate(t.Context(), Simulation{Model: d.Model, TraitNames: []string{"T"}, Start: first, StartSD: d.ObservationSD,
		ProcessSD: d.ProcessSD, ObservationSD: d.ObservationSD, Length: length, Seed: rng.Uint64()})
	if err != nil {
		return Series{}, err
	}
	if e.Series.Density != nil {
		e.Series.Density[0], e.Series.Traits[0].Mean[0] = math.Exp(first.LogDensity), first.Traits[0]
	}
	return e.Series, nil
}

// The default priors are built on the data's scales, which calibration must
// hold still. So this runs Fit's second half, in a frame that is given.
func TestDefaultFitIsCalibrated(t *testing.T) {
	given := frame{Centre: []float64{math.Log(200), 40}, Scale: []float64{1, 3}, Change: []float64{0.125, 1}, Spread: 0.125}
	prepare := func(s Series, seed uint64) (*study, error) {
		st, err := arrange(s, Options{Draws: 400, MinESS: 100, Workers: 1, Seed: seed})
		if err != nil {
			return nil, err
		}
		return st, st.adopt(given)
	}
	blank, err := prepare(Series{Time: []float64{0}, Density: []float64{1}, Traits: []Trait{{Name: "T", Mean: []float64{0}}}}, 0)
	if err != nil {
		t.Fatal(err)
	}
	prior, l := newCoordinates(blank, allLinks), &blank.layout
	_, names := prior.box()
	calibrate(t, 80, append(names, "log-likelihood"), func(rng *rand.Rand) ([]int, error) {
		for {
			truth := prior.priorRows(1, rng)[0]
			value := func(at int) float64 { return l.slots[at].natural(truth[at]) }
			s, err := simulateFrom(t, draw{Model: blank.modelOf(value), ProcessSD: []float64{value(l.process), value(l.process + 1)},
				ObservationSD: []float64{value(l.observation), value(l.observation + 1)}}, State{given.Centre[0], given.Centre[1:]}, 25, rng)
			// Choosing by the data alone leaves the ranks uniform. Wilder
			// series are beyond what the filter is meant to approximate.
			if err != nil || s.Density == nil || !(slices.Max(s.Density) < 10*slices.Min(s.Density)) {
				continue
			}
			s.Density[7], s.Traits[0].Mean[7], s.Traits[0].Mean[12] = math.NaN(), math.NaN(), math.NaN()
			st, err := prepare(s, rng.Uint64())
			if err != nil {
				return nil, err
			}
			r, err := st.fitPosterior(t.Context())
			if err != nil {
				return nil, err
			}
			var ranks []int
			for _, a := range prior.axes {
				p, _ := r.Parameter(l.slots[a.slot].name)
				ranks = append(ranks, rankAmong(value(a.slot), slices.Concat(p.Draws...)))
			}
			// The likelihood's rank sees faults that leave each marginal plausible.
			rows := append(thin(r.draws, rankedDraws), truth)
			costs, likelihood := make([]float64, len(rows)), newLikelihood(st, allLinks)
			for k := range rows {
				likelihood.subtract(costs[k:k+1], rows[k:])
			}
			return append(ranks, rankAmong(costs[rankedDraws], costs[:rankedDraws])), nil
		}
	})
}

func TestFitWithGivenPriorsIsCalibrated(t *testing.T) {
	names := []string{"b0", "w[T]", "kappa[T]", "sd_process[T]"}
	priors := map[string]Prior{"b0": LogNormal(2.5, 0.2), "w[T]": Uniform(8, 20), "kappa[T]": Normal(0.05, 0.03), "sd_process[T]": LogUniform(0.5, 2)}
	fixed := map[string]float64{"c0": 0.004, "u[T]": 35, "optimum[T]": 30, "sigma[T]": 15, "sd_process[density]": 0.1}
	calibrate(t, 100, names, func(rng *rand.Rand) ([]int, error) {
		truth := []float64{2.5 * math.Exp(0.2*rng.NormFloat64()), 8 + 12*rng.Float64(), 0.05 + 0.03*rng.NormFloat64(), 0.5 * math.Pow(4, rng.Float64())}
		model := Model{B0: truth[0], C0: 0.004, W: truth[1:2], Kappa: truth[2:3], U: []float64{35}, Optimum: []float64{30}, Sigma: [][]float64{{15}}}
		s, err := simulateFrom(t, draw{Model: model, ProcessSD: []float64{0.1, truth[3]}}, State{math.Log(60), []float64{24}}, 15, rng)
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
