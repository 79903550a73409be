package sfpl

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/mixture"
)

// warmUp learns the adaptive method's plan. It finds the target's modes by
// descents from random points, and starts its map from their curvatures. The
// chains then run in rounds of doubling length, and the map is refitted to
// their draws after each. Nothing here is kept for the marginals.
type warmUp struct {
	*learner
	rng     *rand.Rand
	budget  int
	scouts  []*target
	starts  []spot
	modes   []mode
	fitted  mixture.Map // the part of the map that is fitted to the draws
	plan    plan
	earlier [][]float64 // the previous round's draws, and then their costs
	worth   float64     // their effective size

	patchShare float64 // of the map; the worse the jumps do, the larger
}

func (l *learner) warmUp() error {
	w := &warmUp{learner: l, rng: rand.New(newSource(l.Seed, 0)), budget: l.opts.MaxEvaluations / 5 * 2}
	for range searchers {
		w.scouts = append(w.scouts, l.newTarget())
	}
	if err := w.search(); err != nil {
		return err
	}
	// Half the chains start at modes. The others start far off, since the mass
	// need not be near a mode, and so that R-hat compares unlike histories.
	for k := range l.opts.Chains {
		start := w.starts[k/2%len(w.starts)]
		if k%2 == 0 {
			start = w.modes[k/2%len(w.modes)].spot
		}
		l.Chains = append(l.Chains, &chain{Source: newSource(l.Seed, uint64(k+1)), X: slices.Clone(start.x), Cost: start.cost})
	}
	if err := w.adapt(); err != nil {
		return err
	}
	for k, c := range w.Chains {
		w.WarmUp.add(c.Tally)
		w.Chains[k] = c.restarted(w.Knots)
		w.Chains[k].Tally = tally{}
	}
	w.Plan = w.plan
	return nil
}

// setMap adds a wide component to a fitted map, and a patch if the draws and
// costs that it was fitted to are given.
func (w *warmUp) setMap(fitted mixture.Map, draws [][]float64) {
	const wideShare, wideDoF, patchDoF = 0.05, 3, 6
	wide, ok := fitted.Mixture.Pool(wideDoF)
	if !ok {
		wide = fitted.Mixture[0]
	}
	n, m := len(w.bounds), fitted.Mixture
	if draws != nil {
		if patch, ok := fitted.Patch(draws[:n], draws[n], patchDoF); ok {
			m = m.With(patch, w.patchShare)
		}
	}
	w.fitted, w.plan.Warp, w.plan.Map = fitted, fitted.Warp, m.With(wide, wideShare)
	w.plan.Trap = math.Inf(1)
	if draws != nil {
		// Rescues are dear, so only the worst few draws may be in a trap.
		weights := mixture.Map{Warp: w.plan.Warp, Mixture: w.plan.Map}.LogWeights(draws[:n], draws[n])
		slices.Sort(weights)
		w.plan.Trap = max(weights[len(weights)*97/100], weights[len(weights)/2]+1.5)
	}
	if fitted.Warp == nil {
		w.plan.Frame = wide
	} else if frame, ok := mixture.Moments(draws[:n], wideDoF); ok {
		w.plan.Frame = frame
	}
}

func (w *warmUp) spent() int {
	spent := w.WarmUp.Evaluations
	for _, c := range w.Chains {
		spent += c.Tally.Evaluations
	}
	return spent
}

// adapt runs the rounds, until the map is good or the draws were enough to fit it.
func (w *warmUp) adapt() error {
	enough := 60.0 // effective draws in a round, for the worst parameter
	n := len(w.bounds)
	w.plan.Shares = [moveCount]float64{jumpMove: 0.4, localMove: 0.2, axisMove: 0.2, sliceMove: 0.2}
	if w.problem.Gradient != nil {
		w.plan.Shares[hamiltonianMove] = 0.5
	}
	w.plan.Reach, w.plan.Leap = 0.5, 0.5
	pilot := 0
	if w.learnsLines() {
		enough = 400
		pilot = min(100*n+200, (w.budget-w.spent())/8)
	}
	var outcome round
	for length, last := (1000+100*n)/len(w.Chains), false; !last; {
		w.report("warm-up", 0, w.spent())
		if left := (w.budget - pilot - w.spent()) / len(w.Chains); left < 3*length/2 {
			length, last = left, true
		}
		var err error
		if outcome, err = w.round(length, nil); err != nil {
			return err
		}
		w.plan.Shares = outcome.shares(w.problem.NewBatch != nil)
		if outcome.rate(jumpMove) > 0.7 && outcome.worst >= 100 {
			w.earlier = outcome.columns
			break
		}
		gain := w.refit(outcome)
		if outcome.worst >= enough && outcome.typical >= 300 {
			break
		}
		// While the map is changing fast, many short rounds do more than a long one.
		if length += length / 8; gain < 1 {
			length += length * 3 / 4
		}
	}
	// Draws closer than this add little, and cost time and memory.
	perDraw := outcome.nominal / max(outcome.typical, 1)
	w.plan.Spacing = min(max(perDraw/2, 1), float64(10*n+maxLeaps))
	if outcome.rate(jumpMove) > 0.6 {
		w.plan.Spacing = 1
	}
	if pilot == 0 {
		return nil
	}
	w.plan.Spacing = max(w.plan.Spacing/2, 1)
	return w.tryLines(pilot, perDraw)
}

// refit fits the map to the last two rounds, and returns what that gained.
func (w *warmUp) refit(r round) (gain float64) {
	columns := slices.Clone(r.columns)
	for i, earlier := range w.earlier {
		columns[i] = slices.Concat(every(2, earlier), columns[i])
	}
	size := r.typical + w.worth/2
	w.patchShare = max(0.35*(1-r.rate(jumpMove)), 0.05)
	w.earlier, w.worth = r.columns, r.typical
	if len(columns[0]) < 10 {
		return 0
	}
	// Many more points than effective ones only take longer.
	stride := len(columns[0])/min(300+2*int(size), 2400) + 1
	for i, column := range columns {
		columns[i] = every(stride, column)
	}
	var walls [][2]float64
	for _, b := range w.bounds {
		walls = append(walls, [2]float64{b.Min, b.Max})
	}
	fitted, gain := mixture.Refit(w.fitted, columns[:len(w.bounds)], walls, size, w.rng)
	w.setMap(fitted, columns)
	return gain
}

// tryLines measures how much the conditionals on lines vary, and gives lines
// the share of the evaluations that makes the marginals most accurate.
// perDraw is the number of evaluations that an independent draw takes.
func (w *warmUp) tryLines(budget int, perDraw float64) error {
	if len(w.earlier[0]) == 0 {
		return nil
	}
	for i, column := range w.earlier[:len(w.bounds)] {
		w.Knots = append(w.Knots, placeKnots(slices.Sorted(slices.Values(column)), w.bounds[i]))
	}
	mixing, spacing := w.plan.Shares, w.plan.Spacing
	withLines := func(share float64) {
		floats.ScaleTo(w.plan.Shares[:], 1-share, mixing[:])
		w.plan.Shares[lineMove], w.plan.Spacing = share, spacing
	}
	withLines(0.7)
	r, err := w.round(budget/len(w.Chains), w.Knots)
	if err != nil {
		return err
	}
	var lines float64
	variances := make([]float64, len(w.bounds))
	for i := range variances {
		sum := sumConditionals(w.Chains, i)
		lines, variances[i] = lines+float64(sum.Count), sum.variance()
	}
	// A marginal's variance is v·(perSet/share + perDraw/(1−share)) from the
	// lines and perDraw/4 from the draws, over the number of evaluations.
	perSet := float64(len(w.bounds)) * r.efforts[lineMove].evaluations / max(lines, 1)
	both := math.Sqrt(perSet) + math.Sqrt(perDraw)
	if lines > 0 && stat.Mean(variances, nil)*both*both < perDraw/4 {
		withLines(min(math.Sqrt(perSet)/both, 0.75))
	} else {
		withLines(0.05)
	}
	return nil
}
