// Package ruler lays out axes: linear and logarithmic scales that take any
// value, and round ticks whose labels do not collide.
package ruler

import (
	"math"
	"slices"
)

// Finite reports whether v is neither infinite nor NaN.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// Scale is a linear or logarithmic plot.Normalizer that takes any value.
// plot.LogScale panics on zero.
type Scale struct{ Log bool }

// Holds reports whether v has a place on the scale.
func (s Scale) Holds(v float64) bool { return Finite(v) && (v > 0 || !s.Log) }

// Forward maps v to a coordinate in which the axis is linear, and in which
// differences cannot overflow.
func (s Scale) Forward(v float64) float64 {
	if s.Log {
		return math.Ln2 * math.Log2(max(v, 0)) // math.Log is wrong for subnormals on amd64
	}
	return v / 4
}

// Back is the inverse of Forward.
func (s Scale) Back(u float64) float64 {
	if s.Log {
		return min(max(math.Exp(u), math.SmallestNonzeroFloat64), math.MaxFloat64)
	}
	return min(max(4*u, -math.MaxFloat64), math.MaxFloat64)
}

// Normalize implements plot.Normalizer.
func (s Scale) Normalize(low, high, v float64) float64 {
	const far = 1e6 // beyond this, clipping loses its precision
	u := (s.Forward(v) - s.Forward(low)) / (s.Forward(high) - s.Forward(low))
	return min(max(u, -far), far)
}

// Span returns n values from low to high, evenly spaced on the scale.
func (s Scale) Span(low, high float64, n int) []float64 {
	a, b := s.Forward(low), s.Forward(high)
	values := make([]float64, n)
	for i := range values {
		values[i] = s.Back(a + (b-a)*(float64(i)/float64(n-1)))
	}
	values[0], values[n-1] = low, high
	return values
}

// Extent returns the least and greatest values that the scale holds, or +Inf and -Inf.
func (s Scale) Extent(columns ...[]float64) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, values := range columns {
		for _, v := range values {
			if s.Holds(v) {
				low, high = min(low, v), max(high, v)
			}
		}
	}
	return low, high
}

// Widen returns a range that can be drawn, with the given share to spare at each end.
func (s Scale) Widen(low, high, share float64) (float64, float64) {
	if low > high {
		return s.Back(0), s.Back(0) + 1
	}
	a, b := s.Forward(low), s.Forward(high)
	spare := share * (b - a)
	switch size := max(math.Abs(a), math.Abs(b)); {
	case s.Log && b-a <= 1e-12*max(size, 1):
		spare = math.Ln2
	case !s.Log && size < 1e-305:
		spare = s.Forward(1)
	case b-a <= 1e-13*size:
		spare = size / 10
	case share == 0:
		return low, high
	}
	return s.Back(a - spare), s.Back(b + spare)
}

// SortedOn returns, in order, those values that the scale holds.
func SortedOn(s Scale, values []float64) []float64 {
	kept := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !s.Holds(v) })
	slices.Sort(kept)
	return kept
}
