package report

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
	"github.com/darwinlab/darwinlab/internal/version"
)

// awkwardName is markup, a spreadsheet's formula, and not all in the figures' font.
const awkwardName = `=<b>"体"</b>`

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var troutFit = sync.OnceValue(func() *darwinfit.Result {
	series := must(data.Trout().Series())
	series.Traits[0].Name = awkwardName
	return must(darwinfit.Fit(context.Background(), series, darwinfit.Options{Draws: 400, Seed: 7}))
})

func fullReport() darwinfit.Report {
	return darwinfit.Report{Result: troutFit(), Forecast: must(troutFit().Forecast(2)), Below: 500, Comparison: &darwinfit.Comparison{
		Rivals: []darwinfit.Rival{{Name: "Ricker", Probability: 1}}, Conclusion: "These data cannot tell.", Warnings: []string{"Mind the rivals."},
	}}
}

func names(folder string) (list []string) {
	for _, entry := range must(os.ReadDir(folder)) {
		list = append(list, entry.Name())
	}
	return list
}

func put(t *testing.T, folder, name, content string) {
	t.Helper()
	check(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644))
}

func get(folder, name string) string { return string(must(os.ReadFile(filepath.Join(folder, name)))) }

func TestThePageHoldsTheWholeReport(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws and saves whole reports")
	}
	r := fullReport()
	var written strings.Builder
	check(t, WriteHTML(&written, r, Options{}))
	page := written.String()
	if strings.Contains(page, "<b>") || strings.Contains(page, "could not be drawn") {
		t.Error("the user's text became markup, or a figure failed")
	}
	text := html.UnescapeString(page)
	findings := must(r.Result.Findings())
	wanted := slices.Concat(r.Result.Warnings, r.Result.Notes, r.Comparison.Warnings, r.Result.References(), data.Describe(r.Result.Series),
		[]string{findings.Conclusion, r.Comparison.Conclusion, r.Result.Methods(), "The seed was 7", version.Number, "prior median", "below 500 by then"})
	for _, table := range [][][]string{r.Result.Table(), findings.Table(), r.Forecast.Table(), r.Comparison.Table(), must(r.Result.Check()).Table()} {
		wanted = append(wanted, slices.Concat(table...)...)
	}
	for _, chance := range r.Forecast.Fans[0].ChanceBelow(500) {
		wanted = append(wanted, fmt.Sprintf(">%.1f%%<", 100*chance))
	}
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q", want)
		}
	}

	// A figure with the awkward name is an SVG, so that the browser can letter it.
	images := regexp.MustCompile(`<img src="data:image/([a-z+]+);base64,([^"]+)" alt="\w`).FindAllStringSubmatch(text, -1)
	if len(images) < 8 || len(images) != strings.Count(page, "<img") {
		t.Fatalf("%d of the %d figures are in the page with alternative text", len(images), strings.Count(page, "<img"))
	}
	// All but the pairs are laid out again for a phone.
	if narrow := regexp.MustCompile(`srcset="data:image/[a-z+]+;base64,`).FindAllString(text, -1); len(narrow) != len(images)-1 {
		t.Errorf("%d of the %d figures have a form for a phone", len(narrow), len(images))
	}
	if paths := string(must(base64.StdEncoding.DecodeString(images[0][2]))); images[0][1] != "svg+xml" || !strings.Contains(paths, html.EscapeString(awkwardName)) {
		t.Errorf("the first figure is a %s without the trait's name", images[0][1])
	}
}

func TestTheTextLeadsWithTheAnswer(t *testing.T) {
	r := fullReport()
	r.Findings = &darwinfit.Findings{Conclusion: "It grew.", Quantities: []darwinfit.Quantity{{Name: "capacity_now"}}}
	written := func() string {
		var b strings.Builder
		check(t, WriteText(&b, r))
		return b.String()
	}
	if got := written(); !strings.HasPrefix(got, "It grew.\n\nThese data cannot tell. Read the") || !strings.HasSuffix(got, r.String()) {
		t.Errorf("got\n%s", got)
	}
	r.Findings.Quantities = slices.Repeat(r.Findings.Quantities, 500)
	if got := written(); strings.Contains(got, "capacity_now") || !strings.Contains(got, "The 500 findings") {
		t.Errorf("with many findings, got\n%s", got)
	}
}

func TestAFolderHoldsOneFit(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws and saves whole reports")
	}
	folder := t.TempDir()
	put(t, folder, "notes.txt", "mine")
	put(t, folder, "backtest.png", "mine")
	first := must(Save(folder, fullReport(), Options{}))
	if first.MissingCharacters != "体" || len(first.Removed) > 0 || !slices.Contains(first.Files, "comparison.csv") {
		t.Errorf("the first save did %+v", first)
	}
	put(t, folder, "forecast.png", "mine") // by editing

	second := must(Save(folder, darwinfit.Report{Result: troutFit()}, Options{Figures: "svg"}))
	mine := []string{"notes.txt", "backtest.png", "forecast.png"}
	if got, want := names(folder), slices.Sorted(slices.Values(slices.Concat(second.Files, mine, []string{"darwinlab.sha256"}))); !slices.Equal(got, want) {
		t.Errorf("the folder holds %q, want %q", got, want)
	}
	if !slices.Contains(second.Removed, "forecast.csv") || !slices.Contains(second.Files, "paths.svg") || second.MissingCharacters != "" {
		t.Errorf("the second save did %+v", second)
	}
	for _, name := range mine {
		if get(folder, name) != "mine" {
			t.Errorf("%s was changed", name)
		}
	}
	if listed := strings.Count(get(folder, "darwinlab.sha256"), "\n") - 1; listed != len(second.Files) {
		t.Errorf("the manifest lists %d of %d files", listed, len(second.Files))
	}
}

func TestAUsersFileIsNeverReplaced(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws and saves whole reports")
	}
	for _, name := range []string{"states.csv", "draws.csv", "paths.svg", FitFile} {
		folder := t.TempDir()
		put(t, folder, name, "mine")
		if err := Prepare(folder, Options{Figures: "svg"}); err == nil || !strings.Contains(err.Error(), name+" is your own") {
			t.Errorf("%s: got error %v", name, err)
		}
	}
	folder := t.TempDir()
	put(t, folder, "traces.svg", "mine")
	saved, err := Save(folder, darwinfit.Report{Result: troutFit()}, Options{Figures: "svg"})
	if err == nil || saved.Files != nil || get(folder, "traces.svg") != "mine" || !slices.Equal(names(folder), []string{"new", "traces.svg"}) {
		t.Errorf("the error is %v, and the folder holds %q", err, names(folder))
	}
	must(darwinfit.Load(filepath.Join(folder, "new", FitFile)))
}

func TestAFailureAtAnyFileKeepsTheOldFit(t *testing.T) {
	folder, o := t.TempDir(), Options{Figures: "svg"}
	series := must(data.Trout().Series())
	fit := func(seed uint64) darwinfit.Report {
		return darwinfit.Report{Result: must(darwinfit.Fit(t.Context(), series, darwinfit.Options{Method: darwinfit.Transitions, Draws: 100, Seed: seed}))}
	}
	contents := func() (all []string) {
		for _, name := range names(folder) {
			all = append(all, name, get(folder, name))
		}
		return all
	}
	files := must(Save(folder, fit(1), o)).Files
	before, second := contents(), withFindings(fit(2))
	if testing.Short() {
		files = files[len(files)-1:]
	}
	for _, name := range files {
		_, err := Save(folder, second, o, File{Name: name, Save: func(string) error { return os.ErrPermission }})
		if !errors.Is(err, os.ErrPermission) || !slices.Equal(contents(), before) {
			t.Errorf("a failure at %s gives %v, and leaves %q", name, err, names(folder))
		}
	}
}

func TestNoFitIsAnError(t *testing.T) {
	_, err := Save(t.TempDir(), darwinfit.Report{}, Options{})
	if err == nil || WriteHTML(&strings.Builder{}, darwinfit.Report{}, Options{}) == nil {
		t.Error("an empty report was written")
	}
	r := darwinfit.Report{Result: troutFit()}
	if WriteText(nil, r) == nil || WriteJSON(nil, r) == nil || WriteHTML(nil, r, Options{}) == nil {
		t.Error("a report was written to nowhere")
	}
}
