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

const (
	// drawsPerRound is the most draws that a round keeps.
	drawsPerRound = 2400
	// A map whose jumps travel at goodRate needs no more fitting.
	goodRate = 0.7
	// Otherwise fitting ends once a round has these effective sizes: for the
	// worst parameter, the same where lines will need knots, and for a typical one.
	enoughWorst, enoughForLines, enoughTypical = 60, 400, 300
)

// mapping learns the map. It starts from the modes' normals. The chains then
// run in rounds of growing length, and the map is refitted to their draws after
// each. Nothing here is kept for the marginals.
type mapping struct {
	*job
	rng     *rand.Rand
	targets []*target
	fitted  mixture.Map // the part of the map that is fitted to the draws

	length  int // of the next round, in evaluations of each chain
	latest  round
	earlier [][]float64 // the draws of the last round that was fitted, and then their costs
	worth   float64     // their effective size
	settled bool        // more rounds would gain little, or cannot be afforded
}

func newMapping(j *job, rng *rand.Rand, modes []mode, starts []spot) *mapping {
	m := &mapping{job: j, rng: rng, targets: j.newTargets(j.opts.Chains), length: (1000 + 100*len(j.bounds)) / j.opts.Chains}
	// Half the chains start at modes. The others start far off, since the mass
	// need not be near a mode, and so that R-hat compares unlike histories.
	for k := range j.opts.Chains {
		start := starts[k/2%len(starts)]
		if k%2 == 0 {
			start = modes[k/2%len(modes)].spot
		}
		j.Chains = append(j.Chains, newChain(newSource(j.Seed, uint64(k+1)), start.x, start.cost))
	}
	j.Tuning.Shares = []float64{jumpMove: 0.4, crankNicolsonMove: 0.2, axisSliceMove: 0.2, mapSliceMove: 0.2}
	j.Tuning.Beta, j.Tuning.Spacing = 0.5, 1
	m.setMap(mixture.Map{Mixture: mapOfModes(modes)}, nil, 0)
	return m
}

// setMap adds a wide component to a fitted map. Given the draws and costs that
// it was fitted to, it also adds a patch of the given weight where it is too thin.
func (m *mapping) setMap(fitted mixture.Map, draws [][]float64, patchShare float64) {
	const wideShare, wideDoF, patchDoF = 0.05, 3, 6
	wide, ok := fitted.Mixture.Pool(wideDoF)
	if !ok {
		wide = fitted.Mixture[0]
	}
	n, components, u := len(m.bounds), fitted.Mixture, &m.Tuning
	if draws != nil {
		if patch, ok := fitted.Patch(draws[:n], draws[n], patchDoF); ok {
			components = components.With(patch, patchShare)
		}
	}
	m.fitted, u.Warp, u.Map, u.ThinAbove = fitted, fitted.Warp, components.With(wide, wideShare), math.Inf(1)
	if draws != nil {
		// Rescues are dear, so only the worst few draws may call for one.
		const spared, leastExcess = 0.97, 1.5
		weights := mixture.Map{Warp: u.Warp, Mixture: u.Map}.LogWeights(draws[:n], draws[n])
		slices.Sort(weights)
		u.ThinAbove = max(weights[int(spared*float64(len(weights)))], weights[len(weights)/2]+leastExcess)
	}
	if fitted.Warp == nil {
		u.Overall = wide
	} else if overall, ok := mixture.Moments(draws[:n], wideDoF); ok {
		u.Overall = overall
	}
}

// tryJumps draws from the map. It returns the points that a chain of jumps
// would have visited last, and the share of the jumps that it would have taken.
func (m *mapping) tryJumps(count int) (visited []spot, acceptance float64, err error) {
	t, p := m.targets[0], newProposals(jumpBatch, len(m.bounds))
	defer m.charge(t)
	weight := math.Inf(-1)
	err = t.guard(func() {
		for range count / jumpBatch {
			p.draw(t, mixture.Map{Warp: m.Tuning.Warp, Mixture: m.Tuning.Map}, m.rng)
			for k, x := range p.points {
				if p.logWeight(k) > weight-m.rng.ExpFloat64() {
					visited, weight = append(visited, spot{slices.Clone(x), p.costs[k]}), p.logWeight(k)
				}
			}
		}
	})
	slices.Reverse(visited)
	return visited, float64(len(visited)) / float64(count), err
}

// walk runs every chain for length evaluations, under the present tuning.
func (m *mapping) walk(length int) (round, error) {
	m.Tuning.Spacing = max(float64(length*len(m.Chains))/drawsPerRound, 1)
	walkers, covariance := make([]*walker, len(m.Chains)), m.Tuning.covariance()
	err := parallel.For(len(walkers), m.opts.Workers, func(k int) error {
		walkers[k] = newWalker(m.targets[k], m.Tuning, covariance, m.Knots, jumpBatch)
		walkers[k].adapting = true
		m.Chains[k] = m.Chains[k].restarted(m.Knots)
		// A move may overrun the round a little, but not the sampling that follows.
		return advanceChain(m.Chains[k], newSchedule(walkers[k]), m.targets[k], limits{length, math.MaxInt, math.MaxInt})
	})
	if err != nil {
		return round{}, err
	}
	kept := shortest(m.Chains)
	if m.earlier == nil {
		kept -= kept / 3 // while the chains were still on their way
	}
	r := newRound(m.Chains, kept, m.Tuning.Spacing)
	m.Tuning.Beta = 0
	for _, w := range walkers {
		m.WarmUp.add(w.Tally)
		m.Tuning.Beta += w.Beta / float64(len(walkers))
		for kind, e := range w.efforts {
			r.efforts[kind].evaluations += e.evaluations
			r.efforts[kind].travel += e.travel
		}
	}
	return r, nil
}

// linesBudget returns the evaluations that warm-up keeps back for trying lines.
func (m *mapping) linesBudget() int {
	if !m.learnsLines() {
		return 0
	}
	return min(100*len(m.bounds)+200, m.opts.MaxEvaluations/25)
}

// improve runs one round or more, until the map has settled or they have made
// the given number of evaluations.
func (m *mapping) improve(evaluations int) (err error) {
	enough := float64(enoughWorst)
	if m.learnsLines() {
		enough = enoughForLines
	}
	for end := m.WarmUp.Evaluations + min(evaluations, m.opts.MaxEvaluations); ; {
		m.reportWarmUp()
		left := (m.warmUpLeft() - m.linesBudget()) / len(m.Chains)
		if m.settled = left < 3*m.length/2; m.settled {
			m.length = left
		}
		if m.latest, err = m.walk(m.length); err != nil {
			return err
		}
		r := m.latest
		m.Tuning.Shares = r.shares(m.problem.NewBatch != nil)
		if r.rate(jumpMove) > goodRate && r.worst >= 100 {
			m.earlier, m.settled = r.columns, true
			return nil
		}
		// While the map is changing fast, many short rounds do more than a long one.
		if m.length += m.length / 8; m.refit(r) < 1 {
			m.length += m.length * 3 / 4
		}
		if m.settled = m.settled || r.worst >= enough && r.typical >= enoughTypical; m.settled || m.WarmUp.Evaluations >= end {
			return nil
		}
	}
}

// refit fits the map to a round and the one before, and returns what that
// gained in log density for each draw.
func (m *mapping) refit(r round) (gain float64) {
	columns := slices.Clone(r.columns)
	for i, earlier := range m.earlier {
		columns[i] = slices.Concat(every(2, earlier), columns[i])
	}
	size := r.typical + m.worth/2
	m.earlier, m.worth = r.columns, r.typical
	if len(columns[0]) < 10 {
		return 0
	}
	// Many more points than effective ones only take longer.
	stride := len(columns[0])/min(300+2*int(size), drawsPerRound) + 1
	for i, column := range columns {
		columns[i] = every(stride, column)
	}
	var walls [][2]float64
	for _, b := range m.bounds {
		walls = append(walls, [2]float64{b.Min, b.Max})
	}
	fitted, gain := mixture.Refit(m.fitted, columns[:len(m.bounds)], walls, size, m.rng)
	// The worse the jumps do, the larger the patch.
	m.setMap(fitted, columns, max(0.35*(1-r.rate(jumpMove)), 0.05))
	return gain
}

// freeze ends warm-up: it sets how often the chains make a draw, and clears their records.
func (m *mapping) freeze() (err error) {
	// Draws closer than half an effective one add little, and cost time and memory.
	perDraw := m.latest.work / max(m.latest.typical, 1)
	m.Tuning.Spacing = min(max(perDraw/2, 1), float64(10*len(m.bounds)+2*jumpBatch))
	if m.latest.rate(jumpMove) > 0.6 {
		m.Tuning.Spacing = 1
	}
	if m.linesBudget() > 0 && len(m.earlier[0]) > 0 {
		m.Tuning.Spacing = max(m.Tuning.Spacing/2, 1)
		err = m.tryLines(perDraw)
	}
	m.Chains = restarted(m.Chains, m.Knots)
	return err
}

// tryLines measures how much the conditionals on lines vary, and gives lines
// the share of the evaluations that makes the marginals most accurate.
// perDraw is the number of evaluations that an independent draw takes.
func (m *mapping) tryLines(perDraw float64) error {
	const trialShare, leastShare, mostShare = 0.7, 0.05, 0.75
	for i, column := range m.earlier[:len(m.bounds)] {
		sorted := slices.Sorted(slices.Values(column))
		m.Knots = append(m.Knots, knotsToWalls(sorted, m.bounds[i]))
		m.Tuning.Quartiles = append(m.Tuning.Quartiles, [3]float64{sorted[len(sorted)/4], sorted[len(sorted)/2], sorted[len(sorted)*3/4]})
	}
	mixing, spacing := m.Tuning.Shares, m.Tuning.Spacing
	withLines := func(share float64) {
		m.Tuning.Shares = floats.ScaleTo(make([]float64, moveCount), 1-share, mixing)
		m.Tuning.Shares[lineMove], m.Tuning.Spacing = share, spacing
	}
	withLines(trialShare)
	r, err := m.walk(m.linesBudget() / len(m.Chains))
	if err != nil {
		return err
	}
	var lines float64
	variances := make([]float64, len(m.bounds))
	for i := range variances {
		sum := sumConditionals(m.Chains, i)
		lines, variances[i] = lines+float64(sum.Count), sum.variance()
	}
	// A marginal's variance is v·(perSet/share + perDraw/(1−share)) from the
	// lines and perDraw/4 from the draws, over the number of evaluations.
	perSet := float64(len(m.bounds)) * r.efforts[lineMove].evaluations / max(lines, 1)
	both := math.Sqrt(perSet) + math.Sqrt(perDraw)
	if lines > 0 && stat.Mean(variances, nil)*both*both < perDraw/4 {
		withLines(min(math.Sqrt(perSet)/both, mostShare))
	} else {
		withLines(leastShare)
	}
	return nil
}
