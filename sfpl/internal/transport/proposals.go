package transport

import (
	"math"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

const (
	// JumpBatch is the number of proposals in a jump. They do not depend on
	// the chain's point, so they can all be evaluated at once.
	JumpBatch = 64
	// crankNicolsonBatch is the number in such a move, where batches are cheap.
	crankNicolsonBatch = 4
)

// proposals is a batch of points with their costs and the map's log densities.
type proposals struct {
	points          [][]float64
	costs, logProbs []float64

	// columns holds the points by coordinate, and places[k] is point k's place in them.
	columns [][]float64
	places  []int

	inside  [][]float64
	logs    []float64
	sampler mixture.Sampler
	density mixture.Density
	bender  mixture.Bender
}

func newProposals(count, n int) *proposals {
	p := &proposals{
		points: numeric.Matrix(count, n), costs: make([]float64, count), logProbs: make([]float64, count),
		columns: numeric.Matrix(n, count), places: make([]int, count), logs: make([]float64, count),
	}
	for k := range p.places {
		p.places[k] = k
	}
	return p
}

// draw makes the proposals independent draws from a map.
func (p *proposals) draw(t *target.Target, m mixture.Map, rng *rand.Rand) {
	p.sampler.Draw(p.columns, p.places, m.Mixture, rng)
	p.evaluate(t, m)
}

// evaluate moves the columns from the map's space to the box, and finds the
// points, their costs and the map's log densities.
func (p *proposals) evaluate(t *target.Target, m mixture.Map) {
	p.density.LogProbs(p.logs, m.Mixture, p.columns)
	p.bender.Bend(m.Warp, p.columns, p.logs)
	p.inside = p.inside[:0]
	for k, y := range p.points {
		place := p.places[k]
		for i, column := range p.columns {
			y[i] = column[place]
		}
		p.logProbs[k], p.costs[k] = p.logs[place], math.Inf(1)
		if t.Contains(y) {
			p.inside, p.costs[k] = append(p.inside, y), 0
		}
	}
	t.CostsAt(p.logs, p.inside)
	found := p.logs
	for k, cost := range p.costs {
		if cost == 0 {
			p.costs[k], found = found[0], found[1:]
		}
	}
}

// logWeight returns ln(p/q) at point k, for the target p and the map q.
func (p *proposals) logWeight(k int) float64 {
	if math.IsInf(p.costs[k], 1) {
		return math.Inf(-1)
	}
	return -p.costs[k] - p.logProbs[k]
}
