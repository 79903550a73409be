package sfpl

import "math"

// The methods here make nuts a sampler.

func (s *nuts) advance(stage, draws int) (reached int, err error) {
	const firstPause = 10 // trajectories
	if s.untilReview() <= 0 {
		if err := s.review(); err != nil {
			return s.Stage, err
		} else if s.drawn() == 0 {
			stage = 1
		}
	}
	count := int(firstPause*math.Pow(stageGrowth, float64(stage-1))) - s.drawn()
	if s.untilReview() < count {
		count, stage = s.untilReview(), s.Stage
	}
	if missing := draws - shortest(s.Chains); missing < count*s.drawsEach() {
		count = min(count, (missing*s.Chains[0].Thin+s.drawsEach()-1)/s.drawsEach())
	}
	if count <= 0 {
		return stage, nil
	}
	// The stage runs on forks, so that a cancelled one leaves no trace.
	next := make([]*chain, len(s.Chains))
	for k, c := range s.Chains {
		next[k] = c.fork()
	}
	state, err := s.draw(next, count, s.left(), *s.NUTS)
	if err != nil {
		return s.Stage, err
	}
	s.Chains, state.Evidence = next, evidence{}
	return stage, s.commit(state)
}

func (s *nuts) spent(int) bool { return s.left() < s.dearest() }

// finish estimates the evidence.
func (s *nuts) finish() error {
	if s.jumpers != nil {
		return nil
	}
	t, state := s.workers.targets[0], *s.NUTS
	err := t.guard(func() { state.Evidence = bridgeToNormal(s.run, t, &s.engine.Metric, s.evidenceBudget()) })
	if state.Evidence.Tally = t.takeTally(); err == nil {
		s.NUTS = &state
	}
	return err
}
