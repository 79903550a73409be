package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/report"
)

const savedFit = report.FitFile

// savedFitPath returns the saved fit in path if that is a folder, and otherwise path.
func savedFitPath(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return filepath.Join(path, savedFit)
	}
	return path
}

// save writes the files of --out, if that was given, and returns notes of what it did.
func (o *output) save(r darwinfit.Report) (notes []string, err error) {
	if o.folder == "" {
		return nil, nil
	}
	saved, err := report.Save(o.folder, r, o.files)
	if len(saved.Files) > 0 {
		notes = append(notes, "Wrote to "+o.folder+": "+strings.Join(saved.Files, ", "))
	}
	if len(saved.Removed) > 0 {
		notes = append(notes, "Removed what an earlier run wrote there: "+strings.Join(saved.Removed, ", "))
	}
	if saved.MissingCharacters != "" {
		notes = append(notes, "The figures show boxes for "+saved.MissingCharacters+", which their font lacks. "+
			"Give --font with a .ttf, .otf or .ttc file that has them, or give --figures svg. report.html has the text.")
	}
	return notes, err
}
