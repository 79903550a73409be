package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestLeapfrogLoopsMatchTheirTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for n := 4; n <= 44; n += 4 {
		// One block holds every vector, so a store out of place shows too.
		got := make([]float64, 7*n)
		for i := range got {
			got[i] = rng.NormFloat64()
		}
		want := slices.Clone(got)
		a, b := slices.Collect(slices.Chunk(got, n)), slices.Collect(slices.Chunk(want, n))
		Drift(a[0], a[1], a[2], a[3], a[4], -0.2, -0.3)
		driftGo(b[0], b[1], b[2], b[3], b[4], -0.2, -0.3)
		MulAdd(a[5], a[0], a[1], a[6])
		mulAddGo(b[5], b[0], b[1], b[6])
		a[6][0], b[6][0] = Kick(a[2], a[5], 0.7), kickGo(b[2], b[5], 0.7)
		a[6][1], a[6][2] = Spread(a[0], a[1], a[2], a[3])
		b[6][1], b[6][2] = spreadGo(b[0], b[1], b[2], b[3])
		if !floats.EqualApprox(got, want, 1e-13) {
			t.Errorf("length %d: got %v, want %v", n, got, want)
		}
	}
}
