package hamiltonian

import (
	"math"
	"slices"
)

// padded rounds a length up to whole vector registers. The padding stays 0.
func padded(n int) int { return (n + 3) &^ 3 }

func median(x []float64) float64 { return slices.Sorted(slices.Values(x))[len(x)/2] }

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func rowsOf(count, length int) [][]float64 {
	return slices.Collect(slices.Chunk(make([]float64, count*length), length))
}

func column(rows [][]float64, i int) []float64 {
	values := make([]float64, len(rows))
	for r, row := range rows {
		values[r] = row[i]
	}
	return values
}
