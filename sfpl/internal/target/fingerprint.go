package target

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
)

// FingerprintPoints is the length of a fingerprint.
const FingerprintPoints = 8

// Fingerprint returns the cost at points that depend on the box alone. Merge
// has no Problem to ask, so it tells two costs apart by these.
func (t *Target) Fingerprint() []float64 {
	rng, box := rand.New(rand.NewPCG(1, 1)), t.Objective()
	// The user did not ask about these points, so NaN there earns no warning.
	before := t.Tally
	var costs []float64
	for _, reach := range [FingerprintPoints]float64{0.1, 1, 1, 3, 10, 1000, math.Inf(1), math.Inf(1)} {
		costs = append(costs, t.CostAt(box.RandomPoint(reach, rng)))
	}
	before.Evaluations = t.Evaluations
	t.Tally = before
	return costs
}

// SameFingerprint reports whether two fingerprints may be of one cost. A run
// with no evaluations to spare, or in format 1, has none. One point may differ,
// since processors round differently and a cost may be chaotic far out.
func SameFingerprint(a, b []float64) bool {
	if len(a) != len(b) || slices.Equal(a, b) {
		return true
	}
	same, different := 0, 0
	for k := range a {
		if !SameCost(a[k], b[k]) {
			different++
		} else if numeric.IsFinite(a[k]) {
			same++
		}
	}
	return different == 0 || different == 1 && same > 0
}
