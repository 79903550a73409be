package expr

import (
	"maps"
	"slices"

	"github.com/darwinlab/darwinlab/internal/machine"
	"github.com/darwinlab/darwinlab/internal/simd"
)

// sequence builds the pass of a loop, which takes its rows one by one.
type sequence struct {
	*planner
	*lowering
	pass    *machine.Pass
	table   table
	carried map[id]int  // the slot of each state that is needed
	taped   map[id]bool // what may be read from the forward loop's tape
	tape    *tape
	sinks   map[id][]func() // what to do with a node as soon as it is known
}

func (p *planner) addLoop(key jobKey, j *job) {
	k, number := p.newKernel()
	s := &sequence{planner: p, pass: &machine.Pass{Kernel: number, Rows: key.rows}, carried: map[id]int{}, sinks: map[id][]func(){}}
	s.lowering = newLowering(k, s.read)
	for _, t := range p.totals(j, s.pass, &s.table) {
		s.accumulateIn(t.address, t.term)
	}
	p.Stages = append(p.Stages, s.pass)
	s.carry(p.g.at(key.loop), j.finals)
	s.lower()

	order := func(i int) int { return i }
	if k.Rewinds {
		order = func(i int) int { return key.rows - 1 - i }
		k.TapeStride, s.tape.at, s.pass.TapeAt = len(s.tape.nodes), p.TapeLen, p.TapeLen
		p.TapeLen += key.rows * k.TapeStride
	}
	k.DataStride, s.pass.Data = len(s.table.columns), s.table.byRows(key.rows, order)
}

func (s *sequence) accumulateIn(a simd.Address, term Node) {
	s.sinks[term.id] = append(s.sinks[term.id], func() { s.Store(a, s.accumulate(s.Load(a), term)) })
}

func (s *sequence) storeIn(a simd.Address, n Node) {
	s.sinks[n.id] = append(s.sinks[n.id], func() { s.Store(a, s.value(n)) })
}

func (s *sequence) lower() {
	roots := slices.Sorted(maps.Keys(s.sinks))
	drain := func(i id) {
		for _, sink := range s.sinks[i] {
			sink()
		}
		delete(s.sinks, i)
	}
	for _, n := range s.g.computed(roots, s.taped) {
		s.define(n)
		drain(n.id)
	}
	for _, i := range roots {
		drain(i)
	}
}

// read loads what a row does not compute.
func (s *sequence) read(n Node) simd.Value {
	switch d := n.def(); {
	case !d.inRow() || d.isColumn() || d.op == opGather:
		return s.Load(s.locate(n, s.pass.Rows, &s.table))
	case s.taped[n.id]:
		s.values[n.id] = s.Load(simd.Address{Space: simd.Tape, Slot: len(s.tape.nodes)})
		s.tape.nodes = append(s.tape.nodes, n.id)
		return s.values[n.id]
	}
	return s.Load(inFrame(s.carried[n.id]))
}

// carry makes the pass a loop's. It keeps only the states that are needed, and
// adds the stage that starts them.
func (s *sequence) carry(loop Node, finals []id) {
	g, l := s.g, loop.loop()
	if l.forward != 0 {
		s.readTape(g.at(l.forward))
	} else if t := s.tapes[loop.id]; t != nil {
		s.TapeStride, s.pass.TapeAt = len(t.nodes), t.at
		for k, i := range t.nodes {
			s.storeIn(simd.Address{Space: simd.Tape, Slot: k}, g.at(i))
		}
	}
	number := make(map[id]int, len(l.states))
	for k, state := range l.states {
		number[state] = k
	}
	roots := slices.Sorted(maps.Keys(s.sinks))
	for _, final := range g.all(finals) {
		state := l.states[final.def().ref]
		s.carried[state], roots = s.slot(final), append(roots, state)
	}
	start, kernel := s.newKernel()
	for seen := map[id]bool{}; len(roots) > 0; {
		found := g.reach(roots, func(i id) bool { return g.nodes[i].stateful && !seen[i] })
		roots = nil
		for _, i := range found {
			seen[i] = true
			k, isState := number[i]
			if !isState {
				continue
			}
			if _, ok := s.carried[i]; !ok {
				s.carried[i] = s.newSlots(1)
			}
			first := newLowering(start, func(n Node) simd.Value { return start.Load(inFrame(s.slot(n))) })
			start.Store(inFrame(s.carried[i]), first.value(g.at(l.init[k])))
			s.storeIn(inFrame(s.carried[i]), g.at(l.next[k]))
			roots = append(roots, l.next[k])
		}
	}
	s.Stages = append(s.Stages, &machine.Pass{Kernel: kernel, Rows: 1})
}

// cachedTape bounds the values that a loop's rows offer to its tape. The backward
// loop reads about a third of them, which a processor's last cache then holds.
const cachedTape = 1 << 19

// readTape makes the pass run backwards over a forward loop's rows. It reads
// their values from the tape if that stays small, or else only the costly ones,
// or else only the states. The rest it computes again.
func (s *sequence) readTape(forward Node) {
	l := forward.loop()
	s.Rewinds, s.tape, s.taped = true, &tape{}, map[id]bool{}
	s.tapes[forward.id] = s.tape
	s.slot(forward)
	kept, room := s.g.computed(l.next, nil), cachedTape/l.rows.count-len(l.states)
	if len(kept) > room {
		kept = slices.DeleteFunc(kept, func(n Node) bool { return !n.op().isCostly() })
	}
	if len(kept) > room {
		kept = nil
	}
	for _, i := range slices.Concat(l.states, idsOf(kept)) {
		s.taped[i] = true
	}
}
