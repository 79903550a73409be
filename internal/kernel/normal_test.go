package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

func TestNormalsHaveTheNormalDistribution(t *testing.T) {
	// The cells are narrower than the ziggurat's top layers, and reach into its tail.
	const batches, cells, width = 4000, 180, 0.05
	rng, x, counts := rand.New(rand.NewPCG(1, 1)), make([]float64, 1000), make([]float64, cells)
	var products float64
	for range batches {
		if squares := Normals(x, rng.Uint64()); math.Abs(squares-floats.Dot(x, x)) > 1e-9 {
			t.Fatalf("the squares add up to %g, not %g", floats.Dot(x, x), squares)
		}
		for _, v := range x {
			counts[min(max(int(math.Floor(v/width))+cells/2, 0), cells-1)]++
		}
		products += floats.Dot(x[1:], x[:len(x)-1])
	}
	total, want, below := float64(batches*len(x)), make([]float64, cells), 0.0
	for k := range want {
		upTo := 1.0
		if k < cells-1 {
			upTo = distuv.UnitNormal.CDF(width * float64(k+1-cells/2))
		}
		want[k], below = total*(upTo-below), upTo
	}
	if p := (distuv.ChiSquared{K: cells - 1}).Survival(stat.ChiSquare(counts, want)); p < 0.001 {
		t.Errorf("the counts have a p-value of %g", p)
	}
	if z := products / math.Sqrt(total); math.Abs(z) > 4 {
		t.Errorf("neighbours are correlated by %.1f standard errors", z)
	}
}

func TestWithinSeesEveryElement(t *testing.T) {
	for n := 1; n < 40; n++ {
		lower, upper := slices.Repeat([]float64{-1}, n), slices.Repeat([]float64{1}, n)
		for k := range n {
			for _, v := range []float64{-2, -1, 1, 2, math.NaN()} {
				x := make([]float64, n)
				if x[k] = v; Within(x, lower, upper) != (math.Abs(v) <= 1) {
					t.Fatalf("%g in place %d of %d is misjudged", v, k, n)
				}
			}
		}
	}
}

func TestCombineEachHasTheBitsOfCombine(t *testing.T) {
	random := func(n, seed int) []float64 {
		x := make([]float64, n)
		Normals(x, uint64(seed)<<32)
		return x
	}
	for rows := 4; rows <= 44; rows += 4 {
		var got, weights [][]float64
		for k := range 9 {
			got, weights = append(got, make([]float64, rows)), append(weights, random(7, k+1))
		}
		columns, want := random(7*rows, 0), make([]float64, rows)
		CombineEach(got, weights, columns)
		for k := range got {
			if Combine(want, weights[k], columns); !slices.Equal(got[k], want) {
				t.Errorf("product %d of %d rows is %v, want %v", k, rows, got[k], want)
			}
		}
	}
}
