package acceptance

import (
	"encoding/json"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// wantMainJob runs an installed command far from the checkout.
func wantMainJob(t *testing.T, program string) {
	t.Helper()
	elsewhere := shell{t: t, dir: t.TempDir()}
	wantText(t, elsewhere.run(program, "--version"), "darwinlab v")
	wantText(t, elsewhere.run(program, "--help"), "Examples:")
	var report struct {
		Parameters map[string]struct{ Estimate, Lower, Upper, RHat float64 }
	}
	check(t, json.Unmarshal([]byte(elsewhere.run(program, "fit", "--json")), &report))
	if w := report.Parameters["w[length_mm]"]; !(0 < w.Lower && w.Lower < w.Estimate && w.Estimate < w.Upper && w.RHat < 1.01) {
		t.Errorf("the trout's w[length_mm] is %+v", w)
	}
}

// TestGoInstall fetches the last commit, as docs/install.md describes.
func TestGoInstall(t *testing.T) {
	t.Parallel()
	bin := t.TempDir()
	commit := strings.TrimSpace(inCheckout(t).run("git", "rev-parse", "HEAD"))
	shell{t, t.TempDir(), []string{
		"GOBIN=" + bin, "GOPRIVATE=" + module, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + checkout + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}}.run("go", "install", module+"/cmd/darwinlab@"+commit)
	wantMainJob(t, filepath.Join(bin, "darwinlab"))
}

func TestArchive(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	archive := inCheckout(t).run("make", "-s", "--no-print-directory", "dist", "DIST_DIR="+dir, "PLATFORMS=linux/"+runtime.GOARCH)
	archive = strings.TrimSpace(archive)
	wantText(t, shell{t: t, dir: dir}.run("tar", "-xvzf", archive), "/README.md", "/docs/install.md")
	wantMainJob(t, filepath.Join(strings.TrimSuffix(archive, ".tar.gz"), "darwinlab"))
}

// TestNewModule runs the program in docs/install.md.
func TestNewModule(t *testing.T) {
	t.Parallel()
	programs := codeBlocks(readFile(filepath.Join(checkout, "docs", "install.md")), "go")
	if len(programs) != 1 {
		t.Fatalf("docs/install.md has %d Go programs, want 1", len(programs))
	}
	wantText(t, runInNewModule(t, programs[0]), "w[length_mm]", "kappa[length_mm]")
}

func runInNewModule(t *testing.T, program string) string {
	t.Helper()
	sh := shell{t: t, dir: t.TempDir()}
	writeFile(t, filepath.Join(sh.dir, "main.go"), program)
	sh.run("go", "mod", "init", "study")
	sh.run("go", "mod", "edit", "-require="+module+"@v0.0.0", "-replace="+module+"="+checkout)
	sh.run("go", "mod", "tidy")
	return sh.run("go", "run", ".")
}
