//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// vectorised reports whether the AVX2 kernels can run.
var vectorised = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// hasAVX512 reports whether the one AVX-512 kernel can run.
var hasAVX512 = vectorised && cpu.X86.HasAVX512F

// filterAVX2 holds the filter's kernels by number of traits.
var filterAVX2 = []filterKernel{filter0AVX2, filter1AVX2, filter2AVX2, filter3AVX2, filter4AVX2, filter5AVX2}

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
