package simd

import (
	"math"
	"slices"
)

// The polynomials interpolate at Chebyshev points, and add less than one unit
// in the last place to the error of their functions.
var (
	// (eʳ − 1 − r)/r², for |r| ≤ ½ ln 2.
	expSeries = []float64{
		0.5000000000000001, 0.16666666666666669, 0.041666666666624164, 0.008333333333330065, 0.0013888888917196719,
		0.00019841269863040545, 2.4801521322368692e-05, 2.7557268480310024e-06, 2.7620075879983367e-07, 2.5100375832561234e-08,
	}
	// (2 artanh s − 2s)/s³ in powers of s², for |s| ≤ 1/5.
	logSeries = []float64{
		0.6666666666666693, 0.3999999999934565, 0.2857142883267973, 0.22222183180681265, 0.18184588603804439,
		0.15284232657100633, 0.151136808935312,
	}
	// The same, for |s| ≤ 1/3.
	wideLogSeries = []float64{
		0.6666666666666666, 0.40000000000014585, 0.2857142856710876, 0.22222222717427864, 0.18181789436132859,
		0.15385570064958623, 0.13314144209654935, 0.12001072809590713, 0.08800738486144674, 0.1616404561194353,
	}
	// (sin r − r)/r³ in powers of r², for |r| ≤ π/2.
	sinSeries = []float64{
		-0.16666666666666666, 0.008333333333333314, -0.0001984126984125376, 2.7557319218837673e-06,
		-2.505210757580932e-08, 1.605897465969838e-10, -7.643886158204389e-13, 2.730402537561207e-15,
	}
	// Each list adds up to its constant, to more digits than one float64 holds.
	ln2Parts = []float64{math.Ln2, 2.3190468138462996e-17}
	piParts  = []float64{math.Pi, 1.2246467991473532e-16, -2.9947698097183397e-33}
)

const (
	// rounder, added to a number below 2⁵¹, rounds it to a whole number, which
	// then stands in the sum's lowest bits.
	rounder = 0x1.8p52
	// Beyond these, exp is 0 or +Inf.
	leastExponent, greatestExponent = -746, 710
	exponentBias                    = 1023

	leastNormal = 0x1p-1022
	lift        = 54 // makes a subnormal number normal
)

// polynomial returns Σ c[i] xⁱ. It takes the terms in pairs, which halves the
// chain of operations that wait for each other.
func (k *Kernel) polynomial(x Value, c []float64) Value {
	var sum Value
	for i := (len(c) - 1) &^ 1; i >= 0; i -= 2 {
		pair := k.Const(c[i])
		if i+1 < len(c) {
			pair = k.MulAdd(x, k.Const(c[i+1]), pair)
		}
		if sum != 0 {
			pair = k.MulAdd(sum, k.Mul(x, x), pair)
		}
		sum = pair
	}
	return sum
}

// reduce returns x − n Σ parts (Cody and Waite's reduction).
func (k *Kernel) reduce(x, n Value, parts []float64) Value {
	for _, part := range parts {
		x = k.NegMulAdd(n, k.Const(part), x)
	}
	return x
}

// splitExp returns n and q for which eˣ = 2ⁿ(1 + q), for x ≤ greatestExponent.
func (k *Kernel) splitExp(x Value) (n, q Value) {
	x = k.Max(k.Const(leastExponent), x)
	n = k.Sub(k.MulAdd(x, k.Const(math.Log2E), k.Const(rounder)), k.Const(rounder))
	r := k.reduce(x, n, ln2Parts)
	return n, k.MulAdd(k.polynomial(r, expSeries), k.Mul(r, r), r)
}

func (k *Kernel) boundedExp(x Value) Value {
	n, q := k.splitExp(x)
	return k.whole(opExp, x, k.do(opScale, k.Add(q, k.Const(1)), n))
}

// Exp returns eˣ.
func (k *Kernel) Exp(x Value) Value {
	return k.whole(opExp, x, k.boundedExp(k.Min(k.Const(greatestExponent), x)))
}

// decay returns exp(−|x|), which is shared by the functions of x and of −x.
func (k *Kernel) decay(x Value) Value {
	if in := k.code[x-1]; in.op == opXor && in.args[1] == k.bits(signBit) {
		x = in.args[0]
	}
	return k.boundedExp(k.do(opOr, x, k.bits(signBit)))
}

// Log returns ln x. With x = 2ⁿm, it is n ln 2 + 2 artanh((m − 1)/(m + 1)).
func (k *Kernel) Log(x Value) Value {
	m := k.do(opMantissa, x)
	s := k.Div(k.Sub(m, k.Const(1)), k.Add(m, k.Const(1)))
	square := k.Mul(s, s)
	ratio := k.MulAdd(k.polynomial(square, logSeries), square, k.Const(2))
	return k.whole(opLog, x, k.MulAdd(s, ratio, k.Mul(k.do(opExponent, x, m), k.Const(math.Ln2))))
}

// Log1p returns ln(1 + x). It adds back what rounding u = 1 + x took away. That is
// the error over u, and 2 − u is close enough to 1/u where it matters.
func (k *Kernel) Log1p(x Value) Value {
	one := k.Const(1)
	small := k.Min(one, x)
	u := k.Add(small, one)
	return k.MulAdd(k.Sub(small, k.Sub(u, one)), k.Sub(k.Const(2), u), k.Log(k.Add(x, one)))
}

// Log1pDecay returns ln(1 + e) for e = exp(−|x|), which is 2 artanh(e/(2 + e)).
func (k *Kernel) Log1pDecay(x Value) Value {
	e := k.decay(x)
	s := k.Div(e, k.Add(e, k.Const(2)))
	square := k.Mul(s, s)
	return k.Mul(s, k.MulAdd(k.polynomial(square, wideLogSeries), square, k.Const(2)))
}

// Logistic returns 1/(1 + e⁻ˣ).
func (k *Kernel) Logistic(x Value) Value {
	e, one := k.decay(x), k.Const(1)
	return k.Mul(k.Select(k.Less(x, k.Const(0)), e, one), k.Div(one, k.Add(e, one)))
}

// Tanh returns tanh x, which is −d/(2 + d) with d = exp(−2x) − 1.
func (k *Kernel) Tanh(x Value) Value {
	n, q := k.splitExp(k.Mul(k.Abs(x), k.Const(-2)))
	power := k.do(opScale, k.Const(1), n)
	d := k.MulAdd(power, q, k.Sub(power, k.Const(1)))
	return k.do(opOr, k.Abs(k.Div(d, k.Add(d, k.Const(2)))), k.do(opAnd, x, k.bits(signBit)))
}

// Sin returns sin x, or NaN if |x| is 2⁴⁰ or more.
func (k *Kernel) Sin(x Value) Value { return k.sine(x, 0) }

// Cos returns cos x, or NaN if |x| is 2⁴⁰ or more.
func (k *Kernel) Cos(x Value) Value { return k.sine(x, 0.5) }

// sine returns sin(x + phase π), as ±sin r with r = x + (phase − n)π.
func (k *Kernel) sine(x Value, phase float64) Value {
	const largest = 0x1p40
	n := k.Floor(k.MulAdd(x, k.Const(1/math.Pi), k.Const(phase+0.5)))
	r := k.reduce(x, k.Sub(n, k.Const(phase)), piParts)
	square := k.Mul(r, r)
	sine := k.MulAdd(k.Mul(r, square), k.polynomial(square, sinSeries), r)
	return k.do(opOr, k.negateIfOdd(sine, n), k.LessEq(k.Const(largest), k.Abs(x)))
}

func (k *Kernel) negateIfOdd(x, n Value) Value {
	half := k.Mul(n, k.Const(0.5))
	return k.do(opXor, x, k.do(opAnd, k.Less(k.Floor(half), half), k.bits(signBit)))
}

// Pow returns xʸ, as exp(y ln |x|) with the sign that a whole y gives it.
func (k *Kernel) Pow(x, y Value) Value {
	zero, logarithm := k.Const(0), k.Log(k.Abs(x))
	isOne := k.do(opOr, k.Equal(y, zero), k.Equal(logarithm, zero))
	size := k.Exp(k.Select(isOne, zero, k.Mul(y, logarithm)))
	signed := k.do(opOr, k.negateIfOdd(size, y), k.Less(k.Floor(y), y))
	return k.Select(k.Less(x, zero), signed, size)
}

// portable returns a copy of k without the operations that only AVX-512 has.
func (k *Kernel) portable() *Kernel {
	if !slices.ContainsFunc(k.code, func(in instruction) bool { return in.op >= opScale }) {
		return k
	}
	p := &Kernel{DataStride: k.DataStride, TapeStride: k.TapeStride, Rewinds: k.Rewinds}
	p.reserve(len(k.code) + len(k.code)/4 + 1)
	values := make([]Value, len(k.code)+1)
	for i, in := range k.code {
		for j, a := range in.args {
			in.args[j] = values[a]
		}
		switch {
		case in.op == opLoad && in.space == constant:
			values[i+1] = p.Const(k.constants[in.slot])
		case in.op == opScale:
			values[i+1] = p.scale(in.args[0], in.args[1])
		case in.op == opMantissa:
			values[i+1], _ = p.split(in.args[0])
		case in.op == opExponent:
			_, values[i+1] = p.split(in.args[0])
		default:
			values[i+1] = p.add(in)
		}
	}
	return p
}

// scale multiplies by two halves of 2ⁿ, which may itself be out of range. Only
// the second product is rounded.
func (k *Kernel) scale(x, n Value) Value {
	const biased = rounder + exponentBias
	half := k.MulAdd(n, k.Const(0.5), k.Const(biased))
	rest := k.Add(n, k.Sub(k.Const(2*biased), half))
	return k.Mul(k.Mul(x, k.do(opToExponent, half)), k.do(opToExponent, rest))
}

// split returns m in [¾, 3/2) and n for which x = 2ⁿm.
func (k *Kernel) split(x Value) (m, n Value) {
	zero, lower := k.Const(0), math.Float64bits(0.75)
	tiny := k.Less(x, k.Const(leastNormal))
	normal := k.Mul(x, k.Select(tiny, k.Const(1<<lift), k.Const(1)))
	shifted := k.do(opAddBits, normal, k.bits(math.Float64bits(1)-lower))
	m = k.do(opAddBits, k.do(opAnd, shifted, k.bits(1<<fractionBits-1)), k.bits(lower))
	n = k.do(opOr, k.do(opOfExponent, shifted), k.Const(rounder))
	n = k.Sub(n, k.Select(tiny, k.Const(rounder+exponentBias+lift), k.Const(rounder+exponentBias)))
	ordinary := k.do(opAnd, k.Less(zero, x), k.Less(x, k.Const(math.Inf(1))))
	special := k.Select(k.Equal(x, zero), k.Const(math.Inf(-1)), k.do(opOr, x, k.Less(x, zero)))
	return m, k.Select(ordinary, n, special)
}
