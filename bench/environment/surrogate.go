package main

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// This file is the default model of one population's counts in plain Go, with normal
// noise for chance births and sightings. It takes its priors as a value, which Fit does not.

// The coordinates of the model, as darwinfit/internal/prior defines them.
const (
	noise      = iota // ln of the total sd, in typical changes
	errorShare        // ln of the observation sd over the process sd
	rate              // ln R
	shape             // logit of theta
	meanGrowth        // in sds of the long-run noise
	habitat           // the trend of the capacity, in typical changes, before a fall is widened and a rise cut
	drift             // ln of its lasting sd, in typical changes
	damping           // its logit
	turmoil           // ln of the future's shocks over the past's
	coordinates
)

type point [coordinates]float64

// priors gives each coordinate a centre and a width, which may lean on how noisy the series is.
type priors struct{ centre, lean, logWidth, widthLean point }

// at returns the centres and the widths for a series with the given typical change.
func (p *priors) at(change float64) (centre, width point) {
	noisiness := min(max(math.Log(change/0.3), -1.5), 1.5)
	for j := range centre {
		centre[j], width[j] = p.centre[j]+p.lean[j]*noisiness, math.Exp(p.logWidth[j]+p.widthLean[j]*noisiness)
	}
	return centre, width
}

// surrogate is a trial in standard units.
type surrogate struct {
	trial
	logs                         []float64
	centre, logSpread, timeSlope float64
	// births and sightings are the shares of Poisson's variance that whole counts have, and poisson is that variance.
	births, sightings float64
	poisson           []float64
}

func newSurrogate(t trial) *surrogate {
	s := &surrogate{trial: t, centre: floats.LogSumExp(t.past) - math.Log(float64(len(t.past)))}
	var densities, times []float64
	for k, y := range t.past {
		s.logs, densities, times = append(s.logs, y-s.centre), append(densities, math.Exp(y-s.centre)), append(times, float64(k))
	}
	var changes, bends float64
	for k, x := range densities {
		if s.poisson = append(s.poisson, 1/(math.Exp(t.past[k])+0.5)); k >= 2 {
			a, b := densities[k-1], densities[k-2]
			changes, bends = changes+2*(x-a)*(x-a)/(x+a), bends+1.5*(x-2*a+b)*(x-2*a+b)/(x+a+b)
		}
	}
	if dispersion := min(changes, bends) * math.Exp(s.centre) / float64(len(densities)-2); t.whole {
		s.births, s.sightings = min(dispersion/2, 1), min(max((dispersion-1)/2, 0), 1)
	}
	s.logSpread = math.Log1p(stat.Variance(densities, nil))
	_, s.timeSlope = stat.LinearRegression(times, s.logs, nil, false)
	return s
}

// world holds the parameters, and the Kalman filter's belief about ln density and the drift.
type world struct {
	logB0, logC0, theta, trend, process, observation, drift, keep float64
	x, d, xx, xd, dd                                              float64
}

func logistic(v float64) float64 { return 1 / (1 + math.Exp(-v)) }

// filter returns the world at a point after the last count, and its log-likelihood.
func (s *surrogate) filter(u *point) (w world, logLikelihood float64) {
	n, change := float64(len(s.logs)), s.change
	total, ratio, r := math.Exp(2*u[noise])*change*change, math.Exp(2*u[errorShare]), math.Exp(u[rate])
	r /= math.Sqrt(1 + r*r/9)
	w = world{theta: logistic(u[shape]), trend: u[habitat] * change * (1.5 - logistic(u[habitat]/0.1)), keep: 1 - logistic(u[damping]),
		process: total/(1+ratio) + 1e-4*change*change, observation: total * ratio / (1 + ratio)}
	w.dd = math.Exp(2*u[drift]) * change * change
	w.drift = w.dd * (1 - w.keep*w.keep)
	w.logC0 = math.Log(r/w.theta) - w.theta*w.trend*(w.trend/2-s.timeSlope)*n*n/12
	w.logB0 = r/w.theta*math.Exp(s.logSpread*w.theta*(w.theta-1)/2) + w.trend +
		u[meanGrowth]*math.Sqrt(w.process+min(r*r, 1)*w.observation+0.1*change*change)
	w.x, w.xx = s.logs[0], w.observation+s.sightings*s.poisson[0]
	determinant := 1.0
	for k, y := range s.logs[1:] {
		load := w.load(w.x, float64(k)-(n-1)/2)
		slope := 1 - w.theta*load
		w.x, w.d = w.x+w.logB0+w.d-load*(1+w.theta*w.theta*w.xx/2), w.keep*w.d
		w.xx, w.xd, w.dd = slope*slope*w.xx+2*slope*w.xd+w.dd+w.process+s.births*s.poisson[k+1], w.keep*(slope*w.xd+w.dd), w.keep*w.keep*w.dd+w.drift
		blur := w.observation + s.sightings*s.poisson[k+1]
		precision, miss := 1/(w.xx+blur), y-w.x
		w.x, w.d = w.x+w.xx*precision*miss, w.d+w.xd*precision*miss
		w.xx, w.xd, w.dd = w.xx*blur*precision, w.xd*blur*precision, w.dd-w.xd*w.xd*precision
		logLikelihood, determinant = logLikelihood-miss*miss*precision/2, determinant*precision*change*change
	}
	return w, logLikelihood + math.Log(determinant)/2
}

func (w *world) load(x, time float64) float64 { return math.Exp(w.logC0 + w.theta*(x-w.trend*time)) }

// outcome is one year's ln count in one future.
type outcome struct {
	value  float64
	future int
}

// futures holds draws from the posterior, each with one future.
type futures struct {
	trial
	points []point
	// densities are those of the prior that they were drawn under.
	densities []float64
	years     [horizon][]outcome // each in order
	lowest    []float64          // the least ln count of each future
}

// forecast samples the posterior by preconditioned Crank–Nicolson steps (Cotter and others 2013).
func (s *surrogate) forecast(p *priors, years int, rng *rand.Rand) *futures {
	const count, thinning, warmUp, fading = 1600, 4, 80, 0.04
	f := &futures{trial: s.trial}
	centre, width := p.at(s.change)
	decode := func(scores point) (u point) {
		for j, z := range scores {
			u[j] = centre[j] + width[j]*z*(1+0.05*z*z)
		}
		return u
	}
	var scores point
	u := decode(scores)
	w, level := s.filter(&u)
	for i := -warmUp; i < count; i++ {
		for range thinning {
			next := scores
			for range 3 {
				j, step := rng.IntN(turmoil), rng.Float64()
				if j == noise {
					step /= 2
				}
				next[j] = math.Sqrt(1-step*step)*next[j] + step*rng.NormFloat64()
			}
			u = decode(next)
			if other, value := s.filter(&u); value > level-rng.ExpFloat64() && !math.IsInf(value, 1) {
				scores, w, level = next, other, value
			}
		}
		if i < 0 {
			continue
		}
		scores[turmoil] = rng.NormFloat64()
		u = decode(scores)
		f.points, f.densities = append(f.points, u), append(f.densities, density(&u, &centre, &width))
		first, scale := rng.NormFloat64()/math.Sqrt(w.xx), math.Exp(u[turmoil])
		x, d := w.x+w.xx*first, w.d+w.xd*first+math.Sqrt(max(w.dd-w.xd*w.xd/w.xx, 0))*rng.NormFloat64()
		lowest := math.Inf(1)
		for k := range years {
			time := float64(len(s.logs)-1)/2 + math.Tanh(fading*float64(k))/fading
			x += w.logB0 + d - w.load(x, time)
			poisson := 1 / (1 + math.Exp(s.centre+x))
			x = max(x-s.births*poisson/2+math.Sqrt(scale*scale*w.process+s.births*poisson)*rng.NormFloat64(), -100)
			d = w.keep*d + scale*math.Sqrt(w.drift)*rng.NormFloat64()
			seen := s.centre + x + math.Sqrt(w.observation+s.sightings*poisson)*rng.NormFloat64()
			if s.whole {
				seen = math.Log(max(math.Round(math.Exp(seen)), 0.5))
			}
			if lowest = min(lowest, seen); k < horizon {
				f.years[k] = append(f.years[k], outcome{seen, i})
			}
		}
		f.lowest = append(f.lowest, lowest)
	}
	for _, year := range f.years {
		slices.SortFunc(year, func(a, b outcome) int { return cmp.Compare(a.value, b.value) })
	}
	return f
}

// density is in proportion to Student's t with seven degrees of freedom in each
// coordinate, which is close to the stretched normal of the priors.
func density(u, centre, width *point) float64 {
	above, below := 1.0, 1.0
	for j := range u {
		scale, gap := 7*width[j]*width[j], u[j]-centre[j]
		above, below = above*scale, below*(scale+gap*gap)
	}
	above /= below
	return above * above * above * above
}

// weights returns the importance weights of the futures under other priors.
func (f *futures) weights(p *priors) []float64 {
	centre, width := p.at(f.change)
	weights := make([]float64, len(f.points))
	for i := range weights {
		weights[i] = density(&f.points[i], &centre, &width) / f.densities[i]
	}
	return weights
}

// risk returns the chance of a count below a level.
func (f *futures) risk(p *priors, level float64) float64 {
	below, limit := make([]float64, len(f.lowest)), math.Log(level)
	for i, lowest := range f.lowest {
		below[i] = one(lowest < limit)
	}
	return stat.Mean(below, f.weights(p))
}

// under returns the forecast's skill.
func (f *futures) under(p *priors) skill {
	weights := f.weights(p)
	tail := 0.05 * floats.Sum(weights)
	return f.judge(func(year int) (lower, upper float64) {
		sorted := f.years[year]
		for i, mass := 0, 0.0; mass < tail; i++ {
			lower, mass = sorted[i].value, mass+weights[sorted[i].future]
		}
		for i, mass := len(sorted)-1, 0.0; mass < tail; i-- {
			upper, mass = sorted[i].value, mass+weights[sorted[i].future]
		}
		return lower, upper
	})
}
