package grid

import (
	"fmt"
)

// Limits on a table, far above what a field study holds.
const (
	maxFileBytes     = 64 << 20
	maxUnpackedBytes = 256 << 20
	maxRows          = 1 << 20
	maxColumns       = 1000
	maxCells         = 10_000_000
)

var (
	errTooLarge     = fmt.Errorf("it is larger than the limit of %d MB: keep only the rows and columns that you need", maxFileBytes>>20)
	errTooWide      = fmt.Errorf("it has more than the limit of %d columns: keep only those that you need", maxColumns)
	errTooManyCells = fmt.Errorf("it has more than the limit of %d cells: keep only the rows and columns that you need", maxCells)
)

func tooManyRows(limit int) error {
	return fmt.Errorf("it has more than the limit of %d rows: keep only those that you need", limit)
}
