//go:build unix

package simd

import "golang.org/x/sys/unix"

// mapExecutable returns a copy of code that can be run. Its memory is never
// writable and executable at once.
func mapExecutable(code []byte) ([]byte, error) {
	memory, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(memory, code)
	if err := unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		unmap(memory)
		return nil, err
	}
	return memory, nil
}

// unmap has nobody to tell of a failure, which would only leak the pages.
func unmap(memory []byte) { _ = unix.Munmap(memory) }
