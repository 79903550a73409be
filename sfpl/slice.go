package sfpl

import "math"

// maxShrinks bounds a slice move, which stays put if it finds no point.
const maxShrinks = 40

// sliceAxis moves one parameter. It serves targets that the map fits badly
// but that are nearly separable, rugged or pressed against the walls.
func (w *walker) sliceAxis() {
	i := w.rng.IntN(len(w.X))
	clear(w.direction)
	w.direction[i] = math.Sqrt(w.scale.At(i, i))
	w.slice()
}

// sliceMap moves along one of the directions that a component of the map
// holds to be independent.
func (w *walker) sliceMap() {
	w.Map.Pick(w.rng).Column(w.direction, w.rng.IntN(len(w.X)))
	w.slice()
}

// slice is Neal's slice sampler along the direction. A window of random
// width takes the place of stepping out, and now and then spans the whole
// box, so that a wrong scale or a distant mode does not hold the chain.
func (w *walker) slice() {
	window := chord(w.bounds, w.X, w.direction)
	if w.rng.IntN(10) > 0 {
		width := 4 * math.Exp(math.Abs(w.rng.NormFloat64()))
		left := -width * w.rng.Float64()
		window = Interval{max(window.Min, left), min(window.Max, left+width)}
	}
	level := w.Cost + w.rng.ExpFloat64()
	for range maxShrinks {
		t := window.Min + w.rng.Float64()*window.width()
		cost := w.cost(along(w.trial, w.bounds, w.X, t, w.direction))
		switch {
		case cost <= level:
			w.moveTo(w.trial, cost)
			return
		case t < 0:
			window.Min = t
		default:
			window.Max = t
		}
	}
}
