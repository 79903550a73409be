package transport

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
)

// maxShrinks bounds a slice move, which stays put if it finds no point.
const maxShrinks = 40

// sliceAxis moves one parameter. It serves targets that the map fits badly
// but that are nearly separable, rugged or pressed against the walls.
func (w *Walker) sliceAxis() {
	i := w.Rng.IntN(len(w.X))
	clear(w.direction)
	w.direction[i] = math.Sqrt(w.covariance[i][i])
	w.slice(nil)
}

// sliceMap moves along one of the directions that a component of the map
// holds to be independent.
func (w *Walker) sliceMap() {
	w.Map.Pick(w.Rng).Column(w.direction, w.Rng.IntN(len(w.X)))
	w.slice(w.Warp)
}

// slice is Neal's (2003) slice sampler along the direction, in the space that warp
// straightens. A window of random width takes the place of stepping out, and
// is now and then very wide, so that a wrong scale or a distant mode does not
// hold the chain.
func (w *Walker) slice(warp mixture.Warp) {
	const leastWidth, veryWide, oneIn = 4, 100, 10 // in lengths of the direction
	width := leastWidth * math.Exp(math.Abs(w.Rng.NormFloat64()))
	if w.Rng.IntN(oneIn) == 0 {
		width *= veryWide
	}
	left := -width * w.Rng.Float64()
	window := box.Interval{Min: left, Max: left + width}

	copy(w.straight, w.X)
	level := w.Cost + warp.Straighten(w.straight, w.scratch) + w.Rng.ExpFloat64()
	for range maxShrinks {
		t := window.Min + w.Rng.Float64()*window.Width()
		floats.AddScaledTo(w.trial, w.straight, t, w.direction)
		if stretch := warp.Bend(w.trial, w.scratch); w.Contains(w.trial) {
			if cost := w.CostAt(w.trial); cost+stretch <= level {
				w.moveTo(w.trial, cost)
				return
			}
		}
		if t < 0 {
			window.Min = t
		} else {
			window.Max = t
		}
	}
}
