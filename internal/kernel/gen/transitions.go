package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
)

// tileVectors is kernel.tileRows in wide vectors. AVX2's registers allow no more,
// and fewer would leave the multipliers waiting on the polynomial's chain.
const tileVectors = 6

// loadSums emits a twin of kernel.loadSumsGo, which describes the layout. Narrow
// registers take each wide vector in two halves, so both give the same bits.
func loadSums(suffix string, registerBytes int) {
	vectorBytes, stride = registerBytes, wide
	defer func() { vectorBytes, stride = narrow, narrow }()

	function("loadSums"+suffix, "func(sums [][8]float64, tiles, rates []float64, count int)", "is a vector twin of loadSumsGo.")
	sums, tiles := address("sums"), address("tiles")
	rates, traits := slice("rates")
	repeat("tile", integer("count"), func() {
		var tile register
		for offset := 0; offset < wide; offset += vectorBytes {
			sum := copyOf(sums)
			tile = copyOf(tiles)
			advanceBytes(sum, offset)
			advanceBytes(tile, offset)
			sumTile(fmt.Sprint("part", offset), sum, tile, rates, traits)
		}
		build.LEAQ(scalar(tile, vectorBytes-wide), tiles)
	})
	finish()
}

// sumTile adds some lanes of a tile to their sums, and moves tile on to the next.
func sumTile(label string, sum, tile, rates, traits register) {
	column := func(base register, i int) bundle { return memory(base, i*tileVectors, tileVectors) }
	exponent := zeros(tileVectors)
	rate, next := copyOf(rates), copyOf(tile)
	repeat(label+"Exponent", traits, func() {
		advance(next, 2*tileVectors)
		exponent.addProduct(nextScalar(rate), column(next, 0))
	})
	z := scaledExp2(exponent, column(tile, 0))

	accumulate(sum, z, nil, column(tile, 1))
	advance(tile, 2*tileVectors)
	repeat(label+"Trait", traits, func() {
		advance(sum, 3)
		accumulate(sum, z, column(tile, 0), column(tile, 1))
		advance(tile, 2*tileVectors)
	})
}

// scaledExp2 is scale·2^x for |x| < 1000, and overwrites x. It checks nothing.
func scaledExp2(x, scale bundle) bundle {
	magic, factors := load(constant(rounder+exponentBias)), make(bundle, len(x))
	for i := range x {
		one := x[i : i+1]
		rounded := add(one, magic)
		x[i] = sub(one, sub(rounded, magic))[0]
		factor := mul(shiftLeft(rounded, mantissaBits), scale[i:i+1])
		if factors[i] = factor[0]; vectorBytes == narrow { // AVX2 has half as many registers
			factors[i] = build.AllocLocal(vectorBytes)
			store(factors[i:i+1], factor)
		}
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
