package acceptance

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const module = "github.com/darwinlab/darwinlab"

var checkout = must(filepath.Abs("../.."))

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shell runs programs in one folder, with some more environment variables.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = s.dir
	// The variables given to an outer make must not reach an inner one.
	cmd.Env = append(append(cmd.Environ(), "MAKEFLAGS="), s.env...)
	return cmd
}

// run returns the standard output of a program that must succeed.
func (s shell) run(args ...string) string {
	s.t.Helper()
	cmd := s.command(args...)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s%s", strings.Join(args, " "), err, out, &complaints)
	}
	return string(out)
}

func inCheckout(t *testing.T) shell { return shell{t: t, dir: checkout} }

// copyOfCheckout returns a folder with the files that git tracks, as they now stand.
func copyOfCheckout(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	inCheckout(t).run("bash", "-c", `set -o pipefail; git ls-files -z | tar -c --null -T - | tar -x -C "$0"`, dir)
	return dir
}

// buildCommand returns the path of darwinlab, as built from the checkout.
func buildCommand(t *testing.T) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "darwinlab")
	inCheckout(t).run("go", "build", "-o", program, "./cmd/darwinlab")
	return program
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
}

func readFile(path string) string { return string(must(os.ReadFile(path))) }

func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}
