package sfpl

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// round is what the chains did in one stretch of warm-up.
type round struct {
	columns        [][]float64 // the draws by parameter, and then their costs
	efforts        [moveCount]effort
	work           float64 // that the draws took, in evaluations of the cost
	typical, worst float64 // effective sizes among the parameters
}

// newRound gathers the last length draws of each chain, which took workEach each.
func newRound(chains []*chain, length int, workEach float64) round {
	r := round{worst: math.Inf(1), work: float64(length*len(chains)) * workEach}
	n, end := len(chains[0].Columns), shortest(chains)
	draws := make([][]float64, len(chains))
	for i := range n {
		for k, c := range chains {
			draws[k] = c.Columns[i][end-length : end]
		}
		r.columns = append(r.columns, slices.Concat(draws...))
		own, pooled := sizes(draws)
		r.typical, r.worst = r.typical+own/float64(n), min(r.worst, pooled)
	}
	for k, c := range chains {
		draws[k] = c.Costs[end-length : end]
	}
	r.columns = append(r.columns, slices.Concat(draws...))
	return r
}

// sizes returns the effective size of draws, first chain by chain, which is
// what they are worth to a fit, and then allowing for their disagreement and
// for the spread as well as the centre.
func sizes(draws [][]float64) (own, pooled float64) {
	split, length := splitChains(nil, draws)
	if length < 4 || floats.Min(split) == floats.Max(split) {
		return 1, 1
	}
	work := slices.Clone(split)
	for c := range slices.Chunk(work, 2*length) {
		if floats.Min(c) < floats.Max(c) {
			own += effectiveSize(c, length)
		}
	}
	mean := stat.Mean(split, nil)
	for k, x := range split {
		work[k] = math.Abs(x - mean)
	}
	return own, min(effectiveSize(split, length), effectiveSize(work, length))
}

// price returns the work that an effective draw took. The worst parameter
// decides how long a run takes, but its size is noisy, so the typical one tempers it.
func (r round) price() float64 {
	return r.work / max(math.Sqrt(r.worst*r.typical), 1)
}

// stuck reports whether some chain stayed for long where the others did not go.
// The worst parameter then has a far smaller effective size than a typical one.
func (r round) stuck() bool {
	const ratio = 16
	return r.typical > ratio*r.worst
}

// rate returns how far a move took the chain for each evaluation. For jumps it
// is about the share that were accepted.
func (r round) rate(m move) float64 { return r.efforts[m].travel / (r.efforts[m].evaluations + 1) }

// shares gives most evaluations to the moves that travelled furthest. The
// worse the jumps do, the more goes to the others, which free a chain that
// is stuck where the map is too thin.
func (r round) shares(batched bool) []float64 {
	// Where batches are cheap, an evaluation takes longer in a small one or alone.
	slowness := [lineMove]float64{jumpMove: 1, crankNicolsonMove: 1.6, axisSliceMove: 3, mapSliceMove: 3}
	const sharpness, idle = 4, 1e-15
	shares := make([]float64, moveCount)
	for m := range lineMove {
		rate := r.rate(m)
		if batched {
			rate /= slowness[m]
		}
		shares[m] = math.Pow(rate, sharpness) + idle
	}
	total, doubt := floats.Sum(shares), max(1-r.rate(jumpMove), 0.1)
	for m, least := range [lineMove]float64{jumpMove: 0.1, crankNicolsonMove: 0.3 * doubt, axisSliceMove: 0.06 * doubt, mapSliceMove: 0.1 * doubt} {
		shares[m] = shares[m]/total + least*doubt
	}
	floats.Scale(1/floats.Sum(shares), shares)
	return shares
}
