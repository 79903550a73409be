package sfpl

import (
	"math"

	"github.com/darwinlab/darwinlab/sfpl/internal/marginal"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
)

// SineSeries is a distribution in the form that Berrones' paper uses. With u
// running from 0 to 1 over Bounds, its CDF is
//
//	Σ aₗ·sin((l−½)·π·u),  l = 1, 2, …
//
// A short series can overshoot, and its density can be negative. Every term
// is flat at the upper bound, so mass near it needs many terms.
type SineSeries struct {
	Bounds       Interval
	Coefficients []float64
}

// SineSeries returns the first terms of the marginal's series. Under
// Collocation they are the averaged coefficients themselves, and there are no
// more than Options.Nodes. An infinite bound is replaced by the end of the mass.
func (m Marginal) SineSeries(terms int) SineSeries {
	s := SineSeries{m.bounds, make([]float64, max(terms, 0))}
	if m.series != nil {
		s.Coefficients = s.Coefficients[:copy(s.Coefficients, m.series)]
		return s
	}
	if !numeric.IsFinite(s.Bounds.Width()) {
		s.Bounds = Interval{Min: m.Quantile(0), Max: m.Quantile(1)}
	}
	for l := range s.Coefficients {
		// Integration by parts turns the CDF's coefficient into a mean cosine.
		k := marginal.Frequency(l)
		if m.knots == nil {
			s.Coefficients[l] = 2 / k
		}
		for j := range len(m.knots) - 1 {
			half := k * (m.knots[j+1] - m.knots[j]) / (2 * s.Bounds.Width())
			phase := k*s.unit(m.knots[j]) + half
			s.Coefficients[l] += 2 / k * (m.cdf[j+1] - m.cdf[j]) * math.Cos(phase) * math.Sin(half) / half
		}
	}
	return s
}

func (s SineSeries) unit(x float64) float64 { return (x - s.Bounds.Min) / s.Bounds.Width() }

// CDF returns the sum of the series at x: 0 below Bounds and 1 above.
func (s SineSeries) CDF(x float64) float64 {
	if x > s.Bounds.Max {
		return 1
	}
	u := max(s.unit(x), 0)
	var sum float64
	for l, a := range s.Coefficients {
		sum += a * math.Sin(marginal.Frequency(l)*u)
	}
	return sum
}

// Prob returns the derivative of the CDF at x.
func (s SineSeries) Prob(x float64) float64 {
	if !s.Bounds.Contains(x) {
		return 0
	}
	var sum float64
	for l, a := range s.Coefficients {
		sum += a * marginal.Frequency(l) * math.Cos(marginal.Frequency(l)*s.unit(x))
	}
	return sum / s.Bounds.Width()
}

// Mean returns the mean, in closed form.
func (s SineSeries) Mean() float64 {
	first, _ := marginal.SineMoments(s.Coefficients)
	return s.Bounds.Min + first*s.Bounds.Width()
}

// StdDev returns the standard deviation, in closed form. It is 0 where the
// series is too short to give a positive variance.
func (s SineSeries) StdDev() float64 {
	first, second := marginal.SineMoments(s.Coefficients)
	return math.Sqrt(max(second-first*first, 0)) * s.Bounds.Width()
}
