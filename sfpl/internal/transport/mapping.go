// Package transport learns a transport map of the target, and samples by the
// Metropolis, slice and line moves that follow it.
package transport

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl/internal/marginal"
	"github.com/darwinlab/darwinlab/sfpl/internal/modesearch"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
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

// Mapping learns the map. It starts from the modes' normals. The chains then
// run in rounds of growing length, and the map is refitted to their draws after
// each. Nothing here is kept for the marginals.
type Mapping struct {
	*run.Job
	Rng     *rand.Rand
	targets []*target.Target
	Fitted  mixture.Map // the part of the map that is fitted to the draws

	Length  int // of the next round, in evaluations of each chain
	Latest  run.Round
	earlier [][]float64 // the draws of the last round that was fitted, and then their costs
	worth   float64     // their effective size
	Settled bool        // more rounds would gain little, or cannot be afforded
}

// NewMapping gives the job its chains, and a first map from the modes' normals.
func NewMapping(j *run.Job, rng *rand.Rand, modes []modesearch.Mode, starts []target.Point) *Mapping {
	m := &Mapping{Job: j, Rng: rng, targets: j.NewTargets(j.Options.Chains), Length: (1000 + 100*len(j.Box)) / j.Options.Chains}
	// Half the chains start at modes. The others start far off, since the mass
	// need not be near a mode, and so that R-hat compares unlike histories.
	for k := range j.Options.Chains {
		start := starts[k/2%len(starts)]
		if k%2 == 0 {
			start = modes[k/2%len(modes)].Point
		}
		j.Chains = append(j.Chains, run.NewChain(run.NewSource(j.Seed, uint64(k+1)), start.X, start.Cost))
		j.Chains[k].Phase = float64(k) / float64(j.Options.Chains)
	}
	j.Tuning.Shares = []float64{run.JumpMove: 0.4, run.CrankNicolsonMove: 0.2, run.AxisSliceMove: 0.2, run.MapSliceMove: 0.2}
	j.Tuning.Beta, j.Tuning.Spacing = 0.5, 1
	m.setMap(mixture.Map{Mixture: modesearch.MapOfModes(modes)}, nil, 0)
	return m
}

// setMap adds a wide component to a fitted map. Given the draws and costs that
// it was fitted to, it also adds a patch of the given weight where it is too thin.
func (m *Mapping) setMap(fitted mixture.Map, draws [][]float64, patchShare float64) {
	const wideShare, wideDoF, patchDoF = 0.05, 3, 6
	wide, ok := fitted.Mixture.Pool(wideDoF)
	if !ok {
		wide = fitted.Mixture[0]
	}
	n, components, u := len(m.Box), fitted.Mixture, &m.Tuning
	if draws != nil {
		if patch, ok := fitted.Patch(draws[:n], draws[n], patchDoF); ok {
			components = components.With(patch, patchShare)
		}
	}
	m.Fitted, u.Warp, u.Map, u.ThinAbove = fitted, fitted.Warp, components.With(wide, wideShare), math.Inf(1)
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

// TryJumps draws from the map. It returns the points that a chain of jumps
// would have visited last, and the share of the jumps that it would have taken.
func (m *Mapping) TryJumps(count int) (visited []target.Point, acceptance float64, err error) {
	t, p := m.targets[0], newProposals(JumpBatch, len(m.Box))
	defer m.Charge(t)
	weight := math.Inf(-1)
	err = t.Guard(func() {
		for range count / JumpBatch {
			p.draw(t, mixture.Map{Warp: m.Tuning.Warp, Mixture: m.Tuning.Map}, m.Rng)
			for k, x := range p.points {
				if p.logWeight(k) > weight-m.Rng.ExpFloat64() {
					visited, weight = append(visited, target.Point{X: slices.Clone(x), Cost: p.costs[k]}), p.logWeight(k)
				}
			}
		}
	})
	slices.Reverse(visited)
	return visited, float64(len(visited)) / float64(count), err
}

// walk runs every chain for length evaluations, under the present tuning.
func (m *Mapping) walk(length int) (run.Round, error) {
	m.Tuning.Spacing = max(float64(length*len(m.Chains))/drawsPerRound, 1)
	walkers, covariance := make([]*Walker, len(m.Chains)), m.Tuning.Covariance()
	err := parallel.For(len(walkers), m.Options.Workers, func(k int) error {
		walkers[k] = NewWalker(m.targets[k], m.Tuning, covariance, m.Knots, JumpBatch)
		walkers[k].adapting = true
		m.Chains[k] = m.Chains[k].Restarted(m.Knots)
		// A move may overrun the round a little, but not the sampling that follows.
		moves, limits := newSchedule(walkers[k]), run.Limits{Pause: length, Budget: math.MaxInt, Draws: math.MaxInt}
		if m.earlier == nil {
			if err := m.arrive(k, moves, limits); err != nil {
				return err
			}
		}
		return run.AdvanceChain(m.Chains[k], moves, m.targets[k], limits)
	})
	if err != nil {
		return run.Round{}, err
	}
	r := run.NewRound(m.Chains, run.Shortest(m.Chains), m.Tuning.Spacing, m.Options.Workers)
	m.Tuning.Beta = 0
	for _, w := range walkers {
		m.WarmUp.Add(w.Chain.Tally)
		m.Tuning.Beta += w.Beta / float64(len(walkers))
		for kind, e := range w.efforts {
			r.Efforts[kind].Evaluations += e.Evaluations
			r.Efforts[kind].Travel += e.Travel
		}
	}
	return r, nil
}

// arrive starts chain k's first round, and drops the draws that it makes on its way. It
// ends with a jump, for a chain that is still far off would spoil the next map.
func (m *Mapping) arrive(k int, moves *schedule, limits run.Limits) error {
	c, t := m.Chains[k], m.targets[k]
	limits.Pause /= 5
	if err := run.AdvanceChain(c, moves, t, limits); err != nil {
		return err
	}
	err := t.Guard(func() {
		if moves.efforts[run.JumpMove].Evaluations == 0 {
			moves.apply(run.JumpMove)
		}
	})
	c.Tally.Add(t.TakeTally())
	m.Chains[k] = c.Restarted(m.Knots)
	m.Chains[k].Tally = c.Tally
	return err
}

// LinesBudget returns the evaluations that warm-up keeps back for trying lines.
func (m *Mapping) LinesBudget() int {
	if !m.LearnsLines() {
		return 0
	}
	return min(100*len(m.Box)+200, m.Options.MaxEvaluations/25)
}

// Improve runs one round or more, until the map has settled or they have made
// the given number of evaluations.
func (m *Mapping) Improve(evaluations int) (err error) {
	enough := float64(enoughWorst)
	if m.LearnsLines() {
		enough = enoughForLines
	}
	for end, spared := m.WarmUp.Evaluations+min(evaluations, m.Options.MaxEvaluations), false; ; {
		m.ReportWarmUp()
		left := (m.WarmUpLeft() - m.LinesBudget()) / len(m.Chains)
		if m.Settled = left < 3*m.Length/2; m.Settled {
			m.Length = left
		}
		if m.Latest, err = m.walk(m.Length); err != nil {
			return err
		}
		r := m.Latest
		m.Tuning.Shares = shares(r, m.Problem.NewBatch != nil)
		if r.Rate(run.JumpMove) > goodRate && (r.Worst >= 100 || !spared && !r.Stuck()) {
			// So few draws would make a good map worse. One more round can confirm it.
			if m.earlier, m.Settled, spared = r.Columns, m.Settled || r.Worst >= 100, true; m.Settled {
				return nil
			}
			continue
		}
		// While the map is changing fast, many short rounds do more than a long one.
		if m.Length += m.Length / 8; m.Refit(r) < 1 {
			m.Length += m.Length * 3 / 4
		}
		if m.Settled = m.Settled || r.Worst >= enough && r.Typical >= enoughTypical; m.Settled || m.WarmUp.Evaluations >= end {
			return nil
		}
	}
}

// Refit fits the map to a round and the one before, and returns what that
// gained in log density for each draw.
func (m *Mapping) Refit(r run.Round) (gain float64) {
	columns := slices.Clone(r.Columns)
	for i, earlier := range m.earlier {
		columns[i] = slices.Concat(numeric.Every(2, earlier), columns[i])
	}
	size := r.Typical + m.worth/2
	m.earlier, m.worth = r.Columns, r.Typical
	if len(columns[0]) < 10 {
		return 0
	}
	// Many more points than effective ones only take longer.
	stride := len(columns[0])/min(300+2*int(size), drawsPerRound) + 1
	for i, column := range columns {
		columns[i] = numeric.Every(stride, column)
	}
	var walls [][2]float64
	for _, b := range m.Box {
		walls = append(walls, [2]float64{b.Min, b.Max})
	}
	fitted, gain := mixture.Refit(m.Fitted, columns[:len(m.Box)], walls, size, m.Rng)
	// The worse the jumps do, the larger the patch.
	m.setMap(fitted, columns, max(0.35*(1-r.Rate(run.JumpMove)), 0.05))
	return gain
}

// Freeze ends warm-up: it sets how often the chains make a draw, and clears their records.
func (m *Mapping) Freeze() (err error) {
	// Draws closer than half an effective one add little, and cost time and memory.
	perDraw := m.Latest.Work / max(m.Latest.Typical, 1)
	m.Tuning.Spacing = min(max(perDraw/2, 1), float64(10*len(m.Box)+2*JumpBatch))
	if m.Latest.Rate(run.JumpMove) > 0.6 {
		m.Tuning.Spacing = 1
	}
	if m.LinesBudget() > 0 && len(m.earlier[0]) > 0 {
		m.Tuning.Spacing = max(m.Tuning.Spacing/2, 1)
		err = m.tryLines(perDraw)
	}
	m.Chains = run.Restarted(m.Chains, m.Knots)
	return err
}

// tryLines measures how much the conditionals on lines vary, and gives lines
// the share of the evaluations that makes the marginals most accurate.
// perDraw is the number of evaluations that an independent draw takes.
func (m *Mapping) tryLines(perDraw float64) error {
	const trialShare, leastShare, mostShare, diagnosedDraws = 0.7, 0.05, 0.75, 1300
	for i, column := range m.earlier[:len(m.Box)] {
		sorted := slices.Sorted(slices.Values(column))
		m.Knots = append(m.Knots, marginal.KnotsToWalls(sorted, m.Box[i]))
		m.Tuning.Quartiles = append(m.Tuning.Quartiles, [3]float64{sorted[len(sorted)/4], sorted[len(sorted)/2], sorted[len(sorted)*3/4]})
	}
	mixing, spacing := m.Tuning.Shares, m.Tuning.Spacing
	withLines := func(share float64) {
		m.Tuning.Shares = floats.ScaleTo(make([]float64, run.MoveCount), 1-share, mixing)
		m.Tuning.Shares[run.LineMove], m.Tuning.Spacing = share, spacing
	}
	withLines(trialShare)
	r, err := m.walk(m.LinesBudget() / len(m.Chains))
	if err != nil {
		return err
	}
	var lines float64
	var variances []float64
	for i := range m.Box {
		sum := run.SumConditionals(m.Chains, i)
		if lines += float64(sum.Count); sum.Count > 1 {
			variances = append(variances, sum.SeenVariance())
		}
	}
	// A marginal's variance is v·(perSet/share + perDraw/(1−share)) from the
	// lines and perDraw/4 from the draws, over the number of evaluations.
	perSet := float64(len(m.Box)) * r.Efforts[run.LineMove].Evaluations / max(lines, 1)
	both := math.Sqrt(perSet) + math.Sqrt(perDraw)
	if lines > 0 && variances != nil && stat.Mean(variances, nil)*both*both < perDraw/4 {
		// The other moves must still make enough draws for R-hat to be sure.
		needed := diagnosedDraws * perDraw / float64(m.Options.MaxEvaluations-m.WarmUp.Evaluations)
		withLines(max(min(math.Sqrt(perSet)/both, mostShare, 1-needed), leastShare))
	} else {
		withLines(leastShare)
	}
	return nil
}
