package main

import "math"

// Each polynomial interpolates its function at Chebyshev nodes.
var (
	// (exp(r) − 1)/r for |r| ≤ ln(2)/2, to a relative 3e-17.
	expm1Series = []float64{
		1, 0.5000000000000006, 0.1666666666666667, 0.04166666666657314,
		0.008333333333326141, 0.0013888888932488599, 0.0001984126987480052, 2.4801504346997195e-05,
		2.7557255425714968e-06, 2.762635724165197e-07, 2.5105206385617243e-08,
	}
	// (2·atanh(s)/s − 2)/s² in powers of s², for |s| ≤ 3 − 2√2, to a relative 5e-16.
	atanhSeries = []float64{
		0.666666666666667, 0.3999999999989945, 0.28571428626001427, 0.22222211130560726,
		0.18182889433757515, 0.15331711346672997, 0.14616576421644387,
	}
)

const (
	mantissaBits = 52
	mantissaMask = 1<<mantissaBits - 1
	signMask     = 1 << 63
	exponentBias = 1023

	// Adding rounder to a number rounds it to an integer, which then stands
	// in the sum's lowest bits.
	rounder = 3 << (mantissaBits - 1)

	// ln2Error is ln 2 minus its nearest float64.
	ln2Error = 2.3190468138462996e-17
)

// elementwise emits a function that applies f to a slice. The registers allow f
// most vectors at a time.
func elementwise(name string, most int, f func(x bundle) bundle) {
	function(name+"AVX2", "func(dst, x []float64)", "stores "+name+"(x[i]) in dst[i], for whole groups of four.")
	dst := address("dst")
	src, count := slice("x")
	overRows(count, []register{src, dst}, func(_ string, width int) {
		for first := 0; first < width; first += most {
			part := min(width, most)
			store(memory(dst, first, part), f(memory(src, first, part)))
		}
	})
	finish()
}

// clamp limits x to [low, high], and keeps NaN.
func clamp(x bundle, low, high float64) bundle {
	return atMost(constant(high), atLeast(constant(low), x))
}

// reduce splits x, which it overwrites, into k·ln 2 + r with |r| ≤ ln(2)/2. The
// lowest bits of biased hold the integer k + bias.
func reduce(x bundle, bias float64) (biased, r bundle) {
	biased = clone(x, len(x)).mulAdd(constant(math.Log2E), constant(rounder+bias))
	k := sub(biased, constant(rounder+bias))
	return biased, x.subProduct(k, constant(math.Ln2)).subProduct(k, constant(ln2Error))
}

func exp(x bundle) bundle {
	biased, r := reduce(clamp(x, -746, 710), 2*exponentBias)
	p := horner(r, expm1Series).mulAdd(r, constant(1))
	// 2^k comes in two factors, so that subnormal results are right too.
	half := shiftRight(biased, 1)
	rest := subInt(biased, half)
	p = mul(p, shiftLeft(half, mantissaBits))
	return mul(p, shiftLeft(rest, mantissaBits))
}

// tanh is e/(e+2) with e = exp(2|x|) − 1, which does not cancel near 0.
func tanh(x bundle) bundle {
	size := atMost(constant(20), and(bits(signMask-1), x))
	biased, r := reduce(add(size, size), exponentBias)
	p := mul(horner(r, expm1Series), r)
	scale := shiftLeft(biased, mantissaBits)
	e := p.mulAdd(scale, sub(scale, constant(1)))
	return or(div(e, add(e, constant(2))), and(bits(signMask), x))
}

// log splits x into 2^k·m with m within a factor √2 of 1. Then ln m is
// 2·atanh(s) with s = (m−1)/(m+1).
func log(x bundle) bundle {
	const lift = 54 // binary places that make a subnormal number normal
	rootHalf := math.Float64bits(math.Sqrt2 / 2)

	x = load(x)
	subnormal := less(x, constant(0x1p-1022))
	shifted := addInt(choose(subnormal, mul(x, constant(1<<lift)), x), bits(math.Float64bits(1)-rootHalf))
	k := sub(or(shiftRight(shifted, mantissaBits), constant(rounder)), constant(rounder+exponentBias))
	k = sub(k, and(subnormal, constant(lift)))
	m := addInt(and(shifted, bits(mantissaMask)), bits(rootHalf))

	s := div(sub(m, constant(1)), add(m, constant(1)))
	square := mul(s, s)
	y := mul(horner(square, atanhSeries).mulAdd(square, constant(2)), s).addProduct(k, constant(math.Ln2))

	y = choose(less(x, constant(math.Inf(1))), y, x)
	y = choose(equal(x, constant(0)), constant(math.Inf(-1)), y)
	return or(y, less(x, constant(0))) // a mask of ones is a NaN
}
