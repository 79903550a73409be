package expr

import "slices"

// loop is a recursion: its states start as init, and become next in each row.
type loop struct {
	rows               Row
	states, init, next []id
	operands           []id

	// forward is set in the loop that carries another's adjoints. It runs from
	// the last row to the first, and may use any value of the forward loop's body.
	forward id
}

// Loop returns the state after n rows. It calls body once, to learn how a row
// turns one state into the next. A Loop that depends on the row of an enclosing
// Sum or Loop is written out.
func (g *Graph) Loop(n int, init []Node, body func(row Row, state []Node) []Node) (final []Node) {
	g.within(n, func(row Row) {
		states := row.newStates(len(init))
		next := body(row, slices.Clone(states))
		if len(next) != len(init) || slices.ContainsFunc(slices.Concat(init, next), func(n Node) bool { return n.g != g }) {
			final = slices.Repeat([]Node{g.fail("a loop needs one first value and one next value for each state")}, len(init))
			return
		}
		final = row.close(states, init, next)
	})
	return final
}

func (r Row) newStates(n int) []Node {
	states := make([]Node, n)
	for k := range states {
		r.g.serial++
		states[k] = r.g.intern(key{op: opState, level: r.level, ref: r.g.serial})
	}
	return states
}

// close returns a loop's final state. A state that only adds up terms that are
// independent of each other becomes a sum.
func (r Row) close(states, init, next []Node) []Node {
	nested := func(n Node) bool { return n.def().levels&^r.bit() != 0 }
	if r.count <= 1 || slices.ContainsFunc(init, nested) || slices.ContainsFunc(next, nested) {
		return r.unroll(states, init, next)
	}
	next = r.g.Substitute(next, unchanging(states, init, next))
	final := r.g.elements(r.newLoop(states, init, next, 0, nil), len(states))
	for k, state := range states {
		if term := increment(next[k], state, map[Node]Node{}); term != (Node{}) {
			final[k] = init[k].Add(r.Sum(term))
		} else if !next[k].def().stateful {
			final[k] = r.At(next[k], r.count-1)
		}
	}
	return final
}

// unchanging maps the states that keep their first value to that value.
func unchanging(states, init, next []Node) map[Node]Node {
	fixed := map[Node]Node{}
	for k, state := range states {
		if next[k] == state {
			fixed[state] = init[k]
		}
	}
	return fixed
}

// newLoop returns a loop's node. Its rows also compute the terms of its scatters.
func (r Row) newLoop(states, init, next []Node, forward id, scattered []Node) Node {
	l := &loop{rows: r, states: idsOf(states), init: idsOf(init), next: idsOf(next), forward: forward}
	l.operands = slices.Concat(l.init, l.next, idsOf(scattered))
	if forward != 0 {
		l.operands = append(l.operands, forward)
	}
	r.g.loops = append(r.g.loops, l)
	return r.g.intern(key{op: opLoop, level: r.level, ref: int32(len(r.g.loops) - 1)})
}

func (n Node) loop() *loop { return n.g.loops[n.def().ref] }

// elements returns the first count results of a loop or a scatter.
func (g *Graph) elements(of Node, count int) []Node {
	results := make([]Node, count)
	for k := range results {
		results[k] = g.element(of, int32(k))
	}
	return results
}

func (r Row) unroll(states, init, next []Node) []Node {
	current := slices.Clone(init)
	for i := 0; i < r.count && r.g.err == nil; i++ {
		done := make(map[id]Node)
		for k, state := range states {
			done[state.id] = current[k]
		}
		current = r.at(i, done).rewriteAll(idsOf(next))
	}
	return current
}

// increment returns the term for which n = state + term, if that term depends
// on no state. Otherwise it returns none.
func increment(n, state Node, seen map[Node]Node) (term Node) {
	if n == state {
		return n.g.Const(0)
	}
	if term, ok := seen[n]; ok {
		return term
	}
	defer func() { seen[n] = term }()
	a, b, c := n.arg(0), n.arg(1), n.arg(2)
	switch o := n.op(); o {
	case opAdd, opSub:
		if o == opAdd && b.def().stateful {
			a, b = b, a
		}
		if b.def().stateful || !a.def().stateful {
			break
		}
		if rest := increment(a, state, seen); rest != (Node{}) {
			return n.g.apply(o, rest, b)
		}
	case opWhere:
		b, c = increment(b, state, seen), increment(c, state, seen)
		if !a.def().stateful && b != (Node{}) && c != (Node{}) {
			return Where(a, b, c)
		}
	}
	return Node{}
}
