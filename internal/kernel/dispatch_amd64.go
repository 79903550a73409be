//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// vectorised reports whether the AVX2 kernels can run.
var vectorised = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func (f function) applyAVX2(dst, x []float64) {
	switch f {
	case exponential:
		expAVX2(dst, x)
	case logarithm:
		logAVX2(dst, x)
	case hyperbolicTangent:
		tanhAVX2(dst, x)
	}
}
