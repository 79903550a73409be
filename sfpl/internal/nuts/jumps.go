package nuts

import (
	"slices"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/unbound"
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
	// offered and taken count the jumps.
	offered, taken int
	point          []float64 // scratch space
}

func newJumper(t *target.Target, u run.Tuning) *jumper {
	return &jumper{Walker: transport.NewWalker(t, u, nil, nil, jumpsPerTrajectory), point: make([]float64, len(t.Bounds))}
}

// jump offers the attached chain a batch of the map's draws. If it moves, so
// does its twin, which is the same chain in the engine, with coordinates in the given space.
func (j *jumper) jump(twin *hamiltonian.Chain, space *unbound.Space) {
	from := append(j.point[:0], j.X...)
	j.Propose()
	j.Rescue()
	for k := range jumpsPerTrajectory {
		if j.offered++; j.Offer(j.Far, k) {
			j.taken++
		}
		j.KeepWeight(k)
	}
	if !slices.Equal(from, j.X) {
		space.Free(j.point, j.X)
		twin.MoveTo(j.point)
	}
}
