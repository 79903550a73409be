//go:build !amd64 || purego

package kernel

func combineAVX2(_, _, _ []float64) { panic("kernel: no AVX2 in this build") }

func dotsAVX2(_, _, _ []float64) { panic("kernel: no AVX2 in this build") }

func tanhSlopeAVX2(_, _ []float64) { panic("kernel: no AVX2 in this build") }

func combineFourAVX2(_, _ *[4]*float64, _ *float64, _, _ int) { panic("kernel: no AVX2 in this build") }
