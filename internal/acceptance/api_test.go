package acceptance

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var record = flag.Bool("record", false, "rewrite docs/api.txt")

// TestAPIMatchesRecord holds the packages and the command to docs/api.txt, so
// that a change to either shows in its commit. released_test.go holds the promises.
func TestAPIMatchesRecord(t *testing.T) {
	t.Parallel()
	now := slices.Concat(packageFeatures(t), commandFeatures(t, buildCommand(t)))
	slices.Sort(now)
	path := filepath.Join(checkout, "docs", "api.txt")
	if *record {
		writeFile(t, path, strings.Join(now, "\n")+"\n")
	}
	recorded := strings.Split(strings.TrimSpace(readFile(path)), "\n")
	for _, feature := range recorded {
		if !slices.Contains(now, feature) {
			t.Errorf("docs/api.txt has this, and it is gone or different: %s", feature)
		}
	}
	for _, feature := range now {
		if !slices.Contains(recorded, feature) {
			t.Errorf("not yet recorded by make api: %s", feature)
		}
	}
}

func commandFeatures(t *testing.T, program string) []string {
	sh := inCheckout(t)
	var features []string
	flagLine := regexp.MustCompile(`(?m)^  (--\S+) (\S*) .*?(\(default: [^)]*\))?$`)
	usage, _, _ := strings.Cut(sh.run(program, "--help"), "Examples:")
	for _, verb := range regexp.MustCompile(`(?m)^  darwinlab ([a-z]+)`).FindAllStringSubmatch(usage, -1) {
		for _, f := range flagLine.FindAllStringSubmatch(sh.run(program, verb[1], "--help"), -1) {
			// A line for each choice lets new ones be added.
			for value := range strings.SplitSeq(f[2], "|") {
				words := strings.Fields(fmt.Sprintln("darwinlab", verb[1], f[1], value, f[3]))
				features = append(features, strings.Join(words, " "))
			}
		}
	}
	if len(features) == 0 {
		t.Fatal("found no flags in the command's help")
	}
	return features
}

// listed is what go list says about a package.
type listed struct {
	Name, ImportPath, Dir, Export string
	GoFiles                       []string
}

// compiledPackages returns the module's packages, and an importer for them and all that they need.
func compiledPackages(t *testing.T) (own []listed, compiled types.Importer) {
	exports := map[string]string{}
	list := json.NewDecoder(strings.NewReader(inCheckout(t).run("go", "list", "-export", "-deps", "-json=Name,ImportPath,Dir,Export,GoFiles", "./...")))
	for list.More() {
		var p listed
		check(t, list.Decode(&p))
		if exports[p.ImportPath] = p.Export; strings.HasPrefix(p.ImportPath, module) {
			own = append(own, p)
		}
	}
	return own, importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
}

func packageFeatures(t *testing.T) []string {
	packages, compiled := compiledPackages(t)
	var features []string
	for _, p := range packages {
		path := p.ImportPath
		if p.Name == "main" || strings.Contains(path, "/internal") || strings.HasPrefix(path, module+"/bench/") {
			continue
		}
		scope := must(compiled.Import(path)).Scope()
		for _, name := range scope.Names() {
			if object := scope.Lookup(name); object.Exported() {
				for _, feature := range describe(object) {
					features = append(features, strings.TrimPrefix(path, module+"/")+": "+feature)
				}
			}
		}
	}
	return features
}

// describe lists what a user's code can rely on in an exported name.
func describe(object types.Object) []string {
	qualifier := func(p *types.Package) string {
		if p == object.Pkg() {
			return ""
		}
		return strings.TrimPrefix(p.Path(), module+"/")
	}
	name := object.Name()
	spell := func(t types.Type) string { return spellType(t, qualifier) }

	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{fmt.Sprintf("var %s %s", name, spell(object.Type()))}
	case *types.Func:
		return []string{"func " + name + strings.TrimPrefix(spell(object.Type()), "func")}
	}

	t := object.Type()
	var features []string
	if fields, ok := t.Underlying().(*types.Struct); ok {
		features = append(features, fmt.Sprintf("type %s struct", spell(t)))
		if types.Comparable(t) {
			features = append(features, fmt.Sprintf("type %s is comparable", name))
		}
		for field := range fields.Fields() {
			if field.Exported() {
				features = append(features, fmt.Sprintf("field %s.%s %s", name, field.Name(), spell(field.Type())))
			}
		}
	} else {
		// An interface takes one line, because a new method breaks its implementations.
		features = append(features, fmt.Sprintf("type %s %s", spell(t), spell(t.Underlying())))
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if m := method.Obj(); m.Exported() {
			receiver := "(*" + name + ")"
			if types.NewMethodSet(t).Lookup(m.Pkg(), m.Name()) != nil {
				receiver = name
			}
			features = append(features, fmt.Sprintf("method %s.%s%s", receiver, m.Name(), strings.TrimPrefix(spell(m.Type()), "func")))
		}
	}
	return features
}

// spellType leaves out the names of a function's parameters, which callers do not use.
func spellType(t types.Type, qualifier types.Qualifier) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, qualifier)
	}
	var generics, params, results []string
	for p := range signature.TypeParams().TypeParams() {
		generics = append(generics, p.String()+" "+spellType(p.Constraint(), qualifier))
	}
	for v := range signature.Params().Variables() {
		params = append(params, spellType(v.Type(), qualifier))
	}
	if last := len(params) - 1; signature.Variadic() {
		params[last] = "..." + strings.TrimPrefix(params[last], "[]")
	}
	for v := range signature.Results().Variables() {
		results = append(results, spellType(v.Type(), qualifier))
	}
	spelt := "func"
	if len(generics) > 0 {
		spelt += "[" + strings.Join(generics, ", ") + "]"
	}
	spelt += "(" + strings.Join(params, ", ") + ")"
	if len(results) > 1 {
		return spelt + " (" + strings.Join(results, ", ") + ")"
	}
	return strings.TrimSpace(spelt + " " + strings.Join(results, ""))
}
