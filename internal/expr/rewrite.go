package expr

import "slices"

// rewriter builds expressions again with some parts replaced, perhaps in
// another graph. What it builds is simplified afresh.
type rewriter struct {
	from, to *Graph
	done     map[id]Node
	special  func(Node) Node // returns a node's replacement, or none to rebuild it
	finals   map[id][]Node   // of the loops that were rebuilt
}

// Substitute returns the nodes with each key of with replaced by its value.
func (g *Graph) Substitute(nodes []Node, with map[Node]Node) []Node {
	w := &rewriter{from: g, to: g, done: make(map[id]Node, len(with))}
	touched, oldest, levels := map[id]bool{}, id(len(g.nodes)), uint32(0)
	for old, replacement := range with {
		w.done[old.id], touched[old.id] = replacement, true
		oldest, levels = min(oldest, old.id), levels|replacement.def().levels
	}
	for _, i := range g.reach(idsOf(nodes), func(i id) bool { return i >= oldest }) {
		for _, a := range g.operands(i) {
			if touched[a] {
				touched[i] = true
			}
		}
		if n := &g.nodes[i]; touched[i] && (n.op == opSum || n.op == opLoop) && levels&(1<<n.level) != 0 {
			g.fail("a value that changes by row was substituted into a finished sum or loop")
		}
	}
	w.special = func(n Node) Node {
		// A loop that is rebuilt has new states, so all that uses them is rebuilt too.
		if !touched[n.id] && (!n.def().stateful || w.finals == nil) {
			return n
		}
		return Node{}
	}
	return w.rewriteAll(idsOf(nodes))
}

// Resolve is Substitute for replacements that may themselves hold keys. It
// reports false if some key leads back to itself.
func (g *Graph) Resolve(nodes []Node, with map[Node]Node) (resolved []Node, ok bool) {
	w := &rewriter{from: g, to: g, done: map[id]Node{}}
	entered, circular := map[Node]bool{}, false
	w.special = func(n Node) Node {
		replacement, found := with[n]
		if !found {
			return Node{}
		}
		if circular = circular || entered[n]; circular {
			return n
		}
		entered[n] = true
		return w.rewrite(replacement.id)
	}
	resolved = w.rewriteAll(idsOf(nodes))
	return resolved, !circular
}

// Rewrite replaces the nodes in the places by what change returns for them.
func Rewrite(places []*Node, change func([]Node) []Node) {
	nodes := make([]Node, len(places))
	for k, place := range places {
		nodes[k] = *place
	}
	for k, n := range change(nodes) {
		*places[k] = n
	}
}

// Extract copies the outputs to a new graph as a function of its inputs. The
// first of those are the variables. The rest are the captured nodes: the largest
// parts that depend on the point, but on none of the variables.
func (g *Graph) Extract(outputs, variables []Node) (copied, captured []Node) {
	w := &rewriter{from: g, to: NewGraph(), done: map[id]Node{}}
	bound := map[id]bool{}
	for k, v := range variables {
		w.done[v.id], bound[v.id] = w.to.Input(k), true
	}
	for _, i := range g.reach(idsOf(outputs), func(i id) bool { return g.nodes[i].varies }) {
		bound[i] = bound[i] || slices.ContainsFunc(g.operands(i), func(a id) bool { return bound[a] })
	}
	w.special = func(n Node) Node {
		switch {
		case bound[n.id] || n.IsData() || n.op() == opVector || n.op() == opTable:
		case n.op() == opSlice:
			return w.to.vector(w.rewriteAll(idsOf(n.items())))
		case !n.def().inRow():
			captured = append(captured, n)
			return w.to.Input(len(variables) + len(captured) - 1)
		}
		return Node{}
	}
	copied = w.rewriteAll(idsOf(outputs))
	return copied, captured
}

func (w *rewriter) rewriteAll(ids []id) []Node {
	nodes := make([]Node, len(ids))
	for k, i := range ids {
		nodes[k] = w.rewrite(i)
	}
	return nodes
}

func (w *rewriter) rewrite(i id) Node {
	result, ok := w.done[i]
	if !ok {
		if result = w.special(w.from.at(i)); result == (Node{}) {
			result = w.rebuild(w.from.at(i))
		}
		w.done[i] = result
	}
	return result
}

// rows returns r's counterpart. A copy in another graph has no nested rows, so
// it uses one level for all, and its sums can share their parts.
func (w *rewriter) rows(r Row) Row {
	if w.to != w.from {
		return w.to.Rows(r.count)
	}
	return r
}

func (w *rewriter) rebuild(n Node) Node {
	d := *n.def()
	switch d.op {
	case opConst, opInput:
		return w.to.intern(d.key)
	case opVariable, opState:
		if w.to != w.from {
			return w.to.fail("a variable was never substituted, or a loop's state is used outside it")
		}
		return n
	case opData:
		column := w.from.columns.items[d.ref]
		return w.rows(Row{w.from, len(column), d.level}).Data(column)
	case opGather:
		vector, index := n.gathered()
		if vector.op() == opSlice {
			return w.rows(n.rows()).gatherFrom(w.rewrite(vector.id), index)
		}
		return w.rows(n.rows()).gather(w.rewriteAll(w.from.operands(vector.id)), index)
	case opVector:
		return w.to.vector(w.rewriteAll(w.from.operands(n.id)))
	case opSlice:
		return w.rewrite(d.args[0]).slice(n.index())
	case opTable:
		return w.rows(n.rows()).table(w.rewrite(d.args[0]))
	case opCall:
		c := *n.call()
		c.links = slices.Clone(c.links)
		for k, l := range c.links {
			c.links[k].from = w.rewrite(l.from).id
		}
		return w.to.newCall(&c)
	case opSum:
		return w.rows(n.rows()).Sum(w.rewrite(d.args[0]))
	case opElement:
		if n.arg(0).op() == opCall {
			return w.to.element(w.rewrite(d.args[0]), d.ref)
		}
		return w.rebuildLoop(n.arg(0))[d.ref]
	}
	var args [3]Node
	operands := w.from.operands(n.id)
	for k, a := range operands {
		args[k] = w.rewrite(a)
	}
	return w.to.apply(d.op, args[:len(operands)]...)
}

func (w *rewriter) rebuildLoop(n Node) []Node {
	if w.finals == nil {
		w.finals = map[id][]Node{}
	}
	if _, ok := w.finals[n.id]; !ok {
		l := n.loop()
		rows := w.rows(l.rows)
		states := rows.newStates(len(l.states))
		for k, old := range l.states {
			w.done[old] = states[k]
		}
		w.finals[n.id] = rows.close(states, w.rewriteAll(l.init), w.rewriteAll(l.next))
	}
	return w.finals[n.id]
}
