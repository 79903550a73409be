package sfpl

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/descent"
)

// tally counts what a target has been asked.
type tally struct {
	Evaluations int
	NaNs        int
	// FirstNaN is the first such point in dictionary order, which does not
	// depend on how the workers shared the points.
	FirstNaN []float64
}

func (t *tally) add(other tally) {
	t.Evaluations += other.Evaluations
	t.NaNs += other.NaNs
	if t.FirstNaN == nil || other.FirstNaN != nil && slices.Compare(other.FirstNaN, t.FirstNaN) < 0 {
		t.FirstNaN = other.FirstNaN
	}
}

// warnings reports the points at which the cost was not a number.
func (t tally) warnings() []string {
	if t.NaNs == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the cost was NaN or -Inf at %d of %d points, such as %s: "+
		"they were taken as impossible; return +Inf there if that is what you mean",
		t.NaNs, t.Evaluations, brief(t.FirstNaN))}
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

	// The problem's bulk functions are made when they are first needed.
	batch         func(costs []float64, points [][]float64)
	axis          func(costs, x []float64, axis int, values []float64)
	gradientBatch func(costs []float64, grads, points [][]float64)

	full, fullGrads [][]float64 // scratch, with the fixed parameters filled in
	moved           []float64
	calling         []float64 // the point that the user's code is working on, if any
}

func newTarget(ctx context.Context, p Problem, d float64) *target {
	t := &target{problem: p, done: ctx.Err, scale: 1 / d}
	t.free, t.bounds = freeParameters(p.Bounds)
	t.moved = make([]float64, len(t.free))
	return t
}

// takeTally returns the counts so far, and starts them again.
func (t *target) takeTally() (taken tally) {
	taken, t.tally = t.tally, tally{}
	return taken
}

// abort unwinds a target's work to guard, however deep it is.
type abort struct{ err error }

// guard runs work, and turns a cancelled context or a fault in the user's
// code into an error.
func (t *target) guard(work func()) (err error) {
	defer func() {
		r := recover()
		if a, ok := r.(abort); ok {
			err = a.err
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
		panic(abort{err})
	}
	t.Evaluations += n
	t.calling = x
}

func nilFunction(field string) abort {
	return abort{fmt.Errorf("sfpl: Problem.%s returned nil: return a function, or leave the field nil", field)}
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
	point := t.full[k]
	if len(x) == len(point) {
		copy(point, x)
		return point
	}
	for j, i := range t.free {
		point[i] = x[j]
	}
	return point
}

// expand returns a new point of the problem, with x as its free parameters.
func (t *target) expand(x []float64) []float64 { return slices.Clone(t.scratch(0, x)) }

// expandAll returns points of the problem, which are valid until the next call.
func (t *target) expandAll(points [][]float64) [][]float64 {
	for k, x := range points {
		t.scratch(k, x)
	}
	return t.full[:len(points)]
}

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
	t.add(tally{NaNs: 1, FirstNaN: t.expand(x)})
	return math.Inf(1)
}

func (t *target) cost(x []float64) float64 {
	t.enter(t.scratch(0, x), 1)
	v := t.problem.Cost(t.calling)
	t.calling = nil
	return t.screen(v, x)
}

func (t *target) costs(costs []float64, points [][]float64) {
	if t.problem.NewBatch == nil || len(points) < 2 {
		for k, x := range points {
			costs[k] = t.cost(x)
		}
		return
	}
	full := t.expandAll(points)
	t.enter(full[0], len(points))
	if t.batch == nil {
		if t.batch = t.problem.NewBatch(); t.batch == nil {
			panic(nilFunction("NewBatch"))
		}
	}
	t.batch(costs[:len(points)], full)
	t.calling = nil
	for k, x := range points {
		costs[k] = t.screen(costs[k], x)
	}
}

// alongAxis stores in costs[k] the cost of x with x[axis] set to values[k].
func (t *target) alongAxis(costs, x []float64, axis int, values []float64) {
	copy(t.moved, x)
	if t.problem.NewAxis == nil {
		for k, v := range values {
			t.moved[axis] = v
			costs[k] = t.cost(t.moved)
		}
		return
	}
	t.enter(t.scratch(0, x), len(values))
	if t.axis == nil {
		if t.axis = t.problem.NewAxis(); t.axis == nil {
			panic(nilFunction("NewAxis"))
		}
	}
	t.axis(costs[:len(values)], t.calling, t.free[axis], values)
	t.calling = nil
	for k, v := range values {
		t.moved[axis] = v
		costs[k] = t.screen(costs[k], t.moved)
	}
}

// scratchGradients returns room for count of the problem's gradients.
func (t *target) scratchGradients(count int) [][]float64 {
	for len(t.fullGrads) < count {
		t.fullGrads = append(t.fullGrads, make([]float64, len(t.problem.Bounds)))
	}
	return t.fullGrads[:count]
}

// reduceGradient turns the problem's gradient into the target's.
func (t *target) reduceGradient(grad, full []float64) {
	if len(grad) == len(full) && t.scale == 1 {
		copy(grad, full)
		return
	}
	for j, i := range t.free {
		grad[j] = full[i] * t.scale
	}
}

// gradient stores the gradient of V/D in grad. The problem must offer one.
func (t *target) gradient(grad, x []float64) {
	if t.problem.Gradient == nil {
		t.gradients([]float64{0}, [][]float64{grad}, [][]float64{x})
		return
	}
	full := t.scratchGradients(1)[0]
	t.enter(t.scratch(0, x), 1)
	t.problem.Gradient(full, t.calling)
	t.calling = nil
	t.reduceGradient(grad, full)
}

// gradients stores the cost and the gradient at each point. The gradient at an
// impossible point is meaningless.
func (t *target) gradients(costs []float64, grads, points [][]float64) {
	if t.problem.NewGradientBatch == nil || len(points) == 0 {
		t.costs(costs, points)
		for k, x := range points {
			if isFinite(costs[k]) {
				t.gradient(grads[k], x)
			}
		}
		return
	}
	full, fullGrads := t.expandAll(points), t.scratchGradients(len(points))
	t.enter(full[0], len(points))
	if t.gradientBatch == nil {
		if t.gradientBatch = t.problem.NewGradientBatch(); t.gradientBatch == nil {
			panic(nilFunction("NewGradientBatch"))
		}
	}
	t.gradientBatch(costs[:len(points)], fullGrads, full)
	t.calling = nil
	for k, x := range points {
		costs[k] = t.screen(costs[k], x)
		t.reduceGradient(grads[k], fullGrads[k])
	}
}

// objective returns the target as the optimisers take it.
func (t *target) objective() descent.Objective {
	objective := descent.Objective{Costs: t.costs}
	if t.problem.hasGradient() {
		objective.Gradient = t.gradient
	}
	for _, b := range t.bounds {
		objective.Lower, objective.Upper = append(objective.Lower, b.Min), append(objective.Upper, b.Max)
	}
	return objective
}
