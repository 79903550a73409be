package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// visits returns rows of a date and a count, which has a yearly cycle and loses
// a tenth in a year. They are the visits from first up to end, less the 20th.
func visits(label string, months, days, first, end int) string {
	rng, rows := rand.New(rand.NewPCG(1, 2)), ""
	start := time.Date(2018, time.March, 5, 0, 0, 0, 0, time.UTC)
	for i := first; i < end; i++ {
		date := start.AddDate(0, i*months, i*days)
		if years := date.Sub(start).Hours() / 24 / 365.25; i != 20 {
			rows += fmt.Sprintf("%s%s,%.0f\n", label, date.Format(time.DateOnly), 500*math.Exp(0.8*math.Sin(2*math.Pi*years)-0.1*years+0.1*rng.NormFloat64()))
		}
	}
	return rows
}

func TestTimesBelowAYearAreShownAsDates(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	for _, c := range []struct {
		months, days     int
		first, gap, next string
	}{{1, 0, "2018-03", "2019-11", "2021-07"}, {0, 28, "2018-03-05", "2019-09-16", "2021-03-29"}} {
		table := "visit,count\n" + visits("", c.months, c.days, 0, 40)
		printed, notes, _ := darwinlab(t.Context(), table, "series - --time visit")
		if !strings.HasPrefix(printed, "visit,count\n"+c.first+",") || !strings.Contains(notes, "from "+c.first+" to") || !strings.Contains(notes, ": "+c.gap+".") {
			t.Errorf("series says\n%s%s", notes, printed)
		}
		const fit = "fit - --time visit --draws 200 --forecast 1 --json"
		folder := t.TempDir()
		want, got := decode(t, succeed(t, table, fit, "--out", folder)), decode(t, succeed(t, printed, fit))
		// The peak is a quarter of a year after the first visit, in June.
		if wave := got.Parameters["season[density,cos1]"]; !reflect.DeepEqual(got, want) || !(wave.Upper < -0.4) {
			t.Errorf("what series prints gives %+v, and the table %+v", got, want)
		}
		report := succeed(t, "", "report --forecast 1 --red-list --generation-time 2", folder)
		for _, words := range []string{"From " + c.first + " to", "observed at " + c.gap, "\n" + c.next + " ", "fell by 30%"} {
			if !strings.Contains(report, words) {
				t.Errorf("the report lacks %q:\n%s", words, report)
			}
		}
		for _, name := range []string{"forecast.csv", "summary.json"} {
			if content, err := os.ReadFile(filepath.Join(folder, name)); err != nil || !strings.Contains(string(content), c.next) {
				t.Errorf("%s lacks %s: %v", name, c.next, err)
			}
		}
	}
}

func TestAnIndicatorAlignsSpeciesWhoseDaysStartApart(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	folder := t.TempDir()
	succeed(t, "name,date,count\n"+visits("late,", 0, 28, 7, 40)+visits("soon,", 0, 28, 0, 30), "fit - --each name --draws 200 --out", folder)
	content, err := os.ReadFile(filepath.Join(folder, "indicator.csv"))
	if rows := strings.Split(strings.TrimSpace(string(content)), "\n"); err != nil || len(rows) != 41 || !strings.Contains(rows[1], "2018-03-05") {
		t.Errorf("the indicator is not of 40 visits from 2018-03-05 (%v):\n%s", err, content)
	}
}

func TestDaysGetACategoryAndAxesOfDates(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	folder := t.TempDir()
	answer := succeed(t, "date,count\n"+visits("", 0, 28, 0, 80), "fit - --draws 200 --forecast 3 --check --figures svg --out", folder)
	wantPatterns(t, answer, map[string]bool{`every\s28\sdays`: true, `"steep\sdecline"`: true})
	index, err := os.ReadFile(filepath.Join(folder, "index.csv"))
	if err != nil {
		t.Fatal(err)
	}
	var yearly float64 // the last column
	if _, err := fmt.Sscan(string(index[strings.LastIndex(string(index), ",")+1:]), &yearly); err != nil || math.Abs(yearly-100*math.Expm1(-0.1)) > 2 {
		t.Errorf("a loss of a tenth in a year is given as %g%% (%v)", yearly, err)
	}
	for name, tick := range map[string]string{"paths": ">2020<", "capacity": ">2020<", "residuals": ">2020<", "forecast": ">2020<"} {
		if content, err := os.ReadFile(filepath.Join(folder, name+".svg")); err != nil || !strings.Contains(string(content), tick) || strings.Contains(string(content), "days since") {
			t.Errorf("%s.svg has no axis of dates (%v)", name, err)
		}
	}
	// Part of a year says nothing of a yearly rate.
	wantPatterns(t, succeed(t, "date,count\n"+visits("", 0, 7, 0, 20), "fit - --draws 200"), map[string]bool{"TRIM": false})
}
