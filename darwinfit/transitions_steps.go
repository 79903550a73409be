package darwinfit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// The first two elements of a point of a stepsProblem.
const (
	atGrowth = iota
	atLoad
)

// stepsProblem is the least-squares problem of one-step predictions from
// measured states. With t = Θ − centre − shift it predicts
//
//	z = load·exp(y − pivot₀ − κ·(Θ − pivot))      (no κ under relative competition)
//	Δy = growth + Σᵢ (slopeᵢ·tᵢ − dᵢ·tᵢ²/2) − z
//	ΔΘ = Σ·(slope − d∘t + κ·z)
//
// These coordinates stay regular where 1/w² = d or c0 passes through zero, as
// noisy estimates do. A free optimum is held as a slope, or as a shift where a
// fixed b0 or w ties it to the height of the fitness peak.
type stepsProblem struct {
	from, to [][]float64 // by transition and component; to may have NaNs
	traits   int
	relief   float64 // 1 if the traits change z, else 0

	centre, spread []float64 // of each trait
	pivot          []float64 // of each component

	// The indices at which each kind of element starts, and their count.
	d, slope, shift, kappa, sigma, size int

	// For each equation: its transitions, the noise of its residuals, the part
	// of that which rounding accounts for, and the noise if fixed, or else NaN.
	counts, noise, rounding, knownNoise []float64
	// equations counts those in use: 1 fits the density alone.
	equations int
	// usedUp is each equation's share of the free parameters.
	usedUp float64
}

func newStepsProblem(st *study) *stepsProblem {
	n := st.traits
	p := &stepsProblem{
		traits: n, equations: n + 1,
		d: 2, slope: 2 + n, shift: 2 + 2*n, kappa: 2 + 3*n, sigma: 2 + 4*n, size: 2 + 4*n + n*(n+1)/2,
		counts: make([]float64, n+1), noise: make([]float64, n+1), rounding: make([]float64, n+1),
		knownNoise: slices.Repeat([]float64{math.NaN()}, n+1),
	}
	if st.options.Competition == FixedCompetition {
		p.relief = 1
	}
	for _, population := range st.populations {
		for k, to := range population.values[1:] {
			if from := population.values[k]; allFinite(from...) {
				p.from, p.to = append(p.from, from), append(p.to, to)
			}
		}
	}
	for c := range n + 1 {
		for k, to := range p.to {
			if !math.IsNaN(to[c]) {
				p.counts[c]++
				p.rounding[c] = math.Hypot(p.rounding[c], math.Hypot(to[c], p.from[k][c]))
			}
		}
		p.rounding[c] *= roundingNoise / math.Sqrt(p.counts[c])
		if c == 0 {
			p.rounding[c] += roundingNoise // ln x is no finer than x
		}
		if sd, ok := st.fixedAt(st.layout.process + c); ok {
			p.knownNoise[c] = sd
		}
	}
	return p
}

// locate sets the centres and the pivot. The pivot lies among the densest
// states, since those say most about z.
func (p *stepsProblem) locate() {
	column := func(c int) []float64 {
		values := make([]float64, len(p.from))
		for k, from := range p.from {
			values[k] = from[c]
		}
		return values
	}
	weights := column(0)
	densest := slices.Max(weights)
	for k, y := range weights {
		weights[k] = math.Exp(y - densest)
	}
	p.pivot = []float64{stat.Mean(column(0), weights)}
	for i := range p.traits {
		mean, sd := stat.MeanStdDev(column(i+1), nil)
		p.centre, p.spread = append(p.centre, mean), append(p.spread, sd)
		p.pivot = append(p.pivot, stat.Mean(column(i+1), weights))
	}
}

// pair returns the index of Σ's element for traits i and j.
func (p *stepsProblem) pair(i, j int) int {
	i, j = max(i, j), min(i, j)
	return p.sigma + i*(i+1)/2 + j
}

// stepTerms holds the parts of one prediction.
type stepTerms struct {
	t, g     []float64 // by trait
	change   []float64 // by component
	shape, z float64   // z = load·shape
}

func (p *stepsProblem) newTerms() *stepTerms {
	n := p.traits
	return &stepTerms{t: make([]float64, n), g: make([]float64, n), change: make([]float64, n+1)}
}

func (p *stepsProblem) predict(s *stepTerms, x, from []float64) {
	exponent := from[0] - p.pivot[0]
	for i, theta := range from[1:] {
		exponent -= p.relief * x[p.kappa+i] * (theta - p.pivot[i+1])
	}
	s.shape = math.Exp(exponent)
	s.z = x[atLoad] * s.shape
	s.change[0] = x[atGrowth] - s.z
	for i, theta := range from[1:] {
		t := theta - p.centre[i] - x[p.shift+i]
		s.change[0] += t * (x[p.slope+i] - x[p.d+i]*t/2)
		s.t[i], s.g[i] = t, x[p.slope+i]-x[p.d+i]*t+x[p.kappa+i]*s.z
	}
	for i := range p.equations - 1 {
		s.change[i+1] = 0
		for j, g := range s.g {
			s.change[i+1] += x[p.pair(i, j)] * g
		}
	}
}

// differentiate stores in gradient that of the prediction of component c.
func (p *stepsProblem) differentiate(gradient []float64, s *stepTerms, x, from []float64, c int) {
	clear(gradient)
	perLoad := -1.0 // the derivative with respect to z
	if c == 0 {
		gradient[atGrowth] = 1
		for i, t := range s.t {
			gradient[p.d+i], gradient[p.slope+i], gradient[p.shift+i] = -t*t/2, t, x[p.d+i]*t-x[p.slope+i]
		}
	} else {
		perLoad = 0
		for j, t := range s.t {
			sigma := x[p.pair(c-1, j)]
			gradient[p.d+j], gradient[p.slope+j], gradient[p.shift+j] = -sigma*t, sigma, sigma*x[p.d+j]
			gradient[p.kappa+j], gradient[p.pair(c-1, j)] = sigma*s.z, s.g[j]
			perLoad += sigma * x[p.kappa+j]
		}
	}
	gradient[atLoad] = perLoad * s.shape
	for i, theta := range from[1:] {
		gradient[p.kappa+i] -= p.relief * perLoad * s.z * (theta - p.pivot[i+1])
	}
}

// eachResidual calls visit with every residual at x, in the data's units.
func (p *stepsProblem) eachResidual(x []float64, visit func(k, c int, residual float64, s *stepTerms)) {
	s := p.newTerms()
	for k, from := range p.from {
		p.predict(s, x, from)
		for c, to := range p.to[k][:p.equations] {
			if !math.IsNaN(to) {
				visit(k, c, to-from[c]-s.change[c], s)
			}
		}
	}
}

func (p *stepsProblem) squares(x []float64) []float64 {
	sums := make([]float64, p.equations)
	p.eachResidual(x, func(_, c int, residual float64, _ *stepTerms) { sums[c] += residual * residual })
	return sums
}

// reweigh sets each equation's noise to its estimate at x, and returns minus
// the log-likelihood.
func (p *stepsProblem) reweigh(x []float64) float64 {
	cost := 0.0
	for c, sum := range p.squares(x) {
		sd := p.knownNoise[c]
		if math.IsNaN(sd) {
			sd = math.Sqrt(sum / p.spare(c))
		}
		p.noise[c] = max(sd, p.rounding[c])
		cost += p.spare(c)*math.Log(p.noise[c]) + sum/(2*p.noise[c]*p.noise[c])
	}
	return cost
}

// spare returns equation c's degrees of freedom.
func (p *stepsProblem) spare(c int) float64 { return p.counts[c] - p.usedUp }

// Linearise implements leastsq.Problem.
func (p *stepsProblem) Linearise(x []float64, add func(float64, []float64)) {
	p.reweigh(x)
	gradient := make([]float64, p.size)
	p.eachResidual(x, func(k, c int, residual float64, s *stepTerms) {
		p.differentiate(gradient, s, x, p.from[k], c)
		floats.Scale(1/p.noise[c], gradient)
		add(residual/p.noise[c], gradient)
	})
}

// SumSquares implements leastsq.Problem.
func (p *stepsProblem) SumSquares(x []float64) float64 {
	total := 0.0
	p.eachResidual(x, func(_, c int, residual float64, _ *stepTerms) {
		score := residual / p.noise[c]
		total += score * score
	})
	return total
}
