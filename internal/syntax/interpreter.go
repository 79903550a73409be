package syntax

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// interpreter runs a formula on expressions instead of numbers.
//
// Where a condition is not known yet it runs both branches, and an assignment
// becomes a choice between the new value and the old.
type interpreter struct {
	g         *expr.Graph
	outside   Scope
	block     *block
	active    expr.Node // not 0 where the present statement is reached
	branches  []branch  // that the present expression is in
	returns   []choice  // of the present function, in order
	loop      *loop     // the innermost in the present function
	rolled    *rolling  // the loop that stays a loop, if one is open
	model     *reading  // nil unless the formula is a whole model
	builtins  map[string]builtin
	inLibrary *ast.CallExpr // the user's call, while a function of the library runs
	inODE     bool

	depth, steps int
	functions    int // that are running, the formula itself among them
}

// choice is a value that counts where a condition holds.
type choice struct {
	cond  expr.Node
	value Value
}

// block holds the variables that were declared between two braces.
type block struct {
	outer     *block
	variables map[string]*variable
	function  bool // it holds a function's arguments
}

type variable struct {
	value Value
	born  expr.Node // the interpreter's active at the declaration
	owned bool      // nothing else refers to value, so its elements may be set
	index bool      // it counts a loop's rows
	fixed bool      // it is a declared parameter
}

// function is a function literal, with the names that it can see.
type function struct {
	parameters []string
	body       *ast.BlockStmt
	block      *block
}

func newFunction(e *ast.FuncLit, b *block) *function {
	f := &function{body: e.Body, block: b}
	for _, field := range e.Type.Params.List {
		for _, name := range field.Names {
			f.parameters = append(f.parameters, name.Name)
		}
		if name, ok := field.Type.(*ast.Ident); ok && len(field.Names) == 0 {
			f.parameters = append(f.parameters, name.Name) // the types were left out
		}
	}
	return f
}

// mistake is the panic with which the interpreter gives up. Parse recovers it.
type mistake struct {
	pos    token.Pos
	cause  string
	unroll bool // writing the open loop out would cure it
}

func fail(at ast.Node, format string, args ...any) {
	panic(mistake{pos: at.Pos(), cause: fmt.Sprintf(format, args...)})
}

// rephrase, when deferred, moves a mistake to another place and puts words before it.
func rephrase(at ast.Node, words string) {
	if p := recover(); p != nil {
		if m, ok := p.(mistake); ok {
			p = mistake{at.Pos(), words + m.cause, m.unroll}
		}
		panic(p)
	}
}

// spend counts work, and stops when a limit is passed.
func (in *interpreter) spend(at ast.Node, steps int) {
	if in.steps += steps; in.steps > maxSteps {
		fail(at, "the formula takes more than %d steps to read: write it with whole vectors, or with loops that carry a few values", maxSteps)
	}
	if err := in.g.Err(); err != nil {
		fail(at, "%v: write it with whole vectors, or with loops that carry a few values", err)
	}
}

// enter counts one step and one level of nesting. The caller defers leave.
func (in *interpreter) enter(at ast.Node) {
	in.spend(at, 1)
	if in.depth++; in.depth > maxNesting {
		fail(at, "operations are nested more than %d deep: split them among statements", maxNesting)
	}
}

func (in *interpreter) leave() { in.depth-- }

// open starts a block, and returns the function that ends it.
func (in *interpreter) open() func() {
	outer := in.block
	in.block = &block{outer: outer}
	return func() { in.block = outer }
}

func (in *interpreter) declare(name string, v Value) *variable {
	if in.block.variables == nil {
		in.block.variables = map[string]*variable{}
	}
	declared := &variable{value: v, born: in.active}
	if name != "_" {
		in.block.variables[name] = declared
	}
	return declared
}

// find returns a variable, and whether it belongs to the present function.
func (in *interpreter) find(name string) (v *variable, local bool) {
	local = true
	for b := in.block; b != nil; b = b.outer {
		if v, ok := b.variables[name]; ok {
			return v, local
		}
		local = local && !b.function
	}
	return nil, false
}

var constants = map[string]float64{"inf": math.Inf(1), "pi": math.Pi, "true": 1, "false": 0}

// lookUp returns what a name stands for.
func (in *interpreter) lookUp(name *ast.Ident) Value {
	if v, _ := in.find(name.Name); v != nil {
		in.rolled.mayRead(name, v)
		return v.value
	}
	if c, ok := constants[name.Name]; ok {
		return in.g.Const(c)
	}
	if in.outside.Name == nil {
		var known []string
		for b := in.block; b != nil; b = b.outer {
			known = slices.AppendSeq(known, maps.Keys(b.variables))
		}
		fail(name, "unknown name %s: %s", name.Name, adviseOnName(name.Name, known))
	}
	n, err := in.outside.Name(name.Name)
	if err != nil {
		fail(name, "%v", err)
	}
	return n
}

// formula returns the value of the whole source.
func (in *interpreter) formula(body *ast.BlockStmt) expr.Node {
	defer in.open()()
	for name, v := range in.outside.Values {
		in.declare(name, v)
	}
	if len(body.List) == 1 {
		if e, ok := body.List[0].(*ast.ExprStmt); ok {
			body.List[0] = &ast.ReturnStmt{Return: e.Pos(), Results: []ast.Expr{e.X}}
		}
	}
	result := in.run(&function{body: body, block: in.block}, nil)
	last := body.List[len(body.List)-1]
	n, ok := result.(expr.Node)
	if !ok {
		fail(last, "the result is %s, and must be a scalar: add it up with sum", describe(result))
	}
	in.spend(last, 0)
	return n
}

// run returns the result of a function.
func (in *interpreter) run(f *function, args []Value) Value {
	outer := *in
	defer func() {
		in.block, in.returns, in.loop, in.active = outer.block, outer.returns, outer.loop, outer.active
		in.functions--
	}()
	in.functions++
	in.block, in.returns, in.loop = &block{outer: f.block, function: true}, nil, nil
	for k, name := range f.parameters {
		in.declare(name, args[k])
	}
	if !in.statements(f.body.List) {
		panic(mistake{pos: f.body.Rbrace, cause: "a return is missing at the end"})
	}
	result := in.returns[len(in.returns)-1].value
	for _, r := range slices.Backward(in.returns[:len(in.returns)-1]) {
		result = in.choose(f.body.List[len(f.body.List)-1], r.cond, r.value, result)
	}
	return result
}

// and, or and truth take any value but 0 as true.
func and(a, b expr.Node) expr.Node {
	if v, ok := b.Value(); ok && v == 1 {
		return truth(a)
	}
	return expr.Where(a, truth(b), a.Graph().Const(0))
}

func or(a, b expr.Node) expr.Node { return expr.Where(a, a.Graph().Const(1), truth(b)) }

func truth(a expr.Node) expr.Node { return a.Not().Not() }

func isFalse(cond expr.Node) bool {
	v, ok := cond.Value()
	return ok && v == 0
}
