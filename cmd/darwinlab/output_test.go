package main

import (
	"context"
	"math"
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
	if testing.Short() {
		t.Skip("it draws and saves whole reports")
	}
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

func TestAFitOfTheFirstReleaseGetsEveryFile(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	folder := t.TempDir()
	printed := succeed(t, "", "report ../../darwinfit/testdata/release1/populations.fit --forecast 2 --figures svg --out", folder)
	if answer, _, _ := strings.Cut(printed, "\n\n"); !strings.Contains(answer, "populations") || strings.Contains(answer, "R-hat") {
		t.Errorf("the output starts with %q", answer)
	}
	wantFiles(t, folder, "report.html", "parameters.csv", "states.csv", "findings.csv", "forecast.csv", "paths.svg", "selection.svg")
}

func TestScenariosAreForecastSideBySide(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws and saves whole reports")
	}
	folder := t.TempDir()
	file := func(name, content string) string {
		path := filepath.Join(folder, name)
		noError(t, os.WriteFile(path, []byte(content), 0o644))
		return path
	}
	dry, wet := file("dry.csv", "year,summer_rain_mm\n2003,200\n2004,200\n"), file("wet.csv", "Year;summer_rain_mm\r\n2003;500\r\n2004;500\r\n")
	const fit = "fit --example kangaroo-rats-rain --draws 400 --json --fix growth[summer_rain_mm]=0.002 --fix plasticity[weight_g,summer_rain_mm]=0 " +
		"--fix optimum[weight_g,summer_rain_mm]=0 --below 300"
	got := decode(t, succeed(t, "", fit, "--scenario", dry, "--scenario", wet, "--figures", "svg", "--out", folder)).Forecast
	// The rain of 2003 acts on the count of 2004, by a factor of exp(0.002·300).
	if len(got) != 4 || math.Abs(math.Log(got[3].Density.Estimate/got[1].Density.Estimate)-0.6) > 0.1 || got[3].ChanceBelow >= got[1].ChanceBelow {
		t.Errorf("the forecasts are %+v", got)
	}
	wantFiles(t, folder, "scenarios.svg", "forecast_lags.csv", "findings.csv", "effects.svg")

	cancelled, cancel := context.WithCancel(t.Context()) // The fit is never reached.
	cancel()
	for want, second := range map[string]string{"two scenarios": dry, `lacks "summer_rain_mm"`: file("typo.csv", "year,rain\n2003,1\n")} {
		if _, stderr, _ := darwinlab(cancelled, "", fit, "--scenario", dry, "--scenario", second); !strings.Contains(stderr, want) {
			t.Errorf("the message is %q, want %q", stderr, want)
		}
	}
}

func TestRowsWithOnlyCovariatesAreForecast(t *testing.T) {
	table := succeed(t, "", "series --example kangaroo-rats-rain") + "2003,,,,,300\n2004,,,,,310\n"
	got := decode(t, succeed(t, table, "fit - --json --draws 400 --trait weight_g --covariate summer_rain_mm --below 300")).Forecast
	if len(got) != 2 || got[1].Time != 2004 || got[1].ChanceBelow == 0 {
		t.Errorf("the forecast is %+v", got)
	}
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
