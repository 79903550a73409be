package transport

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/mixture"
)

const (
	// RescueEffort is the evaluations that a chain gets to move about where the
	// map is too thin, after every rescueGap proposals of a jump.
	RescueEffort = 24
	rescueGap    = 8
	// maxLogWeights bounds what a chain keeps for the evidence.
	maxLogWeights = 10_000
)

// jump is independence Metropolis (Tierney 1994). It offers the chain at x
// draws y from the map q, one after another, and accepts each with the chance
//
//	min(1, w(y)/w(x)),  where w = p/q for the target p.
func (w *Walker) jump() {
	w.Propose()
	for k := range JumpBatch {
		w.Offer(w.Far, k)
		if k%rescueGap == 0 {
			w.Rescue()
		}
		w.spend(1)
		w.KeepWeight(k)
	}
}

// Propose draws a batch of points for jumps from the chain's own.
func (w *Walker) Propose() {
	w.locate()
	w.Far.draw(w.Target, mixture.Map{Warp: w.Warp, Mixture: w.Map}, w.Rng)
}

// KeepWeight records the weight of the k-th of those points, for the evidence.
func (w *Walker) KeepWeight(k int) {
	if !w.adapting && len(w.LogWeights) < maxLogWeights {
		w.LogWeights = append(w.LogWeights, w.Far.logWeight(k))
	}
}

// Rescue helps a chain that is where the map is so thin that nearly all jumps
// are refused. Its short moves may not leave that region, and so leave the
// target unchanged, but they find the places from which a jump can.
func (w *Walker) Rescue() {
	if -w.Cost-w.logProb > w.ThinAbove {
		for range RescueEffort / len(w.near.points) {
			w.crankNicolson(w.shortBeta(), w.ThinAbove)
		}
	}
}

// shortBeta returns from 15% to 50% of the tuned step.
func (w *Walker) shortBeta() float64 { return w.Beta * (0.15 + 0.35*w.Rng.Float64()) }

// stepNearby makes a Crank–Nicolson move, one time in three a short one.
// During warm-up it steers Beta towards a set rate of acceptance.
func (w *Walker) stepNearby() {
	const wantedAcceptance, learningRate, largestBeta = 0.25, 0.1, 0.8
	if w.Rng.IntN(3) == 0 {
		w.crankNicolson(w.shortBeta(), math.Inf(-1))
		return
	}
	accepted := w.crankNicolson(w.Beta, math.Inf(-1))
	if w.adapting {
		surplus := float64(accepted) - wantedAcceptance*float64(len(w.near.points))
		w.Beta = min(w.Beta*math.Exp(learningRate*surplus), largestBeta)
	}
}

// crankNicolson makes preconditioned Crank–Nicolson moves (Cotter, Roberts,
// Stuart and White 2013) to points whose ln(p/q) is above floor. In the units of
// the map's normal that the point z came from, a step is
//
//	z′ = √(1 − β²)·z + β·ξ,  with ξ a unit normal.
//
// It takes one step to a hub and proposes a second from there, so that several
// proposals can share a batch. Such steps leave the map unchanged, and so are
// accepted by the same rule as jumps.
func (w *Walker) crankNicolson(beta, floor float64) (accepted int) {
	source, hub, y := w.locate(), w.trial, w.direction
	source.Whiten(hub, w.straight)
	noise := beta * source.Spread(w.Rng, floats.Dot(hub, hub), len(hub))
	kept := math.Sqrt(1 - beta*beta)
	for i, z := range hub {
		hub[i] = kept*z + noise*w.Rng.NormFloat64()
	}
	for k := range w.near.points {
		for i, z := range hub {
			y[i] = kept*z + noise*w.Rng.NormFloat64()
		}
		source.Colour(y)
		for i, v := range y {
			w.near.columns[i][k] = v
		}
	}
	w.near.evaluate(w.Target, mixture.Map{Warp: w.Warp, Mixture: w.Map})
	for k := range w.near.points {
		if w.near.logWeight(k) > floor && w.Offer(w.near, k) {
			accepted++
		}
	}
	return accepted
}

// locate sets logProb to the map's log density at the chain's point, and
// returns a component that the point may have come from.
func (w *Walker) locate() *mixture.Student {
	copy(w.straight, w.X)
	stretch := w.stretch + w.Warp.Straighten(w.straight, w.scratch)
	logProb, source := w.density.Source(w.Map, w.straight, w.Rng)
	w.logProb = logProb + stretch
	return source
}

// Offer moves to point k if Metropolis' rule accepts its ratio of target to map.
func (w *Walker) Offer(p *proposals, k int) bool {
	logRatio := w.Cost + w.logProb + p.logWeight(k)
	if !(logRatio >= 0 || w.Rng.ExpFloat64() > -logRatio) {
		return false
	}
	w.moveTo(p.points[k], p.costs[k])
	w.logProb = p.logProbs[k]
	return true
}
