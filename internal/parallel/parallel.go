// Package parallel runs independent jobs on a bounded number of goroutines.
package parallel

import (
	"cmp"
	"sync"
	"sync/atomic"
)

// For calls job(i) for each i in [0, n) on at most workers goroutines. It
// runs every job and returns the error of the lowest i, so that the outcome
// does not depend on the number of workers.
func For(n, workers int, job func(i int) error) error {
	return ForWorker(n, workers, func(_, i int) error { return job(i) })
}

// ForWorker is For with the number of the goroutine, from 0 to workers−1, so
// that its jobs can share scratch space.
func ForWorker(n, workers int, job func(worker, i int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			errs[i] = job(worker, i)
		}
	}
	var wg sync.WaitGroup
	for k := range min(n, workers) - 1 {
		wg.Go(func() { work(k + 1) })
	}
	work(0)
	wg.Wait()
	return cmp.Or(errs...)
}

// Each is ForWorker for jobs that cannot fail.
func Each(n, workers int, job func(worker, i int)) {
	_ = ForWorker(n, workers, func(worker, i int) error {
		job(worker, i)
		return nil
	})
}
