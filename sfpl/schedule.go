package sfpl

import "gonum.org/v1/gonum/floats"

// schedule is the stepper that gives a walker its moves at random, by their shares.
type schedule struct {
	*walker
	chances [moveCount]float64 // cumulative
}

func newSchedule(w *walker) *schedule {
	s := &schedule{walker: w}
	for m, share := range w.Shares {
		s.chances[m] = share / s.nominal(move(m))
	}
	floats.CumSum(s.chances[:], s.chances[:])
	return s
}

// nominal returns the usual number of evaluations in a move. The schedule
// rests on it, since one that followed the real counts would depend on where
// the chain is, and bias the draws.
func (s *schedule) nominal(m move) float64 {
	const perLine, perSlice = 8, 4
	switch m {
	case jumpMove:
		return jumpBatch
	case crankNicolsonMove:
		return float64(len(s.near.points))
	case lineMove:
		return perLine
	}
	return perSlice
}

func (s *schedule) dearest() int {
	return max(jumpBatch+jumpBatch/rescueGap*rescueEffort, maxShrinks, maxLineNodes+1)
}

func (s *schedule) step() {
	m, u := jumpMove, s.rng.Float64()*s.chances[moveCount-1]
	for int(m) < len(s.Shares)-1 && u >= s.chances[m] {
		m++
	}
	s.apply(m)
}

func (s *schedule) apply(m move) {
	s.current = m
	before := s.Evaluations
	switch m {
	case jumpMove:
		s.jump()
	case crankNicolsonMove:
		s.stepNearby()
	case axisSliceMove:
		s.sliceAxis()
	case mapSliceMove:
		s.sliceMap()
	case lineMove:
		s.learnLine(s.rng.IntN(len(s.X)))
	}
	// Jumps pace their own draws, and lines mix too little to earn any.
	if m != jumpMove && m != lineMove {
		s.spend(s.nominal(m))
	}
	// A proposal outside the box is not evaluated, but it is not free either.
	s.efforts[m].evaluations += max(float64(s.Evaluations-before), s.nominal(m)/4)
}

// newMapSampler returns the sampler whose chains follow the map.
func newMapSampler(j *job) sampler {
	s, covariance := separateChains{job: j, targets: j.newTargets(len(j.Chains))}, j.Tuning.covariance()
	for _, t := range s.targets {
		s.steppers = append(s.steppers, newSchedule(newWalker(t, j.Tuning, covariance, j.Knots, jumpBatch)))
	}
	return s
}
