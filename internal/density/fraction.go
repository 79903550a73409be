package density

import "math"

// rational is a function that takes only sums, products and quotients. Complex
// arithmetic then gives its derivatives to the last digit (the complex step:
// Squire and Trapp, SIAM Review 40, 1998).
type rational func(x [3]complex128) complex128

const (
	imaginaryStep = 1e-100
	// maxTerms bounds a series or a fraction. They need about the square root of
	// the shape, so this serves shapes up to 1e8.
	maxTerms = 100_000
)

func (f rational) Value(x []float64) float64 { return real(f(complexes(x))) }

func (f rational) Slope(x []float64, k int) float64 {
	z := complexes(x)
	z[k] += complex(0, imaginaryStep)
	return imag(f(z)) / imaginaryStep
}

func complexes(x []float64) (z [3]complex128) {
	for k, v := range x {
		z[k] = complex(v, 0)
	}
	return z
}

// inverse is 1/z for a z whose imaginary part is tiny.
func inverse(z complex128) complex128 {
	r := 1 / real(z)
	return complex(r, -imag(z)*r*r)
}

// settled reports whether a relative change matters to neither the value nor
// the derivative. It holds of NaN too. The derivative's change may be what is left
// of two terms of the given size, which fused multiply-adds do not cancel exactly.
func settled(change complex128, size float64) bool {
	const precision = 1e-15
	return !(math.Abs(real(change)) > precision || math.Abs(imag(change)) > precision*(imaginaryStep+size))
}

// lentz returns 1/(b₀ + a₁/(b₁ + a₂/(b₂ + …))) (Lentz, Applied Optics 15, 1976).
// It looks at two terms at a time, since one may change nothing.
func lentz(first complex128, term func(k int) (a, b complex128)) complex128 {
	value, c, d, quiet := first, first, complex128(0), false
	for k := 1; k < maxTerms; k++ {
		a, b := term(k)
		c, d = b+a*inverse(c), inverse(b+a*d)
		value *= c * d
		still := settled(c*d-1, math.Abs(imag(c)*real(d)))
		if quiet && still {
			return inverse(value)
		}
		quiet = still
	}
	return complex(math.NaN(), math.NaN())
}

// gammaFraction is eˣx⁻ᵃ times the lower incomplete gamma function if x < a + 1,
// and otherwise times the upper (Abramowitz and Stegun, 6.5.29 and 6.5.31).
var gammaFraction rational = func(args [3]complex128) complex128 {
	a, x := args[0], args[1]
	if !(real(x) < real(a)+1) {
		return lentz(x+1-a, func(k int) (_, _ complex128) {
			n := complex(float64(k), 0)
			return n * (a - n), x + 2*n + 1 - a
		})
	}
	term := inverse(a)
	sum := term
	for k := 1; k < maxTerms; k++ {
		term *= x * inverse(a+complex(float64(k), 0))
		sum += term
		if settled(term*inverse(sum), 0) {
			return sum
		}
	}
	return complex(math.NaN(), math.NaN())
}

// betaFraction is the continued fraction of Iₓ(a, b) (Abramowitz and Stegun, 26.5.8).
var betaFraction rational = func(args [3]complex128) complex128 {
	a, b, x := args[0], args[1], args[2]
	return lentz(1, func(k int) (_, _ complex128) {
		m := complex(float64(k/2), 0)
		if k%2 == 0 {
			return m * (b - m) * x * inverse((a+2*m-1)*(a+2*m)), 1
		}
		return -(a + m) * (a + b + m) * x * inverse((a+2*m)*(a+2*m+1)), 1
	})
}
