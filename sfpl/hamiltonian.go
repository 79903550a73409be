package sfpl

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// flowTime is a quarter period of a standard normal, after which a
	// Hamiltonian path has forgotten where it began.
	flowTime = math.Pi / 2
	maxLeaps = 128
)

// flow makes a Hamiltonian move with the frame's scale as its inverse mass.
// The path bounces off the walls of the box.
func (w *walker) flow() {
	leap := w.Leap * (0.6 + 0.6*w.rng.Float64())
	leaps := int(min(flowTime*(0.5+w.rng.Float64())/leap+1, maxLeaps))
	x, velocity := w.trial, w.direction
	copy(x, w.X)

	for i := range w.momentum {
		w.momentum[i] = w.rng.NormFloat64()
	}
	before := w.Cost + floats.Dot(w.momentum, w.momentum)/2
	w.Frame.Push(velocity, w.momentum)
	kick := func(time float64) {
		w.gradient(w.force, x)
		w.Frame.Pull(w.force)
		w.Frame.Push(w.force, w.force)
		floats.AddScaled(velocity, -time, w.force)
	}
	chance, cost := 0.0, 0.0
	kick(leap / 2)
	for leaps > 0 && w.drift(x, velocity, leap) {
		if leaps--; leaps > 0 {
			kick(leap)
			continue
		}
		kick(leap / 2)
		cost = w.cost(x)
		w.Frame.Unpush(w.momentum, velocity)
		if after := cost + floats.Dot(w.momentum, w.momentum)/2; isFinite(after) {
			chance = min(math.Exp(before-after), 1)
		}
	}
	if w.rng.Float64() < chance {
		w.moveTo(x, cost)
	}
	if w.tuning {
		const wanted = 0.8
		w.Leap = min(max(w.Leap*math.Exp(0.4*(chance-wanted)), 1e-6), 1.2)
	}
}

// drift moves x at the velocity for some time, reflecting it at the walls. It
// reports false if the path has run away.
func (w *walker) drift(x, velocity []float64, time float64) bool {
	if !isFinite(floats.Sum(velocity)) {
		return false
	}
	for range 4*len(x) + 4 {
		wall, until := -1, time
		for i, v := range velocity {
			b := w.bounds[i]
			if t := max((b.Min-x[i])/v, (b.Max-x[i])/v); t < until {
				wall, until = i, t
			}
		}
		along(x, w.bounds, x, until, velocity)
		if wall < 0 {
			return true
		}
		time -= until
		rebound := -2 * velocity[wall] / w.scale.At(wall, wall)
		for i := range velocity {
			velocity[i] += rebound * w.scale.At(wall, i)
		}
	}
	return false
}
