package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A block is a fenced block of a page. A file's name may follow its language.
type block struct{ language, file, text string }

func blocksOf(page string) []block { return blocksIn(readFile(filepath.Join(checkout, page))) }

func blocksIn(markdown string) []block {
	var blocks []block
	for _, match := range regexp.MustCompile("(?ms)^```(\\w*) ?(\\S*)\n(.*?)^```$").FindAllStringSubmatch(markdown, -1) {
		blocks = append(blocks, block{match[1], match[2], match[3]})
	}
	return blocks
}

// codeBlocks returns a page's blocks in one language.
func codeBlocks(page, language string) (texts []string) {
	for _, b := range blocksOf(page) {
		if b.language == language {
			texts = append(texts, b.text)
		}
	}
	return texts
}

// TestDocs runs each page's commands and programs, in a folder of its own that
// looks like the checkout. docs/contributing.md says what each kind of block means.
func TestDocs(t *testing.T) {
	t.Parallel()
	bin := filepath.Dir(buildCommand(t))
	for page := range strings.FieldsSeq(inCheckout(t).run("git", "ls-files", "*.md")) {
		if page == installPage || blocksOf(page) == nil { // install_test.go follows that one.
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			sh := shell{t, t.TempDir(), []string{"PATH=" + bin + ":" + os.Getenv("PATH"), "GOBIN=" + t.TempDir(), "CHECKOUT=" + checkout}}
			for _, folder := range []string{"bench", "data"} {
				check(t, os.Symlink(filepath.Join(checkout, folder), filepath.Join(sh.dir, folder)))
			}
			for _, b := range blocksOf(page) {
				if b.file != "" {
					writeFile(t, filepath.Join(sh.dir, b.file), b.text)
				}
				if b.language == "" && looksLikeCode.MatchString(b.text) {
					t.Errorf("say which language this is in, so that it is run:\n%s", b.text)
				}
			}
			sh.runCommands(codeBlocks(page, "sh"))
			sh.checkCommands(codeBlocks(page, "console"))
			sh.runGo(codeBlocks(page, "go"))
			if script := codeBlocks(page, "python"); script != nil {
				sh.run(reader("python"), "-c", strings.Join(script, ""))
			}
			if script := codeBlocks(page, "r"); script != nil {
				sh.run(reader("Rscript"), "-e", strings.Join(script, ""))
			}
		})
	}
}

var looksLikeCode = regexp.MustCompile(`(?m)^(darwinlab|make|go) [a-z]|\b(darwinfit|sfpl|data)\.[A-Z]`)

// inTheCheckout lets a script's make and go work on the checkout. Make only has
// to know each target, because .ci/run and the other tests here run them.
const inTheCheckout = `make() { command make -C "$CHECKOUT" --dry-run "$@" >/dev/null; }
go() { command go -C "$CHECKOUT" "$@"; }
`

func (s shell) script(lines ...string) string {
	s.t.Helper()
	return s.run("bash", "-euxo", "pipefail", "-c", strings.Join(lines, "\n"))
}

// runCommands runs blocks as one script.
func (s shell) runCommands(blocks []string) {
	s.t.Helper()
	s.script(inTheCheckout, regexp.MustCompile(`(?m)^(git clone|cd darwinlab).*`).ReplaceAllString(strings.Join(blocks, ""), ""))
}

// checkCommands takes commands that are too slow to run, and checks that make
// knows their targets and darwinlab their flags.
func (s shell) checkCommands(blocks []string) {
	s.t.Helper()
	script := []string{inTheCheckout, `darwinlab() { command darwinlab "$@" --help >/dev/null; }`}
	command := regexp.MustCompile(`(?m)^(?:\$ )?((?:make|darwinlab) [^|&;<>\n]*)`)
	for _, match := range command.FindAllStringSubmatch(strings.ReplaceAll(strings.Join(blocks, ""), "\\\n", ""), -1) {
		script = append(script, match[1])
	}
	s.script(script...)
}

var wholeProgram = regexp.MustCompile(`(?m)^package main$`)

func areCells(blocks []string) bool {
	return slices.ContainsFunc(blocks, firstCell.MatchString)
}

// firstCell matches the commands to the kernel that open a notebook.
var firstCell = regexp.MustCompile(`^(%reset\n)?%noautoget`)

// runGo runs each whole program, and then the fragments as one. On a page that
// has a notebook's first cell, the blocks are cells.
func (s shell) runGo(blocks []string) {
	s.t.Helper()
	if areCells(blocks) {
		path := filepath.Join(s.dir, "page.ipynb")
		writeNotebook(s.t, path, blocks...)
		inCheckout(s.t).run("make", "notebooks", "NOTEBOOKS="+path)
		for _, c := range readNotebook(s.t, path).Cells {
			if c.failed() {
				s.t.Errorf("this cell failed:\n%s\n%s", c.Source, c.printed())
			}
		}
		return
	}
	var fragments []string
	for _, b := range blocks {
		if !wholeProgram.MatchString(b) {
			fragments = append(fragments, b)
		} else if s.runProgram(b, false) == "" {
			s.t.Errorf("this program printed nothing:\n%s", b)
		}
	}
	if fragments != nil {
		s.runProgram(programOf(s.t, fragments), true)
	}
}
