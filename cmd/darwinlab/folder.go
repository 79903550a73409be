package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/internal/folder"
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

// checkInputs refuses to read a file that --out would replace. "-" is standard input.
func (o *output) checkInputs(files ...string) error {
	if o.folder == "" {
		return nil
	}
	inputs := slices.Concat(files, o.scenarioFiles)
	if i := slices.Index(inputs, "-"); i >= 0 {
		inputs[i] = os.Stdin.Name()
	}
	return folder.CheckInputs(o.folder, inputs...)
}

// askedFiles names the files that the flags add to those of every fit.
func (o *output) askedFiles() (names []string) {
	add := func(name string, asked bool) {
		if asked {
			names = append(names, name+".csv", name+"."+cmp.Or(o.files.Figures, "png"))
		}
	}
	add("forecast", o.forecast > 0 || o.scenarioFiles != nil)
	add("red_list", o.redList || o.generation > 0)
	add("comparison", o.compare)
	add("backtest", o.backtest)
	return names
}

// save writes the files of --out, if that was given, and returns notes of what it did.
func (o *output) save(r darwinfit.Report) (notes []string, err error) {
	if o.folder == "" {
		return nil, nil
	}
	more, err := o.forecastRecord(r)
	if err != nil {
		return nil, err
	}
	if o.fit != nil {
		more = append(more, folder.Bytes(savedFit, o.fit))
	}
	saved, err := report.Save(o.folder, r, o.files, more...)
	return o.notes(saved), err
}

func (o *output) notes(saved report.Saved) (notes []string) {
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
	return notes
}
