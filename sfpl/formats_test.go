package sfpl_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/darwinlab/darwinlab/sfpl"
)

func released(t testing.TB, format int, file string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", fmt.Sprint("format", format), file))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func loadReleased(t testing.TB, format int, name string) *sfpl.Result {
	t.Helper()
	res, err := sfpl.Load(filepath.Join("testdata", fmt.Sprint("format", format), name+".sfpl"))
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func TestReleasedResultsShowTheirNumbers(t *testing.T) {
	for _, r := range releasedRuns() {
		res, want := loadReleased(t, 1, r.name), string(released(t, 1, r.name+".txt"))
		if got := describe(res); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", r.name, got, want)
		}
		if got := describe(savedAndLoaded(t, res)); got != want {
			t.Errorf("%s, saved again: got\n%s\nwant\n%s", r.name, got, want)
		}
	}
	for _, r := range format2Runs() {
		res, want := loadReleased(t, 2, r.name), string(released(t, 2, r.name+".txt"))
		if got := describe(res); got != want {
			t.Errorf("%s in format 2: got\n%s\nwant\n%s", r.name, got, want)
		}
	}
	var m sfpl.Marginal
	if err := m.UnmarshalBinary(released(t, 1, "marginal.bin")); err != nil || describeMarginal(m) != string(released(t, 1, "marginal.txt")) {
		t.Errorf("error %v, marginal\n%s", err, describeMarginal(m))
	}
}

func TestReleasedResultsResumeAndMerge(t *testing.T) {
	slow(t)
	resumeAndMerge(t, 1, releasedRuns())
	resumeAndMerge(t, 2, format2Runs())
}

func resumeAndMerge(t *testing.T, format int, runs []releasedRun) {
	for _, r := range runs {
		if r.cdf == nil {
			continue
		}
		old := loadReleased(t, format, r.name)
		opts := sfpl.Options{Draws: len(old.Draws) + 4000}
		longer, err := sfpl.Resume(t.Context(), r.problem, old, opts)
		if err != nil {
			t.Fatalf("%s: %v", r.name, err)
		}
		if len(longer.Draws) != opts.Draws || longer.Draws[3][0] != old.Draws[3][0] {
			t.Errorf("%s: %d draws, or the old ones changed", r.name, len(longer.Draws))
		}
		r.opts.Seed += 50
		merged, err := sfpl.Merge(old, mustLearn(t, r.problem, r.opts))
		if err != nil {
			t.Fatalf("%s: %v", r.name, err)
		}
		for _, res := range []*sfpl.Result{longer, merged} {
			if e := cdfError(res.Marginals[0], r.cdf); e > 3*res.Diagnostics[0].CDFError {
				t.Errorf("%s: CDF error %.4f against a stated %.4f", r.name, e, res.Diagnostics[0].CDFError)
			}
		}
		// A map that lost a field on the way would mix far worse.
		if d := longer.Diagnostics[0]; d.ESSBulk < float64(opts.Draws)/10 {
			t.Errorf("%s: the resumed run mixes badly: %+v", r.name, d)
		}
	}
}
