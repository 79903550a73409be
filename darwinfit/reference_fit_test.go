package darwinfit_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/data"
)

func readSeries(t *testing.T, path string, columns data.Columns) darwinfit.Series {
	t.Helper()
	frame, err := data.Read(path, data.Format{})
	if err != nil {
		t.Fatal(err)
	}
	s, err := data.Series(frame, columns)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// The reference has flat priors, so this also shows that the default ones give
// way to plentiful data.
func TestFitAgreesWithTheBenchmarkPosterior(t *testing.T) {
	text, err := os.ReadFile("../bench/data/darwin-posterior.json")
	if err != nil {
		t.Fatal(err)
	}
	var reference map[string]struct {
		SD          float64
		Percentiles []float64
	}
	if err := json.Unmarshal(text, &reference); err != nil || len(reference) != 9 {
		t.Fatalf("%d parameters in the reference: %v", len(reference), err)
	}
	s := readSeries(t, "../bench/data/darwin.csv", data.Columns{Time: "time", Density: "density", Traits: []string{"trait1", "trait2"}, Population: "population"})
	r := mustFit(t, s, darwinfit.Options{ObservationError: darwinfit.NoObservationError, Draws: 20_000, Fixed: map[string]float64{
		"u[trait1]": 0, "u[trait2]": 0, "optimum[trait1]": 0, "optimum[trait2]": 0, "sigma[trait1]": 0.2, "sigma[trait2]": 0.3}})
	for name, want := range reference {
		scale := func(v float64) float64 { return v }
		if name == "ln_b0" || name == "ln_c0" {
			name, scale = name[3:], math.Log
		}
		p := parameter(t, r, name)
		for percent, got := range map[int]float64{5: p.Lower, 50: p.Median, 95: p.Upper} {
			if miss := (scale(got) - want.Percentiles[percent-1]) / want.SD; !(math.Abs(miss) < 0.3) {
				t.Errorf("%s: percentile %d is %.2f standard deviations off", name, percent, miss)
			}
		}
	}
}

// Cycling counts tempt a hidden trait into the aliases that its priors rule out.
func TestCyclingCountsConverge(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if folder == "" {
		t.Skip("DARWINLAB_REFERENCE_DATA is not set")
	}
	for _, set := range []string{"2", "3"} {
		s := readSeries(t, filepath.Join(folder, "field-data", "blowflies.csv"), data.Columns{Time: "day", Density: "count", Where: map[string][]string{"set": {set}}})
		if r := mustFit(t, s, darwinfit.Options{HiddenTrait: true}); mentions(r.Warnings, "not converged") {
			t.Errorf("blowflies, set %s:\n%v", set, r)
		}
	}
}

// Series 305 has a wild value in both columns, and the counts of 581 lie on a
// smooth curve. Both tempt the model to treat the trait as unmeasured.
func TestAwkwardFieldSeriesConverge(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if folder == "" {
		t.Skip("DARWINLAB_REFERENCE_DATA is not set")
	}
	for _, id := range []string{"305", "581"} {
		s := readSeries(t, filepath.Join(folder, "field-data", "vertebrate-series.csv"), data.Columns{Time: "Year", Density: "Pop_mean",
			Traits: []string{"Trait_mean"}, TraitSEs: []string{"Trait_SE"}, Where: map[string][]string{"ID": {id}}})
		for _, seed := range []uint64{0, 5} { // on 5, series 581 fails with a lower floor on the noise
			if r := mustFit(t, s, darwinfit.Options{Seed: seed}); mentions(r.Warnings, "not converged") {
				t.Errorf("series %s, seed %d:\n%v", id, seed, r)
			}
		}
	}
}
