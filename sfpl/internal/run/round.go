package run

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/diagnostics"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// Effort is what one kind of move has cost and achieved.
type Effort struct {
	Evaluations float64
	Travel      float64 // squared distance on the map, as a share of an independent draw's
}

// Round is what the chains did in one stretch of warm-up.
type Round struct {
	Columns        [][]float64 // the draws by parameter, and then their costs
	Efforts        [MoveCount]Effort
	Work           float64 // that the draws took, in evaluations of the cost
	Typical, Worst float64 // effective sizes among the parameters
}

// NewRound gathers the last length draws of each chain, which took workEach each.
func NewRound(chains []*Chain, length int, workEach float64, workers int) Round {
	n, end := len(chains[0].X), Shortest(chains)
	r := Round{Columns: make([][]float64, n, n+1), Work: float64(length*len(chains)) * workEach}
	own, pooled := make([]float64, n), make([]float64, n)
	parallel.Each(n, workers, func(_, i int) {
		draws := make([][]float64, len(chains))
		r.Columns[i] = make([]float64, length*len(chains))
		for k, c := range chains {
			draws[k] = c.Column(r.Columns[i][k*length:][:length], i, end-length, 1)
		}
		own[i], pooled[i] = sizes(draws)
	})
	r.Typical, r.Worst = stat.Mean(own, nil), slices.Min(pooled)
	draws := make([][]float64, len(chains))
	for k, c := range chains {
		draws[k] = c.Costs[end-length : end]
	}
	r.Columns = append(r.Columns, slices.Concat(draws...))
	return r
}

// sizes returns the effective size of draws, first chain by chain, which is
// what they are worth to a fit, and then allowing for their disagreement and
// for the spread as well as the centre.
func sizes(draws [][]float64) (own, pooled float64) {
	split, length := diagnostics.SplitChains(nil, draws)
	if length < 4 || floats.Min(split) == floats.Max(split) {
		return 1, 1
	}
	work := slices.Clone(split)
	for c := range slices.Chunk(work, 2*length) {
		if floats.Min(c) < floats.Max(c) {
			own += diagnostics.EffectiveSize(c, length)
		}
	}
	mean := stat.Mean(split, nil)
	for k, x := range split {
		work[k] = math.Abs(x - mean)
	}
	return own, min(diagnostics.EffectiveSize(split, length), diagnostics.EffectiveSize(work, length))
}

// Price returns the work that an effective draw took. The worst parameter
// decides how long a run takes, but its size is noisy, so the typical one tempers it.
func (r Round) Price() float64 {
	return r.Work / max(math.Sqrt(r.Worst*r.Typical), 1)
}

// Stuck reports whether some chain stayed for long where the others did not go.
// The worst parameter then has a far smaller effective size than a typical one.
func (r Round) Stuck() bool {
	const ratio = 16
	return r.Typical > ratio*r.Worst
}

// Rate returns how far a move took the chain for each evaluation. For jumps it
// is about the share that were accepted.
func (r Round) Rate(m Move) float64 { return r.Efforts[m].Travel / (r.Efforts[m].Evaluations + 1) }
