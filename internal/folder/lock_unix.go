//go:build unix

package folder

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// heldElsewhere locks a file until it is closed, unless another has it. Some
// clusters' file systems have no locks, and there a run goes on without one.
func heldElsewhere(file *os.File) bool {
	return errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
}
