//go:build !unix && !windows

package batch

import "os"

func heldElsewhere(*os.File) bool { return false }
