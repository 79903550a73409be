package sfpl

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// tally counts what a target has been asked.
type tally struct {
	Evaluations int
	NaNs        int
	FirstNaN    []float64
}

func (t *tally) add(other tally) {
	t.Evaluations += other.Evaluations
	t.NaNs += other.NaNs
	if t.FirstNaN == nil {
		t.FirstNaN = other.FirstNaN
	}
}

// warnings reports the points at which the cost was not a number.
func (t tally) warnings() []string {
	if t.NaNs == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the cost was NaN or -Inf at %d of %d points, such as %.6g: "+
		"they were taken as impossible; return +Inf there if that is what you mean",
		t.NaNs, t.Evaluations, t.FirstNaN)}
}

// target is one goroutine's view of a Problem: V/D as a function of the free
// parameters alone, never NaN. Its methods must run inside guard.
type target struct {
	tally
	problem Problem
	done    func() error
	scale   float64    // 1/D
	free    []int      // indices of the parameters that are not fixed
	bounds  []Interval // of the free parameters

	batch func(costs []float64, points [][]float64)
	axis  func(costs, x []float64, axis int, values []float64)

	full    [][]float64 // scratch points with the fixed parameters filled in
	moved   []float64
	grad    []float64
	calling []float64 // the point that the user's code is working on, if any
}

func newTarget(ctx context.Context, p Problem, d float64) *target {
	t := &target{problem: p, done: ctx.Err, scale: 1 / d, grad: make([]float64, len(p.Bounds))}
	t.free, t.bounds = freeParameters(p.Bounds)
	t.moved = make([]float64, len(t.free))
	if p.NewBatch != nil {
		t.batch = p.NewBatch()
	}
	if p.NewAxis != nil {
		t.axis = p.NewAxis()
	}
	return t
}

// freeParameters returns the indices and bounds of the parameters that vary.
func freeParameters(all []Interval) (free []int, bounds []Interval) {
	for i, b := range all {
		if b.Min < b.Max {
			free, bounds = append(free, i), append(bounds, b)
		}
	}
	return free, bounds
}

// cancellation unwinds a target's work to guard, however deep it is.
type cancellation struct{ err error }

// guard runs work, and turns a cancelled context or a panic in the user's
// code into an error.
func (t *target) guard(work func()) (err error) {
	defer func() {
		r := recover()
		if c, ok := r.(cancellation); ok {
			err = c.err
		} else if r != nil && t.calling != nil {
			err = fmt.Errorf("sfpl: the problem's code panicked at %v: %v", t.calling, r)
		} else if r != nil {
			panic(r)
		}
	}()
	work()
	return nil
}

// enter notes that n evaluations are about to be made at x.
func (t *target) enter(x []float64, n int) {
	if err := t.done(); err != nil {
		panic(cancellation{err})
	}
	t.Evaluations += n
	t.calling = x
}

// scratch returns the k-th scratch point, set to x and the fixed parameters.
func (t *target) scratch(k int, x []float64) []float64 {
	for len(t.full) <= k {
		point := make([]float64, len(t.problem.Bounds))
		for i, b := range t.problem.Bounds {
			point[i] = b.Min
		}
		t.full = append(t.full, point)
	}
	for j, i := range t.free {
		t.full[k][i] = x[j]
	}
	return t.full[k]
}

// expand returns a new point of the problem, with x as its free parameters.
func (t *target) expand(x []float64) []float64 { return slices.Clone(t.scratch(0, x)) }

// reduce returns the free parameters of a point of the problem.
func (t *target) reduce(point []float64) []float64 {
	x := make([]float64, len(t.free))
	for j, i := range t.free {
		x[j] = point[i]
	}
	return x
}

func (t *target) contains(x []float64) bool {
	for i, b := range t.bounds {
		if !b.contains(x[i]) {
			return false
		}
	}
	return true
}

// screen returns v/D, or +Inf if v is no usable cost for x.
func (t *target) screen(v float64, x []float64) float64 {
	if v >= -math.MaxFloat64 {
		return v * t.scale
	}
	for i, b := range t.bounds {
		if x[i] == b.Min || x[i] == b.Max {
			// The walls hold no mass, and 0·ln 0 there is no fault.
			return math.Inf(1)
		}
	}
	if t.NaNs++; t.FirstNaN == nil {
		t.FirstNaN = t.expand(x)
	}
	return math.Inf(1)
}

func (t *target) cost(x []float64) float64 {
	t.enter(t.scratch(0, x), 1)
	v := t.problem.Cost(t.calling)
	t.calling = nil
	return t.screen(v, x)
}

func (t *target) costs(costs []float64, points [][]float64) {
	if t.batch == nil || len(points) < 2 {
		for k, x := range points {
			costs[k] = t.cost(x)
		}
		return
	}
	for k, x := range points {
		t.scratch(k, x)
	}
	t.enter(t.full[0], len(points))
	t.batch(costs[:len(points)], t.full[:len(points)])
	t.calling = nil
	for k, x := range points {
		costs[k] = t.screen(costs[k], x)
	}
}

// alongAxis stores in costs[k] the cost of x with x[axis] set to values[k].
func (t *target) alongAxis(costs, x []float64, axis int, values []float64) {
	copy(t.moved, x)
	if t.axis == nil {
		for k, v := range values {
			t.moved[axis] = v
			costs[k] = t.cost(t.moved)
		}
		return
	}
	t.enter(t.scratch(0, x), len(values))
	t.axis(costs[:len(values)], t.calling, t.free[axis], values)
	t.calling = nil
	for k, v := range values {
		t.moved[axis] = v
		costs[k] = t.screen(costs[k], t.moved)
	}
}

// gradient stores the gradient of V/D in grad. The problem must offer one.
func (t *target) gradient(grad, x []float64) {
	t.enter(t.scratch(0, x), 1)
	t.problem.Gradient(t.grad, t.calling)
	t.calling = nil
	for j, i := range t.free {
		grad[j] = t.grad[i] * t.scale
	}
}
