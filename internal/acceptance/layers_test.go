package acceptance

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestFilesAreLayered fails where more than three files of a package call each
// other in a circle, so that a newcomer can read a package from the bottom up.
func TestFilesAreLayered(t *testing.T) {
	t.Parallel()
	const largestCircle = 3
	packages, compiled := compiledPackages(t)
	for _, p := range packages {
		if strings.HasSuffix(p.ImportPath, "/internal/syntax") {
			continue // its files follow a grammar, which is recursive
		}
		calls := callsBetweenFiles(p, compiled)
		for _, circle := range circles(calls) {
			if len(circle) <= largestCircle {
				continue
			}
			t.Errorf("in %s these files call each other in a circle: %s", p.ImportPath, circle)
			for _, from := range circle {
				for _, to := range circle {
					if names := calls[from][to]; names != nil {
						t.Logf("%s → %s: %s", from, to, slices.Compact(slices.Sorted(slices.Values(names))))
					}
				}
			}
		}
	}
}

// fileCalls holds, for each file, the functions that it uses from each other file.
type fileCalls map[string]map[string][]string

func callsBetweenFiles(p listed, compiled types.Importer) fileCalls {
	positions, calls := token.NewFileSet(), fileCalls{}
	var files []*ast.File
	for _, name := range p.GoFiles {
		files = append(files, must(parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, 0)))
		calls[name] = map[string][]string{}
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	checked := must((&types.Config{Importer: compiled}).Check(p.ImportPath, positions, files, info))
	fileOf := func(at token.Pos) string { return filepath.Base(positions.File(at).Name()) }
	for use, object := range info.Uses {
		if f, ok := object.(*types.Func); ok && f.Pkg() == checked {
			if from, to := fileOf(use.Pos()), fileOf(f.Pos()); from != to {
				calls[from][to] = append(calls[from][to], f.Name())
			}
		}
	}
	return calls
}

// circles returns the strongly connected components, from Warshall's transitive closure.
func circles(calls fileCalls) (all [][]string) {
	files, reaches := slices.Sorted(maps.Keys(calls)), map[[2]string]bool{}
	for from := range calls {
		for to := range calls[from] {
			reaches[[2]string{from, to}] = true
		}
	}
	for _, via := range files {
		for _, from := range files {
			for _, to := range files {
				if reaches[[2]string{from, via}] && reaches[[2]string{via, to}] {
					reaches[[2]string{from, to}] = true
				}
			}
		}
	}
	for _, file := range files {
		circle := slices.DeleteFunc(slices.Clone(files), func(other string) bool {
			return !reaches[[2]string{file, other}] || !reaches[[2]string{other, file}]
		})
		if len(circle) > 0 && circle[0] == file {
			all = append(all, circle)
		}
	}
	return all
}
