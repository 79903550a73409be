package batch

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

// The tables of a batch, in the order in which they are printed.
const (
	parametersTable = "parameters"
	forecastTable   = "forecast"
	totalsTable     = "forecast_totals"
	comparisonTable = "comparison"
	backtestTable   = "backtest"
	findingsTable   = "findings"
	indexTable      = "index"
	redListTable    = "red_list"
	statesTable     = "states"
	fitsTable       = "fits"
)

func tableNames() []string {
	return []string{parametersTable, forecastTable, totalsTable, comparisonTable, backtestTable, redListTable, findingsTable, indexTable, statesTable, fitsTable}
}

// A record is all that is kept of one series.
type record struct {
	// Index is the label's place among those of all shards.
	Index          int
	Label, Error   string
	Fitted, Warned bool
	Report         json.RawMessage
	Tables         map[string]table
	Histories      []history `json:",omitempty"`
}

func newRecord(index int, label string, report darwinfit.Report, failure error) record {
	r := record{Index: index, Label: label, Fitted: report.Result != nil, Tables: map[string]table{}}
	var object map[string]json.RawMessage
	var warnings []string
	content, err := json.Marshal(report)
	if err == nil {
		err = json.Unmarshal(content, &object)
	}
	if err == nil {
		err = json.Unmarshal(object["warnings"], &warnings)
	}
	if failure = errors.Join(failure, err); failure != nil {
		r.Error = strings.NewReplacer("darwinfit: ", "", "\n", "; ").Replace(failure.Error())
	}
	r.Warned, r.Report = len(warnings) > 0, labelled(object, label, r.Error)

	add := func(name string, t table, last ...column) {
		if t.rows() > 0 {
			r.Tables[name] = slices.Concat(table{constant("label", label, t.rows())}, t, last)
		}
	}
	parameters := tableOf(data.Parameters(&darwinfit.Result{})).blankRow()
	if r.Fitted {
		parameters = tableOf(data.Parameters(report.Result))
		add(statesTable, tableOf(data.States(report.Result)))
	}
	add(parametersTable, parameters, constant("error", r.Error, parameters.rows()))
	add(fitsTable, table{constant("warnings", strings.Join(warnings, " "), 1), constant("error", r.Error, 1)})
	if report.Forecast != nil {
		add(forecastTable, tableOf(data.Forecast(report.Forecast, report.Below)))
		add(totalsTable, tableOf(data.ForecastTotals(report.Forecast, report.Below)))
	}
	if report.Comparison != nil {
		add(comparisonTable, tableOf(data.Comparison(report.Comparison)))
	}
	if report.Hindcast != nil {
		add(backtestTable, tableOf(data.Backtest(report.Hindcast)))
	}
	if report.RedList != nil {
		add(redListTable, tableOf(data.RedList(report.RedList)))
	}
	var trends []darwinfit.Trend
	if report.Findings != nil {
		add(findingsTable, tableOf(data.Findings(report.Findings)))
		trends = report.Findings.Trends
	} else {
		trends, _ = report.Result.Trends() // A series with none is left out of the indicator.
	}
	add(indexTable, tableOf(data.Index(trends...)))
	for _, t := range trends {
		r.Histories = append(r.Histories, newHistory(t))
	}
	return r
}

// labelled returns a report's JSON with its label, and its error if it has one.
func labelled(report map[string]json.RawMessage, label, failure string) json.RawMessage {
	object := map[string]any{"label": label}
	for key, value := range report {
		object[key] = value
	}
	if failure != "" {
		object["error"] = failure
	}
	content, _ := json.Marshal(object) // Text and sound JSON cannot fail.
	return content
}

func (r record) writeJSON(w io.Writer) error {
	_, err := fmt.Fprintf(w, "%s\n", r.Report)
	return err
}

// A table is one series' rows of a frame, in a form that JSON keeps exactly.
type table []column

type column struct {
	Name  string
	Type  series.Type
	Cells []string
}

func constant(name, text string, rows int) column {
	return column{name, series.String, slices.Repeat([]string{text}, rows)}
}

// blank returns the column with rows that hold nothing.
func (c column) blank(rows int) column {
	cell := "NaN"
	if c.Type == series.String {
		cell = ""
	}
	return column{c.Name, c.Type, slices.Repeat([]string{cell}, rows)}
}

func tableOf(frame dataframe.DataFrame) (t table) {
	for _, name := range frame.Names() {
		values := frame.Col(name)
		c := column{name, values.Type(), values.Records()}
		if c.Type == series.Float { // gota would keep six decimals.
			for i, x := range values.Float() {
				c.Cells[i] = fmt.Sprint(x)
			}
		}
		t = append(t, c)
	}
	return t
}

func (t table) rows() int {
	if len(t) == 0 {
		return 0
	}
	return len(t[0].Cells)
}

func (t table) blankRow() (row table) {
	for _, c := range t {
		row = append(row, c.blank(1))
	}
	return row
}

func (t table) index(name string) int {
	return slices.IndexFunc(t, func(c column) bool { return c.Name == name })
}

// widened adds to a heading the columns of t that it lacks, each after the one
// that it follows in t. Only some series may have a column of populations.
func (t table) widened(heading table) table {
	at := -1
	for _, c := range t {
		if found := heading.index(c.Name); found >= 0 {
			at = found
		} else {
			at++
			heading = slices.Insert(heading, at, c.blank(0))
		}
	}
	return heading
}

// under returns t with the columns of a heading.
func (t table) under(heading table) table {
	laid := make(table, len(heading))
	for i, c := range heading {
		if at := t.index(c.Name); at >= 0 {
			laid[i] = t[at]
		} else {
			laid[i] = c.blank(t.rows())
		}
	}
	return laid
}

func (t table) frame() dataframe.DataFrame {
	if len(t) == 0 {
		return dataframe.DataFrame{}
	}
	columns := make([]series.Series, len(t))
	for i, c := range t {
		columns[i] = series.New(c.Cells, c.Type, c.Name)
	}
	return dataframe.New(columns...)
}
