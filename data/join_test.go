package data

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// joining returns columns that take some covariates or windows from a second table.
func joining(t *testing.T, file string, names ...string) Columns {
	c := Columns{Joins: []Join{{Name: "second.csv", Frame: mustParse(t, file)}}}
	for _, name := range names {
		if strings.Contains(name, "=") {
			c.Windows = append(c.Windows, name)
		} else {
			c.Covariates = append(c.Covariates, name)
		}
	}
	return c
}

func changed(c Columns, change func(*Columns)) Columns {
	change(&c)
	return c
}

// daily returns a table of the days of 2011 to 2013 with the value of each, or
// with no row where that is NaN.
func daily(value func(day time.Time) float64) string {
	text := "date,x"
	for day := time.Date(2011, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() < 2014; day = day.AddDate(0, 0, 1) {
		if x := value(day); !math.IsNaN(x) {
			text += fmt.Sprint(" / ", day.Format(time.DateOnly), ",", x)
		}
	}
	return text
}

func TestSecondTablesAreJoinedOnTime(t *testing.T) {
	const sites = "site,year,count / a,2011,12 / a,2012,15 / b,2011,7 / b,2012,8"
	bySite := func(c *Columns) { c.Population = "site" }
	effort := func(c *Columns) { c.Effort = "traps" }
	checkCases(t, map[string][]tableCase{
		"the same table": {
			{file: "year,count,rain,shot,traps,se / 2011,12,3,1,50,2 / 2012,15,NA,,60,3 / 2013,,5,2,,", columns: Columns{Covariates: []string{"rain"}, Removals: "shot", Effort: "traps", DensitySE: "se"},
				want: "year,count,count_se,effort,removals,rain / 2011,12,2,50,1,3 / 2012,15,3,60,NA,NA / 2013,NA,NA,NA,2,5", says: says(`"rain" is missing at 1 time: 2012`)},
			{file: "year,count,frost / 2011,-1,-1 / 2012,15,2", format: Format{Missing: "count=-1"}, columns: Columns{Covariates: []string{"frost"}}, want: "year,count,frost / 2011,NA,-1 / 2012,15,2"},
		},
		"gaps, lags and the future get rows": {
			{file: "year,count / 2011,12 / 2012,15 / 2014,11", columns: joining(t, "Year;Rain / 1990;9 / 2010;1,5 / 2011;2 / 2013;4 / 2014;5 / 2015;6", "rain"),
				want: "year,count,rain / 2010,NA,1.5 / 2011,12,2 / 2012,15,NA / 2013,NA,4 / 2014,11,5 / 2015,NA,6", says: says("were added", "2010, 2013, 2015")},
			{file: threeYears, columns: changed(joining(t, "year,rain / 2004,1 / 2005,2 / 2011,3", "rain"), func(c *Columns) { c.LongestLag = 6 }),
				want: "year,count,rain / 2005,NA,2 / 2011,12,3 / 2012,15,NA / 2013,11,NA"},
		},
		"sites": {
			{file: sites, columns: changed(joining(t, "year,rain / 2011,1 / 2012,2", "rain"), bySite),
				want: "population,year,count,rain / a,2011,12,1 / a,2012,15,2 / b,2011,7,1 / b,2012,8,2", says: says("the same for all")},
			{file: sites, columns: changed(joining(t, "year,Site,rain / 2011,B,1 / 2012,B,2 / 2011,A,3 / 2012,A,4", "rain"), bySite),
				want: "population,year,count,rain / a,2011,12,3 / a,2012,15,4 / b,2011,7,1 / b,2012,8,2", says: says(`matched on "site"`)},
			{file: sites, columns: changed(joining(t, "year,site,rain / 2011,a,1 / 2011,c,2", "rain"), bySite), says: says("second.csv", `site "b"`)},
			{file: threeYears, columns: joining(t, "year,station,rain / 2011,p,1 / 2011,q,2", "rain"), says: says("second.csv", "rows 2, 3", "--where")},
			{file: threeYears, columns: where(joining(t, "year,station,rain / 2011,p,1 / 2011,q,2", "rain"), "station", "q"), want: "year,count,rain / 2011,12,2 / 2012,15,NA / 2013,11,NA"},
		},
		"effort and removals add up": {
			{file: "year,tag / 2011,a / 2011,b / 2012,c", columns: changed(joining(t, "date,traps / 2011-05-01,40 / 2011-05-01,40 / 2011-12-31,9 / 2012-01-01,49 / 2013-01-01,5"), func(c *Columns) { c.Effort, c.Individuals = "traps", true }),
				want: "year,count,effort / 2011,2,89 / 2012,1,49"},
			{file: threeYears, columns: changed(joining(t, "year,traps / 2011,4 / 2011,NA / 2012,4 / 2013,4"), effort), want: "year,count,effort / 2011,NA,NA / 2012,15,4 / 2013,11,4", says: says("missing in 2011", "--zero-fill traps")},
			{file: "year,count / 2011,12 / 2013,15", columns: changed(joining(t, "year,shot / 2010,9 / 2011,1 / 2012,2 / 2015,3"), func(c *Columns) { c.Removals = "shot" }),
				want: "year,count,removals / 2011,12,3 / 2013,15,NA / 2015,NA,3"},
		},
		"months and days": {
			{file: "year,month,count / 2011,12,5 / 2012,1,6 / 2012,2,7", columns: joining(t, daily(func(d time.Time) float64 {
				return map[bool]float64{true: 1, false: math.NaN()}[d.Year() == 2012 && d.Month() < time.March]
			}), "n=sum(x)"), want: "year,count,n / 2011-12,5,NA / 2012-01,6,31 / 2012-02,7,29"},
			{file: "date,count / 2011-06-01,5 / 2011-06-03,6", columns: joining(t, "date,x / 2011-06-01,1 / 2011-06-02,2 / 2011-06-03,5 / 2011-06-04,7", "x"), want: "date,count,x / 2011-06-01,5,1.5 / 2011-06-03,6,6"},
		},
		"faults": {
			{file: threeYears, columns: joining(t, "year,rain / 2011,1", "rian"), says: says(`"rian"`, `second.csv has "year", "rain"`)},
			{file: threeYears, columns: joining(t, "year,rain / 2011,1"), says: says("nothing is taken from second.csv")},
			{file: threeYears, columns: joining(t, "year,rain / 2011,1 / 2012,wet", "rain"), says: says("second.csv", "row 3", `"wet"`)},
			{file: threeYears, columns: joining(t, "year,rain / 11,1 / 12,2", "rain"), says: says("none of the series' times")},
			{file: threeYears, columns: joining(t, "year,rain / 2011,1 / ,2", "rain"), says: says("row 3", "time is missing")},
			{file: threeYears, columns: joining(t, "yr,rain / 2011,1", "rain"), says: says("--join-time")},
			{file: threeYears, columns: joining(t, "date,rain / 40709,1 / 40710,2", "rain"), says: says("second.csv", "day numbers", "--date-origin")},
			{file: threeYears, columns: joining(t, "year,rain / 2011,NA / 2012,NA", "rain"), says: says("second.csv", `"rain" is empty`)},
			{file: "time,count / 1,5 / 2,6", columns: joining(t, "date,x / 2011-06-01,1", "x"), says: says("neither dates nor years")},
		},
	})
}

func TestWindows(t *testing.T) {
	ones := daily(func(time.Time) float64 { return 1 })
	days := daily(func(d time.Time) float64 { return float64(d.YearDay()) })
	holes := daily(func(d time.Time) float64 {
		if d.Month() == time.June && d.Day() <= 6*(d.Year()-2011) { // none, a fifth, and two fifths
			return math.NaN()
		}
		return 2
	})
	const byMonth = "Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec,Annual / 2011,1,2,3,4,5,6,7,8,9,10,11,12,78 / 2012,21,22,23,24,25,26,27,28,29,30,31,32,318"
	gives := func(a, b, c string) string {
		return fmt.Sprintf("year,count,w / 2011,12,%s / 2012,15,%s / 2013,11,%s", a, b, c)
	}
	checkCases(t, map[string][]tableCase{
		"the days are counted": {
			{file: threeYears, columns: joining(t, ones, "w=sum(x)"), want: gives("365", "366", "365")},
			{file: threeYears, columns: joining(t, ones, "w=sum(x,Dec..Feb)"), want: gives("NA", "91", "90"), says: says("for 2011, 2010-12-01 to 2011-02-28")},
			{file: threeYears, columns: joining(t, ones, "w = sum(x, 1 Feb .. 28 Feb)"), want: gives("28", "28", "28")},
			{file: threeYears, columns: joining(t, ones, "w=sum(x,12)"), want: gives("31", "31", "31")},
			{file: threeYears, columns: joining(t, days, "w=min(x,15 Mar..April 20)"), want: gives("74", "75", "74")},
			{file: threeYears, columns: joining(t, days, "w=max(x,15 Mar..April 20)"), want: gives("110", "111", "110")},
			{file: threeYears, columns: joining(t, days, "w=mean(x,Jan)"), want: gives("16", "16", "16")},
		},
		"a biological year": {
			{file: threeYears, columns: changed(joining(t, ones, "w=sum(x,Dec..Feb)"), func(c *Columns) { c.YearStart = time.July }), want: gives("91", "90", "NA")},
			{file: threeYears, columns: changed(joining(t, ones, "w=sum(x)"), func(c *Columns) { c.YearStart = time.July }), want: gives("366", "365", "NA")},
		},
		"missing days": {
			{file: threeYears, columns: joining(t, holes, "w=sum(x,Jun)"), want: gives("60", "NA", "NA"), says: says("missing in 2012, 2013", "--cover 0.8")},
			{file: threeYears, columns: joining(t, holes, "w=mean(x,Jun)"), want: gives("2", "2", "NA"), says: says("missing in 2013", "80%")},
			{file: threeYears, columns: changed(joining(t, holes, "w=sum(x,Jun)"), func(c *Columns) { c.Cover = 0.8 }), want: gives("60", "60", "NA"), says: says("in 2012", "stands in")},
			{file: threeYears, columns: changed(joining(t, holes, "w=sum(x,Jun)"), func(c *Columns) { c.ZeroFill = says("x") }), want: gives("60", "48", "36")},
			{file: threeYears, columns: joining(t, ones+" / 2012-06-01,3", "w=sum(x,Jun)"), want: gives("30", "31", "30"), says: says("Warning", "averaged")},
		},
		"months": {
			{file: threeYears, columns: joining(t, byMonth, "w=sum(Dec..Feb)"), want: gives("NA", "55", "NA")},
			{file: threeYears, columns: joining(t, "year,month,x / 2011,11,0 / 2011,12,92 / 2012,1,184 / 2012,2,500", "w=mean(x,Nov..Jan)"), want: gives("NA", "93", "NA")},
			{file: threeYears, columns: joining(t, byMonth, "w=sum(15 Dec..Feb)"), says: says("splits a month")},
		},
		"faults": {
			{file: threeYears, columns: joining(t, ones, "w=median(x)"), says: says("not a window", "rain=sum(prcp,Oct..Mar)")},
			{file: threeYears, columns: joining(t, ones, "w=sum(x,Oct-Mar)"), says: says(`"Oct-Mar"`, "Oct..Mar")},
			{file: threeYears, columns: joining(t, ones, "w=sum(x,31 Jun..Jul)"), says: says("not days of the year")},
			{file: threeYears, columns: joining(t, ones, "count=sum(x)"), says: says("choose another")},
			{file: threeYears, columns: joining(t, "year,x / 2011,1", "w=sum(x,Jun)"), says: says("no days or months")},
			{file: threeYears, columns: Columns{Windows: []string{"w=sum(x)"}}, says: says("--join")},
		},
	})
}

func TestScenarios(t *testing.T) {
	read := func(file, series string, c Columns) (string, error) {
		s := mustLoad(t, strings.ReplaceAll(series, " / ", "\n"), Format{}, c)
		future, err := Scenario("dry", mustParse(t, file), s)
		return fmt.Sprint(future.Time, future.Population, future.Covariates, future.Removals), err
	}
	const yearly = "site,yr,count,rain,heat,land / a,2011,5,1,2,3 / a,2012,6,1,2,3 / b,2012,6,1,2,3"
	all := Columns{Time: "yr", Population: "site", Covariates: []string{"rain", "heat"}, Removals: "land"}
	rain := Columns{Covariates: []string{"rain"}}
	for _, c := range []struct {
		file, series string
		columns      Columns
		want         string
	}{
		{"YR;Rain;notes / 2013;1,5;dry / 2014;NA;", yearly, all, "[2013 2014] [] [{rain [1.5 NaN]}] []"},
		{"year,site,Land,count / 2013,b,30,", yearly, all, "[2013] [b] [] [30]"},
		{"date,removals,heat / 2013-06-01,30,4", yearly, all, "[2013] [] [{heat [4]}] [30]"},
		{"date,rain / 2014-02-01,4", "date,count,rain / 2011-12-01,5,1 / 2013-01-05,6,2", changed(rain, func(c *Columns) { c.YearStart = time.July }), "[2013] [] [{rain [4]}] []"},
		{"date,rain / 2011-06-15,4", "date,count,rain / 2011-06-01,5,1 / 2011-06-08,6,2", rain, "[14] [] [{rain [4]}] []"},
		{"year,month,rain / 2011,4,4", "year,month,count,rain / 2011,2,5,1 / 2011,3,6,2", rain, "[2011.25] [] [{rain [4]}] []"},
	} {
		got, err := read(c.file, c.series, c.columns)
		if got != c.want || err != nil {
			t.Errorf("%s gave %s and %v, want %s", c.file, got, err, c.want)
		}
	}
	for file, parts := range map[string][]string{
		"yr,rain,haet / 2013,1,2":  says(`"haet"`, `lacks "heat"`),
		"yr,notes / 2013,x":        says(`lacks "rain", "heat", "removals"`),
		"yr,rain,heat / 2013,,2":   says(`"rain" is empty`),
		"when,rain / 2013,1":       says(`"yr"`, `"when"`),
		"yr,rain / 2013,1 / ,2":    says("row 3", "time is missing"),
		"yr,rain / 2013,1 / 14,1x": says("row 3", `"1x"`),
	} {
		_, err := read(file, yearly, all)
		expectError(t, err, parts...)
	}
	// Removals are never asked of a scenario that cannot hold them.
	const staged = "year,stage,count,rain,shot / 2011,young,5,1,0 / 2011,adult,5,1,1 / 2012,young,6,2,0 / 2012,adult,6,2,1"
	for _, c := range []struct {
		file    string
		columns Columns
		want    []string
	}{
		{"year,young,adult / 2013,1,2", Columns{Class: "stage"}, says("classes", "only covariates", "has none", "later rows")},
		{"year,stage,shot / 2013,adult,2", Columns{Species: "stage", Removals: "shot"}, says("species", "later rows")},
		{"year,rian / 2013,1", Columns{Class: "stage", Covariates: []string{"rain"}, Removals: "shot"}, says(`lacks "rain":`)},
		{"year,rain,shot_adult / 2013,1,2", Columns{Class: "stage", Covariates: []string{"rain"}, Removals: "shot"}, says(`"shot_adult"`, "later rows")},
	} {
		_, err := read(c.file, staged, c.columns)
		expectError(t, err, c.want...)
	}
	_, err := read("year,catch / 2013,1", "year,count / 2011,5 / 2012,6", Columns{})
	expectError(t, err, `"catch"`, "no covariate", `call their column "removals"`)
}

func TestEachPartIsTheSeriesThatWhereGives(t *testing.T) {
	for _, c := range []struct {
		file, by string
		columns  Columns
		labels   string
	}{
		{"id,year,count / 10,2011,5 / 9,2011,6 / x,2011,7 / 10,2012,8 / 07,2012,1", "id", Columns{}, "[07 9 10 x]"},
		{"id,2011,2012,2013 / b,NULL,5,6 / a,1,2,NULL", "id", Columns{}, "[a b]"},
		{"year,b,a / 2011,1,2 / 2012,3,4", "site", Columns{Wide: []string{"a:b"}}, "[a b]"},
		{"year,species / 2011,a / 2012,b / 2013,a", "species", individuals, "[a b]"},
		{"id,year,count / a,2011,5 / b,2011,6", "id", joining(t, "id,year,rain / a,2011,1 / b,2011,2", "rain"), "[a b]"},
	} {
		frame := mustParse(t, c.file)
		parts, err := Each(frame, c.by, c.columns)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, parts.Labels, c.labels)
		for _, label := range parts.Labels {
			one := where(c.columns, c.by, label)
			if one.Wide != nil {
				one.Population = c.by
			}
			want, err := Series(frame, one)
			got, partErr := parts.Series(label)
			if err != nil || partErr != nil {
				t.Fatal(err, partErr)
			}
			want.Population = nil
			expect(t, oneLine(t, Frame(got)), oneLine(t, Frame(want)))
		}
	}
}

func TestDoubtfulLabelsOfPartsAreNamed(t *testing.T) {
	parts, err := Each(mustParse(t, "id,year,count / a,2011,5 / ,2012,6 / A,2011,-7"), "id", Columns{})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range [][]string{says("Warning", "no label in row 3"), says("Warning", `"A" and "a"`)} {
		if !slices.ContainsFunc(parts.Notes, func(note string) bool { return containsAll(note, want...) }) {
			t.Errorf("no note has %q among %q", want, parts.Notes)
		}
	}
	_, err = parts.Series("A")
	expectError(t, err, "row 4", "negative")
}

func TestWhatComesBeforeACountIsNotPutAfterItInSilence(t *testing.T) {
	const spring, yearly = "date,count\n2011-04-20,50\n2012-03-30,60\n2013-04-02,55", "year,count\n2011,50\n2012,60\n2013,55"
	const remedy = "--year-start March"
	cull := func(rows string) Columns {
		return changed(joining(t, "date,shot / "+rows), func(c *Columns) { c.Removals = "shot" })
	}
	winter := cull("2011-10-20,3 / 2012-01-15,4 / 2012-10-20,5 / 2013-01-15,6")
	if s := mustLoad(t, spring, Format{}, winter); !hasNote(darwinfit.Series{Notes: s.Warnings}, `"shot"`, "2012-01-15", remedy) {
		t.Errorf("the warnings are %q", s.Warnings)
	}
	winter.YearStart = time.March
	s := mustLoad(t, spring, Format{}, winter)
	expect(t, []any{s.Removals, s.Warnings}, "[[7 11 NaN] []]")
	for _, rows := range []string{"2011-10-20,3 / 2012-01-15,0 / 2012-10-20,5", "2011-01-01,3 / 2012-01-01,5"} {
		expect(t, mustLoad(t, spring, Format{}, cull(rows)).Warnings, "[]")
	}

	weather := daily(func(time.Time) float64 { return 1 })
	for _, c := range []struct {
		series, days, words string
		noted               bool
	}{{spring, "Dec..Feb", remedy, true}, {spring, "Jun..Aug", "--year-start", false}, {yearly, "Dec..Feb", "--year-start", true}} {
		if s := mustLoad(t, c.series, Format{}, joining(t, weather, "w=mean(x,"+c.days+")")); hasNote(s, c.words) != c.noted {
			t.Errorf("%s has the notes %q", c.days, s.Notes)
		}
	}
}

func TestAFileThatIsJoinedTwiceNeedsItsSheets(t *testing.T) {
	c := joining(t, "year,rain / 2011,1 / 2012,2", "rain")
	c.Joins = append(c.Joins, c.Joins[0])
	_, err := Series(mustParse(t, "year,count / 2011,5 / 2012,6"), c)
	expectError(t, err, "joined twice", "--join-sheet")
}
