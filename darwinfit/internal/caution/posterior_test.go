package caution

import (
	"testing"

	"github.com/darwinlab/darwinlab/sfpl"
	"github.com/darwinlab/darwinlab/sfpl/problems"
)

// The doubts are known by the sampler's own words, so this runs the sampler.
func TestMissedModesReachTheUser(t *testing.T) {
	res, err := sfpl.Learn(t.Context(), problems.XOR(), sfpl.Options{Seed: 1, D: 0.01, MaxEvaluations: 400_000})
	if err != nil {
		t.Fatal(err)
	}
	if Unexplored(res) == nil || Unexplored(&sfpl.Result{Cautions: []sfpl.Warning{{Code: sfpl.WarnFewDraws}}}) != nil {
		t.Errorf("XOR has dozens of modes, and the sampler says %q", res.Warnings)
	}
}
