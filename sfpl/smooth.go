package sfpl

import (
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// empiricalCDF returns the share of the sorted draws up to each knot.
func empiricalCDF(sorted, knots []float64) []float64 {
	cdf := make([]float64, len(knots))
	for j := 1; j < len(knots); j++ {
		cdf[j] = float64(sort.Search(len(sorted), func(k int) bool { return sorted[k] > knots[j] })) / float64(len(sorted))
	}
	return cdf
}

// rankSize returns the effective size of draws whose CDF at the knots is cdf.
func rankSize(draws, knots, cdf []float64) float64 {
	// A stretch of the draws tells their correlation well enough.
	ranks, length := splitChains(nil, [][]float64{draws[:min(len(draws), 2000)]})
	if length < 4 {
		return float64(len(draws))
	}
	for i, x := range ranks {
		ranks[i] = cdf[cellOf(knots, x)]
	}
	share := effectiveSize(ranks, length) / float64(len(ranks))
	// Sorted draws seem to have no information at all, hence the floor.
	return float64(len(draws)) * min(max(share, 0.05), 1)
}

// monotoneMasses returns the cell masses of the monotone CDF that lies midway
// between the least one above cdf and the greatest one below it.
func monotoneMasses(cdf []float64) []float64 {
	n := len(cdf) - 1
	masses := make([]float64, n)
	high, low := 0.0, 1.0
	for j := range n {
		raised, lowered := min(max(high, cdf[j+1]), 1), max(min(low, cdf[n-1-j]), 0)
		masses[j] += (raised - high) / 2
		masses[n-1-j] += (low - lowered) / 2
		high, low = raised, lowered
	}
	return masses
}

// smooth returns cell masses for a CDF that is as noisy as that of size
// independent draws. It blurs as widely as it can while moving the CDF by
// much less than that noise, so a smooth density costs no accuracy.
func smooth(knots, cdf []float64, size float64) []float64 {
	// The true CDF has an Anderson–Darling statistic of 1, on average.
	const tolerance = 0.3
	masses := monotoneMasses(cdf)
	raw := cumulate(masses)
	for radius := 64; radius > 1; radius = radius * 3 / 4 {
		blurred := blur(knots, masses, radius)
		matchSpread(blurred, masses, knots, raw)
		var statistic float64
		for j, p := range cumulate(blurred)[1:len(masses)] {
			shift := p - raw[j+1]
			statistic += (blurred[j] + blurred[j+1]) / 2 * shift * shift / (p*(1-p) + 1/size)
		}
		if statistic*size <= tolerance {
			return blurred
		}
	}
	return masses
}

// blur starts from a flat density and multiplies it, a few times over, by the
// local ratio of the masses to its own. Each pass removes most of the bias of
// the one before, at peaks and at walls alike.
func blur(knots, masses []float64, radius int) []float64 {
	const passes = 3
	window := make([]float64, 2*radius+1)
	for k := range window {
		u := float64(k-radius) / float64(radius+1)
		parabola := 1 - u*u
		window[k] = parabola * parabola * parabola
	}
	n := len(masses)
	around := func(x []float64, j int) float64 {
		first, end := max(j-radius, 0), min(j+radius+1, n)
		return floats.Dot(x[first:end], window[first-j+radius:end-j+radius])
	}
	wanted, next := make([]float64, n), make([]float64, n)
	current := floats.SubTo(make([]float64, n), knots[1:], knots[:n])
	for j := range wanted {
		wanted[j] = around(masses, j)
	}
	for range passes {
		for j := range next {
			next[j] = 0
			if current[j] > 0 {
				next[j] = current[j] / around(current, j) * wanted[j]
			}
		}
		current, next = next, current
	}
	floats.Scale(1/floats.Sum(current), current)
	return current
}

// matchSpread tilts blurred masses back to the spread of the raw ones, whose
// CDF is given, since blurring fattens thin tails.
func matchSpread(blurred, raw, knots, cdf []float64) {
	quantile := func(p float64) float64 { return knots[cellOf(cdf, p)] }
	median, width := quantile(0.5), quantile(0.75)-quantile(0.25)
	squares := make([]float64, len(raw))
	for j := range squares {
		// The cap leaves heavy tails alone.
		u := ((knots[j]+knots[j+1])/2 - median) / width
		squares[j] = min(u*u, 9)
	}
	mean, variance := stat.PopMeanVariance(squares, blurred)
	if tilt := (stat.Mean(squares, raw) - mean) / variance; math.Abs(tilt) < 1 {
		for j, s := range squares {
			blurred[j] *= math.Exp(tilt * s)
		}
		floats.Scale(1/floats.Sum(blurred), blurred)
	}
}
