package hamiltonian

import (
	"math"
	"slices"
)

// Most trajectories are paths of a set length, whose end is the proposal. NUTS draws
// from anywhere on its trajectory, and stops once most directions have turned, so it
// takes two to four times the gradients to move the slowest parameter as far.
//
// A path whose energy strays has met a place too narrow for its step. It is made again
// from the same start and momentum, in shorter steps. That is delayed rejection (Modi,
// Barnett and Carpenter 2024), with a simple rule that keeps the draws exact: the end may
// be taken only if the way back would have needed as short a step. So each longer step
// is tried from there, and must stray too.

const (
	// pathShare is their share of the draws. The rest are left to NUTS,
	// which can follow a tail that warm-up never saw.
	pathShare = 0.9
	// A path's number of steps is rounded up, unless it is within roundDown of a whole one.
	roundDown = 0.35
	// strayEnergy is the range of energy along a path at which it strays.
	strayEnergy = 4
	// Each retry has refinement times as many steps as the attempt before.
	refinement = 3
)

// dearestPath holds, by the number of retries, the most steps that they and the
// ways back can take for each of the first attempt's.
var dearestPath = [...]int{1, 1 + refinement + 1, 1 + refinement + refinement*refinement + 1 + refinement}

// duration returns how long paths should last on a target that is far from normal, or
// 0 if warm-up's trajectories too seldom turned to tell. That is a little over a quarter
// turn of the widest coordinate, unless NUTS has found a slower direction.
func (s *Sampler) duration() float64 {
	const perWidth, shareOfNUTS, leastTurned = 2.6, 0.7, 3
	var all History
	for _, c := range s.Chains {
		all.Turned, all.Unturned, all.Duration = all.Turned+c.WarmUp.Turned, all.Unturned+c.WarmUp.Unturned, all.Duration+c.WarmUp.Duration
	}
	if all.Turned <= leastTurned*all.Unturned {
		return 0
	}
	z := s.whitenedWindow().x
	widest := math.Sqrt(slices.Max(columnSquares(z)) / float64(len(z)))
	return max(perWidth*widest, shareOfNUTS*all.Duration/float64(all.Turned))
}

// durations returns the range of the paths' lengths in time, which is empty if there are none.
func (s *Sampler) durations() (shortest, longest float64) {
	if !s.QuarterTurns {
		return s.Duration / 2, s.Duration * 3 / 2
	}
	laps := math.Pi * float64(s.Laps)
	return (1+s.Slowness)*shortestTurn + laps, (1+s.Slowness)*longestTurn + laps
}

// path is a trajectory of set length. It moves one state along in place.
type path struct {
	// It lasts for duration, in steps at first, and may have so many retries.
	duration       float64
	steps, retries int
	// retried counts those so far. On the way back, checked counts the longer steps that have strayed.
	retried, checked int
	returning        bool
	// left is the number of steps that the present attempt has yet to make.
	left            int
	lowest, highest float64 // rises in energy, on this attempt
	cost, rise      float64 // at the end
}

// planPath chooses the length of the next trajectory, and reports whether that is a path.
func (c *Chain) planPath() bool {
	if c.path = (path{}); c.longest == 0 || c.Turned == 0 && c.uniform() >= pathShare {
		return false
	}
	p, duration, room := &c.path, c.shortest+(c.longest-c.shortest)*c.uniform(), 1<<c.maxDepth/max(c.turns, 1)
	p.steps = int(max(min(math.Ceil(duration/c.step.angle-roundDown), float64(room)), 1))
	p.duration = min(duration, float64(p.steps)*(1+roundDown)*c.step.angle)
	for p.retries+1 < len(dearestPath) && p.steps*dearestPath[p.retries+1] <= room {
		p.retries++
	}
	c.attempt(0, 1, 0)
	return true
}

// attempt starts the path forwards or back from the first of ends, in the steps of one retry.
func (c *Chain) attempt(retry int, sign, rise float64) {
	p := &c.path
	p.left, p.lowest, p.highest = p.steps, rise, rise
	for range retry {
		p.left *= refinement
	}
	c.tip, c.signed = c.ends[0], newLeapfrog(sign*p.duration/float64(p.left))
}

// follow takes in one step of a path, and reports whether the chain goes on.
func (c *Chain) follow(cost, rise float64) bool {
	p := &c.path
	p.left, p.lowest, p.highest = p.left-1, min(p.lowest, rise), max(p.highest, rise)
	strayed := !(p.highest-p.lowest < strayEnergy)
	switch {
	case math.IsNaN(cost):
		return false
	case strayed && p.returning:
		p.checked++
		return c.turnBack()
	case strayed && p.retried < p.retries:
		p.retried++
		c.launch()
		c.attempt(p.retried, 1, 0)
		return true
	case diverges(rise):
		c.faulty = true
		return false
	case p.left > 0 || p.returning:
		return p.left > 0
	}
	// Metropolis' rule comes first, since the way back is dear.
	chance := 1.0
	if rise > 0 {
		chance = math.Exp(-rise)
	}
	if c.accepted = chance * float64(c.leaps); c.uniform() >= chance {
		return false
	}
	c.ends[0], c.ends[1], p.cost, p.rise, p.returning = c.ends[1], c.ends[0], cost, rise, true
	return c.turnBack()
}

// turnBack starts the next way back, or takes the end as the draw if none is left.
func (c *Chain) turnBack() bool {
	p, end := &c.path, c.ends[1]
	if p.checked == p.retried {
		copy(c.chosen.kept, end.all)
		c.chosen.cost = p.cost
		return false
	}
	copy(c.ends[0].all, end.all)
	c.attempt(p.checked, -1, p.rise)
	return true
}
