package sfpl

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
)

// Merge pools independent runs on one problem, such as those of a job array,
// which must differ in their seeds. R-hat then compares all their chains.
// Longer chains are thinned to the length of the shortest.
func Merge(results ...*Result) (*Result, error) {
	var runs []*run
	for k, res := range results {
		if res == nil || len(res.runs) == 0 {
			return nil, fmt.Errorf("sfpl: result %d to merge did not come from Learn, Resume, Merge or Load", k)
		}
		for _, r := range res.runs {
			if !r.sameSettings(results[0].runs[0]) || !slices.Equal(res.Names, results[0].Names) {
				return nil, fmt.Errorf("sfpl: result %d differs from result 0 in its Bounds, Names, D, Method or Nodes: merge only runs on one problem", k)
			}
			if slices.ContainsFunc(runs, func(other *run) bool { return !sameFingerprint(other.Fingerprint, r.Fingerprint) }) {
				return nil, fmt.Errorf("sfpl: result %d differs from an earlier one in its Cost, at points that every run stores: merge only runs on one problem", k)
			}
			if slices.ContainsFunc(runs, func(other *run) bool { return other.Seed == r.Seed }) {
				return nil, fmt.Errorf("sfpl: result %d repeats seed %d, and so repeats draws: give each run its own seed", k, r.Seed)
			}
			runs = append(runs, r)
		}
	}
	if runs == nil {
		return nil, errors.New("sfpl: no results to merge")
	}
	length := shortest(runs[0].Chains)
	for _, r := range runs {
		length = min(length, shortest(r.Chains))
	}
	return summarise(slices.Clone(results[0].Names), runs, length, nil, runtime.GOMAXPROCS(0)), nil
}
