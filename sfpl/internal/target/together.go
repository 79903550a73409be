package target

import (
	"cmp"
	"errors"
	"iter"

	"github.com/darwinlab/darwinlab/internal/parallel"
)

// A search asks for one point at a time, which leaves all but one lane of a batch
// idle. So several searches take turns on one goroutine, and share their batches.

// request is a point whose cost is wanted, or its gradient if grad is not nil.
type request struct {
	point, grad []float64
	cost        float64
}

var errAbandoned = errors.New("sfpl: another search failed")

// ask waits until the target's companions have their points too.
func (t *Target) ask(point, grad []float64) float64 {
	if t.request.point, t.request.grad = point, grad; !t.pause(struct{}{}) {
		panic(Abort{errAbandoned})
	}
	return t.request.cost
}

// Together runs work(k) under the guard of each targets[k], on at most workers
// goroutines. No result depends on their number.
func Together(targets []*Target, workers int, work func(k int)) error {
	if p := targets[0].Problem; p.NewBatch == nil || p.NewGradientBatch == nil {
		return parallel.For(len(targets), workers, func(k int) error { return targets[k].Guard(func() { work(k) }) })
	}
	errs, workers := make([]error, len(targets)), min(workers, len(targets))
	err := parallel.For(workers, workers, func(w int) error {
		group := targets[w*len(targets)/workers : (w+1)*len(targets)/workers]
		resume := make([]func() (struct{}, bool), len(group))
		for j, t := range group {
			k := w*len(targets)/workers + j
			next, stop := iter.Pull(func(pause func(struct{}) bool) {
				t.pause = pause
				errs[k] = t.Guard(func() { work(k) })
				t.pause = nil
			})
			defer stop()
			resume[j] = next
		}
		return group[0].Guard(func() { serve(group, resume) })
	})
	return cmp.Or(err, cmp.Or(errs...))
}

// serve answers a group's requests until all its work is done. Gradients wait for
// costs, so that searches along lines of different lengths stay in step.
func serve(group []*Target, resume []func() (struct{}, bool)) {
	for _, next := range resume {
		next()
	}
	host, costs := group[0], make([]float64, len(group))
	var served []int
	var points, grads [][]float64
	gather := func(gradients bool) bool {
		served, points, grads = served[:0], points[:0], grads[:0]
		for j, t := range group {
			if t.pause != nil && (t.request.grad != nil) == gradients {
				served, points, grads = append(served, j), append(points, t.request.point), append(grads, t.request.grad)
			}
		}
		return len(served) > 0
	}
	for {
		switch {
		case gather(false):
			host.callBatch(costs, points)
		case gather(true):
			host.callGradientBatch(costs, grads, points)
		default:
			return
		}
		for lane, j := range served {
			group[j].request.cost = costs[lane]
			resume[j]()
		}
	}
}
