package mirror

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

const (
	// batchPairs is the number of pairs that are evaluated at once.
	batchPairs = hamiltonian.Lanes / 2
	// largestLog keeps the square of a weight finite.
	largestLog = 300
)

// worker offers pairs to one chain after another.
type worker struct {
	*target.Unbounded
	chart *hamiltonian.Chart
	// proposal is the distribution of z.
	proposal mixture.Student
	chains   int
	// Each pair has its luck before it is evaluated, so that no draw depends on the batches.
	luck                         [batchPairs]struct{ pair, order, side float64 }
	costs, weights, logJacobians [hamiltonian.Lanes]float64
}

// walk offers count pairs to a chain, and records two draws after each.
func (w *worker) walk(c *run.Chain, p *run.Pair, count int, logUnit float64) {
	rng := rand.New(&p.Random)
	for ; count > 0; count -= batchPairs {
		pairs := min(count, batchPairs)
		w.propose(pairs, rng, logUnit)
		for k := range pairs {
			w.offer(p, k)
			// The first draw is a side by its weight, and the second the other side by Metropolis' rule.
			luck, side := w.luck[k], 0
			if luck.order*(p.Weights[0]+p.Weights[1]) >= p.Weights[0] {
				side = 1
			}
			record(c, p, side)
			if luck.side*p.Weights[side] < p.Weights[1-side] {
				side, p.Crossed = 1-side, p.Crossed+1
			}
			record(c, p, side)
		}
	}
}

// propose draws some pairs, and finds their weights in a unit whose log is given.
func (w *worker) propose(pairs int, rng *rand.Rand, logUnit float64) {
	weights := w.weights[:2*pairs]
	for k := range pairs {
		z, spread := w.chart.Z[2*k], w.proposal.Spread(rng, 0, 0)
		squares := kernel.Normals(z, rng.Uint64()) * spread * spread
		floats.Scale(spread, z)
		floats.ScaleTo(w.chart.Z[2*k+1], -1, z)
		weights[2*k] = -w.proposal.LogProb(squares) - logUnit
		weights[2*k+1] = weights[2*k]
		w.luck[k].pair, w.luck[k].order, w.luck[k].side = rng.Float64(), rng.Float64(), rng.Float64()
	}
	w.addLogDensities(weights)
	for k, v := range weights {
		weights[k] = min(v, largestLog)
	}
	kernel.Exp(weights, weights)
}

// addLogDensities adds ln p at the chart's first points.
func (w *worker) addLogDensities(to []float64) {
	w.chart.Place(w.logJacobians[:len(to)])
	w.Evaluate(w.costs[:], nil, w.chart.X[:len(to)])
	for k := range to {
		to[k] += w.logJacobians[k] - w.costs[k]
	}
}

// logPeak returns ln p(0).
func (w *worker) logPeak() float64 {
	clear(w.chart.Z[0])
	w.weights[0] = 0
	w.addLogDensities(w.weights[:1])
	return w.weights[0]
}

// offer gives the chain pair k of the batch, if Metropolis' rule accepts it.
func (w *worker) offer(p *run.Pair, k int) {
	weight := (w.weights[2*k] + w.weights[2*k+1]) / 2
	p.Offered, p.Sum, p.Squares = p.Offered+1, p.Sum+weight, p.Squares+weight*weight
	p.Heaviest = max(p.Heaviest, weight/math.Sqrt(float64(max(p.Offered*w.chains, trialPairs))))
	if !(w.luck[k].pair*(p.Weights[0]+p.Weights[1]) < 2*weight) {
		return
	}
	p.Taken++
	for side := range 2 {
		x, cost := w.Evaluated(2*k + side)
		copy(p.Points[side], x)
		p.Costs[side], p.Weights[side] = cost, w.weights[2*k+side]
	}
}

func record(c *run.Chain, p *run.Pair, side int) {
	copy(c.X, p.Points[side])
	c.Cost = p.Costs[side]
	c.Record()
}
