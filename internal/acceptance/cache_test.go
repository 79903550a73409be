package acceptance

import (
	"path/filepath"
	"strings"
	"testing"
)

// TestCacheOnTheKernel edits a cell, a file and a library between uses of a
// cached value. Package show tests the finer rules without the kernel.
func TestCacheOnTheKernel(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my study")
	writeFile(t, filepath.Join(dir, "counts.txt"), "a")
	writeFile(t, filepath.Join(dir, "more.txt"), "x")
	writeFile(t, filepath.Join(dir, "library", "go.mod"), "module example.test/library\ngo 1.26\n")
	writeFile(t, filepath.Join(dir, "library", "library.go"),
		"package library\nimport \"example.test/library/deep\"\nfunc Answer() int { return deep.Answer() }\n")
	writeFile(t, filepath.Join(dir, "library", "deep", "deep.go"),
		"package deep\n//go:noinline\nfunc Answer() int { return 41 }\n")

	const use = "\n%%\nfmt.Println(second())"
	steps := []struct{ what, source, want string }{
		{"declaring does no work", `%noautoget
!*go work use "$GONB_DIR/library"
import (
	"example.test/library"
	"` + module + `/notebooks/show"
)
const seed = 1
var first = show.Cache(func() (string, error) {
	fmt.Print("first ")
	counts, err := os.ReadFile("counts.txt")
	more, _ := os.ReadFile(computed)
	return fmt.Sprint(seed, string(counts), string(more), library.Answer()), err
}, computed)
var computed = "more" + ".txt"
var second = show.Cache(func() (string, error) {
	fmt.Print("second ")
	return first(), nil
})`, ""},
		{"first use", use, "second first 1ax41"},
		{"new declarations and imports", "var counts = big.NewInt(2)" + use, "1ax41"},
		{"an edited constant", "const seed = 2" + use, "second first 2ax41"},
		{"an edited file", "!printf b > counts.txt" + use, "second first 2bx41"},
		{"an edited file with a computed name", "!printf y > more.txt" + use, "second first 2by41"},
		{"an edit deep in a library", "!sed -i s/41/42/ library/deep/deep.go" + use, "second first 2by42"},
		{"an edit that spares the first result",
			`var second = show.Cache(func() (string, error) { return first() + "!", nil })` + use, "2by42!"},
		{"an error", "!mv counts.txt away.txt" + use, "first open counts.txt: no such file or directory exit status 1 exit status 1"},
		{"the error undone", "!mv away.txt counts.txt" + use, "2by42!"},
		{"a false claim", "%%\nshow.Check(seed == 1, \"the seed is %d\", 1)", "✗ this claim is false: the seed is 1 exit status 1 exit status 1"},
	}
	var sources []string
	for _, step := range steps {
		sources = append(sources, step.source)
	}
	path := filepath.Join(dir, "edits.ipynb")
	writeNotebook(t, path, sources...)
	inCheckout(t).run("make", "notebooks", `NOTEBOOKS="`+path+`"`)

	for i, c := range readNotebook(t, path).Cells {
		// Standard output and standard error arrive in either order.
		if got := c.printed(); !sameWords(got, steps[i].want) {
			t.Errorf("%s: got %q, want %q", steps[i].what, strings.TrimSpace(got), steps[i].want)
		}
	}
}
