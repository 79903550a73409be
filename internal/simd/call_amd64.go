//go:build !purego

package simd

import "golang.org/x/sys/cpu"

func nativeBackends() (list []Backend) {
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
		list = append(list, AVX512)
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		list = append(list, AVX2)
	}
	return list
}

//go:noescape
func call(code *byte, frame, data, tape *float64, rows int, constants, arguments *float64)
