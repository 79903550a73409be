package simd

import "slices"

// An action is one instruction of the interpreter. It works from memory to
// memory, on all lanes.
type action struct {
	op op
	// scalar says that the first argument is one number for all lanes.
	scalar bool
	// paired says that this and the next action add scalar products to one sum, and are done together.
	paired bool
	result location
	args   [3]location
}

// A location is an offset, in float64s, in a space. For Indirect it is the column
// that names the slot, and only a move has such a location.
type location struct {
	space  Space
	offset int32
}

// A routine is a kernel for the interpreter.
type routine struct {
	// setup spreads the arguments over the lanes, once for all rows.
	setup, body []action
}

// A translator makes a routine. A load costs nothing where an action can read
// the slot itself, nor a store where one can write it.
type translator struct {
	routine
	*interpreter
	code    []instruction
	lastUse []int // by value: the last instruction that needs it, or −1
	// stores counts the instructions that write each slot, and loads has the value that it had.
	stores map[location]int
	loads  map[location]Value
	// firstStore has the first instruction, if any, that stores each value.
	firstStore map[Value]int
	indirect   bool

	vectors   []location // by value, once it is in place
	placed    []bool
	temporary []bool
	free      []location
	frameEnd  int
}

// translate adds a kernel whose temporaries start at scratch in the frame, and
// returns the length of frame that it needs.
func (e *interpreter) translate(k *Kernel, scratch int) int {
	n := len(k.code) + 1
	t := &translator{interpreter: e, code: k.fused(), frameEnd: scratch, lastUse: slices.Repeat([]int{-1}, n),
		stores: map[location]int{}, loads: map[location]Value{}, firstStore: map[Value]int{},
		vectors: make([]location, n), placed: make([]bool, n), temporary: make([]bool, n)}
	t.survey()
	for i, in := range t.code {
		switch v := Value(i + 1); {
		case in.op == opStore:
			t.store(i, in)
		case t.lastUse[v] < 0:
		case in.op != opLoad:
			t.compute(i, in)
		case in.space == constant:
			t.vectors[v], t.placed[v] = location{constant, int32(len(e.constants))}, true
			e.constants = append(e.constants, slices.Repeat(k.constants[in.slot:][:1], e.lanes)...)
		}
	}
	e.routines = append(e.routines, t.routine)
	return t.frameEnd
}

// fused returns k's instructions, with one for each whole function. Its parts are then not needed.
func (k *Kernel) fused() []instruction {
	code := slices.Clone(k.code)
	for v, in := range k.wholes {
		code[v-1] = in
	}
	return code
}

func (t *translator) survey() {
	for i, in := range slices.Backward(t.code) {
		if in.op != opStore && t.lastUse[i+1] < 0 {
			continue
		}
		for _, v := range in.args {
			t.lastUse[v] = max(t.lastUse[v], i)
		}
		t.indirect = t.indirect || in.space == Indirect
		switch slot := t.slot(in); in.op {
		case opStore:
			t.stores[slot]++
			t.firstStore[in.args[0]] = i
		case opLoad:
			t.loads[slot] = Value(i + 1)
		}
	}
}

// slot returns what a load reads, or a store writes.
func (t *translator) slot(in instruction) location {
	return location{in.space, int32(layout{lanes: t.lanes}.start(in))}
}

func (t *translator) fresh() location {
	t.frameEnd += t.lanes
	return location{Frame, int32(t.frameEnd - t.lanes)}
}

// hold gives v a temporary slot until its last use.
func (t *translator) hold(v Value) location {
	if len(t.free) == 0 {
		t.free = append(t.free, t.fresh())
	}
	last := len(t.free) - 1
	t.vectors[v], t.placed[v], t.temporary[v] = t.free[last], true, true
	t.free = t.free[:last]
	return t.vectors[v]
}

func (t *translator) release(i int, in instruction) {
	for _, v := range in.args {
		if t.temporary[v] && t.lastUse[v] == i {
			t.free, t.temporary[v] = append(t.free, t.vectors[v]), false
		}
	}
}

func move(to, from location) action {
	a := action{op: opLoad, scalar: from.space.scalar() && from.space != constant, result: to, args: [3]location{from}}
	if to.space == Indirect || from.space == Indirect {
		a.op = opStore
	}
	return a
}

func (t *translator) copyOut(v Value) {
	t.body = append(t.body, move(t.hold(v), t.slot(t.code[v-1])))
}

// needsSpreading reports that v is so far only a scalar.
func (t *translator) needsSpreading(v Value) bool {
	return !t.placed[v] && t.lanes > 1 && t.code[v-1].space.scalar()
}

// vector returns where all the lanes of v are.
func (t *translator) vector(v Value) location {
	switch in := t.code[v-1]; {
	case t.placed[v]:
	case in.space == Argument && t.needsSpreading(v):
		t.vectors[v], t.placed[v] = t.fresh(), true
		t.setup = append(t.setup, move(t.vectors[v], t.slot(in)))
	case in.space == Indirect || t.needsSpreading(v):
		t.copyOut(v)
	default:
		return t.slot(in)
	}
	return t.vectors[v]
}

func (t *translator) store(i int, in instruction) {
	from, to := t.vector(in.args[0]), t.slot(in)
	// What the slot held may still be needed, and must then leave it first.
	if old, loaded := t.loads[to]; loaded && t.lastUse[old] > i && !t.placed[old] && to.space != Indirect {
		t.copyOut(old)
	}
	if from != to {
		t.body = append(t.body, move(to, from))
	}
	t.release(i, in)
}

func (t *translator) compute(i int, in instruction) {
	a, args := action{op: in.op}, in.args
	if in.op.takesScalar() {
		if t.needsSpreading(args[1]) {
			args[0], args[1] = args[1], args[0]
		}
		a.scalar = t.needsSpreading(args[0])
	}
	for j, v := range args {
		if j == 0 && a.scalar {
			a.args[j] = t.slot(t.code[v-1])
		} else if v != 0 {
			a.args[j] = t.vector(v)
		}
	}
	t.pair(i, in, a)
	t.release(i, in) // No action mixes lanes, so its result may overwrite an argument.
	a.result = t.destination(i)
	t.body = append(t.body, a)
}

// pair joins the action of instruction i to the one before, if only it needs that one's sum.
func (t *translator) pair(i int, in instruction, a action) {
	n, sum := len(t.body), in.args[2]
	addsProduct := func(a action) bool { return a.op == opMulAdd && a.scalar }
	if n == 0 || !addsProduct(a) || !t.temporary[sum] || t.lastUse[sum] != i || a.args[1] == a.args[2] {
		return
	}
	before := &t.body[n-1]
	before.paired = addsProduct(*before) && before.result == a.args[2] && (n == 1 || !t.body[n-2].paired)
}

// destination returns where instruction i puts its value: in the slot that it is
// bound for, if nothing can tell that it came early.
func (t *translator) destination(i int) location {
	v := Value(i + 1)
	at, stored := t.firstStore[v]
	if !stored || t.indirect {
		return t.hold(v)
	}
	slot := t.slot(t.code[at])
	if old, loaded := t.loads[slot]; t.stores[slot] > 1 || loaded && t.lastUse[old] > i {
		return t.hold(v)
	}
	t.vectors[v], t.placed[v] = slot, true
	return slot
}
