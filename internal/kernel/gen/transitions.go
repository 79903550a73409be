package main

// tileVectors is kernel.tileRows in vectors.
const tileVectors = 4

// loadSums emits the twin of kernel.loadSumsGo, which describes the layout.
func loadSums() {
	function("loadSumsAVX2", "func(sums [][4]float64, tiles, rates []float64, count int)", "is the vector twin of loadSumsGo.")
	sums, tile := address("sums"), address("tiles")
	rates, traits := slice("rates")
	column := func(base register, i int) bundle { return memory(base, i*tileVectors, tileVectors) }

	repeat("tile", integer("count"), func() {
		exponent := clone(load(constant(0)), tileVectors)
		rate, next := copyOf(rates), copyOf(tile)
		repeat("exponent", traits, func() {
			advance(next, 2*tileVectors)
			exponent.addProduct(broadcast(scalar(rate, 0)), column(next, 0))
			advanceBytes(rate, 8)
		})
		z := mul(exp2(exponent), column(tile, 0))

		sum := copyOf(sums)
		accumulate(memory(sum, 0, 1), z, nil)
		accumulate(memory(sum, 1, 1), z, z)
		accumulate(memory(sum, 2, 1), z, column(tile, 1))
		advance(tile, 2*tileVectors)
		repeat("trait", traits, func() {
			advance(sum, 3)
			trait := load(column(tile, 0))
			weighted := mul(z, trait)
			accumulate(memory(sum, 0, 1), weighted, nil)
			accumulate(memory(sum, 1, 1), weighted, trait)
			accumulate(memory(sum, 2, 1), z, column(tile, 1))
			advance(tile, 2*tileVectors)
		})
	})
	finish()
}

// accumulate adds all the vectors of x·y to total. A nil y stands for 1.
func accumulate(total, x, y bundle) {
	sum := load(total)
	for i := range x {
		if y == nil {
			sum = add(sum, x[i:i+1])
		} else {
			sum.addProduct(x[i:i+1], y[i:i+1])
		}
	}
	store(total, sum)
}
