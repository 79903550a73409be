package data

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/data/internal/join"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/phrase"
	"github.com/darwinlab/darwinlab/data/internal/subset"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/data/internal/timing"
)

// A Join is a second table, such as one of weather, harvests or trap nights.
//
// Each of its rows covers a span of time. Covariates are averaged over the spans in
// a step, and removals and effort are added up. If it has the
// column of the populations or the species, rows are matched on that too.
// Conditions on its columns, other than on the time, choose its rows.
type Join struct {
	// Name stands for the table in notes and errors.
	Name string
	// Frame holds its rows.
	Frame dataframe.DataFrame
	// Time is as in [Columns]. A column of years is taken with those that divide
	// it under their usual names: month, week, day, doy and hour.
	Time string
	// DayFirst and DateOrigin stand in for those of [Columns], if its dates are written otherwise.
	DayFirst   Answer
	DateOrigin time.Time
	// Notes are those of its [Table], if it came from one. The series repeats them.
	Notes []string
}

func (c Columns) joining() join.Options {
	return join.Options{Keys: join.Labels{c.Population, c.Species + c.Class}, Cover: c.Cover, Totals: lex.Answer(c.Totals), ZeroFill: c.ZeroFill}
}

// own returns name, unless a Join supplies it.
func (q query) own(name string) string {
	if slices.ContainsFunc(q.sources, func(s join.Source) bool { return s.Name == name }) {
		return ""
	}
	return name
}

func (q query) joinsHave(column string) bool {
	return slices.ContainsFunc(q.Joins, func(j Join) bool {
		return slices.ContainsFunc(j.Frame.Names(), func(name string) bool { return lex.Fold(name) == lex.Fold(column) })
	})
}

// wantedFromJoins returns the sources of what the main table lacks, not yet read.
func (q query) wantedFromJoins(main table.Table) (sources []join.Source, err error) {
	isTaken := func(name string) bool {
		return slices.ContainsFunc(sources, func(s join.Source) bool { return s.Name == name })
	}
	for _, text := range q.Windows {
		w, err := join.ParseWindow(text)
		if err != nil {
			return nil, err
		}
		if main.Has(w.Name) || isTaken(w.Name) {
			return nil, fmt.Errorf("the window %q has the name of a column or of another window: choose another", w.Name)
		}
		sources = append(sources, join.Source{Window: w})
	}
	for role, names := range [][]string{join.Covariate: q.Covariates, join.Effort: {q.Effort}, join.Removals: {q.Removals}} {
		for _, name := range names {
			switch {
			case isTaken(name) && join.Role(role) != join.Covariate:
				return nil, fmt.Errorf("%q cannot be both a covariate and the effort or the removals: name a column for those", name)
			case !isTaken(name) && name != "" && !main.Has(name):
				sources = append(sources, join.Column(name, join.Role(role)))
			}
		}
	}
	return sources, nil
}

// join reads from the Joins what the main table lacks.
func (q query) join(main table.Table, conditions []subset.Condition, each string) ([]join.Source, error) {
	if len(q.Joins) == 0 {
		return nil, nil
	}
	sources, err := q.wantedFromJoins(main)
	if err != nil {
		return nil, err
	}
	tables := make([]*join.Table, len(q.Joins))
	for i, j := range q.Joins {
		t := &join.Table{Name: cmp.Or(j.Name, "the second table"), Time: j.Time}
		t.Timing = timing.Options{
			YearStart: q.YearStart, Step: q.Step,
			DayFirst: lex.Answer(cmp.Or(j.DayFirst, q.DayFirst)), DateOrigin: cmp.Or(j.DateOrigin, q.DateOrigin),
		}
		if t.Table, err = table.New(j.Frame, j.Notes...); err == nil {
			err = t.Open(q.timeParts, conditions)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		tables[i] = t
	}
	options, used := q.joining(), make([]bool, len(tables))
	options.Keys[len(options.Keys)-1] = each
	for i := range sources {
		at, err := join.Find(&sources[i], main, tables)
		if err != nil {
			return nil, err
		}
		if err := sources[i].Read(tables[at], options); err != nil {
			return nil, fmt.Errorf("%s: %w", tables[at].Name, err)
		}
		used[at] = true
	}
	for i, t := range tables {
		if !used[i] {
			return nil, fmt.Errorf("nothing is taken from %s: name one of its columns %s with --covariate, --window, --effort or --removals; "+
				"a name that the first table has too is taken from there", t.Name, phrase.QuoteAll(t.Names))
		}
		*main.Notes = append(*main.Notes, t.NotesOn(t.Name)...)
	}
	return sources, nil
}
