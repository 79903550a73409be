package batch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gota/gota/dataframe"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

// scheme returns a table of sites whose labels would be harmful as paths or in
// a spreadsheet. The site "short" cannot be fitted.
func scheme(seed uint64) string {
	random, text := rand.New(rand.NewPCG(seed, 0)), "site,year,count,mass\nshort,2001,5,20\n"
	for _, label := range []string{"../up", "=1+1", "NA", "007", `"a,b"`, "7"} {
		for year := 2001; year <= 2012; year++ {
			text += fmt.Sprintf("%s,%d,%.3f,%.3f\n", label, year, 1000+100*random.NormFloat64(), 20+random.NormFloat64())
		}
	}
	return text
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func partsOf(text string) *data.Parts {
	return must(data.ParseEach(strings.NewReader(text), data.Format{}, "site", data.Columns{Traits: []string{"mass"}}))
}

func quick(folder string) Options {
	return Options{Fit: darwinfit.Options{Method: darwinfit.Transitions, Draws: 100, Seed: 3}, Forecast: 2, Below: 900, Folder: folder}
}

func csvOf(t *testing.T, frame dataframe.DataFrame) string {
	t.Helper()
	var text strings.Builder
	if err := data.WriteCSV(&text, frame); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func filesIn(folder string) map[string]string {
	files := map[string]string{}
	for _, entry := range must(os.ReadDir(folder)) {
		files[entry.Name()] = string(must(os.ReadFile(filepath.Join(folder, entry.Name()))))
	}
	return files
}

func expectSameFiles(t *testing.T, folder string, want map[string]string) {
	t.Helper()
	got := filesIn(folder)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if text, there := got[name]; !there || text != want[name] {
			t.Errorf("%s differs from that of one unbroken run", name)
		}
	}
}

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %v, want one with %q", err, part)
		}
	}
}

func unbroken(t *testing.T) map[string]string {
	o := quick(t.TempDir())
	o.Fit.Workers = 1
	must(Run(t.Context(), partsOf(scheme(1)), o))
	return filesIn(o.Folder)
}

// stopAfter runs until some series are done, and returns how many were at the start.
func stopAfter(t *testing.T, done int, o Options) int {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	first := done
	o.Fit.Workers, o.Progress = 1, func(p Progress) {
		if first = min(first, p.Done); p.Done >= done {
			cancel()
		}
	}
	if _, err := Run(ctx, partsOf(scheme(1)), o); !errors.Is(err, context.Canceled) {
		t.Fatalf("the run ended with %v", err)
	}
	return first
}

func TestEachResultIsThatOfItsSeriesAlone(t *testing.T) {
	if testing.Short() {
		t.Skip("it fits many series")
	}
	var lines bytes.Buffer
	parts, o := partsOf(scheme(1)), quick(t.TempDir())
	o.JSON, o.Fit.Workers, o.Fit.Method = &lines, 3, darwinfit.Posterior
	tables := must(Fit(t.Context(), parts, o))
	if tables.Series != 7 || tables.Failed != 1 || !strings.Contains(tables.Failures[0], `"short": `) {
		t.Errorf("the summary is %+v", tables.Summary)
	}
	files := filesIn(o.Folder)
	if files[resultsFile] != lines.String() || files["parameters.csv"] != csvOf(t, tables.Parameters) || files["states.csv"] != csvOf(t, tables.States) ||
		files["forecast.csv"] != csvOf(t, must(Load(o.Folder)).Forecast) || !strings.Contains(files["fits.csv"], "\n'=1+1,") {
		t.Errorf("the files, the frames and the lines differ: %q", files["fits.csv"])
	}
	for _, label := range parts.Labels {
		var line struct{ Label, Error string }
		if err := json.Unmarshal(must(lines.ReadBytes('\n')), &line); err != nil || line.Label != label || (line.Error != "") != (label == "short") {
			t.Fatalf("the line for %q is %+v (%v)", label, line, err)
		}
		own := dataframe.F{Colname: "label", Comparator: "==", Comparando: label}
		rows := tables.Parameters.Filter(own)
		if label == "short" {
			if rows.Nrow() != 1 || !strings.Contains(rows.Col("error").Records()[0], "cannot be estimated") {
				t.Errorf("the failed series has the rows %v", rows)
			}
			continue
		}
		s := must(data.ParseSeries(strings.NewReader(scheme(1)), data.Format{}, data.Columns{Traits: []string{"mass"}, Where: map[string][]string{"site": {label}}}))
		alone := must(darwinfit.Fit(t.Context(), s, o.Fit))
		got := csvOf(t, rows.Drop([]string{"label", "error"})) + csvOf(t, tables.Forecast.Filter(own).Drop("label")) +
			csvOf(t, tables.States.Filter(own).Drop("label"))
		if want := csvOf(t, data.Parameters(alone)) + csvOf(t, data.Forecast(must(alone.Forecast(2)), 900)) + csvOf(t, data.States(alone)); got != want {
			t.Errorf("%q gives\n%s\nand alone\n%s", label, got, want)
		}
	}
}

func TestAStoppedRunResumes(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	want := unbroken(t)
	for name, c := range map[string]struct {
		harm    func(journal []byte) []byte
		resumed int
	}{
		"whole":              {func(b []byte) []byte { return b }, 4},
		"cut in mid-line":    {func(b []byte) []byte { return b[:len(b)-50] }, 3},
		"cut at its newline": {func(b []byte) []byte { return b[:len(b)-1] }, 4},
		"with a wrong digit": {func(b []byte) []byte { return bytes.Replace(b, []byte(`"2013"`), []byte(`"2031"`), 1) }, 3},
	} {
		t.Run(name, func(t *testing.T) {
			o := quick(t.TempDir())
			stopAfter(t, 4, o)
			_, err := Load(o.Folder)
			expectError(t, err, "only 4 of its 7")
			path := filepath.Join(o.Folder, journalFile)
			if err := errors.Join(os.WriteFile(path, c.harm(must(os.ReadFile(path))), 0o600),
				os.WriteFile(filepath.Join(o.Folder, ".darwinlab-0123456789abcdef"), []byte("half a table"), 0o600)); err != nil {
				t.Fatal(err)
			}
			if found := stopAfter(t, 5, o); found != c.resumed {
				t.Errorf("%d records were found, want %d", found, c.resumed)
			}
			o.Fit.Workers = 2
			if s := must(Run(t.Context(), partsOf(scheme(1)), o)); s.Resumed != 5 {
				t.Errorf("%d series were resumed, want 5", s.Resumed)
			}
			expectSameFiles(t, o.Folder, want)
		})
	}
}

func TestAFolderOfOtherResultsIsRefused(t *testing.T) {
	folder := t.TempDir()
	stopAfter(t, 1, quick(folder))
	before := filesIn(folder)
	for want, change := range map[string]func(*Options){
		"(Seed)":       func(o *Options) { o.Fit.Seed++ },
		"(Forecast)":   func(o *Options) { o.Forecast = 0 },
		"(Priors)":     func(o *Options) { o.Fit.Priors = map[string]darwinfit.Prior{"b0": darwinfit.Normal(1, 1)} },
		"checks":       func(o *Options) { o.DeriveKey = "checks" },
		"shard 1 of 1": func(o *Options) { o.Shard, o.Shards = 1, 2 },
	} {
		o := quick(folder)
		change(&o)
		_, err := Run(t.Context(), partsOf(scheme(1)), o)
		expectError(t, err, want)
	}
	_, err := Run(t.Context(), partsOf(strings.Replace(scheme(1), "7,2012,", "7,2013,", 1)), quick(folder))
	expectError(t, err, "other data")
	expectSameFiles(t, folder, before)

	for _, name := range []string{"forecast.csv", journalFile} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, name), []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err = Run(t.Context(), partsOf(scheme(1)), quick(folder))
		if expectError(t, err, name, "another folder"); filesIn(folder)[name] != "mine" {
			t.Errorf("the user's %s was changed", name)
		}
	}
}

func TestAnEditedTableIsKept(t *testing.T) {
	o := quick(t.TempDir())
	must(Run(t.Context(), partsOf(scheme(1)), o))
	if err := os.WriteFile(filepath.Join(o.Folder, "parameters.csv"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	before := filesIn(o.Folder)
	_, err := Run(t.Context(), partsOf(scheme(1)), o)
	expectError(t, err, "parameters.csv", "has been edited")
	expectSameFiles(t, o.Folder, before)
}

func TestAMistakeThatFailsEverySeriesCanBeCorrected(t *testing.T) {
	o := quick(t.TempDir())
	o.Fit.Fixed = map[string]float64{"rr": 1}
	if s := must(Run(t.Context(), partsOf(scheme(1)), o)); s.Failed != 7 {
		t.Fatalf("the summary is %+v", s)
	}
	must(Run(t.Context(), partsOf(scheme(1)), quick(o.Folder)))
	expectSameFiles(t, o.Folder, unbroken(t))
}

func TestTwoRunsCannotShareAFolder(t *testing.T) {
	o := quick(t.TempDir())
	o.Progress = func(Progress) {
		_, err := Run(t.Context(), partsOf(scheme(1)), quick(o.Folder))
		expectError(t, err, "another run")
	}
	must(Run(t.Context(), partsOf(scheme(1)), o))
}

func TestAFaultAfterTheFitCostsOnlyItsSeries(t *testing.T) {
	o := quick("")
	o.Fit.Workers = 1
	calls := 0
	o.Derive = func(context.Context, *darwinfit.Result) (darwinfit.Report, error) {
		if calls++; calls == 1 {
			panic("a slip")
		}
		return darwinfit.Report{}, errors.New("no forecast")
	}
	tables := must(Fit(t.Context(), partsOf(scheme(1)), o))
	if reasons := tables.Fits.Col("error").Records(); !strings.Contains(reasons[0], "a slip") || reasons[1] != "no forecast" || tables.Parameters.Nrow() < 20 {
		t.Errorf("the reasons are %q, beside %d estimates", reasons, tables.Parameters.Nrow())
	}
}

func TestShardsMergeIntoOneRun(t *testing.T) {
	want := unbroken(t)
	shard := func(number, of int) Options {
		o := quick(t.TempDir())
		o.Shard, o.Shards = number, of
		return o
	}
	finished := func(o Options) string {
		must(Run(t.Context(), partsOf(scheme(1)), o))
		return o.Folder
	}
	var folders []string
	for _, of := range []int{9, 3} { // Nine are more than the labels.
		folders = nil
		for number := of; number > 0; number-- {
			folders = append(folders, finished(shard(number, of)))
		}
		whole := t.TempDir()
		if s := must(Merge(t.Context(), whole, folders...)); s.Series != 7 || s.Failed != 1 {
			t.Errorf("the summary is %+v", s)
		}
		expectSameFiles(t, whole, want)
	}

	unfinished, other := shard(1, 3), shard(1, 3)
	stopAfter(t, 1, unfinished)
	other.Fit.Seed++
	whole := filepath.Join(t.TempDir(), "whole")
	for want, shards := range map[string][]string{
		"missing: 1-2.":              folders[:1],
		"missing: 1,3.":              folders[1:2],
		"both shard 3 of 3":          append(folders[:3:3], folders[0]),
		"shard 1 of 3 is unfinished": append(folders[:2:2], unfinished.Folder),
		"(Seed)":                     append(folders[:2:2], finished(other)),
		"one of 7 shards":            append(folders[:2:2], finished(shard(1, 7))),
		"holds no batch":             append(folders[:3:3], t.TempDir()),
	} {
		_, err := Merge(t.Context(), whole, shards...)
		expectError(t, err, want)
	}
	if _, err := os.Stat(whole); err == nil {
		t.Error("a refused merge made its folder")
	}
	_, err := Merge(t.Context(), folders[0], folders...)
	expectError(t, err, "both a shard and")
}

// The bound is a fifth of what one record takes in the journal.
func TestResultsAreNotKeptInMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it fits many series")
	}
	const few, many, bytesEach = 20, 220, 1000
	sim := must(darwinfit.Simulation{TraitNames: []string{"mass"}, Populations: many, Length: 30}.WithValues(
		map[string]float64{"sd_process[density]": 0.1, "sd_process[mass]": 0.1}))
	parts := must(data.Each(data.Frame(must(darwinfit.Simulate(t.Context(), sim)).Series), "population", data.Columns{Traits: []string{"mass"}}))
	live := map[int]int{}
	o := Options{Fit: darwinfit.Options{Method: darwinfit.Transitions, Draws: 100, Workers: 1}, Progress: func(p Progress) {
		if p.Done == few || p.Done == many {
			var m runtime.MemStats
			runtime.GC()
			runtime.GC() // The first only ages the pools.
			runtime.ReadMemStats(&m)
			live[p.Done] = int(m.HeapAlloc)
		}
	}}
	s := must(Run(t.Context(), parts, o))
	if growth := (live[many] - live[few]) / (many - few); s.Failed > few || growth > bytesEach {
		t.Errorf("each series keeps %d bytes, and the summary is %+v", growth, s)
	}
	runtime.KeepAlive(parts)
}

func TestColumnsOfSomeSeriesKeepTheirPlace(t *testing.T) {
	one := table{constant("label", "a", 1), constant("time", "1", 1)}
	sites := table{constant("label", "b", 1), constant("population", "north", 1), constant("time", "2", 1)}
	if got := csvOf(t, one.under(sites.widened(one.widened(nil))).frame()); got != "label,population,time\na,,1\n" {
		t.Errorf("the table is %q", got)
	}
}

func TestTheIndicatorCarriesEachSpeciesOwnError(t *testing.T) {
	// Four copies of one series have its index, with half its error.
	text := "site,year,count\n"
	for _, label := range []string{"a", "b", "c", "d"} {
		random := rand.New(rand.NewPCG(1, 2))
		for year := 2001; year <= 2012; year++ {
			text += fmt.Sprintf("%s,%d,%.3f\n", label, year, 1000+100*random.NormFloat64())
		}
	}
	parts, folder := must(data.ParseEach(strings.NewReader(text), data.Format{}, "site", data.Columns{})), t.TempDir()
	tables := must(Fit(t.Context(), parts, Options{Fit: darwinfit.Options{Draws: 200}, Folder: folder}))
	one := func(column string) float64 { return tables.Index.Col(column).Float()[0] }
	all := tables.Indicator.PerStep
	// The width from a hundred draws has an error of a tenth.
	if ratio := (all.Upper - all.Lower) / (one("percent_per_step_upper") - one("percent_per_step_lower")); ratio < 0.33 || ratio > 0.7 {
		t.Errorf("the indicator's interval is %.2f times as wide as one species'", ratio)
	}
	if all.Lower > one("percent_per_step") || all.Upper < one("percent_per_step") || filesIn(folder)[indicatorFile] != csvOf(t, data.Index(tables.Indicator)) {
		t.Errorf("the indicator is %v, and one species' trend %g", tables.Indicator, one("percent_per_step"))
	}
	if !strings.HasPrefix(filesIn(folder)[indicatorFigure], "\x89PNG") {
		t.Error("the indicator has no figure")
	}
}
