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
	errs := make([]error, n)
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			errs[i] = job(i)
		}
	}
	var wg sync.WaitGroup
	for range min(n, workers) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
	return cmp.Or(errs...)
}
