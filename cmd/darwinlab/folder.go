package main

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/figure"
	"github.com/darwinlab/darwinlab/internal/safefile"
)

const savedFit = "fit.darwinfit"

// savedFitPath returns the saved fit in path if that is a folder, and otherwise path.
func savedFitPath(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, savedFit)
	}
	return path
}

// save writes the files of --out, and returns the names of those that it could.
func save(folder string, report darwinfit.Report) (written []string, err error) {
	file := func(name string, write func(path string) error) {
		if failure := write(filepath.Join(folder, name)); failure != nil {
			err = errors.Join(err, failure)
		} else {
			written = append(written, name)
		}
	}
	summary := func(name string, write func(io.Writer, darwinfit.Report) error) {
		file(name, func(path string) error {
			return safefile.Write(path, func(w io.Writer) error { return write(w, report) })
		})
	}
	result := report.Result
	file(savedFit, result.Save)
	summary("summary.txt", writeText)
	summary("summary.json", writeJSON)
	file("draws.csv", func(path string) error { return data.Write(path, data.Draws(result)) })
	figures := figure.Report(report)
	for _, name := range slices.Sorted(maps.Keys(figures)) {
		file(name+".png", figures[name].Save)
	}
	return written, err
}
