package parallel

import (
	"fmt"
	"slices"
	"testing"
)

func TestForRunsEachJobOnceAndReturnsTheFirstError(t *testing.T) {
	for _, workers := range []int{0, 1, 2, 8} {
		calls := make([]int, 5)
		err := For(len(calls), workers, func(i int) error {
			calls[i]++
			if i >= 2 {
				return fmt.Errorf("job %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "job 2" || !slices.Equal(calls, []int{1, 1, 1, 1, 1}) {
			t.Errorf("%d workers: error %v, calls %v", workers, err, calls)
		}
	}
}
