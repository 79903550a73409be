package sfpl

import (
	"context"
	"time"

	"github.com/darwinlab/darwinlab/internal/anneal"
	"github.com/darwinlab/darwinlab/internal/parallel"
)

const searching = "searching"

// worthSharing is the least work that repays waking another goroutine.
const worthSharing = 100 * time.Microsecond

// evaluator evaluates the points of one search, on several workers if they are
// slow. Who evaluates a point has no effect on the result.
type evaluator struct {
	targets   []*target // the first keeps the tally of all
	newTarget func() *target
	options   Options
	budget    int
	perPoint  time.Duration
	reported  int
}

func newEvaluator(ctx context.Context, p Problem, o Options) *evaluator {
	e := &evaluator{options: o, newTarget: func() *target { return newTarget(ctx, p, 1) }}
	e.targets = []*target{e.newTarget()}
	return e
}

func (e *evaluator) objective() (obj anneal.Objective) {
	t := e.targets[0]
	obj.Objective = t.objective()
	obj.Costs = e.costs
	if t.problem.NewAxis != nil {
		obj.Axis = t.alongAxis
	}
	return obj
}

func (e *evaluator) costs(costs []float64, points [][]float64) {
	t, n := e.targets[0], len(points)
	if t.Evaluations-e.reported > e.budget/200 {
		e.reported = t.Evaluations
		e.options.Progress(Progress{Stage: searching, Fraction: float64(t.Evaluations) / float64(e.budget), Evaluations: t.Evaluations})
	}
	shares := min(e.options.Workers, n)
	if t.problem.NewBatch != nil {
		// A lone point would go to Cost, which may round differently.
		shares = min(shares, n/2)
	}
	if shares < 2 {
		t.costs(costs, points)
		return
	}
	shares = max(1, min(shares, int(e.perPoint*time.Duration(n)/worthSharing)))
	began := time.Now()
	if shares == 1 {
		t.costs(costs, points)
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
		return t.guard(func() { t.costs(costs[from:to], points[from:to]) })
	})
	for _, t := range e.targets[1:shares] {
		e.targets[0].add(t.takeTally())
	}
	if err != nil {
		panic(abort{err})
	}
}
