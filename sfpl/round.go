package sfpl

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/parallel"
)

// round is what the chains did under one map.
type round struct {
	columns        [][]float64 // the draws by parameter, and then their costs
	efforts        [moveCount]effort
	nominal        float64 // evaluations that the draws took
	typical, worst float64 // effective sizes among the parameters
}

func (w *warmUp) round(length int, knots [][]float64) (round, error) {
	const drawsPerRound = 2400
	w.plan.Spacing = max(float64(length*len(w.Chains))/drawsPerRound, 1)
	walkers := make([]*walker, len(w.Chains))
	err := parallel.For(len(walkers), w.opts.Workers, func(k int) error {
		walkers[k] = newWalker(w.targets[k], w.plan, knots)
		walkers[k].tuning = true
		w.Chains[k] = w.Chains[k].restarted(knots)
		// A move may overrun the round a little, but not the sampling that follows.
		return advance(w.Chains[k], walkers[k], w.targets[k], limits{w.Chains[k].Tally.Evaluations + length, math.MaxInt, math.MaxInt})
	})
	if err != nil {
		return round{}, err
	}
	var r round
	w.plan.Reach, w.plan.Leap = 0, 0
	for _, walker := range walkers {
		w.plan.Reach += walker.Reach / float64(len(walkers))
		w.plan.Leap += walker.Leap / float64(len(walkers))
		for m, e := range walker.efforts {
			r.efforts[m].evaluations += e.evaluations
			r.efforts[m].travel += e.travel
		}
	}
	r.worst = math.Inf(1)
	for i := range w.bounds {
		draws := trace(w.Chains, i)
		if w.earlier == nil {
			for k, d := range draws {
				draws[k] = d[len(d)/3:]
			}
		}
		r.columns = append(r.columns, slices.Concat(draws...))
		own, pooled := sizes(draws)
		r.typical, r.worst = r.typical+own/float64(len(w.bounds)), min(r.worst, pooled)
	}
	var costs []float64
	length = shortest(w.Chains)
	for _, c := range w.Chains {
		costs = append(costs, c.Costs[length-len(r.columns[0])/len(w.Chains):length]...)
	}
	r.columns = append(r.columns, costs)
	r.nominal = float64(len(r.columns[0])) * w.plan.Spacing
	return r, nil
}

// sizes returns the effective size of draws, first chain by chain, which is
// what they are worth to a fit, and then allowing for their disagreement and
// for the spread as well as the centre.
func sizes(draws [][]float64) (own, pooled float64) {
	split, length := splitChains(draws)
	if length < 4 || floats.Min(split) == floats.Max(split) {
		return 1, 1
	}
	for c := range slices.Chunk(slices.Clone(split), 2*length) {
		if floats.Min(c) < floats.Max(c) {
			own += effectiveSize(c, length)
		}
	}
	mean, distances := stat.Mean(split, nil), make([]float64, len(split))
	for k, x := range split {
		distances[k] = math.Abs(x - mean)
	}
	return own, min(effectiveSize(split, length), effectiveSize(distances, length))
}

// rate returns how far a move took the chain for each evaluation.
func (r round) rate(m move) float64 { return r.efforts[m].travel / (r.efforts[m].evaluations + 1) }

// shares gives most evaluations to the moves that travelled furthest. The
// worse the jumps do, the more goes to the others, which free a chain that
// is stuck where the map is too thin.
func (r round) shares(batched bool) (shares [moveCount]float64) {
	for m := range lineMove {
		rate := r.rate(m)
		// Where batches are cheap, an evaluation takes longer in a small one or alone.
		if batched && m > localMove {
			rate /= 3
		} else if batched && m == localMove {
			rate /= 1.6
		}
		if r.efforts[m].evaluations > 0 {
			shares[m] = math.Pow(rate, 4) + 1e-15
		}
	}
	total, doubt := floats.Sum(shares[:])+1e-15, max(1-r.rate(jumpMove), 0.1)
	for m, least := range [...]float64{jumpMove: 0.1, localMove: 0.3 * doubt, axisMove: 0.06 * doubt, sliceMove: 0.1 * doubt, hamiltonianMove: 0.1 * doubt} {
		if move(m) != hamiltonianMove || shares[m] > 0 {
			shares[m] = shares[m]/total + least*doubt
		}
	}
	floats.Scale(1/floats.Sum(shares[:]), shares[:])
	return shares
}
