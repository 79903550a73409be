package acceptance

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// TestManualCanBeFinished counts words as wc -w does, code and tables included.
func TestManualCanBeFinished(t *testing.T) {
	const budget, readmeBudget = 25_000, 750
	total := 0
	for page := range strings.FieldsSeq(inCheckout(t).run("git", "ls-files", "README.md", "docs/*.md", ":!docs/contributing.md")) {
		count := len(strings.Fields(readFile(filepath.Join(checkout, page))))
		t.Logf("%6d %s", count, page)
		total += count
		if page == "README.md" && count > readmeBudget {
			t.Errorf("the README has %d words, and a page holds %d", count, readmeBudget)
		}
	}
	if total == 0 || total > budget {
		t.Errorf("the manual has %d words, want at most %d. Move details of method to the doc comment of their code", total, budget)
	}
}

// TestGuidesAreRun holds the guides to the kinds of block that TestDocs runs or saves.
func TestGuidesAreRun(t *testing.T) {
	guides := strings.Split(readFile(filepath.Join(checkout, "docs", "guides.md")), "\n## ")[1:]
	if len(guides) == 0 {
		t.Fatal("there are no guides")
	}
	for _, guide := range guides {
		title, _, _ := strings.Cut(guide, "\n")
		blocks := blocksIn(guide)
		if !slices.ContainsFunc(blocks, func(b block) bool { return b.language == "sh" }) || !strings.Contains(guide, "**Report**") {
			t.Errorf("%q needs commands, and a paragraph on what to report", title)
		}
		for _, b := range blocks {
			if b.file == "" && !slices.Contains([]string{"sh", "go", "python", "r"}, b.language) {
				t.Errorf("no test runs this block of %q:\n%s", title, b.text)
			}
		}
	}
}

var (
	localLink = regexp.MustCompile(`\]\(([^):]+)\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	fenced    = regexp.MustCompile("(?s)```.*?```")
	notInSlug = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// leadsSomewhere reports that a path exists, and has the heading that any #anchor names.
func leadsSomewhere(t *testing.T, target string) bool {
	t.Helper()
	path, anchor, _ := strings.Cut(target, "#")
	if _, err := os.Stat(path); err != nil || anchor == "" {
		return err == nil
	}
	return slices.ContainsFunc(heading.FindAllStringSubmatch(fenced.ReplaceAllString(proseOf(t, path), ""), -1), func(match []string) bool {
		return anchor == strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-")
	})
}

// proseOf returns a page, or a notebook's Markdown cells.
func proseOf(t *testing.T, path string) string {
	t.Helper()
	if filepath.Ext(path) != ".ipynb" {
		return readFile(path)
	}
	var prose strings.Builder
	for _, c := range readNotebook(t, path).Cells {
		if c.Type == "markdown" {
			prose.WriteString(string(c.Source) + "\n")
		}
	}
	return prose.String()
}

func TestLinksLeadSomewhere(t *testing.T) {
	for page := range strings.FieldsSeq(inCheckout(t).run("git", "ls-files", "*.md", "*.ipynb")) {
		path := filepath.Join(checkout, page)
		prose := mathematics.ReplaceAllString(codeSpans.ReplaceAllString(proseOf(t, path), ""), "")
		for _, match := range localLink.FindAllStringSubmatch(prose, -1) {
			target := filepath.Join(filepath.Dir(path), match[1])
			if strings.HasPrefix(match[1], "#") {
				target = path + match[1]
			}
			if !leadsSomewhere(t, target) {
				t.Errorf("%s links to %s, which is not there", page, match[1])
			}
		}
	}
}

// TestNamedPagesExist covers comments, messages, help and scripts, which name a page without a link.
func TestNamedPagesExist(t *testing.T) {
	named := inCheckout(t).run("git", "grep", "-IoE", `docs/[a-z]+\.md(#[a-z0-9-]+)?`, "--", ":!internal/acceptance/testdata")
	for line := range strings.Lines(named) {
		file, page, _ := strings.Cut(strings.TrimSpace(line), ":")
		if !leadsSomewhere(t, filepath.Join(checkout, page)) {
			t.Errorf("%s names %s, which is not there", file, page)
		}
	}
}
