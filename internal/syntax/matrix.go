package syntax

import (
	"go/ast"
	"go/token"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/linalg"
	"github.com/darwinlab/darwinlab/internal/machine"
)

// Operations on a matrix of at most shortVector rows are written out, so that they
// can be inside a loop and have derivatives of every order. Those on a larger one
// are calls of package linalg.

// maxElements bounds a matrix that a function makes.
const maxElements = 4_000_000

func (in *interpreter) matrixFunction(name string, e *ast.CallExpr) Value {
	args, first := in.arguments(e, name, 1, len(e.Args)), e.Args[0]
	switch name {
	case "_vector": // the library's check of an argument
		return asVector(first, args[0])
	case "cols":
		return in.g.Const(float64(len(asMatrix(first, args[0]).columns)))
	case "transpose":
		if _, ok := args[0].(*vector); ok {
			fail(e, "a vector needs no transposing: dot takes it as a row or a column, whichever fits, and outer(a, b) makes a matrix of two")
		}
		return in.transpose(e, asMatrix(first, args[0]))
	case "diagonal":
		return in.diagonal(square(first, args[0]))
	case "diag_matrix":
		return in.diagonalMatrix(e, asVector(first, args[0]))
	case "cholesky_decompose":
		return in.cholesky(e, square(first, args[0]))
	case "mdivide_left_tri_low":
		return in.solve(e, square(first, args[0]), args[1])
	case "rep_matrix":
		return in.repeatColumns(e, args)
	case "diag_post_multiply":
		m := asMatrix(first, args[0])
		factors := in.components(e.Args[1], asVector(e.Args[1], args[1]), len(m.columns))
		return byColumns(m.rows, len(m.columns), func(j int) *vector { return in.binary(e, token.MUL, m.columns[j], factors[j]).(*vector) })
	case "append_row":
		for k, v := range args {
			if _, scalar := v.(expr.Node); !scalar {
				asVector(e.Args[k], v)
			}
		}
		return listed(in.g, slices.Concat(in.flatten(e, args[0]), in.flatten(e, args[1])))
	}
	return in.squaredExponential(e, args)
}

func asVector(at ast.Node, v Value) *vector {
	c, ok := v.(*vector)
	if !ok {
		fail(at, "this must be a vector, not %s", describe(v))
	}
	return c
}

func asMatrix(at ast.Node, v Value) *matrix {
	m, ok := v.(*matrix)
	if !ok {
		fail(at, "this must be a matrix, not %s", describe(v))
	}
	return m
}

func square(at ast.Node, v Value) *matrix {
	m := asMatrix(at, v)
	if m.rows != len(m.columns) || m.rows == 0 {
		fail(at, "this must be a square matrix, not %s", describe(v))
	}
	return m
}

func (in *interpreter) spendOnMatrix(at ast.Node, rows, columns int) {
	if rows*columns > maxElements {
		fail(at, "a matrix of %d × %d has more than the limit of %d elements", rows, columns, maxElements)
	}
	in.spend(at, columns+rows*columns/elementsInStep)
}

// operands returns the elements of a call's arguments.
func (in *interpreter) operands(at ast.Node, values ...Value) (list []expr.Piece) {
	for _, v := range values {
		in.spendOnMatrix(at, size(v), 1)
		list = append(list, pieces(v)...)
	}
	if in.rolled != nil && slices.ContainsFunc(list, func(p expr.Piece) bool { return in.rolled.row.Varies(p.Node) }) {
		mustUnroll(at, "it changes an operand of a large matrix")
	}
	return list
}

// apply returns the results of an operation, as a matrix or a vector like the last operand.
func (in *interpreter) apply(at ast.Node, operation machine.Operation, rows int, operands ...Value) Value {
	columns := len(columnsOf(operands[len(operands)-1]))
	in.spendOnMatrix(at, rows, columns)
	results := in.g.Apply(operation, in.operands(at, operands...))
	m := byColumns(rows, columns, func(j int) *vector { return fromResults(in.g, results, j*rows, 1, rows) })
	in.spend(at, 0)
	if _, ok := operands[len(operands)-1].(*vector); ok {
		return m.columns[0]
	}
	return m
}

func (in *interpreter) transpose(at ast.Node, m *matrix) *matrix {
	rows, columns := len(m.columns), m.rows
	in.spendOnMatrix(at, rows, columns)
	if size(m) <= maxCarried {
		return byColumns(rows, columns, func(i int) *vector { return in.index(at, m, in.g.Const(float64(i))).(*vector) })
	}
	elements := in.g.Array(in.operands(at, m))
	return byColumns(rows, columns, func(i int) *vector {
		in.spend(at, 0)
		return fromResults(in.g, elements, i, columns, rows)
	})
}

func (in *interpreter) diagonal(m *matrix) *vector {
	items := make([]expr.Node, m.rows)
	for j, c := range m.columns {
		items[j] = c.item(j)
	}
	return listed(in.g, items)
}

func (in *interpreter) diagonalMatrix(at ast.Node, v *vector) *matrix {
	in.spendOnMatrix(at, v.n, v.n)
	unit := make([]float64, v.n)
	return byColumns(v.n, v.n, func(j int) *vector {
		clear(unit)
		unit[j] = 1
		return in.choose(at, column(in.g, unit), v.item(j), in.g.Const(0)).(*vector)
	})
}

// repeatColumns is rep_matrix(v, columns), or rep_matrix(x, rows, columns).
func (in *interpreter) repeatColumns(e *ast.CallExpr, args []Value) *matrix {
	last := len(args) - 1
	if last == 2 {
		args[0] = in.broadcast(e, args[0], in.zeros(e.Args[1:2]))
	}
	c, columns := asVector(e.Args[0], args[0]), in.zeros(e.Args[last:]).(*vector).n
	in.spendOnMatrix(e, c.n, columns)
	return byColumns(c.n, columns, func(int) *vector { return c })
}

// squaredExponential is the covariance alpha² exp(−|xᵢ − xⱼ|²/(2 rho²)), of points
// that are the elements of a vector or the rows of a matrix.
func (in *interpreter) squaredExponential(e *ast.CallExpr, args []Value) *matrix {
	n := length(e.Args[0], args[0])
	in.spendOnMatrix(e, n, n)
	alpha, alphaScalar := args[1].(expr.Node)
	rho, rhoScalar := args[2].(expr.Node)
	if !alphaScalar || !rhoScalar {
		fail(e, "write gp_exp_quad_cov(x, alpha, rho), with scalars for the size alpha and the length rho")
	}
	variance, rate := alpha.Square(), rho.Square().Inverse().Scale(-0.5)
	return byColumns(n, n, func(j int) *vector {
		var distance Value = in.filled(n, 0)
		for _, c := range columnsOf(args[0]) {
			in.spend(e, n/elementsInStep)
			distance = in.byElement(e, func(x []node) node { return x[0].Add(x[1].Sub(x[2]).Square()) }, distance, c, c.item(j))
		}
		return in.byElement(e, func(x []node) node { return variance.Mul(rate.Times(x[0]).Exp()) }, distance).(*vector)
	})
}

// cholesky returns the lower triangular L for which LLᵀ is m. It is NaN unless m is
// symmetric and positive definite.
func (in *interpreter) cholesky(at ast.Node, m *matrix) Value {
	n := m.rows
	if n > shortVector {
		return in.checkFactor(at, m, in.apply(at, linalg.Cholesky{N: n}, n, m).(*matrix))
	}
	l := byColumns(n, n, func(int) *vector { return listed(in.g, in.items(at, in.filled(n, 0))) })
	for j, c := range l.columns {
		for i := j; i < n; i++ {
			rest := m.columns[j].item(i)
			for _, earlier := range l.columns[:j] {
				rest = rest.Sub(earlier.items[i].Mul(earlier.items[j]))
			}
			if i == j {
				c.items[i] = rest.Sqrt()
				continue
			}
			gap := m.columns[j].item(i).Sub(m.columns[i].item(j)).Abs()
			if !isFalse(gap) {
				allowed := m.columns[i].item(i).Add(m.columns[j].item(j)).Scale(linalg.Asymmetry)
				rest = expr.Where(gap.LessEq(allowed), rest, in.g.Const(math.NaN()))
			}
			c.items[i] = rest.Div(c.items[j])
		}
	}
	return in.checkFactor(at, m, l)
}

// checkFactor refuses a matrix that can be seen now to have no Cholesky factor.
func (in *interpreter) checkFactor(at ast.Node, m, l *matrix) *matrix {
	last := m.rows - 1
	if v, known := l.columns[last].item(last).Value(); known && !(v > 0) {
		fail(at, "this matrix is not symmetric and positive definite: check it, or add a little to its diagonal")
	}
	for j := range last {
		if m.columns[j].item(j+1).IsData() != m.columns[j+1].item(j).IsData() {
			fail(at, "this matrix is not symmetric: set the elements on both sides of its diagonal")
		}
	}
	return l
}

// solve returns L⁻¹b, for the lower triangle of L.
func (in *interpreter) solve(at ast.Node, l *matrix, b Value) Value {
	if length(at, b) != l.rows {
		fail(at, "the shapes differ: %s and %s", describe(l), describe(b))
	}
	if l.rows > shortVector {
		return in.apply(at, linalg.Solve{N: l.rows, Columns: len(columnsOf(b))}, l.rows, l, b)
	}
	x := shallowCopy(b)
	for _, c := range columnsOf(x) {
		in.spend(at, l.rows)
		*c = *listed(in.g, in.items(at, c))
		for j, factors := range l.columns {
			c.items[j] = c.items[j].Div(factors.item(j))
			for i := j + 1; i < l.rows; i++ {
				c.items[i] = c.items[i].Sub(factors.item(i).Mul(c.items[j]))
			}
		}
	}
	return x
}

// largeProduct returns dot(a, b) as a call, if that suits a and b. A matrix of data
// times a vector stays a sum of its columns, which can be folded.
func (in *interpreter) largeProduct(at ast.Node, a, b Value) (Value, bool) {
	left, leftIsMatrix := a.(*matrix)
	right, rightIsMatrix := b.(*matrix)
	inner := length(at, b)
	if inner <= shortVector || in.model == nil && (!isData(a) || !isData(b)) {
		return nil, false
	}
	if in.rolled != nil && slices.ContainsFunc(slices.Concat(pieces(a), pieces(b)), func(p expr.Piece) bool { return in.rolled.row.Varies(p.Node) }) {
		return nil, false
	}
	switch {
	case leftIsMatrix && len(left.columns) == inner && (!isData(a) || rightIsMatrix && len(right.columns) > shortVector):
		if size(a) > maxElements {
			return nil, false
		}
		return in.apply(at, linalg.Product{Rows: left.rows, Inner: inner, Columns: len(columnsOf(b))}, left.rows, a, b), true
	case !leftIsMatrix && rightIsMatrix && length(at, a) == inner && len(right.columns) > shortVector && !isData(b):
		results := in.g.Apply(linalg.Product{Rows: 1, Inner: inner, Columns: len(right.columns)}, in.operands(at, a, b))
		return fromResults(in.g, results, 0, 1, len(right.columns)), true
	}
	return nil, false
}
