package sfpl

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/parallel"
)

// maxRHat is the R-hat above which chains are held to disagree.
const maxRHat = 1.01

// Learn returns the marginal distributions of the density ∝ exp(−V/D) on the
// problem's box, with draws from it and diagnostics. Read the result's
// Warnings before its numbers.
//
// The default budget is 10,000 evaluations for each free parameter, and at
// least 100,000, or 1,000 sweeps under Grid and Collocation. With a goal (Draws,
// MinESS or Tolerance) it is 100 times that. Warm-up takes what it needs, up to
// about 40% of the budget.
//
// If ctx is cancelled, Learn returns promptly with ctx's error and what it
// has learned so far, which is nil if it had made no draws.
func Learn(ctx context.Context, problem Problem, opts Options) (*Result, error) {
	l, err := newLearner(ctx, problem, opts)
	if err != nil {
		return nil, err
	}
	l.run = &run{Method: l.opts.Method, D: l.opts.D, Seed: l.opts.Seed, Nodes: l.opts.Nodes, Bounds: slices.Clone(problem.Bounds)}
	switch least := l.leastBudget(); {
	case l.opts.MaxEvaluations < least:
		err = fmt.Errorf("sfpl: Options.MaxEvaluations is %d: this problem needs at least %d", l.opts.MaxEvaluations, least)
	case len(l.bounds) == 0:
		err = errors.New("sfpl: Problem.Bounds fixes every parameter: give at least one a Min below its Max")
	case l.Method == Adaptive:
		err = l.warmUp()
	default:
		err = l.startSweeps()
	}
	if err != nil {
		return nil, err
	}
	return l.sample()
}

// Resume continues the run that gave from, which it leaves unchanged. The
// problem must be the same. The budget and the goals in opts count from the
// start of the run. D, Seed, Start, Method, Nodes and Chains stay as they were.
//
// The result equals that of one unbroken run with these options, as long as
// the first budget did not cut warm-up short, and the two either both or
// neither aim at Draws or MinESS alone, since warm-up plans for that.
func Resume(ctx context.Context, problem Problem, from *Result, opts Options) (*Result, error) {
	if from == nil || len(from.runs) != 1 {
		return nil, errors.New("sfpl: Resume needs the result of one run: resume the runs one by one, and merge them afterwards")
	}
	r := *from.runs[0]
	opts.D, opts.Method, opts.Nodes, opts.Chains = r.D, r.Method, r.Nodes, len(r.Chains)
	l, err := newLearner(ctx, problem, opts)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(problem.Bounds, r.Bounds) {
		return nil, errors.New("sfpl: Problem.Bounds differs from that of the run to resume: give the same problem")
	}
	if r.Plan.Shares[hamiltonianMove] > 0 && problem.Gradient == nil {
		return nil, errors.New("sfpl: Problem.Gradient is nil, but the run to resume had one: give the same problem")
	}
	// One point is a cheap check, and the run's counts do not include it.
	t, last := l.newTarget(), r.Chains[0]
	var cost float64
	if err := t.guard(func() { cost = t.cost(last.X) }); err != nil {
		return nil, err
	}
	if !(cost == last.Cost || math.Abs(cost-last.Cost) <= 1e-6*(1+math.Abs(last.Cost))) {
		return nil, fmt.Errorf("sfpl: Problem.Cost differs from that of the run to resume, at %v: give the same problem", t.expand(last.X))
	}
	l.run, r.Chains = &r, slices.Clone(r.Chains)
	for k, c := range r.Chains {
		r.Chains[k] = c.detached()
	}
	res, err := l.sample()
	if err == nil && res.Evaluations == from.Evaluations {
		res.Warnings = append(res.Warnings, "there was nothing to resume: the budget and the goals count from the start of the run, so give larger ones")
	}
	return res, err
}

// run is all that one call of Learn has made and needs to go on. Its fields
// are exported only so that gob saves them.
type run struct {
	Method Method
	D      float64
	Seed   uint64
	Nodes  int
	Bounds []Interval

	WarmUp tally
	// Rugged says that warm-up is likely to have missed modes.
	Rugged bool
	Plan   plan
	// Knots holds the edges of the cells in which conditionals are summed,
	// by free parameter. It is nil if none are.
	Knots  [][]float64
	Chains []*chain
	// Stage says how far every chain has sampled, in growths by a twentieth.
	Stage int
}

func (r *run) tally() tally {
	t := r.WarmUp
	for _, c := range r.Chains {
		t.add(c.Tally)
	}
	return t
}

// learner carries out a run.
type learner struct {
	*run
	problem   Problem
	opts      Options
	bounds    []Interval // of the free parameters
	newTarget func() *target
	targets   []*target // one for each chain
	laggard   int       // the free parameter that last missed the goal
	nearness  float64   // how much of the goal it had reached
	fraction  float64   // the progress reported last
}

func newLearner(ctx context.Context, problem Problem, opts Options) (*learner, error) {
	opts, err := opts.prepare(problem)
	if err != nil {
		return nil, err
	}
	l := &learner{problem: problem, opts: opts, newTarget: func() *target { return newTarget(ctx, problem, opts.D) }}
	_, l.bounds = freeParameters(problem.Bounds)
	if draws := max(float64(opts.Draws), opts.MinESS); draws*float64(len(problem.Bounds)) > maxValues {
		return nil, fmt.Errorf("sfpl: %.0f draws of %d parameters are over the limit of %d values: lower Options.Draws or MinESS", draws, len(problem.Bounds), maxValues)
	}
	if opts.MaxEvaluations == 0 {
		l.opts.MaxEvaluations = max(10_000*len(l.bounds), 100_000, 2000*opts.Chains)
		if opts.Method != Adaptive {
			l.opts.MaxEvaluations = max(1000, opts.Draws+opts.Chains) * sweepCost(l.newTarget(), opts.Method, opts.Nodes)
		}
		if l.hasGoal() {
			l.opts.MaxEvaluations = int(min(100*float64(l.opts.MaxEvaluations)+100*float64(opts.Draws), math.MaxInt/2))
		}
	}
	for range opts.Chains {
		l.targets = append(l.targets, l.newTarget())
	}
	return l, nil
}

func (l *learner) leastBudget() int {
	if l.Method == Adaptive {
		return 6*widthsBudget(len(l.bounds)) + 1000*l.opts.Chains
	}
	return l.opts.Chains * (1 + sweepCost(l.targets[0], l.Method, l.Nodes))
}

func (l *learner) hasGoal() bool { return l.opts.Draws > 0 || l.seeksAccuracy() }

// drawsPerChain returns each chain's share of Options.Draws.
func (l *learner) drawsPerChain() int { return (l.opts.Draws + len(l.Chains) - 1) / len(l.Chains) }

func (l *learner) seeksAccuracy() bool { return l.opts.MinESS > 0 || l.opts.Tolerance > 0 }

// learnsLines reports whether the marginals' accuracy is what counts. Lines
// buy that, but make fewer effective draws than the other moves.
func (l *learner) learnsLines() bool { return !l.hasGoal() || l.opts.Tolerance > 0 }

func (l *learner) report(stage string, nearness float64, evaluations int) {
	l.fraction = min(max(l.fraction, nearness, float64(evaluations)/float64(l.opts.MaxEvaluations)), 1)
	l.opts.Progress(Progress{Stage: stage, Fraction: l.fraction, Evaluations: evaluations})
}

// stepper is a method's way to advance a chain.
type stepper interface {
	attach(*chain)
	// dearest returns the most evaluations that a step can take.
	dearest() int
	step()
}

// limits ends a stretch of a chain: once it has made pause evaluations, before
// it could exceed budget, or once it has kept enough draws.
type limits struct{ pause, budget, draws int }

func advance(c *chain, s stepper, t *target, l limits) error {
	s.attach(c)
	t.tally = c.Tally
	err := t.guard(func() {
		for t.Evaluations < l.pause && t.Evaluations <= l.budget-s.dearest() && len(c.Costs) < l.draws {
			s.step()
		}
	})
	c.Tally = t.tally
	return err
}

func (l *learner) steppers() []stepper {
	var basis *sineBasis
	if l.Method == Collocation {
		basis = newSineBasis(l.Nodes)
	}
	steppers := make([]stepper, len(l.targets))
	for k, t := range l.targets {
		if l.Method == Adaptive {
			steppers[k] = newWalker(t, l.Plan, l.Knots)
		} else {
			steppers[k] = newSweeper(t, l.run, basis, k == 0)
		}
	}
	return steppers
}

// sample advances the chains in stages. Near the goal, each is a tenth as long
// as all before it. Where those end depends on nothing else, so that a resumed
// run looks at its goal at the same points as an unbroken one.
func (l *learner) sample() (*Result, error) {
	steppers := l.steppers()
	wanted := l.drawsPerChain()
	limit := limits{budget: (l.opts.MaxEvaluations - l.WarmUp.Evaluations) / len(l.Chains), draws: math.MaxInt}
	if wanted > 0 && !l.seeksAccuracy() {
		limit.draws = wanted
	}
	canGoOn := func(c *chain) bool {
		return c.Tally.Evaluations <= limit.budget-steppers[0].dearest() && len(c.Costs) < limit.draws
	}
	for {
		if l.seeksAccuracy() && shortest(l.Chains) >= wanted {
			if diagnostics := l.checkGoal(); diagnostics != nil {
				return l.finish(diagnostics), nil
			}
		}
		stage := l.nextStage(wanted, limit.budget)
		limit.pause = int(100 * math.Pow(1.05, float64(stage-1)))
		// The stage runs on forks, so that a cancelled one leaves no trace.
		next := make([]*chain, len(l.Chains))
		err := parallel.For(len(next), l.opts.Workers, func(k int) error {
			next[k] = l.Chains[k].fork()
			return advance(next[k], steppers[k], l.targets[k], limit)
		})
		if err != nil {
			if !errors.Is(err, l.targets[0].done()) || shortest(l.Chains) == 0 {
				return nil, err
			}
			return l.finish(nil, "the run was cancelled, and these results rest on the draws so far: Resume can go on from here"), err
		}
		l.Chains = next
		l.boundMemory(wanted)

		if shortest(l.Chains) >= limit.draws {
			return l.finish(nil), nil
		}
		if !slices.ContainsFunc(l.Chains, canGoOn) {
			return l.finishSpent(wanted)
		}
		l.Stage = stage
		nearness := l.nearness
		if limit.draws == wanted {
			nearness = float64(shortest(l.Chains)) / float64(wanted)
		}
		l.report("sampling", nearness, l.tally().Evaluations)
	}
}

// nextStage returns where the chains pause next. Workers wait for each other
// there, so while the end is known to be far off, it takes longer strides.
func (l *learner) nextStage(wanted, budget int) int {
	done := float64(l.Chains[0].Tally.Evaluations) / float64(budget)
	if l.hasGoal() {
		// The margin allows for draws that come in bursts.
		done = max(done, float64(shortest(l.Chains)+2*jumpBatch)/float64(wanted))
	}
	// A stride adds about a tenth of the whole, and at most doubles the run.
	tenths := int(math.Log1p(min(0.1/done, 1)) / math.Log(1.1))
	return l.Stage + 2*max(tenths, 1)
}

// boundMemory thins the draws of a long run to what the goals can use.
func (l *learner) boundMemory(wanted int) {
	total := max(min(200_000, 2_000_000/len(l.bounds)), 8*int(l.opts.MinESS))
	most := max(total/len(l.Chains), 3*wanted, 100)
	for slices.ContainsFunc(l.Chains, func(c *chain) bool { return len(c.Costs) > most }) {
		for _, c := range l.Chains {
			c.halve()
		}
	}
}

// checkGoal returns the diagnostics if every parameter has met MinESS and
// Tolerance. It starts with the last laggard, which is usually the only one
// that it needs to look at.
func (l *learner) checkGoal() []Diagnostic {
	if draws := float64(len(l.Chains) * shortest(l.Chains)); draws < max(l.opts.MinESS, leastESS) || shortest(l.Chains) < 4 {
		return nil
	}
	n := len(l.bounds)
	diagnostics, nearness := make([]Diagnostic, n), make([]float64, n)
	for done, count := 0, 1; done < n; done, count = done+count, l.opts.Workers {
		count = min(count, n-done)
		_ = parallel.For(count, l.opts.Workers, func(k int) error { // no job can fail
			i := (l.laggard + done + k) % n
			diagnostics[i], nearness[i] = l.progressOf(i)
			return nil
		})
		for k := range count {
			if i := (l.laggard + done + k) % n; !(nearness[i] >= 1 && diagnostics[i].RHat < maxRHat) {
				l.laggard, l.nearness = i, min(nearness[i], 0.95)
				return nil
			}
		}
	}
	return diagnostics
}

// progressOf returns how much of the goal free parameter i has reached. Its
// diagnostics are complete if that is 1 or more.
func (l *learner) progressOf(i int) (d Diagnostic, nearness float64) {
	least := max(l.opts.MinESS, leastESS)
	d = diagnose(trace(l.Chains, i), least)
	nearness = min(d.ESSBulk/least, d.ESSTail/leastESS)
	if _, d.CDFError = blend([]*run{l.run}, i, d.ESSBulk); l.opts.Tolerance > 0 {
		ratio := l.opts.Tolerance / d.CDFError
		nearness = min(nearness, ratio*ratio)
	}
	return d, nearness
}

// finishSpent ends a run whose budget is used up.
func (l *learner) finishSpent(wanted int) (*Result, error) {
	if shortest(l.Chains) == 0 {
		return nil, fmt.Errorf("sfpl: Options.MaxEvaluations (%d) ran out before the first draw: raise it", l.opts.MaxEvaluations)
	}
	if shortest(l.Chains) < wanted || l.seeksAccuracy() && l.checkGoal() == nil {
		return l.finish(nil, fmt.Sprintf("the budget of %d evaluations ran out before the goal was met: "+
			"raise Options.MaxEvaluations, and Resume", l.opts.MaxEvaluations)), nil
	}
	return l.finish(nil), nil
}

func (l *learner) finish(diagnostics []Diagnostic, warnings ...string) *Result {
	length := shortest(l.Chains)
	if wanted := l.drawsPerChain(); wanted > 0 && !l.seeksAccuracy() {
		length = min(length, wanted)
	}
	res := summarise(l.problem.names(), []*run{l.run}, length, diagnostics, l.opts.Workers)
	res.Warnings = append(warnings, res.Warnings...)
	l.report("done", 1, res.Evaluations)
	return res
}
