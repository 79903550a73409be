package syntax

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// wholeFunctions lists the functions that take whole vectors, with the least
// and the most arguments that they take.
var wholeFunctions = map[string][2]int{
	"sum": {1, 1}, "mean": {1, 1}, "sd": {1, 1}, "cumsum": {1, 1}, "logsumexp": {1, 1}, "len": {1, 1},
	"dot": {2, 2}, "column": {2, 2}, "zeros": {1, 2}, "make": {2, 2}, "min": {1, maxSource}, "max": {1, maxSource},
}

func (in *interpreter) call(e *ast.CallExpr) Value {
	name, _ := e.Fun.(*ast.Ident)
	if e.Ellipsis.IsValid() {
		fail(e, "a formula has no ...")
	}
	var callee Value
	if name == nil {
		callee = in.evaluate(e.Fun)
	} else if v, _ := in.find(name.Name); v != nil {
		callee = v.value
	}
	if f, ok := callee.(*function); ok {
		return in.run(f, in.arguments(e, "this function", len(f.parameters), len(f.parameters)))
	}
	if name == nil {
		fail(e, "this is %s, not a function: is a * missing?", describe(callee))
	}
	if n, ok := in.askOutside(name.Name, e); ok {
		return n
	}
	if limits, ok := wholeFunctions[name.Name]; ok {
		checkCount(e, name.Name, limits[0], limits[1])
		return in.wholeFunction(name.Name, e)
	}
	f, ok := elementary[name.Name]
	if !ok {
		f, ok = densities[name.Name]
	}
	if !ok {
		unknownFunction(name)
	}
	if name.Name == "where" && len(e.Args) == f.arity {
		return in.where(e)
	}
	return in.byElement(e, f.apply, in.arguments(e, name.Name, f.arity, f.arity)...)
}

func unknownFunction(name *ast.Ident) {
	known := slices.Concat(slices.Collect(maps.Keys(elementary)), slices.Collect(maps.Keys(wholeFunctions)))
	slices.Sort(known)
	advice := "there are " + strings.Join(known, ", ") + ", and log densities such as normal_lpdf"
	list := slices.Sorted(maps.Keys(densities))
	if strings.Contains(name.Name, "_lp") {
		advice = "the log densities are " + strings.Join(list, ", ")
	}
	for _, density := range list {
		if strings.HasPrefix(density, strings.ToLower(name.Name)+"_lp") {
			advice = "did you mean " + density + "?"
		}
	}
	fail(name, "unknown function %s: %s", name.Name, suggest(name.Name, known, advice))
}

func checkCount(e *ast.CallExpr, name string, least, most int) {
	if n := len(e.Args); n < least || n > most {
		fail(e, "%s has %d arguments, and takes %d", name, n, min(max(n, least), most))
	}
}

func (in *interpreter) arguments(e *ast.CallExpr, name string, least, most int) []Value {
	checkCount(e, name, least, most)
	args := make([]Value, len(e.Args))
	for k, a := range e.Args {
		args[k] = in.evaluate(a)
	}
	return args
}

func (in *interpreter) where(e *ast.CallExpr) Value {
	cond := in.evaluate(e.Args[0])
	if c, ok := cond.(expr.Node); ok {
		return in.choose(e, c, in.evaluateIf(c, e.Args[1]), in.evaluateIf(c.Not(), e.Args[2]))
	}
	return in.choose(e, cond, in.evaluate(e.Args[1]), in.evaluate(e.Args[2]))
}

// askOutside offers a call to Scope.Call.
func (in *interpreter) askOutside(function string, e *ast.CallExpr) (expr.Node, bool) {
	if in.outside.Call == nil {
		return expr.Node{}, false
	}
	var args []string
	for _, a := range e.Args {
		switch a := ast.Unparen(a).(type) {
		case *ast.Ident:
			if v, _ := in.find(a.Name); v == nil {
				args = append(args, a.Name)
			}
		case *ast.BasicLit:
			if text, err := strconv.Unquote(a.Value); err == nil && a.Kind == token.STRING {
				args = append(args, text)
			}
		}
	}
	if len(args) < len(e.Args) {
		return expr.Node{}, false
	}
	n, ok, err := in.outside.Call(function, args)
	if err != nil {
		fail(e, "%v", err)
	}
	return n, ok
}

func (in *interpreter) wholeFunction(name string, e *ast.CallExpr) Value {
	first := e.Args[0]
	switch name {
	case "len":
		if ident, ok := first.(*ast.Ident); ok {
			if v, _ := in.find(ident.Name); v != nil {
				return in.g.Const(float64(length(first, v.value)))
			}
		}
		return in.g.Const(float64(length(first, in.evaluate(first))))
	case "make":
		if t, ok := first.(*ast.ArrayType); ok {
			if _, ok := t.Elt.(*ast.Ident); ok {
				return in.zeros(e.Args[1:])
			}
		}
		fail(first, "write make([]float64, n) for a vector, or zeros(rows, columns) for a matrix")
	case "zeros":
		return in.zeros(e.Args)
	case "column":
		m, ok := in.evaluate(first).(*matrix)
		if !ok {
			fail(first, "column needs a matrix")
		}
		return m.columns[in.fixedIndex(e.Args[1], len(m.columns))]
	}
	args := in.arguments(e, name, 1, len(e.Args))
	switch name {
	case "dot":
		return in.dot(e, args[0], args[1])
	case "min":
		return in.combine(e, of2(node.Min), args)
	case "max":
		return in.combine(e, of2(node.Max), args)
	case "logsumexp":
		return in.combine(e, of2(node.LogAddExp), args)
	}
	length(first, args[0])
	n := in.g.Const(float64(size(args[0])))
	switch name {
	case "sum":
		return in.sum(e, args[0])
	case "mean":
		return in.sum(e, args[0]).Div(n)
	case "sd":
		mean := in.sum(e, args[0]).Div(n)
		squares := in.byElement(e, func(x []node) node { return x[0].Sub(mean).Square() }, args[0])
		return in.sum(e, squares).Div(n.Shift(-1)).Sqrt()
	}
	v, ok := args[0].(*vector)
	if !ok {
		fail(first, "cumsum needs a vector")
	}
	in.spend(e, v.n)
	totals := slices.Clone(in.items(e, v))
	for i := 1; i < len(totals); i++ {
		totals[i] = totals[i-1].Add(totals[i])
	}
	return listed(in.g, totals)
}

func (in *interpreter) zeros(lengths []ast.Expr) Value {
	var sizes []int
	for _, e := range lengths {
		n := in.whole(e, in.evaluate(e))
		if n < 0 {
			fail(e, "a length cannot be %d", n)
		}
		sizes = append(sizes, n)
	}
	newColumn := func() *vector { return &vector{g: in.g, n: sizes[0], each: in.g.Const(0)} }
	if len(sizes) == 1 {
		return newColumn()
	}
	in.spend(lengths[1], sizes[1])
	m := &matrix{rows: sizes[0]}
	for range sizes[1] {
		m.columns = append(m.columns, newColumn())
	}
	return m
}

func (in *interpreter) sum(at ast.Node, v Value) expr.Node {
	total := in.g.Const(0)
	for _, c := range columnsOf(v) {
		in.spend(at, 1+c.n/elementsInStep)
		if c.n > shortVector {
			if in.rolled.changes(c) {
				in.rolled.yieldTo(at, c.n)
			}
			total = total.Add(c.rows().Sum(c.whole()))
			continue
		}
		for _, item := range in.items(at, c) {
			total = total.Add(item)
		}
	}
	return total
}

// combine applies f among several arguments, or among the elements of one.
func (in *interpreter) combine(at ast.Node, f scalarFunction, args []Value) Value {
	if len(args) == 1 {
		length(at, args[0])
		if v, ok := args[0].(*vector); ok && v.n > maxCarried && !v.whole().IsData() {
			if !in.rolled.changes(v) {
				return in.reduce(at, f, v)
			}
			in.rolled.yieldTo(at, v.n)
		}
		items := in.flatten(at, args[0])
		if len(items) == 0 {
			fail(at, "this needs at least one element")
		}
		in.spend(at, len(items))
		args = make([]Value, len(items))
		for k, item := range items {
			args[k] = item
		}
	}
	result := args[0]
	for _, a := range args[1:] {
		result = in.byElement(at, f.apply, result, a)
	}
	return result
}

// reduce is combine as a loop over a long vector.
func (in *interpreter) reduce(at ast.Node, f scalarFunction, v *vector) expr.Node {
	in.spend(at, v.n/elementsInStep)
	return in.g.Loop(v.n-1, []node{v.item(0)}, func(row expr.Row, state []node) []node {
		return []node{f.apply([]node{state[0], v.pick(row, count(1, v.n))})}
	})[0]
}

// dot multiplies vectors and matrices as linear algebra does.
func (in *interpreter) dot(at ast.Node, a, b Value) Value {
	length(at, a)
	if m, ok := b.(*matrix); ok {
		products := make([]Value, len(m.columns))
		for j, c := range m.columns {
			products[j] = in.dot(at, a, c)
		}
		row, result := []expr.Node{}, &matrix{rows: length(at, a)}
		for _, p := range products {
			if n, ok := p.(expr.Node); ok {
				row = append(row, n)
			} else {
				result.columns = append(result.columns, p.(*vector))
			}
		}
		if _, ok := a.(*matrix); ok {
			return result
		}
		return listed(in.g, row)
	}
	m, ok := a.(*matrix)
	if !ok {
		length(at, b)
		return in.sum(at, in.binary(at, token.MUL, a, b))
	}
	if length(at, b) != len(m.columns) {
		fail(at, "dot needs one element for each column, but has %s and %s", describe(a), describe(b))
	}
	var total Value = &vector{g: in.g, n: m.rows, each: in.g.Const(0)}
	for j, weight := range in.items(at, b.(*vector)) {
		total = in.binary(at, token.ADD, total, in.binary(at, token.MUL, m.columns[j], weight))
	}
	return total
}
