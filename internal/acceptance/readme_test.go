package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// codeBlocks returns a page's fenced blocks in one language.
func codeBlocks(page, language string) []string {
	var blocks []string
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// TestREADMECommands runs the sh blocks as one script, in a copy of the checkout.
func TestREADMECommands(t *testing.T) {
	t.Parallel()
	blocks := codeBlocks(readFile(filepath.Join(checkout, "README.md")), "sh")
	if len(blocks) == 0 {
		t.Fatal("the README has no commands")
	}
	dir, bin := copyOfCheckout(t), t.TempDir()

	// The copy stands for the clone. Make only has to know each target, because
	// .ci/run and the other tests here run them.
	script := regexp.MustCompile(`(?m)^(git clone|cd darwinlab).*`).ReplaceAllString(strings.Join(blocks, ""), "")
	script = `make() { command make --dry-run "$@" >/dev/null; }` + "\n" + script
	shell{t, dir, []string{"GOBIN=" + bin, "PATH=" + bin + ":" + os.Getenv("PATH")}}.run("bash", "-euxo", "pipefail", "-c", script)
}

// TestREADMEPrograms runs each go block in a module of its own.
func TestREADMEPrograms(t *testing.T) {
	t.Parallel()
	programs := codeBlocks(readFile(filepath.Join(checkout, "README.md")), "go")
	if len(programs) == 0 {
		t.Fatal("the README has no programs")
	}
	for _, program := range programs {
		if runInNewModule(t, program) == "" {
			t.Errorf("this program printed nothing:\n%s", program)
		}
	}
}

func TestLinksLeadToFiles(t *testing.T) {
	for page := range strings.FieldsSeq(inCheckout(t).run("git", "ls-files", "*.md", "*.ipynb")) {
		path := filepath.Join(checkout, page)
		prose := readFile(path)
		if filepath.Ext(page) == ".ipynb" {
			prose = ""
			for _, c := range readNotebook(t, path).Cells {
				if c.Type == "markdown" {
					prose += string(c.Source) + "\n"
				}
			}
		}
		for _, file := range linkedFiles(prose) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), file)); err != nil {
				t.Errorf("%s links to %s, which is not there", page, file)
			}
		}
	}
}
