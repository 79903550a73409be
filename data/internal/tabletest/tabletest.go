// Package tabletest makes tables for tests.
package tabletest

import (
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/data/internal/grid"
	"github.com/darwinlab/darwinlab/data/internal/table"
)

// Of reads a table that has " / " between its lines.
func Of(t *testing.T, text string) table.Table {
	t.Helper()
	c, err := grid.PlainCSV([]byte(strings.ReplaceAll(text, " / ", "\n")))
	if err != nil {
		t.Fatal(err)
	}
	cells, err := table.New(c.Frame)
	if err != nil {
		t.Fatal(err)
	}
	return cells
}
