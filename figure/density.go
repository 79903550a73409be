package figure

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/figure/internal/ruler"
	"github.com/darwinlab/darwinlab/sfpl"
)

// Density draws a marginal's probability density, and sets the x axis to
// where its mass is. On a log x axis it is the density of ln x.
func Density(name string, m sfpl.Marginal) Layer {
	if m.Quantile(0) == m.Quantile(1) {
		return VLine(name, m.Quantile(0))
	}
	return Layer{name: name, sample: func(l *Layer, x, _ ruler.Scale) {
		// Even steps follow the tails, and quantiles resolve narrow peaks.
		l.x = ruler.SortedOn(x, apply(m.Quantile, ruler.Scale{}.Span(0, 1, 201)))
		if len(l.x) == 0 {
			return
		}
		ends := bulk(x, m.Quantile)
		l.focus = ends[:]
		l.x = ruler.SortedOn(x, slices.Concat(l.x, x.Span(l.x[0], l.x[len(l.x)-1], 200), x.Span(ends[0], ends[1], 300)))
		l.y = apply(func(v float64) float64 {
			if x.Log {
				return v * m.Prob(v)
			}
			return m.Prob(v)
		}, l.x)
	}}
}

// shaded returns a [Density] as the area under its curve.
func shaded(curve Layer) Layer {
	if curve.shape != line {
		return curve
	}
	under := curve
	under.shape = area
	under.sample = func(l *Layer, x, y ruler.Scale) {
		curve := curve
		if curve.sample != nil {
			curve.sample(&curve, x, y)
		}
		l.x, l.y, l.upper, l.focus = curve.x, make([]float64, len(curve.y)), curve.y, curve.focus
	}
	return under
}

// bulk returns the range that holds nearly all of a distribution, less any
// tail too thin to see, which would squeeze the rest into a spike.
func bulk(s ruler.Scale, quantile func(p float64) float64) [2]float64 {
	const thinnest = 1.0 / 150 // of the mean density between the quartiles
	width := func(p, q float64) float64 { return math.Abs(s.Forward(quantile(p)) - s.Forward(quantile(q))) }
	middle := width(0.25, 0.75)
	visible := func(p, q float64) bool { return middle == 0 || math.Abs(p-q)/width(p, q) >= thinnest*0.5/middle }
	tails := []float64{0.0005, 0.002, 0.005, 0.01, 0.02, 0.03, 0.045, 0.06, 0.08, 0.1}
	low, high := 0, 0
	for low < len(tails)-1 && !visible(tails[low], tails[low+1]) {
		low++
	}
	for high < len(tails)-1 && !visible(1-tails[high], 1-tails[high+1]) {
		high++
	}
	ends := [2]float64{quantile(tails[low]), quantile(1 - tails[high])}
	if !s.Holds(ends[0]) || !s.Holds(ends[1]) {
		ends[0], ends[1] = s.Extent(apply(quantile, ruler.Scale{}.Span(0, 1, 101)))
	}
	return ends
}

// bulkOf is bulk for some draws. With none it returns the range that Axes takes as automatic.
func bulkOf(s ruler.Scale, draws []float64) [2]float64 {
	sorted := slices.DeleteFunc(ruler.SortedOn(s, draws), overflowed)
	if len(sorted) == 0 {
		return [2]float64{}
	}
	return bulk(s, func(p float64) float64 { return quantile(sorted, p) })
}

// overflowed reports a draw that was cut to the largest float64. Such draws
// pile up on one value, which is no mode.
func overflowed(v float64) bool { return v == math.MaxFloat64 }

// spansDecades reports that a distribution is positive, and so skewed that it needs a log axis.
func spansDecades(quantile func(p float64) float64) bool {
	low, middle, high := quantile(0.01), quantile(0.5), quantile(0.99)
	return quantile(0.0005) > 0 && high > 100*low && high-middle > 15*(middle-low)
}

// smoothed returns the [Density] of some draws. On a log axis it smooths their
// logarithms, which are much the better behaved.
func smoothed(name string, draws []float64, s ruler.Scale) Layer {
	kept := slices.DeleteFunc(slices.Clone(draws), func(v float64) bool { return !s.Holds(v) || overflowed(v) })
	back := func(v float64) float64 { return v }
	if s.Log {
		kept, back = apply(math.Log, kept), s.Back
	}
	m, err := sfpl.NewMarginal(kept, sfpl.Interval{Min: math.Inf(-1), Max: math.Inf(1)})
	if err != nil { // no draw is left
		return Line(name, nil, nil)
	}
	l := Density(name, m)
	if l.sample != nil {
		l.sample(&l, ruler.Scale{}, ruler.Scale{})
		l.sample, l.y = nil, apply(blurred(m, len(kept)), l.x)
	}
	l.x, l.focus = apply(back, l.x), apply(back, l.focus)
	return l
}

// blurred returns the density of a marginal of n draws without the ripples of
// sampling, which readers take for modes. The blur is scaled to the highest
// peak, so as to keep spikes, and stops at the ends, so as to keep walls.
func blurred(m sfpl.Marginal, n int) func(float64) float64 {
	width := 0.45 * math.Pow(float64(n), -0.2) / m.Prob(m.Mode())
	low, high := m.Quantile(0), m.Quantile(1)
	return func(x float64) float64 {
		var sum, total float64
		for z := -3.0; z <= 3; z += 0.25 {
			if at := x + z*width; z == 0 || low <= at && at <= high {
				weight := math.Exp(-z * z / 2)
				sum, total = sum+weight*m.Prob(at), total+weight
			}
		}
		return sum / total
	}
}
