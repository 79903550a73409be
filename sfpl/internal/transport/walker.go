package transport

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// Walker is a chain that follows the map, with the scratch space of its moves.
type Walker struct {
	*run.Chain
	*target.Target
	run.Tuning
	Rng        *rand.Rand
	knots      [][]float64
	covariance [][]float64 // the overall one
	stretch    float64     // the warp's constant log stretch
	density    mixture.Density

	// adapting is set during warm-up, when the walker adjusts Beta and
	// measures its moves.
	adapting bool
	efforts  [run.MoveCount]run.Effort
	current  run.Move

	Far, near                       *proposals // of jumps, and of Crank–Nicolson moves
	logProb                         float64    // the map's at the chain's point, during those moves
	line                            line
	direction, trial, before, after []float64
	straight, scratch               []float64
}

// NewWalker returns a walker with no chain yet, whose batches hold the given number
// of jumps. Covariance is u.Overall's, which takes long enough to find that walkers share it.
func NewWalker(t *target.Target, u run.Tuning, covariance [][]float64, knots [][]float64, jumps int) *Walker {
	n := len(t.Free)
	w := &Walker{Target: t, Tuning: u, knots: knots, covariance: covariance, stretch: u.Warp.LogStretch()}
	w.Far, w.near = newProposals(jumps, n), newProposals(1, n)
	if t.Problem.NewBatch != nil {
		w.near = newProposals(crankNicolsonBatch, n)
	}
	for _, v := range []*[]float64{&w.direction, &w.trial, &w.before, &w.after, &w.straight, &w.scratch} {
		*v = make([]float64, n)
	}
	return w
}

// Attach makes c the chain that moves.
func (w *Walker) Attach(c *run.Chain) {
	w.Chain, w.Rng = c, rand.New(c.Source)
	if w.adapting {
		w.whiten(w.before, c.X)
	}
}

// spend counts nominal evaluations, and makes a draw when one is due.
func (w *Walker) spend(work float64) {
	if w.Work += work; w.Work < w.Spacing {
		return
	}
	if w.Work -= w.Spacing; w.Work >= w.Spacing {
		w.Work = math.Mod(w.Work, w.Spacing)
	}
	w.Record()
}

// moveTo makes x, whose cost is given, the chain's point.
func (w *Walker) moveTo(x []float64, cost float64) {
	if w.adapting {
		// Two independent unit normals lie a squared distance of 2n apart.
		const mostTravel = 2
		w.whiten(w.after, x)
		distance := floats.Distance(w.before, w.after, 2)
		w.efforts[w.current].Travel += min(distance*distance/float64(2*len(x)), mostTravel)
		w.before, w.after = w.after, w.before
	}
	copy(w.X, x)
	w.Cost = cost
}

// whiten stores x in coordinates in which the map is close to a unit normal.
func (w *Walker) whiten(dst, x []float64) {
	copy(dst, x)
	w.Warp.Straighten(dst, w.scratch)
	w.Map[len(w.Map)-1].Whiten(dst, dst)
}
