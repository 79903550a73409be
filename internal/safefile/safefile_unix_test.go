//go:build unix

package safefile

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestPermissionsComeFromTheUmaskOrTheOldFile(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o077))
	path := filepath.Join(t.TempDir(), "result")
	for _, want := range []os.FileMode{0o600, 0o664} {
		if err := Write(path, func(io.Writer) error { return nil }); err != nil {
			t.Fatal(err)
		}
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := info.Mode().Perm(); got != want {
			t.Errorf("got mode %v, want %v", got, want)
		}
		if err := os.Chmod(path, 0o664); err != nil {
			t.Fatal(err)
		}
	}
}

func writeNew(path string) error {
	return Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return err
	})
}

func TestAReadOnlyFileIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "result")
	if err := os.WriteFile(path, []byte("old"), 0o444); err != nil {
		t.Fatal(err)
	}
	if err := writeNew(path); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("got error %v", err)
	}
	if got, _ := os.ReadFile(path); string(got) != "old" {
		t.Errorf("the file holds %q", got)
	}
}

func TestLinksAreWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("deep/down", 0o755); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{
		"short": "deep/down", "deep/down/first": "../second", "deep/second": "result", "loop": "loop", "lost": "absent/result",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Fatal(err)
		}
	}
	for range 2 { // to no file, and then to one
		if err := writeNew("short/first"); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile("deep/result")
		if _, err := os.Readlink("short/first"); err != nil || string(got) != "new" {
			t.Errorf("the link is gone (%v), or its target holds %q", err, got)
		}
	}
	for path, want := range map[string]string{"loop": "loop", "lost": "no file can be made in absent"} {
		if err := writeNew(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got error %v", path, err)
		}
	}
}
