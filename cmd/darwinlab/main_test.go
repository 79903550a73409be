package main

import (
	"context"
	"encoding/json"
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/internal/version"
	"github.com/darwinlab/darwinlab/sfpl"
)

// darwinlab runs a command line, whose first words are split at spaces.
func darwinlab(ctx context.Context, stdin, words string, more ...string) (stdout, stderr string, status int) {
	var out, err strings.Builder
	status = run(ctx, append(strings.Fields(words), more...), console{strings.NewReader(stdin), &out, &err})
	return out.String(), err.String(), status
}

func succeed(t *testing.T, stdin, words string, more ...string) string {
	t.Helper()
	stdout, stderr, status := darwinlab(t.Context(), stdin, words, more...)
	if status != 0 {
		t.Fatalf("darwinlab %s %q ended with status %d: %s", words, more, status, stderr)
	}
	return stdout
}

type estimate struct {
	Estimate, Lower, Upper float64
	RHat                   float64
	ESSBulk                float64 `json:"ess_bulk"`
	Fixed                  bool
}

// summary is the part of the JSON that the tests read.
type summary struct {
	Format     int
	Parameters map[string]estimate
	Forecast   []struct {
		Time        float64
		Density     estimate
		Traits      map[string]estimate
		ChanceBelow float64 `json:"chance_below"`
	}
	Warnings         []string
	Checks, Backtest []any
	Comparison       struct{ Conclusion string }
}

func decode(t *testing.T, text string) summary {
	t.Helper()
	var s summary
	if err := json.Unmarshal([]byte(text), &s); err != nil || s.Format != 1 || len(s.Parameters) == 0 || s.Warnings == nil {
		t.Fatalf("the output is not format 1 (%v): %s", err, text)
	}
	return s
}

func expectConverged(t *testing.T, s summary) {
	t.Helper()
	for name, p := range s.Parameters {
		if !p.Fixed && !(p.RHat < 1.01 && p.ESSBulk >= 400 && p.Lower < p.Estimate && p.Estimate < p.Upper) {
			t.Errorf("%s is %+v", name, p)
		}
	}
}

func TestTroutAreTheDefault(t *testing.T) {
	stdout, stderr, _ := darwinlab(t.Context(), "", "fit --json --forecast 3 --below 600")
	s := decode(t, stdout)
	expectConverged(t, s)
	if stderr != "" {
		t.Errorf("away from a terminal, standard error has %q", stderr)
	}
	if len(s.Forecast) != 3 || s.Forecast[0].Time != 2020 || math.Abs(s.Forecast[0].Traits["length_mm"].Estimate-85) > 15 {
		t.Fatalf("the forecast is %+v", s.Forecast)
	}
	if first, last := s.Forecast[0].ChanceBelow, s.Forecast[2].ChanceBelow; !(0.1 < first && first < last && last < 1) {
		t.Errorf("the chance of fewer than 600 goes from %g to %g", first, last)
	}
}

func TestFieldFilesAreFitted(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many fits")
	}
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if folder == "" {
		t.Skip("DARWINLAB_REFERENCE_DATA is not set")
	}
	for _, c := range [][2]string{
		{"portal-captures.csv", "--individuals --where species_id=DM --time year --trait weight"},
		{"portal-captures.csv", "--individuals --where species_id=DS --time year --trait hindfoot_length"},
		{"mack-creek-captures.csv", "--individuals --population section --trait length_1_mm --where unittype=P"},
		{"konza-bison.csv", "--individuals --time rec_year --trait animal_weight"},
		{"vertebrate-series.csv", "--where ID=21 --density Pop_mean --trait Trait_mean --trait-se Trait_SE"},
		{"parus.csv", "--density pop"},
	} {
		t.Run(c[0], func(t *testing.T) {
			expectConverged(t, decode(t, succeed(t, "", "fit --json "+c[1], filepath.Join(folder, "field-data", c[0]))))
		})
	}
	// The blowflies' long cycles take too long to fit here.
	flies := succeed(t, "", "series --time day --population set", filepath.Join(folder, "field-data", "blowflies.csv"))
	if rows := strings.Count(flies, "\n") - 1; rows != 858 {
		t.Errorf("the blowflies have %d rows, want 858", rows)
	}
}

func TestSavedTableGivesTheSameFit(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	const flags = " --json --draws 400 --trait length_mm "
	clean := succeed(t, "", "series")
	lines := strings.Split(strings.NewReplacer(",", ";", ".", ",", "year", "Year ").Replace(clean), "\n")
	slices.Reverse(lines[1:])
	saved := "\ufeffTrout, Mack Creek\r\n" + strings.Join(lines, "\r\n")
	want := succeed(t, clean, "fit - --threads 1"+flags)
	aboutTheTitle := regexp.MustCompile(`(?m)^ *"(Left out, as titles|That leaves 33 rows).*\n`)
	if got := aboutTheTitle.ReplaceAllString(succeed(t, saved, "fit --threads 8"+flags+"-"), ""); got != want {
		t.Errorf("the saved table gives\n%s\nand the clean one\n%s", got, want)
	}
	if succeed(t, clean, "fit - --seed 1"+flags) == want {
		t.Error("the seed changes nothing")
	}
}

// The densities start at 1e-300, and the estimates need every digit of the file.
func TestSimulatedFileGivesBackItsParameters(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes many fits")
	}
	truth := map[string]float64{"w[a]": 1.5, "w[b]": 3, "kappa[a]": 0.3, "kappa[b]": -0.2}
	for _, competition := range []string{"fixed", "relative"} {
		file := filepath.Join(t.TempDir(), "simulated.csv")
		shared := " --trait a --trait b --competition " + competition
		words := "simulate --length 700 --set start[density]=1e-300 --set start[a]=1 --set start[b]=-1" + shared
		for name, value := range truth {
			words += fmt.Sprintf(" --set %s=%g", name, value)
		}
		succeed(t, "", words, "--out", file)
		s := decode(t, succeed(t, "", "fit --json --method transitions --fix b0=3 --fix c0=0.01 --fix u[a]=0 --fix u[b]=0 "+
			"--fix optimum[a]=0 --fix optimum[b]=0 --fix sigma[a]=0.1 --fix sigma[b]=0.1"+shared, file))
		for name, want := range truth {
			if got := s.Parameters[name].Estimate; !(math.Abs(got-want) < 1e-8) {
				t.Errorf("under %s competition %s is %.12g, want %g", competition, name, got, want)
			}
		}
	}
}

func TestAHarvestOfWholeAnimals(t *testing.T) {
	frame, err := data.Parse(strings.NewReader(succeed(t, "", "simulate --whole-animals --removals 60 --length 30 --set start[density]=100")), data.Format{})
	noError(t, err)
	rows, err := data.Numbers(frame, "density", "removals")
	noError(t, err)
	// Growth adds at most 42 a year to this population.
	if first, last := rows[0], rows[len(rows)-1]; first[0] < 50 || first[0] != math.Round(first[0]) || first[1] != 60 || last[0] != 0 {
		t.Errorf("the densities and removals are %v", rows)
	}
}

func TestPriorAndFixReachTheFit(t *testing.T) {
	s := decode(t, succeed(t, "", "fit --json --draws 400 --observation-error none --fix kappa[length_mm]=0.002 --prior", "b0=uniform(2, 2.1)"))
	if b0, kappa := s.Parameters["b0"], s.Parameters["kappa[length_mm]"]; b0.Lower < 2 || b0.Upper > 2.1 || !kappa.Fixed || kappa.Estimate != 0.002 {
		t.Errorf("b0 is %+v and kappa %+v", b0, kappa)
	}
	if p, ok := s.Parameters["sd_observation[density]"]; ok && !p.Fixed {
		t.Error("the observation error was estimated")
	}
}

func TestOutAndReport(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws and saves whole reports")
	}
	folder := filepath.Join(t.TempDir(), "new", "rats")
	printed := succeed(t, "", "fit --example kangaroo-rats --draws 400 --forecast 2 --out", folder)
	read := func(name string) string {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	if read("summary.txt") != printed || !strings.Contains(printed, "kappa[weight_g]") {
		t.Errorf("summary.txt is\n%s\nand the output\n%s", read("summary.txt"), printed)
	}
	for _, name := range []string{"paths", "posteriors", "traces", "forecast"} {
		if _, err := png.DecodeConfig(strings.NewReader(read(name + ".png"))); err != nil {
			t.Errorf("%s.png: %v", name, err)
		}
	}
	if again := succeed(t, "", "report --json --forecast 2", folder); again != read("summary.json") {
		t.Errorf("the reopened fit gives\n%s\nwant\n%s", again, read("summary.json"))
	}
	s := decode(t, succeed(t, "", "report --json --forecast 7 --check --compare --backtest", filepath.Join(folder, savedFit)))
	if len(s.Forecast) != 7 || len(s.Checks) == 0 || len(s.Backtest) != 2 || s.Comparison.Conclusion == "" {
		t.Errorf("the full report is %+v", s)
	}

	// The chains that the file describes must have the summary's diagnostics.
	frame, _ := data.Read(filepath.Join(folder, "draws.csv"), data.Format{})
	rows, err := data.Numbers(frame, ".chain", ".iteration", ".draw", "b0")
	if err != nil {
		t.Fatal(err)
	}
	chains := make([][]float64, int(rows[len(rows)-1][0]))
	for i, row := range rows {
		chain := &chains[int(row[0])-1]
		if *chain = append(*chain, row[3]); int(row[1]) != len(*chain) || int(row[2]) != i+1 {
			t.Fatalf("draw %d is numbered %v", i+1, row[:3])
		}
	}
	if got, want := sfpl.Diagnose(chains), s.Parameters["b0"]; math.Abs(got.ESSBulk/want.ESSBulk-1) > 1e-9 {
		t.Errorf("the file's draws give %+v, and the summary %+v", got, want)
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	const table = "year,count,mass\n2011,5,1\n2012,6,2\n2013,7,4\n"
	for _, c := range []struct {
		words, want string
		status      int
	}{
		{"fit absent.csv", "cannot read absent.csv", statusFailed},
		{"fit - --trait mas", `no column "mas": the columns are "year", "count", "mass"`, statusFailed},
		{"fit - --trait mass", "estimate", statusFailed},
		{"fit --trait mass", "no file was given", statusFailed},
		{"fit --fix w[mass]=1", "w[length_mm]", statusFailed},
		{"fit --out main.go", "--out", statusFailed},
		{"report main.go", "not a saved fit", statusFailed},
		{"simulate --set v=1", "b0", statusFailed},
		{"fitt", `no command "fitt"`, statusMisused},
		{"fit --traits mass", "--traits", statusMisused},
		{"fit -time year", "--time", statusMisused},
		{"fit --time", "needs an argument", statusMisused},
		{"fit --time a --time b", "one column", statusMisused},
		{"fit - --trait mass length", "repeat the flag", statusMisused},
		{"fit --competition strong", "fixed or relative", statusMisused},
		{"fit --where species", "species=DM", statusMisused},
		{"fit --where year>=2020", "no row meets", statusFailed},
		{"fit --fix b0=two", "not a number", statusMisused},
		{"fit --fix b0=2 --fix b0=3", "already", statusMisused},
		{"fit --prior b0=gamma(1,1)", "lognormal(MEDIAN,LOGSD)", statusMisused},
		{"fit --draws 1000001", "limit of 1000000", statusMisused},
		{"fit --forecast -1", "from 0", statusMisused},
		{"fit --forecast 5001 --example trout-by-section", "limit of 10000", statusMisused},
		{"fit --below 10", "--forecast", statusMisused},
		{"fit --forecast 2030", "give 11", statusMisused},
		{"fit --example newts", "bison", statusMisused},
		{"fit --individuals", "none was given", statusMisused},
		{"report", "folder", statusMisused},
		{"simulate out.csv", "--out out.csv", statusMisused},
	} {
		stdout, stderr, status := darwinlab(t.Context(), table, c.words)
		if stdout != "" || status != c.status || !strings.Contains(stderr, c.want) {
			t.Errorf("darwinlab %s: status %d, output %q and message %q; want status %d and %q", c.words, status, stdout, stderr, c.status, c.want)
		}
	}
}

func TestAFailedExtraLeavesTheRest(t *testing.T) {
	stdout, stderr, status := darwinlab(t.Context(), succeed(t, "", "simulate"), "fit - --trait trait1 --method transitions --compare --json")
	if decode(t, stdout); status != statusFailed || !strings.Contains(stderr, "posterior") {
		t.Errorf("status %d and message %q", status, stderr)
	}
}

func TestInterrupt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if stdout, _, status := darwinlab(ctx, "", "fit"); stdout != "" || status != statusInterrupted {
		t.Errorf("status %d and output %q", status, stdout)
	}
}

func TestHelpAndManualHaveEveryFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/command.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"fit", "series", "report", "heritability", "simulate"} {
		help := succeed(t, "", "help "+name)
		if !strings.Contains(succeed(t, "", "--help"), "darwinlab "+name) || !strings.Contains(help, "Examples:") {
			t.Errorf("the help for %s is %q", name, help)
		}
		newFlagSet(newCommand(name)).VisitAll(func(f *pflag.Flag) {
			if !strings.Contains(help, "\n  --"+f.Name+" ") || !strings.Contains(string(manual), "`--"+f.Name) {
				t.Errorf("%s --%s is missing from the help or from docs/command.md", name, f.Name)
			}
		})
	}
	if got := succeed(t, "", "--version"); !strings.HasPrefix(got, "darwinlab "+version.Number) {
		t.Errorf("the version is %q", got)
	}
}

func TestHelpAboutHelp(t *testing.T) {
	for _, words := range []string{"help help", "help --help", "-h -h"} {
		if got := succeed(t, "", words); got != overview {
			t.Errorf("darwinlab %s printed %q", words, got)
		}
	}
}
