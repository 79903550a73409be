package warmup

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/sfpl/internal/mirror"
	"github.com/darwinlab/darwinlab/sfpl/internal/modesearch"
	"github.com/darwinlab/darwinlab/sfpl/internal/nuts"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
	"github.com/darwinlab/darwinlab/sfpl/internal/transport"
)

const (
	// trialJumps is the number of jumps that test the first map.
	trialJumps = 256
	// A map is promising while its jumps travel at promisingRate, and needs no
	// help from NUTS at sufficientRate. Below uselessRate they do not repay their time.
	promisingRate, sufficientRate, uselessRate = 0.3, 0.6, 0.01
	// enoughESS is the worst effective size at which a pilot has mixed well.
	enoughESS = 100
	// NUTS is dear if an effective draw takes more work than dearWork, and the
	// budget would buy fewer than ampleESS. A map of up to FewParameters is then
	// learned in full, to see whether it does better.
	dearWork, ampleESS = 300, 2000
)

// adapt finds the target, and chooses and tunes the adaptive method's sampler:
// the map's moves, NUTS with or without the map's jumps, or pairs of mirror images.
// It goes by counts alone, so that one seed makes one choice.
func adapt(j *run.Job) error {
	rng := rand.New(run.NewSource(j.Seed, run.WarmUpStream))
	if j.SkipsMap() {
		return warmUpWithoutMap(j, rng)
	}
	found, err := modesearch.Find(j, rng)
	if err != nil {
		return err
	}
	if found.Misleading {
		if err := warmUpWithoutMap(j, rng); !errors.Is(err, nuts.ErrBudget) && !errors.Is(err, nuts.ErrNotSmooth) {
			return err
		}
	}
	if err := j.CheckAgreement(found.Modes[0].X, found.Modes[0].Shape.Widths()); err != nil {
		return err
	}
	m := transport.NewMapping(j, rng, found.Modes, found.Starts)
	// NUTS needs at least this much to warm up: 80 iterations of 16 evaluations.
	if j.Problem.HasGradient() && j.WarmUpLeft() > 2*80*16*j.NUTSChains() {
		if trial, err := compete(m, found); err != nil {
			return err
		} else if trial != nil {
			if trial.Adopt(); len(found.Modes) > 1 || trial.Divergent > 0 {
				return nil
			}
			return mirror.Try(trial.Sampler)
		}
	}
	if !m.Settled {
		if err := m.Improve(math.MaxInt); err != nil {
			return err
		}
	}
	return m.Freeze()
}

// warmUpWithoutMap tunes NUTS alone.
func warmUpWithoutMap(j *run.Job, rng *rand.Rand) error {
	start, err := findStarts(j, rng)
	if err != nil {
		return err
	}
	trial, err := nuts.Tune(j, start)
	if err == nil {
		trial.Adopt()
	}
	return err
}

// compete tries the map and NUTS, and returns NUTS if that is the better.
func compete(m *transport.Mapping, found modesearch.Result) (*nuts.Trial, error) {
	modes := found.Modes
	starts, rate, err := m.TryJumps(trialJumps)
	if err != nil {
		return nil, err
	}
	if trial, err := tryNearNormal(m, modes, starts, rate); trial != nil || err != nil {
		return trial, err
	}
	// Only the map learns lines, so it has its full chance where accuracy counts.
	// Elsewhere it must show its promise at once.
	patient := m.LearnsLines() && len(m.Box) <= modesearch.FewParameters
	promising := promisingRate
	if found.Joined && !m.LearnsLines() {
		promising = sufficientRate
	}
	for err == nil && !m.Settled && (patient || rate >= promising || len(starts) == 0) {
		err = m.Improve(0)
		starts, rate = run.Places(m.Chains), m.Latest.Rate(run.JumpMove)
		patient = patient && m.WarmUp.Evaluations < run.BudgetPerParameter*len(m.Box)
	}
	if err != nil || m.Settled && rate >= promisingRate {
		return nil, err
	}
	if m.LeftToItself() {
		// The default budget is the map's. NUTS has one of its own.
		whole, before := m.Options.MaxEvaluations, m.WarmUp.Evaluations
		m.Options.MaxEvaluations = max(whole, run.DefaultNUTSBudget)
		defer func() { m.Options.MaxEvaluations = whole + m.WarmUp.Evaluations - before }()
	}
	// Where jumps are rare, only chains that start in each mode let R-hat compare them.
	if important := min(modesearch.CountImportant(modes), m.NUTSChains()/2); important > 1 {
		for _, mode := range modes[:important] {
			starts = slices.Insert(starts, 0, mode.Point)
		}
	}
	start := nuts.StartFromMap(m.Tuning, starts)
	// Jumps are dear, so where only draws count and no ridge parts the modes, NUTS first tries to do without.
	few := len(m.Box) <= modesearch.MaxRefitted
	thrifty := few && found.Joined && !m.LearnsLines()
	start.Jumps = !thrifty && (few || len(modes) > 1 || rate >= uselessRate)
	if len(m.Box) <= modesearch.FewParameters {
		start.Rival = max(dearWork, float64(m.Options.MaxEvaluations)/ampleESS)
	}
	trial, err := nuts.Tune(m.Job, start)
	if err == nil && thrifty {
		trial.MayJump, err = needsNoJumps(trial)
	}
	if err == nil && (start.Jumps || thrifty && !trial.MayJump) {
		err = learnJumps(m, trial)
	}
	if err == nil && trial.Jumpers != nil {
		_, rate, err = m.TryJumps(trialJumps)
	}
	switch {
	case errors.Is(err, nuts.ErrBudget) || errors.Is(err, nuts.ErrNotSmooth):
		return nil, nil
	case err != nil:
		return nil, err
	case rate >= sufficientRate || trial.Pilot.Price() > start.Rival:
		return rematch(m, trial)
	}
	return trial, nil
}

// needsNoJumps reports whether a pilot mixed well, and no wide tail lies beyond it.
// Trajectories enter such a tail so seldom that a short run may end without it.
func needsNoJumps(trial *nuts.Trial) (bool, error) {
	const negligible = 1e-3
	if !trial.Mixes() {
		return false, nil
	}
	mass, err := mirror.FarMass(trial.Sampler)
	return mass < negligible, err
}

// learnJumps fits the map to the draws of ever longer pilots, until they mix
// well. It gives the jumps up if they turn out useless.
func learnJumps(m *transport.Mapping, trial *nuts.Trial) error {
	const mostPilots = 4
	for pilots := 1; ; pilots++ {
		last := trial.Pilot
		done := last.Worst >= enoughESS || pilots == mostPilots || 3*last.Work > float64(m.WarmUpLeft())
		// Chains that are stuck apart need even the rarest jumps.
		if last.Rate(run.JumpMove) < uselessRate && !last.Stuck() && (done && pilots > 1 || len(m.Box) > modesearch.MaxRefitted) {
			trial.Jumpers = nil
			return trial.ShortenStep(math.Inf(1))
		}
		m.Refit(last)
		if trial.FollowMap(); done {
			return nil
		}
		if err := trial.RunPilot(nuts.PilotDraws << pilots); err != nil {
			return err
		}
	}
}

// rematch learns the map in full from where NUTS' pilot ended, if the budget
// allows. It returns NUTS if that still makes an effective draw for less work.
func rematch(m *transport.Mapping, trial *nuts.Trial) (*nuts.Trial, error) {
	if m.WarmUpLeft() < m.LinesBudget()+2*m.Length*len(m.Chains) {
		return trial, nil
	}
	for k, c := range m.Chains {
		from := trial.PilotChains[k%len(trial.PilotChains)]
		m.Chains[k] = run.NewChain(c.Source, from.X, from.Cost)
	}
	// A pilot that has not mixed understates its price.
	if err := m.Improve(math.MaxInt); err != nil || trial.Pilot.Worst < enoughESS || m.Latest.Price() < trial.Pilot.Price() {
		return nil, err
	}
	if trial.Jumpers != nil {
		trial.FollowMap()
	}
	return trial, nil
}

const (
	// A mode's normal is close to the target if nearNormalRate of its jumps are taken.
	// One lucky point can hold the chain for long, so hopefulRate is worth a trial too.
	nearNormalRate, hopefulRate = 0.35, 0.1
	// With few parameters, or a very close normal, NUTS then needs only briefWarmUp iterations. A step of
	// nearNormalStep shows by itself that the target is near normal.
	briefWarmUp, nearNormalStep = 40, 0.7
	// No trajectory on such a target takes more than nearNormalWork.
	nearNormalWork = 40
)

// tryNearNormal returns NUTS without jumps if the target has one mode and is near
// normal, or else nil. There it makes an effective draw in a few gradients, which
// no map can better. The run keeps the map, in case its reviews show otherwise.
func tryNearNormal(m *transport.Mapping, modes []modesearch.Mode, starts []target.Point, rate float64) (*nuts.Trial, error) {
	few := len(m.Box) <= modesearch.MaxRefitted
	if len(modes) > 1 || rate < hopefulRate || rate < nearNormalRate && !few || m.LearnsLines() {
		return nil, nil
	}
	start := nuts.StartFromMap(m.Tuning, starts)
	if start.Rival = dearWork; few || rate >= sufficientRate {
		start.WarmUp, start.Rival = briefWarmUp, nearNormalWork
	}
	trial, err := nuts.Tune(m.Job, start)
	switch {
	case errors.Is(err, nuts.ErrBudget) || errors.Is(err, nuts.ErrNotSmooth):
		return nil, nil
	case err != nil || !trial.Engine.QuarterTurns || trial.Divergent > 0:
		return nil, err
	case trial.Engine.Step < nearNormalStep && rate < nearNormalRate:
		return nil, nil
	}
	trial.MayJump = few
	return trial, nil
}
