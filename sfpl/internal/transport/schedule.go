package transport

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/sfpl/internal/run"
)

// schedule is the stepper that gives a walker its moves by their shares.
type schedule struct {
	*Walker
	chances [run.MoveCount]float64 // cumulative
}

func newSchedule(w *Walker) *schedule {
	s := &schedule{Walker: w}
	for m, share := range w.Shares {
		s.chances[m] = share / s.nominal(run.Move(m))
	}
	floats.CumSum(s.chances[:], s.chances[:])
	return s
}

// nominal returns the usual number of evaluations in a move. The schedule
// rests on it, since one that followed the real counts would depend on where
// the chain is, and bias the draws.
func (s *schedule) nominal(m run.Move) float64 {
	const perLine, perSlice = 8, 4
	switch m {
	case run.JumpMove:
		return JumpBatch
	case run.CrankNicolsonMove:
		return float64(len(s.near.points))
	case run.LineMove:
		return perLine
	}
	return perSlice
}

func (s *schedule) Dearest() int {
	return max(JumpBatch+JumpBatch/rescueGap*RescueEffort, maxShrinks, maxLineNodes+1)
}

func (s *schedule) Step() {
	// Steps of the golden ratio space each move evenly, so that the chains make equally many draws.
	if s.Phase += math.Phi - 1; s.Phase >= 1 {
		s.Phase--
	}
	m, u := run.JumpMove, s.Phase*s.chances[run.MoveCount-1]
	for int(m) < len(s.Shares)-1 && u >= s.chances[m] {
		m++
	}
	s.apply(m)
}

func (s *schedule) apply(m run.Move) {
	s.current = m
	before := s.Evaluations
	switch m {
	case run.JumpMove:
		s.jump()
	case run.CrankNicolsonMove:
		s.stepNearby()
	case run.AxisSliceMove:
		s.sliceAxis()
	case run.MapSliceMove:
		s.sliceMap()
	case run.LineMove:
		s.learnLine(s.leastLearned())
	}
	// Jumps pace their own draws, and lines mix too little to earn any.
	if m != run.JumpMove && m != run.LineMove {
		s.spend(s.nominal(m))
	}
	// A proposal outside the box is not evaluated, but it is not free either.
	s.efforts[m].Evaluations += max(float64(s.Evaluations-before), s.nominal(m)/4)
}

// leastLearned returns one of the parameters that have had the fewest lines.
func (s *schedule) leastLearned() int {
	best := s.Rng.IntN(len(s.X))
	for k, first := 1, best; k < len(s.X); k++ {
		if i := (first + k) % len(s.X); s.Sums[i].Count < s.Sums[best].Count {
			best = i
		}
	}
	return best
}

// NewSampler returns the sampler whose chains follow the map.
func NewSampler(j *run.Job) run.Sampler {
	s, covariance := run.SeparateChains{Job: j, Targets: j.NewTargets(len(j.Chains))}, j.Tuning.Covariance()
	for _, t := range s.Targets {
		s.Steppers = append(s.Steppers, newSchedule(NewWalker(t, j.Tuning, covariance, j.Knots, JumpBatch)))
	}
	return s
}

// shares gives most evaluations to the moves that travelled furthest. The
// worse the jumps do, the more goes to the others, which free a chain that
// is stuck where the map is too thin.
func shares(r run.Round, batched bool) []float64 {
	// Where batches are cheap, an evaluation takes longer in a small one or alone.
	slowness := [run.LineMove]float64{run.JumpMove: 1, run.CrankNicolsonMove: 1.6, run.AxisSliceMove: 3, run.MapSliceMove: 3}
	const sharpness, idle = 4, 1e-15
	shares := make([]float64, run.MoveCount)
	for m := range run.LineMove {
		rate := r.Rate(m)
		if batched {
			rate /= slowness[m]
		}
		shares[m] = math.Pow(rate, sharpness) + idle
	}
	total, doubt := floats.Sum(shares), max(1-r.Rate(run.JumpMove), 0.1)
	for m, least := range [run.LineMove]float64{run.JumpMove: 0.1, run.CrankNicolsonMove: 0.3 * doubt, run.AxisSliceMove: 0.06 * doubt, run.MapSliceMove: 0.1 * doubt} {
		shares[m] = shares[m]/total + least*doubt
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}
