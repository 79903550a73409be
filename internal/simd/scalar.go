package simd

import "math"

// These are the twins of functions in elementary.go, for the interpreter, which
// gains from keeping their steps in registers. They round at the same steps, and
// so give the same bits. No product here feeds a plain sum, which Go might fuse.

// expLanes is Kernel.Exp. Two short loops let the processor overlap more lanes than a long one.
func expLanes[V vector](result, xs *V) {
	const ordinary = 700 // Within this of 0, eˣ is finite and not subnormal.
	var rounded V
	extreme := false
	_, _ = (*result)[0], (*xs)[0]
	ln2, c := (*[2]float64)(ln2Parts), (*[10]float64)(expSeries)
	for k := range len(rounded) {
		x := (*xs)[k]
		if !(x*x < ordinary*ordinary) {
			x, extreme = min(max(x, leastExponent), greatestExponent), true
		}
		rounded[k] = math.FMA(x, math.Log2E, rounder)
		minusN := rounder - rounded[k]
		(*result)[k] = math.FMA(minusN, ln2[1], math.FMA(minusN, ln2[0], x))
	}
	for k := range len(rounded) {
		r := (*result)[k]
		square := r * r
		sum := math.FMA(r, c[9], c[8])
		sum = math.FMA(sum, square, math.FMA(r, c[7], c[6]))
		sum = math.FMA(sum, square, math.FMA(r, c[5], c[4]))
		sum = math.FMA(sum, square, math.FMA(r, c[3], c[2]))
		sum = math.FMA(sum, square, math.FMA(r, c[1], c[0]))
		sum = math.FMA(sum, square, r) + 1
		(*result)[k] = math.Float64frombits(math.Float64bits(sum) + math.Float64bits(rounded[k])<<fractionBits)
		if extreme {
			(*result)[k] = scale(sum, rounded[k])
		}
	}
}

// scale is Kernel.scale, for an exponent that has had rounder added.
func scale(x, rounded float64) float64 {
	n := int32(math.Float64bits(rounded))
	return x * powerOfTwo(n>>1) * powerOfTwo(n-n>>1)
}

func powerOfTwo(n int32) float64 { return math.Float64frombits(uint64(n+exponentBias) << fractionBits) }

// logLanes is Kernel.Log.
func logLanes[V vector](result, xs *V) {
	c := (*[7]float64)(logSeries)
	for k := range len(*xs) {
		m, n := split((*xs)[k])
		s := (m - 1) / (m + 1)
		x := s * s
		square := x * x
		sum := math.FMA(c[6], square, math.FMA(x, c[5], c[4]))
		sum = math.FMA(sum, square, math.FMA(x, c[3], c[2]))
		sum = math.FMA(sum, square, math.FMA(x, c[1], c[0]))
		(*result)[k] = math.FMA(s, math.FMA(sum, x, 2), n*math.Ln2)
	}
}

// split is Kernel.split.
func split(x float64) (m, n float64) {
	bias := exponentBias
	if !(leastNormal <= x && x <= math.MaxFloat64) {
		if !(0 < x && x < leastNormal) {
			return 1, math.Log(x) // which is infinite or NaN
		}
		x, bias = x*(1<<lift), bias+lift
	}
	lower := math.Float64bits(0.75)
	shifted := math.Float64bits(x) + math.Float64bits(1) - lower
	return math.Float64frombits(shifted&(1<<fractionBits-1) + lower), float64(int(shifted>>fractionBits) - bias)
}
