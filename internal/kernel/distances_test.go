package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func normals(rng *rand.Rand, n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = rng.NormFloat64()
	}
	return x
}

func TestDistancesMatchDefinition(t *testing.T) {
	const guard = 12345.0
	rng := rand.New(rand.NewPCG(13, 1))
	for _, n := range []int{1, 2, 7} {
		for points := range 40 {
			columns := slices.Collect(slices.Chunk(normals(rng, 40*n), 40))
			columns[0][2], columns[n-1][17] = math.NaN(), math.Inf(1)
			centre, lower := normals(rng, n), normals(rng, n*(n+1)/2)
			distances := slices.Repeat([]float64{guard}, 44)
			scratch := slices.Repeat([]float64{guard}, n*DistanceScratch+1)
			Distances(distances[:points], columns, centre, lower, scratch)
			if scratch[len(scratch)-1] != guard || distances[points] != guard {
				t.Fatalf("%d points of %d coordinates: wrote past the end", points, n)
			}
			for k := range points {
				var distance float64
				for i := range n {
					var whitened float64
					for j := range i + 1 {
						whitened += lower[i*(i+1)/2+j] * (columns[j][k] - centre[j])
					}
					distance += whitened * whitened
				}
				if got := distances[k]; !near(got, distance, 1e-13) && ulps(got, distance) != 0 {
					t.Fatalf("point %d of %d, %d coordinates: got %v, want %v", k, points, n, got, distance)
				}
			}
		}
	}
}

func BenchmarkDistances(b *testing.B) {
	const n, points = 10, 32
	rng := rand.New(rand.NewPCG(14, 1))
	columns := slices.Collect(slices.Chunk(normals(rng, n*points), points))
	dst, lower, scratch := make([]float64, points), normals(rng, n*n), make([]float64, n*DistanceScratch)
	timeEach(b, "kernel", points, func() { Distances(dst, columns, lower, lower, scratch) })
	timeEach(b, "go", points, func() { distancesGo(dst, 0, columns, lower, lower, scratch) })
}

func near(got, want, tolerance float64) bool {
	return got == want || !math.IsInf(want, 0) && math.Abs(got-want) <= tolerance*max(1, math.Abs(want))
}
