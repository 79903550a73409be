// Package box is the geometry of the intervals that confine the parameters.
package box

import (
	"math"

	"github.com/darwinlab/darwinlab/internal/descent"
)

// Interval is the closed range of one parameter. Min equal to Max fixes it.
type Interval struct {
	Min, Max float64
}

// Width returns Max − Min.
func (b Interval) Width() float64 { return b.Max - b.Min }

// Contains reports whether x is in the interval, ends included.
func (b Interval) Contains(x float64) bool { return b.Min <= x && x <= b.Max }

// Clamp returns the value in the interval that is nearest to x.
func (b Interval) Clamp(x float64) float64 { return min(max(x, b.Min), b.Max) }

// Closed replaces an infinite bound by descent.Open, so that arithmetic on it stays finite.
func Closed(b Interval) Interval {
	return Interval{max(b.Min, -descent.Open), min(b.Max, descent.Open)}
}

// FreeParameters returns the indices and bounds of the parameters that vary. None is infinite.
func FreeParameters(all []Interval) (free []int, bounds []Interval) {
	for i, b := range all {
		if b.Min < b.Max {
			free, bounds = append(free, i), append(bounds, Closed(b))
		}
	}
	return free, bounds
}

// Chord returns the range of t for which x + t·direction is in the box.
func Chord(bounds []Interval, x, direction []float64) Interval {
	c := Interval{math.Inf(-1), math.Inf(1)}
	for i, d := range direction {
		if d != 0 {
			a, b := (bounds[i].Min-x[i])/d, (bounds[i].Max-x[i])/d
			c = Interval{max(c.Min, min(a, b)), min(c.Max, max(a, b))}
		}
	}
	return c
}

// Along stores x + t·direction in dst, kept in the box against rounding.
func Along(dst []float64, bounds []Interval, x []float64, t float64, direction []float64) []float64 {
	for i, b := range bounds {
		dst[i] = b.Clamp(x[i] + t*direction[i])
	}
	return dst
}

// OffWalls moves a value that is on a wall, where a logit is infinite, into the box.
func OffWalls(b Interval, x, width float64) float64 {
	if step := min(width, b.Width()/4); x == b.Min {
		return x + step
	} else if x == b.Max {
		return x - step
	}
	return x
}
