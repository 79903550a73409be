package expr

import "slices"

// fold copies the outputs to a new graph, in which functions of the data are
// columns, and sums over rows are sufficient statistics where the data allow.
func fold(outputs []Node) ([]Node, error) {
	table, err := tabulate(outputs)
	if err != nil {
		return nil, err
	}
	copyTo := func(to *Graph, special func(*rewriter, Node) Node) []Node {
		w := &rewriter{from: outputs[0].g, to: to, done: map[id]Node{}}
		w.special = func(n Node) Node {
			if column, ok := table[n.id]; ok {
				return to.Rows(len(column)).Data(column)
			}
			return special(w, n)
		}
		return w.rewriteAll(idsOf(outputs))
	}
	f := &folder{newExpander(NewGraph(), outputs[0].g.columns.size)}
	if folded := copyTo(f.g, f.replace); f.g.err == nil {
		return folded, nil
	}
	// Folding must not take a graph past the limits.
	copied := copyTo(NewGraph(), func(*rewriter, Node) Node { return Node{} })
	return copied, copied[0].g.err
}

// settle turns a condition on the data into a column of 0s and 1s. That is a
// constant if all rows agree, as they do on whether the data are valid.
func settle(cond Node) Node {
	if !cond.def().isColumn() {
		return cond
	}
	values := columnOf(cond.Not().Not())
	return cond.g.Rows(len(values)).Data(values)
}

// folder takes sums out of their rows.
type folder struct{ *expander }

// replace returns the folded form of a node of the old graph, or none.
func (f *folder) replace(w *rewriter, n Node) Node {
	arg := func(i int) Node { return w.rewrite(n.arg(i).id) }
	switch {
	case n.op() == opSum:
		total, _ := f.sum(w.rows(n.rows()), arg(0), maxSplits)
		return total
	case n.op() == opWhere && n.arg(0).def().isColumn():
		return Where(settle(arg(0)), arg(1), arg(2))
	case n.op() == opLess && n.arg(1).is(0) && n.def().inRow() && f.isScaledData(arg(0)):
		return f.factor(arg(0)).coefficient.Less(arg(1))
	}
	return Node{}
}

// maxSplits bounds how often the rows of one sum are divided by a condition.
const maxSplits = 3

// sum returns the sum of a term, and whether it needs no pass over the rows.
func (f *folder) sum(r Row, term Node, splits int) (total Node, free bool) {
	if term.IsData() || !r.Varies(term) {
		return r.Sum(term), true
	}
	if f.exhausted() {
		return r.Sum(term), false
	}
	if total, ok := f.split(r, term, splits); ok {
		return total, true
	}
	terms, squared := f.expand(term), false
	total, free = f.g.Const(0), true
	var left []product
	for _, p := range terms {
		if f.exhausted() {
			return r.Sum(term), false
		}
		if p.rest.is(1) {
			total = total.Add(p.coefficient.Mul(r.Sum(p.data)))
		} else if squares, noPass, ok := f.sumOfSquares(r, p); ok {
			total, free, squared = total.Add(p.coefficient.Mul(squares)), free && noPass, true
		} else if either, ok := f.choose(r, p, splits); ok {
			total = total.Add(p.coefficient.Mul(either))
		} else {
			left = append(left, p)
		}
	}
	switch {
	case len(left) == 0:
		return total, free
	case len(left) == 1 && (squared || len(terms) == 1 || !left[0].coefficient.is(1) || left[0].rest.isSquare()):
		p := left[0].withConstantOutside()
		return total.Add(p.coefficient.Mul(r.Sum(p.data.Mul(p.rest)))), false
	case squared:
		// One sum is cheaper to differentiate than several that share their parts.
		return total.Add(r.Sum(f.join(left))), false
	}
	// Little would be saved, and terms that cancel lose fewer digits within a row.
	return r.Sum(term), false
}

// choose sums both sides of a condition that is the same in all rows, if both fold.
func (f *folder) choose(r Row, p product, splits int) (total Node, ok bool) {
	if splits == 0 || p.rest.op() != opWhere || r.Varies(p.rest.arg(0)) {
		return total, false
	}
	yes, yesFree := f.sum(r, p.data.Mul(p.rest.arg(1)), splits-1)
	no, noFree := f.sum(r, p.data.Mul(p.rest.arg(2)), splits-1)
	return Where(p.rest.arg(0), yes, no), yesFree && noFree
}

// split sums the rows on each side of a condition apart, if then both sums fold.
func (f *folder) split(r Row, term Node, splits int) (total Node, ok bool) {
	g := f.g
	body := g.all(g.body(term.id))
	at := slices.IndexFunc(body, func(n Node) bool { return n.op() == opWhere && n.arg(0).op() == opData })
	if splits == 0 || at < 0 || term.def().gathers {
		return total, false
	}
	var sides [2][]int
	for i, v := range g.column(body[at].arg(0).id, r.count) {
		side := int(indicator(v != 0))
		sides[side] = append(sides[side], i)
	}
	total = g.Const(0)
	for _, side := range sides {
		rows := g.Rows(len(side))
		part, free := f.sum(rows, r.Pick(term, rows, side), splits-1)
		if !free {
			return total, false
		}
		total = total.Add(part)
	}
	return total, true
}
