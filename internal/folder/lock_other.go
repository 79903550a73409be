//go:build !unix && !windows

package folder

import "os"

func heldElsewhere(*os.File) bool { return false }
