package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestAffineMatchesItsTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for points := range 40 {
		columns := make([][]float64, 4)
		for i := range columns {
			for range points + 4 {
				columns[i] = append(columns[i], rng.NormFloat64())
			}
		}
		for count := range 4 {
			// The element past the end must stay as it is.
			got, want := slices.Clone(columns[3][:points+1]), slices.Clone(columns[3][:points+1])
			Affine(got[:points], 0.7, columns[3][:count], columns)
			affineGo(want[:points], 0, 0.7, columns[3][:count], columns)
			if !floats.EqualApprox(got, want, 1e-14) {
				t.Errorf("%d points, %d columns: got %v, want %v", points, count, got, want)
			}
		}
	}
}
