package kernel

import "math"

// Exp stores exp(x[i]) in dst[i]. The two slices may be the same.
func Exp(dst, x []float64) { apply(dst, x, math.Exp) }

// Log stores ln(x[i]) in dst[i]. The two slices may be the same.
func Log(dst, x []float64) { apply(dst, x, math.Log) }

// Tanh stores tanh(x[i]) in dst[i]. The two slices may be the same.
func Tanh(dst, x []float64) { apply(dst, x, math.Tanh) }

func apply(dst, x []float64, f func(float64) float64) {
	dst = dst[:len(x)]
	for i, v := range x {
		dst[i] = f(v)
	}
}
