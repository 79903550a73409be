package hamiltonian

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

// Lanes is the most points that a Gradient is given at once.
const Lanes = 8

const defaultDepth = 10

// Gradient stores the cost at points[k] in costs[k], and its gradient in
// grads[k]. A cost of NaN marks a point that the target rules out, and +Inf one that
// only too long a step would reach. The result for a point must not depend on the others.
type Gradient = func(costs []float64, grads, points [][]float64)

// ErrStart says that a chain cannot leave its start.
var ErrStart = errors.New("hamiltonian: the cost or its gradient is not finite at a chain's start")

// Options holds a Sampler's settings. A zero means the default.
type Options struct {
	Seed uint64
	// WarmUp is the number of calls that Tune needs, 80 by default.
	WarmUp int
	// MaxDepth is the most times that a trajectory doubles, 10 by default.
	// It may be lowered between calls.
	MaxDepth int
	// Acceptance is the mean acceptance that a short step aims for, 0.8 by default.
	// A long one aims higher.
	Acceptance float64
	// Diagonal rules out the other metrics, and a Funnel.
	Diagonal bool
}

// Sampler is a set of chains. Between calls, even after a cancelled one, gob
// can save it, and the copy goes on to make the same draws.
type Sampler struct {
	Options Options
	// Metric may be set before the first Tune, as a head start.
	Metric Metric
	// Funnel is nil unless warm-up found one.
	Funnel *Funnel
	// Centre is where z is 0 under the metric alone.
	Centre []float64
	// Informed says that the head start had correlations.
	Informed bool
	// Step is the leapfrog step after warm-up. It may be changed between calls.
	Step   float64
	Chains []*Chain
	// QuarterTurns says that most trajectories have a set length, and a draw is
	// made of Turns such, or at least one. Warm-up decides both.
	QuarterTurns bool
	Turns        int
	// Laps is the number of half periods that such a trajectory runs on for.
	Laps int
	// Slowness is the share by which it lasts longer, and by which its steps are shorter.
	Slowness float64
	// Duration is the mean length in time of the paths that are no quarter turns. If it is 0, NUTS runs alone.
	Duration float64
	// Tunings counts the iterations of warm-up so far.
	Tunings int

	workers int // that may fit the metric
}

// Stats describes a run. All but Evaluations leave out the warm-up.
type Stats struct {
	Evaluations, Draws, Leapfrogs int
	// Divergences counts the trajectories whose energy blew up even in the
	// shortest steps, and Saturated those that MaxDepth cut short.
	Divergences, Saturated int
	// Acceptance is the draws' mean acceptance statistic.
	Acceptance float64
}

// New returns a sampler with one chain at each start. There must be at least
// one, and all must have the same length.
func New(starts [][]float64, o Options) *Sampler {
	o.WarmUp, o.MaxDepth, o.Acceptance = cmp.Or(o.WarmUp, 80), cmp.Or(o.MaxDepth, defaultDepth), cmp.Or(o.Acceptance, 0.8)
	s := &Sampler{Options: o}
	seeds := rand.New(rand.NewPCG(o.Seed, 0x6e757473))
	for _, start := range starts {
		c := &Chain{Size: len(start), At: make([]float64, keptVectors*padded(len(start))), Cost: math.Inf(1)}
		copy(c.At, start)
		c.Random.Seed(seeds.Uint64(), seeds.Uint64())
		s.Chains = append(s.Chains, c)
	}
	return s
}

// Draw runs until every chain has made total draws since its warm-up, which it
// first completes. It runs one worker for each of gradients.
//
// It hands each draw to keep, which must copy x, and which different chains may
// call at once.
func (s *Sampler) Draw(ctx context.Context, gradients []Gradient, total int, keep func(chain int, x []float64, cost float64)) error {
	for !s.Tuned() {
		if err := s.Tune(ctx, gradients); err != nil {
			return err
		}
	}
	for _, c := range s.Chains {
		c.prepare()
		c.step, c.maxDepth = newLeapfrog((1-s.Slowness)*min(s.Step, longestStep)), s.Options.MaxDepth
		c.shortest, c.longest = s.durations()
		c.turns = min(s.Turns, 1<<c.maxDepth)
	}
	return s.run(ctx, gradients, func(c *Chain) bool { return c.Stats.Draws < total }, func(k int, c *Chain) {
		if c.count() {
			keep(k, c.Position(), s.plainCost(c))
		}
	})
}

// Valid reports whether a decoded sampler of n coordinates is tuned, and
// whole enough to Draw.
func (s *Sampler) Valid(n int) bool {
	kept := keptVectors
	if s.Funnel != nil {
		kept++
	}
	broken := func(c *Chain) bool { return c == nil || c.Size != n || len(c.At) != kept*padded(n) }
	return s.Tuned() && (s.Funnel == nil || s.Funnel.fits(n)) && s.Step > 0 && 0 < s.Options.MaxDepth && s.Options.MaxDepth <= defaultDepth &&
		(s.Centre == nil || len(s.Centre) == padded(n)) && s.Turns <= mostTurns && 0 <= s.Slowness && s.Slowness < 1 && s.Duration >= 0 && isFinite(s.Duration) && s.Laps >= 0 &&
		s.Metric.fits(n) && len(s.Chains) > 0 && !slices.ContainsFunc(s.Chains, broken)
}

// Clone returns a copy of a tuned sampler, which goes on to make the same draws.
func (s *Sampler) Clone() *Sampler {
	clone := *s
	clone.Chains = make([]*Chain, len(s.Chains))
	for k, c := range s.Chains {
		clone.Chains[k] = &Chain{Size: c.Size, At: slices.Clone(c.At), Cost: c.Cost, Random: c.Random, Stats: c.Stats, Turned: c.Turned, CutShort: c.CutShort}
	}
	return &clone
}

// Stats returns the totals of all the chains.
func (s *Sampler) Stats() (all Stats) {
	for _, c := range s.Chains {
		all.Evaluations += c.Stats.Evaluations
		all.Draws += c.Stats.Draws
		all.Leapfrogs += c.Stats.Leapfrogs
		all.Divergences += c.Stats.Divergences
		all.Saturated += c.Stats.Saturated
		all.Acceptance += c.Stats.Acceptance * float64(c.Stats.Draws)
	}
	all.Acceptance /= float64(max(all.Draws, 1))
	return all
}

// run makes trajectories on each chain while it is busy, and calls ended after each.
func (s *Sampler) run(ctx context.Context, gradients []Gradient, busy func(*Chain) bool, ended func(int, *Chain)) error {
	workers := min(len(gradients), len(s.Chains))
	return parallel.For(workers, workers, func(w int) error {
		var waiting []int
		for k := w * len(s.Chains) / workers; k < (w+1)*len(s.Chains)/workers; k++ {
			if busy(s.Chains[k]) {
				waiting = append(waiting, k)
			}
		}
		return s.runLanes(ctx, gradients[w], waiting, busy, ended)
	})
}

// runLanes is one worker's part of run. A chain that is done gives its lane
// to one that is waiting.
func (s *Sampler) runLanes(ctx context.Context, gradient Gradient, waiting []int, busy func(*Chain) bool, ended func(int, *Chain)) error {
	var l lanes
	active := make([]int, 0, Lanes)
	for {
		for ; len(active) < Lanes && len(waiting) > 0; waiting = waiting[1:] {
			s.Chains[waiting[0]].wake(&s.Metric, s.Funnel)
			active = append(active, waiting[0])
		}
		if len(active) == 0 {
			return nil
		}
		if err := ctx.Err(); err != nil {
			for _, k := range active {
				s.Chains[k].abandon()
			}
			return err
		}
		s.leap(&l, gradient, active)
		for lane := len(active) - 1; lane >= 0; lane-- {
			k := active[lane]
			c := s.Chains[k]
			if c.moving {
				c.arrive(l.costs[lane])
			} else if c.land(l.costs[lane]) {
				continue
			} else if ended(k, c); c.moving {
				continue
			}
			if busy(c) {
				c.begin()
			} else {
				active = slices.Delete(active, lane, lane+1)
			}
		}
	}
}

// lanes is the scratch space of chains that step together.
type lanes struct {
	costs                   [Lanes]float64
	grads, points, from, to [Lanes][]float64
}

// leap moves the active chains to their next points, and finds the costs and slopes there.
func (s *Sampler) leap(l *lanes, gradient Gradient, active []int) {
	m, count, spare := &s.Metric, len(active), &s.Chains[active[0]].spare
	f, diagonal := s.Funnel, m.isDiagonal()
	for lane, k := range active {
		c := s.Chains[k]
		if !c.moving {
			c.drift()
		}
		if l.from[lane], l.to[lane] = c.next.z, c.work; f != nil {
			l.from[lane] = c.next.slope // which is free until the gradient comes
			f.open(&c.bent, l.from[lane], c.next.z)
		}
	}
	shifts := &l.from
	if !diagonal {
		m.stretchEach(l.to[:count], l.from[:count], spare)
		shifts = &l.to
	}
	for lane, k := range active {
		c := s.Chains[k]
		origin := c.At
		if f != nil {
			origin = f.Centre
		}
		if !c.moving {
			kernel.MulAdd(c.next.x, m.Scale, shifts[lane], origin)
		}
		l.points[lane], l.grads[lane] = c.next.x[:c.Size:c.Size], c.next.gradient[:c.Size:c.Size]
	}
	gradient(l.costs[:count], l.grads[:count], l.points[:count])
	for lane, k := range active {
		c := s.Chains[k]
		if diagonal {
			kernel.Mul(c.next.slope, m.Scale, c.next.gradient)
		} else {
			l.from[lane], l.to[lane] = kernel.Mul(c.work, m.Scale, c.next.gradient), c.next.slope
		}
	}
	if !diagonal {
		m.stretchEach(l.to[:count], l.from[:count], spare)
	}
	for lane := 0; lane < count && f != nil; lane++ {
		c := s.Chains[active[lane]]
		f.pull(&c.bent, c.next.slope, c.next.z)
		l.costs[lane] -= c.bent.logJacobian
	}
}

// evaluateStarts gives every chain the cost and the gradient where it stands.
func (s *Sampler) evaluateStarts(gradient Gradient) error {
	for chains := range slices.Chunk(s.Chains, Lanes) {
		costs := make([]float64, len(chains))
		var grads, points [][]float64
		for _, c := range chains {
			grads, points = append(grads, c.gradient()), append(points, c.Position())
		}
		gradient(costs, grads, points)
		for k, c := range chains {
			c.Stats.Evaluations++
			if c.Cost = costs[k]; !isFinite(c.Cost) || slices.ContainsFunc(grads[k], func(g float64) bool { return !isFinite(g) }) {
				return ErrStart
			}
		}
	}
	return nil
}
