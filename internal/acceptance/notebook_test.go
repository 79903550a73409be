package acceptance

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// notebook is the part of the .ipynb format, version 4, that the tests read.
type notebook struct{ Cells []cell }

type cell struct {
	Type    string `json:"cell_type"`
	Count   int    `json:"execution_count"`
	Source  text
	Outputs []output
}

type output struct {
	Type   string `json:"output_type"`
	Text   text
	Evalue string
	Data   map[string]text
}

// text is a string that the format may split into lines.
type text string

func (t *text) UnmarshalJSON(encoded []byte) error {
	var lines []string
	if json.Unmarshal(encoded, &lines) != nil {
		return json.Unmarshal(encoded, (*string)(t))
	}
	*t = text(strings.Join(lines, ""))
	return nil
}

// printed returns the plain text of the cell's outputs.
func (c cell) printed() string {
	var b strings.Builder
	for _, o := range c.Outputs {
		b.WriteString(string(o.Text) + o.Evalue)
		if plain, ok := o.Data["text/plain"]; ok {
			b.WriteString(string(plain) + "\n")
		}
	}
	return b.String()
}

func (c cell) failed() bool {
	return slices.ContainsFunc(c.Outputs, func(o output) bool { return o.Type == "error" })
}

var (
	codeSpans   = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	mathematics = regexp.MustCompile(`\$\$[^$]+\$\$|\$[^$]+\$`)
)

// content counts what a browser should show of the cell.
func (c cell) content() content {
	var want content
	if c.Type == "markdown" {
		want.Formulas = len(mathematics.FindAllString(codeSpans.ReplaceAllString(string(c.Source), ""), -1))
	}
	for _, o := range c.Outputs {
		if _, ok := o.Data["image/png"]; ok {
			want.Figures++
		}
		want.Tables += strings.Count(string(o.Data["text/html"]), "<table>")
	}
	return want
}

func readNotebook(t *testing.T, path string) notebook {
	t.Helper()
	var n notebook
	check(t, json.Unmarshal([]byte(readFile(path)), &n))
	return n
}

// expectsFailure tags a cell whose failure does not stop nbconvert.
var expectsFailure = []string{"raises-exception"}

// writeNotebook writes a notebook of code cells that have not been run.
func writeNotebook(t *testing.T, path string, sources ...string) {
	t.Helper()
	cells := make([]object, len(sources))
	for i, source := range sources {
		cells[i] = object{"cell_type": "code", "id": fmt.Sprint(i), "source": source,
			"metadata": object{"tags": expectsFailure}, "execution_count": nil, "outputs": []any{}}
	}
	writeFile(t, path, string(must(json.Marshal(object{
		"nbformat": 4, "nbformat_minor": 5, "cells": cells,
		"metadata": object{"kernelspec": object{"name": "gonb", "display_name": "Go (gonb)", "language": "go"}},
	}))))
}

// eachNotebook runs a parallel subtest for each of the project's notebooks.
func eachNotebook(t *testing.T, test func(t *testing.T, name string, committed notebook)) {
	paths := must(filepath.Glob(filepath.Join(checkout, "notebooks", "*.ipynb")))
	if len(paths) == 0 {
		t.Fatal("there are no notebooks")
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".ipynb")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name, readNotebook(t, path))
		})
	}
}

func TestNotebooksAreReadyToShare(t *testing.T) {
	const maxLines = 30
	localPath := regexp.MustCompile(`/(tmp|home|root|Users)/`)
	eachNotebook(t, func(t *testing.T, _ string, n notebook) {
		code := slices.DeleteFunc(n.Cells, func(c cell) bool { return c.Type != "code" })
		wantText(t, string(code[0].Source), "%noautoget")
		wantText(t, string(code[len(code)-1].Source), "show.Versions(")
		for i, c := range code {
			switch {
			case c.Count != i+1 || c.failed():
				t.Errorf("cell %d has not been run in order and without error: run make notebooks", i+1)
			case strings.Count(string(c.Source), "\n") >= maxLines:
				t.Errorf("cell %d is longer than %d lines", i+1, maxLines)
			case strings.Contains(c.printed(), "differs from the original example's"):
				t.Errorf("cell %d was saved with a claim that is false:\n%s", i+1, c.printed())
			case localPath.MatchString(c.printed()):
				t.Errorf("cell %d prints a local path:\n%s", i+1, c.printed())
			}
			for _, o := range c.Outputs {
				if _, plain := o.Data["text/plain"]; o.Data != nil && !plain {
					t.Errorf("cell %d holds a progress bar, or another output that is not from package show", i+1)
				}
			}
		}
	})
}

// sameWords compares two outputs, whatever the order in which their parts arrived.
func sameWords(a, b string) bool {
	sorted := func(s string) []string { return slices.Sorted(strings.FieldsSeq(s)) }
	return slices.Equal(sorted(a), sorted(b))
}
