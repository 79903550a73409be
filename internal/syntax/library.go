package syntax

import (
	_ "embed"
	"go/ast"
	"sync"
)

//go:embed library.txt
var librarySource string

// library returns the functions that are written in the language itself.
var library = sync.OnceValue(func() map[string]*function {
	body, err := parseBody(librarySource)
	if err != nil {
		panic("syntax: library.txt: " + err.Error())
	}
	functions := map[string]*function{}
	for _, s := range body.List {
		definition := s.(*ast.AssignStmt)
		functions[definition.Lhs[0].(*ast.Ident).Name] = newFunction(definition.Rhs[0].(*ast.FuncLit), nil)
	}
	return functions
})

// runLibrary calls a function of the library. Its mistakes are placed at the
// call that the user wrote.
func (in *interpreter) runLibrary(e *ast.CallExpr, name string, f *function) Value {
	args := in.arguments(e, name, len(f.parameters), len(f.parameters))
	if in.inLibrary == nil {
		defer rephrase(e, "in "+name+": ")
		in.inLibrary = e
		defer func() { in.inLibrary = nil }()
	}
	return in.run(f, args)
}

// written returns the user's own text for a call: the call itself, or that of
// the function of the library which makes it.
func (in *interpreter) written(e *ast.CallExpr) *ast.CallExpr {
	if in.inLibrary != nil {
		return in.inLibrary
	}
	return e
}
