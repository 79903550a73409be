package syntax

import (
	"fmt"
	"go/ast"
	"math"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// declaration is a parameter, and the range of its coordinates.
type declaration struct {
	name     *ast.Ident
	from, to int
}

// declarations holds the forms of each way to declare a parameter, by their
// number of arguments.
var declarations = map[string]struct {
	sizes map[int]int // how many of the arguments are lengths
	forms string
}{
	"param":            {map[int]int{0: 0, 2: 0}, "param() or param(min, max), where a bound may be inf or -inf"},
	"params":           {map[int]int{1: 1, 3: 1, 2: 2, 4: 2}, "params(n) or params(n, min, max), or with rows, columns in the place of n"},
	"simplex":          {map[int]int{1: 1, 2: 2}, "simplex(n), or simplex(rows, n) for one in each row"},
	"ordered":          {map[int]int{1: 1}, "ordered(n)"},
	"positive_ordered": {map[int]int{1: 1}, "positive_ordered(n)"},
	"cholesky_corr":    {map[int]int{1: 1}, "cholesky_corr(n)"},
}

func (in *interpreter) misplacedDeclaration(kind string, e *ast.CallExpr) Value {
	in.needModel(e, kind)
	fail(e, "a parameter needs a name of its own: write name := %s(…) on a line before, and use the name here", kind)
	return nil
}

// parameter returns the parameter that e declares, if it declares one.
func (in *interpreter) parameter(name *ast.Ident, e ast.Expr) (Value, bool) {
	call, _ := e.(*ast.CallExpr)
	if call == nil {
		return nil, false
	}
	kind, _ := call.Fun.(*ast.Ident)
	if kind == nil || declarations[kind.Name].forms == "" || in.isOwnFunction(kind.Name) {
		return nil, false
	}
	in.needTopLevel(call, "a parameter's declaration")
	if in.block.variables[name.Name] != nil {
		fail(name, "%s is declared already: give this parameter another name", name.Name)
	}
	r := in.model
	r.reserve(name)
	sizes, bounds := in.sizesAndBounds(kind.Name, call)
	d := declaration{name: name, from: len(r.Coordinates)}
	var v Value
	switch kind.Name {
	case "param", "params":
		v = in.bounded(call, name.Name, sizes, bounds)
	case "simplex":
		v = in.simplexes(call, name.Name, sizes)
	case "cholesky_corr":
		v = in.choleskyCorr(call, name.Name, sizes[0])
	default:
		v = in.ordered(call, name.Name, sizes[0], kind.Name == "positive_ordered")
	}
	d.to = len(r.Coordinates)
	r.declared = append(r.declared, d)
	r.Declared = append(r.Declared, in.named(call, name.Name, v, kind.Name == "cholesky_corr"))
	return v, true
}

func (in *interpreter) isOwnFunction(name string) bool {
	v, _ := in.find(name)
	if v == nil {
		return false
	}
	_, ok := v.value.(*function)
	return ok
}

// reserve claims a name among those that are reported.
func (r *reading) reserve(name *ast.Ident) {
	if listed := r.Values[name.Name]; name.Name == "_" || r.names[name.Name] || listed != nil && !isData(listed) {
		fail(name, "%s cannot be reported under that name, which is taken: use another", name.Name)
	}
	r.names[name.Name] = true
}

func (in *interpreter) sizesAndBounds(kind string, e *ast.CallExpr) (sizes []int, bounds [2]Value) {
	form := declarations[kind]
	lengths, ok := form.sizes[len(e.Args)]
	if !ok {
		fail(e, "write %s", form.forms)
	}
	total := 1
	for _, arg := range e.Args[:lengths] {
		n := in.whole(arg, in.evaluate(arg))
		if n < 1 {
			fail(arg, "a parameter cannot have a length of %d: write %s", n, form.forms)
		}
		if total *= n; total > 2*MaxCoordinates || kind == "cholesky_corr" && n*(n-1)/2 > MaxCoordinates {
			failOnCoordinates(e)
		}
		sizes = append(sizes, n)
	}
	bounds = [2]Value{in.g.Const(math.Inf(-1)), in.g.Const(math.Inf(1))}
	for k, arg := range e.Args[lengths:] {
		bounds[k] = in.evaluate(arg)
	}
	return sizes, bounds
}

func failOnCoordinates(at ast.Node) {
	fail(at, "this takes the parameters past their limit of %d coordinates", MaxCoordinates)
}

func (in *interpreter) newCoordinate(at ast.Node, name string, least, most float64) expr.Node {
	r := in.model
	if len(r.Coordinates) >= MaxCoordinates {
		failOnCoordinates(at)
	}
	r.Coordinates = append(r.Coordinates, Coordinate{name, least, most})
	return in.g.Input(len(r.Coordinates) - 1)
}

// hidden returns a coordinate that is not the value as named.
func (in *interpreter) hidden(at ast.Node, name string, least, most float64) expr.Node {
	if in.model.CostOnly {
		fail(at, "%s is not a coordinate of its own, so Compile cannot report it: use NewModel", name)
	}
	return in.newCoordinate(at, name, least, most)
}

func (r *reading) stretch(logFactor expr.Node) { r.LogJacobian = r.LogJacobian.Add(logFactor) }

func elementName(name string, indices ...int) string {
	for _, i := range indices {
		name += fmt.Sprintf("[%d]", i)
	}
	return name
}

// bounded returns a scalar, a vector or a matrix, whose bounds may be any of those.
func (in *interpreter) bounded(at ast.Node, name string, sizes []int, bounds [2]Value) Value {
	var shape Value = in.g.Const(0)
	switch len(sizes) {
	case 1:
		shape = in.filled(sizes[0], 0)
	case 2:
		shape = byColumns(sizes[0], sizes[1], func(int) *vector { return in.filled(sizes[0], 0) })
	}
	var ends [2][]expr.Node
	for k, bound := range bounds {
		if ends[k] = in.flatten(at, in.broadcast(at, bound, shape)); len(ends[k]) != size(shape) {
			fail(at, "the bounds of one number cannot be %s: use params", describe(bound))
		}
	}
	// The coordinates go by rows, and the matrix is kept by columns.
	items, rows := make([]expr.Node, size(shape)), 1
	if len(sizes) > 0 {
		rows = sizes[0]
	}
	for i := range rows {
		for j := range len(items) / rows {
			k := j*rows + i
			items[k] = in.interval(at, elementName(name, []int{i, j}[:len(sizes)]...), ends[0][k], ends[1][k])
		}
	}
	v, _ := in.unflatten(shape, items)
	return v
}

// interval returns one number between two bounds, which may depend on parameters.
func (in *interpreter) interval(at ast.Node, name string, lower, upper expr.Node) expr.Node {
	least, leastKnown := lower.Value()
	most, mostKnown := upper.Value()
	switch {
	case leastKnown && mostKnown:
		if !(least <= most) || math.IsNaN(most-least) {
			fail(at, "%s has the bounds %g and %g: give the lower first", name, least, most)
		}
		input := in.newCoordinate(at, name, least, most)
		in.model.plain[input] = len(in.model.Coordinates) - 1
		return input
	case mostKnown && math.IsInf(most, 1):
		return lower.Add(in.hidden(at, name, 0, most))
	case leastKnown && math.IsInf(least, -1):
		return upper.Add(in.hidden(at, name, least, 0))
	}
	width := upper.Sub(lower)
	in.model.stretch(width.Max(in.g.Const(0)).Log())
	return lower.Add(width.Mul(in.hidden(at, name, 0, 1)))
}

// ordered returns a vector that rises. Its coordinates are the first value and
// the gaps, so the Jacobian is 1.
func (in *interpreter) ordered(at ast.Node, name string, n int, positive bool) Value {
	items, last := make([]expr.Node, n), in.g.Const(0)
	for i := range items {
		least, label := 0.0, elementName(name, i)
		if i > 0 {
			label += " - " + elementName(name, i-1)
		} else if !positive {
			least = math.Inf(-1)
		}
		last = last.Add(in.hidden(at, label, least, math.Inf(1)))
		items[i] = last
	}
	return listed(in.g, items)
}

func (in *interpreter) simplexes(at ast.Node, name string, sizes []int) Value {
	if len(sizes) == 1 {
		return in.byElement(at, elementary["exp"].apply, listed(in.g, in.logSimplex(at, name, sizes[0])))
	}
	logs := byColumns(sizes[0], sizes[1], func(int) *vector { return listed(in.g, make([]expr.Node, sizes[0])) })
	for i := range sizes[0] {
		for j, item := range in.logSimplex(at, elementName(name, i), sizes[1]) {
			logs.columns[j].items[i] = item
		}
	}
	return in.byElement(at, elementary["exp"].apply, logs)
}

// logSimplex returns the logs of n shares. Each breaks a logistic share off what
// is left of a stick, and 0 gives equal shares. The Jacobian is their product.
func (in *interpreter) logSimplex(at ast.Node, name string, n int) []expr.Node {
	logs, rest := make([]expr.Node, n), in.g.Const(0)
	for k := range logs {
		logs[k] = rest
		if k < n-1 {
			logit := in.hidden(at, elementName(name, k), math.Inf(-1), math.Inf(1)).Shift(-math.Log(float64(n - 1 - k)))
			logs[k], rest = rest.Sub(logit.Neg().Softplus()), rest.Sub(logit.Softplus())
		}
		in.model.stretch(logs[k])
	}
	return logs
}

// choleskyCorr returns the Cholesky factor of a correlation matrix, from its
// canonical partial correlations z = tanh u (Lewandowski, Kurowicka and Joe, 2009).
// The density is that of the elements below the diagonal.
func (in *interpreter) choleskyCorr(at ast.Node, name string, n int) Value {
	l := byColumns(n, n, func(int) *vector { return listed(in.g, in.items(at, in.filled(n, 0))) })
	for i := range n {
		logRest := in.g.Const(0) // of the row's length
		for j := range i {
			u := in.hidden(at, elementName(name, i, j), math.Inf(-1), math.Inf(1))
			l.columns[j].items[i] = u.Tanh().Mul(logRest.Exp())
			logSech := u.Add(u.Scale(-2).Softplus()).Neg().Shift(math.Ln2)
			in.model.stretch(logSech.Scale(2).Add(logRest))
			logRest = logRest.Add(logSech)
		}
		l.columns[i].items[i] = logRest.Exp()
	}
	return l
}
