package syntax

import (
	"fmt"
	"go/ast"
	"go/token"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
)

const (
	// shortLoop is the greatest number of rows that are always written out.
	shortLoop = 8
	// maxCarried bounds the elements of one variable that a loop carries.
	maxCarried = 100
)

// loop is a for statement whose rows are numbered first, first + step, and so on.
type loop struct {
	at                 ast.Stmt
	body               *ast.BlockStmt
	first, step, count int
	bind               func(index expr.Node) // declares the loop's variables

	index  expr.Node // of the present row
	rolled bool
	alive  expr.Node // not 0 where no break has happened
}

// rolling is the state of a loop that stays a loop.
type rolling struct {
	row    expr.Row
	filled map[*variable]*filling
}

// filling is a long vector that a loop sets one element at a time.
type filling struct {
	index, value expr.Node // of the element that each row sets, once it has
}

func mustUnroll(at ast.Node, why string) {
	panic(mistake{pos: at.Pos(), cause: why, unroll: true})
}

func (in *interpreter) rangeLoop(s *ast.RangeStmt) bool {
	key, _ := s.Key.(*ast.Ident)
	element, _ := s.Value.(*ast.Ident)
	if s.Key != nil && (s.Tok != token.DEFINE || key == nil || s.Value != nil && element == nil) {
		fail(s, "write the loop as: for i := range v")
	}
	over, l := in.evaluate(s.X), &loop{at: s, body: s.Body, step: 1}
	if _, scalar := over.(expr.Node); scalar && element == nil {
		l.count = max(in.whole(s.X, over), 0)
	} else {
		l.count = length(s.X, over)
	}
	l.bind = func(index expr.Node) {
		if key != nil {
			in.declare(key.Name, index).index = true
		}
		if element != nil {
			in.declare(element.Name, in.index(s.X, over, index))
		}
	}
	return in.repeat(l)
}

func (in *interpreter) countedLoop(s *ast.ForStmt) bool {
	const form = "write the loop as: for i := 0; i < n; i++"
	start, _ := s.Init.(*ast.AssignStmt)
	test, _ := s.Cond.(*ast.BinaryExpr)
	if start == nil || test == nil || s.Post == nil || start.Tok != token.DEFINE || len(start.Lhs) != 1 || len(start.Rhs) != 1 {
		fail(s, form)
	}
	name, _ := start.Lhs[0].(*ast.Ident)
	isCounter := func(e ast.Expr) bool {
		other, ok := e.(*ast.Ident)
		return ok && name != nil && other.Name == name.Name
	}
	l := &loop{at: s, body: s.Body, first: in.whole(start.Rhs[0], in.evaluate(start.Rhs[0]))}
	header := []ast.Expr{test.Y}
	switch post := s.Post.(type) {
	case *ast.IncDecStmt:
		if isCounter(post.X) {
			l.step = map[token.Token]int{token.INC: 1, token.DEC: -1}[post.Tok]
		}
	case *ast.AssignStmt:
		if isCounter(post.Lhs[0]) {
			l.step = map[token.Token]int{token.ADD_ASSIGN: 1, token.SUB_ASSIGN: -1}[post.Tok] * in.whole(post, in.evaluate(post.Rhs[0]))
			header = append(header, post.Rhs[0])
		}
	}
	direction := map[token.Token]int{token.LSS: 1, token.LEQ: 1, token.GTR: -1, token.GEQ: -1}[test.Op]
	if !isCounter(test.X) || direction*l.step <= 0 {
		fail(s, form)
	}
	changing := append(assignedNames(s.Body), name.Name)
	for _, e := range header {
		ast.Inspect(e, func(n ast.Node) bool {
			if used, ok := n.(*ast.Ident); ok && slices.Contains(changing, used.Name) {
				fail(used, "the loop changes %s, so its bound or step may not use it", used.Name)
			}
			return !isCallOf(n, "len") // lengths never change
		})
	}
	strides := (in.constant(test.Y, in.evaluate(test.Y)) - float64(l.first)) / float64(l.step)
	rows := math.Ceil(strides)
	if test.Op == token.LEQ || test.Op == token.GEQ {
		rows = math.Floor(strides) + 1
	}
	l.count = in.whole(test.Y, in.g.Const(max(rows, 0)))
	l.bind = func(index expr.Node) { in.declare(name.Name, index).index = true }
	return in.repeat(l)
}

func isCallOf(n ast.Node, function string) bool {
	if call, ok := n.(*ast.CallExpr); ok {
		name, ok := call.Fun.(*ast.Ident)
		return ok && name.Name == function
	}
	return false
}

// assignedNames lists the variables that a body may change.
func assignedNames(body *ast.BlockStmt) (names []string) {
	ast.Inspect(body, func(n ast.Node) bool {
		var targets []ast.Expr
		if s, ok := n.(*ast.AssignStmt); ok && s.Tok != token.DEFINE {
			targets = s.Lhs
		} else if s, ok := n.(*ast.IncDecStmt); ok {
			targets = []ast.Expr{s.X}
		}
		for _, e := range targets {
			if name, _ := target(e); name != nil && !slices.Contains(names, name.Name) {
				names = append(names, name.Name)
			}
		}
		return true
	})
	return names
}

// repeat runs a loop: as a loop of the graph if it can, and else row by row.
func (in *interpreter) repeat(l *loop) (returned bool) {
	outer, before := in.loop, in.active
	defer func() { in.loop, in.active = outer, before }()
	in.loop, l.alive = l, before
	var why string
	in.rolled.yieldTo(l.at, l.count)
	if l.count > shortLoop && in.rolled == nil {
		if why = in.roll(l); why == "" {
			return false
		}
	}
	nodes, steps := in.g.Len(), in.steps
	for i := 0; i < l.count && !isFalse(l.alive); i++ {
		if in.row(l, in.g.Const(float64(l.first+i*l.step))) && in.active == before {
			return true
		}
		// A few rows show whether all of them would be too many.
		const sample = 1000
		if share := float64(l.count) / sample; i == sample && why != "" &&
			(share*float64(in.g.Len()-nodes) > expr.MaxNodes || share*float64(in.steps-steps) > maxSteps) {
			fail(l.at, "this loop must be written out, since %s, and its %d rows are too many for that: carry the last values in scalars instead", why, l.count)
		}
	}
	return false
}

func (in *interpreter) row(l *loop, index expr.Node) (returned bool) {
	defer in.open()()
	in.active, l.index = l.alive, index
	l.bind(index)
	return in.statement(l.body)
}

func (in *interpreter) jump(s *ast.BranchStmt) {
	if in.loop == nil || s.Label != nil || s.Tok != token.BREAK && s.Tok != token.CONTINUE {
		fail(s, "a formula has only a plain break or continue, inside a loop")
	}
	if s.Tok == token.BREAK {
		if in.loop.rolled {
			mustUnroll(s, "it has a break")
		}
		in.loop.alive = and(in.loop.alive, in.active.Not())
	}
	in.active = in.g.Const(0)
}

// roll runs the body once for all rows. If it cannot, it changes nothing and
// says why.
func (in *interpreter) roll(l *loop) (why string) {
	var (
		carried []*variable
		init    []expr.Node
	)
	saved, r := map[*variable]Value{}, &rolling{filled: map[*variable]*filling{}}
	var long []*variable
	for _, name := range assignedNames(l.body) {
		v, local := in.find(name)
		if !local {
			continue
		}
		if m, ok := v.value.(*matrix); ok && size(m) > maxCarried {
			return "it sets the elements of a large matrix"
		}
		saved[v], v.owned = v.value, false
		if size(v.value) > maxCarried {
			r.filled[v], long = &filling{}, append(long, v)
		} else {
			carried, init = append(carried, v), append(init, in.flatten(l.at, v.value)...)
		}
	}
	depth, observed := in.depth, in.model.observed()
	in.rolled, l.rolled = r, true
	defer func() {
		in.rolled, l.rolled = nil, false
		if p := recover(); p != nil {
			m, ok := p.(mistake)
			if !ok || !m.unroll {
				panic(p)
			}
			for v, value := range saved {
				v.value, v.owned = value, false
			}
			in.depth, why = depth, m.cause
			in.model.forget(observed)
		}
	}()
	restore := func(state []expr.Node) {
		for _, v := range carried {
			v.value, state = in.unflatten(saved[v], state)
			v.owned = false
		}
	}
	final := in.g.Loop(l.count, init, func(row expr.Row, state []expr.Node) (next []expr.Node) {
		r.row = row
		restore(state)
		numbers := make([]float64, l.count)
		for i := range numbers {
			numbers[i] = float64(l.first + i*l.step)
		}
		in.row(l, row.Data(numbers))
		for _, v := range carried {
			next = append(next, in.flatten(l.at, v.value)...)
		}
		return next
	})
	for _, v := range long {
		if v.value != saved[v] {
			mustUnroll(l.at, fmt.Sprintf("it carries more than %d values in one variable", maxCarried))
		}
		in.finishFilling(l.at, v)
	}
	restore(final)
	return ""
}

// size returns the number of scalars in a value.
func size(v Value) int {
	if _, ok := v.(expr.Node); ok {
		return 1
	}
	total := 0
	for _, c := range columnsOf(v) {
		total += c.n
	}
	return total
}

func (in *interpreter) flatten(at ast.Node, v Value) (nodes []expr.Node) {
	if n, ok := v.(expr.Node); ok {
		return []expr.Node{n}
	}
	for _, c := range columnsOf(v) {
		nodes = append(nodes, in.items(at, c)...)
	}
	return nodes
}

// unflatten returns a value of like's shape made of the first nodes, and the rest.
func (in *interpreter) unflatten(like Value, nodes []expr.Node) (Value, []expr.Node) {
	if _, ok := like.(expr.Node); ok {
		return nodes[0], nodes[1:]
	}
	v := shallowCopy(like)
	for _, c := range columnsOf(v) {
		*c, nodes = *listed(in.g, nodes[:c.n]), nodes[c.n:]
	}
	return v, nodes
}

// changes reports whether v differs from one of the loop's rows to the next.
func (r *rolling) changes(v *vector) bool { return r != nil && r.row.Varies(v.whole()) }

// yieldTo gives up on a short loop that holds a far longer loop or sum. Only one
// of the two can stay a loop, and the other is written out.
func (r *rolling) yieldTo(at ast.Node, rows int) {
	const mostRows, farLonger = 100, 10
	if r != nil && r.row.Len() <= mostRows && rows > farLonger*r.row.Len() {
		mustUnroll(at, "it holds a longer loop or sum")
	}
}

const crossesRows = "it reads elements of a vector that its other rows set"

func (r *rolling) fills(v *variable) bool { return r != nil && r.filled[v] != nil }

// mayRead gives up on a loop that reads the whole of a vector that it is filling.
func (r *rolling) mayRead(at ast.Node, v *variable) {
	if r.fills(v) {
		mustUnroll(at, crossesRows)
	}
}

// filledElement returns the element of v that the present row may set. Each row
// must keep to one element of its own, so that the rows are independent.
func (in *interpreter) filledElement(at ast.Expr, v *variable) *filling {
	f := in.rolled.filled[v]
	whole, isVector := v.value.(*vector)
	index, isScalar := in.evaluate(at).(expr.Node)
	if !isVector || !isScalar || f.index != (expr.Node{}) && f.index != index {
		mustUnroll(at, crossesRows)
	}
	if f.index == (expr.Node{}) {
		values, _ := in.rolled.row.Values(index)
		seen := make([]bool, whole.n)
		for _, i := range values {
			if !isIndex(i, whole.n) || seen[int(i)] {
				mustUnroll(at, "its rows do not each set an element of their own")
			}
			seen[int(i)] = true
		}
		f.index, f.value = index, in.index(at, whole, index).(expr.Node)
	}
	return f
}

func (in *interpreter) fill(name *ast.Ident, v *variable, indices []ast.Expr, value Value) {
	if _, slice := indices[0].(*ast.SliceExpr); slice || len(indices) != 1 {
		mustUnroll(name, "it sets several elements in one row")
	}
	f := in.filledElement(indices[0], v)
	if f.value = in.update(name, v, f.value, value).(expr.Node); f.value.IsStateful() {
		mustUnroll(name, "it keeps each step of a recursion in a vector")
	}
}

// finishFilling turns what the rows set into one expression for the whole vector.
func (in *interpreter) finishFilling(at ast.Node, v *variable) {
	f, row := in.rolled.filled[v], in.rolled.row
	if f.index == (expr.Node{}) {
		return
	}
	old := v.value.(*vector)
	in.spend(at, old.n/elementsInStep)
	places, _ := row.Values(f.index)
	setBy, isSet := make([]int, old.n), make([]float64, old.n)
	for i, place := range places {
		setBy[int(place)], isSet[int(place)] = i, 1
	}
	each := expr.Where(old.rows().Data(isSet), row.Pick(f.value, old.rows(), setBy), old.whole())
	v.value = &vector{g: in.g, n: old.n, each: each}
}
