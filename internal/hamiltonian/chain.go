package hamiltonian

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

const (
	// maxEnergyError is the rise in energy that counts as a divergence.
	maxEnergyError = 1000
	// maxLogWeight keeps a sum of weights finite. Only a chain that is still
	// falling towards the mode gets near it.
	maxLogWeight = 600
)

// Chain is one Markov chain. Its fields are exported for gob.
type Chain struct {
	Size int
	// At holds the kept vectors of the latest draw, and Cost is its cost in z.
	At     []float64
	Cost   float64
	Random rand.PCG
	Stats  Stats
	WarmUp History
	// Turned counts the quarter turns that the next draw has had.
	Turned int
	// CutShort says that the last trajectory by NUTS never turned, so the paths since are too short as well.
	CutShort bool

	*trajectory // nil until the chain first runs
}

// Position returns the latest draw. The chain goes on using the slice.
func (c *Chain) Position() []float64 { return c.At[:c.Size:c.Size] }

func (c *Chain) gradient() []float64 { return c.At[padded(c.Size):][:c.Size:c.Size] }

// state is a point of a trajectory. The dynamics run in whitened coordinates
// z, where the mass matrix is I. Without a Funnel, z is measured from the
// trajectory's start.
type state struct {
	all []float64 // the vectors below, in order
	// A draw keeps the position, the cost's gradient in it, and that in z.
	// With a Funnel it keeps z too.
	x, gradient, slope []float64
	z, momentum        []float64
}

const keptVectors, stateVectors = 3, 5

func newState(size int) *state {
	n := padded(size)
	all := make([]float64, stateVectors*n)
	return &state{all, all[:n], all[n : 2*n], all[2*n : 3*n], all[3*n : 4*n], all[4*n:]}
}

// candidate is a state that may become the draw.
type candidate struct {
	kept []float64
	cost float64
	// weight is the sum of exp(−energy) over the states that it was drawn
	// from, relative to the start's.
	weight float64
}

// trajectory is the path that a chain is building. It doubles by adding a
// branch of 2^depth leapfrog steps to one end, and a branch is a binary tree
// whose leaves are the steps.
type trajectory struct {
	metric   *Metric
	funnel   *Funnel
	step     leapfrog
	maxDepth int
	// A path lasts from shortest to longest, and a draw takes turns of them.
	shortest, longest float64
	turns             int

	rewind   rand.PCG // the generator before this trajectory
	seed     uint64   // of its momentum
	energy   float64  // at the start
	ends     [2]*state
	chosen   candidate
	depth    int
	leaps    int
	accepted float64 // the sum over steps of their Metropolis chances
	diverged bool
	// faulty says that it did so in earnest: where nothing was ruled out, and no retry is left to help.
	faulty bool
	path   path // which has no steps under NUTS
	moving bool // to next, in place of a trajectory

	side      int // of ends, where the branch grows
	signed    leapfrog
	leaf      int
	tip, next *state
	slots     []*state
	proposal  candidate

	work  []float64
	spare scratch
	bent  bent // at next
}

// prepare gives a chain the memory to run in, if it has none.
func (c *Chain) prepare() {
	if n := padded(c.Size); c.trajectory == nil {
		c.trajectory = &trajectory{ends: [2]*state{newState(c.Size), newState(c.Size)}, work: make([]float64, n), bent: newBent(c.Size)}
		c.chosen.kept, c.proposal.kept = make([]float64, len(c.At)), make([]float64, len(c.At))
	}
}

// wake prepares a chain to run under a metric, and begins a trajectory.
func (c *Chain) wake(m *Metric, f *Funnel) {
	n := padded(c.Size)
	if c.metric, c.funnel = m, f; f == nil {
		c.whiten(c.At[2*n:], c.gradient())
	}
	c.begin()
}

// whiten multiplies a gradient in x by the metric.
func (c *Chain) whiten(slope, gradient []float64) { c.metric.whiten(slope, gradient, c.work, &c.spare) }

// begin starts a trajectory from the latest draw, with a fresh momentum.
func (c *Chain) begin() {
	c.rewind = c.Random
	c.seed = c.Random.Uint64()
	c.launch()
	c.chosen.cost, c.chosen.weight = math.NaN(), 1
	c.depth, c.leaps, c.accepted, c.diverged, c.faulty = 0, 0, 0, false, false
	if !c.planPath() {
		copy(c.ends[1].all, c.ends[0].all)
		c.branch()
	}
}

// launch makes the first of ends the trajectory's start.
func (c *Chain) launch() {
	start := c.ends[0]
	if copy(start.all, c.At); c.funnel == nil {
		clear(start.z)
	}
	clear(start.momentum[c.Size:]) // a gradient that was not finite leaves NaN in the padding
	c.energy = c.Cost + kernel.Normals(start.momentum[:c.Size], c.seed)/2
}

// abandon forgets the trajectory, so that begin will make it again.
func (c *Chain) abandon() {
	if !c.moving {
		c.Random = c.rewind
	}
	c.moving = false
}

// branch starts the next doubling, at a random end.
func (c *Chain) branch() {
	for len(c.slots) <= 2*c.depth {
		c.slots = append(c.slots, newState(c.Size))
	}
	c.side = int(c.Random.Uint64() >> 63)
	c.signed = c.step.times(float64(2*c.side - 1))
	c.tip, c.leaf, c.proposal.weight = c.ends[c.side], 0, 0
}

// slot returns where a leaf of the branch is stored. An even leaf opens
// subtrees and an odd one closes them. Each shares a slot only with leaves
// whose largest such subtree has the same size, and is needed no more by the
// time that the next of those comes.
func (c *Chain) slot(leaf int) int {
	if leaf&1 == 0 {
		return 2 * bits.TrailingZeros(uint(leaf|1<<c.depth))
	}
	return 2*bits.TrailingZeros(^uint(leaf)) - 1
}

// drift makes the first half of a leapfrog step, in z.
func (c *Chain) drift() {
	next := c.tip
	if c.path.steps == 0 {
		next = c.slots[c.slot(c.leaf)]
	}
	c.next = next
	kernel.Drift(next.z, next.momentum, c.tip.z, c.tip.momentum, c.tip.slope, c.signed.kick, c.signed.drift)
}

// land completes the step, whose slope is in place, and reports whether the trajectory goes on.
func (c *Chain) land(cost float64) bool {
	if c.extend(cost) {
		return true
	}
	c.Stats.Evaluations += c.leaps
	if !math.IsNaN(c.chosen.cost) {
		c.At, c.chosen.kept, c.Cost = c.chosen.kept, c.At, c.chosen.cost
	}
	return false
}

func diverges(rise float64) bool { return !(rise < maxEnergyError) || math.IsInf(rise, -1) }

func (c *Chain) extend(cost float64) bool {
	next := c.next
	rise := cost + kernel.Kick(next.momentum, next.slope, c.signed.kick)/2 - c.energy
	if c.leaps++; c.path.steps > 0 {
		return c.follow(cost, rise)
	}
	if c.diverged = diverges(rise); c.diverged {
		c.faulty = !math.IsNaN(cost) && c.longest == 0
		return false
	}
	weight := math.Exp(min(-rise, maxLogWeight))
	c.accepted += min(weight, 1)
	// Within a branch, each state is drawn in proportion to its weight.
	if c.proposal.weight += weight; c.uniform()*c.proposal.weight <= weight {
		copy(c.proposal.kept, next.all)
		c.proposal.cost = cost
	}
	for size := 2; (c.leaf+1)&(size-1) == 0; size *= 2 {
		first := c.leaf + 1 - size
		middle := first + size/2
		if c.turned(c.slots[c.slot(first)], c.slots[c.slot(middle-1)], c.slots[c.slot(middle)], size > 2) {
			return false
		}
	}
	if c.tip, c.leaf = next, c.leaf+1; c.leaf < 1<<c.depth {
		return true
	}
	return c.merge()
}

// merge joins a finished branch to the trajectory, and reports whether it goes on.
func (c *Chain) merge() bool {
	// Favouring the new branch moves the draw further, and is still exact.
	if c.uniform()*c.chosen.weight < c.proposal.weight {
		c.chosen.kept, c.proposal.kept, c.chosen.cost = c.proposal.kept, c.chosen.kept, c.proposal.cost
	}
	c.chosen.weight += c.proposal.weight
	if c.turned(c.ends[1-c.side], c.ends[c.side], c.slots[c.slot(0)], c.depth > 0) {
		return false
	}
	last := c.slot(c.leaf - 1)
	c.ends[c.side], c.slots[last] = c.slots[last], c.ends[c.side]
	if c.depth++; c.depth == c.maxDepth {
		return false
	}
	c.branch()
	return true
}

// turned reports a U-turn in two adjoining halves, which run from first to
// before and from after to the newest state. If they are long, each half is
// also checked with one state of the other: on a near-Gaussian target the
// whole can come full circle and look straight.
func (c *Chain) turned(first, before, after *state, long bool) bool {
	return c.closing(first, c.next) || long && (c.closing(first, after) || c.closing(before, c.next))
}

// closing reports whether either end of the path from a to b is moving so as
// to shorten it.
func (c *Chain) closing(a, b *state) bool {
	atA, atB := kernel.Spread(a.z, b.z, a.momentum, b.momentum)
	return atA*c.signed.angle < 0 || atB*c.signed.angle < 0
}

func (c *Chain) uniform() float64 { return float64(c.Random.Uint64()>>11) / (1 << 53) }

// acceptance is the mean Metropolis chance of the last trajectory's states.
func (c *Chain) acceptance() float64 { return c.accepted / float64(c.leaps) }

// count adds the last trajectory to the chain's Stats, and reports whether it
// completes a draw.
func (c *Chain) count() bool {
	s := &c.Stats
	s.Leapfrogs += c.leaps
	if c.faulty {
		s.Divergences++
	}
	if c.Turned++; c.path.steps > 0 && c.Turned < c.turns {
		return false
	}
	c.Turned = 0
	s.Draws++
	s.Acceptance += (c.acceptance() - s.Acceptance) / float64(s.Draws)
	if c.path.steps == 0 {
		c.CutShort = c.depth == c.maxDepth
	}
	if c.CutShort {
		s.Saturated++
	}
	return true
}
