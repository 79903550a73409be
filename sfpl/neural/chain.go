package neural

import (
	"math/bits"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/kernel"
)

// Trajectories seldom turn before their limit, since the data pin some mixtures
// of weights far more tightly than others. The limit is about five steps for
// each of a chain's draws, from 63 to 511, so that a rough fit is a quick one.
const minDepth, maxDepth = 6, 9

// chain samples a posterior with the No-U-Turn sampler.
//
// Every reordering of a network's units is another mode, with a curved shape of
// its own. So each chain learns its own metric, and a diagonal one. It moves in
// coordinates u without bounds, and the weights are bound·tanh(u/bound).
type chain struct {
	*evaluator
	sampler      *hamiltonian.Sampler
	w, squashing []float64
}

func (p *Posterior) newChain(stream uint64, warmUp, length int) *chain {
	depth := min(max(bits.Len(uint(4*length)), minDepth), maxDepth)
	rng := rand.New(rand.NewPCG(p.options.Seed, stream))
	start := p.smallWeights(rng)
	return &chain{
		evaluator: p.newEvaluator(), w: make([]float64, len(start)), squashing: make([]float64, len(start)),
		sampler: hamiltonian.New([][]float64{start}, hamiltonian.Options{Seed: rng.Uint64(), WarmUp: warmUp, MaxDepth: depth, Diagonal: true}),
	}
}

// smallWeights returns a start at which no unit is saturated.
func (p *Posterior) smallWeights(rng *rand.Rand) []float64 {
	w := make([]float64, len(p.groupOf))
	for i, g := range p.groupOf {
		w[i] = min(p.groups[g].guess, p.bound()) * (2*rng.Float64() - 1)
	}
	return w
}

// weights stores in w the weights at u, and returns w.
func (c *chain) weights(w, u []float64) []float64 {
	kernel.Tanh(w, floats.ScaleTo(w, 1/c.bound(), u))
	floats.Scale(c.bound(), w)
	return w
}

// unbounded is the cost and its gradient in u, with the map's Jacobian.
func (c *chain) unbounded(costs []float64, grads, points [][]float64) {
	inverse := 1 / c.bound()
	for k, u := range points {
		grad := grads[k]
		costs[k] = c.gradient(grad, c.weights(c.w, u))
		for i, w := range c.w {
			t := w * inverse
			c.squashing[i] = 1 - t*t
			grad[i] = grad[i]*c.squashing[i] + 2*w*inverse*inverse
		}
		kernel.Log(c.squashing, c.squashing)
		costs[k] -= sum(c.squashing)
	}
}
