package simd

import (
	"math"
	"slices"
)

// operand is a register, or a vector or scalar in memory.
type operand struct {
	register int // or inMemory
	space    Space
	offset   int // in float64s, from the space's start or from the slot that column names
	column   int // of the data, for Indirect
}

const inMemory = -1

func register(r int) operand { return operand{register: r} }

// encoder writes one back end's instructions.
type encoder interface {
	registers() int

	// readsMemory reports whether argument i of o may be m itself. At most one
	// argument will be.
	readsMemory(o op, i int, m operand) bool

	// overwrites lists the arguments of o whose register may take the result,
	// best first. Otherwise the result's register is none of the arguments'.
	overwrites(o op) []int

	move(to, from operand)
	compute(o op, result int, args []operand)

	// endLoop moves to the next row, and goes back to the kernel's start until
	// the rows are done. The strides are in float64s.
	endLoop(dataStride, tapeStride int)
}

var anyArgument, addendFirst = []int{0, 1, 2}, []int{2, 0, 1}

// step is an instruction for one register's worth of lanes.
type step struct {
	op    op
	count uint8    // of arguments
	args  [3]int32 // the steps that make them
	next  [3]int32 // the next step after this one to use each, or never
}

const never = math.MaxInt32

// place tells where a step's result is.
type place struct {
	home     operand // in memory, if inMemory is set
	register int     // or inMemory
	nextUse  int32
	stored   bool // home holds the value
	spilled  bool // and is a scratch slot
}

// allocator gives registers to values in one pass. When none is free it takes
// the one whose value is needed last (Belady's rule). A load costs nothing until
// its value is used, and is often done by the instruction that uses it.
type allocator struct {
	encoder
	width  int
	steps  []step
	places []place
	holder []int32           // the value in each register, or −1
	loaded map[operand]int32 // the value that came from each slot that may be stored to

	scratchEnd  int // of the frame
	freeScratch []int
	arguments   [3]operand // here, since those of a call through an interface would go to the heap
}

// layout is how the lanes of a kernel lie in registers and memory.
type layout struct {
	lanes, width int // in a slot, and in a register
	scratch      int // where the frame's spare part starts
	constants    int // where the kernel's constants start
}

// encode writes a kernel, and returns the length of frame that it needs.
func encode(k *Kernel, e encoder, l layout) int {
	a := &allocator{encoder: e, width: l.width, scratchEnd: l.scratch, loaded: map[operand]int32{}}
	a.holder = slices.Repeat([]int32{-1}, e.registers())
	a.spread(k, l)
	a.findUses()
	for i := range a.steps {
		switch s := &a.steps[i]; s.op {
		case opLoad:
		case opStore:
			a.store(int32(i), s)
		default:
			a.perform(int32(i), s)
		}
	}
	tapeStride := k.TapeStride * l.lanes
	if k.Rewinds {
		tapeStride = -tapeStride
	}
	e.endLoop(k.DataStride, tapeStride)
	return a.scratchEnd
}

// spread repeats each instruction that is needed until it covers all the lanes.
// The copies are independent, so the processor overlaps them.
func (a *allocator) spread(k *Kernel, l layout) {
	order := k.schedule()
	total := len(order) * l.lanes / l.width
	a.steps, a.places = make([]step, 0, total), make([]place, 0, total)
	first := make([]int32, len(k.code)+1)
	shared := func(v Value) bool { return k.code[v-1].space.scalar() }
	for _, made := range order {
		in := k.code[made-1]
		first[made] = int32(len(a.steps))
		for part := 0; part*l.width < l.lanes && (part == 0 || !in.space.scalar()); part++ {
			s := step{op: in.op}
			for ; s.count < 3 && in.args[s.count] != 0; s.count++ {
				v := in.args[s.count]
				if s.args[s.count] = first[v]; !shared(v) {
					s.args[s.count] += int32(part)
				}
			}
			p := place{home: l.locate(in, part), register: inMemory, nextUse: never, stored: in.op == opLoad}
			if p.stored && (in.space == Frame || in.space == Indirect) {
				a.loaded[p.home] = int32(len(a.steps))
			}
			a.steps, a.places = append(a.steps, s), append(a.places, p)
		}
	}
}

// locate returns where one part of a load's or a store's lanes are.
func (l layout) locate(in instruction, part int) operand {
	m := operand{register: inMemory, space: in.space, offset: l.start(in)}
	switch in.space {
	case Frame, Tape, Tile:
		m.offset += part * l.width
	case Indirect:
		m.column, m.offset = m.offset, part*l.width
	}
	return m
}

// start returns the offset of a load's or a store's slot in its space.
func (l layout) start(in instruction) int {
	switch in.space {
	case Frame, Tape:
		return int(in.slot) * l.lanes
	case Tile:
		return int(in.slot) * TileLanes
	case constant:
		return int(in.slot) + l.constants
	}
	return int(in.slot)
}

func (a *allocator) findUses() {
	for i := len(a.steps) - 1; i >= 0; i-- {
		s := &a.steps[i]
		for j, v := range s.args[:s.count] {
			s.next[j] = a.places[v].nextUse
		}
		for _, v := range s.args[:s.count] {
			a.places[v].nextUse = int32(i)
		}
	}
}

// free returns a register that holds nothing, and is not an argument of s.
func (a *allocator) free(s *step) int {
	best, latest := -1, int32(-1)
	for r, v := range a.holder {
		if v < 0 {
			return r
		}
		if use := a.places[v].nextUse; use > latest && !slices.Contains(s.args[:s.count], v) {
			best, latest = r, use
		}
	}
	if p := &a.places[a.holder[best]]; !p.stored {
		p.home, p.stored, p.spilled = operand{register: inMemory, offset: a.scratchEnd}, true, true
		if n := len(a.freeScratch); n > 0 {
			p.home.offset, a.freeScratch = a.freeScratch[n-1], a.freeScratch[:n-1]
		} else {
			a.scratchEnd += a.width
		}
		a.move(p.home, register(best))
	}
	a.vacate(best)
	return best
}

func (a *allocator) vacate(r int) {
	if v := a.holder[r]; v >= 0 {
		a.places[v].register, a.holder[r] = inMemory, -1
	}
}

// fetch returns a register that holds v.
func (a *allocator) fetch(v int32, s *step) operand {
	p := &a.places[v]
	if p.register == inMemory {
		p.register = a.free(s)
		a.holder[p.register] = v
		a.move(register(p.register), p.home)
	}
	return register(p.register)
}

// finish notes that s has used its arguments.
func (a *allocator) finish(s *step) {
	for j, v := range s.args[:s.count] {
		p := &a.places[v]
		if p.nextUse = s.next[j]; p.nextUse != never {
			continue
		}
		if p.register != inMemory {
			a.vacate(p.register)
		}
		if p.spilled {
			a.freeScratch, p.spilled = append(a.freeScratch, p.home.offset), false
		}
	}
}

func (a *allocator) store(i int32, s *step) {
	to := a.places[i].home
	from := a.fetch(s.args[0], s)
	// What the slot held may still be needed, and must then leave it first.
	old, overwritten := a.loaded[to]
	if overwritten {
		if p := &a.places[old]; p.nextUse != never {
			a.fetch(old, s)
			p.stored = false
		}
	}
	a.move(to, from)
	if p := &a.places[s.args[0]]; !p.stored && !overwritten && to.space != Indirect {
		p.home, p.stored = to, true
	}
	a.finish(s)
}

// soon is the number of steps within which a value is worth its register, even
// though it could be loaded again.
const soon = 8

func (a *allocator) perform(i int32, s *step) {
	direct := -1 // the argument that is read straight from memory
	for j, v := range s.args[:s.count] {
		p := &a.places[v]
		once := !slices.Contains(s.args[:j], v) && !slices.Contains(s.args[j+1:s.count], v)
		if p.register == inMemory && once && a.readsMemory(s.op, j, p.home) && (direct < 0 || s.next[j] > s.next[direct]) {
			direct = j
		}
	}
	args := &a.arguments
	for j, v := range s.args[:s.count] {
		if args[j] = a.places[v].home; j != direct {
			args[j] = a.fetch(v, s)
		}
	}
	result := a.reusable(i, s, direct)
	if result == inMemory {
		result = a.free(s)
	}
	a.compute(s.op, result, args[:s.count])
	a.finish(s)
	a.vacate(result)
	a.holder[result], a.places[i].register = i, result
}

// reusable returns the register of an argument that can give it up, or inMemory.
func (a *allocator) reusable(i int32, s *step, direct int) int {
	choice := inMemory
	for _, j := range a.overwrites(s.op) {
		if j >= int(s.count) || j == direct {
			continue
		}
		p := &a.places[s.args[j]]
		if s.next[j] == never {
			return p.register
		}
		if p.stored && p.home.space.scalar() && s.next[j]-i > soon {
			choice = p.register
		}
	}
	return choice
}
