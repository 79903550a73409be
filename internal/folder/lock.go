package folder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// lockFile is empty. The system frees its lock however a program ends.
const lockFile = ".darwinlab.lock"

func lock(folder string) (*os.File, error) {
	path := filepath.Join(folder, lockFile)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, fmt.Errorf("no file can be made in %s: %w", folder, errors.Unwrap(err))
	}
	// The last holder may have removed the file between the opening and the locking.
	if heldElsewhere(file) || !stillAt(file, path) {
		_ = file.Close()
		return nil, fmt.Errorf("another run is writing to %s: wait for it to end, and give each run or shard a folder of its own", folder)
	}
	return file, nil
}

func stillAt(file *os.File, path string) bool {
	opened, errOpened := file.Stat()
	named, errNamed := os.Stat(path)
	return errOpened == nil && errNamed == nil && os.SameFile(opened, named)
}

// unlock removes the file too. One that stays does no harm.
func unlock(file *os.File) {
	err := os.Remove(file.Name())
	_ = file.Close()
	if err != nil {
		_ = os.Remove(file.Name()) // Windows removes no open file.
	}
}
