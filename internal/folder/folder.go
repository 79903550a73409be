// Package folder writes a result that is made of several files. It replaces a
// whole result or nothing, and never touches a file that the user made or changed.
//
// A manifest of checksums tells the last result's files from the user's. The new
// files are written in a hidden folder, and moved into place when all are on disk.
package folder

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/darwinlab/darwinlab/internal/safefile"
)

// A File is one file of a result.
type File struct {
	// Name has no directory.
	Name string
	// Save writes the file at the path that it is given.
	Save func(path string) error
}

// Stream returns the file whose content write gives.
func Stream(name string, write func(io.Writer) error) File {
	return File{name, func(path string) error { return safefile.Write(path, write) }}
}

// Bytes returns a file with the given content.
func Bytes(name string, content []byte) File {
	return Stream(name, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// Write opens a folder, replaces its result with the files, and closes it.
func Write(path, kind string, files []File) (removed []string, err error) {
	f, err := Open(path, kind)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Replace(files)
}

// Prepare returns, before long work, the error that [Write] would give for files of these names.
func Prepare(path, kind string, names ...string) error {
	f, err := Open(path, kind)
	if err != nil {
		return err
	}
	defer f.Close()
	return f.Check(names...)
}

// CheckInputs refuses an input that the folder's next result would replace or remove.
func CheckInputs(path string, inputs ...string) error {
	m, _ := readManifest(path) // If it cannot be read, nothing will be written.
	for _, input := range inputs {
		for _, e := range m.entries {
			if own := filepath.Join(path, e.name); sameFile(input, own) && digest(own) == e.digest {
				return fmt.Errorf("%s is an input, and part of the result that this run would replace: choose another folder", own)
			}
		}
	}
	return nil
}

// Restore puts back the result that a killed program was replacing, if there is
// one. Call it before reading a folder.
func Restore(path string) error {
	if !exists(filepath.Join(path, workFolder, newFolder, Manifest)) {
		return nil
	}
	f, err := claim(path)
	if err == nil {
		f.Close()
	}
	return err
}

// A Folder is locked against other programs until it is closed.
type Folder struct {
	path, kind string
	lock       *os.File
	forget     func()

	// moving keeps a signal's cleaning up away from files that are being moved.
	moving sync.Mutex
	// rename is where tests make a move fail.
	rename func(from, to string) error
}

// Open makes the folder if need be, and clears what a killed program left there.
// The kind is a noun for the result, such as "fit". A result never replaces one of another kind.
func Open(path, kind string) (*Folder, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder %s: %w", path, errors.Unwrap(err))
	}
	f, err := claim(path)
	if err == nil {
		f.kind = kind
	}
	return f, err
}

func claim(path string) (*Folder, error) {
	held, err := lock(path)
	if err != nil {
		return nil, err
	}
	f := &Folder{path: path, lock: held, rename: os.Rename}
	f.forget = safefile.OnExit(func() {
		f.moving.Lock() // for good
		_ = f.tidy()
		unlock(f.lock)
	})
	if err := f.tidy(); err != nil {
		f.Close()
		return nil, fmt.Errorf("cannot clear what an earlier run left in %s: %w", path, err)
	}
	return f, nil
}

// Close lets other programs write to the folder.
func (f *Folder) Close() {
	f.forget()
	unlock(f.lock)
}

// Check returns an error if a file of one of these names could not take its place.
func (f *Folder) Check(names ...string) error {
	_, err := f.outgoing(names)
	return err
}

// outgoing returns the files that a result with these names replaces or removes:
// those of the last result that the user has not changed.
func (f *Folder) outgoing(names []string) ([]string, error) {
	m, err := readManifest(f.path)
	if err != nil {
		return nil, err
	}
	if m.kind != "" && m.kind != f.kind {
		return nil, fmt.Errorf("%s holds a %s, which a %s does not replace: choose another folder", f.path, m.kind, f.kind)
	}
	var list []string
	unchanged := map[string]bool{}
	for _, e := range m.entries {
		if path := f.join(e.name); !unchanged[e.name] && digest(path) == e.digest && !readOnly(path) {
			list, unchanged[e.name] = append(list, e.name), true
		}
	}
	for _, name := range names {
		switch path := f.join(name); {
		case unchanged[name] || !exists(path):
		case readOnly(path):
			return nil, fmt.Errorf("%s is read-only, so it was left as it is: make it writable, or choose another folder", path)
		default:
			return nil, inTheWay(path)
		}
	}
	return list, nil
}

func (f *Folder) join(names ...string) string { return filepath.Join(f.path, filepath.Join(names...)) }

func inTheWay(path string) error {
	return fmt.Errorf("%s is your own file, or has been edited, so it was left as it is: move it, or choose another folder", path)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func readOnly(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Perm()&0o222 == 0
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}
