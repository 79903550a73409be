package folder

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// heldElsewhere locks a file until it is closed, unless another has it.
func heldElsewhere(file *os.File) bool {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	return errors.Is(windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped)), windows.ERROR_LOCK_VIOLATION)
}
