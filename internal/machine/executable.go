package machine

import (
	"slices"
	"sync"

	"github.com/darwinlab/darwinlab/internal/simd"
)

// Executable is a plan with its code for each number of lanes.
type Executable struct {
	*Plan
	lanes     []int // in rising order
	code      []func() *simd.Code
	tileLanes int
	tileCode  func() *simd.Code
}

const (
	// Beyond these sizes, in slots and in operations, a plan gains nothing from
	// filling more than fullLanes lanes, and its memory would leave the cache.
	smallFrame, smallTape, smallKernel = 300, 1 << 13, 1500
	fullLanes                          = 8
	// lightWork is a number of operations in loops that takes about a microsecond.
	lightWork = 4000
	// largeTape is the length of a tape or a frame, in float64s, beyond which fewer lanes are used.
	largeTape = 1 << 23
)

// NewExecutable returns p for a back end. It is safe to share.
func NewExecutable(backend simd.Backend, p *Plan) *Executable {
	all := backend.Lanes()
	e := &Executable{Plan: p, tileLanes: backend.TileLanes()}
	small := p.Slots <= smallFrame && p.TapeLen <= smallTape &&
		!slices.ContainsFunc(p.Kernels, func(k *simd.Kernel) bool { return k.Len() > smallKernel })
	longest, work := 0, 0
	for _, s := range p.Stages {
		if pass, ok := s.(*Pass); ok && pass.Rows > 1 {
			longest, work = max(longest, p.Kernels[pass.Kernel].Len()), work+pass.Rows*p.Kernels[pass.Kernel].Len()
		}
	}
	switch {
	case small && (backend == simd.AVX512 || backend != simd.PureGo && work < lightWork):
		all = all[slices.Index(all, fullLanes):] // fewer would save less than their code takes to make
	case backend == simd.AVX2 && longest > smallKernel:
		all = all[:1] // a loop's code for two registers would be too long for the processor to keep
	}
	for i, lanes := range all {
		if i > 0 && (lanes*max(p.TapeLen, p.Slots) > largeTape || lanes > fullLanes && !small && backend != simd.PureGo) {
			break
		}
		e.lanes = append(e.lanes, lanes)
		e.code = append(e.code, sync.OnceValue(func() *simd.Code { return simd.Assemble(backend, lanes, p.Slots, p.Kernels) }))
	}
	e.tileCode = sync.OnceValue(func() *simd.Code { return simd.Assemble(backend, e.tileLanes, p.TileSlots, p.TileKernels) })
	return e
}
