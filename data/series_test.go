package data

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
)

// twoSites returns the clean table twice over, under two labels.
func twoSites(a, b string) string {
	header, rows, _ := strings.Cut(clean, "\n")
	return header + ",site\n" + strings.ReplaceAll(rows, "\n", ","+a+"\n") + strings.ReplaceAll(rows, "\n", ","+b+"\n")
}

func where(c Columns, column string, values ...string) Columns {
	c.Where = map[string][]string{column: values}
	return c
}

func bySite() Columns {
	c := cleanColumns
	c.Population = "site"
	return c
}

func TestLabels(t *testing.T) {
	for _, c := range [][3]string{{"NA", "DM", "NA"}, {"NA", "2", "NA"}, {"1.1", "1.10", "1.10"}, {"07", "7", "07"}, {"1", "2", "2.0"}, {"North", "South", "north"}, {"A\u030aby", "B", "Åby"}} {
		expectClean(t, mustLoad(t, twoSites(c[0], c[1]), Format{}, where(cleanColumns, "Site", c[2])))
	}
	for _, c := range [][2]string{{"NA", "DM"}, {"1.1", "1.10"}, {"07", "7"}, {"1", "2"}} {
		expect(t, slices.Compact(mustLoad(t, twoSites(c[0], c[1]), Format{}, bySite()).Population), fmt.Sprint(c))
	}
	expect(t, len(mustLoad(t, twoSites("a", "b"), Format{}, where(bySite(), "site", "a", "b")).Time), "14")
}

func TestEncodingOfALabel(t *testing.T) {
	text := twoSites("B", "\xc5by")
	for _, columns := range []Columns{bySite(), where(cleanColumns, "site", "Åby")} {
		_, err := load(text, Format{}, columns)
		expectError(t, err, "row 9", `"site"`, "--encoding windows-1252")
		expect(t, mustLoad(t, text, Format{Encoding: "windows-1252"}, columns).Density[0], "12")
	}
	expect(t, mustLoad(t, text, Format{Encoding: "cp1252"}, bySite()).Population[7], "Åby")
	_, err := load(edit("mass", "l\xe4nge"), Format{}, Columns{Traits: []string{"länge"}})
	expectError(t, err, "--encoding")
	_, err = load(text, Format{Encoding: "klingon"}, bySite())
	expectError(t, err, "klingon", "unknown")
}

func TestColumnFaults(t *testing.T) {
	for _, c := range []struct {
		text    string
		columns Columns
		want    []string
	}{
		{twoSites("a", "b"), where(cleanColumns, "site", "c"), []string{`"c"`, `"a", "b"`}},
		{twoSites("DM", "dm"), where(cleanColumns, "site", "DM"), []string{"row 9", `"dm" is much like "DM"`}},
		{twoSites("DM", "dm"), bySite(), []string{"row 9", `"dm" is much like "DM"`}},
		{twoSites("a", ""), bySite(), []string{"row 9", "population is missing"}},
		{strings.Replace(twoSites("a", "b"), "40,12.5,b", "-4,12.5,b", 1), where(cleanColumns, "site", "b"), []string{"row 15", `"count"`}},
		{edit("mass", "error"), Columns{Traits: []string{"Year"}, TraitSEs: []string{"error"}}, []string{"row 6", `"error"`}},
		{clean, Columns{TraitSEs: []string{"mass"}}, []string{"one for each trait"}},
		{clean, Columns{Individuals: true, Density: "count"}, []string{"individuals"}},
		{edit("count", "pairs"), Columns{}, []string{"--density", `"year", "pairs", "mass"`}},
		{edit("mass", "time"), Columns{}, []string{"--time"}},
	} {
		_, err := load(c.text, Format{}, c.columns)
		expectError(t, err, c.want...)
	}
}

func TestRowNumbersSurviveGota(t *testing.T) {
	frame, _ := Parse(strings.NewReader("Title\n"+edit("31", "-31")), Format{})
	frame = frame.Filter(dataframe.F{Colname: "year", Comparator: series.Greater, Comparando: 2011}).Arrange(dataframe.RevSort("year"))
	_, err := Series(frame, cleanColumns)
	expectError(t, err, "row 7")
}

func TestFrameFromGotasOwnReader(t *testing.T) {
	s, err := Series(dataframe.ReadCSV(strings.NewReader("\ufeff"+edit("NA", "N/A"))), cleanColumns)
	if err != nil {
		t.Fatal(err)
	}
	expectClean(t, s)
}

func TestRowsWithNothingInUseAreNoted(t *testing.T) {
	s := mustLoad(t, edit("mass", "mass,notes", "2014", ",,,flood\n2014"), Format{}, cleanColumns)
	expectClean(t, s)
	if !hasNote(s, "left out", "row 5") {
		t.Errorf("the notes are %q", s.Notes)
	}
}

func TestStepAdmitsUnevenCensuses(t *testing.T) {
	text := edit("2012", "2012.23", "2016", "2015.93")
	_, err := load(text, Format{}, cleanColumns)
	expectError(t, err, `column "year"`, "step")
	expect(t, mustLoad(t, text, Format{}, Columns{Step: 1}).Step, "1")
}

func TestScaleOfDates(t *testing.T) {
	for _, c := range []struct{ dates, times, unit string }{
		{"2020-11-15 2020-12-14 2021-01-16 2021-03-15 2021-04-13", "2020.833 2020.917 2021.000 2021.167 2021.250", "months"},
		{"2020-02-20 2020-02-27 2020-03-05 2020-03-19 2020-03-26", "0.000 7.000 14.000 28.000 35.000", "days since 2020-02-20"},
		{"10.01.2020 12.01.2020 14.01.2020 16.01.2020 20.01.2020", "0.000 2.000 4.000 6.000 10.000", "days since 2020-01-10"},
		{"1/10/20 1/12/20 1/14/20 1/16/20 1/20/20", "0.000 2.000 4.000 6.000 10.000", "days since 2020-01-10"},
		{"1998-99 1999-00 2000-01 2001-02 2002-03", "1998.000 1999.000 2000.000 2001.000 2002.000", "years"},
		{"6/30/66 6/30/67 6/30/68 6/30/69 6/30/70", "1966.000 1967.000 1968.000 1969.000 1970.000", "years"},
	} {
		text := "date,count\n"
		for i, date := range strings.Fields(c.dates) {
			text += fmt.Sprintf("%s,%d\n", date, 5+i*i)
		}
		s := mustLoad(t, text, Format{}, Columns{})
		expect(t, fmt.Sprintf("%.3f", s.Time), "["+c.times+"]")
		if !hasNote(s, c.unit) {
			t.Errorf("the notes are %q, want %q", s.Notes, c.unit)
		}
	}
}

func TestYearlyDatesOfManySites(t *testing.T) {
	text := "date,site,count\n"
	for i := range 50 {
		text += fmt.Sprintf("%d-06-%02d,%c,%d\n", 2011+i/10, 1+i%10, 'a'+i%10, 5+i)
	}
	expect(t, slices.Compact(mustLoad(t, text, Format{}, Columns{Population: "site"}).Time), "[2011 2012 2013 2014 2015]")
}

const animals = `year,site,species,mass
2000,a,other,9
2001,a,DM,1
2001,a,DM,3
2001,a,DM,NA
2002,a,DM,2
2002,a,DM,4
2002,a,DM,9
2003,a,other,9
2005,a,DM,7
2006,a,DM,NA
2007,a,other,9
2004,b,other,9
`

func TestIndividuals(t *testing.T) {
	columns := where(Columns{Individuals: true, Traits: []string{"mass"}, Population: "site"}, "species", "DM")
	s := mustLoad(t, animals, Format{}, columns)
	expect(t, [][]float64{s.Time, s.Density, s.Traits[0].Mean}, "[[2001 2002 2003 2005 2006 2007] [3 3 0 1 1 0] [2 5 NaN 7 NaN NaN]]")
	// The squared deviations are 2 in 2001 and 26 in 2002, on 1 and 2 degrees of freedom.
	nan := math.NaN()
	expect(t, fmt.Sprintf("%.9f", s.Traits[0].SE), fmt.Sprintf("%.9f", []float64{1, math.Sqrt(13.0 / 3), nan, math.Sqrt(28.0 / 3), nan, nan}))
	for _, parts := range [][]string{{"2000", "first record"}, {"2003, 2007", "true zero"}, {"2004", "gap"}, {"missing in 2 of the 8 rows"}, {"pooled"}} {
		if !hasNote(s, parts...) {
			t.Errorf("no note has %q among %q", parts, s.Notes)
		}
	}

	columns.Population = "" // Now the visit to the other site counts as a survey.
	expect(t, mustLoad(t, animals, Format{}, columns).Density, "[3 3 0 0 1 1 0]")
	columns.Where["year"] = strings.Fields("2001 2002 2003 2005 2006")
	expect(t, mustLoad(t, animals, Format{}, columns).Time, "[2001 2002 2003 2005 2006]")
	delete(columns.Where, "year")
	columns.NoZeros = true
	expect(t, mustLoad(t, animals, Format{}, columns).Time, "[2001 2002 2005 2006]")

	_, err := load(strings.Replace(animals, "2006", "20006", 1), Format{}, columns)
	expectError(t, err, "row 11", `"year"`)
}

func TestTagsAreNotComments(t *testing.T) {
	s := mustLoad(t, "tag;year;mass\n#1;2001;5\n#A2;2001\n#checked;by us\n#3;2002;6\n", Format{}, Columns{Individuals: true})
	expect(t, s.Density, "[2 1]")
}

func TestLogDensityGoesThroughAFile(t *testing.T) {
	s := mustLoad(t, edit("count", "ln", "31", "-900"), Format{}, Columns{LogDensity: "ln"})
	var text strings.Builder
	if err := WriteCSV(&text, Frame(s)); err != nil {
		t.Fatal(err)
	}
	expect(t, mustLoad(t, text.String(), Format{}, Columns{}).LogDensity, "[12 1530 NaN 0 -900 44 40]")
}
