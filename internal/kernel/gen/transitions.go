package main

import "github.com/mmcloughlin/avo/build"

// tileVectors is kernel.tileRows in vectors. The registers allow no more, and
// fewer would leave the multipliers waiting on the polynomial's chain.
const tileVectors = 6

// loadSums emits the twin of kernel.loadSumsGo, which describes the layout.
func loadSums() {
	function("loadSumsAVX2", "func(sums [][4]float64, tiles, rates []float64, count int)", "is the vector twin of loadSumsGo.")
	sums, tile := address("sums"), address("tiles")
	rates, traits := slice("rates")
	column := func(base register, i int) bundle { return memory(base, i*tileVectors, tileVectors) }

	repeat("tile", integer("count"), func() {
		exponent := zeros(tileVectors)
		rate, next := copyOf(rates), copyOf(tile)
		repeat("exponent", traits, func() {
			advance(next, 2*tileVectors)
			exponent.addProduct(nextScalar(rate), column(next, 0))
		})
		z := scaledExp2(exponent, column(tile, 0))

		sum := copyOf(sums)
		accumulate(sum, z, nil, column(tile, 1))
		advance(tile, 2*tileVectors)
		repeat("trait", traits, func() {
			advance(sum, 3)
			accumulate(sum, z, column(tile, 0), column(tile, 1))
			advance(tile, 2*tileVectors)
		})
	})
	finish()
}

// scaledExp2 is scale·2^x for |x| < 1000, and overwrites x. It checks nothing.
func scaledExp2(x, scale bundle) bundle {
	magic, factors := load(constant(rounder+exponentBias)), make(bundle, len(x))
	for i := range x {
		one := x[i : i+1]
		rounded := add(one, magic)
		x[i] = sub(one, sub(rounded, magic))[0]
		factors[i] = build.AllocLocal(vectorBytes)
		store(factors[i:i+1], mul(shiftLeft(rounded, mantissaBits), scale[i:i+1]))
	}
	return mul(horner(x, exp2Series), factors)
}

// accumulate adds z times three features to the three vectors at sums. They
// are θ, θ² and the change or, if trait is nil, 1, z and the change.
func accumulate(sums register, z, trait, change bundle) {
	totals := load(memory(sums, 0, 3))
	for i := range z {
		weighted, factor := z[i:i+1], z[i:i+1]
		if trait != nil {
			factor = load(trait[i : i+1])
			weighted = mul(weighted, factor)
		}
		totals[0] = add(totals[:1], weighted)[0]
		totals[1:2].addProduct(weighted, factor)
		totals[2:].addProduct(z[i:i+1], change[i:i+1])
	}
	store(memory(sums, 0, 3), totals)
}
