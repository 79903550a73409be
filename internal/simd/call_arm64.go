//go:build !purego

package simd

func nativeBackends() []Backend { return []Backend{NEON} }

//go:noescape
func call(code *byte, frame, data, tape *float64, rows int, constants, arguments *float64)
