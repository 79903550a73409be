package kernel

// Affine stores intercept + Σᵢ weights[i]·columns[i][k] in dst[k]. Columns
// beyond the weights are ignored, and dst may be one of the columns.
func Affine(dst []float64, intercept float64, weights []float64, columns [][]float64) {
	columns = columns[:len(weights)]
	done := vectorPart(dst, columns)
	if done > 0 {
		affineAVX2(dst, weights, columns, &intercept)
	}
	affineGo(dst, done, intercept, weights, columns)
}

func affineGo(dst []float64, first int, intercept float64, weights []float64, columns [][]float64) {
	for k := first; k < len(dst); k++ {
		sum := intercept
		for i, w := range weights {
			sum += w * columns[i][k]
		}
		dst[k] = sum
	}
}

// vectorPart returns the number of points that the assembly will take.
func vectorPart(dst []float64, columns [][]float64) int {
	for _, column := range columns {
		if len(column) < len(dst) {
			panic("kernel: a column is shorter than dst")
		}
	}
	if !vectorised {
		return 0
	}
	return len(dst) &^ (vectorLanes - 1)
}

// Dot returns the dot product of x and y.
func Dot(x, y []float64) float64 {
	var sum [1]float64
	Dots(sum[:], x, y)
	return sum[0]
}

// Mul stores x[k]·y[k] in dst[k], and returns dst. The slices may be the same.
func Mul(dst, x, y []float64) []float64 {
	x, y = x[:len(dst):len(x)], y[:len(dst):len(y)]
	done := 0
	if vectorised {
		mulAVX2(dst, x, y)
		done = len(dst) &^ (vectorLanes - 1)
	}
	for k := done; k < len(dst); k++ {
		dst[k] = x[k] * y[k]
	}
	return dst
}
