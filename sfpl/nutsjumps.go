package sfpl

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
)

// jumpsPerTrajectory is the number of the map's draws that follow a trajectory.
// They take about as long as a short one.
const jumpsPerTrajectory = 16

// jumper moves one chain of NUTS by the map, between its trajectories. Each
// covers the other's weakness. Jumps pass between modes, and enter the narrow
// places where trajectories diverge. Trajectories leave the places where the map
// is too thin for a jump to be accepted.
type jumper struct {
	*walker
	free *unboundedTarget
	// offered and taken count the jumps.
	offered, taken int
	// These hold one point in unbounded coordinates.
	points, grads [][]float64
	costs         []float64
}

func newJumper(t *unboundedTarget, u tuning) *jumper {
	n := len(t.bounds)
	w := newWalker(t.target, u, nil, nil, jumpsPerTrajectory)
	return &jumper{walker: w, free: t, points: matrix(1, n), grads: matrix(1, n), costs: make([]float64, 1)}
}

func (j *jumper) attach(c *chain) { j.chain, j.rng = c, rand.New(c.Source) }

// jump offers the attached chain a batch of the map's draws. If it moves, so
// does its twin, which is the same chain in the engine.
func (j *jumper) jump(twin *hamiltonian.Chain) {
	from := append(j.points[0][:0], j.X...)
	j.propose()
	j.rescue()
	for k := range jumpsPerTrajectory {
		if j.offered++; j.offer(j.far, k) {
			j.taken++
		}
		j.keepWeight(k)
	}
	if slices.Equal(from, j.X) {
		return
	}
	j.free.spaces[0].Free(j.points[0], j.X)
	j.free.evaluate(j.costs, j.grads, j.points)
	if isFinite(j.costs[0]) && !slices.ContainsFunc(j.grads[0], math.IsNaN) {
		twin.MoveTo(j.points[0], j.grads[0], j.costs[0])
	}
}
