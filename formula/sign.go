package formula

import (
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
)

// checkSign refuses a model whose result holds log densities, if nothing in its
// text could change their sign. Sampling it would find the least likely values,
// and within bounds no diagnostic would tell.
func checkSign(source string) error {
	files := token.NewFileSet()
	parsed, err := parser.ParseExprFrom(files, "", "func() {\n"+source+"\n}", 0)
	model, ok := parsed.(*ast.FuncLit)
	if err != nil || !ok || len(model.Body.List) == 0 {
		return nil
	}
	holders, turned := densityHolders{}, false
	for known := -1; known < len(holders); { // A loop may use a name before it holds one.
		known = len(holders)
		for node := range ast.Preorder(model) {
			holders.learn(node)
			turned = turned || holders.mayTurn(node)
		}
	}
	result := model.Body.List[len(model.Body.List)-1]
	if turned || !holders.in(result) {
		return nil
	}
	at := files.Position(result.Pos())
	return &Error{at.Line - 1, at.Column, "this adds up log densities, as Stan's target does, but a model gives minus the log density: write return -(...)"}
}

// densityHolders is the set of names whose values come from a log density.
type densityHolders map[string]bool

// in reports that a part of the text uses a log density.
func (h densityHolders) in(part ast.Node) bool {
	for node := range ast.Preorder(part) {
		if id, ok := node.(*ast.Ident); ok && (h[id.Name] || strings.HasSuffix(id.Name, "_lpdf") || strings.HasSuffix(id.Name, "_lpmf")) {
			return true
		}
	}
	return false
}

// learn adds the names to which a node gives a log density.
func (h densityHolders) learn(node ast.Node) {
	switch n := node.(type) {
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			for index, ok := target.(*ast.IndexExpr); ok; index, ok = target.(*ast.IndexExpr) {
				target = index.X
			}
			if id, ok := target.(*ast.Ident); ok && h.in(n.Rhs[min(i, len(n.Rhs)-1)]) {
				h[id.Name] = true
			}
		}
	case *ast.ValueSpec:
		for i, value := range n.Values {
			if i < len(n.Names) && h.in(value) {
				h[n.Names[i].Name] = true
			}
		}
	}
}

// mayTurn reports that a node does something to a log density other than add it up.
func (h densityHolders) mayTurn(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.UnaryExpr:
		return h.in(n.X)
	case *ast.BinaryExpr:
		return n.Op != token.ADD && h.in(n)
	case *ast.AssignStmt:
		return n.Tok != token.DEFINE && n.Tok != token.ASSIGN && n.Tok != token.ADD_ASSIGN && h.in(n)
	case *ast.RangeStmt:
		return h.in(n.X)
	case *ast.CallExpr:
		id, ok := n.Fun.(*ast.Ident)
		adds := ok && slices.Contains([]string{"sum", "observe", "keep", "log_sum_exp", "log_mix"}, id.Name)
		return !adds && slices.ContainsFunc(n.Args, func(arg ast.Expr) bool { return h.in(arg) })
	}
	return false
}
