package sfpl

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// searchers is the number of descents that run at a time, in warm-up.
const searchers = 4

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
	fitted  mixture.Map // the map without its wide component
	plan    plan
	earlier [][]float64 // the previous round's draws
	worth   float64     // their effective size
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
	for k, c := range l.Chains {
		l.WarmUp.add(c.Tally)
		c.Tally = tally{}
		l.Chains[k] = c.restarted(l.Knots)
	}
	l.Plan = w.plan
	return nil
}

// search finds the modes, and points for the chains to start from.
func (w *warmUp) search() error {
	n, first := len(w.bounds), w.scouts[0]
	allowed := max(w.budget/4, min(w.budget/2, 2*widthsBudget(n)))
	left := func() int {
		budget := allowed
		for _, t := range w.scouts {
			budget -= t.Evaluations
		}
		return budget
	}
	var given, random []spot
	err := first.guard(func() {
		given = first.startAt(w.opts.Start)
		budget := left() - widthsBudget(n)
		if given != nil {
			budget = min(budget, 256)
		}
		random = first.scatter(w.rng, min(64, budget/4), budget)
	})
	if err != nil {
		return err
	}
	if len(given)+len(random) == 0 {
		return errNoFinitePoint
	}
	// The best points go first. The rest stay in random order, since the
	// basin of a narrow mode need not look good from afar.
	best := slices.SortedStableFunc(slices.Values(random), byCost)
	w.starts = slices.Concat(given, best)
	queue := slices.Concat(w.starts[:min(searchers, len(w.starts))], random)

	for wave, fruitful := 0, true; len(queue) > 0 && (wave < 2 || fruitful || allowed-left() < 400*(n+1)); wave++ {
		w.report("warm-up", 0, allowed-left())
		natural := 200 * (n + 1)
		allowance := min(natural, max(left()-min(2*widthsBudget(n)+n*(n+1), left()/2), 0)/searchers)
		if wave == 0 {
			allowance = min(allowance, max(left()-widthsBudget(n), 0)/searchers)
		} else if allowance < natural/10 {
			break
		}
		ends := make([]spot, min(searchers, len(queue)))
		err := parallel.For(len(ends), w.opts.Workers, func(k int) error {
			return w.scouts[k].guard(func() { ends[k] = w.scouts[k].descendToMode(queue[k], w.modes, allowance) })
		})
		if err != nil {
			return err
		}
		queue, fruitful = queue[len(ends):], false
		slices.SortStableFunc(ends, byCost)
		for _, end := range ends {
			// A mode this far above the best would need a vast volume to matter.
			if slices.ContainsFunc(w.modes, func(m mode) bool { return m.covers(end.x, end.cost) || end.cost > m.cost+float64(15+2*n) }) ||
				w.modes != nil && left() < widthsBudget(n) {
				continue
			}
			if err := first.guard(func() { w.modes = append(w.modes, mode{end, first.shapeAt(end, left())}) }); err != nil {
				return err
			}
			fruitful = true
		}
	}
	for _, t := range w.scouts {
		w.WarmUp.add(t.tally)
	}
	w.modes = heaviest(w.modes)
	w.setMap(mixture.Map{Mixture: mapOfModes(w.modes)})
	return nil
}

func (w *warmUp) setMap(fitted mixture.Map) {
	const wideShare, wideDoF = 0.04, 3
	wide, ok := fitted.Mixture.Pool(wideDoF)
	if !ok {
		wide = fitted.Mixture[0]
	}
	w.fitted, w.plan.Warp, w.plan.Map = fitted, fitted.Warp, fitted.Mixture.With(wide, wideShare)
	if fitted.Warp == nil {
		w.plan.Frame = wide
	} else if frame, ok := mixture.Moments(w.earlier, wideDoF); ok {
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
	const enough = 400 // effective draws in a round
	n := len(w.bounds)
	w.plan.Shares = [moveCount]float64{jumpMove: 0.4, localMove: 0.2, axisMove: 0.2, sliceMove: 0.2}
	if w.problem.Gradient != nil {
		w.plan.Shares[hamiltonianMove] = 0.5
	}
	w.plan.Reach, w.plan.Leap = 0.5, 0.5
	pilot := 0
	if w.learnsLines() {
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
		gain := w.refit(outcome)
		w.plan.Shares = outcome.shares(w.problem.NewBatch != nil)
		if outcome.worst >= enough || outcome.worst >= enough/4 && outcome.rate(jumpMove) > 0.65 && gain < 0.05 {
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
	if pilot == 0 {
		return nil
	}
	w.plan.Spacing = max(w.plan.Spacing/2, 1)
	return w.tryLines(pilot, perDraw)
}

// round is what the chains did under one map.
type round struct {
	columns        [][]float64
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

// refit fits the map to the last two rounds, and returns what that gained.
func (w *warmUp) refit(r round) (gain float64) {
	columns := slices.Clone(r.columns)
	for i, earlier := range w.earlier {
		columns[i] = slices.Concat(every(2, earlier), columns[i])
	}
	size := r.typical + w.worth/2
	w.earlier, w.worth = r.columns, r.typical
	if len(columns[0]) < 10 {
		return 0
	}
	fitted, gain := mixture.Refit(w.fitted, columns, size, w.rng)
	w.setMap(fitted)
	return gain
}

// rate returns how far a move took the chain for each evaluation.
func (r round) rate(m move) float64 { return r.efforts[m].travel / (r.efforts[m].evaluations + 1) }

// shares gives most evaluations to the moves that travelled furthest. The
// worse the jumps do, the more goes to the others, which free a chain that
// is stuck where the map is too thin.
func (r round) shares(batched bool) (shares [moveCount]float64) {
	for m := range lineMove {
		rate := r.rate(m)
		if batched && m > localMove {
			rate /= 3
		}
		if r.efforts[m].evaluations > 0 {
			shares[m] = math.Pow(rate, 3) + 1e-15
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

// tryLines measures how much the conditionals on lines vary, and gives lines
// the share of the evaluations that makes the marginals most accurate.
// perDraw is the number of evaluations that an independent draw takes.
func (w *warmUp) tryLines(budget int, perDraw float64) error {
	if len(w.earlier[0]) == 0 {
		return nil
	}
	for i, column := range w.earlier {
		w.Knots = append(w.Knots, placeKnots(slices.Sorted(slices.Values(column)), w.bounds[i]))
	}
	mixing, spacing := w.plan.Shares, w.plan.Spacing
	withLines := func(share float64) {
		floats.ScaleTo(w.plan.Shares[:], 1-share, mixing[:])
		w.plan.Shares[lineMove], w.plan.Spacing = share, spacing/(1-share)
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
		withLines(min(math.Sqrt(perSet)/both, 0.9))
	} else {
		withLines(0.05)
	}
	return nil
}
