package figure

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/sfpl"
)

// Density draws a marginal's probability density, and sets the x axis to
// where its mass is. On a log x axis it is the density of ln x.
func Density(name string, m sfpl.Marginal) Layer {
	if m.Quantile(0) == m.Quantile(1) {
		return VLine(name, m.Quantile(0))
	}
	return Layer{name: name, sample: func(l *Layer, x, _ scale) {
		// Even steps follow the tails, and quantiles resolve narrow peaks.
		l.x = sortedOn(x, apply(m.Quantile, scale{}.span(0, 1, 201)))
		if len(l.x) == 0 {
			return
		}
		ends := bulk(x, m.Quantile)
		l.focus = ends[:]
		l.x = sortedOn(x, slices.Concat(l.x, x.span(l.x[0], l.x[len(l.x)-1], 200), x.span(ends[0], ends[1], 300)))
		l.y = apply(func(v float64) float64 {
			if x.log {
				return v * m.Prob(v)
			}
			return m.Prob(v)
		}, l.x)
	}}
}

// shaded returns a [Density] as the area under its curve.
func shaded(curve Layer) Layer {
	sample := curve.sample
	if sample == nil {
		return curve
	}
	curve.shape = area
	curve.sample = func(l *Layer, x, y scale) {
		sample(l, x, y)
		l.y, l.upper = make([]float64, len(l.y)), l.y
	}
	return curve
}

// bulk returns the range that holds nearly all of a distribution, less any
// tail so long that it would squeeze the rest into a spike.
func bulk(s scale, quantile func(p float64) float64) [2]float64 {
	at := func(p float64) float64 { return s.forward(quantile(p)) }
	reach := (at(0.98) - at(0.02)) / 3
	ends := [2]float64{s.back(max(at(0.0005), at(0.02)-reach)), s.back(min(at(0.9995), at(0.98)+reach))}
	if !s.holds(ends[0]) || !s.holds(ends[1]) {
		ends[0], ends[1] = s.extent(apply(quantile, scale{}.span(0, 1, 101)))
	}
	return ends
}

// spansDecades reports that a distribution is positive, and so skewed that it needs a log axis.
func spansDecades(quantile func(p float64) float64) bool {
	low, middle, high := quantile(0.01), quantile(0.5), quantile(0.99)
	return quantile(0.0005) > 0 && high > 100*low && high-middle > 15*(middle-low)
}

// smoothed returns the [Density] of some draws. On a log axis it smooths their
// logarithms, which are much the better behaved.
func smoothed(name string, draws []float64, s scale) Layer {
	kept := slices.DeleteFunc(slices.Clone(draws), func(v float64) bool { return !s.holds(v) })
	if s.log {
		kept = apply(math.Log, kept)
	}
	m, err := sfpl.NewMarginal(kept, sfpl.Interval{Min: math.Inf(-1), Max: math.Inf(1)})
	if err != nil { // no draw is left
		return Line(name, nil, nil)
	}
	curve := Density(name, m)
	sample := curve.sample
	switch {
	case !s.log:
	case sample == nil:
		curve.x = apply(math.Exp, curve.x)
	default:
		curve.sample = func(l *Layer, _, y scale) {
			sample(l, scale{}, y)
			l.x, l.focus = apply(math.Exp, l.x), apply(math.Exp, l.focus)
		}
	}
	return curve
}
