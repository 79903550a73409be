package kernel

// DistanceScratch is the scratch space that Distances needs for each column.
const DistanceScratch = 16

// Distances stores |L·(point k − centre)|² in dst[k]. Coordinate i of point k
// is columns[i][k], and lower holds the lower triangle L by rows. It is fastest
// on a multiple of 16 points.
func Distances(dst []float64, columns [][]float64, centre, lower, scratch []float64) {
	n := len(columns)
	centre, lower, scratch = centre[:n], lower[:n*(n+1)/2], scratch[:n*DistanceScratch]
	done := vectorPart(dst, columns)
	if done > 0 {
		distancesAVX2(dst, columns, centre, lower, scratch)
	}
	distancesGo(dst, done, columns, centre, lower, scratch)
}

func distancesGo(dst []float64, first int, columns [][]float64, centre, lower, scratch []float64) {
	for k := first; k < len(dst); k++ {
		sum, rows := 0.0, lower
		for i, column := range columns {
			scratch[i] = column[k] - centre[i]
			var whitened float64
			for j, v := range rows[:i+1] {
				whitened += scratch[j] * v
			}
			sum, rows = sum+whitened*whitened, rows[i+1:]
		}
		dst[k] = sum
	}
}
