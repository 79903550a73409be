package darwinfit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/darwinlab/darwinlab/internal/text"
)

// Table returns the parameters as rows of text, the header first.
func (r *Result) Table() [][]string {
	r = r.orEmpty()
	rows := [][]string{{"parameter", "estimate", "90% interval", "learned", "R-hat", "ESS", "meaning"}}
	errors := []string{"standard error"}
	for _, p := range r.Parameters {
		row := []string{p.Name, p.words().Centre(), p.words().Interval(), text.Percent(p.Learned), text.Fixed(p.RHat, 3), text.Fixed(p.ESSBulk, 0), p.Meaning}
		se := strconv.FormatFloat(p.SE, 'g', 2, 64)
		if p.Fixed {
			copy(row[1:], []string{strconv.FormatFloat(p.Median, 'g', 6, 64), "fixed", "", "", ""})
			se = ""
		}
		rows, errors = append(rows, row), append(errors, se)
	}
	for i := 0; i < len(rows) && r.Options.Method == Transitions; i++ {
		rows[i] = slices.Replace(rows[i], 3, 6, errors[i])
	}
	return rows
}

// String returns the table of parameters, with the notes and warnings.
func (r *Result) String() string {
	r = r.orEmpty()
	if r.fitted == nil {
		return errNotFitted.Error()
	}
	notes := r.Notes
	if slices.ContainsFunc(r.Parameters, func(p Parameter) bool { return p.unbounded() }) {
		notes = append(slices.Clip(notes), "An interval that ends in ∞ has no upper limit that these data can find.")
	}
	var p text.Page
	p.Table(r.title(), r.Table())
	p.List("Notes", notes)
	p.List("Warnings", r.Warnings)
	return p.String()
}

// title says which model was fitted to what, and how.
func (r *Result) title() string {
	f := r.fitted
	var variables, settings []string
	for _, v := range f.Variables[:f.Measured()] {
		variables = append(variables, v.Title())
	}
	extent := text.Plural(f.Span(), "step") + " in " + text.Plural(len(f.Populations), "population")
	if times := f.Populations[0].Time; len(f.Populations) == 1 {
		extent = fmt.Sprintf("%s %s to %s", f.TimeName, text.Time(times[0]), text.Time(times[len(times)-1]))
	}
	name := "Darwinian model"
	if f.Formula != nil {
		name = "The " + cmp.Or(f.Formula.Title, "formula's") + " model"
	} else {
		settings = append(settings, []string{"fixed", "relative"}[r.Options.Competition]+" competition")
	}
	if f.Drifting {
		settings = append(settings, "drifting environment")
	}
	if f.Pooled {
		settings = append(settings, "partial pooling")
	}
	how := "posterior of " + text.Plural(len(r.draws), "draw")
	if r.Options.Method == Transitions {
		how = "least squares on the transitions"
	}
	return fmt.Sprintf("%s of %s, %s: %s. It uses %s at %s.", name, text.Join(variables), extent, strings.Join(append(settings, how), ", "),
		text.Plural(f.Rows, "row"), text.Plural(len(f.Times()), "time"))
}
