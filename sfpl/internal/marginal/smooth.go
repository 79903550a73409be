// Package marginal turns draws and conditionals into the masses of a smooth density.
package marginal

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/diagnostics"
	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/order"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
)

// EmpiricalCDF returns the share of the sorted draws up to each knot.
func EmpiricalCDF(sorted, knots []float64) []float64 {
	cdf := make([]float64, len(knots))
	// The knots rise, and lie about evenly among the draws.
	stride, below := len(sorted)/len(knots)/4+1, 0
	for j := 1; j < len(knots); j++ {
		for below+stride <= len(sorted) && sorted[below+stride-1] <= knots[j] {
			below += stride
		}
		for below < len(sorted) && sorted[below] <= knots[j] {
			below++
		}
		cdf[j] = float64(below) / float64(len(sorted))
	}
	return cdf
}

// RankSize returns the effective size of draws whose CDF at the knots is cdf.
func RankSize(draws, knots, cdf []float64) float64 {
	// A stretch of the draws tells their correlation well enough.
	ranks, length := diagnostics.SplitChains(nil, [][]float64{draws[:min(len(draws), 2000)]})
	if length < 4 {
		return float64(len(draws))
	}
	for i, x := range ranks {
		ranks[i] = cdf[numeric.CellOf(knots, x)]
	}
	share := diagnostics.EffectiveSize(ranks, length) / float64(len(ranks))
	// Sorted draws seem to have no information at all, hence the floor.
	return float64(len(draws)) * min(max(share, 0.05), 1)
}

// MonotoneMasses returns the cell masses of the monotone CDF that lies midway
// between the least one above cdf and the greatest one below it.
func MonotoneMasses(cdf []float64) []float64 {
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

// Smooth returns cell masses for a CDF that is as noisy as that of size
// independent draws. It blurs as widely as it can while moving the CDF by
// much less than that noise, so a smooth density costs no accuracy.
func Smooth(knots, cdf []float64, size float64) []float64 {
	// On average the true CDF has an Anderson–Darling statistic of 1, and a normal
	// that is fitted to normal draws has about this.
	const tolerance = 0.4
	masses := MonotoneMasses(cdf)
	raw := numeric.Cumulate(masses)
	b := spareBlurrers.Get().(*blurrer)
	defer spareBlurrers.Put(b)
	bellShaped := b.prepare(knots, masses, raw)
	fits := func(blurred []float64) bool {
		var statistic, p float64
		for j, mass := range blurred[:len(masses)-1] {
			p += mass
			shift := p - raw[j+1]
			statistic += (mass + blurred[j+1]) / 2 * shift * shift / (p*(1-p) + 1/size)
		}
		return statistic*size <= tolerance
	}
	// A density that is near a bell allows a far wider blur from that start.
	for radius := widestBlur; bellShaped && radius >= widestBlur/4; radius = radius * 2 / 3 {
		if blurred := b.blur(b.bell, radius); fits(blurred) {
			return slices.Clone(blurred)
		}
	}
	for radius := widestBlur; radius > 1; radius = radius * 3 / 4 {
		if blurred := b.blur(b.flat, radius); fits(blurred) {
			return slices.Clone(blurred)
		}
	}
	return masses
}

// widestBlur is the greatest radius of a blur, in cells.
const widestBlur = 64

// blurrer blurs a set of masses by one radius after another, in the same memory.
type blurrer struct {
	masses []float64
	// flat and bell are the masses of two densities to start from.
	flat, bell []float64
	// squares holds each cell's squared distance from the median, in interquartile ranges.
	squares               []float64
	wanted, current, work []float64
	// padded has room for the cells between two margins of zeros. Each of
	// shifted is a view of it that starts one place later than the last.
	padded  []float64
	shifted [2*widestBlur + 1][]float64
	window  [2*widestBlur + 1]float64
}

var spareBlurrers = sync.Pool{New: func() any { return new(blurrer) }}

// prepare sets the masses to blur, whose CDF at the knots is given. It reports
// whether their quartiles are about the bell's.
func (b *blurrer) prepare(knots, masses, cdf []float64) (bellShaped bool) {
	n := len(masses)
	for _, row := range []*[]float64{&b.flat, &b.bell, &b.squares, &b.wanted, &b.current, &b.work} {
		*row = order.Resized(*row, n)
	}
	b.masses, b.padded = masses, order.Resized(b.padded, n+2*widestBlur)
	clear(b.padded)
	for k := range b.shifted {
		b.shifted[k] = b.padded[k:][:n]
	}
	floats.SubTo(b.flat, knots[1:], knots[:n])

	quantile := func(p float64) float64 { return knots[numeric.CellOf(cdf, p)] }
	median, width := quantile(0.5), quantile(0.75)-quantile(0.25)
	// The bell is the shifted lognormal x = median + scale·(exp(g·z) − 1)/g that has
	// the masses' quantiles at z = ±1.645. Its tails are flat from z = ±4.
	const far, furthest = 1.645, 4
	below, above := median-quantile(0.05), quantile(0.95)-median
	g := cmp.Or(math.Log(above/below)/far, 1e-6)
	scale := g * above / math.Expm1(g*far)
	for j := range n {
		distance := (knots[j]+knots[j+1])/2 - median
		// The cap leaves heavy tails alone.
		b.squares[j], b.bell[j] = min(distance/width*distance/width, 9), max(1+g*distance/scale, 0)
	}
	kernel.Log(b.bell, b.bell)
	for j, gz := range b.bell {
		z := min(max(gz/g, -furthest), furthest)
		b.bell[j] = -z*z/2 - g*z
	}
	kernel.Exp(b.bell, b.bell)
	floats.Mul(b.bell, b.flat)
	const quartile, slack = 0.674, 0.15
	return math.Abs(width/(2*scale*math.Sinh(g*quartile)/g)-1) < slack
}

// blur multiplies a start, a few times over, by the local ratio of the masses to
// its own. Each pass removes most of the bias of the one before, at peaks and at
// walls alike.
func (b *blurrer) blur(start []float64, radius int) []float64 {
	const passes = 3
	window := b.window[:2*radius+1]
	for k := range window {
		u := float64(k-radius) / float64(radius+1)
		parabola := 1 - u*u
		window[k] = parabola * parabola * parabola
	}
	convolve := func(dst, x []float64) {
		copy(b.shifted[widestBlur], x)
		kernel.Affine(dst, 0, window, b.shifted[widestBlur-radius:])
	}
	convolve(b.wanted, b.masses)
	copy(b.current, start)
	for range passes {
		convolve(b.work, b.current)
		for j, mass := range b.current {
			if mass > 0 {
				b.current[j] = mass / b.work[j] * b.wanted[j]
			}
		}
	}
	floats.Scale(1/floats.Sum(b.current), b.current)
	b.matchSpread(b.current)
	return b.current
}

// matchSpread tilts blurred masses back to the spread of the raw ones, since
// blurring fattens thin tails.
func (b *blurrer) matchSpread(blurred []float64) {
	mean, variance := stat.PopMeanVariance(b.squares, blurred)
	if tilt := (stat.Mean(b.squares, b.masses) - mean) / variance; math.Abs(tilt) < 1 {
		kernel.Exp(b.work, floats.ScaleTo(b.work, tilt, b.squares))
		floats.Mul(blurred, b.work)
		floats.Scale(1/floats.Sum(blurred), blurred)
	}
}
