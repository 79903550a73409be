package data

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Columns says what the columns of a frame mean. Names match whatever their
// case, and a space matches an underscore.
type Columns struct {
	// Time holds years, other numbers or dates. The default is the column
	// named "time", "year" or "date".
	Time string

	// Step is the time that one step of the model takes, for censuses that
	// are not evenly spaced. See [darwinfit.Series].
	Step float64

	// Density holds counts or densities. The default is the column named
	// "density" or "count".
	Density string

	// LogDensity holds natural logarithms of densities, in place of Density.
	// A column named "log_density" is taken if there is no other.
	LogDensity string

	// Traits hold mean traits. With none, a fit estimates one hidden trait.
	Traits []string

	// TraitSEs hold the standard errors of Traits, in the same order. An
	// empty name stands for a trait that has none.
	TraitSEs []string

	// Population labels the rows of populations that share parameters.
	Population string

	// Where keeps the rows that have, in each column named, one of the values
	// listed.
	Where map[string][]string

	// Individuals says that each row is one animal or plant. The series then
	// holds their number at each time, and the mean and standard error of
	// each trait over those that were measured.
	//
	// A time at which the frame has only rows that Where leaves out was
	// surveyed, so its count is zero. A time with no rows at all is a gap.
	Individuals bool

	// NoZeros makes a gap of every time without individuals. Set it if Where
	// selects a site that was not visited every time.
	NoZeros bool
}

// Series takes the named columns of a frame as a series that is ready to fit.
// Its Notes say what was done on the way. An error names the row, as numbered
// in the file if the frame came from [Read], and the column.
func Series(frame dataframe.DataFrame, columns Columns) (darwinfit.Series, error) {
	all, err := newTable(frame)
	if err != nil {
		return darwinfit.Series{}, err
	}
	if columns, err = columns.complete(all); err != nil {
		return darwinfit.Series{}, err
	}
	chosen, err := all.where(columns.Where)
	if err != nil {
		return darwinfit.Series{}, err
	}
	s, chosen, err := chosen.series(columns)
	if err != nil {
		return darwinfit.Series{}, err
	}
	if columns.Individuals {
		var sources []int
		if s, sources, err = aggregate(s, all, columns); err != nil {
			return darwinfit.Series{}, err
		}
		chosen = chosen.pick(sources)
	}
	s.Step = columns.Step
	if err := s.Validate(); err != nil {
		return darwinfit.Series{}, chosen.locate(err, s, columns)
	}
	return s, nil
}

// complete checks that the columns make sense together, and fills in defaults.
func (c Columns) complete(t table) (Columns, error) {
	switch {
	case c.Individuals && (c.Density != "" || c.LogDensity != "" || len(c.TraitSEs) > 0):
		return c, errors.New("the counts and standard errors of individuals come from their rows: name no column for them")
	case c.Density != "" && c.LogDensity != "":
		return c, errors.New("both a density and a log density are named: name one")
	case len(c.TraitSEs) > 0 && len(c.TraitSEs) != len(c.Traits):
		return c, fmt.Errorf(`the traits number %d and their standard errors %d: name one for each trait, in order, and "" for a trait with none`, len(c.Traits), len(c.TraitSEs))
	}
	var err error
	if c.Time == "" {
		c.Time, err = t.usual("the time", "--time (Columns.Time in Go)", "time", "year", "date")
	}
	if err != nil || c.Density != "" || c.LogDensity != "" || c.Individuals {
		return c, err
	}
	c.Density, err = t.usual("the counts", "--density, or give --individuals if each row is one animal (Columns.Density or Individuals in Go)", "density", "count")
	if err != nil && slices.Contains(t.names, logDensityColumn) {
		c.LogDensity, err = logDensityColumn, nil
	}
	return c, err
}

// usual returns the one column that has one of the usual names for a role.
func (t table) usual(role, option string, names ...string) (string, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return len(t.matching(name)) == 0 })
	if len(names) != 1 {
		return "", fmt.Errorf("name the column that holds %s with %s: the columns are %s", role, option, quoteAll(t.names))
	}
	return names[0], nil
}

// series reads the chosen rows, one element for each. It also returns the table
// without the rows that held nothing.
func (t table) series(c Columns) (darwinfit.Series, table, error) {
	s := darwinfit.Series{TimeName: c.Time, DensityName: c.Density}
	var note string
	var err error
	if s.Time, note, err = t.times(c); err != nil {
		return s, t, err
	}
	var measured [][]float64
	read := func(name string) (values []float64) {
		if name != "" && err == nil {
			values, err = t.numbers(name)
			measured = append(measured, values)
		}
		return values
	}
	s.Density, s.LogDensity = read(c.Density), read(c.LogDensity)
	for i, name := range c.Traits {
		if name == "" {
			return s, t, errors.New("a trait's column has no name: give one")
		}
		trait := darwinfit.Trait{Name: name, Mean: read(name)}
		if len(c.TraitSEs) > 0 {
			trait.SE = read(c.TraitSEs[i])
		}
		s.Traits = append(s.Traits, trait)
	}
	if err != nil {
		return s, t, err
	}

	var timed []int
	var blank []float64
	for i, time := range s.Time {
		switch {
		case !math.IsNaN(time):
			timed = append(timed, i)
		case c.Individuals || slices.ContainsFunc(measured, func(v []float64) bool { return !math.IsNaN(v[i]) }):
			return s, t, t.fault(i, c.Time, "the time is missing: fill it in, or remove the row")
		default:
			blank = append(blank, float64(t.rowNumber(i)))
		}
	}
	if len(timed) == 0 {
		return s, t, fmt.Errorf("column %q is empty: name the column that holds the time", c.Time)
	}
	if len(blank) > 0 {
		s, t, err = t.pick(timed).series(c)
		s.Notes = append(s.Notes, fmt.Sprintf("Rows with no time and no values were left out: %s.", list(blank)))
		return s, t, err
	}
	if note != "" {
		s.Notes = append(s.Notes, note)
	}
	if c.Population != "" {
		s.Population, err = t.populations(c.Population)
	}
	return s, t, err
}

// populations returns the chosen labels of a column, if each names a population
// beyond doubt.
func (t table) populations(name string) ([]string, error) {
	labels, err := t.labels(name)
	if err != nil {
		return nil, err
	}
	numeric := t.isNumeric(name)
	spelling := map[string]string{}
	for i, label := range labels {
		if i > 0 && label == labels[i-1] {
			continue
		}
		key := fold(label)
		switch like, seen := spelling[key]; {
		case label == "" || numeric && label == "NA":
			return nil, t.fault(i, name, "the population is missing: name it in every row")
		case isGarbled(label):
			return nil, t.fault(i, name, "%s has letters that could not be read: %s", quote(label), encodingRemedy)
		case seen && like != label:
			return nil, t.fault(i, name, "%s is much like %s: spell them alike if they are one population, and otherwise rename one", quote(label), quote(like))
		}
		spelling[key] = label
	}
	return labels, nil
}

// locate restates a fault in a series in terms of the table that it came from.
func (t table) locate(err error, s darwinfit.Series, c Columns) error {
	var fault *darwinfit.SeriesError
	if !errors.As(err, &fault) {
		return err
	}
	if fault.Row < 0 {
		return fmt.Errorf("column %q: %s", fault.Column, fault.Problem)
	}
	column, problem := fault.Column, fault.Problem
	for i, name := range c.TraitSEs {
		if column == c.Traits[i]+" SE" {
			column = name
		}
	}
	const serial1954, serial2064 = 20_000, 60_000
	if column == c.Time && slices.Min(s.Time) > serial1954 && slices.Max(s.Time) < serial2064 {
		problem += "; if these are a spreadsheet's day numbers, format them as dates"
	}
	return t.fault(fault.Row, column, "%s", problem)
}
