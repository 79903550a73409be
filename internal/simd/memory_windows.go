package simd

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// mapExecutable returns a copy of code that can be run. Its memory is never
// writable and executable at once.
func mapExecutable(code []byte) ([]byte, error) {
	size := uintptr(len(code))
	address, err := windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	// The pages are not Go's, so their address is as good as a pointer.
	memory := unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), size)
	copy(memory, code)
	err = windows.VirtualProtect(address, size, windows.PAGE_EXECUTE_READ, new(uint32))
	if err == nil {
		err = flushInstructions(address, size)
	}
	if err != nil {
		unmap(memory)
		return nil, err
	}
	return memory, nil
}

// flushInstructions is needed on Arm, where new code does not reach the instruction cache by itself.
func flushInstructions(address, size uintptr) error {
	flush := windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")
	if ok, _, err := flush.Call(uintptr(windows.CurrentProcess()), address, size); ok == 0 {
		return err
	}
	return nil
}

// unmap has nobody to tell of a failure, which would only leak the pages.
func unmap(memory []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&memory[0])), 0, windows.MEM_RELEASE)
}
