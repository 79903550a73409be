package hamiltonian

import (
	"context"
	"math"
	"slices"
)

const (
	// The metric is refitted at firstRefit iterations, and then at counts that
	// grow by a half, from the latest windowShare of the draws. The last
	// quarter of the warm-up only tunes the step.
	firstRefit  = 4
	windowShare = 0.6
	// earlyDepth limits trajectories while the metric is still rough. The limit
	// rises by one with each doubling of the iterations.
	earlyDepth = 2
	// A trajectory that is accepted less than hopeless is tried again with a
	// step that is shorter by the factor backOff, up to maxRetries times.
	hopeless, backOff, maxRetries = 0.02, 3, 40
)

// History is a chain's record of its warm-up.
type History struct {
	Iterations, Retries int
	Step                Averager
	// Acceptance is that of the latest iteration.
	Acceptance float64
	// Turned counts the trajectories under the present metric that made a
	// U-turn, and Duration is their total time. Unturned counts the others.
	Turned, Unturned int
	Duration         float64
	// Draws and Gradients hold the latest iterations.
	Draws, Gradients [][]float64
}

// Tuned reports whether the warm-up is over.
func (s *Sampler) Tuned() bool { return s.Tunings >= s.Options.WarmUp }

// Tune makes one iteration of warm-up in every chain, if any is left. It runs
// one worker for each of gradients.
func (s *Sampler) Tune(ctx context.Context, gradients []Gradient) error {
	if s.Tuned() {
		return nil
	}
	if s.Step == 0 {
		if err := s.evaluateStarts(gradients[0]); err != nil {
			return err
		}
		if s.Informed = !s.Metric.isDiagonal(); s.Metric.Scale == nil {
			s.Metric = s.firstMetric()
		}
		s.restartSteps(s.naturalStep())
	}
	for _, c := range s.Chains {
		c.prepare()
		c.step = newLeapfrog(c.WarmUp.Step.current())
		c.maxDepth = min(s.Options.MaxDepth, earlyDepth+int(math.Log2(float64(s.Tunings+firstRefit))))
	}
	err := s.run(ctx, gradients, func(c *Chain) bool { return c.WarmUp.Iterations == s.Tunings }, func(_ int, c *Chain) { c.record() })
	if err != nil {
		return err
	}
	if s.Tunings, s.workers = s.Tunings+1, 1; s.Chains[0].Size >= manyParameters {
		s.workers = len(gradients)
	}
	s.adapt()
	return nil
}

// record ends an iteration of warm-up, unless its step was far too long.
func (c *Chain) record() {
	h := &c.WarmUp
	if h.Acceptance = c.acceptance(); h.Acceptance < hopeless && h.Step.Count == 0 && h.Retries < maxRetries {
		h.Retries++
		h.Step = newAverager(c.step.angle / backOff)
		c.step = newLeapfrog(h.Step.current())
		return
	}
	h.Iterations, h.Retries = h.Iterations+1, 0
	if c.diverged || c.depth == c.maxDepth {
		h.Unturned++
	} else {
		h.Turned, h.Duration = h.Turned+1, h.Duration+c.step.angle*float64(c.leaps)
	}
	h.Draws, h.Gradients = append(h.Draws, slices.Clone(c.Position())), append(h.Gradients, slices.Clone(c.gradient()))
	old := len(h.Draws) - int(math.Ceil(windowShare*float64(h.Iterations)))
	h.Draws, h.Gradients = slices.Delete(h.Draws, 0, max(old, 0)), slices.Delete(h.Gradients, 0, max(old, 0))
}

// adapt learns from the latest iteration. Until the last refit each chain has
// its own step, since it may be far from the others. Then all learn from their
// mean acceptance, which is less noisy.
func (s *Sampler) adapt() {
	lastRefit := s.Options.WarmUp * 3 / 4
	var steps []float64
	mean := 0.0
	for _, c := range s.Chains {
		mean += c.WarmUp.Acceptance / float64(len(s.Chains))
	}
	for _, c := range s.Chains {
		acceptance := c.WarmUp.Acceptance
		if s.Tunings > lastRefit {
			acceptance = mean
		}
		c.WarmUp.Step.update(s.wantedAcceptance() - acceptance)
		steps = append(steps, c.WarmUp.Step.settled())
	}
	s.Step = median(steps)
	// Counting back from the last refit spaces the others evenly in ratio.
	for at := lastRefit; at >= firstRefit; at = at * 2 / 3 {
		if at == s.Tunings {
			s.refit(at >= lastRefit/4)
		}
	}
	if s.Tunings == lastRefit && !s.Options.Diagonal {
		s.enterFunnel()
	}
	if s.Tuned() {
		if s.QuarterTurns = s.suitsQuarterTurns(); s.QuarterTurns {
			s.Laps, s.Slowness = s.laps(), s.slowness()
			s.Turns = s.hastenHubs()
		} else {
			s.Duration = s.duration()
		}
		s.Centre = s.centre()
		for _, c := range s.Chains {
			c.WarmUp = History{}
		}
	}
}

// wantedAcceptance rises with the step. Where steps are long, paths have few, so
// a refusal wastes more than a shorter step costs. That also keeps a margin for
// narrow regions that warm-up has not seen.
func (s *Sampler) wantedAcceptance() float64 {
	const longStep, refusalsSaved = 0.8, 0.6
	return 1 - (1-s.Options.Acceptance)*(1-refusalsSaved*min(s.Step/longStep, 1))
}

// refit estimates the metric afresh. A low-rank one is dear, and waits until late.
func (s *Sampler) refit(late bool) {
	window := s.window()
	m := window.standardise(s.Metric)
	switch {
	case s.Options.Diagonal:
	case window.determines():
		window.fitDense(&m)
	case s.Informed || len(s.Metric.Dense) > 0:
		m = s.Metric // a head start is better than what these few draws can give
	case late:
		window.fitLowRank(&m)
	}
	s.Metric = m
	if late {
		s.restartSteps(s.Step)
	} else {
		s.restartSteps(s.naturalStep())
	}
}

// firstMetric guesses each variance as 1/|gradient|, which is the estimate for
// draws that lie about 1 apart. A start at the mode says nothing, hence the cap.
func (s *Sampler) firstMetric() Metric {
	scales, slopes := make([]float64, s.Chains[0].Size), make([]float64, len(s.Chains))
	for i := range scales {
		for k, c := range s.Chains {
			slopes[k] = math.Abs(c.gradient()[i])
		}
		scales[i] = 1 / math.Sqrt(max(median(slopes), 1))
	}
	return DiagonalMetric(scales)
}

// naturalStep is about the best step for a standard normal (Beskos and others 2013).
func (s *Sampler) naturalStep() float64 { return 1.3 * math.Pow(float64(s.Chains[0].Size), -0.25) }

func (s *Sampler) restartSteps(step float64) {
	s.Step = step
	for _, c := range s.Chains {
		h := &c.WarmUp
		h.Step, h.Turned, h.Unturned, h.Duration = newAverager(step), 0, 0, 0
	}
}

// Averager tunes the log of a step by Nesterov's dual averaging (Hoffman and
// Gelman 2014, section 3.2).
type Averager struct {
	Count int
	// Centre is the value that the log step is drawn towards.
	Centre, Latest, Average float64
	// Shortfall is the running mean of the wanted acceptance less the actual.
	Shortfall float64
}

func newAverager(step float64) Averager {
	return Averager{Centre: math.Log(step), Latest: math.Log(step), Average: math.Log(step)}
}

func (a *Averager) update(shortfall float64) {
	// The paper's γ is 0.05. Twice that swings less, as short windows need.
	const gamma, delay, forgetting = 0.1, 10, 0.75
	a.Count++
	t := float64(a.Count)
	a.Shortfall += (shortfall - a.Shortfall) / (t + delay)
	a.Latest = min(a.Centre-math.Sqrt(t)/gamma*a.Shortfall, math.Log(longestStep))
	a.Average += (a.Latest - a.Average) * math.Pow(t, -forgetting)
}

func (a *Averager) current() float64 { return math.Exp(a.Latest) }

func (a *Averager) settled() float64 { return math.Exp(a.Average) }
