//go:build !amd64 || purego

package kernel

const vectorised = false

func (function) applyAVX2(_, _ []float64) { panic("kernel: no AVX2 in this build") }

func distancesAVX2(_ []float64, _ [][]float64, _, _, _ []float64) {
	panic("kernel: no AVX2 in this build")
}

func affineAVX2(_, _ []float64, _ [][]float64, _ *float64) { panic("kernel: no AVX2 in this build") }

func mulAVX2(_, _, _ []float64) { panic("kernel: no AVX2 in this build") }

func withinAVX2(_, _, _ []float64) uint32 { panic("kernel: no AVX2 in this build") }

func atMostAVX2(_, _ []float64, _ float64) { panic("kernel: no AVX2 in this build") }
