package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/darwinfit"
)

const quickFit = "fit --method transitions"

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesIn(t *testing.T, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	noError(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func wantFiles(t *testing.T, folder string, names ...string) {
	t.Helper()
	for _, name := range names {
		if present := filesIn(t, folder); !slices.Contains(present, name) {
			t.Errorf("%s is not among %q", name, present)
		}
	}
}

func TestAnInterruptedComparisonKeepsTheFit(t *testing.T) {
	series, err := (&input{}).series("", nil)
	noError(t, err)
	result, err := darwinfit.Fit(t.Context(), series, darwinfit.Options{Draws: 400})
	noError(t, err)
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	saved, folder := filepath.Join(t.TempDir(), savedFit), t.TempDir()
	noError(t, result.Save(saved))

	stdout, _, status := darwinlab(interrupted, "", "report --json --forecast 2 --compare --backtest --out", folder, saved)
	if s := decode(t, stdout); status != statusInterrupted || len(s.Forecast) != 2 || s.Comparison.Conclusion != "" || s.Backtest != nil {
		t.Errorf("status %d and output %s", status, stdout)
	}
	wantFiles(t, folder, savedFit, "forecast.csv", "report.html")
}

func TestAChineseColumnGetsANote(t *testing.T) {
	table := strings.ReplaceAll(succeed(t, "", "series"), "length_mm", "体长")
	_, stderr, status := darwinlab(t.Context(), table, quickFit+" - --trait 体长 --figures PDF --out", t.TempDir())
	if status != 0 || !strings.Contains(stderr, "boxes for 体长") || !strings.Contains(stderr, "--font") || !strings.Contains(stderr, "paths.pdf") {
		t.Errorf("status %d and message %q", status, stderr)
	}
}

func TestFigureFlagsAreCheckedBeforeTheFit(t *testing.T) {
	out := " --out " + filepath.Join(t.TempDir(), "new")
	for words, want := range map[string]string{
		"fit --figures pdf":          "need --out",
		"fit --figures tiff" + out:   "png, pdf or svg",
		"fit --column-width 3" + out: "millimetres",
		"fit --font main.go" + out:   "not a font",
	} {
		if stdout, stderr, status := darwinlab(t.Context(), "", words); stdout != "" || status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("darwinlab %s: status %d and message %q, want %q", words, status, stderr, want)
		}
	}
}

func TestHelpIsGroupedByTask(t *testing.T) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	for _, name := range []string{"json", "time", "unlisted", "out"} {
		flags.Bool(name, false, "meaning")
	}
	got := regexp.MustCompile(`(?m)^[A-Z].*:$|--\w+`).FindAllString(describeFlags(flags), -1)
	if want := []string{"Name the columns:", "--time", "--unlisted", "Print and save:", "--json", "--out"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
