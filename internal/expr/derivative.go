package expr

import "math"

// Derivative returns ∂of/∂by, where by is a Variable or an Input. The result can
// be differentiated again. It passes through a Sum, but not through a Loop or a
// call that depends on by: Machine.Gradients does that.
func (g *Graph) Derivative(of, by Node) Node {
	switch {
	case of == by:
		return g.Const(1)
	case of.id < by.id || of.IsData():
		return g.Const(0)
	}
	pair := [2]id{of.id, by.id}
	d, ok := g.derivatives[pair]
	if !ok {
		d = g.differentiate(of, by)
		g.derivatives[pair] = d
	}
	return d
}

func (g *Graph) differentiate(n, by Node) Node {
	switch n.op() {
	case opSum:
		return n.rows().Sum(g.Derivative(n.arg(0), by))
	case opGather:
		vector, index := n.gathered()
		slopes := vector.items()
		for k, element := range slopes {
			slopes[k] = g.Derivative(element, by)
		}
		return n.rows().gather(slopes, index)
	case opLoop, opCall:
		if n.DependsOn(by) {
			return g.fail("a symbolic derivative cannot pass through a loop or a call")
		}
		return g.Const(0)
	case opElement:
		return g.Derivative(n.arg(0), by)
	}
	if cond, a, b, ok := n.choice(); ok {
		return Where(cond, g.Derivative(a, by), g.Derivative(b, by))
	}
	total := g.Const(0)
	for k, a := range g.operands(n.id) {
		if slope := g.Derivative(g.at(a), by); !slope.is(0) {
			total = total.Add(n.chain(k, slope))
		}
	}
	return total
}

// choice reports whether n is a if cond holds, and otherwise b.
func (n Node) choice() (cond, a, b Node, ok bool) {
	a, b = n.arg(0), n.arg(1)
	switch n.op() {
	case opWhere:
		return a, b, n.arg(2), true
	case opMin:
		return a.LessEq(b), a, b, true
	case opMax:
		return b.LessEq(a), a, b, true
	}
	return Node{}, a, b, false
}

// chain returns t times the partial derivative of n by its operand k. Forward
// and reverse differentiation both rest on it.
func (n Node) chain(k int, t Node) Node {
	a, b, zero := n.arg(0), n.arg(1), n.g.Const(0)
	switch n.op() {
	case opAdd:
		return t
	case opSub:
		if k == 0 {
			return t
		}
		return t.Neg()
	case opMul:
		other := n.arg(1 - k)
		if v, ok := other.Value(); ok && math.IsInf(v, 0) || other.op() == opData && other.def().singular {
			// The slope of exp(b ln x) at x = 0 is 0, and not 0 × ∞.
			return Where(t, t.Mul(other), zero)
		}
		return t.Mul(other)
	case opDiv:
		if k == 0 {
			return t.Mul(b.Inverse())
		}
		return t.Mul(b.Inverse()).Mul(n).Neg()
	case opPow:
		if k == 0 {
			return t.Mul(Where(b, b.Mul(a.Pow(b.Shift(-1))), zero))
		}
		return t.Mul(Where(n, n.Mul(a.Log()), zero))
	case opLogAddExp:
		switch k {
		case 0:
			return t.Mul(n.arg(2).Logistic())
		case 1:
			return t.Mul(n.arg(2).Neg().Logistic())
		}
	case opNeg:
		return t.Neg()
	case opAbs:
		return Where(a.Less(zero), t.Neg(), t)
	case opSqrt:
		return t.Mul(n.Inverse().Scale(0.5))
	case opExp:
		return t.Mul(n)
	case opLog:
		return t.Mul(a.Inverse())
	case opLog1p:
		return t.Mul(a.Shift(1).Inverse())
	case opTanh:
		return t.Mul(n.Square().Neg().Shift(1))
	case opSoftplus:
		return t.Mul(a.Logistic())
	case opLogistic:
		return t.Mul(n.Mul(n.Neg().Shift(1)))
	case opSin:
		return t.Mul(a.Cos())
	case opCos:
		return t.Mul(a.Sin()).Neg()
	}
	return zero // comparisons and floor
}
