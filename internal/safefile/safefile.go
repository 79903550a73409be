// Package safefile writes files so that a failure leaves the old file whole.
package safefile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Write gives write a new file beside path, and moves that file to path only
// when all of it is on disk. An existing file keeps its permissions, and is
// refused if it is read-only. A link is followed, even if it leads to no file yet.
func Write(path string, write func(io.Writer) error) error {
	d, err := newDraft(path)
	if err == nil {
		if err = d.fill(write); err == nil {
			err = os.Rename(d.file.Name(), d.target)
		}
		err = errors.Join(err, d.discard())
	}
	return named(path, err)
}

func named(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// unfinished holds the drafts' names, and what else is to be cleared. It is global because a signal is.
var unfinished = struct {
	sync.Mutex
	names    map[string]bool
	cleanups map[*func()]bool
}{names: map[string]bool{}, cleanups: map[*func()]bool{}}

// OnExit has [Exit] call cleanup, until forget is called. It must not call this package.
func OnExit(cleanup func()) (forget func()) {
	unfinished.Lock()
	defer unfinished.Unlock()
	unfinished.cleanups[&cleanup] = true
	return func() {
		unfinished.Lock()
		defer unfinished.Unlock()
		delete(unfinished.cleanups, &cleanup)
	}
}

// Exit removes the new files of the writes that are under way, and ends the program.
func Exit(status int) {
	unfinished.Lock() // for good, so that no other write begins
	for name := range unfinished.names {
		_ = os.Remove(name)
	}
	for cleanup := range unfinished.cleanups {
		(*cleanup)()
	}
	os.Exit(status)
}

const draftPrefix = ".darwinlab-"

// RemoveDrafts removes the new files that killed programs left in a folder. No
// other program may be writing there.
func RemoveDrafts(folder string) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if digits, ok := strings.CutPrefix(entry.Name(), draftPrefix); ok && len(digits) == 16 && strings.Trim(digits, "0123456789abcdef") == "" {
			if failure := os.Remove(filepath.Join(folder, entry.Name())); !errors.Is(failure, fs.ErrNotExist) {
				err = errors.Join(err, failure)
			}
		}
	}
	return err
}

// A draft is a new file that is to take its target's place.
type draft struct {
	file   *os.File
	target string
	old    fs.FileInfo // nil if there is no such file yet
}

func newDraft(path string) (*draft, error) {
	target, err := followLinks(path)
	if err != nil {
		return nil, err
	}
	d, mode := &draft{target: target}, fs.FileMode(0o666)
	if old, err := os.Stat(target); err == nil {
		if err := checkReplaceable(target, old); err != nil {
			return nil, err
		}
		d.old, mode = old, old.Mode().Perm()
	}
	folder, _ := filepath.Split(target)
	name := fmt.Sprintf("%s%s%016x", folder, draftPrefix, rand.Uint64())

	unfinished.Lock()
	defer unfinished.Unlock()
	// Unlike os.CreateTemp, this leaves a new file's permissions to the umask.
	if d.file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
		return nil, fmt.Errorf("no file can be made in %s: %w", filepath.Dir(target), errors.Unwrap(err))
	}
	unfinished.names[name] = true
	return d, nil
}

// checkReplaceable is needed because a rename asks only the folder's permission.
func checkReplaceable(path string, old fs.FileInfo) error {
	if !old.Mode().IsRegular() {
		return errors.New("it is not a regular file: choose another name")
	}
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		err = f.Close()
	}
	if old.Mode().Perm()&0o222 == 0 || errors.Is(err, fs.ErrPermission) {
		return errors.New("it is read-only: make it writable, or choose another name")
	}
	return err
}

// followLinks returns where a chain of links ends. Unlike filepath.EvalSymlinks,
// it needs no file there. It does not clean paths, since ".." may follow a link.
func followLinks(path string) (string, error) {
	const maxLinks = 40 // as in Linux
	for range maxLinks {
		next, err := os.Readlink(path)
		if err != nil {
			return path, nil
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(next) {
			next = folder + next
		}
		path = next
	}
	return "", errors.New("its links go round in a loop: choose another name")
}

// fill writes and closes the draft.
func (d *draft) fill(write func(io.Writer) error) error {
	buffered := bufio.NewWriter(d.file)
	err := write(buffered)
	if err == nil {
		err = errors.Join(buffered.Flush(), d.file.Sync())
	}
	if err == nil && d.old != nil {
		err = d.file.Chmod(d.old.Mode().Perm())
	}
	return errors.Join(err, d.file.Close())
}

// discard removes the draft, unless it has been moved into place.
func (d *draft) discard() error {
	unfinished.Lock()
	defer unfinished.Unlock()
	delete(unfinished.names, d.file.Name())
	if err := os.Remove(d.file.Name()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
