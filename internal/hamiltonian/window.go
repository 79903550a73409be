package hamiltonian

import (
	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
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
	window := new(sample)
	for _, c := range s.settled() {
		window.add(c.WarmUp.Draws, c.WarmUp.Gradients)
	}
	return window
}

// whitenedWindow is window in the coordinates z.
func (s *Sampler) whitenedWindow() *sample {
	n, window := s.Chains[0].Size, new(sample)
	undo, _ := s.Metric.inverse(n)
	for _, c := range s.settled() {
		z, slopes := rowsOf(len(c.WarmUp.Draws), padded(n)), rowsOf(len(c.WarmUp.Draws), padded(n))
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
		window.add(z, slopes)
	}
	return window
}
