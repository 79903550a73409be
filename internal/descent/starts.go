package descent

import (
	"math"
	"math/rand/v2"
)

// RandomPoint returns a point drawn evenly from the part of the box that is
// within reach, on every axis, of the box's point nearest to the origin. Reach
// may be infinite.
func (o Objective) RandomPoint(reach float64, rng *rand.Rand) []float64 {
	x := make([]float64, len(o.Lower))
	for i := range x {
		nearZero := min(max(0, o.Lower[i]), o.Upper[i])
		from, to := max(o.Lower[i], nearZero-reach), min(o.Upper[i], nearZero+reach)
		x[i] = min(from+rng.Float64()*(to-from), to)
	}
	return x
}

// RandomReach returns a reach between 1 and the width of the box, spread over
// orders of magnitude and favouring the small. People who do not know a bound
// write a huge one, and nearly all of such a box is absurdly far out.
func (o Objective) RandomReach(rng *rand.Rand) float64 {
	return math.Pow(max(o.Widest(), 1), rng.Float64()*rng.Float64())
}

// Widest returns the width of the box on its longest axis.
func (o Objective) Widest() (width float64) {
	for i, lower := range o.Lower {
		width = max(width, o.Upper[i]-lower)
	}
	return width
}
