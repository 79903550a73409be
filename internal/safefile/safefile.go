// Package safefile writes files so that a failure leaves the old file whole.
package safefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Write gives write a new file beside path, and moves that file to path only
// when all of it is on disk. An existing file keeps its permissions.
func Write(path string, write func(io.Writer) error) error {
	if err := replace(path, write); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

func replace(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := os.FileMode(0o666)
	old, err := os.Stat(path)
	exists := err == nil
	if exists {
		if !old.Mode().IsRegular() {
			return errors.New("it is not a regular file: choose another name")
		}
		mode = old.Mode().Perm()
	}
	// Unlike os.CreateTemp, this leaves a new file's permissions to the umask.
	f, err := os.OpenFile(filepath.Join(filepath.Dir(path), fmt.Sprintf(".darwinlab-%016x", rand.Uint64())), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(f)
	if err = write(buffered); err == nil {
		err = errors.Join(buffered.Flush(), f.Sync())
	}
	if err == nil && exists {
		err = f.Chmod(mode)
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return nil
}
