package sfpl

import "errors"

const (
	// A mode's normal is close to the target if nearNormalRate of its jumps are taken.
	nearNormalRate = 0.35
	// With few parameters NUTS then needs only briefWarmUp iterations. A step of
	// nearNormalStep shows that it too finds the target near normal.
	briefWarmUp, nearNormalStep = 40, 0.7
)

// tryNearNormal returns NUTS without jumps if the target has one mode and is near
// normal, or else nil. There it makes an effective draw in about one gradient,
// which no map can better.
func tryNearNormal(m *mapping, modes []mode, starts []spot, rate float64) (*nutsTrial, error) {
	if len(modes) > 1 || rate < nearNormalRate || m.learnsLines() {
		return nil, nil
	}
	start := startFromMap(m.Tuning, starts)
	if start.rival = dearWork; len(m.bounds) <= maxRefitted {
		start.warmUp = briefWarmUp
	}
	trial, err := tuneNUTS(m.job, start)
	switch {
	case errors.Is(err, errNoNUTS) || errors.Is(err, errNotSmooth):
		return nil, nil
	case err != nil || !trial.engine.QuarterTurns || trial.engine.Step < nearNormalStep || trial.divergent > 0:
		return nil, err
	}
	return trial, nil
}
