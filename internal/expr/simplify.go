package expr

import "math"

// apply returns the simplest node for an arithmetic operation.
func (g *Graph) apply(o op, args ...Node) Node {
	var (
		operands [3]Node
		values   [3]float64
	)
	constant := true
	for i, a := range args {
		if a.g != g {
			return g.fail("an operand is missing, or belongs to another graph")
		}
		v, ok := a.Value()
		operands[i], values[i], constant = a, v, constant && ok
	}
	if constant {
		return g.Const(o.compute(values[0], values[1], values[2]))
	}
	a, b, c := operands[0], operands[1], operands[2]
	// Operands that commute have one order: a constant first, or else the older.
	if o == opAdd || o == opMul || o == opMin || o == opMax || o == opEqual {
		if b.op() == opConst || a.op() != opConst && b.id < a.id {
			a, b = b, a
		}
	}
	if simpler := simplify(o, a, b, c); simpler != (Node{}) {
		return simpler
	}
	return g.intern(key{op: o, args: [3]id{a.id, b.id, c.id}})
}

// simplify returns a cheaper form of an operation, or none.
func simplify(o op, a, b, c Node) Node {
	switch o {
	case opAdd, opSub:
		return simplifySum(o, a, b)
	case opMul:
		return simplifyProduct(a, b)
	case opDiv:
		return simplifyQuotient(a, b)
	case opPow:
		return simplifyPower(a, b)
	case opEqual:
		if a.is(0) && b.op() == opEqual && b.arg(0).is(0) && b.arg(1).isComparison() {
			return b.arg(1)
		}
	case opMin, opMax:
		if a == b {
			return a
		}
	case opWhere:
		if a.is(0) {
			return c
		}
		if a.op() == opConst || b == c {
			return b
		}
		if a.op() == opEqual && a.arg(0).is(0) {
			return Where(a.arg(1), c, b)
		}
		if b.op() == opWhere && b.arg(0) == a {
			return Where(a, b.arg(1), c)
		}
		if c.op() == opWhere && c.arg(0) == a {
			return Where(a, b, c.arg(2))
		}
	case opNeg:
		if a.op() == opNeg {
			return a.arg(0)
		}
		if a.op() == opMul && a.arg(0).op() == opConst {
			return a.arg(0).Neg().Mul(a.arg(1))
		}
	case opAbs:
		if a.op() == opNeg {
			return a.arg(0).Abs()
		}
	case opLog:
		if a.op() == opExp {
			return a.arg(0)
		}
	}
	return Node{}
}

func simplifySum(o op, a, b Node) Node {
	switch {
	case b.is(0):
		return a
	case o == opSub && a.is(0):
		return b.Neg()
	case o == opSub && a == b:
		return a.g.Const(0)
	case o == opSub && b.op() == opNeg:
		return a.Add(b.arg(0))
	case o == opSub:
		return Node{}
	case a.is(0):
		return b
	case a == b:
		return a.Scale(2)
	case b.op() == opNeg:
		return a.Sub(b.arg(0))
	case a.op() == opNeg:
		return b.Sub(a.arg(0))
	}
	return Node{}
}

// simplifyProduct moves signs outwards, where sums absorb them.
func simplifyProduct(a, b Node) Node {
	switch {
	case a.is(0):
		return a.g.Const(0)
	case a.is(1):
		return b
	case a.is(-1):
		return b.Neg()
	case b.op() == opNeg:
		return a.Mul(b.arg(0)).Neg()
	case a.op() == opNeg:
		return a.arg(0).Mul(b).Neg()
	case a.op() == opConst && b.op() == opMul && b.arg(0).op() == opConst:
		if both, _ := a.Mul(b.arg(0)).Value(); isModerate(both) {
			return b.arg(1).Scale(both)
		}
	}
	return Node{}
}

// simplifyQuotient multiplies by the inverse if that can be found outside the
// loop, since dividing is many times slower.
func simplifyQuotient(a, b Node) Node {
	top, bottom := *a.def(), *b.def()
	divisor, constant := b.Value()
	fraction, _ := math.Frexp(divisor)
	switch {
	case a.is(0):
		return a
	case constant && !isModerate(divisor):
		return Node{}
	case constant && math.Abs(fraction) == 0.5, // a power of two has an exact inverse
		top.inRow() && !bottom.inRow() && (top.varies || bottom.varies),
		top.varies && bottom.isColumn():
		return a.Mul(b.Inverse())
	}
	return Node{}
}

// isModerate reports whether v and 1/v are far from overflow.
func isModerate(v float64) bool { return 1e-150 < math.Abs(v) && math.Abs(v) < 1e150 }

// simplifyPower turns small whole powers into products, by repeated squaring.
func simplifyPower(a, b Node) Node {
	const maxWholePower = 64
	p, constant := b.Value()
	switch {
	case !constant:
		return Node{}
	case p == 0.5:
		return a.Sqrt()
	case p != math.Trunc(p) || math.Abs(p) > maxWholePower:
		return Node{}
	case p < 0:
		return a.Pow(b.Neg()).Inverse()
	case p == 0:
		return a.g.Const(1)
	case int(p)%2 == 1:
		return a.Pow(b.Shift(-1)).Mul(a)
	}
	return a.Pow(b.Scale(0.5)).Square()
}

func (n Node) isComparison() bool { return n.op() == opLess || n.op() == opLessEq || n.op() == opEqual }
