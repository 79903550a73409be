package sfpl

import "math"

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
	if !isFinite(s.Bounds.width()) {
		s.Bounds = Interval{m.Quantile(0), m.Quantile(1)}
	}
	for l := range s.Coefficients {
		// Integration by parts turns the CDF's coefficient into a mean cosine.
		k := frequency(l)
		if m.knots == nil {
			s.Coefficients[l] = 2 / k
		}
		for j := range len(m.knots) - 1 {
			half := k * (m.knots[j+1] - m.knots[j]) / (2 * s.Bounds.width())
			phase := k*s.unit(m.knots[j]) + half
			s.Coefficients[l] += 2 / k * (m.cdf[j+1] - m.cdf[j]) * math.Cos(phase) * math.Sin(half) / half
		}
	}
	return s
}

// frequency returns the angular frequency of term l, counted from 0.
func frequency(l int) float64 { return (float64(l) + 0.5) * math.Pi }

func (s SineSeries) unit(x float64) float64 { return (x - s.Bounds.Min) / s.Bounds.width() }

// CDF returns the sum of the series at x: 0 below Bounds and 1 above.
func (s SineSeries) CDF(x float64) float64 {
	if x > s.Bounds.Max {
		return 1
	}
	u := max(s.unit(x), 0)
	var sum float64
	for l, a := range s.Coefficients {
		sum += a * math.Sin(frequency(l)*u)
	}
	return sum
}

// Prob returns the derivative of the CDF at x.
func (s SineSeries) Prob(x float64) float64 {
	if !s.Bounds.contains(x) {
		return 0
	}
	var sum float64
	for l, a := range s.Coefficients {
		sum += a * frequency(l) * math.Cos(frequency(l)*s.unit(x))
	}
	return sum / s.Bounds.width()
}

// moments returns the first two moments of u, in closed form.
func (s SineSeries) moments() (first, second float64) {
	first, second = 1, 1
	for l, a := range s.Coefficients {
		k := frequency(l)
		first -= a / k
		second -= 2 * a * alternate(l) / (k * k)
	}
	return first, second
}

// Mean returns the mean, in closed form.
func (s SineSeries) Mean() float64 {
	first, _ := s.moments()
	return s.Bounds.Min + first*s.Bounds.width()
}

// StdDev returns the standard deviation, in closed form. It is 0 where the
// series is too short to give a positive variance.
func (s SineSeries) StdDev() float64 {
	first, second := s.moments()
	return math.Sqrt(max(second-first*first, 0)) * s.Bounds.width()
}
