package syntax

import (
	"fmt"
	"go/ast"
	"go/types"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/density"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// suspect is data that a distribution cannot take. That is a mistake only if it
// reaches the cost: a formula may leave the row out, or mix in another
// distribution. So until the cost is known, a mark stands for the row's density.
type suspect struct {
	mark expr.Node
	at   ast.Node
	// explain describes the fault in a row, or the first if that row has none.
	explain func(row int) string
}

// dataCheck checks the arguments of one call, as byElement takes their elements.
type dataCheck struct {
	*interpreter
	call         *ast.CallExpr
	name         string
	distribution *density.Distribution
	args         []Value
	turn         int
}

func (in *interpreter) newDataCheck(e *ast.CallExpr, name string, d *density.Distribution, args []Value) *dataCheck {
	return &dataCheck{interpreter: in, call: e, name: name, distribution: d, args: args, turn: -1}
}

// mark returns the result, with a mark where an argument from the given one on
// is data outside its domain.
func (c *dataCheck) mark(x []node, from int, result node) node {
	c.turn++
	for k := from; k < len(x) && c.model != nil; k++ {
		if !x[k].IsData() {
			continue
		}
		argument := c.distribution.Arguments[k]
		result = c.markWhere(argument.Domain.OutsideByData(x[k], x), k, x[k], argument.Domain.Text, result)
		if k == 0 {
			result = c.markWhere(c.distribution.AtEdge(x), k, x[k], "strictly inside the support", result)
		}
	}
	return result
}

func (c *dataCheck) markWhere(bad node, k int, value node, rule string, result node) node {
	if isFalse(bad) {
		return result
	}
	rows, ok := c.g.RowsOf(bad, value)
	if !ok {
		return result
	}
	isBad, _ := rows.Values(bad)
	first := slices.IndexFunc(isBad, func(v float64) bool { return v != 0 })
	if first < 0 {
		return result
	}
	values, _ := rows.Values(value)
	at, function := c.call.Args[k], c.name
	if c.inLibrary != nil {
		at, function = c.inLibrary.Args[0], types.ExprString(c.inLibrary.Fun)
	}
	name, need := c.namer(at, c.args[k], rows), fmt.Sprintf("the %s of %s must be %s", c.distribution.Arguments[k].Name, function, rule)
	s := suspect{c.g.Variable(), at, func(row int) string {
		if row < 0 || row >= len(isBad) || isBad[row] == 0 {
			row = first
		}
		if math.IsNaN(values[row]) {
			return name(row) + isMissing
		}
		return fmt.Sprintf("%s is %g, and %s: correct the data, or leave that row out", name(row), values[row], need)
	}}
	c.model.suspects = append(c.model.suspects, s)
	return expr.Where(bad, s.mark, result)
}

const isMissing = " is missing, so the cost is never a number: leave that row out, as in where(isnan(y), 0, …)"

// namer returns the function that names an argument's element in one of the rows.
func (c *dataCheck) namer(arg ast.Expr, v Value, rows expr.Row) func(row int) string {
	text, turn, l := types.ExprString(arg), c.turn, c.loop
	if _, plain := arg.(*ast.Ident); !plain && columnsOf(v) != nil {
		text = "(" + text + ")"
	}
	var counter node
	if l != nil {
		counter = l.index
	}
	return func(row int) string {
		columns := columnsOf(v)
		if len(columns) == 0 {
			if l == nil {
				return text
			}
			if i, ok := rows.At(counter, row).Value(); ok {
				return fmt.Sprintf("%s, in the loop's row %g,", text, i)
			}
			return text
		}
		j := turn
		if n := columns[0].n; n <= shortVector {
			row, j = turn%n, turn/n
		}
		if _, ok := v.(*matrix); ok {
			return elementName(text, row, j)
		}
		return elementName(text, row)
	}
}

// checkData refuses a cost that the data make impossible at every point. Otherwise
// it turns the marks into what they stand for.
func (r *reading) checkData(body *ast.BlockStmt) {
	g, with := r.Cost.Graph(), map[expr.Node]expr.Node{}
	var marks []expr.Node
	for _, s := range r.suspects {
		marks, with[s.mark] = append(marks, s.mark), g.Const(math.Inf(-1))
	}
	gaps := r.dataWithGaps(body)
	if len(marks) == 0 && len(gaps) == 0 {
		return
	}
	if fault, found := g.FindFault(r.Cost, marks); found {
		if k := slices.Index(marks, fault.Mark); k >= 0 {
			fail(r.suspects[k].at, "%s", r.suspects[k].explain(fault.Row))
		}
		blame(gaps, fault.Row)
	}
	places := r.Nodes()
	for k := range r.Effects {
		places = append(places, &r.Effects[k].Location, &r.Effects[k].Scale)
	}
	expr.Rewrite(places, func(nodes []expr.Node) []expr.Node { return g.Substitute(nodes, with) })
}

// gap is a column of data with missing values, at the first use of its name.
type gap struct {
	name   *ast.Ident
	values []float64
	of     Value
	column int
}

func (r *reading) dataWithGaps(body *ast.BlockStmt) (gaps []gap) {
	g, seen := r.Cost.Graph(), map[string]bool{}
	ast.Inspect(body, func(n ast.Node) bool {
		name, ok := n.(*ast.Ident)
		if !ok || seen[name.Name] || r.Values[name.Name] == nil {
			return true
		}
		seen[name.Name] = true
		v := r.Values[name.Name]
		wholes := pieces(v)
		if columns := columnsOf(v); columns != nil && isData(v) {
			wholes = wholes[:0]
			for _, c := range columns {
				wholes = append(wholes, expr.Piece{Node: c.whole(), Len: c.n})
			}
		}
		for j, p := range wholes {
			if values, _ := g.Rows(p.Len).Values(p.Node); slices.ContainsFunc(values, math.IsNaN) {
				gaps = append(gaps, gap{name, values, v, j})
			}
		}
		return true
	})
	return gaps
}

// blame names the data that are missing in a row, or else the first that are.
func blame(gaps []gap, row int) {
	if len(gaps) == 0 {
		return
	}
	k := slices.IndexFunc(gaps, func(g gap) bool { return 0 <= row && row < len(g.values) && math.IsNaN(g.values[row]) })
	if k < 0 {
		k, row = 0, slices.IndexFunc(gaps[0].values, math.IsNaN)
	}
	indices := []int{row, gaps[k].column}
	switch gaps[k].of.(type) {
	case *vector:
		indices = indices[:1]
	case expr.Node:
		indices = nil
	}
	fail(gaps[k].name, "%s", elementName(gaps[k].name.Name, indices...)+isMissing)
}
