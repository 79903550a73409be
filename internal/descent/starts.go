package descent

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Open is where a bound stands that the user left infinite. Its square is still a float64.
const Open = 1e101

// On an open axis, random points lie within usualReach of the origin, as Stan's
// do, or now and then up to openReach.
const usualReach, openReach = 2, 1e6

// IsOpen reports whether axis i lacks a bound.
func (o Objective) IsOpen(i int) bool { return o.Lower[i] == -Open || o.Upper[i] == Open }

// RandomPoint returns a point drawn evenly from the part of the box that is
// within reach, on every axis, of the box's point nearest to the origin. Reach
// may be infinite.
func (o Objective) RandomPoint(reach float64, rng *rand.Rand) []float64 {
	x := make([]float64, len(o.Lower))
	for i := range x {
		nearZero, reach := o.nearZero(i), reach
		if o.IsOpen(i) && math.IsInf(reach, 1) {
			reach = usualReach + math.Abs(nearZero)
		}
		from, to := max(o.Lower[i], nearZero-reach), min(o.Upper[i], nearZero+reach)
		x[i] = min(from+rng.Float64()*(to-from), to)
	}
	return x
}

func (o Objective) nearZero(i int) float64 { return min(max(0, o.Lower[i]), o.Upper[i]) }

// RandomReach returns a reach between 1 and the width of the box, spread over
// orders of magnitude and favouring the small. People who do not know a bound
// write a huge one, and nearly all of such a box is absurdly far out.
func (o Objective) RandomReach(rng *rand.Rand) float64 {
	widest := max(o.Widest(), 1)
	if widest >= Open {
		widest = openReach
	}
	return math.Pow(widest, rng.Float64()*rng.Float64())
}

// Arrange gives a random point a chance to meet the usual constraints that a
// cost imposes by +Inf, which among n values holds one time in n factorial. It takes
// each stretch of parameters with equal bounds for a vector, and at random leaves
// it, sorts it either way, or shrinks it to fit under a sum.
func (o Objective) Arrange(x []float64, rng *rand.Rand) {
	for first, end := 0, 1; first < len(x); first, end = end, end+1 {
		for end < len(x) && o.Lower[end] == o.Lower[first] && o.Upper[end] == o.Upper[first] {
			end++
		}
		switch vector := x[first:end]; rng.IntN(4) {
		case 1:
			slices.Sort(vector)
		case 2:
			slices.Sort(vector)
			slices.Reverse(vector)
		case 3:
			origin := o.nearZero(first)
			for i, v := range vector {
				vector[i] = min(origin+(v-origin)/float64(len(vector)), o.Upper[first])
			}
		}
	}
}

// Widest returns the width of the box on its longest axis.
func (o Objective) Widest() (width float64) {
	for i, lower := range o.Lower {
		width = max(width, o.Upper[i]-lower)
	}
	return width
}
