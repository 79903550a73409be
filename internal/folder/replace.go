package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A result is written in workFolder/newFolder, its manifest last. The old files
// then move to workFolder/oldFolder, and the new ones into place, the manifest
// last again. So two results are never side by side, a manifest in place means a
// whole result, and one in newFolder means that there are moves to undo.
const (
	workFolder = ".darwinlab-work"
	newFolder  = "new"
	oldFolder  = "old"
)

// Replace puts the files in place of the folder's result, and returns the names
// of those old files that have no successor. After an error the old result is
// whole. If the new one was written but could not take its place, it is kept in
// a folder within this one, which the error names.
func (f *Folder) Replace(files []File) (removed []string, err error) {
	names, err := f.stage(files)
	f.moving.Lock()
	defer f.moving.Unlock()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("nothing in %s was changed: %w", f.path, err), f.tidy())
	}
	old, err := f.outgoing(names)
	if err == nil {
		err = f.swap(old, names)
	}
	if err != nil {
		return nil, errors.Join(err, f.setAside())
	}
	_ = f.tidy() // The result is in place, and the next run tries again.
	return slices.DeleteFunc(old, func(name string) bool { return slices.Contains(names, name) }), nil
}

// stage writes the new result out of sight.
func (f *Folder) stage(files []File) (names []string, err error) {
	err = errors.Join(os.Mkdir(f.join(workFolder), 0o700), // The old files may be private.
		os.Mkdir(f.join(workFolder, newFolder), 0o777), os.Mkdir(f.join(workFolder, oldFolder), 0o777))
	if err != nil {
		return nil, err
	}
	m := manifest{kind: f.kind}
	for _, file := range files {
		if !plainName(file.Name) || slices.Contains(names, file.Name) {
			return nil, fmt.Errorf("%q cannot name a file of the result", file.Name)
		}
		path := f.join(workFolder, newFolder, file.Name)
		if err := file.Save(path); err != nil {
			return nil, err
		}
		sum := digest(path)
		if sum == "" {
			return nil, fmt.Errorf("%s cannot be read back", path)
		}
		names, m.entries = append(names, file.Name), append(m.entries, entry{sum, file.Name})
	}
	return names, Bytes(Manifest, m.bytes()).Save(f.join(workFolder, newFolder, Manifest))
}

func (f *Folder) swap(old, names []string) error {
	if exists(f.join(Manifest)) {
		old = slices.Concat([]string{Manifest}, old)
	}
	for _, name := range old {
		if err := f.rename(f.join(name), f.join(workFolder, oldFolder, name)); err != nil {
			return fmt.Errorf("cannot replace %s: %w: close any program that has it open", f.join(name), errors.Unwrap(err))
		}
	}
	for _, name := range slices.Concat(names, []string{Manifest}) {
		staged := f.join(workFolder, newFolder, name)
		if info, err := os.Stat(f.join(workFolder, oldFolder, name)); err == nil {
			_ = os.Chmod(staged, info.Mode().Perm()) // Some file systems have no permissions.
		}
		if err := f.rename(staged, f.join(name)); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.join(name), errors.Unwrap(err))
		}
	}
	return nil
}

// undo reverses as much of a swap as was done. It may itself be cut short, and run again.
func (f *Folder) undo() error {
	staged, err := readManifest(f.join(workFolder, newFolder))
	if err != nil || staged.kind == "" {
		return err
	}
	for _, e := range staged.entries {
		if home := f.join(workFolder, newFolder, e.name); !exists(home) && digest(f.join(e.name)) == e.digest {
			if err := f.rename(f.join(e.name), home); err != nil {
				return err
			}
		}
	}
	old, err := readManifest(f.join(workFolder, oldFolder))
	if err != nil {
		return err
	}
	for _, e := range append(old.entries, entry{name: Manifest}) {
		// What has the name by now is the user's.
		if away := f.join(workFolder, oldFolder, e.name); exists(away) && !exists(f.join(e.name)) {
			if err := f.rename(away, f.join(e.name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// tidy leaves one whole result, and no work folder.
func (f *Folder) tidy() error {
	if err := f.undo(); err != nil {
		return err
	}
	// The manifest goes first, or a later undo would take missing files for moved ones.
	if err := os.Remove(f.join(workFolder, newFolder, Manifest)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return removeAll(f.join(workFolder))
}

// removeAll is os.RemoveAll by the oldest calls. Wine lacks the one that that makes.
func removeAll(path string) error {
	if info, err := os.Lstat(path); err != nil {
		return nil
	} else if info.IsDir() {
		entries, _ := os.ReadDir(path) // What stays makes Remove fail.
		for _, e := range entries {
			_ = removeAll(filepath.Join(path, e.Name()))
		}
	}
	return os.Remove(path)
}

// setAside restores the old result and keeps the new, which may have taken hours.
// Its error says what became of that.
func (f *Folder) setAside() error {
	if err := f.undo(); err != nil {
		return fmt.Errorf("the next run will put the earlier result back: %w", err)
	}
	aside := f.join("new")
	for i := 2; exists(aside); i++ {
		aside = f.join(fmt.Sprint("new-", i))
	}
	err := f.rename(f.join(workFolder, newFolder), aside)
	if err == nil {
		err = fmt.Errorf("the new %s is in %s instead", f.kind, aside)
	}
	return errors.Join(err, f.tidy())
}
