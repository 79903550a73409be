package darwinfit

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/envelope"
	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/safefile"
)

const maxSavedSize = 1 << 30

// savedKind is the envelope of a saved fit.
func savedKind() envelope.Kind {
	return envelope.Kind{Title: "darwinfit fit", Noun: "fit", Format: 3, LastCRCFormat: 1}
}

// UnmarshalBinary sets r to the fit that MarshalBinary encoded, in this release
// or an earlier one.
func (r *Result) UnmarshalBinary(data []byte) error {
	if r == nil {
		return errors.New("darwinfit: cannot load into a nil *Result: give new(Result)")
	}
	content, err := savedKind().Open(data)
	if err != nil {
		return fmt.Errorf("darwinfit: %w", err)
	}
	read := readSaved
	if content.Format == 1 {
		read = readFormat1
	}
	loaded := read(content)
	if loaded == nil {
		return fmt.Errorf("darwinfit: %w", savedKind().Damaged())
	}
	*r = *loaded
	return nil
}

// MarshalBinary returns the bytes that Save writes.
func (r *Result) MarshalBinary() ([]byte, error) {
	r = r.orEmpty()
	if r.fitted == nil {
		return nil, errNotFitted
	}
	data, err := savedKind().Seal(r.saved())
	if err != nil {
		return nil, fmt.Errorf("darwinfit: %w", err)
	}
	return data, nil
}

// Save writes the fit to a file, with its data, settings and seed. A failed
// write leaves an older file whole.
func (r *Result) Save(path string) error {
	data, err := r.MarshalBinary()
	if err != nil {
		return err
	}
	if len(data) > maxSavedSize {
		return fmt.Errorf("darwinfit: the fit takes %d bytes and Load's limit is %d: make fewer draws", len(data), maxSavedSize)
	}
	return safefile.Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// Load reads a fit that Save wrote, ready for new forecasts and figures.
func Load(path string) (*Result, error) {
	if info, err := os.Stat(path); err == nil && (info.Size() > maxSavedSize || !info.Mode().IsRegular()) {
		return nil, fmt.Errorf("darwinfit: %s is not a saved fit, which is a regular file of at most %d bytes", path, maxSavedSize)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("darwinfit: cannot load the fit: %w", err)
	}
	r := new(Result)
	if err := r.UnmarshalBinary(data); err != nil {
		return nil, fmt.Errorf("%w (%s)", err, path)
	}
	return r, nil
}

// savedFit holds all that a Result shows, so that later priors, smoothers and
// wording change none of it. Renaming a field here, or in a type that it holds,
// needs a new format.
type savedFit struct {
	Series  Series
	Options Options
	Frame   units.Frame
	// Rows and PriorRows hold draws in the frame's units, one after another,
	// each arranged as Names says.
	Names           []string
	Rows, PriorRows []float64
	Chains          int
	Paths           [][]draws.Estimate

	LogEvidence, LogEvidenceError float64
	Evaluations                   int
	Notes, Warnings               []string
	// Cautions and Marks are absent before format 3.
	Cautions, Marks []Caution
	// OneCounting, absent before format 3 too, says that the census was not Stepwise.
	OneCounting bool
}

func (r *Result) saved() savedFit {
	f := savedFit{Series: r.Series, Options: r.Options, Frame: r.fitted.Frame, Rows: slices.Concat(r.draws...), PriorRows: slices.Concat(r.prior...),
		Chains: r.chains, LogEvidence: r.LogEvidence, LogEvidenceError: r.LogEvidenceError, Evaluations: r.Evaluations, Notes: r.Notes, Warnings: r.Warnings, Cautions: r.Cautions, Marks: r.Marks}
	f.OneCounting = !r.fitted.Stepwise
	for _, s := range r.fitted.Slots {
		f.Names = append(f.Names, s.Name)
	}
	for _, p := range r.Paths {
		var estimates []draws.Estimate
		for _, e := range p.Estimates {
			estimates = append(estimates, e.words())
		}
		f.Paths = append(f.Paths, estimates)
	}
	return f
}

// emptyOptions has maps to fill, so that gob does not size new ones by a count in the file.
func emptyOptions() Options { return Options{Fixed: map[string]float64{}, Priors: map[string]Prior{}} }

// readSaved reads format 2 or 3. It returns nil if the content is damaged.
func readSaved(content envelope.Content) *Result {
	f := savedFit{Options: emptyOptions()}
	if content.Decode(&f) != nil {
		return nil
	}
	if content.Format < 3 { // counts alone then always had a hidden trait
		f.Options.HiddenTrait = len(f.Series.Traits) == 0
	}
	r := f.restore(model.Spec{Units: func(measured *units.Frame) {
		copy(measured.Variables, f.Frame.Variables)
		copy(measured.Drivers, f.Frame.Drivers)
	}})
	if r == nil || !f.Frame.Valid(len(r.fitted.Variables), len(r.fitted.Drivers)) || len(f.Paths) != len(r.fitted.Populations)*len(r.fitted.Variables) {
		return nil
	}
	for i, estimates := range f.Paths {
		site, variable := i/len(r.fitted.Variables), i%len(r.fitted.Variables)
		if len(estimates) != len(r.fitted.Populations[site].Time) {
			return nil
		}
		r.Paths = append(r.Paths, observedPath(r.fitted.Model, site, variable, estimates))
	}
	prior, ok := f.arrange(f.PriorRows, r.fitted)
	if !ok {
		return nil
	}
	r.Notes = f.Notes
	r.markUnbounded()
	r.compareWith(prior)
	return r
}

// readFormat1 reads a fit of the paper's model, which was then the only one. Its
// paths, notes and prior draws were not saved, and are worked out again.
func readFormat1(content envelope.Content) *Result {
	old := struct {
		Series  Series
		Options Options
		Frame   struct {
			Centre, Scale, Change []float64
			Spread                float64
		}
		Names                         []string
		Rows                          []float64
		Chains, Evaluations           int
		LogEvidence, LogEvidenceError float64
		Warnings                      []string
	}{Options: emptyOptions()}
	if content.Decode(&old) != nil {
		return nil
	}
	old.Options.Environment, old.Options.Pooling = StableEnvironment, CompletePooling
	old.Options.HiddenTrait = len(old.Series.Traits) == 0
	f := savedFit{Series: old.Series, Options: old.Options, Names: old.Names, Rows: old.Rows, Chains: old.Chains,
		LogEvidence: old.LogEvidence, LogEvidenceError: old.LogEvidenceError, Evaluations: old.Evaluations, Warnings: old.Warnings}
	// These numbers make its prior draws again, so that what it learned stays as it was.
	priors := &model.Expectations{Name: "format 1", Sigma: 3, ErrorShare: 0.8, MeanGrowth: 0.4,
		ReturnRate: func(t expr.Node) expr.Node { return t.Scale(2).Shift(2).Softplus().Scale(0.15) }}
	r := f.restore(model.Spec{Expectations: priors, Units: func(frame *units.Frame) {
		if n := len(frame.Variables); min(len(old.Frame.Centre), len(old.Frame.Scale), len(old.Frame.Change)) < n {
			frame.Variables = nil
			return
		}
		for v := range frame.Variables {
			frame.Variables[v].Axis, frame.Variables[v].Change = units.Axis{Centre: old.Frame.Centre[v], Scale: old.Frame.Scale[v]}, old.Frame.Change[v]
		}
		frame.Variables[0].Spread = old.Frame.Spread
	}})
	if r != nil {
		r.complete()
	}
	return r
}

// restore rebuilds the model, and summarises the draws. It returns nil if they
// disagree. The model is today's, less the parameters that the fit did not have.
func (f savedFit) restore(spec model.Spec) *Result {
	const leastChain = 4
	d, err := newDesign(f.Series, f.Options)
	if err != nil {
		return nil
	}
	d.stepwise = !f.OneCounting
	columns := map[string]bool{}
	for _, name := range f.Names {
		columns[name] = true
	}
	spec.Keep = func(name string) bool { return columns[name] }
	m, err := d.model(spec)
	if err != nil {
		return nil
	}
	fitted := filter.New(m)
	rows, ok := f.arrange(f.Rows, fitted)
	if !ok || f.Chains < 1 || f.Chains > len(rows)/leastChain || len(rows)%f.Chains != 0 {
		return nil
	}
	r := d.newResult(fitted, rows, f.Chains)
	r.LogEvidence, r.LogEvidenceError, r.Evaluations, r.Warnings = f.LogEvidence, f.LogEvidenceError, f.Evaluations, f.Warnings
	r.Cautions, r.Marks = f.Cautions, f.Marks
	for i := len(r.Cautions); i < len(r.Warnings); i++ {
		r.Cautions = append(r.Cautions, cautionOf(warning.Saved.Say("%s", r.Warnings[i])))
	}
	return r
}

// arrange cuts saved values into rows, and finds each of the model's slots by
// its name, so that a later model may order them in another way.
func (f savedFit) arrange(values []float64, m *filter.Filter) (rows [][]float64, ok bool) {
	width := len(f.Names)
	if width < len(m.Slots) || len(m.Slots) == 0 || len(values)%width != 0 || floats.HasNaN(values) {
		return nil, false
	}
	columns := map[string]int{}
	for j, name := range f.Names {
		columns[name] = j
	}
	rows = draws.Filled(len(values)/width, len(m.Slots), 0)
	for at, s := range m.Slots {
		j, found := columns[s.Name]
		if !found {
			return nil, false
		}
		for i, row := range rows {
			row[at] = values[i*width+j]
		}
	}
	return rows, true
}
