package kernel

import "math"

// vector is the contents of one AVX2 register.
type vector = [vectorLanes]float64

const vectorLanes = 4

// Exp stores exp(x[i]) in dst[i]. The two slices may be the same.
func Exp(dst, x []float64) { exponential.apply(dst, x) }

// Log stores ln(x[i]) in dst[i]. The two slices may be the same.
func Log(dst, x []float64) { logarithm.apply(dst, x) }

// Tanh stores tanh(x[i]) in dst[i]. The two slices may be the same.
func Tanh(dst, x []float64) { hyperbolicTangent.apply(dst, x) }

// function names an elementwise function. Func values would do, but calls
// through them move their arguments to the heap.
type function int

const (
	exponential function = iota
	logarithm
	hyperbolicTangent
)

func (f function) apply(dst, x []float64) {
	if len(dst) < len(x) {
		panic("kernel: dst is shorter than x")
	}
	if !vectorised {
		f.applyGo(dst, x)
		return
	}
	f.applyAVX2(dst, x)
	// The last few take the same path, so that no result depends on its place.
	if whole := len(x) &^ (vectorLanes - 1); whole < len(x) {
		var tail vector
		count := copy(tail[:], x[whole:])
		f.applyAVX2(tail[:], tail[:])
		copy(dst[whole:], tail[:count])
	}
}

func (f function) applyGo(dst, x []float64) {
	scalar := [...]func(float64) float64{math.Exp, math.Log, math.Tanh}[f]
	for i, v := range x {
		dst[i] = scalar(v)
	}
}
