package predict

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
)

// mostCompared is the most steps over which the two filters are compared.
const mostCompared = 400

// The range of the mean number of animals that reach an empty site in a step.
const leastArrivals, mostArrivals = 0.02, 2

// arrivals returns evenly spread draws of that number. It is 0 unless some count
// came back from zero. Then it is 0 with probability ½, and otherwise log-uniform.
func arrivals(c *census.Census, count int) []float64 {
	rates := make([]float64, count)
	for d, open := 0, c.Returned(); d < count && open; d++ {
		if _, u := math.Modf(float64(d) * math.Phi); u < 0.5 {
			rates[d] = leastArrivals * math.Pow(mostArrivals/leastArrivals, 2*u)
		}
	}
	return rates
}

// kalman holds what the fast filter makes of a stretch of one track, by draw.
type kalman struct {
	track    *filter.Track
	from, to int
	starts   []filter.Belief
	// logLikelihoods are those of the rows after from, up to to.
	logLikelihoods []float64
}

func newKalman(f *filter.Filter, t *filter.Track, rows [][]float64, from, to int) kalman {
	k, c := kalman{t, from, to, nil, make([]float64, len(rows))}, f.Follow(t, rows)
	c.AdvanceTo(from)
	for d := range rows {
		k.starts = append(k.starts, c.Belief(d))
	}
	for c.Step < to {
		c.Advance()
		for d := range rows {
			k.logLikelihoods[d] += c.LogDensity(d)
		}
	}
	return k
}

// particleGap runs the particles over the stretch, and returns their log-likelihood
// less the fast one. That is −Inf if either filter fails.
func (k kalman) particleGap(p *filter.Particles, row []float64, d int) float64 {
	gap := -k.logLikelihoods[d]
	if k.starts[d] == nil || !draws.Finite(gap) {
		return math.Inf(-1)
	}
	p.Start(k.track, row, k.from, k.starts[d])
	for step := k.from; step < k.to && draws.Finite(gap); step++ {
		gap += p.Advance()
	}
	return gap
}

// gaps returns the particles' log-likelihood less the fast one over the first
// steps of the data, by run of the particles and by draw.
func gaps(f *filter.Filter, rows [][]float64, repeats, particles int, rng *rand.Rand) [][]float64 {
	p, runs, left := f.NewParticles(particles, rng), draws.Filled(repeats, len(rows), 0), mostCompared
	if f.Returned() { // one rate for all, since the fast filter has none to compare with
		p.Arrivals = math.Sqrt(leastArrivals * mostArrivals)
	}
	for _, t := range f.Tracks {
		if left == 0 {
			break
		}
		k := newKalman(f, t, rows, 0, min(left, len(t.Time)-1))
		left -= k.to
		for d, row := range rows {
			for _, run := range runs {
				run[d] += k.particleGap(p, row, d)
			}
		}
	}
	return runs
}

// Discrepancy compares the fast log-likelihood with the particle filter's, over
// draws from the posterior.
type Discrepancy struct {
	// Offset is the mean of the reference less the fast one, which moves only
	// the evidence. Spread is its standard deviation, without the particles' own
	// noise, and Error is the standard error of Spread squared.
	Offset, Spread, Error float64
}

// Discrepancies runs the particle filter twice on each draw. The two runs share
// only the fast filter's error, so their covariance is its variance. All is NaN
// if the particles fail on most draws, or are too noisy to say anything.
func Discrepancies(f *filter.Filter, rows [][]float64, particles int, rng *rand.Rand) Discrepancy {
	runs := gaps(f, rows, 2, particles, rng)
	able := func(d int) bool { return draws.AllFinite(runs[0][d], runs[1][d]) }
	a, b := draws.Pick(runs[0], able), draws.Pick(runs[1], able)
	const mostNoise = 16 // variance of one run
	if 2*len(a) <= len(rows) || floats.Distance(a, b, 2) > math.Sqrt(2*mostNoise*float64(len(a))) {
		return Discrepancy{math.NaN(), math.NaN(), math.NaN()}
	}
	shared, total := stat.Covariance(a, b, nil), (stat.Variance(a, nil)+stat.Variance(b, nil))/2
	return Discrepancy{Offset: (stat.Mean(a, nil) + stat.Mean(b, nil) + total - shared) / 2, // the log of a noisy estimate is low by half its variance
		Spread: math.Sqrt(max(shared, 0)), Error: math.Hypot(shared, total) / math.Sqrt(float64(len(a)))}
}

// Present holds the draws from which futures start, each with its beliefs
// about the last state of every population.
type Present struct {
	// Rough reports that the fast likelihood was too far out to be corrected in full.
	Rough bool

	filter *filter.Filter
	rows   [][]float64
	// With small counts, each draw has a weight, a rate of arrivals and some
	// particles of each site.
	weights, arrivals []float64
	particles         [][][]filter.Belief
}

// NewPresent returns the present under the given draws. With small counts it
// comes from the particle filter, which can tell an empty site from a sparse one.
// The ratio of that filter's likelihood to the fast one then weighs the draws.
func NewPresent(f *filter.Filter, rows [][]float64, rng *rand.Rand) *Present {
	scarcity := f.Scarcity()
	if scarcity == 0 {
		return &Present{filter: f, rows: rows}
	}
	const work, leastDraws, mostDraws, kept, recent = 1_000_000, 40, 400, 10, 12
	whole, particles := f.Span() <= mostCompared, min(max(2*f.Span(), 64), 256)
	if !whole {
		particles = 64
	}
	rows = draws.Thin(rows, min(max(work/particles/min(f.Span(), max(mostCompared, recent*len(f.Tracks))), leastDraws), mostDraws))
	now := &Present{filter: f, rows: rows, weights: make([]float64, len(rows)), arrivals: arrivals(f.Census, len(rows))}
	p := f.NewParticles(particles, rng)
	for _, t := range f.Tracks {
		from, last := 0, len(t.Time)-1
		if !whole { // the weights would be all noise, so only the last states are sought
			from = max(last-recent, 0)
		}
		k, beliefs := newKalman(f, t, rows, from, last), make([][]filter.Belief, len(rows))
		for d, row := range rows {
			p.Arrivals = now.arrivals[d]
			gap := k.particleGap(p, row, d)
			if whole {
				now.weights[d] += gap
			}
			for i := 0; i < kept && draws.Finite(gap); i++ {
				beliefs[d] = append(beliefs[d], p.Belief((2*i+1)*particles/(2*kept)))
			}
		}
		now.particles = append(now.particles, beliefs)
	}
	if !f.Stepwise { // the draws have been tilted already
		done := fitTilt(f, rows, now.weights)
		for d, row := range rows {
			if draws.Finite(now.weights[d]) {
				now.weights[d] = (now.weights[d] - done.at(row)) * scarcity
			}
		}
	}
	now.Rough = temper(now.weights)
	return now
}

// temper turns log weights into weights that sum to 1. If they are too uneven to
// stand for a posterior, it raises them to a power below 1, and reports that.
func temper(weights []float64) (rough bool) {
	const leastEven, shrink, leastPower = 0.15, 0.8, 1e-3
	logs, top := slices.Clone(weights), floats.Max(weights)
	for power := 1.0; power > leastPower && draws.Finite(top); power *= shrink {
		for d, v := range logs {
			weights[d] = math.Exp(power * (v - top))
		}
		floats.Scale(1/floats.Sum(weights), weights)
		if 1/floats.Dot(weights, weights) >= leastEven*float64(len(weights)) {
			return power < 1
		}
	}
	for d := range weights {
		weights[d] = 1 / float64(len(weights))
	}
	return true
}

// paths returns the starts of a site's futures, or nil if every draw overflows.
// A future has the same draw at every site.
func (p *Present) paths(site, count int) []filter.Path {
	t := p.filter.Tracks[site]
	bank := p.filter.Follow(t, p.rows)
	bank.AdvanceTo(len(t.Time) - 1)
	var able, paths []filter.Path
	var shares []float64 // of the futures, up to and with each able draw
	var particles [][]filter.Belief
	for d, row := range p.rows {
		last := bank.Belief(d)
		if last == nil {
			continue
		}
		able = append(able, filter.Path{Track: t, Row: row, Start: last, From: bank.Step})
		if p.weights != nil {
			able[len(able)-1].Arrivals = p.arrivals[d]
			shares, particles = append(shares, p.weights[d]), append(particles, p.particles[site][d])
		}
	}
	floats.CumSum(shares, shares)
	for future := 0; future < count && able != nil; future++ {
		d := future * len(able) / count
		if shares != nil {
			d, _ = slices.BinarySearch(shares, shares[len(shares)-1]*(float64(future)+0.5)/float64(count))
		}
		path := able[d]
		if path.Future = future; shares != nil && particles[d] != nil {
			path.Start = particles[d][future%len(particles[d])]
		}
		paths = append(paths, path)
	}
	return paths
}
