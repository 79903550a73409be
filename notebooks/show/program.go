package show

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// program is the one source file in which GoNB gathers every declaration made
// so far, and the current cell's main function.
type program struct {
	file         *token.File
	source       []byte
	tree         *ast.File
	declarations []*declaration
	imports      map[string][]string // import paths, by the name that they declare
	fields       map[string]bool     // as "settings.File", of the variables that are declared field by field
}

// declaration is a function, a method, a type, a variable, one field of a
// variable, or a group of constants.
type declaration struct {
	ast.Node
	// These hold top-level names. A method defines part of its receiver's type.
	// Of a variable v that is declared field by field, "v." is the type, and "v.F" a field.
	defines, mentions, assigns []string
	strings                    []string
}

// requirements is what a cached result depends on.
type requirements struct {
	name    string   // of the variable that holds the result
	code    []string // the names and the text of each declaration
	imports []string
	strings []string // that may name files
}

func parseProgram(path string, packages map[string]builtPackage) (*program, error) {
	files := token.NewFileSet()
	p := &program{imports: map[string][]string{}, fields: map[string]bool{}}
	var err error
	if p.source, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	if p.tree, err = parser.ParseFile(files, path, p.source, 0); err != nil {
		return nil, err
	}
	p.file = files.File(p.tree.Pos())
	for _, spec := range p.tree.Imports {
		path, _ := strconv.Unquote(spec.Path.Value)
		name := packages[path].name
		if spec.Name != nil {
			name = spec.Name.Name
		}
		p.imports[name] = append(p.imports[name], path)
	}
	p.findFields()
	for _, node := range p.tree.Decls {
		group, ok := node.(*ast.GenDecl)
		if !ok || group.Tok == token.CONST { // A constant's place in its group sets iota.
			p.declare(node)
			continue
		}
		for _, spec := range group.Specs {
			p.declareSpec(spec)
		}
	}
	return p, nil
}

func (p *program) declare(node ast.Node, defines ...string) {
	d := &declaration{Node: node, defines: defines}
	add := func(names *[]string, targets ...ast.Expr) {
		for _, target := range targets {
			if id := root(target); id != nil && p.isTopLevel(id) {
				*names = append(*names, id.Name)
			}
		}
	}
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			if n.Recv != nil {
				add(&d.defines, n.Recv.List[0].Type)
			} else {
				add(&d.defines, n.Name)
			}
		case *ast.TypeSpec:
			add(&d.defines, n.Name)
		case *ast.ValueSpec:
			for _, name := range n.Names {
				add(&d.defines, name)
			}
		case *ast.AssignStmt:
			add(&d.assigns, n.Lhs...)
		case *ast.RangeStmt:
			add(&d.assigns, n.Key, n.Value)
		case *ast.IncDecStmt:
			add(&d.assigns, n.X)
		case *ast.UnaryExpr:
			if n.Op == token.AND {
				add(&d.assigns, n.X)
			}
		case *ast.SelectorExpr: // The name after the dot is no top-level name.
			if id, ok := n.X.(*ast.Ident); ok && p.isTopLevel(id) && p.fields[id.Name+"."+n.Sel.Name] {
				d.mentions = append(d.mentions, id.Name+".", id.Name+"."+n.Sel.Name)
			} else {
				ast.Inspect(n.X, visit)
			}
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
			names[strings.TrimSuffix(name, ".")] = true
			for _, other := range p.declarations {
				if slices.Contains(other.defines, name) {
					follow(other)
				}
			}
		}
	}
	follow(start)
	for _, d := range p.declarations {
		if slices.Contains(d.defines, "init") {
			follow(d)
		}
	}
	// If other code assigns to one of the variables, any code may set its value.
	if slices.ContainsFunc(p.declarations, func(d *declaration) bool {
		return !needed[d] && slices.ContainsFunc(d.assigns, func(name string) bool { return names[name] })
	}) {
		for _, d := range p.declarations {
			follow(d)
		}
	}

	r := requirements{name: start.defines[0]}
	for name, paths := range p.imports {
		if names[name] || name == "." || name == "_" {
			r.imports = append(r.imports, paths...)
		}
	}
	for _, d := range p.declarations {
		if !needed[d] {
			continue
		}
		r.code = append(r.code, strings.Join(d.defines, " "), p.text(d))
		r.strings = append(r.strings, d.strings...)
		for line := p.file.Line(d.Pos()); line <= p.file.Line(d.End()); line++ {
			if files, ok := listedFiles.Load(line); ok {
				r.strings = append(r.strings, files.([]string)...)
			}
		}
	}
	return r, nil
}

// cacheAt returns the top-level variable whose whole value is a call of Cache
// at the given line, or nil.
func (p *program) cacheAt(line int) *declaration {
	callsCache := regexp.MustCompile(`^(\w+\.)?Cache\b`)
	for _, d := range p.declarations {
		spec, ok := d.Node.(*ast.ValueSpec)
		if !ok || len(spec.Values) != 1 || len(d.defines) != 1 {
			continue
		}
		call, ok := spec.Values[0].(*ast.CallExpr)
		if ok && p.file.Line(call.Lparen) == line && callsCache.MatchString(p.text(call.Fun)) {
			return d
		}
	}
	return nil
}

func (p *program) text(n ast.Node) string {
	return string(p.source[p.file.Offset(n.Pos()):p.file.Offset(n.End())])
}
