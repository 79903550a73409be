package hamiltonian

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// A chain is left out of the metric if its squared gradients are more than
// stray times the median chain's.
const stray = 30

// settled returns the chains that have not strayed.
func (s *Sampler) settled() (chains []*Chain) {
	steepness, scaled := make([]float64, len(s.Chains)), make([]float64, s.Chains[0].Size)
	for k, c := range s.Chains {
		for _, g := range c.WarmUp.Gradients {
			kernel.Mul(scaled, g, s.Metric.Scale)
			steepness[k] += kernel.Dot(scaled, scaled)
		}
	}
	limit := stray * median(steepness)
	for k, c := range s.Chains {
		if !(steepness[k] > limit) {
			chains = append(chains, c)
		}
	}
	return chains
}

// window returns their latest draws.
func (s *Sampler) window() *sample {
	return s.gather(func(c *Chain) (x, g [][]float64) { return c.WarmUp.Draws, c.WarmUp.Gradients })
}

// whitenedWindow is window in the coordinates z.
func (s *Sampler) whitenedWindow() *sample {
	n := s.Chains[0].Size
	undo, _ := s.Metric.inverse(n)
	return s.gather(func(c *Chain) (z, slopes [][]float64) {
		z, slopes = rowsOf(len(c.WarmUp.Draws), padded(n)), rowsOf(len(c.WarmUp.Draws), padded(n))
		for r, x := range c.WarmUp.Draws {
			c.whiten(slopes[r], c.WarmUp.Gradients[r])
			if f := s.Funnel; f != nil {
				f.locate(&c.bent, z[r], x, &s.Metric, &c.spare)
				f.pull(&c.bent, slopes[r], z[r])
			} else {
				floats.DivTo(c.work[:n], x, s.Metric.Scale[:n])
				undo.stretch(z[r], c.work, &c.spare)
			}
			z[r], slopes[r] = z[r][:n], slopes[r][:n]
		}
		return z, slopes
	})
}

// gather centres each settled chain's draws and gradients, and joins them.
func (s *Sampler) gather(rows func(*Chain) (x, g [][]float64)) *sample {
	chains := s.settled()
	xs, gs := make([][][]float64, len(chains)), make([][][]float64, len(chains))
	parallel.Each(len(chains), s.workers, func(_, k int) {
		x, g := rows(chains[k])
		xs[k], gs[k] = centred(x), centred(g)
	})
	return &sample{x: slices.Concat(xs...), g: slices.Concat(gs...), chains: len(chains), workers: s.workers}
}
