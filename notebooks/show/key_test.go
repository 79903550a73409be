package show

import (
	"maps"
	"os"
	"strings"
	"testing"
)

// sample is laid out as GoNB lays out a cell's program.
const sample = `package main

import (
	"math/rand/v2"
	"other"
	"show"
)

type model struct{ slope float64 }

const (
	first = iota
	second
)

var (
	calls = 0
	fit = show.Cache(func() (float64, error) {
		scale := rand.Float64()
		read("counts.csv", "site-*.csv")
		return scale * model{}.cost() * second * options.rate, nil
	})
	options = struct{ rate float64 }{1}
	unrelated = other.Thing("notes.txt")
)

func (m model) cost() float64 { calls++; return helper(m.slope) }

func helper(x float64) float64 { return x + 1 }

func main() {
	println(fit())
}
`

var samplePackages = map[string]builtPackage{
	"math/rand/v2": {name: "rand", buildID: "1", dependencies: []string{"deep"}},
	"deep":         {name: "deep", buildID: "1"},
	"other":        {name: "other", buildID: "1"},
}

func write(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func keyOf(t *testing.T, source string, packages map[string]builtPackage) (string, error) {
	t.Helper()
	write(t, "main.go", source)
	before, _, _ := strings.Cut(source, "show.Cache(")
	return cacheKey("main.go", strings.Count(before, "\n")+1, packages)
}

func mustKey(t *testing.T, source string, packages map[string]builtPackage) string {
	t.Helper()
	key, err := keyOf(t, source, packages)
	if err != nil {
		t.Fatal(err)
	}
	return key
}

func TestKeyFollowsCode(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range []struct {
		name          string
		old           string
		before, after string // replace old in turn; an empty before leaves it
		changes       bool
	}{
		{"its own body", "scale * ", "", "scale / ", true},
		{"a variable", "}{1}", "", "}{2}", true},
		{"a type", "slope float64", "", "slope float32", true},
		{"a function behind a method", "x + 1", "", "x + 2", true},
		{"a place in a group of constants", "\tsecond\n", "", "\tbetween\n\tsecond\n", true},
		{"the package behind a name", `"math/rand/v2"`, "", `rand "other"`, true},
		{"an assignment in the cell", "println(", "options.rate = 2; println(", "options.rate = 3; println(", true},
		{"a pointer in the cell", "println(", "set(&options, 2); println(", "set(&options, 3); println(", true},
		{"an argument of a setter", "func main() {",
			"func set(r float64) { options.rate = r }\nfunc main() { set(2)",
			"func set(r float64) { options.rate = r }\nfunc main() { set(3)", true},
		{"an init function", "func main", "func init() { other.Set(1) }\nfunc main", "func init() { other.Set(2) }\nfunc main", true},

		{"another cell", "println(fit())", "", "println(fit() + 1)", false},
		{"an unrelated variable", "other.Thing", "", "other.Else", false},
		{"its position", "type model", "", "type early int\n\ntype model", false},
		{"a new name that a local one hides", "\tunrelated =", "", "\tscale = 2\n\tunrelated =", false},
		{"a new name that a field has", "func main", "", "func Float64() {}\nfunc main", false},
		{"a cell's local variable of the same name", "println(", "", "options := 1; options++; println(", false},
	} {
		before := sample
		if test.before != "" {
			before = strings.Replace(sample, test.old, test.before, 1)
		}
		after := strings.Replace(sample, test.old, test.after, 1)
		if before == after {
			t.Fatalf("%s: the edit does nothing", test.name)
		}
		if changes := mustKey(t, before, samplePackages) != mustKey(t, after, samplePackages); changes != test.changes {
			t.Errorf("%s: key changes = %v, want %v", test.name, changes, test.changes)
		}
	}
}

func TestKeyFollowsOnlyTheSettingsThatAreUsed(t *testing.T) {
	t.Chdir(t.TempDir())
	const source = `package main

type Inner struct{ Seed int }

type Settings struct {
	File, Folder string
	Draws, Steps int
	Inner
}

func (s Settings) length() int { return s.Steps }

var (
	fit = show.Cache(func() (int, error) { return work(settings.File, settings.Draws, USE) })
	name = "a.csv"
	settings = Settings{File: name, Steps: 10, Inner: Inner{1}}
)

func main() { println(fit()) }
`
	for _, test := range []struct {
		use, old, edited string
		changes          bool
	}{
		{"0", "Steps: 10", "Steps: 20", false},
		{"0", "Steps: 10", `Steps: 10, Folder: "results"`, false},
		{"0", "File: name", `File: "b.csv"`, true},
		{"0", "a.csv", "b.csv", true},
		{"0", "Steps: 10", "Steps: 10, Draws: 5", true},
		{"0", "Steps int", "Steps float64", true},
		{"0", "println(", "settings.Draws = 5; println(", true},
		{"settings", "Steps: 10", "Steps: 20", true},
		{"settings.length()", "Steps: 10", "Steps: 20", true},
		{"settings.Seed", "Inner{1}", "Inner{2}", true},
	} {
		before := strings.Replace(source, "USE", test.use, 1)
		after := strings.Replace(before, test.old, test.edited, 1)
		if changes := mustKey(t, before, nil) != mustKey(t, after, nil); changes != test.changes {
			t.Errorf("work that uses %s, after %s: key changes = %v, want %v", test.use, test.edited, changes, test.changes)
		}
	}
}

func TestKeyFollowsPackages(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, want := range map[string]bool{"math/rand/v2": true, "deep": true, "other": false} {
		rebuilt := maps.Clone(samplePackages)
		p := rebuilt[path]
		p.buildID = "2"
		rebuilt[path] = p
		if changes := mustKey(t, sample, samplePackages) != mustKey(t, sample, rebuilt); changes != want {
			t.Errorf("%s: key changes = %v, want %v", path, changes, want)
		}
	}
}

func TestKeyFollowsFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, step := range []struct {
		file, content string
		changes       bool
	}{
		{"counts.csv", "1", true},
		{"counts.csv", "2", true},
		{"counts.csv", "2", false},
		{"site-a.csv", "1", true},
		{"notes.txt", "1", false},
	} {
		before := mustKey(t, sample, samplePackages)
		write(t, step.file, step.content)
		if changes := mustKey(t, sample, samplePackages) != before; changes != step.changes {
			t.Errorf("writing %q to %s: key changes = %v, want %v", step.content, step.file, changes, step.changes)
		}
	}
}

func TestCacheInsideAFunctionIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, source := range []string{
		"func fit(seed int) int { return show.Cache(func() (int, error) { return seed, nil })() }",
		"var fit = func(seed int) int { return show.Cache(func() (int, error) { return seed, nil })() }",
		"var fits = each(func(seed int) any { return show.Cache(func() (int, error) { return seed, nil }) })",
	} {
		if _, err := keyOf(t, "package main\n"+source, nil); err == nil || !strings.Contains(err.Error(), "outside any function") {
			t.Errorf("%s: got error %v", source, err)
		}
	}
}
