package show

import (
	"go/ast"
	"slices"
)

// structLiteral takes apart var name = T{Field: value, ...}, where T is one of
// the program's own structs. For anything else the literal is nil.
func structLiteral(node any) (name string, literal *ast.CompositeLit, fields []*ast.Field) {
	spec, ok := node.(*ast.ValueSpec)
	if !ok || len(spec.Values) != 1 || spec.Type != nil {
		return "", nil, nil
	}
	literal, ok = spec.Values[0].(*ast.CompositeLit)
	if !ok {
		return "", nil, nil
	}
	typeName, ok := literal.Type.(*ast.Ident)
	if !ok || typeName.Obj == nil || slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool { return fieldKey(e) == nil }) {
		return "", nil, nil
	}
	if named, ok := typeName.Obj.Decl.(*ast.TypeSpec); ok {
		if structure, ok := named.Type.(*ast.StructType); ok {
			return spec.Names[0].Name, literal, structure.Fields.List
		}
	}
	return "", nil, nil
}

func fieldKey(element ast.Expr) *ast.Ident {
	if pair, ok := element.(*ast.KeyValueExpr); ok {
		return root(pair.Key)
	}
	return nil
}

func (p *program) findFields() {
	for _, object := range p.tree.Scope.Objects {
		variable, _, fields := structLiteral(object.Decl)
		for _, field := range fields {
			for _, name := range field.Names {
				p.fields[variable+"."+name.Name] = true
			}
		}
	}
}

// declareSpec declares a struct field by field, so that a change to one of a
// notebook's settings spares the work that uses only the others.
func (p *program) declareSpec(spec ast.Spec) {
	variable, literal, _ := structLiteral(spec)
	if literal == nil {
		p.declare(spec)
		return
	}
	p.declare(literal.Type, variable, variable+".")
	for _, element := range literal.Elts {
		p.declare(element, variable, variable+"."+fieldKey(element).Name)
	}
}
