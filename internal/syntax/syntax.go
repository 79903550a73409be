// Package syntax reads formulas, which are the bodies of Go functions on
// scalars, vectors and matrices, and turns them into graphs of expressions.
// docs/engine.md describes the language.
package syntax

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"
	"unicode/utf8"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// The limits on a formula.
const (
	maxSource  = 64 << 10   // bytes
	maxNesting = 1000       // of operations, blocks and calls
	maxLength  = 10_000_000 // of a vector or a loop
	maxSteps   = 3_000_000  // operations read, in all the rows of loops that are written out

	// MaxCoordinates bounds the total length of the parameters.
	MaxCoordinates = 100_000
)

// Error is a mistake at one place in a formula.
type Error struct {
	Line, Column int // counted from 1, in characters
	Cause        string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
}

// Scope gives meaning to the names that a formula does not declare.
type Scope struct {
	// Values holds the names that are known in advance.
	Values map[string]Value

	// Name, if set, is asked for any other name but inf and pi.
	Name func(name string) (expr.Node, error)

	// Call, if set, is asked first about a call whose arguments are all quoted
	// strings, undeclared names or, after the first, whole numbers, such as
	// mean(mass) or lag(rain, 1). It reports whether it knows the call.
	Call func(function string, args []string) (expr.Node, bool, error)
}

// The source is parsed between these. The prefix ends its line, so that columns
// need no correction.
const (
	prefix = "package p; func _() {\n"
	suffix = "\n}"
)

// Parse returns the scalar that source computes. The source is one expression,
// or statements that end in a return. A mistake in it gives an *Error.
func Parse(g *expr.Graph, source string, scope Scope) (result expr.Node, err error) {
	err = interpret(g, source, scope, func(in *interpreter, body *ast.BlockStmt) { result = in.formula(body) })
	return result, err
}

// interpret parses the source, and returns the mistake with which run gives up.
func interpret(g *expr.Graph, source string, scope Scope, run func(*interpreter, *ast.BlockStmt)) (err error) {
	if len(source) > maxSource {
		return &Error{1, 1, fmt.Sprintf("the formula has %d bytes, and the limit is %d: pass long lists of numbers as data", len(source), maxSource)}
	}
	body, err := parseBody(source)
	if mistake := new(Error); errors.As(err, &mistake) {
		return cmp.Or(foreignHabit(source, mistake.Line), mistake)
	} else if err != nil {
		return err
	}
	defer func() {
		switch r := recover().(type) {
		case nil:
		case mistake:
			mistake := place(source, int(r.pos)-1, r.cause)
			if boundInType.MatchString(source) {
				mistake = cmp.Or(foreignHabit(source, mistake.Line), mistake)
			}
			err = mistake
		default:
			panic(r)
		}
	}()
	run(&interpreter{g: g, outside: scope, active: g.Const(1), builtins: builtins()}, body)
	return nil
}

func parseBody(source string) (*ast.BlockStmt, error) {
	file, err := parser.ParseFile(token.NewFileSet(), "", prefix+source+suffix, parser.SkipObjectResolution)
	if list := (scanner.ErrorList{}); errors.As(err, &list) {
		if list[0].Pos.Offset >= len(prefix)+len(source) {
			return nil, place(source, list[0].Pos.Offset, "the formula ends too soon: look for a bracket that is not closed, or an operator with nothing after it")
		}
		return nil, place(source, list[0].Pos.Offset, list[0].Msg)
	}
	if err != nil {
		return nil, err
	}
	body := file.Decls[0].(*ast.FuncDecl).Body
	if end := int(body.Rbrace) - 1; end < len(prefix)+len(source) {
		return nil, place(source, end, "this } closes nothing")
	}
	return body, nil
}

// place returns the Error at an offset in the text that was parsed.
func place(source string, offset int, cause string) *Error {
	offset = min(max(offset-len(prefix), 0), len(strings.TrimRight(source, " \t\r\n")))
	before := source[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &Error{1 + strings.Count(before, "\n"), 1 + utf8.RuneCountInString(line), cause}
}
