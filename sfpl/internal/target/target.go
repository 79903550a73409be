// Package target calls the user's problem: it counts, screens and checks the
// evaluations, and turns a panic or a cancellation into an error.
package target

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/descent"
	"github.com/darwinlab/darwinlab/internal/kernel"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
)

// Tally counts what a target has been asked.
type Tally struct {
	Evaluations int
	NaNs        int
	// FirstNaN is the first such point in dictionary order, which does not
	// depend on how the workers shared the points.
	FirstNaN []float64
	// SomeNaNs is a sample of them that does not depend on that either: those of the least hashes.
	SomeNaNs []HashedPoint
}

// HashedPoint is a point of the problem, with a hash of its values.
type HashedPoint struct {
	Hash uint32
	X    []float64
}

// Add adds other counts.
func (t *Tally) Add(other Tally) {
	t.Evaluations += other.Evaluations
	t.NaNs += other.NaNs
	if t.FirstNaN == nil || other.FirstNaN != nil && slices.Compare(other.FirstNaN, t.FirstNaN) < 0 {
		t.FirstNaN = other.FirstNaN
	}
	if len(other.SomeNaNs) > 0 {
		const mostPoints, mostValues = 64, 100_000
		all := slices.Concat(t.SomeNaNs, other.SomeNaNs)
		slices.SortFunc(all, func(a, b HashedPoint) int { return cmp.Compare(a.Hash, b.Hash) })
		t.SomeNaNs = all[:min(len(all), mostPoints, 1+mostValues/(len(all[0].X)+1))]
	}
}

// Target is one goroutine's view of a Problem: V/D as a function of the free
// parameters alone, never NaN. Its methods must run inside guard.
type Target struct {
	Tally
	Problem Problem
	done    func() error
	scale   float64        // 1/D
	Free    []int          // indices of the parameters that are not fixed
	Bounds  []box.Interval // of the free parameters
	// lower and upper hold those bounds for vector code.
	lower, upper []float64

	// The problem's bulk functions are made when they are first needed.
	batch         func(costs []float64, points [][]float64)
	axis          func(costs, x []float64, axis int, values []float64)
	gradientBatch func(costs []float64, grads, points [][]float64)

	full, fullGrads [][]float64 // scratch, with the fixed parameters filled in
	moved           []float64
	calling         []float64 // the point that the user's code is working on, if any

	// Within Together, single points wait as a request during a pause.
	pause   func(struct{}) bool
	request request
}

// New returns the target of p at the diffusion constant d.
func New(ctx context.Context, p Problem, d float64) *Target {
	t := &Target{Problem: p, done: ctx.Err, scale: 1 / d}
	t.Free, t.Bounds = box.FreeParameters(p.Bounds)
	t.moved, t.lower, t.upper = make([]float64, len(t.Free)), make([]float64, len(t.Free)), make([]float64, len(t.Free))
	for i, b := range t.Bounds {
		t.lower[i], t.upper[i] = b.Min, b.Max
	}
	return t
}

// TakeTally returns the counts so far, and starts them again.
func (t *Target) TakeTally() (taken Tally) {
	taken, t.Tally = t.Tally, Tally{}
	return taken
}

// Abort unwinds a target's work to guard, however deep it is.
type Abort struct{ Err error }

// Guard runs work, and turns a cancelled context or a fault in the user's
// code into an error.
func (t *Target) Guard(work func()) (err error) {
	defer func() {
		r := recover()
		if a, ok := r.(Abort); ok {
			err = a.Err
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
func (t *Target) enter(x []float64, n int) {
	if err := t.done(); err != nil {
		panic(Abort{err})
	}
	t.Evaluations += n
	t.calling = x
}

func nilFunction(field string) Abort {
	return Abort{fmt.Errorf("sfpl: Problem.%s returned nil: return a function, or leave the field nil", field)}
}

// scratch returns the k-th scratch point, set to x and the fixed parameters.
func (t *Target) scratch(k int, x []float64) []float64 {
	for len(t.full) <= k {
		point := make([]float64, len(t.Problem.Bounds))
		for i, b := range t.Problem.Bounds {
			point[i] = b.Min
		}
		t.full = append(t.full, point)
	}
	point := t.full[k]
	if len(x) == len(point) {
		copy(point, x)
		return point
	}
	for j, i := range t.Free {
		point[i] = x[j]
	}
	return point
}

// Expand returns a new point of the problem, with x as its free parameters.
func (t *Target) Expand(x []float64) []float64 { return slices.Clone(t.scratch(0, x)) }

// expandAll returns points of the problem, which are valid until the next call.
func (t *Target) expandAll(points [][]float64) [][]float64 {
	if len(t.Free) == len(t.Problem.Bounds) {
		return points
	}
	for k, x := range points {
		t.scratch(k, x)
	}
	return t.full[:len(points)]
}

// Reduce returns the free parameters of a point of the problem.
func (t *Target) Reduce(point []float64) []float64 {
	x := make([]float64, len(t.Free))
	for j, i := range t.Free {
		x[j] = point[i]
	}
	return x
}

// Contains reports whether x is in the box.
func (t *Target) Contains(x []float64) bool { return kernel.Within(x, t.lower, t.upper) }

// screen returns v/D, or +Inf if v is no usable cost for x.
func (t *Target) screen(v float64, x []float64) float64 {
	if v >= -math.MaxFloat64 {
		return v * t.scale
	}
	for i, b := range t.Bounds {
		if x[i] == b.Min || x[i] == b.Max {
			// The walls hold no mass, and 0·ln 0 there is no fault.
			return math.Inf(1)
		}
	}
	point := t.Expand(x)
	bytes, _ := binary.Append(nil, binary.LittleEndian, point) // cannot fail on floats
	t.Add(Tally{NaNs: 1, FirstNaN: point, SomeNaNs: []HashedPoint{{crc32.ChecksumIEEE(bytes), point}}})
	return math.Inf(1)
}

// CostAt returns V(x)/D.
func (t *Target) CostAt(x []float64) float64 {
	t.enter(t.scratch(0, x), 1)
	var v float64
	if t.pause != nil {
		v = t.ask(t.calling, nil)
	} else {
		v = t.Problem.Cost(t.calling)
	}
	t.calling = nil
	return t.screen(v, x)
}

// CostsAt stores the cost of each point.
func (t *Target) CostsAt(costs []float64, points [][]float64) {
	if t.Problem.NewBatch == nil || len(points) < 2 {
		for k, x := range points {
			costs[k] = t.CostAt(x)
		}
		return
	}
	full := t.expandAll(points)
	t.enter(full[0], len(points))
	t.callBatch(costs, full)
	for k, x := range points {
		costs[k] = t.screen(costs[k], x)
	}
}

// callBatch hands points of the problem to its batch.
func (t *Target) callBatch(costs []float64, points [][]float64) {
	if t.calling = points[0]; t.batch == nil {
		if t.batch = t.Problem.NewBatch(); t.batch == nil {
			panic(nilFunction("NewBatch"))
		}
	}
	t.batch(costs[:len(points)], points)
	t.calling = nil
}

// callGradientBatch is the same with gradients.
func (t *Target) callGradientBatch(costs []float64, grads, points [][]float64) {
	if t.calling = points[0]; t.gradientBatch == nil {
		if t.gradientBatch = t.Problem.NewGradientBatch(); t.gradientBatch == nil {
			panic(nilFunction("NewGradientBatch"))
		}
	}
	t.gradientBatch(costs[:len(points)], grads, points)
	t.calling = nil
}

// AlongAxis stores in costs[k] the cost of x with x[axis] set to values[k].
func (t *Target) AlongAxis(costs, x []float64, axis int, values []float64) {
	copy(t.moved, x)
	if t.Problem.NewAxis == nil {
		for k, v := range values {
			t.moved[axis] = v
			costs[k] = t.CostAt(t.moved)
		}
		return
	}
	t.enter(t.scratch(0, x), len(values))
	if t.axis == nil {
		if t.axis = t.Problem.NewAxis(); t.axis == nil {
			panic(nilFunction("NewAxis"))
		}
	}
	t.axis(costs[:len(values)], t.calling, t.Free[axis], values)
	t.calling = nil
	for k, v := range values {
		t.moved[axis] = v
		costs[k] = t.screen(costs[k], t.moved)
	}
}

// scratchGradients returns room for count of the problem's gradients.
func (t *Target) scratchGradients(count int) [][]float64 {
	for len(t.fullGrads) < count {
		t.fullGrads = append(t.fullGrads, make([]float64, len(t.Problem.Bounds)))
	}
	return t.fullGrads[:count]
}

// reduceGradient turns the problem's gradient into the target's.
func (t *Target) reduceGradient(grad, full []float64) {
	if len(grad) == len(full) && t.scale == 1 {
		copy(grad, full)
		return
	}
	for j, i := range t.Free {
		grad[j] = full[i] * t.scale
	}
}

// GradientAt stores the gradient of V/D in grad. The problem must offer one.
func (t *Target) GradientAt(grad, x []float64) {
	if t.Problem.Gradient == nil && t.pause == nil {
		t.GradientsAt([]float64{0}, [][]float64{grad}, [][]float64{x})
		return
	}
	full := t.scratchGradients(1)[0]
	t.enter(t.scratch(0, x), 1)
	if t.pause != nil {
		t.ask(t.calling, full)
	} else {
		t.Problem.Gradient(full, t.calling)
	}
	t.calling = nil
	t.reduceGradient(grad, full)
}

// GradientsAt stores the cost and the gradient at each point. The gradient at an
// impossible point is meaningless.
func (t *Target) GradientsAt(costs []float64, grads, points [][]float64) {
	if t.Problem.NewGradientBatch == nil || len(points) == 0 {
		t.CostsAt(costs, points)
		for k, x := range points {
			if numeric.IsFinite(costs[k]) {
				t.GradientAt(grads[k], x)
			}
		}
		return
	}
	full, fullGrads, direct := t.expandAll(points), grads[:len(points)], len(t.Free) == len(t.Problem.Bounds) && t.scale == 1
	if !direct {
		fullGrads = t.scratchGradients(len(points))
	}
	t.enter(full[0], len(points))
	t.callGradientBatch(costs, fullGrads, full)
	for k, x := range points {
		if costs[k] = t.screen(costs[k], x); !direct {
			t.reduceGradient(grads[k], fullGrads[k])
		}
	}
}

// Objective returns the target as the optimisers take it.
func (t *Target) Objective() descent.Objective {
	objective := descent.Objective{Costs: t.CostsAt}
	if t.Problem.HasGradient() {
		objective.Gradient = t.GradientAt
	}
	for _, b := range t.Bounds {
		objective.Lower, objective.Upper = append(objective.Lower, b.Min), append(objective.Upper, b.Max)
	}
	return objective
}
