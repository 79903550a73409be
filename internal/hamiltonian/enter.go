package hamiltonian

// enterFunnel gives the sampler a Funnel, if one helps.
func (s *Sampler) enterFunnel() {
	if s.Funnel = s.fitFunnel(); s.Funnel == nil {
		return
	}
	for _, c := range s.Chains {
		n := padded(c.Size)
		c.At = append(c.At, make([]float64, n)...)
		c.chosen.kept, c.proposal.kept, c.metric = make([]float64, len(c.At)), make([]float64, len(c.At)), &s.Metric
		slope, z := c.At[2*n:3*n], c.At[3*n:]
		c.whiten(slope, c.gradient())
		s.Funnel.locate(&c.bent, z, c.Position(), &s.Metric, &c.spare)
		s.Funnel.pull(&c.bent, slope, z)
		c.Cost -= c.bent.logJacobian
	}
}

// LeaveFunnel goes on by plain NUTS under the metric alone. It is for a Funnel that
// turns out to be wrong beyond the draws of warm-up.
func (s *Sampler) LeaveFunnel() {
	for _, c := range s.Chains {
		c.At, c.Cost, c.Turned, c.trajectory = c.At[:keptVectors*padded(c.Size)], s.plainCost(c), 0, nil
	}
	s.Funnel, s.Step, s.QuarterTurns, s.Slowness, s.Duration = nil, min(s.Step, s.Funnel.PlainStep), false, 0, 0
}

// plainCost returns the cost in x of a chain's latest draw.
func (s *Sampler) plainCost(c *Chain) float64 {
	f := s.Funnel
	if f == nil {
		return c.Cost
	}
	t, slope, _ := f.hubAt(c.At[keptVectors*padded(c.Size)+f.Hub])
	return c.Cost + f.logJacobian(f.boundedFeatures(t), slope)
}
