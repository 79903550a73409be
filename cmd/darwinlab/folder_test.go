package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func contentsOf(t *testing.T, folder string) map[string]string {
	t.Helper()
	contents := map[string]string{}
	for _, name := range filesIn(t, folder) {
		content, _ := os.ReadFile(filepath.Join(folder, name)) // A folder has none.
		contents[name] = string(content)
	}
	return contents
}

// refuse runs a command that must fail with the message, and leave the folder as it was.
func refuse(ctx context.Context, t *testing.T, folder, message, words string, more ...string) {
	t.Helper()
	before := contentsOf(t, folder)
	_, stderr, status := darwinlab(ctx, "", words, append(more, "--out", folder)...)
	if status == 0 || !strings.Contains(stderr, message) {
		t.Errorf("darwinlab %s %q: status %d and message %q, want %q", words, more, status, stderr, message)
	}
	if !maps.Equal(contentsOf(t, folder), before) {
		t.Errorf("darwinlab %s %q changed the folder", words, more)
	}
}

func TestAReportInPlaceKeepsAllOfTheFitsResults(t *testing.T) {
	if testing.Short() {
		t.Skip("it compares and backtests twice")
	}
	folder, plan := t.TempDir(), tableFile(t, "cull.csv", "time,removals\n20,5\n21,5\n22,5\n")
	table := succeed(t, "", "simulate --length 20 --set sd_process[density]=0.2 --set start[density]=50")
	succeed(t, table, "fit - --fitness ricker --draws 200 --below 90 --check --compare --backtest --horizon 2 --figures svg --scenario", plan, "--out", folder)
	noError(t, os.Remove(plan))
	before := contentsOf(t, folder)
	wantFiles(t, folder, "forecast.svg", "risk.svg", "checks.svg", "comparison.svg", "horizons.svg")

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	refuse(interrupted, t, folder, "Nothing in", "report --figures pdf", folder)

	succeed(t, "", "report --figures pdf", folder, "--out", folder)
	after := contentsOf(t, folder)
	for name, content := range before {
		if stem, figure := strings.CutSuffix(name, ".svg"); figure && !strings.HasPrefix(after[stem+".pdf"], "%PDF") {
			t.Errorf("there is no %s.pdf", stem)
		} else if !figure && name != "darwinlab.sha256" && after[name] != content {
			t.Errorf("%s has changed or gone", name)
		}
	}
	if len(after) != len(before) {
		t.Errorf("the folder holds %q", filesIn(t, folder))
	}

	// Release 0.2.0 and report.Save keep no record of these.
	noError(t, os.Remove(filepath.Join(folder, conditionsFile)))
	refuse(t.Context(), t, folder, "made with --below", "report", folder)
	refuse(t.Context(), t, folder, "made with --scenario", "report --below 90", folder)
}

func TestSavedConditionsOfFormat1Open(t *testing.T) {
	c, err := readConditions("testdata/format1.conditions")
	noError(t, err)
	if c.Below != 90 || len(c.Scenarios) != 1 {
		t.Fatalf("got %+v", c)
	}
	if s := c.Scenarios[0]; s.Name != "plan" || s.Time[1] != 2004 || s.Removals[1] != 6 || s.Covariates[0].Values[1] != 210 {
		t.Errorf("got %+v", s)
	}
}

func TestWhatIsInTheWayStopsARunBeforeItsFit(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	folder := t.TempDir()
	succeed(t, "", quickFit+" --forecast 2 --figures svg --out", folder)
	cancelled, cancel := context.WithCancel(t.Context()) // A fit would fail with another message.
	cancel()
	draws := filepath.Join(folder, "draws.csv")
	for _, words := range []string{"fit --time .draw --density b0", "fit --each .chain --time .draw --density b0", "fit --join", "fit --scenario", "report " + folder + " --scenario"} {
		refuse(cancelled, t, folder, "draws.csv is an input", words, draws)
	}
	refuse(t.Context(), t, folder, "holds a fit", "fit --example trout-by-section --each population")
	for _, name := range []string{"forecast.svg", "draws.csv"} {
		noError(t, os.WriteFile(filepath.Join(folder, name), []byte("time,density\n1,5\n2,6\n3,4\n"), 0o644))
		refuse(cancelled, t, folder, name+" is your own file", "fit --forecast 2 --figures svg")
		noError(t, os.Rename(filepath.Join(folder, name), filepath.Join(folder, "my-"+name)))
	}
}

func TestARefusalNamesTheUsersColumn(t *testing.T) {
	sites, species, culls := "year,count,g\n", "year,count,g\n", "year,count,g,shot,park\n"
	for year := 2001; year <= 2008; year++ {
		for g := range 1001 {
			row := fmt.Sprintf("%d,%d,g%d", year, 50+(year*year+g)%7, g)
			sites += row + "\n"
			if g < 6 {
				species += row + "\n"
			}
			if g < 2 {
				culls += row + ",1e200,a\n"
			}
		}
	}
	for _, c := range []struct{ table, flags, column string }{
		{sites, "--population g --hidden-trait", "g"},
		{species, "--species g", "g"},
		{culls, "--population g --removals shot", "shot"},
		{culls, "--population g --removals shot --each park", "shot"},
	} {
		if _, stderr, _ := darwinlab(t.Context(), c.table, "fit - "+c.flags); !strings.Contains(stderr, `column "`+c.column+`"`) {
			t.Errorf("%s: the message is %q", c.flags, stderr)
		}
	}
}
