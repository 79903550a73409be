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

// crew evaluates the points of one search, on several workers if they are
// slow. Who evaluates a point has no effect on the result.
type crew struct {
	targets   []*target // the first keeps the tally of all
	newTarget func() *target
	options   Options
	budget    int
	perPoint  time.Duration
	reported  int
}

func newCrew(ctx context.Context, p Problem, o Options) *crew {
	c := &crew{options: o, newTarget: func() *target { return newTarget(ctx, p, 1) }}
	c.targets = []*target{c.newTarget()}
	return c
}

func (c *crew) objective() (obj anneal.Objective) {
	t := c.targets[0]
	obj.Costs = c.costs
	if t.problem.Gradient != nil {
		obj.Gradient = t.gradient
	}
	if t.axis != nil {
		obj.Axis = t.alongAxis
	}
	for _, b := range t.bounds {
		obj.Lower, obj.Upper = append(obj.Lower, b.Min), append(obj.Upper, b.Max)
	}
	return obj
}

func (c *crew) costs(costs []float64, points [][]float64) {
	t, n := c.targets[0], len(points)
	if t.Evaluations-c.reported > c.budget/200 {
		c.reported = t.Evaluations
		c.options.Progress(Progress{Stage: searching, Fraction: float64(t.Evaluations) / float64(c.budget), Evaluations: t.Evaluations})
	}
	shares := min(c.options.Workers, n)
	if t.batch != nil {
		// A lone point would go to Cost, which may round differently.
		shares = min(shares, n/2)
	}
	if shares < 2 {
		t.costs(costs, points)
		return
	}
	shares = max(1, min(shares, int(c.perPoint*time.Duration(n)/worthSharing)))
	began := time.Now()
	if shares == 1 {
		t.costs(costs, points)
	} else {
		c.share(costs, points, shares)
	}
	c.perPoint = time.Since(began) * time.Duration(shares) / time.Duration(n)
}

func (c *crew) share(costs []float64, points [][]float64, shares int) {
	for len(c.targets) < shares {
		c.targets = append(c.targets, c.newTarget())
	}
	err := parallel.For(shares, shares, func(k int) error {
		t, from, to := c.targets[k], k*len(points)/shares, (k+1)*len(points)/shares
		return t.guard(func() { t.costs(costs[from:to], points[from:to]) })
	})
	for _, t := range c.targets[1:shares] {
		c.targets[0].add(t.tally)
		t.tally = tally{}
	}
	if err != nil {
		panic(cancellation{err})
	}
}
