package sfpl

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
)

// digest is all that one free parameter's marginal needs from the draws.
type digest struct {
	Diagnostic
	// noise is the standard error of the CDF, where it is largest.
	noise float64
	// unreachable is the probability that lies too close to a wall for a float64.
	unreachable float64
	// weights holds the share of each run's conditionals in the marginal.
	weights []float64
	// cdf is that of the draws, at the knots.
	knots, cdf []float64
	// size is the number of independent draws that would be as noisy.
	size float64
}

// newDigest digests free parameter i, whose draws are given by chain. If their
// ESSBulk is below least, it stops at the diagnostics.
func newDigest(runs []*run, i int, bounds Interval, draws [][]float64, least float64, d *diagnoser) digest {
	g := digest{Diagnostic: d.diagnose(draws, least)}
	g.weights, g.noise = blend(runs, i, drawVariance/(g.CDFError*g.CDFError))
	g.CDFError = bandFactor * g.noise
	if g.ESSBulk < least || runs[0].Method != Adaptive {
		return g
	}
	if math.IsNaN(g.RHat) {
		d.rank(slices.Concat(draws...))
	}
	sorted := d.sorted
	g.unreachable = max(unreachable(sorted, bounds.Min, 1), unreachable(sorted, bounds.Max, -1))
	g.CDFError += g.unreachable

	span := Interval{sorted[0], sorted[len(sorted)-1]}
	if span.Min == span.Max {
		// One thin cell, but not so thin that its density overflows.
		g.knots = []float64{span.Min, max(math.Nextafter(span.Min, math.Inf(1)), span.Min+1/maxBound)}
		return g
	}
	distinct := d.distinct()
	span = padded(span, len(distinct), bounds)
	if floats.Sum(g.weights) > 0.5 {
		// Conditionals see further into the tails than draws do.
		margin := span.width() / 4
		span = Interval{bounds.clamp(span.Min - margin), bounds.clamp(span.Max + margin)}
	}
	g.knots = knotsAmong(distinct, span)
	g.cdf, g.size = empiricalCDF(sorted, g.knots), drawVariance/(g.noise*g.noise)
	if floats.Sum(g.weights) == 0 {
		// Draws that balance each other place the centre better than independent ones, but are as lumpy.
		g.size = min(g.size, float64(len(sorted)))
	}
	return g
}

// unreachable estimates the probability within one float64 of a wall, which no
// draw can show. The box lies on the given side of it. Under a power law, the
// masses between distances in a fixed ratio form a geometric series, so it sums
// that from the two nearest terms.
func unreachable(sorted []float64, wall, side float64) float64 {
	const ratio, leastDraws = 1024, 10
	gap := math.Abs(math.Nextafter(wall, math.Inf(int(side))) - wall)
	within := func(distance float64) float64 {
		if side > 0 {
			return float64(sort.SearchFloat64s(sorted, wall+distance))
		}
		return float64(len(sorted) - sort.SearchFloat64s(sorted, wall-distance))
	}
	near := within(ratio * gap)
	far := within(ratio*ratio*gap) - near
	if near < leastDraws || near+far == float64(len(sorted)) {
		return 0
	}
	shrinkage := min(near/far, 0.9)
	lost := near * shrinkage / (1 - shrinkage)
	return lost / (lost + float64(len(sorted)))
}

// blend weighs two estimates of free parameter i's CDF: the conditionals of
// each run, and the draws, whose effective size is given. It returns the
// runs' weights that give the least variance, and the standard error.
func blend(runs []*run, i int, size float64) (weights []float64, standardError float64) {
	if !(size >= 1) || math.IsInf(size, 1) {
		size = 1
	}
	weights = make([]float64, len(runs))
	var precision, count float64
	for k, r := range runs {
		sum := sumConditionals(r.Chains, i)
		weights[k] = sum.effectiveCount() / sum.variance()
		precision, count = precision+weights[k], count+sum.effectiveCount()
	}
	if precision == 0 {
		return weights, math.Sqrt(drawVariance / size)
	}
	// Both estimates share the error that comes from where the chains have
	// been. Each also has one of its own.
	shared := count / precision / size
	if runs[0].Method != Adaptive {
		return weights, math.Sqrt(shared)
	}
	ofDraws := drawVariance/size - shared
	share := ofDraws / (ofDraws + 1/precision)
	floats.Scale(share/precision, weights)
	return weights, math.Sqrt(shared + share/precision)
}

// marginal returns free parameter i's marginal under the adaptive method: the
// blend of its draws and its conditionals, smoothed as far as its noise allows.
func (g digest) marginal(runs []*run, i int, bounds Interval) Marginal {
	if g.cdf == nil {
		return newMarginal(bounds, g.knots, []float64{1})
	}
	floats.Scale(1-floats.Sum(g.weights), g.cdf)
	for k, r := range runs {
		if g.weights[k] > 0 {
			lines := newMarginal(bounds, r.Knots[i], monotoneMasses(cumulate(sumConditionals(r.Chains, i).Masses)))
			for j, x := range g.knots {
				g.cdf[j] += g.weights[k] * lines.CDF(x)
			}
		}
	}
	return newMarginal(bounds, g.knots, smooth(g.knots, g.cdf, g.size))
}

// averagedMarginal returns free parameter i's marginal as the paper does: the
// plain average of its conditionals.
func averagedMarginal(runs []*run, i int, bounds Interval) Marginal {
	var chains []*chain
	for _, r := range runs {
		chains = append(chains, r.Chains...)
	}
	sum := sumConditionals(chains, i)
	m := newMarginal(bounds, runs[0].Knots[i], sum.Masses)
	if len(sum.Series) > 0 {
		floats.Scale(1/float64(sum.Count), sum.Series)
		m.series = sum.Series
	}
	return m
}
