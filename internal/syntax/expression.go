package syntax

import (
	"go/ast"
	"go/token"
	"math"
	"strconv"
	"strings"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// elementsInStep is how many elements of data are handled in the time of one step.
const elementsInStep = 32

func (in *interpreter) evaluate(e ast.Expr) Value {
	in.enter(e)
	defer in.leave()
	switch e := e.(type) {
	case *ast.ParenExpr:
		return in.evaluate(e.X)
	case *ast.BasicLit:
		return in.g.Const(number(e))
	case *ast.Ident:
		if v, _ := in.find(e.Name); v != nil {
			v.owned = false
		}
		return in.lookUp(e)
	case *ast.UnaryExpr:
		return in.unary(e)
	case *ast.BinaryExpr:
		at, x := &ast.BadExpr{From: e.OpPos}, in.evaluate(e.X)
		if cond, ok := x.(expr.Node); ok && (e.Op == token.LAND || e.Op == token.LOR) {
			if e.Op == token.LOR {
				cond = cond.Not()
			}
			return in.binary(at, e.Op, x, in.evaluateIf(cond, e.Y))
		}
		y := in.evaluate(e.Y)
		in.noteStrayTerm(e, x, y)
		return in.binary(at, e.Op, x, y)
	case *ast.CallExpr:
		return in.call(e)
	case *ast.IndexExpr:
		return in.element(e)
	case *ast.SliceExpr:
		return in.slice(e)
	case *ast.CompositeLit:
		return in.literal(e)
	case *ast.FuncLit:
		return newFunction(e, in.block)
	case *ast.StarExpr:
		fail(e, "** is no power here: write pow(x, y)")
	case *ast.SelectorExpr:
		fail(e, "a formula has no packages or fields: write %s alone", strings.ToLower(e.Sel.Name))
	case *ast.IndexListExpr:
		fail(e, adviceOnTwoIndices)
	}
	fail(e, "a formula has only numbers, vectors, matrices and calls")
	return nil
}

// evaluateIf evaluates e knowing that it matters only where cond holds, so
// that an index need be in range only there.
func (in *interpreter) evaluateIf(cond expr.Node, e ast.Expr) Value {
	before := in.active
	defer func() { in.active = before }()
	if !cond.IsData() {
		return in.evaluate(e)
	}
	if in.active = and(before, cond); isFalse(in.active) && hasIndex(e) {
		return in.g.Const(0)
	} else if isFalse(in.active) {
		in.active = before
	}
	return in.evaluate(e)
}

func hasIndex(e ast.Expr) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		_, ok := n.(*ast.IndexExpr)
		found = found || ok
		return !found
	})
	return found
}

func number(e *ast.BasicLit) float64 {
	v, err := strconv.ParseFloat(strings.ReplaceAll(e.Value, "_", ""), 64)
	if err != nil {
		fail(e, "%s is not a decimal number that a float64 can hold", e.Value)
	}
	return v
}

func (in *interpreter) unary(e *ast.UnaryExpr) Value {
	f, ok := unaryOperators[e.Op]
	if !ok {
		fail(e, "a formula has no operator %s", e.Op)
	}
	return in.byElement(e, f.apply, in.evaluate(e.X))
}

func (in *interpreter) binary(at ast.Node, op token.Token, x, y Value) Value {
	f, ok := binaryOperators[op]
	if op == token.XOR {
		fail(at, "^ is no power in Go: write pow(x, y)")
	} else if op == token.OR || op == token.AND {
		fail(at, "write %s%[1]s for conditions. In a density, "+adviceOnBar, op)
	} else if !ok {
		fail(at, "a formula has no operator %s", op)
	}
	return in.byElement(at, f.apply, x, y)
}

func (in *interpreter) choose(at ast.Node, cond, a, b Value) Value {
	return in.byElement(at, elementary["where"].apply, cond, a, b)
}

// byElement applies f to each element. A scalar goes with any shape.
func (in *interpreter) byElement(at ast.Node, f func([]expr.Node) expr.Node, args ...Value) Value {
	var shape Value
	for _, a := range args {
		switch a.(type) {
		case expr.Node:
		case *function:
			fail(at, "a function is no number: call it")
		default:
			if shape != nil && !sameShape(shape, a) {
				fail(at, "the shapes differ: %s and %s%s", describe(shape), describe(a), adviseOnShapes(shape, a))
			}
			shape = a
		}
	}
	// apply takes each argument's part from its column j.
	apply := func(j int, part func(*vector) expr.Node) expr.Node {
		nodes := make([]expr.Node, len(args))
		for k, a := range args {
			if n, ok := a.(expr.Node); ok {
				nodes[k] = n
			} else {
				nodes[k] = part(columnsOf(a)[j])
			}
		}
		return f(nodes)
	}
	if shape == nil {
		return apply(0, nil)
	}
	var columns []*vector
	for j, like := range columnsOf(shape) {
		in.spend(at, 1)
		c := &vector{g: in.g, n: like.n}
		if c.n > shortVector {
			c.each = apply(j, (*vector).whole)
		} else {
			c.items = make([]expr.Node, c.n)
			for i := range c.items {
				c.items[i] = apply(j, func(v *vector) expr.Node { return v.item(i) })
			}
		}
		columns = append(columns, c)
	}
	if m, ok := shape.(*matrix); ok {
		return &matrix{m.rows, columns}
	}
	return columns[0]
}

// items returns all of a vector's elements.
func (in *interpreter) items(at ast.Node, v *vector) []expr.Node {
	if v.items == nil {
		in.spend(at, v.n)
		items := make([]expr.Node, v.n)
		for i := range items {
			in.spend(at, 0)
			items[i] = v.item(i)
		}
		v.items = items
	}
	return v.items
}

// literal returns a vector such as []float64{a, b}, or a matrix of such rows.
func (in *interpreter) literal(e *ast.CompositeLit) Value {
	if t, ok := e.Type.(*ast.ArrayType); e.Type != nil && (!ok || t.Len != nil) {
		fail(e, "write a vector as []float64{a, b}")
	}
	items, m := []expr.Node{}, &matrix{rows: len(e.Elts)}
	var first Value
	for i, element := range e.Elts {
		v := in.evaluate(element)
		if i == 0 {
			first = v
		} else if describe(v) != describe(first) {
			fail(element, "the shapes differ: %s and %s", describe(first), describe(v))
		}
		switch v := v.(type) {
		case expr.Node:
			items = append(items, v)
		case *vector:
			for j, n := range in.items(element, v) {
				if i == 0 {
					m.columns = append(m.columns, listed(in.g, make([]expr.Node, m.rows)))
				}
				m.columns[j].items[i] = n
			}
			in.spend(element, v.n)
		default:
			fail(element, "an element cannot be %s", describe(v))
		}
	}
	if _, ok := first.(*vector); ok {
		return m
	}
	return listed(in.g, items)
}

// constant returns a scalar that must be known while the formula is read.
func (in *interpreter) constant(at ast.Node, v Value) float64 {
	n, ok := v.(expr.Node)
	if !ok {
		fail(at, "this must be a scalar, not %s", describe(v))
	}
	c, ok := n.Value()
	if !ok && in.rolled != nil && (n.IsStateful() || in.rolled.row.Varies(n)) {
		mustUnroll(at, "a length, a bound or the place that it sets changes from row to row")
	} else if !ok {
		fail(at, "this must be known from the data, but depends on a parameter")
	}
	return c
}

func (in *interpreter) whole(at ast.Node, v Value) int {
	c := in.constant(at, v)
	if math.Abs(c) > maxLength {
		fail(at, "%g is too large: the limit for a length or a loop is %d", c, maxLength)
	}
	if c != math.Trunc(c) {
		fail(at, "%g is not a whole number: round it with floor", c)
	}
	return int(c)
}
