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

func TestMul(t *testing.T) {
	for n := range 40 {
		x := floats.Span(make([]float64, n+2), -1, 3)
		got, want := slices.Clone(x), slices.Clone(x)
		Mul(got[:n], got, x[1:])
		if floats.Mul(want[:n], x[1:n+1]); !slices.Equal(got, want) {
			t.Errorf("%d elements: got %v, want %v", n, got, want)
		}
	}
}
