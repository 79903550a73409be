package nuts

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
	"github.com/darwinlab/darwinlab/sfpl/internal/transport"
)

// jumpsPerTrajectory is the number of the map's draws that follow a trajectory.
// They take about as long as a short one.
const jumpsPerTrajectory = 16

// jumper moves one chain of NUTS by the map, between its trajectories. Each
// covers the other's weakness. Jumps pass between modes, and enter the narrow
// places where trajectories diverge. Trajectories leave the places where the map
// is too thin for a jump to be accepted.
type jumper struct {
	*transport.Walker
	free *target.Unbounded
	// offered and taken count the jumps.
	offered, taken int
	// These hold one point in unbounded coordinates.
	points, grads [][]float64
	costs         []float64
}

func newJumper(t *target.Unbounded, u run.Tuning) *jumper {
	n := len(t.Bounds)
	w := transport.NewWalker(t.Target, u, nil, nil, jumpsPerTrajectory)
	return &jumper{Walker: w, free: t, points: numeric.Matrix(1, n), grads: numeric.Matrix(1, n), costs: make([]float64, 1)}
}

// jump offers the attached chain a batch of the map's draws. If it moves, so
// does its twin, which is the same chain in the engine.
func (j *jumper) jump(twin *hamiltonian.Chain) {
	from := append(j.points[0][:0], j.X...)
	j.Propose()
	j.Rescue()
	for k := range jumpsPerTrajectory {
		if j.offered++; j.Offer(j.Far, k) {
			j.taken++
		}
		j.KeepWeight(k)
	}
	if slices.Equal(from, j.X) {
		return
	}
	j.free.Space.Free(j.points[0], j.X)
	j.free.Evaluate(j.costs, j.grads, j.points)
	if numeric.IsFinite(j.costs[0]) && !slices.ContainsFunc(j.grads[0], math.IsNaN) {
		twin.MoveTo(j.points[0], j.grads[0], j.costs[0])
	}
}
