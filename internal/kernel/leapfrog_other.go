//go:build !amd64 || purego

package kernel

func driftAVX2(_ int, _, _, _, _, _ *float64, _, _ float64) { panic("kernel: no AVX2 in this build") }

func kickAVX2(_ int, _, _ *float64, _ float64) float64 { panic("kernel: no AVX2 in this build") }

func spreadAVX2(_ int, _, _, _, _ *float64) (_, _ float64) { panic("kernel: no AVX2 in this build") }

func mulAddAVX2(_ int, _, _, _, _ *float64) { panic("kernel: no AVX2 in this build") }
