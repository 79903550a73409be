package sfpl

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
)

const (
	// maxMapped is the most parameters for which a problem with a gradient is
	// mapped. The map's work for each point grows with their square.
	maxMapped = 128
	// trialJumps is the number of jumps that test the first map.
	trialJumps = 256
	// A map is promising while its jumps travel at promisingRate, and needs no
	// help from NUTS at sufficientRate. Below uselessRate they do not repay their time.
	promisingRate, sufficientRate, uselessRate = 0.3, 0.6, 0.01
	// enoughESS is the worst effective size at which a pilot has mixed well.
	enoughESS = 100
	// NUTS is dear if an effective draw takes more work than dearWork, and the
	// budget would buy fewer than ampleESS. A map of up to fewParameters is then
	// learned in full, to see whether it does better.
	dearWork, ampleESS = 300, 2000
)

// warmUp finds the target, and chooses and tunes the adaptive method's sampler:
// the map's moves, or NUTS with or without the map's jumps. It goes by counts alone, so that one seed makes one choice.
func warmUp(j *job) error {
	rng := rand.New(newSource(j.Seed, warmUpStream))
	if j.skipsMap() {
		return warmUpWithoutMap(j, rng)
	}
	found, err := findModes(j, rng)
	if err != nil {
		return err
	}
	if found.misleading {
		if err := warmUpWithoutMap(j, rng); !errors.Is(err, errNoNUTS) && !errors.Is(err, errNotSmooth) {
			return err
		}
	}
	if err := j.checkAgreement(found.modes[0].x, found.modes[0].shape.Widths()); err != nil {
		return err
	}
	m := newMapping(j, rng, found.modes, found.starts)
	// NUTS needs at least this much to warm up: 80 iterations of 16 evaluations.
	if j.problem.hasGradient() && j.warmUpLeft() > 2*80*16*j.nutsChains() {
		if trial, err := compete(m, found.modes); err != nil {
			return err
		} else if trial != nil {
			return trial.adopt()
		}
	}
	if !m.settled {
		if err := m.improve(math.MaxInt); err != nil {
			return err
		}
	}
	return m.freeze()
}

// warmUpWithoutMap tunes NUTS alone.
func warmUpWithoutMap(j *job, rng *rand.Rand) error {
	start, err := findStarts(j, rng)
	if err != nil {
		return err
	}
	trial, err := tuneNUTS(j, start)
	if err != nil {
		return err
	}
	return trial.adopt()
}

// skipsMap reports whether the adaptive method goes straight to NUTS.
func (j *job) skipsMap() bool { return j.problem.hasGradient() && len(j.bounds) > maxMapped }

// compete tries the map and NUTS, and returns NUTS if that is the better.
func compete(m *mapping, modes []mode) (*nutsTrial, error) {
	starts, rate, err := m.tryJumps(trialJumps)
	if err != nil {
		return nil, err
	}
	if trial, err := tryNearNormal(m, modes, starts, rate); trial != nil || err != nil {
		return trial, err
	}
	// Only the map learns lines, so it has its full chance where accuracy counts.
	// Elsewhere it must show its promise at once.
	patient := m.learnsLines() && len(m.bounds) <= fewParameters
	for err == nil && !m.settled && (patient || rate >= promisingRate || len(starts) == 0) {
		err = m.improve(0)
		starts, rate = places(m.Chains), m.latest.rate(jumpMove)
		patient = patient && m.WarmUp.Evaluations < budgetPerParameter*len(m.bounds)
	}
	if err != nil || m.settled && rate >= promisingRate {
		return nil, err
	}
	if m.leftToItself() {
		// The default budget is the map's. NUTS has one of its own.
		whole, before := m.opts.MaxEvaluations, m.WarmUp.Evaluations
		m.opts.MaxEvaluations = max(whole, defaultNUTSBudget)
		defer func() { m.opts.MaxEvaluations = whole + m.WarmUp.Evaluations - before }()
	}
	// Where jumps are rare, only chains that start in each mode let R-hat compare them.
	if important := min(countImportant(modes), m.nutsChains()/2); important > 1 {
		for _, mode := range modes[:important] {
			starts = slices.Insert(starts, 0, mode.spot)
		}
	}
	start := startFromMap(m.Tuning, starts)
	start.jumps = len(m.bounds) <= maxRefitted || len(modes) > 1 || rate >= uselessRate
	if len(m.bounds) <= fewParameters {
		start.rival = max(dearWork, float64(m.opts.MaxEvaluations)/ampleESS)
	}
	trial, err := tuneNUTS(m.job, start)
	if err == nil && start.jumps {
		err = learnJumps(m, trial)
	}
	if err == nil && trial.jumpers != nil {
		_, rate, err = m.tryJumps(trialJumps)
	}
	switch {
	case errors.Is(err, errNoNUTS) || errors.Is(err, errNotSmooth):
		return nil, nil
	case err != nil:
		return nil, err
	case rate >= sufficientRate || trial.pilot.price() > start.rival:
		return rematch(m, trial)
	}
	return trial, nil
}

// learnJumps fits the map to the draws of ever longer pilots, until they mix
// well. It gives the jumps up if they turn out useless.
func learnJumps(m *mapping, trial *nutsTrial) error {
	const mostPilots = 4
	for pilots := 1; ; pilots++ {
		last := trial.pilot
		done := last.worst >= enoughESS || pilots == mostPilots || 3*last.work > float64(m.warmUpLeft())
		// Chains that are stuck apart need even the rarest jumps.
		if last.rate(jumpMove) < uselessRate && !last.stuck() && (done && pilots > 1 || len(m.bounds) > maxRefitted) {
			trial.jumpers = nil
			return trial.shortenStep(math.Inf(1))
		}
		m.refit(last)
		if trial.followMap(); done {
			return nil
		}
		if err := trial.runPilot(pilotDraws << pilots); err != nil {
			return err
		}
	}
}

// rematch learns the map in full from where NUTS' pilot ended, if the budget
// allows. It returns NUTS if that still makes an effective draw for less work.
func rematch(m *mapping, trial *nutsTrial) (*nutsTrial, error) {
	if m.warmUpLeft() < m.linesBudget()+2*m.length*len(m.Chains) {
		return trial, nil
	}
	for k, c := range m.Chains {
		from := trial.chains[k%len(trial.chains)]
		m.Chains[k] = newChain(c.Source, from.X, from.Cost)
	}
	// A pilot that has not mixed understates its price.
	if err := m.improve(math.MaxInt); err != nil || trial.pilot.worst < enoughESS || m.latest.price() < trial.pilot.price() {
		return nil, err
	}
	if trial.jumpers != nil {
		trial.followMap()
	}
	return trial, nil
}

// startFromMap returns what a map says of the target, for chains that start at the given points.
func startFromMap(u tuning, points []spot) nutsStart {
	start := nutsStart{centre: u.Overall.Mean, widths: u.Overall.Widths(), covariance: u.Overall.Scale(), rival: math.Inf(1)}
	for _, p := range points {
		start.points = append(start.points, p.x)
	}
	return start
}
