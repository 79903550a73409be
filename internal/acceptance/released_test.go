package acceptance

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// released holds what the user docs of each release show: a folder of its Go
// programs, and the command's part in command.txt. upgrades.txt lists what was
// broken on purpose.
var released = filepath.Join(checkout, "internal", "acceptance", "testdata", "released")

var releasing = flag.String("release", "", "add what the docs of the checkout in this `folder` show to testdata/released")

// linesOf leaves out empty lines and comments.
func linesOf(path string) []string {
	return slices.DeleteFunc(strings.Split(readFile(path), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

// broken fails the test, unless upgrades.txt has the fault, and the changelog its step.
func broken(t *testing.T, fault string) {
	t.Helper()
	changelog := strings.Join(strings.Fields(readFile(filepath.Join(checkout, "CHANGELOG.md"))), " ")
	for _, line := range linesOf(filepath.Join(released, "upgrades.txt")) {
		if part, step, _ := strings.Cut(line, " => "); step != "" && strings.Contains(fault, part) && strings.Contains(changelog, step) {
			return
		}
	}
	t.Errorf("%s\n\tA release's docs show this. Mend it, or give the upgrade step in CHANGELOG.md and testdata/released/upgrades.txt", fault)
}

// TestReleasedPrograms type-checks the programs of each release's README, manual
// and notebooks against today's packages.
func TestReleasedPrograms(t *testing.T) {
	t.Parallel()
	if *releasing != "" {
		freezePrograms(t)
	}
	_, compiled := compiledPackages(t)
	paths := must(filepath.Glob(filepath.Join(released, "v*", "*")))
	if len(paths) == 0 {
		t.Fatalf("%s has no programs", released)
	}
	for _, path := range paths {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, must(filepath.Rel(released, path)), readFile(path), 0)
		check(t, err)
		config := types.Config{Importer: compiled, Error: func(err error) { broken(t, err.Error()) }}
		_, _ = config.Check("main", files, []*ast.File{file}, nil)
	}
}

func buildRelease(t *testing.T) string {
	program := filepath.Join(t.TempDir(), "darwinlab")
	shell{t: t, dir: *releasing}.run("go", "build", "-o", program, "./cmd/darwinlab")
	return program
}

// userDocs returns a checkout's pages or notebooks.
func userDocs(root, pattern string) (paths []string) {
	for _, folder := range []string{"", "docs", "notebooks"} {
		paths = append(paths, must(filepath.Glob(filepath.Join(root, folder, pattern)))...)
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return filepath.Base(path) == "contributing.md" || filepath.Base(path) == "CHANGELOG.md"
	})
}

// freezePrograms adds those of a release that no earlier one has.
func freezePrograms(t *testing.T) {
	version := regexp.MustCompile(`v\d+\.\d+\.\d+`).FindString(readFile(filepath.Join(*releasing, "internal", "version", "version.go")))
	folder := filepath.Join(released, version)
	if version == "" {
		t.Fatal("the release has no version")
	}
	check(t, os.RemoveAll(folder))
	known := map[string]bool{}
	for _, path := range must(filepath.Glob(filepath.Join(released, "v*", "*"))) {
		known[readFile(path)] = true
	}
	for _, page := range slices.Concat(userDocs(*releasing, "*.md"), userDocs(*releasing, "*.ipynb")) {
		for i, source := range programsIn(t, page) {
			imports := inCheckout(t).command(filepath.Join(checkout, ".env", "bin", "goimports"))
			imports.Stdin, imports.Stderr = strings.NewReader(source), t.Output()
			program, err := imports.Output()
			check(t, err)
			if !known[string(program)] {
				writeFile(t, filepath.Join(folder, filepath.Base(page)+"."+string(rune('a'+i))+".txt"), string(program))
			}
		}
	}
}

// programsIn returns the Go of a page or a notebook as whole programs, which may lack imports.
func programsIn(t *testing.T, page string) (programs []string) {
	var parts []string
	if filepath.Ext(page) == ".ipynb" {
		for _, c := range readNotebook(t, page).Cells {
			if c.Type == "code" {
				parts = append(parts, string(c.Source))
			}
		}
	} else {
		for _, b := range blocksIn(readFile(page)) {
			if b.language == "go" && wholeProgram.MatchString(b.text) {
				programs = append(programs, b.text)
			} else if b.language == "go" {
				parts = append(parts, b.text)
			}
		}
	}
	switch {
	case areCells(parts):
		return append(programs, programOfCells(parts))
	case parts != nil:
		return append(programs, programOf(t, parts))
	}
	return programs
}

// programOfCells keeps the cells' declarations, and makes a function of what follows each %%.
func programOfCells(cells []string) string {
	var imports, rest strings.Builder
	importing := regexp.MustCompile(`(?m)^import (\([^)]*\)|.*)$`)
	for _, c := range cells {
		declarations, body, runs := strings.Cut(firstCell.ReplaceAllString(c, ""), "%%\n")
		imports.WriteString(strings.Join(importing.FindAllString(declarations, -1), "\n") + "\n")
		rest.WriteString(importing.ReplaceAllString(declarations, "") + "\n")
		if runs {
			rest.WriteString("func _() {\n" + strings.TrimSpace(body) + "\n}\n")
		}
	}
	return "package main\n" + imports.String() + rest.String()
}
