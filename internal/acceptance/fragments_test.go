package acceptance

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// programOf joins a page's fragments of Go into a program, in which ctx is
// declared and any error is fatal. Each fragment may use the earlier ones' names.
func programOf(t *testing.T, fragments []string) string {
	t.Helper()
	var declarations, body strings.Builder
	for path := range strings.FieldsSeq(inCheckout(t).run("go", "list", "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./...")) {
		if !strings.Contains(path, "/internal") {
			fmt.Fprintf(&declarations, "import %q\n", path)
		}
	}
	depth := 0
	for _, fragment := range fragments {
		if _, err := parser.ParseFile(token.NewFileSet(), "", "package main\n"+fragment, 0); err == nil && strings.Contains("\n"+fragment, "\nfunc ") {
			declarations.WriteString(fragment)
			continue
		}
		source := "package main\nfunc main() {\n" + fragment + "}"
		file, err := parser.ParseFile(token.NewFileSet(), "", source, 0)
		if err != nil {
			t.Fatalf("%v in:\n%s", err, fragment)
		}
		body.WriteString("{\n")
		depth++
		for _, statement := range file.Decls[0].(*ast.FuncDecl).Body.List {
			body.WriteString(source[statement.Pos()-1:statement.End()-1] + "\n" + uses(statement))
		}
	}
	return fmt.Sprintf("package main\n%sfunc main() {\nctx := context.Background()\n_ = ctx\n%s%s}\n", &declarations, &body, strings.Repeat("}\n", depth))
}

// uses returns code that uses each variable that a statement sets, and checks its error.
func uses(statement ast.Stmt) (code string) {
	if assignment, ok := statement.(*ast.AssignStmt); ok {
		for _, left := range assignment.Lhs {
			if name, ok := left.(*ast.Ident); ok && name.Name == "err" {
				code += "if err != nil { panic(err) }\n"
			} else if ok && name.Name != "_" {
				code += "_ = " + name.Name + "\n"
			}
		}
	}
	return code
}

// runProgram builds a program in a module outside the checkout, and runs it in the shell's folder.
func (s shell) runProgram(source string, findImports bool) string {
	s.t.Helper()
	build := shell{t: s.t, dir: s.t.TempDir()}
	for _, name := range []string{"go.mod", "go.sum"} {
		writeFile(s.t, filepath.Join(build.dir, name), readFile(filepath.Join(checkout, name)))
	}
	writeFile(s.t, filepath.Join(build.dir, "main.go"), source)
	defer func() {
		if s.t.Failed() {
			content, _ := os.ReadFile(filepath.Join(build.dir, "main.go"))
			s.t.Logf("the program was:\n%s", content)
		}
	}()
	build.run("go", "mod", "edit", "-module=study", "-require="+module+"@v0.0.0", "-replace="+module+"="+checkout)
	if findImports {
		build.run(filepath.Join(checkout, ".env", "bin", "goimports"), "-w", "main.go")
	}
	build.run("go", "build", "-o", "study")
	return s.run(filepath.Join(build.dir, "study"))
}
