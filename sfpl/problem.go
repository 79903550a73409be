package sfpl

import (
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
)

// Interval is the closed range of one parameter, from Min to Max. Min equal to Max fixes it.
type Interval = box.Interval

// Problem is a cost V on a box. Only Cost and Bounds are required.
//
// Its functions are given points inside the box only. They must not change
// or keep those points, and must return the same value for the same point.
// Cost and Gradient are called from several goroutines at once unless
// Options.Workers is 1. Learn and Minimize check the optional functions against
// Cost at a few points, and return an error if they disagree.
type Problem struct {
	// Cost returns V(x): for a posterior, minus the log of its density, up
	// to a constant. +Inf marks a point as impossible. NaN does too, but is
	// counted and warned about.
	Cost func(x []float64) float64

	// Bounds holds one interval for each parameter. A bound may be infinite,
	// except under Grid and Collocation.
	Bounds []Interval

	// Names labels the parameters in warnings and figures. The default is
	// x1, x2 and so on.
	Names []string

	// Gradient stores the gradient of Cost at x in grad. A call counts as
	// one evaluation.
	Gradient func(grad, x []float64)

	// NewBatch returns a function that stores Cost(points[k]) in costs[k],
	// for costs that are cheaper in bulk, such as the points of one line.
	// Each returned function is used by one goroutine at a time, so it may
	// keep scratch space.
	NewBatch func() func(costs []float64, points [][]float64)

	// NewAxis is like NewBatch for points that differ in one parameter. Its
	// function stores in costs[k] the cost of x with x[axis] replaced by
	// values[k], so it can reuse whatever that parameter does not touch.
	NewAxis func() func(costs, x []float64, axis int, values []float64)

	// NewGradientBatch is like NewBatch, and its function also stores the
	// gradient at points[k] in grads[k]. It is for costs that share their
	// work with their gradient, or that run several points in vector lanes.
	// Each point counts as one evaluation, and its result must not depend on
	// the other points.
	NewGradientBatch func() func(costs []float64, grads, points [][]float64)
}

// Method is the way in which Learn finds conditional distributions.
type Method = run.Method

const (
	// Adaptive learns the target's shape first, and then moves along the
	// lines and by the jumps that suit it, or by the No-U-Turn sampler if there
	// is a gradient and that is quicker. It is the default.
	Adaptive Method = run.Adaptive
	// Grid moves along one axis at a time, and solves the stationary
	// Fokker–Planck equation exactly for V interpolated between Nodes points.
	Grid Method = run.Grid
	// Collocation is the method of Berrones' paper as printed: axis moves,
	// with each conditional CDF a sine series of Nodes terms.
	Collocation Method = run.Collocation
)

// Options tunes Learn and Minimize. The zero value of each field means a good
// default.
//
// Learn stops at MaxEvaluations, or sooner once it has met all of Draws,
// MinESS and Tolerance that are set. The last two also ask for convergence: an
// R-hat below 1.01, and bulk and tail effective sizes of at least 400.
type Options struct {
	// D is the diffusion constant in exp(−V/D). The default, 1, suits a cost
	// that is a negative log posterior. Minimize chooses its own.
	D float64

	// Seed selects the random numbers. One seed gives one result, whatever
	// the number of workers.
	Seed uint64

	// MaxEvaluations caps all evaluations of the cost, warm-up included.
	// The default grows with the number of parameters.
	MaxEvaluations int

	// Workers is the most goroutines that evaluate the cost at once. The
	// default is runtime.GOMAXPROCS.
	Workers int

	// Start is a point to search from, beside those that are chosen at
	// random. Give one where the cost is finite in only a sliver of the box.
	Start []float64

	// Progress, if set, is called now and then, never concurrently.
	Progress func(Progress)

	// The remaining fields apply to Learn alone. Minimize warns of any that is set.

	// Method is Adaptive by default.
	Method Method

	// Nodes is the paper's L: the points on an axis under Grid, and the
	// terms of the series under Collocation. The default is 100.
	Nodes int

	// Chains is the number of independent chains, 4 by default, or 8 where
	// the No-U-Turn sampler has a NewGradientBatch to fill. No more workers
	// than chains are used.
	Chains int

	// Draws is the least number of draws to make, over all chains. Under
	// Grid and Collocation each sweep over the axes makes one.
	Draws int

	// MinESS is the bulk effective sample size that every parameter must reach.
	MinESS float64

	// Tolerance is the CDFError that every marginal must reach.
	Tolerance float64
}

// Progress says how far a long computation has come. Its Stage names the work
// in hand, such as "warm-up" or "sampling". Fraction estimates the part of the
// whole that is done, from 0 to 1, and Evaluations counts those of the cost so far.
type Progress = run.Progress
