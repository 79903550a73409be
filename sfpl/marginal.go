package sfpl

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/darwinlab/darwinlab/internal/order"
	"github.com/darwinlab/darwinlab/sfpl/internal/marginal"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
)

// Marginal is the distribution of one parameter. Its CDF is a monotone cubic
// spline, so its density is continuous and never negative. A fixed parameter
// has all its mass at one point. The zero Marginal is fixed at 0.
type Marginal struct {
	bounds  Interval
	knots   []float64 // nil for a point mass at bounds.Min
	cdf     []float64 // at the knots
	density []float64 // at the knots
	series  []float64 // the averaged coefficients, under Collocation
}

// NewMarginal returns the smooth distribution of some draws, such as those of
// a function of the parameters. The bounds may be infinite. The draws may be
// correlated if they are in the order in which they were made.
func NewMarginal(draws []float64, bounds Interval) (Marginal, error) {
	if len(draws) == 0 {
		return Marginal{}, errors.New("sfpl: no draws to make a marginal from")
	}
	for i, x := range draws {
		if !numeric.IsFinite(x) || !bounds.Contains(x) {
			return Marginal{}, fmt.Errorf("sfpl: draw %d is %g: give finite draws within the bounds, [%g, %g]", i, x, bounds.Min, bounds.Max)
		}
	}
	sorted := slices.Clone(draws)
	order.Sort(sorted)
	span := Interval{Min: sorted[0], Max: sorted[len(sorted)-1]}
	if span.Width() < marginal.Thinnest {
		return Marginal{bounds: Interval{Min: span.Min, Max: span.Min}}, nil
	}
	knots := marginal.PlaceKnots(sorted, marginal.Padded(span, len(sorted), bounds))
	cdf := marginal.EmpiricalCDF(sorted, knots)
	return newMarginal(bounds, knots, marginal.Smooth(knots, cdf, marginal.RankSize(draws, knots, cdf))), nil
}

// newMarginal interpolates the masses of the cells between knots.
func newMarginal(bounds Interval, knots, masses []float64) Marginal {
	first, end := occupied(masses)
	knots, masses = knots[first:end+1], masses[first:end]
	n := len(masses)
	m := Marginal{bounds: bounds, knots: slices.Clone(knots), cdf: numeric.Cumulate(masses), density: make([]float64, n+1)}
	level := func(j int) float64 { return (m.cdf[j+1] - m.cdf[j]) / (knots[j+1] - knots[j]) }
	for i := range m.density {
		// Three times the level of a cell that touches the knot is the most
		// that keeps the cubic monotone.
		limit := 3 * min(level(max(i-1, 0)), level(min(i, n-1)))
		if slope := slopeAt(knots, m.cdf, i); slope > 0 {
			m.density[i] = min(slope, limit)
		}
	}
	return m
}

// slopeAt differentiates, at x[i], the quartic through the nearest points.
func slopeAt(x, y []float64, i int) float64 {
	first := max(min(i-2, len(x)-5), 0)
	end := min(first+5, len(x))
	var slope float64
	for j := first; j < end; j++ {
		if j == i {
			continue
		}
		term := (y[j] - y[i]) / (x[j] - x[i])
		for k := first; k < end; k++ {
			if k != i && k != j {
				term *= (x[i] - x[k]) / (x[j] - x[k])
			}
		}
		slope += term
	}
	return slope
}

// occupied returns the range of cells from the first to the last with mass.
func occupied(masses []float64) (first, end int) {
	end = len(masses)
	for first < end-1 && masses[first] <= 0 {
		first++
	}
	for end > first+1 && masses[end-1] <= 0 {
		end--
	}
	return first, end
}

// piece is the CDF on one cell: base + a·u + b·u² + c·u³ at x = left + width·u.
type piece struct{ left, width, base, a, b, c float64 }

func (m Marginal) piece(j int) piece {
	width, mass := m.knots[j+1]-m.knots[j], m.cdf[j+1]-m.cdf[j]
	d0, d1 := m.density[j]*width, m.density[j+1]*width
	return piece{m.knots[j], width, m.cdf[j], d0, 3*mass - 2*d0 - d1, d0 + d1 - 2*mass}
}

func (p piece) cdf(u float64) float64 { return p.base + u*(p.a+u*(p.b+u*p.c)) }

func (p piece) density(u float64) float64 { return max(p.a+u*(2*p.b+3*u*p.c), 0) / p.width }

// Bounds returns the interval that the parameter was confined to.
func (m Marginal) Bounds() Interval { return m.bounds }

// String returns the median and the interval that holds 90% of the probability.
func (m Marginal) String() string {
	return fmt.Sprintf("%.6g (90%%: %.6g to %.6g)", m.Quantile(0.5), m.Quantile(0.05), m.Quantile(0.95))
}

// CDF returns the probability of a value of at most x.
func (m Marginal) CDF(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case x >= m.Quantile(1):
		return 1
	case x <= m.Quantile(0):
		return 0
	}
	j := numeric.CellOf(m.knots, x)
	p := m.piece(j)
	return min(max(p.cdf((x-p.left)/p.width), m.cdf[j]), m.cdf[j+1])
}

// Prob returns the density at x. For a fixed parameter it is +Inf at its value.
func (m Marginal) Prob(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case x < m.Quantile(0) || x > m.Quantile(1):
		return 0
	case m.knots == nil:
		return math.Inf(1)
	}
	p := m.piece(numeric.CellOf(m.knots, x))
	return p.density((x - p.left) / p.width)
}

// Quantile returns the value below which the probability is p, or NaN if p
// is not in [0, 1].
func (m Marginal) Quantile(p float64) float64 {
	switch {
	case !(0 <= p && p <= 1):
		return math.NaN()
	case m.knots == nil:
		return m.bounds.Min
	case p == 0:
		return m.knots[0]
	case p == 1:
		return m.knots[len(m.knots)-1]
	}
	c := m.piece(numeric.CellOf(m.cdf, p))
	const steps = 1 << 30
	k := sort.Search(steps, func(k int) bool { return c.cdf(float64(k)/steps) >= p })
	return m.bounds.Clamp(c.left + c.width*float64(k)/steps)
}

// Mean returns the mean.
func (m Marginal) Mean() float64 {
	median := m.Quantile(0.5)
	return median + m.expect(func(x float64) float64 { return x - median })
}

// StdDev returns the standard deviation.
func (m Marginal) StdDev() float64 {
	mean := m.Mean()
	return math.Sqrt(m.expect(func(x float64) float64 { return (x - mean) * (x - mean) }))
}

// expect integrates f against the density by three-point Gauss–Legendre on
// each cell, which is exact if f is a cubic.
func (m Marginal) expect(f func(float64) float64) float64 {
	offset := math.Sqrt(0.15)
	var sum float64
	for j := range len(m.knots) - 1 {
		p := m.piece(j)
		at := func(u float64) float64 { return f(p.left+p.width*u) * (p.density(u) * p.width) }
		sum += (5*at(0.5-offset) + 8*at(0.5) + 5*at(0.5+offset)) / 18
	}
	return sum
}

// Mode returns the value at which the density is highest.
func (m Marginal) Mode() float64 {
	mode, highest := m.bounds.Min, 0.0
	for j := range len(m.knots) - 1 {
		p := m.piece(j)
		for _, u := range [...]float64{0, 1, -p.b / (3 * p.c)} {
			if 0 <= u && u <= 1 && p.density(u) > highest {
				mode, highest = m.bounds.Clamp(p.left+p.width*u), p.density(u)
			}
		}
	}
	return mode
}
