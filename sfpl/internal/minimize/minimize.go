// Package minimize runs the global search of internal/anneal on a problem.
package minimize

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/darwinlab/darwinlab/internal/anneal"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

const searching = "searching"

// worthSharing is the least work that repays waking another goroutine.
const worthSharing = 100 * time.Microsecond

// evaluator evaluates the points of one search, on several workers if they are
// slow. Who evaluates a point has no effect on the result.
type evaluator struct {
	targets   []*target.Target // the first keeps the tally of all
	newTarget func() *target.Target
	options   run.Options
	budget    int
	perPoint  time.Duration
	reported  int
}

// Result is what a search found, with the target that counted its work.
type Result struct {
	*anneal.Search
	*target.Target
	// Settled says that the search ended before its budget did.
	Settled bool
}

// Run searches for the minimum. If it is cancelled after a finite cost, it
// returns a result as well as the error.
func Run(ctx context.Context, p target.Problem, o run.Options) (*Result, error) {
	o, err := o.Prepare(ctx, p)
	if err != nil {
		return nil, err
	}
	t := target.New(ctx, p, 1)
	e := &evaluator{options: o, targets: []*target.Target{t}, newTarget: func() *target.Target { return target.New(ctx, p, 1) }}
	e.budget = cmp.Or(o.MaxEvaluations, defaultBudget(len(t.Free)))
	var start []float64
	if len(o.Start) > 0 {
		start = t.Reduce(o.Start)
	}
	if err := t.Guard(func() { t.CheckAnywhere(o.Start, e.budget/20) }); err != nil {
		return nil, err
	}

	objective := anneal.Objective{Objective: t.Objective()}
	objective.Costs = e.costs
	if p.NewAxis != nil {
		objective.Axis = t.AlongAxis
	}
	r := &Result{Search: anneal.New(objective, e.budget-t.Evaluations, o.Seed), Target: t}
	err = t.Guard(func() {
		r.Settled = r.Run(start)
		if t.NaNs > 0 && r.Settled && t.Evaluations+2*len(t.Free) <= e.budget {
			t.FirstNaN = nanBeside(t, r.Best.X)
		}
	})
	switch {
	case err != nil && (!errors.Is(err, ctx.Err()) || r.Best.X == nil):
		return nil, err
	case r.Best.X == nil:
		return nil, fmt.Errorf("sfpl: the cost was not finite at any of %d points (%d were NaN or -Inf): "+
			"set Options.Start to a point where it is, or narrow the bounds", t.Evaluations, t.NaNs)
	case err == nil:
		o.Progress(run.Progress{Stage: searching, Fraction: 1, Evaluations: t.Evaluations})
	}
	return r, err
}

// nanBeside returns a point a short step from x whose cost is NaN, or nil. Only
// such a one can hide a better minimum that x would lead to.
func nanBeside(t *target.Target, x []float64) []float64 {
	widths := target.RoughWidths(x, t.Bounds)
	for k := range 2 * len(x) {
		i, y, before := k/2, slices.Clone(x), t.NaNs
		y[i] = t.Bounds[i].Clamp(x[i] + numeric.Alternate(k)*widths[i])
		if t.CostAt(y); t.NaNs > before {
			return t.Expand(y)
		}
	}
	return nil
}

// defaultBudget returns the budget for n free parameters.
func defaultBudget(n int) int {
	const perParameter, descentsAlone = 5000, 100_000
	if n > anneal.MaxSwept {
		return descentsAlone
	}
	return perParameter * (n + 1)
}

func (e *evaluator) costs(costs []float64, points [][]float64) {
	t, n := e.targets[0], len(points)
	if t.Evaluations-e.reported > e.budget/200 {
		e.reported = t.Evaluations
		e.options.Progress(run.Progress{Stage: searching, Fraction: float64(t.Evaluations) / float64(e.budget), Evaluations: t.Evaluations})
	}
	shares := min(e.options.Workers, n)
	if t.Problem.NewBatch != nil {
		// A lone point would go to Cost, which may round differently.
		shares = min(shares, n/2)
	}
	if shares < 2 {
		t.CostsAt(costs, points)
		return
	}
	shares = max(1, min(shares, int(e.perPoint*time.Duration(n)/worthSharing)))
	began := time.Now()
	if shares == 1 {
		t.CostsAt(costs, points)
	} else {
		e.share(costs, points, shares)
	}
	e.perPoint = time.Since(began) * time.Duration(shares) / time.Duration(n)
}

func (e *evaluator) share(costs []float64, points [][]float64, shares int) {
	for len(e.targets) < shares {
		e.targets = append(e.targets, e.newTarget())
	}
	err := parallel.For(shares, shares, func(k int) error {
		t, from, to := e.targets[k], k*len(points)/shares, (k+1)*len(points)/shares
		return t.Guard(func() { t.CostsAt(costs[from:to], points[from:to]) })
	})
	for _, t := range e.targets[1:shares] {
		e.targets[0].Add(t.TakeTally())
	}
	if err != nil {
		panic(target.Abort{Err: err})
	}
}
