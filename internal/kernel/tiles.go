package kernel

import "math"

// tileRows is the number of rows that the vector kernel takes at once.
const tileRows = 48

// partialSum is a sum in eight parts, one for each lane of the widest kernel.
type partialSum = [8]float64

// fillTiles lays the rows out in the order in which they are read. A tile has
// two columns of tileRows values for each component: x and Δy for the density,
// then θ and Δθ for each trait. The rows that pad the last tile have x = 0.
func (d *transitionData) fillTiles() {
	size := 2 * tileRows * len(d.from)
	d.tiles = make([]float64, (len(d.from[0])+tileRows-1)/tileRows*size)
	for row, y := range d.from[0] {
		cells := d.tiles[row/tileRows*size+row%tileRows:]
		for c, column := range d.from {
			cells[2*c*tileRows], cells[(2*c+1)*tileRows] = column[row], d.to[c][row]-column[row]
		}
		cells[0] = math.Exp(y - d.maxDensity)
	}
}

// loadSumsGo adds z times each feature to some lane of that feature's sum, for
// every row of count tiles, with z = x·2^(rates·θ).
func loadSumsGo(sums []partialSum, tiles, rates []float64, count int) {
	size := 2 * tileRows * (len(rates) + 1)
	for tile := range count {
		for row := range tileRows {
			cells := tiles[tile*size+row:]
			var exponent float64
			for i, rate := range rates {
				exponent += rate * cells[2*(i+1)*tileRows]
			}
			z := cells[0] * math.Exp(exponent*math.Ln2)
			sums[oneFeature][0] += z
			sums[loadFeature][0] += z * z
			sums[changeFeature][0] += z * cells[tileRows]
			for c := 1; c <= len(rates); c++ {
				trait, sum := cells[2*c*tileRows], sums[featuresEach*c:][:featuresEach]
				sum[0][0] += z * trait
				sum[1][0] += z * trait * trait
				sum[changeFeature][0] += z * cells[(2*c+1)*tileRows]
			}
		}
	}
}
