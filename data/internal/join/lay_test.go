package join

import (
	"fmt"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/data/internal/calendar"
	"github.com/darwinlab/darwinlab/data/internal/tabletest"
)

// valueOf returns a source's value for one step of a clock, or its error.
func valueOf(t *testing.T, s Source, text string, per string, from, to float64) string {
	second := &Table{Table: tabletest.Of(t, text), Name: "second.csv"}
	err := second.Open(nil, nil)
	if err == nil {
		err = s.Read(second, Options{})
	}
	var layer *Layer
	if err == nil {
		layer, err = s.On(calendar.Clock{Per: per})
	}
	var value float64
	if err == nil {
		value, err = layer.Value(Labels{}, from, to)
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(value)
}

func TestAWindowTakesItsShareOfEachRow(t *testing.T) {
	const weeks = "date,x / 2011-W22,7 / 2011-W23,70 / 2011-W24,700" // 30 May to 19 June
	for _, c := range []struct{ window, text, want string }{
		{"sum(x,4 Jun..15 Jun)", weeks, "372"},
		{"mean(x,6 Jun..19 Jun)", weeks, "385"},
		{"max(x,1 Jun..12 Jun)", weeks, "70"},
		{"sum(x,Jun)", weeks, "NaN"},
		{"sum(x,Jun)", "date,x / 2011-06-01,1 / 2011-06-11,2 / 2011-06-21,4 / 2011-07-01,8", "7"},
		{"sum(x,1 Jun..6 Jun)", "date,x / 2011-06-01,1 / 2011-06-02,2 / 2011-06-04,4 / 2011-06-06,8", "NaN"},
		{"mean(x,Jun)", "year,month,x / 2011,6,5 / 2012,6,7", "5"},
		{"sum(x)", "date,x / 2011-01,1 / 2011-04,2 / 2011-07,4 / 2011-10,8", "15"},
		{"sum(x,Jan..May)", "date,x / 2011-01,1 / 2011-04,2 / 2011-07,4", "splits a month or another long row"},
	} {
		w, err := ParseWindow("w=" + c.window)
		if err != nil {
			t.Fatal(err)
		}
		if got := valueOf(t, Source{Window: w}, c.text, calendar.PerYear, 2011, 2012); got != c.want && !strings.Contains(got, c.want+" ") {
			t.Errorf("%s of %s is %s, want %s", c.window, c.text, got, c.want)
		}
	}
}

func TestRowsLongerThanAStep(t *testing.T) {
	const years, june = "year,x / 2011,5 / 2012,7", 2011 + 5.0/12
	for _, c := range [][2]string{
		{valueOf(t, Column("x", Covariate), years, calendar.PerMonth, june, june+1.0/12), "5"},
		{valueOf(t, Column("x", Removals), years, calendar.PerMonth, june, june+1.0/12), "for whole years"},
		{valueOf(t, Column("x", Removals), "date,x / 2011-10/2012-01,5", calendar.PerYear, 2011, 2012), "--year-start"},
		{valueOf(t, Column("x", Removals), "year,week,x / 2009,53,3 / 2010,1,4", calendar.PerYear, 2009, 2010), "3"},
	} {
		if got, want := c[0], c[1]; got != want && !strings.Contains(got, " "+want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
