//go:build unix

package folder

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAReplacedFileKeepsItsPermissions(t *testing.T) {
	path := holding(t, first())
	check(t, os.Chmod(filepath.Join(path, "a.csv"), 0o600))
	_, err := Write(path, "fit", filesOf(second()))
	check(t, err)
	info, err := os.Stat(filepath.Join(path, "a.csv"))
	check(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("its mode is %v", info.Mode())
	}
}

func TestALinkIsTheUsers(t *testing.T) {
	path, elsewhere := holding(t, first()), filepath.Join(t.TempDir(), "a.csv")
	check(t, os.Rename(filepath.Join(path, "a.csv"), elsewhere))
	check(t, os.Symlink(elsewhere, filepath.Join(path, "a.csv")))
	expectError(t, Prepare(path, "fit", "a.csv"), "your own")

	link := filepath.Join(t.TempDir(), "input")
	check(t, os.Symlink(filepath.Join(path, "same.txt"), link))
	expectError(t, CheckInputs(path, link), "is an input")
}
