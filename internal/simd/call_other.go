//go:build purego || !(amd64 || arm64)

package simd

func nativeBackends() []Backend { return nil }

func call(_ *byte, _, _, _ *float64, _ int, _, _ *float64) {
	panic("simd: this build has no machine code")
}
