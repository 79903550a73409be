package data_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/data"
)

func TestReadVariables(t *testing.T) {
	for _, c := range []struct{ file, content, formula, want string }{
		{"a.json", `{"N": 2, "y": [1, null, "Inf"], "X": [[1, 2], [3, 4]], "on": true, "title": "nests"}`, "y", "map[N:2 X:[[1 2] [3 4]] on:1 y:[1 NaN +Inf]] []"},
		{"a.JSON", "\ufeff{\"log.y\": [1]}", "log_y", "map[log_y:[1]] []"},
		{"a.json", `{"X": [[1, 2], [3]]}`, "X", `"X" is not a number`},
		{"a.json", `{"X": [[[1]]], "y": 1}`, "y // not X", "map[y:1] []"},
		{"a.json", "{\n\"y\": [1, NaN]}", "y", "line 2 is not JSON"},
		{"a.json", `[1, 2]`, "y", "not an object"},
		{"a.json", ``, "y", "line 1 is not JSON"},
		{"a.csv", "site;mass (g)\nwest;1,5\neast;NA\n;2,5\n", "mass_g[site]", "map[mass_g:[1.5 NaN 2.5] site:[1 0 NaN]] [The labels in site are numbered from 0 to 1: east and west.]"},
		{"a.csv", "x,y\n1,2\n2,3o\n3,4\n", "y", "3o"},
		{"a.csv", "x,y\n1,2\n2,3o\n3,4\n", "x", "map[x:[1 2 3]] []"},
		{"a.csv", "site,y\nEast,1\neast,2\n", "a[site]", "taken as two labels"},
		{"a.csv", "a b,a.b\n1,2\n3,4\n", "a_b", "are both a_b"},
	} {
		path := filepath.Join(t.TempDir(), c.file)
		if err := os.WriteFile(path, []byte(c.content), 0o600); err != nil {
			t.Fatal(err)
		}
		variables, notes, err := data.ReadVariables(path, data.Format{}, c.formula)
		if got := fmt.Sprint(variables, notes, err); !strings.Contains(got, c.want) {
			t.Errorf("%q gave %s, want %s", c.content, got, c.want)
		}
	}
}
