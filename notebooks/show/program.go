package show

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"
	"strconv"
)

// program is the one source file in which GoNB gathers every declaration made
// so far, and the current cell's main function.
type program struct {
	files        *token.FileSet
	source       []byte
	tree         *ast.File
	declarations []*declaration
	imports      map[string][]string // import paths, by the name that they declare
}

// declaration is a function, a method, a type, a variable or a group of constants.
type declaration struct {
	ast.Node
	// affects holds the names whose meaning the declaration sets: its own, its
	// receiver's type, and the variables that it assigns to.
	affects []string
	// mentions holds the top-level names that it uses.
	mentions []string
	strings  []string
	isInit   bool
}

// requirements is what a cached result depends on.
type requirements struct {
	name    string   // of the variable that holds the result
	code    []string // the text of each declaration
	imports []string
	strings []string // that may name files
}

func parseProgram(path string, packages map[string]builtPackage) (*program, error) {
	p := &program{files: token.NewFileSet(), imports: map[string][]string{}}
	var err error
	if p.source, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	if p.tree, err = parser.ParseFile(p.files, path, p.source, 0); err != nil {
		return nil, err
	}
	for _, spec := range p.tree.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		name := packages[path].name
		if spec.Name != nil {
			name = spec.Name.Name
		}
		p.imports[name] = append(p.imports[name], path)
	}
	for _, node := range p.tree.Decls {
		group, ok := node.(*ast.GenDecl)
		if !ok || group.Tok == token.CONST { // A constant's place in its group sets iota.
			p.declare(node)
			continue
		}
		for _, spec := range group.Specs {
			p.declare(spec)
		}
	}
	return p, nil
}

func (p *program) declare(node ast.Node) {
	d := &declaration{Node: node}
	affect := func(targets ...ast.Expr) {
		for _, target := range targets {
			if id := root(target); id != nil && p.isTopLevel(id) {
				d.affects = append(d.affects, id.Name)
			}
		}
	}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv != nil {
				affect(n.Recv.List[0].Type)
			} else {
				affect(n.Name)
				d.isInit = n.Name.Name == "init"
			}
		case *ast.TypeSpec:
			affect(n.Name)
		case *ast.ValueSpec:
			for _, name := range n.Names {
				affect(name)
			}
		case *ast.AssignStmt:
			affect(n.Lhs...)
		case *ast.RangeStmt:
			affect(n.Key, n.Value)
		case *ast.IncDecStmt:
			affect(n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				affect(n.X)
			}
		case *ast.SelectorExpr: // The name after the dot is no top-level name.
			ast.Inspect(n.X, visit)
			return false
		case *ast.Ident:
			if p.isTopLevel(n) {
				d.mentions = append(d.mentions, n.Name)
			}
		case *ast.BasicLit:
			if n.Kind == token.STRING {
				text, _ := strconv.Unquote(n.Value)
				d.strings = append(d.strings, text)
			}
		}
		return true
	}
	ast.Inspect(node, visit)
	p.declarations = append(p.declarations, d)
}

// isTopLevel tells a top-level or imported name from a local one that hides it.
// The parser's own resolution does that without linking go/types into each cell.
func (p *program) isTopLevel(id *ast.Ident) bool {
	return id.Name != "_" && (id.Obj == nil || id.Obj == p.tree.Scope.Lookup(id.Name))
}

// root returns the name at the start of an expression such as a.b[i], or nil.
func root(e ast.Expr) *ast.Ident {
	switch e := e.(type) {
	case *ast.Ident:
		return e
	case *ast.SelectorExpr:
		return root(e.X)
	case *ast.IndexExpr:
		return root(e.X)
	case *ast.IndexListExpr:
		return root(e.X)
	case *ast.StarExpr:
		return root(e.X)
	case *ast.ParenExpr:
		return root(e.X)
	}
	return nil
}

// needs follows the references from the call of Cache at the given line.
func (p *program) needs(line int) (requirements, error) {
	start := p.cacheAt(line)
	if start == nil {
		return requirements{}, errors.New("show.Cache cannot follow local variables: " +
			"write var name = show.Cache(...) outside any function, above the cell's %% line")
	}
	needed := map[*declaration]bool{}
	names := map[string]bool{}
	var follow func(*declaration)
	follow = func(d *declaration) {
		if needed[d] {
			return
		}
		needed[d] = true
		for _, name := range d.mentions {
			names[name] = true
			for _, other := range p.declarations {
				if slices.Contains(other.affects, name) {
					follow(other)
				}
			}
		}
	}
	for _, d := range p.declarations {
		if d == start || d.isInit {
			follow(d)
		}
	}

	r := requirements{name: start.Node.(*ast.ValueSpec).Names[0].Name}
	for name, paths := range p.imports {
		if names[name] || name == "." || name == "_" {
			r.imports = append(r.imports, paths...)
		}
	}
	for _, d := range p.declarations {
		if !needed[d] {
			continue
		}
		from, to := p.files.Position(d.Pos()), p.files.Position(d.End())
		r.code = append(r.code, string(p.source[from.Offset:to.Offset]))
		r.strings = append(r.strings, d.strings...)
		for line := from.Line; line <= to.Line; line++ {
			if files, ok := listedFiles.Load(line); ok {
				r.strings = append(r.strings, files.([]string)...)
			}
		}
	}
	return r, nil
}

// cacheAt returns the top-level variable whose whole value is a call at the
// given line, or nil.
func (p *program) cacheAt(line int) *declaration {
	for _, d := range p.declarations {
		if spec, ok := d.Node.(*ast.ValueSpec); ok && len(spec.Values) == 1 {
			call, ok := spec.Values[0].(*ast.CallExpr)
			if ok && p.files.Position(call.Lparen).Line == line {
				if _, isLiteral := call.Fun.(*ast.FuncLit); !isLiteral {
					return d
				}
			}
		}
	}
	return nil
}
