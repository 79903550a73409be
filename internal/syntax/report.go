package syntax

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// maxKept bounds the values that keep reports.
const maxKept = 1_000_000

func (in *interpreter) misplacedKeep(_ string, e *ast.CallExpr) Value {
	fail(e, "keep gives no value: put it on a line of its own")
	return nil
}

// keep has variables reported as they stand now.
func (in *interpreter) keep(e *ast.CallExpr) {
	in.needTopLevel(e, "keep")
	checkCount(e, "keep", 1, maxSource)
	r := in.model
	for _, arg := range e.Args {
		name, ok := arg.(*ast.Ident)
		if !ok {
			fail(arg, "keep reports a variable under its name: write name := … on the line before, and keep(name)")
		}
		v := in.evaluate(name)
		if _, ok := v.(*function); ok {
			fail(arg, "%s is a function, and cannot be kept", name.Name)
		}
		if found, local := in.find(name.Name); found != nil && (found.fixed || !local && !isData(v)) {
			continue // parameters are reported anyway
		}
		r.reserve(name)
		if r.kept += size(v); r.kept > maxKept {
			fail(arg, "this takes what is kept past its limit of %d values", maxKept)
		}
		if !r.CostOnly {
			r.Kept = append(r.Kept, in.named(arg, name.Name, v, false))
		}
	}
}

// named lists a value's elements, and a matrix's by rows.
func (in *interpreter) named(at ast.Node, name string, v Value, skipConstants bool) (n Named) {
	switch v := v.(type) {
	case *vector:
		for i := range v.n {
			n.Names = append(n.Names, elementName(name, i))
		}
		n.Pieces = pieces(v)
	case *matrix:
		in.spend(at, size(v))
		for i := range v.rows {
			for j, c := range v.columns {
				if item := c.item(i); !skipConstants || !item.IsData() {
					n.Names, n.Pieces = append(n.Names, elementName(name, i, j)), append(n.Pieces, expr.Piece{Node: item, Len: 1})
				}
			}
		}
	default:
		n = Named{[]string{name}, pieces(v)}
	}
	return n
}

// observation is what one call of observe marked.
type observation struct {
	pointwise, outcomes, replicates []expr.Piece
	marked                          []expr.Piece // the value as it was given
	ofData                          bool         // it is a density of data, so the last two are known
	total                           int          // terms, with those of the earlier calls
}

// observe marks terms of the log likelihood, and returns them.
func (in *interpreter) observe(_ string, e *ast.CallExpr) Value {
	in.needModel(e, "observe")
	r, v := in.model, in.evaluate(e.Args[0])
	if _, ok := v.(*function); ok || r.CostOnly {
		return v
	}
	in.needRowByRow(e, in.broadcast(e, v, v))
	o, counts := observation{marked: pieces(v)}, in.counted(e, v)
	if last := r.lastDensity; last.call == ast.Unparen(e.Args[0]) && isData(last.args[0]) {
		y := in.broadcast(e, last.args[0], v)
		counts = in.byElement(e, func(x []node) node { return and(x[0], x[1].Equal(x[1])) }, counts, y)
		o.ofData, o.outcomes = true, in.piecesWhere(e, y, counts)
		o.replicates = in.piecesWhere(e, in.draw(e, last.distribution, v, last.args[1:]), counts)
	}
	o.pointwise = in.piecesWhere(e, v, counts)
	o.total = expr.TotalLen(o.pointwise)
	if last := len(r.observations) - 1; last >= 0 {
		o.total += r.observations[last].total
	}
	if o.total > maxLength {
		fail(e, "this takes what is observed past its limit of %d terms", maxLength)
	}
	r.observations = append(r.observations, o)
	return v
}

// counted returns data in the shape of v, which are 0 where v goes unused.
func (in *interpreter) counted(at ast.Node, v Value) Value {
	reached := in.active
	for _, r := range in.returns {
		if r.cond.IsData() {
			reached = and(reached, r.cond.Not())
		}
	}
	counts, known := in.broadcast(at, reached, v), reached.IsData() && !in.inODE
	for _, b := range in.branches {
		known = known && isData(b.cond) && sameShape(b.cond, v)
		if known {
			counts = in.byElement(at, func(x []node) node {
				if b.taken {
					return and(x[0], x[1])
				}
				return and(x[0], x[1].Not())
			}, counts, b.cond)
		}
	}
	if !known {
		fail(at, "observe cannot be under a condition on a parameter or of another shape, or in a differential equation: choose the value first, and observe it afterwards")
	}
	return counts
}

// needRowByRow gives up on the open loop unless the values can be found for each
// of its rows without running it.
func (in *interpreter) needRowByRow(at ast.Node, values ...Value) {
	if in.rolled == nil {
		return
	}
	for _, v := range values {
		if slices.ContainsFunc(pieces(v), func(p expr.Piece) bool { return p.Len > 1 || p.Node.IsStateful() }) {
			mustUnroll(at, "it gives a long vector, or a value that it carries, to a function that takes all rows at once")
		}
	}
}

// piecesWhere returns the elements of v, in every row of the open loop, for which
// the data in counts are not 0.
func (in *interpreter) piecesWhere(at ast.Node, v, counts Value) (list []expr.Piece) {
	conditions := pieces(counts)
	for k, p := range pieces(in.broadcast(at, v, counts)) {
		rows := in.g.Rows(p.Len)
		if in.rolled != nil {
			rows = in.rolled.row
		}
		in.spend(at, rows.Len()/elementsInStep)
		holds, _ := rows.Values(conditions[k].Node)
		var index []int
		for i, h := range holds {
			if h != 0 {
				index = append(index, i)
			}
		}
		if len(index) > 0 {
			list = append(list, expr.Piece{Node: rows.Pick(p.Node, in.g.Rows(len(index)), index), Len: len(index)})
		}
	}
	return list
}

// observed and forget let a loop that is read again take back its observations.
func (r *reading) observed() int {
	if r == nil {
		return 0
	}
	return len(r.observations)
}

func (r *reading) forget(from int) {
	if r != nil {
		r.observations = r.observations[:from]
	}
}

// hasStrayTail reports that the cost has a tail which observe has not, though it has
// that tail's parameters. It then truncates or censors what is observed, and no prior.
func (r *reading) hasStrayTail() bool {
	if len(r.tails) == 0 || len(r.observations) == 0 {
		return false
	}
	var marked []node
	for _, o := range r.observations {
		for _, p := range o.marked {
			marked = append(marked, p.Node)
		}
	}
	observed, used := r.Cost.Graph().Parts(marked...), r.Cost.Graph().Parts(r.Cost)
	return slices.ContainsFunc(r.tails, func(t tailCall) bool {
		learned := slices.DeleteFunc(slices.Clone(t.parameters), node.IsData)
		return used(t.value) && !observed(t.value) && len(learned) > 0 && !slices.ContainsFunc(learned, func(p node) bool { return !observed(p) })
	})
}

// noteStrayTerm sees a term with parameters that is added to each observed row, as in
// observe(…) - log(1-exp(-m)). Another density there is a row's own prior or outcome.
func (in *interpreter) noteStrayTerm(e *ast.BinaryExpr, x, y Value) {
	beside := func(marked ast.Expr, rows Value, other ast.Expr, term Value) bool {
		return isCallOf(ast.Unparen(marked), "observe") && size(rows) > 1 && !isData(term) && !callsDensity(other)
	}
	if in.model != nil && (e.Op == token.ADD || e.Op == token.SUB) && (beside(e.X, x, e.Y, y) || beside(e.Y, y, e.X, x)) {
		in.model.Stray = true
	}
}

func callsDensity(e ast.Expr) (found bool) {
	ast.Inspect(e, func(n ast.Node) bool {
		if name, ok := n.(*ast.Ident); ok {
			found = found || name.Name == "observe" || strings.HasSuffix(name.Name, "_lpdf") || strings.HasSuffix(name.Name, "_lpmf")
		}
		return !found
	})
	return found
}

func (r *reading) listObservations() {
	r.Stray = r.Stray || r.hasStrayTail()
	allOfData := !slices.ContainsFunc(r.observations, func(o observation) bool { return !o.ofData })
	for _, o := range r.observations {
		r.Pointwise = append(r.Pointwise, o.pointwise...)
		if allOfData {
			r.Outcomes, r.Replicates = append(r.Outcomes, o.outcomes...), append(r.Replicates, o.replicates...)
		}
	}
}
