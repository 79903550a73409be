package syntax

import (
	"cmp"
	"go/ast"
	"go/token"
	"slices"
	"strconv"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// builtin is a function that takes whole values, or looks at its arguments' text.
type builtin struct {
	least, most int // arguments
	call        func(in *interpreter, name string, e *ast.CallExpr) Value
}

func builtins() map[string]builtin {
	whole, matrices, declared := (*interpreter).wholeFunction, (*interpreter).matrixFunction, (*interpreter).misplacedDeclaration
	return map[string]builtin{
		"sum": {1, 1, whole}, "mean": {1, 1, whole}, "sd": {1, 1, whole}, "cumsum": {1, 1, whole}, "logsumexp": {1, maxSource, whole},
		"len": {1, 1, whole}, "num_elements": {1, 1, whole}, "min": {1, maxSource, whole}, "max": {1, maxSource, whole},
		"dot": {2, 2, whole}, "column": {2, 2, whole}, "zeros": {1, 2, whole}, "make": {2, 2, whole},

		"cols": {1, 1, matrices}, "_vector": {1, 1, matrices}, "transpose": {1, 1, matrices}, "diagonal": {1, 1, matrices}, "diag_matrix": {1, 1, matrices},
		"cholesky_decompose": {1, 1, matrices}, "mdivide_left_tri_low": {2, 2, matrices}, "rep_matrix": {2, 3, matrices},
		"diag_post_multiply": {2, 2, matrices}, "append_row": {2, 2, matrices}, "gp_exp_quad_cov": {3, 3, matrices},
		"multi_normal_cholesky_lpdf": {3, 3, (*interpreter).multiNormal},

		"ode_rk45": {4, maxSource, (*interpreter).solveODE}, "ode_rk45_tol": {7, maxSource, (*interpreter).solveODE},

		"observe": {1, 1, (*interpreter).observe}, "keep": {0, maxSource, (*interpreter).misplacedKeep},
		"param": {0, maxSource, declared}, "params": {0, maxSource, declared}, "simplex": {0, maxSource, declared},
		"ordered": {0, maxSource, declared}, "positive_ordered": {0, maxSource, declared}, "cholesky_corr": {0, maxSource, declared},
	}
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
	calls := in.g.Calls()
	result := in.callByName(name, e)
	if in.model == nil && in.g.Calls() > calls {
		fail(e, "%s has only a first derivative, and this formula needs more: use plain arithmetic, or a matrix of at most %d rows", name.Name, shortVector)
	}
	return result
}

func (in *interpreter) callByName(name *ast.Ident, e *ast.CallExpr) Value {
	known := cmp.Or(aliases[name.Name], name.Name)
	if f, ok := elementary[known]; ok {
		if known == "where" && len(e.Args) == f.arity {
			return in.where(e)
		}
		return in.byElement(e, f.apply, in.arguments(e, name.Name, f.arity, f.arity)...)
	}
	if b, ok := in.builtins[known]; ok {
		checkCount(e, name.Name, b.least, b.most)
		return b.call(in, known, e)
	}
	if d, suffix := findDistribution(known); d != nil {
		return in.distribution(e, known, d, suffix)
	}
	// The library comes last, since many formulas then need not wait for it to be parsed.
	if f := library()[known]; f != nil {
		return in.runLibrary(e, name.Name, f)
	}
	fail(name, "unknown function %s: %s", name.Name, in.adviseOnFunction(name.Name))
	return nil
}

func checkCount(e *ast.CallExpr, name string, least, most int) {
	if len(e.Args) > 0 {
		if bar, ok := e.Args[0].(*ast.BinaryExpr); ok && bar.Op == token.OR {
			fail(&ast.BadExpr{From: bar.OpPos}, adviceOnBar)
		}
	}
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
	side := func(e ast.Expr, taken bool) Value {
		c, scalar := cond.(expr.Node)
		if !scalar || !c.IsData() {
			in.branches = append(in.branches, branch{cond, taken})
			defer func() { in.branches = in.branches[:len(in.branches)-1] }()
			return in.evaluate(e)
		}
		if !taken {
			c = c.Not()
		}
		return in.evaluateIf(c, e)
	}
	return in.choose(e, cond, side(e.Args[1], true), side(e.Args[2], false))
}

// branch is a side of a where whose condition is a vector, or depends on a parameter.
type branch struct {
	cond  Value
	taken bool // where cond is not 0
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
			} else if a.Kind == token.INT && len(args) > 0 {
				args = append(args, a.Value)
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
	if scalar, ok := args[0].(expr.Node); ok && name == "sum" {
		return scalar
	}
	length(first, args[0])
	n := in.g.Const(float64(size(args[0])))
	switch name {
	case "num_elements":
		return n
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
	if len(sizes) == 1 {
		return in.filled(sizes[0], 0)
	}
	in.spend(lengths[1], sizes[1])
	return byColumns(sizes[0], sizes[1], func(int) *vector { return in.filled(sizes[0], 0) })
}

// filled returns a vector of n elements that are all c.
func (in *interpreter) filled(n int, c float64) *vector {
	return &vector{g: in.g, n: n, each: in.g.Const(c)}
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
	if product, ok := in.largeProduct(at, a, b); ok {
		return product
	}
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
	var total Value = in.filled(m.rows, 0)
	for j, weight := range in.items(at, b.(*vector)) {
		total = in.binary(at, token.ADD, total, in.binary(at, token.MUL, m.columns[j], weight))
	}
	return total
}
