package data

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/lex"
	"github.com/darwinlab/darwinlab/data/internal/table"
	"github.com/darwinlab/darwinlab/internal/safefile"
)

func numericSeries(name string, values []float64) series.Series {
	return series.New(values, series.Float, name)
}

// Frame returns a series as a table: the population if there are several, the
// time, the density, and each trait T followed by its standard error, T_se. A
// series that holds logarithms has the column log_density in place of density.
// Last come those that it has of class, species, the density's standard error, effort,
// removals, the covariates, and the summaries of individuals: T_sd, T_n, T_pivot,
// T_gradient, T_gradient_se, T_curvature, T_curvature_se, records_at_risk and
// records_survived. Times that are months or days are written as dates.
func Frame(s darwinfit.Series) dataframe.DataFrame {
	var columns []series.Series
	add := func(name string, values []float64) {
		if values != nil {
			columns = append(columns, numericSeries(name, values))
		}
	}
	if s.Population != nil {
		columns = append(columns, series.New(s.Population, series.String, "population"))
	}
	columns = append(columns, timeColumn(s))
	add(cmp.Or(s.DensityName, "density"), s.Density)
	if s.Density == nil {
		add(logDensityColumn, s.LogDensity)
	}
	for _, trait := range s.Traits {
		add(trait.Name, trait.Mean)
		add(trait.Name+"_se", trait.SE)
	}
	if s.Class != nil {
		columns = append(columns, series.New(s.Class, series.String, "class"))
	}
	if s.Species != nil {
		columns = append(columns, series.New(s.Species, series.String, "species"))
	}
	add(cmp.Or(s.DensityName, "density")+"_se", s.DensitySE)
	add("effort", s.Effort)
	add("removals", s.Removals)
	for _, covariate := range s.Covariates {
		add(covariate.Name, covariate.Values)
	}
	for _, c := range summariesIn(&s) {
		add(c.column, *c.values)
	}
	return dataframe.New(columns...)
}

// timeColumn returns a series' times: as dates, if reading those gives the same times back.
func timeColumn(s darwinfit.Series) series.Series {
	name := cmp.Or(s.TimeName, "time")
	k, dated := datesOf(s)
	if !dated {
		return numericSeries(name, s.Time)
	}
	return resultColumn(name, s.Time, k.Label)
}

// datesOf returns the clock of a series whose times are all whole days or whole months.
func datesOf(s darwinfit.Series) (k calendar.Clock, ok bool) {
	const slack = 1e-9
	if k, _ = clockOf(s).ForDates(s.Time); k.Per != calendar.PerDay && (k.Per != calendar.PerMonth || s.InDays || s.Clock().Date(s.Time[0]) == "") {
		return calendar.Clock{}, false
	}
	if slices.ContainsFunc(s.Time, func(t float64) bool { return !(math.Abs(k.Time(k.Date(t))-t) < slack) }) {
		return calendar.Clock{}, false
	}
	return k, true
}

// Draws returns a fit's draws in the layout that ArviZ and R's posterior read:
// the columns .chain, .iteration and .draw, which count from 1, and then one
// for each free parameter.
func Draws(result *darwinfit.Result) dataframe.DataFrame {
	if result == nil {
		return dataframe.DataFrame{Err: errors.New("there is no fit to take draws from: check the error that Fit returned")}
	}
	var columns []series.Series
	for _, p := range result.Parameters {
		if p.Fixed {
			continue
		}
		if columns == nil {
			columns = drawIndices(p.Draws)
		}
		columns = append(columns, series.New(slices.Concat(p.Draws...), series.Float, p.Name))
	}
	return dataframe.New(columns...)
}

func drawIndices(chains [][]float64) []series.Series {
	var chain, iteration, draw []int
	for c, draws := range chains {
		for i := range draws {
			chain, iteration, draw = append(chain, c+1), append(iteration, i+1), append(draw, len(draw)+1)
		}
	}
	return []series.Series{
		series.New(chain, series.Int, ".chain"), series.New(iteration, series.Int, ".iteration"), series.New(draw, series.Int, ".draw"),
	}
}

// Write saves a frame as [WriteCSV] does. A failure leaves any old file whole.
func Write(path string, frame dataframe.DataFrame) error {
	return safefile.Write(path, func(w io.Writer) error { return WriteCSV(w, frame) })
}

// WriteCSV writes a frame, without its [RowColumn], so that [Read] gets the
// same values back. Unlike gota's, it keeps every digit. Text that a spreadsheet
// would run as a formula gets an apostrophe in front, which Read takes off.
func WriteCSV(w io.Writer, frame dataframe.DataFrame) error {
	if w == nil {
		return errors.New("there is nowhere to write: the writer is nil")
	}
	t, err := table.New(frame)
	if err != nil {
		return err
	}
	out := csv.NewWriter(w)
	record := make([]string, len(t.Names))
	columns := make([]series.Series, len(t.Names))
	for j, name := range t.Names {
		record[j], columns[j] = lex.Escape(name), frame.Col(name)
	}
	err = out.Write(record)
	for i := 0; i < len(t.Rows) && err == nil; i++ {
		for j, column := range columns {
			if record[j] = table.Text(column.Elem(i)); column.Type() == series.String {
				record[j] = lex.Escape(record[j])
			}
		}
		err = out.Write(record)
	}
	out.Flush()
	return cmp.Or(err, out.Error())
}
