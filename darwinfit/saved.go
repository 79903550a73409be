package darwinfit

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
	"github.com/darwinlab/darwinlab/internal/envelope"
)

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
}

func (r *Result) saved() savedFit {
	f := savedFit{Series: r.Series, Options: r.Options, Frame: r.fitted.Frame, Rows: slices.Concat(r.draws...), PriorRows: slices.Concat(r.prior...),
		Chains: r.chains, LogEvidence: r.LogEvidence, LogEvidenceError: r.LogEvidenceError, Evaluations: r.Evaluations, Notes: r.Notes, Warnings: r.Warnings}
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

// readFormat2 returns nil if the content is damaged.
func readFormat2(content envelope.Content) *Result {
	f := savedFit{Options: emptyOptions()}
	if content.Decode(&f) != nil {
		return nil
	}
	r := f.restore(func(measured *units.Frame) { *measured = f.Frame })
	if r == nil || len(f.Paths) != len(r.fitted.Populations)*len(r.fitted.Variables) {
		return nil
	}
	for i, estimates := range f.Paths {
		site, variable := i/len(r.fitted.Variables), i%len(r.fitted.Variables)
		if len(estimates) != len(r.fitted.Populations[site].Time) {
			return nil
		}
		r.Paths = append(r.Paths, observedPath(r.fitted.Census, site, variable, estimates))
	}
	prior, ok := f.arrange(f.PriorRows, r.fitted)
	if !ok {
		return nil
	}
	r.Notes = f.Notes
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
	f := savedFit{Series: old.Series, Options: old.Options, Names: old.Names, Rows: old.Rows, Chains: old.Chains,
		LogEvidence: old.LogEvidence, LogEvidenceError: old.LogEvidenceError, Evaluations: old.Evaluations, Warnings: old.Warnings}
	r := f.restore(func(frame *units.Frame) {
		if n := len(frame.Variables); len(old.Frame.Centre) != n || len(old.Frame.Scale) != n || len(old.Frame.Change) != n {
			frame.Variables = nil
			return
		}
		for v := range frame.Variables {
			frame.Variables[v].Axis, frame.Variables[v].Change = units.Axis{Centre: old.Frame.Centre[v], Scale: old.Frame.Scale[v]}, old.Frame.Change[v]
		}
		frame.Variables[0].Spread = old.Frame.Spread
	})
	if r != nil {
		r.complete()
	}
	return r
}

// restore rebuilds the model in the saved units, which adopt puts in place of
// the measured ones, and summarises the draws. It returns nil if they disagree.
func (f savedFit) restore(adopt func(*units.Frame)) *Result {
	const leastChain = 4
	d, err := newDesign(f.Series, f.Options)
	if err != nil {
		return nil
	}
	d.adopt = adopt
	m, err := d.model()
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
	return r
}

// arrange cuts saved values into rows, and finds each of the model's slots by
// its name, so that a later model may order them in another way.
func (f savedFit) arrange(values []float64, m *filter.Filter) (rows [][]float64, ok bool) {
	width := len(f.Names)
	if width < len(m.Slots) || len(values)%width != 0 || floats.HasNaN(values) {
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
