package data

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// These are the tables of agencies and weather stations. Each kind has at least two inputs.

const sixYears = "year,count / 2011,90 / 2012,91 / 2013,92 / 2014,93 / 2015,94 / 2016,95"

// catching returns columns that take the removals from the column catch of a second table.
func catching(t *testing.T, file string, changes ...func(*Columns)) Columns {
	c := joining(t, file)
	c.Removals = "catch"
	for _, change := range changes {
		change(&c)
	}
	return c
}

func withTotals(c *Columns)    { c.Totals = Yes }
func withZeroCatch(c *Columns) { c.ZeroFill = []string{"catch"} }
func fromJuly(c *Columns)      { c.YearStart = time.July }

// eachDay returns a table with a line for each day of 2010 to 2013, unless that is empty.
func eachDay(header string, line func(day time.Time) string) string {
	lines := []string{header}
	for day := time.Date(2010, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2014; day = day.AddDate(0, 0, 1) {
		if text := line(day); text != "" {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, " / ")
}

// eachMonth is eachDay for the months.
func eachMonth(header string, line func(year, month int) string) string {
	return eachDay(header, func(d time.Time) string {
		if d.Day() > 1 {
			return ""
		}
		return line(d.Year(), int(d.Month()))
	})
}

// rainOn returns a table of daily rain that is the day of the month less one, but for the cell of 10 June 2012.
func rainOn(cell string) string {
	return eachDay("date,rain", func(d time.Time) string {
		if date := d.Format(time.DateOnly); date == "2012-06-10" {
			return date + "," + cell
		}
		return fmt.Sprint(d.Format(time.DateOnly), ",", d.Day()-1)
	})
}

func withW(a, b, c any) string {
	return fmt.Sprintf("year,count,w / 2011,12,%v / 2012,15,%v / 2013,11,%v", a, b, c)
}

func TestTotalsAreNotAddedToTheirParts(t *testing.T) {
	const twoYears, caught = "year,count / 2011,90 / 2012,91", "year,count,removals / 2011,90,15 / 2012,91,NA"
	const fleets = "year,fleet,catch / 2011,north,10 / 2011,south,5 / 2011,Total,15"
	const german = "year,fleet,catch / 2011,Gesamt,15.1 / 2011,Nord,10.04 / 2011,Süd,5.04 / 2012,Gesamt,20.5 / 2012,Nord,8.5 / 2012,Süd,12"
	const plots = "year,plot,count / 2011,a,10 / 2011,b,2 / 2011,%[1]s,12 / 2012,a,7 / 2012,b,8 / 2012,%[1]s,15 / 2013,a,5 / 2013,b,6 / 2013,%[1]s,11"
	regions := "year,region,plot,count"
	for year, n := range []int{100, 130, 170} {
		regions += strings.NewReplacer("Y", fmt.Sprint(2011+year)).Replace(fmt.Sprintf(
			" / Y,N,a,%d / Y,N,b,20 / Y,N,tous,%d / Y,S,c,7 / Y,S,d,%d / Y,S,tous,%d / Y,tous,tous,%d", n, n+20, 2*n, 2*n+7, 3*n+27))
	}
	sum := Columns{Sum: true}
	checkCases(t, map[string][]tableCase{
		"joined catches": {
			{file: twoYears, columns: catching(t, fleets), says: says("second.csv", "row 4", `"Total"`, "--totals yes", "fleet!=Total")},
			{file: twoYears, columns: catching(t, fleets, withTotals), want: caught, says: says("second.csv", "as the total", "row 4")},
			{file: twoYears, columns: catching(t, fleets, func(c *Columns) { c.Conditions = says("fleet!=Total") }), want: caught},
			{file: twoYears, columns: catching(t, german), says: says("row 2", `"Gesamt"`, "rows 2, 5")},
			{file: twoYears, columns: catching(t, "year,catch / 2011,40 / 2011,50 / 2011,90 / 2012,70 / 2012,11 / 2012,81"), says: says("row 4", "90 looks like a total")},
			{file: twoYears, columns: catching(t, "year,month,catch / 2011,1,10 / 2011,2,5 / 2011,Annual,15"), says: says("row 4", "month!=Annual")},
			{file: twoYears, columns: catching(t, "year,month,catch / 2011,1,10 / 2011,2,5 / 2011,Annual,15", func(c *Columns) { c.Conditions = says("month!=Annual") }), want: caught},
		},
		"rows that are added up": {
			{file: fmt.Sprintf(plots, "All"), columns: sum, says: says("row 4", `"All"`, "--totals")},
			{file: fmt.Sprintf(plots, "yhteensä"), columns: sum, says: says("row 4", "rows 4, 7, 10")},
			{file: fmt.Sprintf(plots, ""), columns: changed(sum, withTotals), want: threeYears},
			{file: fmt.Sprintf(plots, "c"), columns: Columns{Sum: true, Totals: No}, want: "year,count / 2011,24 / 2012,30 / 2013,22"},
			{file: regions, columns: sum, says: says("looks like a total")},
			{file: regions, columns: changed(sum, withTotals), want: "year,count / 2011,327 / 2012,417 / 2013,537"},
			{file: "year,a,b,both / 2011,10,2,12 / 2012,7,8,15 / 2013,5,6,11", columns: Columns{Sum: true, Wide: says("a:both")}, says: says(`"both"`, "--totals")},
			{file: "year,plot,count / 2011,a,6 / 2011,b,6 / 2012,a,70 / 2012,b,70 / 2013,a,55 / 2013,b,55", columns: sum, want: "year,count / 2011,12 / 2012,140 / 2013,110"},
		},
		"a last row with no time": {
			{file: threeYears + " / ,38", want: threeYears, says: says("as totals", "row 5")},
			{file: "site;jahr;count / a;2011;1,5 / a;2012;2,25 / Summe;;3,75", columns: Columns{Time: "jahr"}, want: "jahr,count / 2011,1.5 / 2012,2.25", says: says("as totals", "row 4")},
			{file: threeYears + " / TOTAL,40", want: threeYears, says: says("as totals", "row 5")},
			{file: threeYears + " / ,40", says: says("row 5", "time is missing")},
			{file: twoYears, columns: catching(t, "year,fleet,catch / 2011,north,10 / 2011,south,5 / ,,15"), want: caught},
		},
	})
}

func TestTimesAreReadFromTheWholeColumn(t *testing.T) {
	const seasons = "year,count / 2010/11,12 / 2011/12,15 / 2012/13,11"
	yearOfMonth := eachMonth("year,month,x", func(year, month int) string { return fmt.Sprint(year, ",", month, ",", year) })
	winters := "year,count,w / 2010,12,6032 / 2011,15,6035 / 2012,11,6038" // December of one year, and two months of the next
	date := func(year, month, day int) time.Time {
		return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	}
	checkCases(t, map[string][]tableCase{
		"seasons": {
			{file: "year,count / 2002/03,12 / 2003/04,15 / 2004/05,11", columns: changed(Columns{}, fromJuly), want: "year,count / 2002,12 / 2003,15 / 2004,11"},
			{file: "season,count / 201011,12 / 201112,15 / 201213,11", columns: Columns{YearStart: time.October}, want: "season,count / 2010,12 / 2011,15 / 2012,11"},
			{file: "year,count / 2002/03,12 / 2002/04,15", want: "year,count / 2002-03,12 / 2002-04,15"},
			{file: "year,count / 2002/05,12 / 2012/13,15", says: says("row 3", "not a date like")},
			{file: "year,count / 2002,90 / 2003,91 / 2004,92", columns: catching(t, "season,catch / 2002/03,4 / 2003/04,5", fromJuly),
				want: "year,count,removals / 2002,90,4 / 2003,91,5 / 2004,92,NA"},
			{file: seasons, columns: catching(t, "date,catch / 2010-11-05,1 / 2011-02-05,2 / 2012-01-05,4"), want: "year,count,removals / 2010,12,3 / 2011,15,4 / 2012,11,NA"},
		},
		"a season's own winter": {
			{file: seasons, columns: joining(t, yearOfMonth, "w=sum(x,Dec..Feb)"), want: winters, says: says("for 2010, 2010-12-01 to 2011-02-28, with 3 values")},
			{file: "year,count / 2010-2011,12 / 2011-2012,15 / 2012-2013,11", columns: changed(joining(t, yearOfMonth, "w=sum(x,Dec..Feb)"), func(c *Columns) { c.YearStart = time.September }), want: winters},
		},
		"years of two digits": {
			{file: "date,count / 30/6/47,1 / 30/6/48,2 / 30/6/49,3 / 30/6/50,4 / 30/6/51,5", want: "date,count / 1947,1 / 1948,2 / 1949,3 / 1950,4 / 1951,5", says: says("from 1947")},
			{file: "date,count / 1-Jun-00,2 / 1-Jun-99,1 / 1-Jun-01,3", want: "date,count / 2000,2 / 1999,1 / 2001,3"},
			{file: "date,count / Jun 29,1 / Jun 30,2 / Jun 31,3", want: "date,count / 2029,1 / 2030,2 / 2031,3"},
		},
		"digits alone": {
			{file: "time,count / 200301,12 / 200304,15 / 200307,11", want: "time,count / 2003-01,12 / 2003-04,15 / 2003-07,11", says: says("months")},
			{file: "time,count / 200310,12 / 200401,15", want: "time,count / 2003-10,12 / 2004-01,15"},
			{file: "time,count / 200451,12 / 200453,15 / 200501,11", want: "time,count / 2004-12-13,12 / 2004-12-27,15 / 2005-01-03,11", says: says("days since 2004-12-13")},
		},
		"early dates in a workbook": {
			{file: sheetOf(t, [][]any{{"date", "count"}, {date(1904, 6, 1), 12}, {date(1905, 6, 1), 15}, {date(1906, 6, 1), 11}}), want: "date,count / 1904,12 / 1905,15 / 1906,11"},
			{file: sheetOf(t, [][]any{{"date", "count"}, {2709, 12}, {3075, 15}}, styled("A2", "A3", "d.m.yyyy")), want: "date,count / 1907,12 / 1908,15"},
		},
		"intervals": {
			{file: "eventDate,tag / 2011-06/2011-08,a / 2011-07-04,b / 2012-05-30/2012-07,c", columns: individuals, want: "eventDate,count / 2011,2 / 2012,1"},
			{file: "eventDate,count / 2011-11/2012-02,12 / 2012-12-01/2013-01-15,15", says: says("row 2", "both 2011 and 2012", "--year-start")},
			{file: "eventDate,count / 2011-11/2012-02,12 / 2012-12-01/2013-01-15,15", columns: changed(Columns{}, fromJuly), want: "eventDate,count / 2011,12 / 2012,15"},
		},
		"provisional values": {
			{file: "year,count / 2011,12 / 2012,15 / 2013*,11", want: threeYears, says: says(`"year"`, "row 4")},
			{file: "site,2011,2012,2013* / a,12,15 †,11", want: threeYears},
		},
	})
}

func TestMissingIsNotZero(t *testing.T) {
	const twoOfSix = "year,catch / 2012,4 / 2014,5"
	const zeros = "year,count,removals / 2011,90,0 / 2012,91,4 / 2013,92,0 / 2014,93,5 / 2015,94,0 / 2016,95,NA"
	monthly := func(cell string) string {
		return eachMonth("year,month,x", func(year, month int) string {
			if year == 2012 && month == 6 {
				return "2012,6," + cell
			}
			return fmt.Sprint(year, ",", month, ",10")
		})
	}
	only2011 := func(c *Columns) { c.LongestLag = 1 }
	june := func(cell string) Columns { return changed(joining(t, rainOn(cell), "w=sum(rain,Jun)"), only2011) }
	sums := func(b any) string { return strings.Replace(withW(435, b, 435), " / ", " / 2010,NA,435 / ", 1) }
	checkCases(t, map[string][]tableCase{
		"years with no catch record": {
			{file: sixYears, columns: catching(t, twoOfSix), says: says(`"catch"`, "2011, 2013, 2015", "--zero-fill")},
			{file: sixYears, columns: catching(t, twoOfSix, withZeroCatch), want: zeros, says: says("2011, 2013, 2015", "zero")},
			{file: "year,count,catch / 2011,90,1 / 2012,91, / 2014,92,3 / 2015,93,", columns: Columns{Removals: "catch"}, says: says("2012, 2013", "--zero-fill")},
			{file: "year,count / 2011,90 / 2013,91", columns: catching(t, "year,catch / 2011,4 / 2013,5"), says: says("2011", "--zero-fill")},
			{file: threeYears, columns: catching(t, "year,fleet,catch / 2011,a,4 / 2011,b,NA / 2012,a,5"), says: says("for 2011,", "--zero-fill")},
			{file: "site,year,count / a,2011,9 / b,2011,8", columns: catching(t, "site,year,catch / a,2011,1 / c,2011,2", func(c *Columns) { c.Population = "site" }), says: says(`site "b"`, "--zero-fill")},
		},
		"a month missing from a sum": {
			{file: threeYears, columns: changed(joining(t, monthly("NA"), "w=sum(x)"), only2011),
				want: "year,count,w / 2010,NA,120 / 2011,12,120 / 2012,15,NA / 2013,11,120", says: says("missing in 2012", "--cover")},
			{file: "year,count / 2012,15 / 2013,11", columns: changed(joining(t, "year,month,x / 2012,4,10 / 2012,5,10 / 2012,6,--- / 2012,9,10 / 2013,4,1 / 2013,6,3 / 2013,5,1", "w=sum(x,Apr..Jun)"), only2011),
				want: "year,count,w / 2012,15,NA / 2013,11,5"},
			{file: threeYears, columns: june("NA"), want: sums("NA")},
		},
		"codes": {
			{file: threeYears, columns: june("9988"), want: sums(10414), says: says("Warning", "second.csv", "9988 in row 893", "--na 'rain=9988'")},
			{file: threeYears, columns: june("32767"), want: sums(33193), says: says("Warning", "row 893")},
			{file: threeYears, columns: june("-1"), want: sums(425), says: says("Warning", "-1 in row 893", "--trace 'rain=-1'")},
			{file: "year,count,rain / 2011,1,310 / 2012,2,-1 / 2013,3,250 / 2014,4,12", format: Format{Trace: "rain=-1"}, columns: Columns{Covariates: says("rain")},
				want: "year,count,rain / 2011,1,310 / 2012,2,0 / 2013,3,250 / 2014,4,12"},
		},
		"traces": {
			{file: threeYears, columns: june("T"), want: sums(426), says: says("trace", "row 893")},
			{file: "year;count;snow / 2011;12;tr / 2012;15;1,5", columns: Columns{Covariates: says("snow")}, want: "year,count,snow / 2011,12,0 / 2012,15,1.5", says: says("trace", "row 2")},
			{file: "year,count / 2011,12 / 2012,T", says: says("row 3", "not a number")},
		},
		"bounds": {
			{file: "year,count / 2011,12 / 2012,<5 / 2013,>100 / 2014,9", want: "year,count / 2011,12 / 2012,NA / 2013,NA / 2014,9", says: says("Warning", "2 rows", "rows 3, 4")},
			{file: "year,count,mass / 2011,50+,≥ 3.5 / 2012,15,2 / 2013,11,3", columns: withMass, want: "year,count,mass / 2011,NA,NA / 2012,15,2 / 2013,11,3", says: says(`"mass" is a bound`, "row 2")},
		},
		"a month without effort": {
			{file: "date,count,traps / 2011-01,12,40 / 2011-04,3, / 2011-07,11,50", columns: Columns{Effort: "traps"},
				want: "date,count,effort / 2011-01,12,40 / 2011-04,NA,NA / 2011-07,11,50", says: says("Warning", "2011-04", "gap")},
			{file: "year,count,traps / 2011,12,40 / 2012,0,0 / 2013,11,50", columns: Columns{Effort: "traps"},
				want: "year,count,effort / 2011,12,40 / 2012,NA,0 / 2013,11,50", says: says("no effort in 2012")},
			{file: "date,count / 2011-01,12 / 2011-04,0 / 2011-07,11", columns: changed(joining(t, "date,traps / 2011-01-20,40 / 2011-07-02,50"), func(c *Columns) { c.Effort = "traps" }),
				want: "date,count,effort / 2011-01,12,40 / 2011-04,NA,NA / 2011-07,11,50"},
		},
	})
}

func TestFilesAreReadAsSaved(t *testing.T) {
	const station = "Hilltop / Location: 450900E, 207200N, 63, metres above the sea / Estimates have a * after the value, and --- is missing. / " +
		"   yyyy  mm   tmax   rain    sun /               degC     mm  hours / "
	site := Columns{Population: "site"}
	winter := func(table, window string) Columns { return joining(t, table, "w="+window) }
	const index = " 2011 1 2 3 4 5 6 7 8 9 10 11 12 /  2012 21 22 23 24 25 26 27 28 29 30 31 32 /  2013 41 42 43"
	checkCases(t, map[string][]tableCase{
		"a row of units": {
			{file: "year,count,mass / yr,pairs,g / 2011,12,5 / 2012,15,6", columns: withMass, want: "year,count,mass / 2011,12,5 / 2012,15,6", says: says("units", "row 2")},
			{file: "Jahr;Paare;Masse / a;n;kg / 2011;12;5 / 2012;15;6", columns: Columns{Time: "Jahr", Density: "Paare"}, want: "Jahr,Paare / 2011,12 / 2012,15"},
			{file: "date,count,heat / TS,n,Deg C / at,Tot,Avg / 2011-06-01,12,5 / 2012-06-01,15,6", want: "date,count / 2011,12 / 2012,15", says: says("units", "rows 2, 3")},
		},
		"a station's file": {
			{file: threeYears, columns: winter(station+"   2011   1    8.4   62.8    --- /    2011   2    3.2*  10.2*   --- /    2012   1    ---   30.0   50.1# /    2012   2    4.0   11.5   60.0#  Provisional", "sum(rain,Jan..Feb)"),
				want: withW(73, 41.5, "NA"), says: says("second.csv", "each for 1 month")},
			{file: threeYears, columns: winter("Station 12, Hilltop / Date;Rain;Wind / ;mm;m/s / Jan 2011;1,5*;--- / Feb 2011;2;3 / Jan 2012;---;3 / Feb 2012;4;3", "sum(rain,Jan..Feb)"), want: withW(3.5, "NA", "NA")},
		},
		"climate indices": {
			{file: threeYears, columns: winter("      Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec / "+index, "sum(Dec..Feb)"), want: withW("NA", 55, 115)},
			{file: threeYears, columns: winter(" 2011 2013 / "+index+" 0 0 0 0 0 0 0 0 0 /  -99.99 /  An index of ours /  from 5N to 5S, as of 2014", "sum(Dec..Feb)"), want: withW("NA", 55, 115)},
			{file: threeYears, columns: winter("year,Oct,Nov,Dec,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep / 2011,1,2,3,4,5,6,7,8,9,10,11,12", "sum(Dec..Feb)"), says: says(`"Dec" stands before "Jan"`, "2002/03")},
			{file: threeYears, columns: winter("season,Oct,Nov,Dec,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep / 2011/12,1,2,3,4,5,6,7,8,9,10,11,12", "sum(Dec..Feb)"), want: withW("NA", 12, "NA")},
		},
		"days that do not exist": {
			{file: threeYears, columns: winter("year,month,day,x / 2011,2,28,1 / 2011,2,30,7", "sum(x,28 Feb)"), says: says("row 3", "no such day", "--na")},
			{file: threeYears, columns: winter("date,x / 2011-02-27,1 / 2011-02-28,2 / 2011-02-29,-99 / 2011-02-30,-99", "sum(x,27 Feb..Feb)"), want: withW(3, "NA", "NA"), says: says("do not exist", "rows 4, 5")},
		},
		"Darwin Core's quantities": {
			{file: "year,individualCount,organismQuantity / 2011,12, / 2012,,15 / 2013,10, / 2013,,", columns: individuals, want: threeYears},
			{file: "year,organismQuantity,organismQuantityType / 2011,12,individuals / 2012,15,Individuals / 2013,11,", columns: individuals, want: threeYears},
			{file: "year,individualCount,organismQuantity,organismQuantityType / 2011,12,many,DAFOR / 2012,,40,% cover", columns: individuals, says: says("row 3", `"% cover"`, "--where")},
		},
		"labels": {
			{file: "site,year,count / NaN,2011,12 / NA,2011,15", columns: site, want: "population,year,count / NaN,2011,12 / NA,2011,15"},
			{file: "species,year / NaN,2011 / NA,2011 / NaN,2012", columns: where(individuals, "species", "NaN"), want: "year,count / 2011,1 / 2012,1"},
		},
		"Unicode's other forms": {
			{file: "site,year,count / Mack Creek,2011,12 / Mack\u00a0Creek,2012,15", columns: site, want: "population,year,count / Mack Creek,2011,12 / Mack Creek,2012,15"},
			{file: "ｙｅａｒ,count / ２０１１,１２ / 2012,１５．０ / 2013,11", want: threeYears},
			{file: "year,count / 2011,10² / 2012,15", says: says("row 2", "not a number")},
		},
	})
}

func TestWhatWasJoinedIsShown(t *testing.T) {
	weather, err := Parse(strings.NewReader(strings.ReplaceAll(rainOn("NA"), " / ", "\n")), Format{})
	if err != nil {
		t.Fatal(err)
	}
	s := mustLoad(t, "year,count\n2011,12\n2012,15\n2013,11\n", Format{}, Columns{
		Joins:   []Join{{Name: "weather.csv", Frame: weather, Notes: []string{"Left out, as units: row 2 of the file."}}},
		Windows: []string{"winter=sum(rain,Dec..Feb)", "june=sum(rain,Jun)"}, LongestLag: 1,
	})
	expect(t, strings.Join(s.Notes, "\n"), `The table has 3 rows of data.
In weather.csv: Left out, as units: row 2 of the file.
That leaves 3 rows for the series.
"winter" comes from weather.csv, as the sum of "rain" from 1 December to 29 February (for 2011, 2010-12-01 to 2011-02-28, with 90 values). `+
		`It has 1460 values from 2010-01-01 to 2013-12-31, each for 1 day; 1099 fell in no step or window.
"winter" acts on growth after the count of its own year. If it comes before that count and should act on it, give the month of the counts as --year-start (Columns.YearStart in Go).
"winter" was taken as missing in 2010, 2014, where its sum lacks some values: give --cover 0.8 to scale up a sum that has four fifths of them, `+
		`or --zero-fill winter if the others are zeros (Columns.Cover and ZeroFill in Go).
"june" comes from weather.csv, as the sum of "rain" from 1 June to 30 June (for 2011, 2011-06-01 to 2011-06-30, with 30 values). `+
		`It has 1460 values from 2010-01-01 to 2013-12-31, each for 1 day; 1341 fell in no step or window.
"june" was taken as missing in 2012, where its sum lacks some values: give --cover 0.8 to scale up a sum that has four fifths of them, `+
		`or --zero-fill june if the others are zeros (Columns.Cover and ZeroFill in Go).
Rows with no count were added from the joined tables, for gaps, lags and the forecast: 2010.`)
}

func TestScenariosGetTheSameReading(t *testing.T) {
	s := darwinfit.Series{TimeName: "year", Time: []float64{2011, 2012}, Density: []float64{1, 2}, Covariates: []darwinfit.Covariate{{Name: "rain"}}}
	read := func(text string, format Format) (darwinfit.Scenario, error) {
		return ReadScenario(fileOf(t, "dry.csv", text), format, s)
	}
	future, err := read("year,rain / yr,mm / 2013/14,T / 2014/15*,3 / 2015/16,4 / 2016/17,9999 / Total,10006", Format{})
	expect(t, []any{future.Time, future.Covariates, err}, "[[2013 2014 2015 2016] [{rain [0 3 4 9999]}] <nil>]")
	for _, want := range [][]string{says("units"), says("totals"), says("trace"), says("Warning", `scenario "dry"`, "9999")} {
		if !hasNote(darwinfit.Series{Notes: future.Notes}, want...) {
			t.Errorf("no note has %q among %q", want, future.Notes)
		}
	}
	s.Time = []float64{2011, 2011.25}
	_, err = read("date,rain / 1/4/2012,3", Format{})
	expectError(t, err, "--day-first")
	future, err = read("date,rain / 1/4/2012,3", Format{DayFirst: Yes})
	expect(t, []any{future.Time, err}, "[[2012.25] <nil>]")
	future, err = read("date,rain / 41000,3", Format{DateOrigin: spreadsheet})
	expect(t, []any{future.Time, err}, "[[2012.25] <nil>]")
	future, err = read("year,rain / 2012.25,3", Format{DateOrigin: spreadsheet})
	expect(t, []any{future.Time, err}, "[[2012.25] <nil>]")
}

func TestAFormulasDataGetTheSameReading(t *testing.T) {
	read := func(text string) (map[string]any, darwinfit.Series, error) {
		variables, notes, err := ReadVariables(fileOf(t, "data.csv", text), Format{}, "rain + site")
		return variables, darwinfit.Series{Notes: notes}, err
	}
	variables, noted, err := read("year;site;rain / yr;;mm / 2011;a;1,5* / 2012;A;T / 2013;a;<2 / 2014;a;3 / 2015;a;999 / Total;;1003,5")
	expect(t, []any{variables["rain"], variables["site"], err}, "[[1.5 0 NaN 3 999] [1 0 1 1 1] <nil>]")
	for _, want := range [][]string{says("units"), says("totals"), says("trace"), says("bound"), says("Warning", "999"), says("Warning", `"A" and "a"`)} {
		if !hasNote(noted, want...) {
			t.Errorf("no note has %q among %q", want, noted.Notes)
		}
	}
	variables, _, err = read("rain,site / 1,\u00c5by / 2,A\u030aby")
	expect(t, []any{variables["site"], err}, "[[0 0] <nil>]")
	_, _, err = read("rain,site / 1,\xc5by / 2,\xd6by")
	expectError(t, err, "row 2", "--encoding")
}

func fileOf(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, " / ", "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
