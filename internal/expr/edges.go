package expr

import (
	"math"
	"slices"
)

// Times is Mul, except that a 0 in the data gives 0 even if the other factor is
// not finite, as a constant 0 does. So a row means the same in a loop as when it
// is written out.
func (n Node) Times(m Node) Node {
	if n.is(0) || m.is(0) {
		return n.g.Const(0)
	}
	product := n.Mul(m)
	for _, factors := range [...][2]Node{{n, m}, {m, n}} {
		if factors[0].def().isColumn() && factors[1].def().singular {
			product = Where(factors[0], product, n.g.Const(0))
		}
	}
	return product
}

// Steep returns f(n) for an f whose slope at 0 is infinite, such as a root. In
// the rows where the data make n 0, nothing moves it, and the slope is 0.
func (n Node) Steep(f func(Node) Node) Node {
	if !n.InRow() || n.IsData() {
		return f(n)
	}
	return Where(n.mayMove(map[Node]Node{}), f(n), f(n.g.Const(0)))
}

// mayMove returns a condition on the data, without which n is 0 at every point.
func (n Node) mayMove(known map[Node]Node) (cond Node) {
	if cond, ok := known[n]; ok {
		return cond
	}
	g := n.g
	of := func(k int) Node { return n.arg(k).mayMove(known) }
	switch o := n.op(); {
	case n.IsData():
		cond = n.Not().Not()
	case !n.InRow():
		cond = g.Const(1)
	case o == opMul:
		cond = Where(of(0), of(1), g.Const(0))
	case o == opAdd || o == opSub:
		cond = Where(of(0), g.Const(1), of(1))
	case o == opDiv || o == opNeg || o == opAbs || o == opSqrt || o == opTanh || o == opLog1p:
		cond = of(0)
	case o == opWhere && n.arg(0).IsData():
		cond = Where(n.arg(0), of(1), of(2))
	default:
		cond = g.Const(1)
	}
	known[n] = cond
	return cond
}

// Fault is why a value is finite at no point: in one Row, or outside rows if that
// is −1, it takes in a Mark, or else missing data.
type Fault struct {
	Mark Node
	Row  int
}

// FindFault looks for a fault that reaches n whatever the point. The marks are
// variables that stand for −∞.
func (g *Graph) FindFault(n Node, marks []Node) (Fault, bool) {
	f := &faultFinder{g: g, faults: map[id][]*Fault{}}
	for _, mark := range marks {
		f.faults[mark.id] = []*Fault{{mark, -1}}
	}
	f.visit(g.reach([]id{n.id}, func(i id) bool { return g.nodes[i].varies }))
	if found := f.of(n); found != nil {
		return *found[0], true
	}
	return Fault{}, false
}

// faultFinder holds each node's fault in each row, or one for all its rows, or
// nil if it has none.
type faultFinder struct {
	g      *Graph
	faults map[id][]*Fault
}

func (f *faultFinder) of(n Node) []*Fault {
	faults, ok := f.faults[n.id]
	if !ok && n.IsData() && (n.def().singular || !n.InRow()) {
		values := columnOf(n)
		faults = eachRow(len(values), func(i int) *Fault {
			if !math.IsNaN(values[i]) {
				return nil
			} else if !n.InRow() {
				return &Fault{Row: -1}
			}
			return &Fault{Row: i}
		})
		f.faults[n.id] = faults
	}
	return faults
}

func eachRow(rows int, fault func(i int) *Fault) []*Fault {
	var faults []*Fault
	for i := range rows {
		if found := fault(i); found != nil {
			if faults == nil {
				faults = make([]*Fault, rows)
			}
			faults[i] = found
		}
	}
	return faults
}

func inRow[T any](values []T, i int) (v T) {
	if len(values) == 0 {
		return v
	}
	return values[min(i, len(values)-1)]
}

func firstOf(faults []*Fault) []*Fault {
	if i := slices.IndexFunc(faults, func(f *Fault) bool { return f != nil }); i >= 0 {
		return faults[i : i+1]
	}
	return nil
}

func (f *faultFinder) visit(nodes []id) {
	for _, n := range f.g.all(nodes) {
		var faults []*Fault
		switch o := n.op(); {
		case o == opSum:
			faults = firstOf(f.of(n.arg(0)))
		case o == opGather && n.arg(0).op() == opVector:
			vector, index := n.gathered()
			faults = eachRow(len(index), func(i int) *Fault { return inRow(f.of(vector.item(index[i])), 0) })
		case o == opElement && n.arg(0).op() == opLoop:
			// A total never recovers from a term that is not finite.
			l, k := n.arg(0).loop(), n.def().ref
			if adds(f.g.at(l.next[k]), f.g.at(l.states[k]), map[Node]bool{}) {
				faults = firstOf(slices.Concat(f.of(f.g.at(l.init[k])), f.of(f.g.at(l.next[k]))))
			}
		case o == opWhere:
			faults = f.throughChoice(n)
		case o.isArithmetic() && !n.isComparison():
			faults = f.throughArithmetic(n)
		}
		if faults != nil {
			f.faults[n.id] = faults
		}
	}
}

// adds reports whether n is always the state plus something.
func adds(n, state Node, known map[Node]bool) bool {
	holds, ok := known[n]
	if ok || n == state || !n.IsStateful() {
		return holds || n == state
	}
	switch n.op() {
	case opAdd, opSub:
		holds = adds(n.arg(0), state, known) || adds(n.arg(1), state, known)
	case opWhere:
		holds = adds(n.arg(1), state, known) && adds(n.arg(2), state, known)
	}
	known[n] = holds
	return holds
}

func (f *faultFinder) throughChoice(n Node) []*Fault {
	yes, no := f.of(n.arg(1)), f.of(n.arg(2))
	if yes == nil && no == nil {
		return nil
	}
	if cond := n.arg(0); cond.IsData() {
		holds := columnOf(cond)
		return eachRow(len(holds), func(i int) *Fault {
			fault := inRow(no, i)
			if holds[i] != 0 {
				fault = inRow(yes, i)
			}
			if fault != nil && fault.Row < 0 {
				return &Fault{fault.Mark, i}
			}
			return fault
		})
	}
	// An infinite constant on one side, such as that of a point outside a support,
	// is no way out.
	if v, ok := n.arg(1).Value(); ok && math.IsInf(v, 0) {
		return no
	}
	if v, ok := n.arg(2).Value(); ok && math.IsInf(v, 0) {
		return yes
	}
	return eachRow(max(len(yes), len(no)), func(i int) *Fault {
		if inRow(yes, i) == nil {
			return nil
		}
		return inRow(no, i)
	})
}

func (f *faultFinder) throughArithmetic(n Node) []*Fault {
	a, b := f.of(n.arg(0)), []*Fault(nil)
	if n.arg(1).id != 0 {
		b = f.of(n.arg(1))
	}
	o := n.op()
	linear := o == opAdd || o == opSub || o == opMul || o == opNeg
	return eachRow(max(len(a), len(b)), func(i int) *Fault {
		first, second := inRow(a, i), inRow(b, i)
		for _, fault := range [...]*Fault{first, second} {
			// NaN spreads through everything, but exp(−∞) is an ordinary number.
			if fault != nil && (fault.Mark == Node{} || linear || o == opDiv && fault == first || o == opLogAddExp && first != nil && second != nil) {
				return fault
			}
		}
		return nil
	})
}
