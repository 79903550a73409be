package syntax

import (
	"go/ast"
	"go/token"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// statements runs a list, and reports whether it always ends in a return.
func (in *interpreter) statements(list []ast.Stmt) (returned bool) {
	for k, s := range list {
		if isFalse(in.active) {
			break
		}
		if _, ok := s.(*ast.ReturnStmt); ok && k+1 < len(list) {
			fail(list[k+1], "this comes after the return: to go on with a sum, end the line before with its + or -")
		}
		if in.statement(s) {
			return true
		}
	}
	return false
}

func (in *interpreter) statement(s ast.Stmt) (returned bool) {
	in.enter(s)
	defer in.leave()
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
	case *ast.BlockStmt:
		defer in.open()()
		return in.statements(s.List)
	case *ast.AssignStmt:
		in.assignment(s)
	case *ast.IncDecStmt:
		op := token.ADD
		if s.Tok == token.DEC {
			op = token.SUB
		}
		in.assign(s.X, in.binary(s, op, in.evaluate(s.X), in.g.Const(1)))
	case *ast.DeclStmt:
		in.declaration(s.Decl.(*ast.GenDecl))
	case *ast.IfStmt:
		return in.branch(s)
	case *ast.ForStmt:
		return in.countedLoop(s)
	case *ast.RangeStmt:
		return in.rangeLoop(s)
	case *ast.BranchStmt:
		in.jump(s)
	case *ast.ReturnStmt:
		if len(s.Results) != 1 {
			fail(s, "return takes one value, on the same line")
		}
		if in.loop != nil && in.loop.rolled {
			mustUnroll(s, "it has a return")
		}
		in.returns = append(in.returns, choice{in.active, in.evaluate(s.Results[0])})
		return true
	case *ast.SendStmt:
		fail(&ast.BadExpr{From: s.Arrow}, adviceOnArrow)
	case *ast.ExprStmt:
		if isCallOf(s.X, "keep") {
			in.keep(s.X.(*ast.CallExpr))
			break
		}
		if isCallOf(s.X, "observe") {
			fail(s, "observe only marks its value, which must still go into the cost, as in: return -prior - sum(observe(…))")
		}
		fail(s, "this value is not used: return it, assign it, or end the line before with an operator")
	default:
		fail(s, "a formula has only assignments, if, for and return")
	}
	return false
}

func (in *interpreter) branch(s *ast.IfStmt) (returned bool) {
	defer in.open()()
	if s.Init != nil {
		in.statement(s.Init)
	}
	value := in.evaluate(s.Cond)
	cond, ok := value.(expr.Node)
	if !ok {
		fail(s.Cond, "if needs a scalar, not %s: choose by element with where", describe(value))
	}
	before, after, jumped := in.active, in.g.Const(0), false
	returned = true
	for _, arm := range []struct {
		cond expr.Node
		body ast.Stmt
	}{{cond, s.Body}, {cond.Not(), s.Else}} {
		start := and(before, arm.cond)
		if isFalse(start) {
			continue
		}
		in.active = start
		// What follows a return may run too, since the earlier return wins.
		returned = arm.body != nil && in.statement(arm.body) && returned && in.active == start
		after, jumped = or(after, in.active), jumped || in.active != start
	}
	if in.active = before; jumped {
		in.active = after
	}
	return returned
}

func (in *interpreter) declaration(d *ast.GenDecl) {
	for _, spec := range d.Specs {
		s, ok := spec.(*ast.ValueSpec)
		if !ok {
			fail(spec, "a formula declares no types")
		}
		if len(s.Values) > 0 {
			names := make([]ast.Expr, len(s.Names))
			for k, name := range s.Names {
				names[k] = name
			}
			in.assignment(&ast.AssignStmt{Lhs: names, Tok: token.DEFINE, Rhs: s.Values})
			continue
		}
		if _, scalar := s.Type.(*ast.Ident); !scalar {
			fail(s, "give this a value: a scalar with := 0, or a vector with := zeros(n)")
		}
		for _, name := range s.Names {
			in.declare(name.Name, in.g.Const(0))
		}
	}
}

var assignmentOperators = map[token.Token]token.Token{
	token.ADD_ASSIGN: token.ADD, token.SUB_ASSIGN: token.SUB, token.MUL_ASSIGN: token.MUL, token.QUO_ASSIGN: token.QUO,
}

func (in *interpreter) assignment(s *ast.AssignStmt) {
	if len(s.Lhs) != len(s.Rhs) {
		fail(s, "there are %d names for %d values", len(s.Lhs), len(s.Rhs))
	}
	if name, ok := s.Lhs[0].(*ast.Ident); ok && name.Name == "target" && s.Tok == token.ADD_ASSIGN {
		if v, _ := in.find(name.Name); v == nil {
			fail(s, "there is no target: start with target := 0, and end with return -target, since a formula gives the cost")
		}
	}
	values, declared := make([]Value, len(s.Rhs)), make([]bool, len(s.Rhs))
	for k, e := range s.Rhs {
		if name, ok := s.Lhs[k].(*ast.Ident); ok && s.Tok == token.DEFINE {
			if values[k], declared[k] = in.parameter(name, e); declared[k] {
				continue
			}
		}
		values[k] = in.evaluate(e)
		if op, ok := assignmentOperators[s.Tok]; ok {
			values[k] = in.binary(s, op, in.evaluate(s.Lhs[k]), values[k])
		} else if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
			fail(s, "a formula has no %s", s.Tok)
		}
	}
	for k, target := range s.Lhs {
		name, ok := target.(*ast.Ident)
		if ok && (name.Name == "_" || s.Tok == token.DEFINE && in.block.variables[name.Name] == nil) {
			in.declare(name.Name, values[k]).fixed = declared[k]
		} else {
			in.assign(target, values[k])
		}
	}
}

// target splits the left of an assignment, such as m[i][j], into name and indices.
// A slice stands for its own bounds.
func target(e ast.Expr) (name *ast.Ident, indices []ast.Expr) {
	for {
		switch part := ast.Unparen(e).(type) {
		case *ast.Ident:
			return part, indices
		case *ast.SliceExpr:
			e, indices = part.X, append([]ast.Expr{part}, indices...)
		case *ast.IndexListExpr:
			fail(part, adviceOnTwoIndices)
		case *ast.IndexExpr:
			e, indices = part.X, append([]ast.Expr{part.Index}, indices...)
		default:
			return nil, nil
		}
	}
}

func (in *interpreter) assign(to ast.Expr, value Value) {
	name, indices := target(to)
	if name == nil {
		fail(to, "only a variable or one of its elements can be assigned to")
	}
	v, local := in.find(name.Name)
	switch {
	case v == nil:
		fail(name, "unknown variable %s: declare it with :=", name.Name)
	case !local:
		fail(name, "%s is given from outside, and cannot change: copy it with %[1]s := %[1]s", name.Name)
	case v.fixed:
		fail(name, "%s is a parameter, and cannot change: copy it to a variable with another name", name.Name)
	case v.index:
		fail(name, "%s counts the loop's rows, and cannot change", name.Name)
	case len(indices) > 0:
		in.setElement(name, v, indices, value)
	default:
		v.value, v.owned = in.update(to, v, in.widen(to, v.value, value), value), false
	}
}

// widen repeats a scalar in the shape of the value that replaces it, so that a
// sum of vectors may start from a scalar.
func (in *interpreter) widen(at ast.Node, old, value Value) Value {
	if _, scalar := old.(expr.Node); !scalar || columnsOf(value) == nil {
		return old
	}
	if in.rolled != nil {
		mustUnroll(at, "a scalar becomes "+describe(value))
	}
	return in.broadcast(at, old, value)
}

// broadcast returns v, repeated in the shape of like if it is a scalar.
func (in *interpreter) broadcast(at ast.Node, v, like Value) Value {
	return in.byElement(at, func(x []expr.Node) expr.Node { return x[0] }, v, like)
}

// update returns what a part of v becomes when a value is assigned to it.
func (in *interpreter) update(at ast.Node, v *variable, old, value Value) Value {
	if _, ok := old.(*function); ok {
		fail(at, "a function cannot be assigned to")
	}
	if !sameShape(old, value) {
		fail(at, "this is %s, and cannot become %s: use sum to add up a vector, or := for a new variable", describe(old), describe(value))
	}
	if in.active == v.born {
		return value
	}
	return in.choose(at, in.active, value, old)
}

func (in *interpreter) setElement(name *ast.Ident, v *variable, indices []ast.Expr, value Value) {
	if in.rolled.fills(v) {
		in.fill(name, v, indices, value)
		return
	}
	if !v.owned {
		v.value = shallowCopy(v.value)
		in.spend(name, size(v.value)/elementsInStep)
	}
	// The indices may read the variable, but they keep no part of it.
	defer func() { v.owned = true }()
	set := func(c *vector, i int, value Value) {
		in.items(name, c)[i], c.each = in.update(name, v, c.item(i), value).(expr.Node), expr.Node{}
	}
	switch whole := v.value.(type) {
	case *vector:
		if slice, ok := indices[0].(*ast.SliceExpr); ok && len(indices) == 1 {
			places := in.between(slice, in.sliceBounds(slice, whole.n), whole.n)
			values := in.flatten(name, in.broadcast(slice, value, in.filled(len(places), 0)))
			for k, i := range places {
				set(whole, i, values[k])
			}
			return
		}
		if len(indices) == 1 {
			set(whole, in.fixedIndex(indices[0], whole.n), value)
			return
		}
	case *matrix:
		i := in.fixedIndex(indices[0], whole.rows)
		if len(indices) == 2 {
			set(whole.columns[in.fixedIndex(indices[1], len(whole.columns))], i, value)
			return
		}
		if row, ok := value.(*vector); ok && len(indices) == 1 && row.n == len(whole.columns) {
			in.spend(name, row.n)
			for j, c := range whole.columns {
				set(c, i, row.item(j))
			}
			return
		}
	}
	fail(name, "%s is %s: with %d indices it cannot take %s", name.Name, describe(v.value), len(indices), describe(value))
}
