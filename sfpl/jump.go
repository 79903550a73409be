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
	// maxLogWeights bounds what a chain keeps for the evidence.
	maxLogWeights = 10_000
)

// proposals is scratch space for a batch of points.
type proposals struct {
	points, columns, inside [][]float64
	values, logProbs        []float64
	bender                  mixture.Bender
}

func newProposals(n int) proposals {
	return proposals{
		points:   matrix(jumpBatch, n),
		columns:  matrix(n, jumpBatch),
		inside:   make([][]float64, 0, jumpBatch),
		values:   make([]float64, jumpBatch),
		logProbs: make([]float64, jumpBatch),
	}
}

// jump offers the chain independent draws from the map, one after another.
func (w *walker) jump() {
	for _, y := range w.points {
		w.Map.Rand(y, w.rng)
	}
	logProb, _ := w.locate()
	w.weigh(jumpBatch)
	for k := range jumpBatch {
		w.offer(k, &logProb)
		w.spend(1)
		if !w.tuning && len(w.LogWeights) < maxLogWeights {
			w.LogWeights = append(w.LogWeights, -w.values[k]-w.logProbs[k])
		}
	}
}

func (w *walker) localWidth() int {
	if w.batch == nil {
		return 1
	}
	return localBatch
}

// local makes preconditioned Crank–Nicolson moves within the normal of the
// map that the point came from. It steps to a hub and proposes from there, so
// that several proposals can share a batch. Such steps leave the map
// unchanged, and so are accepted by the same rule as jumps.
func (w *walker) local() {
	logProb, source := w.locate()
	hub := w.trial
	source.Whiten(hub, w.straight)
	noise := w.Reach * source.Spread(w.rng, floats.Dot(hub, hub), len(hub))
	kept := math.Sqrt(1 - w.Reach*w.Reach)
	for i, z := range hub {
		hub[i] = kept*z + noise*w.rng.NormFloat64()
	}
	count := w.localWidth()
	for _, y := range w.points[:count] {
		for i, z := range hub {
			y[i] = kept*z + noise*w.rng.NormFloat64()
		}
		source.Colour(y)
	}
	w.weigh(count)
	for k := range count {
		const wanted = 0.25
		surplus := -wanted
		if w.offer(k, &logProb) {
			surplus++
		}
		if w.tuning {
			w.Reach = min(w.Reach*math.Exp(0.1*surplus), 0.8)
		}
	}
}

// locate returns the map's log density at the chain's point, and a component
// that the point may have come from.
func (w *walker) locate() (logProb float64, source *mixture.Student) {
	stretch := w.straighten()
	logProb, source = w.density.Source(w.Map, w.straight, w.rng)
	return logProb + stretch, source
}

// weigh moves the first count points from the map's space to the box, and
// finds their costs and the map's log densities.
func (w *walker) weigh(count int) {
	w.inside = w.inside[:0]
	for k, y := range w.points[:count] {
		for i, v := range y {
			w.columns[i][k] = v
		}
	}
	w.density.LogProbs(w.logProbs[:count], w.Map, w.columns)
	w.bender.Bend(w.Warp, w.columns, w.logProbs[:count])
	for k, y := range w.points[:count] {
		if w.Warp != nil {
			for i, column := range w.columns {
				y[i] = column[k]
			}
		}
		if w.contains(y) {
			w.inside = append(w.inside, y)
		}
	}
	w.costs(w.values, w.inside)
	for k, last := count-1, len(w.inside)-1; k > last; k-- {
		w.values[k] = math.Inf(1)
		if last >= 0 && &w.inside[last][0] == &w.points[k][0] {
			w.values[k] = w.values[last]
			last--
		}
	}
}

// offer moves to point k if Metropolis' rule accepts its ratio of target to
// map. logProb holds the map's log density at the chain's point.
func (w *walker) offer(k int, logProb *float64) bool {
	if !w.accept(w.Cost + *logProb - w.values[k] - w.logProbs[k]) {
		return false
	}
	w.moveTo(w.points[k], w.values[k])
	*logProb = w.logProbs[k]
	return true
}
