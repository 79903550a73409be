package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

// The slices compared are one longer than those passed, to guard their ends.
func TestLayerLoopsMatchTwins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	random := func(n int) []float64 {
		x := make([]float64, n)
		for i := range x {
			x[i] = rng.NormFloat64()
		}
		return x
	}
	for rows := range 40 {
		for count := range 4 {
			columns, weights, x := random(rows*count), random(count), random(rows)
			check := func(name string, n int, fast, twin func(dst []float64)) {
				got := random(n + 1)
				want := slices.Clone(got)
				fast(got[:n])
				twin(want[:n])
				if !floats.EqualApprox(got, want, 1e-13) {
					t.Errorf("%s on %d rows and %d columns: got %v, want %v", name, rows, count, got, want)
				}
			}
			check("Combine", rows, func(dst []float64) { Combine(dst, weights, columns) }, func(dst []float64) { combineGo(dst, weights, columns, 0) })
			check("Dots", count, func(dst []float64) { Dots(dst, x, columns) }, func(dst []float64) { clear(dst); addDotsGo(dst, x, columns, 0) })
			check("TanhSlope", rows, func(dst []float64) { TanhSlope(dst, x) }, func(dst []float64) { tanhSlopeGo(dst, x) })
		}
	}
}
