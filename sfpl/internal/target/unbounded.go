package target

import (
	"math"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/unbound"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
)

// Unbounded is a target in unbounded coordinates u. Its cost is
// V(x)/D − ln|dx/du|, so that x has the target's distribution.
type Unbounded struct {
	*Target
	// Spaces has one for each lane, since each remembers its point.
	Spaces [hamiltonian.Lanes]*unbound.Space
	points [][]float64
	// found and insideGrads are scratch space, for the points that are in the box.
	found       [hamiltonian.Lanes]float64
	insideGrads [hamiltonian.Lanes][]float64
	// Impossible counts the points in the box at which the cost was +Inf.
	Impossible int
}

// NewUnbounded returns t in the given coordinates.
func NewUnbounded(t *Target, coordinates []unbound.Coordinate) *Unbounded {
	u := &Unbounded{Target: t, points: numeric.Matrix(hamiltonian.Lanes, len(coordinates))}
	for k := range u.Spaces {
		u.Spaces[k] = unbound.NewSpace(coordinates)
	}
	return u
}

// Evaluate stores the costs of at most hamiltonian.Lanes points, and their
// gradients unless grads is nil.
func (t *Unbounded) Evaluate(costs []float64, grads, points [][]float64) {
	var lanes [hamiltonian.Lanes]int
	var logJacobians [hamiltonian.Lanes]float64
	found, insideGrads, count := &t.found, &t.insideGrads, 0
	for k, u := range points {
		costs[k], logJacobians[count] = math.Inf(1), t.Spaces[count].Confine(t.points[count], u)
		if t.Contains(t.points[count]) {
			if lanes[count] = k; grads != nil {
				insideGrads[count] = grads[k]
			}
			count++
		}
	}
	if grads == nil {
		t.CostsAt(found[:count], t.points[:count])
	} else {
		t.GradientsAt(found[:count], insideGrads[:count], t.points[:count])
	}
	for lane, k := range lanes[:count] {
		if costs[k] = found[lane] - logJacobians[lane]; !numeric.IsFinite(found[lane]) {
			t.Impossible++
		} else if grads != nil {
			t.Spaces[lane].ChainRule(grads[k])
		}
	}
}
