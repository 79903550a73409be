package acceptance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

const installPage = "docs/install.md"

// installSteps returns the block of the page's commands that holds a text.
func installSteps(t *testing.T, text string) string {
	t.Helper()
	const tested = 4
	blocks := codeBlocks(installPage, "sh")
	i := slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, text) })
	if i < 0 || len(blocks) != tested {
		t.Fatalf("%s has no commands with %q, or has more than the %d blocks that are tested", installPage, text, tested)
	}
	return blocks[i]
}

// wantMainJob runs an installed command far from the checkout.
func wantMainJob(t *testing.T, program string) {
	t.Helper()
	elsewhere := shell{t: t, dir: t.TempDir()}
	wantText(t, elsewhere.run(program, "--version"), "darwinlab v")
	wantText(t, elsewhere.run(program, "--help"), "Examples:")
	var report struct {
		Parameters map[string]struct{ Estimate, Lower, Upper, RHat float64 }
	}
	check(t, json.Unmarshal([]byte(elsewhere.run(program, "fit", "--json", "--out", "trout")), &report))
	if w := report.Parameters["w[length_mm]"]; !(0 < w.Lower && w.Lower < w.Estimate && w.Estimate < w.Upper && w.RHat < 1.01) {
		t.Errorf("the trout's w[length_mm] is %+v", w)
	}
	wantText(t, readFile(filepath.Join(elsewhere.dir, "trout", "report.html")), "<td>w[length_mm]</td>", `<img src="data:image/png;base64,`, "</html>")
}

func TestInstallFromTheClone(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	sh := shell{t, t.TempDir(), []string{"GOBIN=" + bin, "PATH=" + bin + ":" + os.Getenv("PATH"), "CHECKOUT=" + checkout}}
	sh.runCommands([]string{installSteps(t, "go install ./cmd")})
	wantText(t, readFile(filepath.Join(sh.dir, "trout", "report.html")), "</html>")
}

// TestGoInstall fetches the last commit from a git URL, with git's settings in a file of the test's own.
func TestGoInstall(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	commit := strings.TrimSpace(inCheckout(t).run("git", "rev-parse", "HEAD"))
	steps := strings.NewReplacer("/srv/git/darwinlab", checkout, "@main", "@"+commit).Replace(installSteps(t, "insteadOf"))
	shell{t, t.TempDir(), []string{"GOBIN=" + bin, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL=" + filepath.Join(t.TempDir(), "gitconfig")}}.script(steps)
	wantMainJob(t, filepath.Join(bin, "darwinlab"))
}

func TestArchive(t *testing.T) {
	t.Parallel()
	sh := shell{t: t, dir: t.TempDir()}
	archive := inCheckout(t).run("make", "-s", "--no-print-directory", "dist", "DIST_DIR="+sh.dir, "PLATFORMS=linux/"+runtime.GOARCH)
	unpacked := strings.TrimSuffix(strings.TrimSpace(archive), ".tar.gz")
	sh.script(strings.ReplaceAll(installSteps(t, "tar "), "amd64", runtime.GOARCH))
	wantText(t, sh.run("find", "."), "/README.md", "/docs/install.md", "/trout/report.html")
	wantMainJob(t, filepath.Join(unpacked, "darwinlab"))
}

func TestNewModule(t *testing.T) {
	t.Parallel()
	programs := codeBlocks(installPage, "go")
	if len(programs) != 1 {
		t.Fatalf("%s has %d Go programs, want 1", installPage, len(programs))
	}
	sh := shell{t: t, dir: t.TempDir()}
	writeFile(t, filepath.Join(sh.dir, "main.go"), programs[0])
	wantText(t, sh.script(strings.Replace(installSteps(t, "go mod init"), "../darwinlab", checkout, 1)), "w[length_mm]", "kappa[length_mm]")
}
