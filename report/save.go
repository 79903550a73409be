package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/internal/folder"
)

// FitFile is the name of the file in a saved folder that darwinfit.Load opens.
const FitFile = "fit.darwinfit"

// kind names a saved folder's result in its manifest.
const kind = "fit"

var errNoFit = errors.New("the report has no fit: set its Result")

// Saved says what [Save] did.
type Saved struct {
	// Files names what was written, in order.
	Files []string
	// Removed names an earlier fit's files, for which this fit has no successor.
	Removed []string
	// MissingCharacters are drawn as boxes in the figures' files. See [Options.Font].
	MissingCharacters string
}

// A File is one file of a saved folder: its Name, and a function Save that
// writes it at a given path.
type File = folder.File

// tables lists a report's files but for its figures and its page.
func tables(r darwinfit.Report) []File {
	table := func(name string, frame func() dataframe.DataFrame) File {
		return folder.Stream(name, func(w io.Writer) error { return data.WriteCSV(w, frame()) })
	}
	list := []File{
		{Name: FitFile, Save: r.Result.Save},
		folder.Stream("summary.txt", func(w io.Writer) error { return WriteText(w, r) }),
		folder.Stream("summary.json", func(w io.Writer) error { return WriteJSON(w, r) }),
		table("draws.csv", func() dataframe.DataFrame { return data.Draws(r.Result) }),
		table("parameters.csv", func() dataframe.DataFrame { return data.Parameters(r.Result) }),
		table("states.csv", func() dataframe.DataFrame { return data.States(r.Result) }),
	}
	if r.Findings != nil {
		list = append(list, table("findings.csv", func() dataframe.DataFrame { return data.Findings(r.Findings) }))
	}
	if f := r.Findings; f != nil && len(f.Curves) > 0 {
		list = append(list, table("curves.csv", func() dataframe.DataFrame { return data.Curves(f) }))
	}
	if f := r.Findings; f != nil && len(f.Trends) > 0 {
		list = append(list, table("index.csv", func() dataframe.DataFrame { return data.Index(f.Trends...) }))
	}
	if r.RedList != nil {
		list = append(list, table("red_list.csv", func() dataframe.DataFrame { return data.RedList(r.RedList) }))
	}
	if f := r.Forecast; f != nil {
		list = append(list, table("forecast.csv", func() dataframe.DataFrame { return data.Forecast(f, r.Below) }))
		if f.Lags != nil {
			list = append(list, table("forecast_lags.csv", func() dataframe.DataFrame { return data.ForecastLags(f) }))
		}
		if f.Totals != nil {
			list = append(list, table("forecast_totals.csv", func() dataframe.DataFrame { return data.ForecastTotals(f, r.Below) }))
		}
	}
	if r.Hindcast != nil {
		list = append(list, table("backtest.csv", func() dataframe.DataFrame { return data.Backtest(r.Hindcast) }))
	}
	if r.Comparison != nil {
		list = append(list, table("comparison.csv", func() dataframe.DataFrame { return data.Comparison(r.Comparison) }))
	}
	return list
}

// drawings returns the files of the figures that can be drawn, and the errors of the others.
func drawings(pictures gallery, o Options) (list []File, err error) {
	for _, name := range slices.Sorted(maps.Keys(pictures)) {
		content, failure := pictures[name].encode(o)
		if failure != nil {
			err = errors.Join(err, fmt.Errorf("the figure %s cannot be drawn: %w", name, failure))
			continue
		}
		list = append(list, folder.Bytes(name+"."+o.format(), content))
	}
	return list, err
}

const pageFile = "report.html"

// Prepare makes the folder, and returns the error that [Save] would give for the
// options, for the files that every fit has, or for files with the further names.
func Prepare(path string, options Options, names ...string) error {
	if err := options.validate(); err != nil {
		return err
	}
	names = append(slices.Clip(names), pageFile, "curves.csv", "index.csv", "paths."+options.format(), "posteriors."+options.format())
	for _, file := range tables(darwinfit.Report{Findings: new(darwinfit.Findings)}) {
		names = append(names, file.Name)
	}
	return folder.Prepare(path, kind, names...)
}

// Save writes a report to a folder, which it makes if need be: the fit itself,
// its summary as text and JSON, its tables as CSV, its figures, and report.html.
// If the report has no findings, Save derives them. Any more files are saved with
// those, or in place of those of the same name.
//
// It replaces all of the fit that the folder held, or nothing. It records its
// files in darwinlab.sha256, and so tells them from the user's own, which it never
// touches. If one of those is in the way, the report goes to a new folder within
// this one, which the error names. A figure that cannot be drawn is an error, but
// does not stop the rest.
func Save(path string, r darwinfit.Report, options Options, more ...File) (saved Saved, err error) {
	if r.Result == nil {
		return saved, errNoFit
	}
	if err := options.validate(); err != nil {
		return saved, err
	}
	r = withFindings(r)
	pictures := gallery{}.add(r, options)
	figures, undrawn := drawings(pictures, options)
	page := folder.Stream(pageFile, func(w io.Writer) error { return writePage(w, r, options, maps.Clone(pictures)) })
	files := slices.Concat(tables(r), figures, []File{page})
	for _, file := range more {
		if i := slices.IndexFunc(files, func(f File) bool { return f.Name == file.Name }); i >= 0 {
			files[i] = file
		} else {
			files = append(files, file)
		}
	}
	saved, err = write(path, kind, files, pictures, options)
	return saved, cmp.Or(err, undrawn)
}

func write(path, kind string, files []File, pictures gallery, options Options) (saved Saved, err error) {
	if saved.Removed, err = folder.Write(path, kind, files); err != nil {
		return saved, err
	}
	for _, file := range files {
		saved.Files = append(saved.Files, file.Name)
	}
	if options.format() != "svg" {
		saved.MissingCharacters = pictures.missingCharacters()
	}
	return saved, nil
}
