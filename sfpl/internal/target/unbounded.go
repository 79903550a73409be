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
	Space  *unbound.Space
	points [][]float64
	// These are scratch space, for the points that are in the box.
	found, costs        [hamiltonian.Lanes]float64
	inside, insideGrads [hamiltonian.Lanes][]float64
}

// NewUnbounded returns t in the given coordinates.
func NewUnbounded(t *Target, coordinates []unbound.Coordinate) *Unbounded {
	return &Unbounded{Target: t, Space: unbound.NewSpace(coordinates), points: numeric.Matrix(hamiltonian.Lanes, len(coordinates))}
}

// Evaluate stores the costs of at most hamiltonian.Lanes points, and their
// gradients unless grads is nil.
func (t *Unbounded) Evaluate(costs []float64, grads, points [][]float64) {
	var lanes [hamiltonian.Lanes]int
	var logJacobians [hamiltonian.Lanes]float64
	t.Space.ConfineEach(logJacobians[:], t.points, points)
	count := 0
	for k, x := range t.points[:len(points)] {
		if costs[k] = math.Inf(1); t.Contains(x) {
			if lanes[count], t.inside[count] = k, x; grads != nil {
				t.insideGrads[count] = grads[k]
			}
			count++
		}
	}
	if grads == nil {
		t.CostsAt(t.found[:count], t.inside[:count])
	} else {
		t.GradientsAt(t.found[:count], t.insideGrads[:count], t.inside[:count])
	}
	for lane, k := range lanes[:count] {
		t.costs[k] = t.found[lane]
		if costs[k] = t.found[lane] - logJacobians[k]; grads != nil && numeric.IsFinite(t.found[lane]) {
			t.Space.ChainRule(k, grads[k])
		}
	}
}

// Evaluated returns the k-th point of the last Evaluate in the box, and its cost there if that was finite.
func (t *Unbounded) Evaluated(k int) (x []float64, cost float64) { return t.points[k], t.costs[k] }

// SlopeAt stores the gradient at a point whose cost is finite.
func (t *Unbounded) SlopeAt(grad, u []float64) {
	if t.Space.ConfineEach(t.found[:], t.points, [][]float64{u}); t.Contains(t.points[0]) {
		t.GradientAt(grad, t.points[0])
		t.Space.ChainRule(0, grad)
	}
}
