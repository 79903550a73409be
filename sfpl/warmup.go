package sfpl

import (
	"errors"
	"math"
	"math/rand/v2"
)

const (
	// maxMapped is the most parameters for which a problem with a gradient is
	// mapped. The map's work for each point grows with their square.
	maxMapped = 128
	// trialJumps is the number of jumps that test the first map. It is hopeless
	// if fewer than hopelessAcceptance of them are taken.
	trialJumps, hopelessAcceptance = 256, 0.1
	// Up to fewParameters, a map is learned quickly however poor the first is.
	fewParameters = 16
	// maxRefitted is the most parameters for which NUTS' pilot is worth fitting a map to.
	maxRefitted = 48
	// cheapestNUTS is the least work in which NUTS makes an effective draw, with
	// a margin for its warm-up. A map that beats it has no rival.
	cheapestNUTS = 40
)

// warmUp finds the target, and chooses and tunes the adaptive method's sampler:
// the map's moves, or NUTS. It goes by counts alone, so that one seed makes one choice.
func warmUp(j *job) error {
	rng := rand.New(newSource(j.Seed, warmUpStream))
	if j.skipsMap() {
		start, err := findStarts(j, rng)
		if err != nil {
			return err
		}
		trial, err := tuneNUTS(j, start)
		if err != nil {
			return err
		}
		return trial.adoptAfresh()
	}
	modes, starts, err := findModes(j, rng)
	if err != nil {
		return err
	}
	t := j.newTargets(1)[0]
	err = t.guard(func() { t.checkAgreement(modes[0].x, modes[0].shape.Widths(), j.warmUpLeft()/4) })
	if j.charge(t); err != nil {
		return err
	}
	m := newMapping(j, rng, modes, starts)
	// NUTS needs at least this much to warm up: 80 iterations of 16 evaluations.
	if j.problem.hasGradient() && j.warmUpLeft() > 2*80*16*j.nutsChains() {
		if trial, err := compete(m, len(modes) > 1); err != nil {
			return err
		} else if trial != nil {
			return trial.adoptAfresh()
		}
	}
	if !m.settled {
		if err := m.improve(math.MaxInt); err != nil {
			return err
		}
	}
	return m.freeze()
}

// skipsMap reports whether the adaptive method goes straight to NUTS.
func (j *job) skipsMap() bool { return j.problem.hasGradient() && len(j.bounds) > maxMapped }

// compete tries the map and NUTS, and returns NUTS if it makes an effective
// draw for less work.
func compete(m *mapping, severalModes bool) (*nutsTrial, error) {
	// The map gets this many evaluations for each parameter to show what it can do.
	const headStart, headStartIfFew = 500, 4000
	n := len(m.bounds)
	visited, acceptance, err := m.tryJumps(trialJumps)
	rival := math.Inf(1)
	switch {
	case err != nil:
	case n <= fewParameters:
		err = m.improve(headStartIfFew * n)
	case acceptance >= hopelessAcceptance || severalModes || len(visited) == 0:
		err = m.improve(headStart * n)
	}
	if m.earlier != nil {
		if rival = m.latest.price(); rival < cheapestNUTS {
			return nil, err
		}
		visited = visited[:0]
		for _, c := range m.Chains {
			visited = append(visited, spot{c.X, c.Cost})
		}
	}
	if err != nil {
		return nil, err
	}
	trial, err := tuneNUTS(m.job, startFromMap(m.Tuning, visited, rival))
	if errors.Is(err, errNoNUTS) || errors.Is(err, errNotSmooth) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// The pilot's draws may be better than any that the map has been fitted to.
	if n <= maxRefitted && !m.settled && trial.pilot.price() > cheapestNUTS {
		if err := refitToPilot(m, trial); err != nil {
			return nil, err
		}
		rival = m.latest.price()
	}
	// Only jumps pass between modes, and only they enter where NUTS diverges.
	const handicap = 4
	if severalModes || trial.divergent > 0 {
		rival /= handicap
	}
	if rival < trial.pilot.price() {
		return nil, nil
	}
	return trial, nil
}

// refitToPilot fits the map to NUTS' draws, and runs a round from where those ended.
func refitToPilot(m *mapping, trial *nutsTrial) error {
	// A covariance fitted to n²/2 effective draws is about half a nat from the truth.
	n := len(m.bounds)
	if draws := n * n / 2; draws > pilotDraws {
		if err := trial.runPilot(draws); err != nil && !errors.Is(err, errNoNUTS) {
			return err
		}
	}
	m.refit(trial.pilot)
	for k, c := range m.Chains {
		if from := trial.chains[k%len(trial.chains)]; len(from.Costs) > 0 {
			m.Chains[k] = newChain(c.Source, from.X, from.Cost)
		}
	}
	m.length = min(m.length, (1000+100*n)/len(m.Chains))
	return m.improve(0)
}

// startFromMap returns what a map says of the target, for chains that start at the given points.
func startFromMap(u tuning, points []spot, rival float64) nutsStart {
	start := nutsStart{centre: u.Overall.Mean, widths: u.Overall.Widths(), covariance: u.Overall.Scale(), rival: rival}
	for _, p := range points {
		start.points = append(start.points, p.x)
	}
	return start
}
