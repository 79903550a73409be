package batch

import (
	"bytes"
	"io"

	"github.com/darwinlab/darwinlab/data"
)

// headings returns the columns of each table that any series has rows for.
func (j *journal) headings() (map[string]table, error) {
	headings := map[string]table{}
	return headings, j.each(func(r record) error {
		for name, t := range r.Tables {
			headings[name] = t.widened(headings[name])
		}
		return nil
	})
}

// writeTable writes one table as CSV, a series at a time.
func (j *journal) writeTable(w io.Writer, name string, heading table) error {
	var text bytes.Buffer
	headed := false
	return j.each(func(r record) error {
		if r.Tables[name].rows() == 0 {
			return nil
		}
		text.Reset()
		if err := data.WriteCSV(&text, r.Tables[name].under(heading).frame()); err != nil {
			return err
		}
		if headed {
			_, _ = text.ReadBytes('\n')
		}
		headed = true
		_, err := text.WriteTo(w)
		return err
	})
}

// printTables writes the parameters and the tables that were asked for, with an empty line between them.
func (j *journal) printTables(w io.Writer) error {
	headings, err := j.headings()
	for _, name := range tableNames() {
		if err != nil || headings[name] == nil || name == findingsTable || name == indexTable || name == statesTable || name == fitsTable {
			continue
		}
		if name != parametersTable {
			_, err = io.WriteString(w, "\n")
		}
		if err == nil {
			err = j.writeTable(w, name, headings[name])
		}
	}
	return err
}

// fill makes the frames of a finished journal.
func (t *Tables) fill(j *journal) error {
	whole, err := j.headings()
	if err != nil {
		return err
	}
	err = j.each(func(r record) error {
		for name, rows := range r.Tables {
			for i, c := range rows.under(whole[name]) {
				whole[name][i].Cells = append(whole[name][i].Cells, c.Cells...)
			}
		}
		return nil
	})
	t.Fits, t.Parameters, t.States = whole[fitsTable].frame(), whole[parametersTable].frame(), whole[statesTable].frame()
	t.Forecast, t.ForecastTotals = whole[forecastTable].frame(), whole[totalsTable].frame()
	t.Comparison, t.Backtest, t.Findings = whole[comparisonTable].frame(), whole[backtestTable].frame(), whole[findingsTable].frame()
	t.Index, t.RedList = whole[indexTable].frame(), whole[redListTable].frame()
	if err == nil {
		t.Indicator, err = j.indicator()
	}
	return err
}
