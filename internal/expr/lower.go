package expr

import "github.com/darwinlab/darwinlab/internal/simd"

// lowering writes nodes as the operations of a kernel.
type lowering struct {
	*simd.Kernel
	values map[id]simd.Value

	// load returns the value of a node that the kernel does not compute.
	load func(Node) simd.Value
}

func newLowering(k *simd.Kernel, load func(Node) simd.Value) *lowering {
	return &lowering{k, map[id]simd.Value{}, load}
}

// define computes n, whose operands must have been defined or be loadable.
func (l *lowering) define(n Node) { l.values[n.id] = l.operation(n) }

func (l *lowering) value(n Node) simd.Value {
	if v, ok := l.values[n.id]; ok {
		return v
	}
	if c, ok := n.Value(); ok {
		return l.Const(c)
	}
	return l.load(n)
}

// fuses reports whether a term is a product that is added without being rounded.
// That depends on the graph alone, so that a node has the same bits in the code
// for the cost and in the code for the gradient.
func fuses(term Node, inRow bool) bool {
	return term.op() == opMul && term.def().inRow() == inRow && !term.def().isColumn()
}

// accumulate returns total + term, for a term in a row.
func (l *lowering) accumulate(total simd.Value, term Node) simd.Value {
	if fuses(term, true) {
		return l.MulAdd(l.value(term.arg(0)), l.value(term.arg(1)), total)
	}
	return l.Add(total, l.value(term))
}

// addOrSubtract fuses the younger product if both operands are products.
func (l *lowering) addOrSubtract(n Node) simd.Value {
	a, b, inRow := n.arg(0), n.arg(1), n.def().inRow()
	plain, productFirst, productLast := l.Add, l.MulAdd, l.MulAdd
	if n.op() == opSub {
		plain, productFirst, productLast = l.Sub, l.MulSub, l.NegMulAdd
	}
	switch {
	case fuses(b, inRow):
		return productLast(l.value(b.arg(0)), l.value(b.arg(1)), l.value(a))
	case fuses(a, inRow):
		return productFirst(l.value(a.arg(0)), l.value(a.arg(1)), l.value(b))
	}
	return plain(l.value(a), l.value(b))
}

// mask returns the lanes in which a comparison holds.
func (l *lowering) mask(n Node) simd.Value {
	a, b := l.value(n.arg(0)), l.value(n.arg(1))
	switch n.op() {
	case opLess:
		return l.Less(a, b)
	case opLessEq:
		return l.LessEq(a, b)
	}
	return l.Equal(a, b)
}

func (l *lowering) operation(n Node) simd.Value {
	arg := func(i int) simd.Value { return l.value(n.arg(i)) }
	switch n.op() {
	case opAdd, opSub:
		return l.addOrSubtract(n)
	case opMul:
		return l.Mul(arg(0), arg(1))
	case opDiv:
		return l.Div(arg(0), arg(1))
	case opPow:
		return l.Pow(arg(0), arg(1))
	case opMin:
		return l.Min(arg(0), arg(1))
	case opMax:
		return l.Max(arg(0), arg(1))
	case opLess, opLessEq, opEqual:
		return l.Select(l.mask(n), l.Const(1), l.Const(0))
	case opWhere:
		if cond := n.arg(0); cond.isComparison() && l.values[cond.id] != 0 {
			return l.Select(l.mask(cond), arg(1), arg(2))
		}
		return l.Select(l.Equal(arg(0), l.Const(0)), arg(2), arg(1))
	case opLogAddExp:
		return l.Add(l.Max(arg(0), arg(1)), l.Log1pDecay(arg(2)))
	case opFloor:
		return l.Floor(arg(0))
	case opNeg:
		return l.Neg(arg(0))
	case opAbs:
		return l.Abs(arg(0))
	case opSqrt:
		return l.Sqrt(arg(0))
	case opExp:
		return l.Exp(arg(0))
	case opLog:
		return l.Log(arg(0))
	case opLog1p:
		return l.Log1p(arg(0))
	case opTanh:
		return l.Tanh(arg(0))
	case opSoftplus:
		return l.Add(l.Max(l.Const(0), arg(0)), l.Log1pDecay(arg(0)))
	case opLogistic:
		return l.Logistic(arg(0))
	case opSin:
		return l.Sin(arg(0))
	case opCos:
		return l.Cos(arg(0))
	}
	panic("expr: not an arithmetic operation")
}

// isCostly reports whether an operation takes longer than reading its result back.
func (o op) isCostly() bool {
	return o == opDiv || o == opPow || o == opLogAddExp || o >= opSqrt
}
