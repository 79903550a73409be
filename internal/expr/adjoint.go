package expr

import (
	"maps"
	"slices"
)

// adjoint is the derivative of the result by one node, in reverse-mode
// differentiation (Griewank and Walther, Evaluating Derivatives, 2008).
//
// Inside a branch it counts only where its guard holds. The guard is applied
// as late as possible: a 0 applied early could meet an infinite partial
// derivative in the branch that was not taken, and give NaN.
type adjoint struct {
	value Node
	guard *guard
}

// guard holds where its parent does and cond is not 0, or is 0 if negated. The
// nil guard always holds.
type guard struct {
	parent  *guard
	cond    Node
	negated bool
	depth   int
}

func (p *guard) and(cond Node, negated bool) *guard {
	return &guard{p, cond, negated, p.length() + 1}
}

func (p *guard) length() int {
	if p == nil {
		return 0
	}
	return p.depth
}

// apply returns v where the guards from p up to, but not including, outer hold,
// and elsewhere 0.
func (p *guard) apply(v Node, outer *guard) Node {
	for zero := v.g.Const(0); p != outer; p = p.parent {
		if p.negated {
			v = Where(p.cond, zero, v)
		} else {
			v = Where(p.cond, v, zero)
		}
	}
	return v
}

func (a adjoint) total() Node { return a.guard.apply(a.value, nil) }

// plus returns a + b, guarded so that it counts where either does.
func (a adjoint) plus(b adjoint) adjoint {
	p, q := a.guard, b.guard
	for p != q {
		if p.length() < q.length() {
			p, q = q, p
		}
		p = p.parent
	}
	sum := adjoint{a.guard.apply(a.value, p).Add(b.guard.apply(b.value, p)), p}
	if a.guard == p || b.guard == p {
		return sum
	}
	if a.guard.parent == p && b.guard.parent == p && a.guard.cond == b.guard.cond && a.guard.negated != b.guard.negated {
		return sum
	}
	sum.guard = p.and(sum.value, false)
	return sum
}

// adjoints holds those of the nodes that a sweep has reached.
type adjoints map[id]adjoint

func (s adjoints) add(to Node, a adjoint) {
	if to.IsData() || a.value.is(0) {
		return
	}
	if old, ok := s[to.id]; ok {
		a = old.plus(a)
	}
	s[to.id] = a
}

// gradient returns the derivatives of a result by the inputs.
func (g *Graph) gradient(result Node, inputs int) []Node {
	s := adjoints{}
	s.add(result, adjoint{value: g.Const(1)})
	s.sweep(g, g.reach([]id{result.id}, func(i id) bool { return g.nodes[i].varies }), false)
	slopes := make([]Node, inputs)
	for i := range slopes {
		slopes[i] = s.total(g.Input(i))
	}
	return slopes
}

func (s adjoints) total(n Node) Node {
	if a, ok := s[n.id]; ok {
		return a.total()
	}
	return n.g.Const(0)
}

// sweep passes the adjoints of the nodes, inside or outside rows, to their operands.
func (s adjoints) sweep(g *Graph, nodes []id, inRow bool) {
	for _, i := range slices.Backward(nodes) {
		n := g.at(i)
		switch n.op() {
		case opLoop:
			s.throughLoop(n)
		case opCall:
			s.throughCall(n)
		}
		a, ok := s[i]
		if ok && n.op() == opElement && n.arg(0).op() == opCall {
			c := n.arg(0).call()
			c.weighted, c.weights = append(c.weighted, n.def().ref), append(c.weights, a.total())
		}
		if !ok || n.def().inRow() != inRow || n.op() == opGather || n.op() == opElement {
			continue
		}
		if n.op() == opSum {
			s.throughRows(n, adjoint{value: g.Const(1)}, a)
		} else if cond, yes, no, ok := n.choice(); ok {
			s.add(yes, adjoint{a.value, a.guard.and(cond, false)})
			s.add(no, adjoint{a.value, a.guard.and(cond, true)})
		} else if n.op() == opMul && n.arg(0) == n.arg(1) {
			s.add(n.arg(0), adjoint{a.value.Scale(2).Mul(n.arg(0)), a.guard})
		} else {
			for k, operand := range g.operands(i) {
				if g.nodes[operand].varies {
					s.add(g.at(operand), adjoint{n.chain(k, a.value), a.guard})
				}
			}
		}
	}
}

// entries returns the nodes through which values enter a body from outside.
func (s adjoints) entries(g *Graph) (invariants, gathers []Node) {
	for _, i := range slices.Sorted(maps.Keys(s)) {
		if n := g.at(i); !n.def().inRow() {
			invariants = append(invariants, n)
		} else if n.op() == opGather {
			gathers = append(gathers, n)
		}
	}
	return invariants, gathers
}

// addTotal adds weight times the total over rows of the adjoint inner. If inner
// was guarded, a total of 0 may mean that no row took the branch.
func (s adjoints) addTotal(to, total Node, inner, weight adjoint) {
	if inner.guard != nil {
		weight.guard = weight.guard.and(total, false)
	}
	s.add(to, adjoint{weight.value.Mul(total), weight.guard})
}

// addScattered is addTotal for each element that a gather reads.
func (s adjoints) addScattered(gather Node, loop id, inner, weight adjoint) {
	g := gather.g
	vector, _ := gather.gathered()
	scatter := g.intern(key{op: opScatter, args: [3]id{inner.total().id, gather.id, loop}})
	if vector.op() == opSlice {
		c := vector.arg(0).call()
		c.returning = append(c.returning, link{from: scatter.id, to: vector.index(), weight: weight.total().id})
		return
	}
	for k, total := range g.elements(scatter, vector.size()) {
		s.addTotal(vector.item(int32(k)), total, inner, weight)
	}
}

// throughCall builds the call that takes another in reverse, and passes its
// results to the arguments.
func (s adjoints) throughCall(forward Node) {
	g, c := forward.g, forward.call()
	links := c.returning
	if len(c.weights) > 0 {
		links = append(links, link{from: g.vector(c.weights).id, to: c.weighted})
	}
	c.returning, c.weights, c.weighted = nil, nil, nil
	if len(links) == 0 {
		return
	}
	reverse := g.newCall(&call{forward: forward.id, links: links, arguments: c.results, results: c.arguments})
	// A slope of 0 may mean that the call is in a branch that was not taken.
	unlessZero := func(slope Node) adjoint { return adjoint{slope, (*guard)(nil).and(slope, false)} }
	for _, l := range c.links {
		switch from := g.at(l.from); from.op() {
		case opVector:
			for k, item := range from.items() {
				s.add(item, unlessZero(g.element(reverse, l.to[k])))
			}
		case opSlice:
			source := from.arg(0).call()
			source.returning = append(source.returning, link{from: reverse.slice(l.to).id, to: from.index()})
		case opTable:
			slope := from.rows().gatherFrom(reverse.slice(l.to), upTo(len(l.to)))
			s.throughRows(from, unlessZero(slope), adjoint{value: g.Const(1)})
		}
	}
}

// throughRows passes on the adjoint of a sum's or a table's term, which is seed
// times weight. It sums first and weights afterwards. So a sum's derivatives do
// not wait for its own adjoint, and share its pass over the rows.
func (s adjoints) throughRows(sum Node, seed, weight adjoint) {
	g, rows, inner := sum.g, sum.rows(), adjoints{}
	inner.add(sum.arg(0), seed)
	inner.sweep(g, g.body(sum.arg(0).id), true)
	invariants, gathers := inner.entries(g)
	for _, n := range invariants {
		term, sign := inner.total(n), 1.0
		if term.op() == opNeg {
			term, sign = term.Neg(), -1
		}
		var total Node
		if term.IsData() || !rows.Varies(term) {
			total = rows.Sum(term)
		} else {
			total = rows.sumIf(term, sum.arg(1))
		}
		s.addTotal(n, total.Scale(sign), inner[n.id], weight)
	}
	for _, n := range gathers {
		s.addScattered(n, 0, inner[n.id], weight)
	}
}

// throughLoop builds the loop that carries the states' adjoints back from the
// last row to the first, and totals those of all else that the body uses.
func (s adjoints) throughLoop(forward Node) {
	g, l := forward.g, forward.loop()
	finals := g.elements(forward, len(l.states))
	weight, used := s.anyOf(finals)
	if !used {
		return
	}
	init := make([]Node, len(finals))
	for k, final := range finals {
		init[k] = s.total(final)
	}
	states := l.rows.newStates(len(init))
	inner := s.sweepRow(l, finals, states, init)
	next := make([]Node, len(states))
	for k, state := range l.states {
		next[k] = inner.total(g.at(state))
	}
	invariants, gathers := inner.entries(g)
	for _, n := range invariants {
		total := l.rows.newStates(1)[0]
		states, init, next = append(states, total), append(init, g.Const(0)), append(next, total.Add(inner.total(n)))
	}
	var scattered []Node
	for _, n := range gathers {
		scattered = append(scattered, inner.total(n), n)
	}
	backward := l.rows.newLoop(states, init, next, forward.id, scattered)
	results := g.elements(backward, len(states))
	for k, state := range l.states {
		if a, ok := inner[state]; ok {
			s.addTotal(g.at(l.init[k]), results[k], a, weight)
		}
	}
	for k, n := range invariants {
		s.addTotal(n, results[len(l.states)+k], inner[n.id], weight)
	}
	for _, n := range gathers {
		s.addScattered(n, backward.id, inner[n.id], weight)
	}
}

// anyOf returns a weight of 1 that counts where any of the nodes' adjoints does.
func (s adjoints) anyOf(nodes []Node) (weight adjoint, found bool) {
	g := nodes[0].g
	weight.value = g.Const(1)
	count := g.Const(0)
	for _, n := range nodes {
		if a, ok := s[n.id]; ok && a.guard == nil {
			return weight, true
		} else if ok {
			count, found = count.Add(a.guard.apply(weight.value, nil)), true
		}
	}
	weight.guard = weight.guard.and(count, false)
	return weight, found
}

// sweepRow returns the adjoints within one row of l, given the carried adjoints
// of the next state and their values after the last row.
//
// Which states have an adjoint at all, which of those are guarded, and which
// never change, shows only in the result. So it sweeps until these settle.
func (s adjoints) sweepRow(l *loop, finals, carried, last []Node) adjoints {
	g := l.rows.g
	body := g.body(l.next...)
	active, guarded := make([]bool, len(finals)), make([]bool, len(finals))
	for k, final := range finals {
		_, active[k] = s[final.id]
	}
	values := slices.Clone(carried)
	for {
		inner := adjoints{}
		for k, next := range l.next {
			a := adjoint{value: values[k]}
			if guarded[k] {
				a.guard = a.guard.and(a.value, false)
			}
			if active[k] {
				inner.add(g.at(next), a)
			}
		}
		inner.sweep(g, body, true)
		grown := false
		for k, state := range l.states {
			if a, ok := inner[state]; ok && (!active[k] || a.guard != nil && !guarded[k]) {
				active[k], guarded[k], grown = true, guarded[k] || a.guard != nil, true
			}
		}
		if grown {
			continue
		}
		settled := true
		for k, state := range l.states {
			if values[k] == carried[k] && inner.total(g.at(state)) == carried[k] {
				values[k], settled = last[k], false
			}
		}
		if settled {
			return inner
		}
	}
}
