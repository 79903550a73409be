package sfpl

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/mixture"
)

const (
	// jumpBatch is the number of proposals in a jump. They do not depend on
	// the chain's point, so they can all be evaluated at once.
	jumpBatch = 64
	// localBatch is the number in a local move, where batches are cheap.
	localBatch = 4
	// A chain that is in a trap after rescueGap proposals of a jump gets
	// rescueEffort evaluations to move about in it.
	rescueGap, rescueEffort = 8, 24
	// maxLogWeights bounds what a chain keeps for the evidence.
	maxLogWeights = 10_000
)

// proposals is a batch of points with their costs and the map's log densities.
type proposals struct {
	points, columns, inside [][]float64
	values, logProbs        []float64
	bender                  mixture.Bender
}

func newProposals(count, n int) *proposals {
	return &proposals{
		points:   matrix(count, n),
		columns:  matrix(n, count),
		inside:   make([][]float64, 0, count),
		values:   make([]float64, count),
		logProbs: make([]float64, count),
	}
}

// jump offers the chain independent draws from the map, one after another.
func (w *walker) jump() {
	for _, y := range w.far.points {
		w.Map.Rand(y, w.rng)
	}
	w.locate()
	w.weigh(w.far)
	for k := range jumpBatch {
		w.offer(w.far, k)
		if k%rescueGap == 0 {
			w.rescue()
		}
		w.spend(1)
		if !w.tuning && len(w.LogWeights) < maxLogWeights {
			w.LogWeights = append(w.LogWeights, -w.far.values[k]-w.far.logProbs[k])
		}
	}
}

// rescue helps a chain that is in a trap: a place where the map is so thin
// that nearly all jumps are refused. Its short moves may not leave the trap,
// and so leave the target unchanged, but they find the places from which a
// jump can.
func (w *walker) rescue() {
	if -w.Cost-w.logProb > w.Trap {
		for range rescueEffort / len(w.near.points) {
			w.wander(w.shortReach(), w.Trap)
		}
	}
}

func (w *walker) shortReach() float64 { return w.Reach * (0.15 + 0.35*w.rng.Float64()) }

// local moves part of the way to a draw from the map.
func (w *walker) local() {
	if w.rng.IntN(3) == 0 {
		w.wander(w.shortReach(), math.Inf(-1))
		return
	}
	accepted := w.wander(w.Reach, math.Inf(-1))
	if w.tuning {
		const wanted = 0.25
		w.Reach = min(w.Reach*math.Exp(0.1*(float64(accepted)-wanted*float64(len(w.near.points)))), 0.8)
	}
}

// wander makes preconditioned Crank–Nicolson moves within the normal of the
// map that the point came from, to points whose ln(p/q) is above floor. It
// steps to a hub and proposes from there, so that several proposals can share
// a batch. Such steps leave the map unchanged, and so are accepted by the
// same rule as jumps.
func (w *walker) wander(reach, floor float64) (accepted int) {
	source, hub := w.locate(), w.trial
	source.Whiten(hub, w.straight)
	noise := reach * source.Spread(w.rng, floats.Dot(hub, hub), len(hub))
	kept := math.Sqrt(1 - reach*reach)
	for i, z := range hub {
		hub[i] = kept*z + noise*w.rng.NormFloat64()
	}
	for _, y := range w.near.points {
		for i, z := range hub {
			y[i] = kept*z + noise*w.rng.NormFloat64()
		}
		source.Colour(y)
	}
	w.weigh(w.near)
	for k, cost := range w.near.values {
		if -cost-w.near.logProbs[k] > floor && w.offer(w.near, k) {
			accepted++
		}
	}
	return accepted
}

// locate sets logProb to the map's log density at the chain's point, and
// returns a component that the point may have come from.
func (w *walker) locate() *mixture.Student {
	copy(w.straight, w.X)
	stretch := w.stretch + w.Warp.Straighten(w.straight, w.force)
	logProb, source := w.density.Source(w.Map, w.straight, w.rng)
	w.logProb = logProb + stretch
	return source
}

// weigh moves points from the map's space to the box, and finds their costs
// and the map's log densities.
func (w *walker) weigh(p *proposals) {
	for k, y := range p.points {
		for i, v := range y {
			p.columns[i][k] = v
		}
	}
	w.density.LogProbs(p.logProbs, w.Map, p.columns)
	p.bender.Bend(w.Warp, p.columns, p.logProbs)
	p.inside = p.inside[:0]
	for k, y := range p.points {
		if w.Warp != nil {
			for i, column := range p.columns {
				y[i] = column[k]
			}
		}
		if w.contains(y) {
			p.inside = append(p.inside, y)
		}
	}
	w.costs(p.values, p.inside)
	for k, last := len(p.points)-1, len(p.inside)-1; k > last; k-- {
		p.values[k] = math.Inf(1)
		if last >= 0 && &p.inside[last][0] == &p.points[k][0] {
			p.values[k] = p.values[last]
			last--
		}
	}
}

// offer moves to point k if Metropolis' rule accepts its ratio of target to map.
func (w *walker) offer(p *proposals, k int) bool {
	logRatio := w.Cost + w.logProb - p.values[k] - p.logProbs[k]
	if !(logRatio >= 0 || w.rng.ExpFloat64() > -logRatio) {
		return false
	}
	w.moveTo(p.points[k], p.values[k])
	w.logProb = p.logProbs[k]
	return true
}
