package report

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

// FitFile is the name of the file in a saved folder that darwinfit.Load opens.
const FitFile = "fit.darwinfit"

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

// A file is one that a folder may hold.
type file struct {
	name  string
	write func(io.Writer) error
}

// files lists the files that are derived from a fit.
func files(r darwinfit.Report, o Options, pictures gallery) []file {
	table := func(name string, frame func() dataframe.DataFrame) file {
		return file{name, func(w io.Writer) error { return data.WriteCSV(w, frame()) }}
	}
	list := []file{
		{"summary.txt", func(w io.Writer) error { return WriteText(w, r) }},
		{"summary.json", func(w io.Writer) error { return WriteJSON(w, r) }},
		table("draws.csv", func() dataframe.DataFrame { return data.Draws(r.Result) }),
		table("parameters.csv", func() dataframe.DataFrame { return data.Parameters(r.Result) }),
		table("states.csv", func() dataframe.DataFrame { return data.States(r.Result) }),
	}
	if r.Findings != nil {
		list = append(list, table("findings.csv", func() dataframe.DataFrame { return data.Findings(r.Findings) }),
			table("curves.csv", func() dataframe.DataFrame { return data.Curves(r.Findings) }))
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
	for _, name := range slices.Sorted(maps.Keys(pictures)) {
		list = append(list, file{name + "." + o.format(), func(w io.Writer) error {
			content, err := pictures[name].encode(o)
			if err == nil {
				_, err = w.Write(content)
			}
			return err
		}})
	}
	return append(list, file{"report.html", func(w io.Writer) error { return writePage(w, r, o, maps.Clone(pictures)) }})
}

// Prepare makes the folder, and returns the error that [Save] would give for the
// options or for the files that every fit has.
func Prepare(path string, options Options) error {
	f, err := openFolder(path, options)
	if err != nil {
		return err
	}
	err = f.check(FitFile)
	for _, file := range files(darwinfit.Report{Findings: new(darwinfit.Findings)}, options, nil) {
		err = cmp.Or(err, f.check(file.name))
	}
	return err
}

// Save writes a report to a folder, which it makes if need be: the fit itself,
// its summary as text and JSON, its tables as CSV, its figures, and report.html.
// If the report has no findings, Save derives them. One file that fails does not
// stop the others.
//
// Afterwards the folder holds the files of this fit and of no other. It records
// them in darwinlab.sha256, and so tells them from the user's own, which it
// never removes. It replaces one of those only if it is named as the fit, the
// summaries, the draws or a figure of v0.1.0 is.
func Save(path string, r darwinfit.Report, options Options) (saved Saved, err error) {
	if r.Result == nil {
		return saved, errNoFit
	}
	f, err := openFolder(path, options)
	if err != nil {
		return saved, err
	}
	// The fit goes first, since it can make the rest again.
	if err = r.Result.Save(f.join(FitFile)); err == nil {
		saved.Files, f.written = []string{FitFile}, append(f.written, entry{f.digest(FitFile), FitFile})
	}
	r = withFindings(r)
	pictures := gallery{}.add(r, options)
	if options.format() != "svg" {
		saved.MissingCharacters = pictures.missingCharacters()
	}
	names := []string{FitFile}
	for _, file := range files(r, options, pictures) {
		names = append(names, file.name)
		if failure := f.write(file); failure != nil {
			err = errors.Join(err, failure)
		} else {
			saved.Files = append(saved.Files, file.name)
		}
	}
	if saved.Files == nil {
		return saved, err // The earlier fit stays whole.
	}
	removed, failure := f.keepOnly(names)
	saved.Removed = removed
	return saved, errors.Join(err, failure)
}

func openFolder(path string, options Options) (*folder, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder: %w", err)
	}
	return readFolder(path)
}
