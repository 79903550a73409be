package simd

import (
	"runtime"
	"unsafe"
)

// Backend is a way to run kernels.
type Backend int

// The back ends.
const (
	PureGo Backend = iota
	NEON
	AVX2
	AVX512
)

func (b Backend) String() string { return [...]string{"pure Go", "NEON", "AVX2", "AVX-512"}[b] }

// Backends returns those that this processor can run, fastest first.
func Backends() []Backend { return append(nativeBackends(), PureGo) }

// Lanes returns the numbers of lanes that b can be asked for, in rising order.
// The last spans several registers, which suits short chains of operations that
// wait for each other. Each divides TileLanes.
func (b Backend) Lanes() []int {
	return [...][]int{PureGo: {1, 4, 16}, NEON: {2, 4, 8}, AVX2: {4, 8}, AVX512: {4, 8, 16}}[b]
}

// TileLanes returns the number of lanes for kernels whose lanes are rows. Those are
// mostly one chain of operations, and four registers hide its waits.
func (b Backend) TileLanes() int {
	if b == NEON {
		return TileLanes / 2
	}
	return TileLanes
}

const cacheLine = 64 // bytes

// Aligned returns n zeros that start a cache line, so that no vector spans two.
func Aligned(n int) []float64 {
	s := make([]float64, n+cacheLine/8)
	skip := -uintptr(unsafe.Pointer(&s[0])) % cacheLine / 8
	return s[skip:][:n:n]
}

// Code is a list of kernels, ready to run. It is safe to share.
type Code struct {
	// FrameLen is the length that a frame must have.
	FrameLen int

	lanes     int
	kernels   []entry
	constants []float64
	native    []byte       // executable
	twin      *interpreter // if there is no native code
}

// entry is what Run needs to know of a kernel.
type entry struct {
	start                  int // in the native code
	dataStride, tapeStride int // in float64s
	dataReach, arguments   int // how many float64s it reads, of a row and of the arguments
	rewinds                bool
}

// Assemble compiles kernels whose frame has the given number of slots. If the
// system refuses to run machine code, the interpreter stands in.
func Assemble(b Backend, lanes, slots int, kernels []*Kernel) *Code {
	c := &Code{lanes: lanes, FrameLen: slots * lanes}
	l := layout{lanes: lanes, scratch: slots * lanes}
	var machine interface {
		encoder
		bytes() []byte
	}
	switch b {
	case AVX512:
		l.width = min(lanes, 8)
		machine = &x86{lanes: lanes, width: l.width, evex: true}
	case AVX2:
		l.width = 4
		machine = &x86{lanes: lanes, width: l.width}
	case NEON:
		l.width = 2
		machine = &neon{lanes: lanes}
	default:
		c.twin = &interpreter{lanes: lanes}
		for _, k := range kernels {
			c.kernels, c.FrameLen = append(c.kernels, k.entry(lanes)), max(c.FrameLen, c.twin.translate(k, l.scratch))
		}
		return c
	}
	for _, k := range kernels {
		if b != AVX512 {
			k = k.portable()
		}
		entry := k.entry(lanes)
		entry.start, l.constants = len(machine.bytes()), len(c.constants)
		c.FrameLen = max(c.FrameLen, encode(k, machine, l))
		c.kernels, c.constants = append(c.kernels, entry), append(c.constants, k.constants...)
	}
	var err error
	if c.native, err = mapExecutable(machine.bytes()); err != nil {
		return Assemble(PureGo, lanes, slots, kernels)
	}
	runtime.AddCleanup(c, unmap, c.native)
	return c
}

func (k *Kernel) entry(lanes int) entry {
	e := entry{dataStride: k.DataStride, tapeStride: k.TapeStride * lanes, rewinds: k.Rewinds}
	for _, in := range k.code {
		switch slot := int(in.slot); in.space {
		case Tile:
			e.dataReach = max(e.dataReach, slot*TileLanes+lanes)
		case Row, Indirect:
			e.dataReach = max(e.dataReach, slot+1)
		case Argument:
			e.arguments = max(e.arguments, slot+1)
		}
	}
	return e
}

// Memory is what a kernel works on. Data and Tape start at their first row.
type Memory struct {
	Frame, Tape, Data, Arguments []float64
}

// Run repeats a kernel for the given number of rows.
func (c *Code) Run(kernel, rows int, m *Memory) {
	if rows <= 0 {
		return
	}
	e := &c.kernels[kernel]
	// Machine code checks no bounds, so they are checked here.
	if len(m.Frame) < c.FrameLen || len(m.Arguments) < e.arguments || len(m.Tape) < rows*e.tapeStride ||
		len(m.Data) < (rows-1)*e.dataStride+e.dataReach {
		panic("simd: the memory is too small for the kernel")
	}
	tapeAt, tapeStride := 0, e.tapeStride
	if e.rewinds {
		tapeAt, tapeStride = (rows-1)*tapeStride, -tapeStride
	}
	if c.twin == nil {
		call(&c.native[e.start], unsafe.SliceData(m.Frame), unsafe.SliceData(m.Data), unsafe.SliceData(m.Tape[tapeAt:]),
			rows, unsafe.SliceData(c.constants), unsafe.SliceData(m.Arguments))
		runtime.KeepAlive(c)
		return
	}
	c.twin.run(kernel, rows, m, e.dataStride, tapeAt, tapeStride)
}
