package data

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/go-gota/gota/dataframe"
	"github.com/go-gota/gota/series"
	"github.com/xuri/excelize/v2"
)

// A tableCase is a file, with " / " between its lines, and what must come of it:
// the series as CSV in the same form, or else an error.
type tableCase struct {
	file    string
	format  Format
	columns Columns
	want    string
	says    []string // parts of the error, or of one note
}

func (c tableCase) check(t *testing.T) {
	t.Helper()
	if !strings.HasPrefix(c.file, "PK") {
		c.file = strings.ReplaceAll(c.file, " / ", "\n") + "\n"
	}
	s, err := ParseSeries(strings.NewReader(c.file), c.format, c.columns)
	if c.want == "" {
		expectError(t, err, c.says...)
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	expect(t, oneLine(t, Frame(s)), c.want)
	if s.Notes = Describe(s); !hasNote(s, c.says...) {
		t.Errorf("no note has %q among %q", c.says, s.Notes)
	}
}

func checkCases(t *testing.T, kinds map[string][]tableCase) {
	for name, cases := range kinds {
		for _, c := range cases {
			t.Run(name, c.check)
		}
	}
}

func oneLine(t *testing.T, frame dataframe.DataFrame) string {
	t.Helper()
	var text strings.Builder
	if err := WriteCSV(&text, frame); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(strings.TrimSpace(text.String()), "\n", " / ")
}

func mustParse(t *testing.T, file string) dataframe.DataFrame {
	t.Helper()
	frame, err := Parse(strings.NewReader(strings.ReplaceAll(file, " / ", "\n")), Format{})
	if err != nil {
		t.Fatal(err)
	}
	return frame
}

func says(parts ...string) []string { return parts }

func saved(t *testing.T, name string) string {
	content, err := os.ReadFile("testdata/" + name + ".xlsx")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// sheetOf returns a workbook of rows, after some changes to its one sheet.
func sheetOf(t testing.TB, rows [][]any, changes ...func(*excelize.File) error) string {
	book := excelize.NewFile()
	var err error
	for i := range rows {
		err = errors.Join(err, book.SetSheetRow("Sheet1", cellName(i, 0), &rows[i]))
	}
	for _, change := range changes {
		err = errors.Join(err, change(book))
	}
	var file bytes.Buffer
	if err := errors.Join(err, book.Write(&file), book.Close()); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func cellName(i, j int) string {
	name, _ := excelize.CoordinatesToCellName(j+1, i+1)
	return name
}

func merged(from, to string) func(*excelize.File) error {
	return func(book *excelize.File) error { return book.MergeCell("Sheet1", from, to) }
}

func formula(cell, text string) func(*excelize.File) error {
	return func(book *excelize.File) error { return book.SetCellFormula("Sheet1", cell, text) }
}

func styled(from, to, format string) func(*excelize.File) error {
	return func(book *excelize.File) error {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		return errors.Join(err, book.SetCellStyle("Sheet1", from, to, style))
	}
}

// withSheetXML returns a workbook with the XML of its first sheet rewritten.
func withSheetXML(t testing.TB, file string, rewrite func(string) string) string {
	archive, err := zip.NewReader(strings.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	var changed bytes.Buffer
	out := zip.NewWriter(&changed)
	for _, part := range archive.File {
		if part.Name != "xl/worksheets/sheet1.xml" {
			err = errors.Join(err, out.Copy(part))
			continue
		}
		from, _ := part.Open()
		xml, _ := io.ReadAll(from)
		to, _ := out.CreateHeader(&zip.FileHeader{Name: part.Name})
		_, fault := io.WriteString(to, rewrite(string(xml)))
		err = errors.Join(err, fault)
	}
	if err := errors.Join(err, out.Close()); err != nil {
		t.Fatal(err)
	}
	return changed.String()
}

func replacing(old, with string) func(string) string {
	return func(xml string) string { return strings.Replace(xml, old, with, 1) }
}

const threeYears = "year,count / 2011,12 / 2012,15 / 2013,11"

var (
	threeRows   = [][]any{{"year", "count"}, {2011, 12}, {2012, 15}, {2013, 11}}
	individuals = Columns{Individuals: true}
	withMass    = Columns{Traits: []string{"mass"}}
	spreadsheet = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
)

func TestTextIsNotMisread(t *testing.T) {
	checkCases(t, map[string][]tableCase{
		"R's row names": {
			{file: `"year","count","notes" / "1",2011,12,"" / "2",2012,15,"" / "3",2013,11,""`, want: threeYears, says: says("as R writes")},
			{file: `"year","count","notes" / "3",2011,12,"" / "4",2012,15,"" / "7",2013,11,""`, want: threeYears},
			{file: `"year","count" / "3",2011,12 / "4",2012,15 / "7",2013,11`, want: threeYears},
			{file: `"year";"count";"mass" / "a";2011;12; / "b";2012;15; / "c";2013;11;""`, says: says("--row-names")},
			{file: `"year" "count" / "x9" 2011 12 / "x2" 2012 15 / "x7" 2013 11`, want: threeYears},
			{file: `year,count,notes / 3,2011,12, / 4,2012,15, / 7,2013,11,`, says: says(`"year" could be "3" or "2011"`, "--row-names")},
			{file: `year,count,notes / 3,2011,12, / 4,2012,15, / 7,2013,11,`, format: Format{RowNames: Yes}, want: threeYears},
			{file: `site,2011,2012,2013,notes / 1,7,12,15,11, / 2,9,3,4,5,`, says: says(`"notes" could be`, "--row-names")},
		},
		"a separator that ends each row": {
			{file: "time,count / 1,12, / 2,15, / 3,11,", want: "time,count / 1,12 / 2,15 / 3,11"},
			{file: "time;count;mass / 1;12;5; / 2;15;6; / 3;11;7;", want: "time,count / 1,12 / 2,15 / 3,11"},
			{file: "time\tcount / 1\t12\t / 2\t15\t / 3\t11\t", want: "time,count / 1,12 / 2,15 / 3,11"},
			{file: `"time","count" / "1","12", / "2","15", / "3","11",`, want: "time,count / 1,12 / 2,15 / 3,11"},
			{file: "time,count / 1,2012, / 2,1915, / 3,2011,", format: Format{RowNames: No}, want: "time,count / 1,2012 / 2,1915 / 3,2011"},
		},
		"stray quotes": {
			{file: `year,count,notes / 2011,12," / 2012,15," / 2013,11,`, says: says("row 2", "row 3", "--quotes no")},
			{file: `year,count,notes / 2011,12," / 2012,15," / 2013,11,`, format: Format{Quotes: No}, want: threeYears},
			{file: `notes;year;count / "wet;2011;12 / dry;2012;15 / net 5";2013;11`, says: says("row 2", "row 3")},
			{file: "year\tnotes\tcount / 2011\t\"wet\t12 / 2012\t\t15 / 2013\t5\"\t11", says: says("row 2", "row 3")},
			{file: `year,a,b,count / 2011,x,y,12 / 2012,",",15 / 2013,,,11`, says: says("row 3", "ditto")},
			{file: `year,notes,count / 2011,"big" net,12 / 2012,,15 / 2013,,11`, says: says("row 2", "quote")},
			{file: `year,notes,count / 2011,,12 / 2012,,15 / 2013,"wet,11`, says: says("row 4", "quote")},
			{file: `year,species / 2011,DM / 2012," / 2013,DM`, format: Format{Quotes: No}, columns: where(individuals, "species", "DM"), says: says("row 3", "ditto")},
			{file: `year,count,notes / 2011,12,"moved in / 2012, it seems" / 2012,15, / 2013,11,`, want: threeYears},
			{file: `year,count,notes / 2011,12,"was / 2010,3,x" / 2012,15, / 2013,11,`, format: Format{Quotes: Yes}, want: threeYears},
		},
		"codes for missing": {
			{file: "year,count,mass / 2011,12,20 / 2012,15,999 / 2013,11,21 / 2014,9,-999", columns: withMass,
				want: "year,count,mass / 2011,12,20 / 2012,15,999 / 2013,11,21 / 2014,9,-999", says: says("Warning", `"mass"`, "rows 3, 5", "--na")},
			{file: "year,mass / 2011,20 / 2011,-99.9 / 2012,22", columns: Columns{Individuals: true, Traits: []string{"mass"}}, format: Format{Missing: "-99.90"},
				want: "year,count,mass,mass_se,mass_sd,mass_n / 2011,2,20,NA,NA,1 / 2012,1,22,NA,NA,1"},
			{file: "year,count / 2011,12 / 2012,9999 / 2013,11", want: "year,count / 2011,12 / 2012,9999 / 2013,11", says: says("Warning", "row 3", "--na 'count=9999'")},
		},
		"Darwin Core": {
			{file: "eventDate,individualCount,occurrenceStatus / 2011-06-01,12,present / 2012-06-03,,absent / 2013-06-02,,present / 2013-06-09,2,present",
				columns: individuals, want: "eventDate,count / 2011,12 / 2012,0 / 2013,3", says: says("1 row was taken as one animal", "row 4")},
			{file: "species\teventDate\toccurrenceStatus / a\t2011-06-01T08:00Z/2011-06-04\tPRESENT / a\t2012\tABSENT / b\t2013-05\tPRESENT / a\t2014-06-01/09\tPRESENT",
				columns: where(individuals, "species", "a"), want: "eventDate,count / 2011,1 / 2012,0 / 2013,0 / 2014,1"},
			{file: "year,individualCount,occurrenceStatus / 2011,12,present / 2012,,absent / 2013,5,present", columns: Columns{Density: "individualCount", Sum: true},
				want: "year,individualCount / 2011,12 / 2012,0 / 2013,5"},
			{file: "year,individualCount,occurrenceStatus / 2011,12,present / 2012,3,absent", columns: individuals, says: says("row 3", "absent")},
			{file: "year,number / 2011,12 / 2012,1", columns: individuals, want: "year,count / 2011,1 / 2012,1", says: says("Warning", "--density number --sum")},
		},
		"one number in two spellings": {
			{file: "year,count,mass / 2011,12,18.5 / 2012,15,18.50 / 2013,11,18.5 / 2014,9,17.5", columns: where(Columns{}, "mass", "18.5"), want: threeYears},
			{file: "year;count;mass / 2011;12;7,1 / 2012;15;7,10 / 2013;11;7,1 / 2014;9;8,0", columns: where(Columns{}, "mass", "7.1"), want: threeYears},
			{file: "year,count,plot / 2011,12,1.1 / 2012,15,1.1 / 2013,11,1.1 / 2011,9,1.10", columns: where(Columns{}, "plot", "1.1"), want: threeYears, says: says("Warning", "1.10")},
		},
		"points between thousands": {
			{file: "year;count;mass / 2011;12;18.5 / 2012;1.500;18.25", says: says("row 3", "1.5 or 1500", "--decimal")},
			{file: "site;2011;2012;2013 / a;980;1.412;1.233", says: says(`"2012"`, "1.412 or 1412", "--decimal")},
			{file: "site;2011;2012;2013 / a;980;1.412;1.233", format: Format{Decimal: ','}, want: "year,count / 2011,980 / 2012,1412 / 2013,1233"},
		},
		"labels that mislead": {
			{file: "year,species / 2011,vole / 2011,vole.", columns: where(individuals, "species", "vole"), says: says("row 3", "much like")},
			{file: "year,count,site / 2011,1,ab / 2012,2,AB", columns: Columns{Population: "site"}, says: says("row 3", "much like")},
			{file: "site,year,count / a,2011,1 / Total,2011,1", columns: Columns{Population: "site"}, want: "population,year,count / a,2011,1 / Total,2011,1", says: says("Warning", "site!=Total")},
		},
		"no population": {
			{file: "site,year,count / a,2011,12 / ,2012,15", columns: Columns{Population: "site"}, says: says("row 3", "population is missing")},
			{file: "site,year,count / 1,2011,12 / NA,2012,15", columns: Columns{Population: "site"}, says: says("row 3", "population is missing")},
			{file: "site,year,count / a,2011,12 / NA,2012,15", columns: Columns{Population: "site"},
				want: "population,year,count / a,2011,12 / NA,2012,15", says: says("Warning", `"NA"`, "row 3")},
			{file: "site,year,count / a,2011,12 / a,2012,15 / ,2014,3 / a,2013,11", columns: where(Columns{}, "site", "a"), want: threeYears, says: says(`nothing in "site"`, "row 4")},
		},
	})
}

func TestWorkbooksAreNotMisread(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	three := sheetOf(t, threeRows)
	zero := func(xml string) string { return strings.Replace(xml, "<v>15</v>", "<f>B2+3</f><v>0</v>", 1) }
	checkCases(t, map[string][]tableCase{
		"merged cells": {
			{file: saved(t, "merged-species"), columns: where(individuals, "species", "vole"), want: "year,count / 2011,3 / 2012,3 / 2013,3 / 2014,3"},
			{file: saved(t, "merged-sites"), columns: where(Columns{}, "site", "B"), want: "year,count / 2011,13 / 2012,16 / 2013,12 / 2014,20"},
			{file: sheetOf(t, [][]any{{"year", "body"}, {nil, "mass", "wing"}, {2011, 5, 6}, {nil, 6, 7}, {2012, 5, 6}, {nil, 5, 7}, {}},
				merged("A1", "A2"), merged("B1", "C1"), merged("A3", "A4"), merged("A5", "A7")), columns: individuals, want: "year,count / 2011,2 / 2012,3"},
			{file: sheetOf(t, threeRows, merged("A4", "A1048576")), says: says("A4:A1048576", "unmerge")},
			{file: withSheetXML(t, three, replacing("</sheetData>", "</sheetData><mergeCells>"+strings.Repeat(`<mergeCell ref="C1:C2"/>`, 30_001)+"</mergeCells>")), says: says("limit of 30000 merged")},
		},
		"formulas that were not computed": {
			{file: saved(t, "uncomputed-formula"), want: "year,count / 2011,13 / 2012,14 / 2013,15 / 2014,16 / 2015,17"},
			{file: withSheetXML(t, three, zero), want: threeYears},
			{file: sheetOf(t, [][]any{{"year", "count"}, {2011, 12}, {2012}, {2013}}, formula("B3", "B2+3"), formula("B4", "B3-4")), want: threeYears},
			{file: sheetOf(t, [][]any{{"year", "count"}, {2011, 12}, {2012}}, formula("B3", "MYMACRO(B2)")), says: says("row 3", "cell B3", "not been computed")},
			{file: sheetOf(t, threeRows, formula("C3", "MYMACRO(B2)")), want: threeYears},
		},
		"damage": {
			{file: saved(t, "cut-off"), says: says("damaged")},
			{file: withSheetXML(t, three, func(xml string) string { return xml[:strings.Index(xml, `<row r="4"`)] }), says: says("damaged")},
			{file: withSheetXML(t, three, replacing("<v>15</v>", "<v>15</w>")), says: says("damaged")},
			{file: withSheetXML(t, sheetOf(t, [][]any{{"n", "year", "count"}, {"x", 2011, 12}, {"x", 2012, 15}}), replacing("<v>3</v>", "<v>77</v>")), says: says("damaged")},
		},
		"day numbers": {
			{file: saved(t, "serial-dates"), says: says("row 2", "day numbers", "--date-origin")},
			{file: saved(t, "serial-dates"), columns: Columns{DateOrigin: spreadsheet}, want: "date,count / 2011,10 / 2012,11 / 2013,14 / 2014,19 / 2015,26"},
			{file: "date,tag / 15140,a / 15141,b / 15506,c", columns: individuals, says: says("day numbers")},
			{file: "year,count,laid / 2011,5,40653 / 2012,6,41018 / 2013,7,41382", columns: Columns{Traits: []string{"laid"}}, says: says(`"laid"`, "day numbers")},
			{file: "year,count,laid / 2011,5,40653 / 2012,6,41018 / 2013,7,41382", columns: Columns{Traits: []string{"laid"}, DateOrigin: spreadsheet},
				want: "year,count,laid / 2011,5,110 / 2012,6,110 / 2013,7,108"},
		},
		"display styles": {
			{file: saved(t, "dates-yyyymmdd"), columns: individuals, want: "date,count / 2011,9 / 2012,6 / 2013,9 / 2014,6 / 2015,9 / 2016,6"},
			{file: saved(t, "fractions"), columns: Columns{Traits: []string{"wing"}}, want: "year,count,wing / 2011,12,5.5 / 2012,15,5.6875 / 2013,11,5.25 / 2014,19,5.75"},
			{file: sheetOf(t, [][]any{{"year", "count"}, {40709, 12}, {41075, 15}, {41440, 11}}, styled("A2", "A4", "ddmmyy")), want: threeYears},
			{file: sheetOf(t, [][]any{{"year", "count"}, {2011, 41000}, {2012, 42000}}, styled("B2", "B3", `0" days in May"`), styled("A2", "A3", "d/m/yy")),
				want: "year,count / 2011,41000 / 2012,42000"},
			{file: sheetOf(t, [][]any{{"year", "adult"}, {2011, true}, {2011, false}, {2012, true}}), columns: where(individuals, "adult", "true"), want: "year,count / 2011,1 / 2012,1"},
		},
	})
}

func TestOrdinaryShapesAreRead(t *testing.T) {
	const twoSites = "population,year,count / a,2011,12 / a,2012,15 / a,2013,11 / b,2012,7 / b,2013,8"
	const months = "year,count / 2011-10,12 / 2011-11,15 / 2012-01,11"
	site, laying := Columns{Population: "site"}, Columns{Traits: []string{"laying"}}
	keeping := func(conditions ...string) Columns { return Columns{Individuals: true, Conditions: conditions} }
	const lengths = "date,year,length / 1977-07-01,1977,80 / 1978-07-01,1978,70 / 1978-08-01,1978,69.5 / 1979-07-01,1979,50 / 1980-07-01,1980,NA / 1980-07-01,1980,90"
	checkCases(t, map[string][]tableCase{
		"a column a year": {
			{file: "site,2010,2011,2012,2013 / a,NULL,12,15,11 / b,NULL,NULL,7,8", columns: site, want: twoSites},
			{file: "Counts of 2011 / site;X2011;X2012;X2013;notes / a;12;15;11;wet / b;;7;8;", columns: site, want: twoSites},
			{file: "2011,2012,2013 / 12,15,11", want: threeYears},
			{file: "site,2011-06-01,2012-06-03,2013-05-30 / a,12,15,11 / b,,7,8", columns: site, want: twoSites},
			{file: "count_2011,mass_2011,count_2012,count_2013,mass_2013 / 12,5,15,11,6", columns: withMass, want: "year,count,mass / 2011,12,5 / 2012,15,NA / 2013,11,6"},
			{file: "plot,2011,2012,2013,2014 / a,10,7,5,1 / b,2,8,6,1", columns: Columns{Sum: true, Conditions: []string{"year<2014"}}, want: threeYears},
			{file: "site,2011,2012,2013 / a,12,15,11 / b,3,7x,8", columns: site, says: says("row 3", `column "2012"`, `"7x"`)},
			{file: "site,2011,2012,2013 / a,12,15,11 / b,3,7,8", says: says("row 3", "twice", "--population", "--sum", "--each")},
			{file: "site,n_2011,n_2012,n_2012,n_2013 / a,12,15,15,11", says: says("several columns", "2012")},
		},
		"a column a site": {
			{file: "year,a,b / 2011,12,3 / 2012,15,7", columns: Columns{Wide: []string{"a", "b"}}, want: "population,year,count / a,2011,12 / b,2011,3 / a,2012,15 / b,2012,7"},
			{file: "year,a,b,c,x / 2011,10,1,1,9 / 2012,5,5,5,9 / 2013,0,0,11,9", columns: Columns{Wide: []string{"a:c"}, Sum: true}, want: threeYears},
			{file: "year,wolf,moose,moose_mass / 2011,12,300,5 / 2012,15,700,6", columns: Columns{Wide: []string{"wolf", "moose"}, Species: "species", Traits: []string{"mass"}, Where: map[string][]string{"species": {"moose"}}},
				want: "year,count,mass,species / 2011,300,5,moose / 2012,700,6,moose"},
		},
		"other marks for missing": {
			{file: "year,count / 2011,12 / 2012,NA yet", says: says("row 3", `"NA yet"`, "--na")},
			{file: "year,count / 2011,12 / 2012,-1", says: says("row 3", "negative", "--na")},
			{file: "year,count / 2011,12 / 2011,-1", columns: Columns{Sum: true}, says: says("row 3", "negative", "--na")},
			{file: "year;count / 2011;1,5 / 2012;NA yet / 2013;-1,0 / 2014;NULL / 2015;2", format: Format{Missing: "na yet|-1"},
				want: "year,count / 2011,1.5 / 2012,NA / 2013,NA / 2014,NA / 2015,2", says: says("missing at 3 times: 2012–2014")},
		},
		"no header": {
			{file: "2011,12 / 2012,15 / 2013,11", columns: Columns{Time: "1", Density: "2"}, want: "time,density / 2011,12 / 2012,15 / 2013,11"},
			{file: "1 2011 12 1 / 1 2012 -1 1 / 2 2011 5 1", format: Format{Missing: "-1"}, columns: Columns{Population: "1", Time: "2", Density: "3"},
				want: "population,time,density / 1,2011,12 / 1,2012,NA / 2,2011,5"},
			{file: "a,b,c,2011,12 / a,b,c,2012,15", columns: Columns{Time: "4", Density: "5"}, says: says("--no-header")},
			{file: "a,b,c,2011,12 / a,b,c,2012,15", format: Format{NoHeader: true}, columns: Columns{Time: "4", Density: "5"}, want: "time,density / 2011,12 / 2012,15"},
			{file: "# year count / 2.011e+03 1.2e+01 / 2.012e+03 1.5e+01 / 2.013e+03 1.1e+01", want: threeYears},
			{file: "# by NumPy / # year, count / 2.011e+03 1.2e+01 / 2.012e+03 1.5e+01 / 2.013e+03 1.1e+01", want: threeYears},
		},
		"several rows a year": {
			{file: "year,plot,count / 2011,a,10 / 2011,b,2 / 2012,a,15 / 2013,a,5 / 2013,b,6", columns: Columns{Sum: true}, want: threeYears, says: says("Warning", "from 1 in 2012 to 2 in 2011")},
			{file: "date,count / 2011-05-01,10 / 2011-06-01,2 / 2012-05-01,15 / 2012-06-01,NA / 2013-05-01,5 / 2013-06-01,6", columns: Columns{Sum: true},
				want: "date" + threeYears[4:], says: says("Warning", "varies")},
			{file: "year,count,mass,se / 2011,3,10,1 / 2011,1,14,4 / 2012,2,9,1 / 2012,5,,", columns: Columns{Sum: true, Traits: []string{"mass"}, TraitSEs: []string{"se"}},
				want: "year,count,mass,mass_se / 2011,4,11,1.25 / 2012,7,9,1"},
			{file: "year,plot,count / 2011,a,10 / 2011,b,2 / 2011,Total,12", columns: Columns{Sum: true}, says: says("row 4", "plot!=Total")},
			{file: "year,plot,count / 2011,a,10 / 2011,b,2", says: says("row 3", "--sum")},
		},
		"time in several columns": {
			{file: "year,month,count / 2011,10,12 / 2011,11,15 / 2012,1,11", want: months},
			{file: "yr,mo,count / 2011,Oct,12 / 2011,november,15 / 2012,01,11", columns: Columns{Time: "yr,mo"}, want: "yr" + months[4:]},
			{file: "year,month,day,count / 2011,12,25,12 / 2012,1,1,15 / 2012,1,8,11", want: "date,count / 2011-12-25,12 / 2012-01-01,15 / 2012-01-08,11", says: says("days since 2011-12-25")},
			{file: "year,month,count / 2011,6,12 / 2012,7,15 / 2013,6,11", want: threeYears},
			{file: "year,month,day,count / 2011,2,28,12 / 2011,2,30,15", says: says("row 3", `"day"`, "February has no day 30")},
			{file: "year,month,count / 2011,10,12 / 2011,11,15", columns: Columns{Time: "year"}, says: says("--time year,month")},
			{file: "date,count / 1/10/2011,12 / 1/11/2011,15 / 1/1/2012,11", columns: Columns{DayFirst: Yes}, want: "date" + months[4:]},
		},
		"a biological year": {
			{file: "year,month / 2011,11 / 2012,2 / 2012,12 / 2013,1 / 2013,3", columns: Columns{Individuals: true, YearStart: time.July}, want: "year,count / 2011,2 / 2012,3"},
			{file: "date,count / 2011-12-28,12 / 2013-01-04,15 / 2013-12-30,11", columns: Columns{YearStart: time.October}, want: "date" + threeYears[4:]},
			{file: "date,tag / 2011-11-20,a / 2012-02-01,b", columns: individuals, want: "date,count / 2011,1 / 2012,1", says: says("Warning", "--year-start November")},
			{file: threeYears, columns: Columns{YearStart: time.July}, says: says("months are not known")},
		},
		"captures with no date": {
			{file: "date,tag / 2011-06-01,a / ,b / 2012-06-01,c / NA,d", columns: individuals, want: "date,count / 2011,1 / 2012,1", says: says("2 rows were left out, having no time: rows 3, 5")},
			{file: "year,month,tag / 2011,8,a / 2011,,b / 2012,8,c", columns: Columns{Individuals: true, YearStart: time.July}, want: "year,count / 2011,1 / 2012,1", says: says("no time: row 3")},
		},
		"dates as traits": {
			{file: saved(t, "laying-dates"), columns: laying, want: "year,count,laying / 2011,10,110 / 2012,11,110 / 2013,14,108 / 2014,19,107 / 2015,26,106"},
			{file: "year,count,laying / 2011,5,28/12/2011 / 2012,6,3/1/2013 / 2013,7,2/1/2014", columns: laying, want: "year,count,laying / 2011,5,362 / 2012,6,369 / 2013,7,367", says: says("spans New Year")},
			{file: "year,count,laying / 2011,5,4/5/2011 / 2012,6,3/5/2012", columns: laying, says: says("4 May or 5 April", "--day-first")},
		},
		"names of encodings": {
			{file: "year,count,site / 2011,12,\xc5by", format: Format{Encoding: "latin-1"}, columns: site, want: "population,year,count / Åby,2011,12"},
			{file: "\ufeff" + threeYears, format: Format{Encoding: "utf-8-sig"}, want: threeYears},
			{file: "\ufeff" + threeYears, format: Format{Encoding: "UTF-8-BOM"}, want: threeYears},
			{file: "year,count,site / 2011,12,\x81by", format: Format{Encoding: "mac_roman"}, columns: site, want: "population,year,count / Åby,2011,12"},
			{file: "year,count,site / 2011,12,\x8fby", format: Format{Encoding: "cp850"}, columns: site, want: "population,year,count / Åby,2011,12"},
		},
		"comparisons": {
			{file: lengths, columns: Columns{Individuals: true, Time: "year", Conditions: []string{"length>=70"}}, want: "year,count / 1977,1 / 1978,1 / 1979,0 / 1980,1", says: says(`nothing in "length": row 6`)},
			{file: lengths, columns: Columns{Individuals: true, Time: "year", Conditions: []string{"year!=1977"}}, want: "year,count / 1978,2 / 1979,1 / 1980,2"},
			{file: lengths, columns: Columns{Individuals: true, Time: "date", Conditions: []string{"year != 1979", "date<1980-01-01"}}, want: "date,count / 1977,1 / 1978,2"},
			{file: "year,sex / 2011,F", columns: keeping("sex>1"), says: says("row 2", "not a number")},
			{file: "year,sex / 2011,F", columns: keeping("sex=>1"), says: says("not a condition")},
		},
	})
}

func TestFramesAreSafeInGota(t *testing.T) {
	whole, halves := mustParse(t, "year,count,mass / 2011,12,18 / 2012,15,19"), mustParse(t, "year,count,mass / 2013,11,18.5")
	expect(t, oneLine(t, whole.RBind(halves)), "year,count,mass / 2011,12,18 / 2012,15,19 / 2013,11,18.5")
	expect(t, oneLine(t, whole.Filter(dataframe.F{Colname: "mass", Comparator: series.Less, Comparando: 18.5})), "year,count,mass / 2011,12,18")
	expect(t, oneLine(t, mustParse(t, "year,mass / 2011,NA").RBind(mustParse(t, "year,mass / 2012,1e-8"))), "year,mass / 2011,NA / 2012,1e-08")
	expect(t, mustParse(t, "year,mass / 2011,18.5 / 2012,18.50").Col("mass").Type(), "float")

	faulty := mustParse(t, "Title / year,count,mass / 2013,11,1 / 2014,-9,1")
	joined := mustParse(t, "year,rain / 2014,3 / 2013,5").InnerJoin(faulty, "year")
	for want, frame := range map[string]dataframe.DataFrame{
		"row 4 of the frame,": whole.RBind(faulty),
		"row 1 of the frame,": joined,
		"row 2 of the frame,": faulty.Concat(dataframe.New(series.New([]int{2015}, series.Int, "year"))),
		"row 4,":              halves.RBind(faulty.Subset([]int{1})),
	} {
		_, err := Series(frame, Columns{})
		expectError(t, err, want)
	}
	expect(t, oneLine(t, joined.Subset([]int{1})), "year,rain,count,mass / 2013,5,11,1")
}

func TestEveryRowIsAccountedFor(t *testing.T) {
	const file = "Our survey\nyear,site,count\n,,(pairs)\n2011,a,12\n2011,b,3\n# flood\n2012,a,0\n,a,\n2015,a,NA\n2016,a,9\nSource: us\n"
	s, err := ParseSeries(strings.NewReader(file), Format{}, where(Columns{}, "site", "a"))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, strings.Join(Describe(s), "\n"), `Left out, as titles or comments above the header: row 1 of the file.
Left out, as comments: row 6 of the file.
Left out, as units: row 3 of the file.
Left out, as footnotes: row 11 of the file.
The table has 6 rows of data.
1 row was left out by the condition site=a: row 5.
1 row was left out, having no time: row 8.
That leaves 4 rows for the series.
The series has 4 rows at 4 times, from 2011 to 2016 in steps of 1.
There is a gap at 2 times: 2013, 2014.
The count is zero at 1 time: 2012.
The count is missing at 1 time: 2015.`)
}

// wideTable returns a table of n sites with a column for each of some years.
func wideTable(n, years int) string {
	var text strings.Builder
	text.WriteString("site")
	for year := range years {
		fmt.Fprint(&text, ",", 1950+year)
	}
	for site := range n {
		fmt.Fprint(&text, "\ns", site)
		for year := range years {
			fmt.Fprint(&text, ",", 20+(site+year*year)%17)
		}
	}
	return text.String()
}

func TestWideTablesAndWorkbooksGrowLinearly(t *testing.T) {
	workbookOf := func(n int) string {
		rows, changes := [][]any{{"year", "mass"}}, []func(*excelize.File) error{}
		for i := range n {
			rows = append(rows, []any{1980 + i*40/n, i % 7})
			if i%5 == 0 {
				changes = append(changes, merged(cellName(i+1, 0), cellName(i+5, 0)))
			}
		}
		return withSheetXML(t, sheetOf(t, rows, changes...), func(xml string) string { return xml })
	}
	use := func(text string, c Columns) uint64 { return allocated(func() { mustLoad(t, text, Format{}, c) }) }
	site := Columns{Population: "site"}
	if small, large := use(wideTable(100, 50), site), use(wideTable(1000, 50), site); large > 13*small {
		t.Errorf("ten times the sites took %d bytes, against %d", large, small)
	}
	if small, large := use(workbookOf(200), individuals), use(workbookOf(2000), individuals); large > 13*small {
		t.Errorf("ten times the workbook took %d bytes, against %d", large, small)
	}
	_, err := load(wideTable(1001, 200), Format{}, site)
	expectError(t, err, "limit is 200000", "--each")
}

func TestFieldTablesAreReadAsSaved(t *testing.T) {
	planet := fieldSeries(t, "living-planet.csv", Columns{Population: "ID"})
	expect(t, hasNote(planet, "295 rows"), "true")
	expect(t, len(fieldSeries(t, "living-planet.csv", where(Columns{}, "Binomial", "Loxodonta_africana")).Time), "38")
	expect(t, len(fieldSeries(t, "isle-royale.csv", Columns{Wide: []string{"wolves:moose"}}).Time), "122")
	expect(t, len(fieldSeries(t, "portal-weather.csv", Columns{Density: "prcp", Sum: true}).Time), "27")
}
