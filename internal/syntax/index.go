package syntax

import (
	"fmt"
	"go/ast"
	"math"

	"github.com/darwinlab/darwinlab/internal/expr"
)

func length(at ast.Node, v Value) int {
	switch v := v.(type) {
	case *vector:
		return v.n
	case *matrix:
		return v.rows
	}
	fail(at, "this is %s, and has no elements", describe(v))
	return 0
}

func isIndex(i float64, n int) bool { return 0 <= i && i < float64(n) && i == math.Trunc(i) }

func checkIndex(at ast.Node, i float64, n int) int {
	if i != math.Trunc(i) {
		fail(at, "index %g is not a whole number: round it with floor", i)
	} else if i == float64(n) {
		fail(at, "index %g is out of range for a length of %d: indices start at 0, so subtract 1 from any that count from 1, as in Stan and R", i, n)
	} else if !isIndex(i, n) {
		fail(at, "index %g is out of range for a length of %d: indices start at 0", i, n)
	}
	return int(i)
}

func (in *interpreter) fixedIndex(e ast.Expr, n int) int {
	return checkIndex(e, in.constant(e, in.evaluate(e)), n)
}

// indices returns an index's value in each of the rows.
func (in *interpreter) indices(at ast.Node, rows expr.Row, index expr.Node, n int) []int {
	in.spend(at, rows.Len()/elementsInStep)
	values, ok := rows.Values(index)
	if !ok && in.rolled != nil && (index.IsStateful() || index.IsData()) {
		mustUnroll(at, "an index follows from its earlier rows, or is a vector that changes")
	} else if !ok {
		fail(at, "an index must be known from the data, but this depends on a parameter")
	}
	list := make([]int, len(values))
	for k, i := range values {
		if !isIndex(i, n) {
			defer rephrase(at, fmt.Sprintf("in row %d, ", k))
		}
		list[k] = checkIndex(at, i, n)
	}
	return list
}

// borrow evaluates something of which only a part or the length is kept. A
// variable can then still have its elements set without being copied.
func (in *interpreter) borrow(e ast.Expr) Value {
	if name, ok := e.(*ast.Ident); ok {
		return in.lookUp(name)
	}
	return in.evaluate(e)
}

func (in *interpreter) element(e *ast.IndexExpr) Value {
	switch x := e.X.(type) {
	case *ast.Ident:
		if v, _ := in.find(x.Name); in.rolled.fills(v) {
			return in.filledElement(e.Index, v).value
		}
	case *ast.IndexExpr:
		// For m[i][j], one column is cheaper than one row.
		if name, ok := x.X.(*ast.Ident); ok {
			if m, ok := in.lookUp(name).(*matrix); ok {
				i, j := in.evaluate(x.Index), in.evaluate(e.Index)
				if _, scalar := i.(expr.Node); scalar && isConstant(j) {
					return in.index(x.Index, m.columns[checkIndex(e.Index, in.constant(e.Index, j), len(m.columns))], i)
				}
				return in.index(e.Index, in.index(x.Index, m, i), j)
			}
		}
	}
	of := in.borrow(e.X)
	length(e.X, of)
	return in.index(e.Index, of, in.evaluate(e.Index))
}

func isConstant(v Value) bool {
	n, ok := v.(expr.Node)
	if ok {
		_, ok = n.Value()
	}
	return ok
}

// index returns of[index], for a scalar or a vector of indices.
func (in *interpreter) index(at ast.Node, of, index Value) Value {
	n := length(at, of)
	if list, ok := index.(*vector); ok {
		return in.subset(at, of, in.indices(at, list.rows(), list.whole(), n))
	}
	var get func(*vector) expr.Node
	if i, ok := index.(expr.Node); ok && in.rolled != nil && in.rolled.row.Varies(i) {
		if in.active.IsData() {
			i = expr.Where(in.active, i, in.g.Const(0))
		}
		list := in.indices(at, in.rolled.row, i, n)
		get = func(v *vector) expr.Node {
			in.spend(at, len(list)/elementsInStep)
			return v.pick(in.rolled.row, list)
		}
	} else {
		i := checkIndex(at, in.constant(at, index), n)
		get = func(v *vector) expr.Node { return v.item(i) }
	}
	if v, ok := of.(*vector); ok {
		return get(v)
	}
	row := []expr.Node{}
	for _, c := range columnsOf(of) {
		in.spend(at, 1)
		row = append(row, get(c))
	}
	return listed(in.g, row)
}

func (in *interpreter) subset(at ast.Node, of Value, index []int) Value {
	in.spend(at, len(columnsOf(of))*(1+len(index)/elementsInStep))
	if m, ok := of.(*matrix); ok {
		return m.subset(index)
	}
	return of.(*vector).subset(index)
}

// slice returns v[a:b]. Inside a loop the bounds may move, if the length stays.
func (in *interpreter) slice(e *ast.SliceExpr) Value {
	of := in.borrow(e.X)
	n := length(e.X, of)
	bounds := in.sliceBounds(e, n)
	if v, ok := of.(*vector); ok && in.rolled != nil && !isConstant(bounds[0]) {
		if width, ok := in.steadyWidth(e, bounds); ok {
			items := make([]expr.Node, width)
			for k := range items {
				items[k] = in.index(e, v, bounds[0].(expr.Node).Shift(float64(k))).(expr.Node)
			}
			return listed(in.g, items)
		}
	}
	return in.subset(e, of, in.between(e, bounds, n))
}

// between returns the indices of a slice.
func (in *interpreter) between(e *ast.SliceExpr, bounds [2]Value, n int) []int {
	low, high := in.whole(e, bounds[0]), in.whole(e, bounds[1])
	if e.Slice3 || low < 0 || high < low || high > n {
		fail(e, "[%d:%d] is out of range for a length of %d", low, high, n)
	}
	return count(low, high)
}

func (in *interpreter) sliceBounds(e *ast.SliceExpr, n int) [2]Value {
	bounds := [2]Value{in.g.Const(0), in.g.Const(float64(n))}
	for k, bound := range []ast.Expr{e.Low, e.High} {
		if bound != nil {
			bounds[k] = in.evaluate(bound)
		}
	}
	return bounds
}

// steadyWidth returns the distance between two scalar bounds, if it is small and
// the same in each row of the open loop.
func (in *interpreter) steadyWidth(at ast.Node, bounds [2]Value) (int, bool) {
	gap, ok := in.byElement(at, func(x []expr.Node) expr.Node { return x[1].Sub(x[0]) }, bounds[:]...).(expr.Node)
	if !ok {
		return 0, false
	}
	widths, ok := in.rolled.row.Values(gap)
	if !ok {
		return 0, false
	}
	width, ok := in.rolled.row.Data(widths).Value()
	return int(width), ok && isIndex(width, maxCarried+1)
}
