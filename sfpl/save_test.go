package sfpl_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

func savedAndLoaded(t *testing.T, res *sfpl.Result) *sfpl.Result {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.sfpl")
	if err := res.Save(path); err != nil {
		t.Fatal(err)
	}
	loaded, err := sfpl.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if !sameResult(loaded, res) {
		t.Errorf("saved\n%v\nbut loaded\n%v", res, loaded)
	}
	return loaded
}

func TestResumedRunEqualsAnUnbrokenOne(t *testing.T) {
	p := problemOf(targets.Gaussian(3, 0.8))
	for name, test := range map[string]struct{ first, whole sfpl.Options }{
		"a larger budget": {sfpl.Options{MaxEvaluations: 50_000}, sfpl.Options{MaxEvaluations: 80_000}},
		"more draws":      {sfpl.Options{Draws: 1001}, sfpl.Options{Draws: 5000}},
		"a higher ESS":    {sfpl.Options{MinESS: 500}, sfpl.Options{MinESS: 3000}},
		"thinned draws":   {sfpl.Options{MinESS: 500}, sfpl.Options{MinESS: 20_000, Draws: 100}},
		"grid":            {sfpl.Options{Method: sfpl.Grid, Draws: 40}, sfpl.Options{Method: sfpl.Grid, Draws: 100}},
		"collocation":     {sfpl.Options{Method: sfpl.Collocation, Nodes: 30, Draws: 40}, sfpl.Options{Method: sfpl.Collocation, Nodes: 30, Draws: 100}},
	} {
		first := savedAndLoaded(t, mustLearn(t, p, test.first))
		want := mustLearn(t, p, test.whole)
		// The second time shows that Resume left the first result as it was.
		for range 2 {
			if got, err := sfpl.Resume(t.Context(), p, first, test.whole); err != nil || !sameResult(got, want) {
				t.Errorf("%s: error %v, result\n%v\nwant\n%v", name, err, got, want)
			}
		}
	}
}

func TestCancelledRunResumes(t *testing.T) {
	p, opts := problemOf(targets.Banana(0.1)), sfpl.Options{Seed: 3, MaxEvaluations: 40_000}
	ctx, interrupted, _ := cancelling(t, p, 30_000)
	part, err := sfpl.Learn(ctx, interrupted, opts)
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if got, err := sfpl.Resume(t.Context(), p, savedAndLoaded(t, part), opts); err != nil || !sameResult(got, mustLearn(t, p, opts)) {
		t.Errorf("error %v, result\n%v", err, got)
	}
	for want, other := range map[string]sfpl.Problem{"Bounds differs": boxed(p.Cost, 0, 1, 0, 1), "Cost differs": problemOf(targets.Banana(0.2))} {
		if _, err := sfpl.Resume(t.Context(), other, part, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func TestMerge(t *testing.T) {
	target := targets.Banana(0.5)
	var runs []*sfpl.Result
	for seed := range 4 {
		runs = append(runs, mustLearn(t, problemOf(target), sfpl.Options{Seed: uint64(seed), MaxEvaluations: 30_000 + 1000*seed}))
	}
	merged, err := sfpl.Merge(runs...)
	if err != nil {
		t.Fatal(err)
	}
	stated, worstAlone := merged.Diagnostics[0].CDFError, 0.0
	for _, r := range runs {
		worstAlone = max(worstAlone, r.Diagnostics[0].CDFError)
	}
	if e := targets.Error(target, merged.Marginals); merged.Chains != 16 || e > 3.5*stated || stated > 0.7*worstAlone ||
		math.Abs(merged.LogEvidence-math.Log(math.Pi)) > 4*merged.LogEvidenceError || merged.Evaluations < 120_000 {
		t.Errorf("CDF error %.4f, stated %.4f (%.4f alone), log evidence %g\n%v", e, stated, worstAlone, merged.LogEvidence, merged)
	}
	savedAndLoaded(t, merged)

	hotter := mustLearn(t, problemOf(target), sfpl.Options{Seed: 9, D: 2, Draws: 100})
	for want, other := range map[string]*sfpl.Result{"repeats seed": runs[1], "differs": hotter, "did not come from": {}} {
		if _, err := sfpl.Merge(merged, other); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

// The files in testdata/format1 were saved when that format was new. They hold
// runs on targets.Banana(0.1), and must open and resume in every release.
func TestFormat1StillOpens(t *testing.T) {
	target := targets.Banana(0.1)
	for _, name := range []string{"adaptive", "collocation"} {
		res, err := sfpl.Load(filepath.Join("testdata", "format1", name+".sfpl"))
		if err != nil {
			t.Fatal(err)
		}
		if want, err := os.ReadFile(filepath.Join("testdata", "format1", name+".txt")); err != nil || res.String() != string(want) {
			t.Errorf("%s: error %v, got\n%v\nwant\n%s", name, err, res, want)
		}
		longer, err := sfpl.Resume(t.Context(), problemOf(target), res, sfpl.Options{Draws: 10 * len(res.Draws)})
		if err != nil || longer.Draws[3][0] != res.Draws[3][0] || len(longer.Draws) != 10*len(res.Draws) {
			t.Fatalf("%s: resuming gave error %v", name, err)
		}
		// A map that lost a field on the way would mix far worse.
		if d := longer.Diagnostics[1]; name == "adaptive" && d.ESSBulk < float64(len(longer.Draws))/5 {
			t.Errorf("the resumed run mixes badly: %+v", d)
		}
	}
}

func TestLoadErrors(t *testing.T) {
	whole, err := mustLearn(t, problemOf(targets.Gaussian(2, 0)), sfpl.Options{Draws: 100}).MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	flipped := bytes.Clone(whole)
	flipped[len(whole)/2]++
	for _, test := range []struct {
		data []byte
		want string
	}{
		{nil, "not a saved result"}, {[]byte("year,count\n"), "not a saved result"}, {whole[:40], "cut off"},
		{whole[:len(whole)-1], "cut off"}, {flipped, "damaged"},
		{bytes.Replace(whole, []byte("format 2"), []byte("format 3"), 1), "upgrade darwinlab"},
	} {
		if err := new(sfpl.Result).UnmarshalBinary(test.data); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got error %v, want %q", err, test.want)
		}
	}
}

func TestResumeNeedsTheGradientThatTheRunHad(t *testing.T) {
	p := withGradient(targets.Gaussian(150, 0)) // too many parameters for anything but NUTS
	first := mustLearn(t, p, sfpl.Options{Draws: 100})
	p.Gradient = nil
	if _, err := sfpl.Resume(t.Context(), p, first, sfpl.Options{}); err == nil || !strings.Contains(err.Error(), "Problem.Gradient") {
		t.Errorf("got error %v, want one that names the gradient", err)
	}
}

func TestALargeResultGuardsTheDrawsThatItShares(t *testing.T) {
	slow(t)
	p, opts := inLanes(targets.Gaussian(150, 0)), sfpl.Options{Seed: 1, Draws: 7000}
	res := mustLearn(t, p, opts)
	opts.Draws += 8
	longer, err := sfpl.Resume(t.Context(), p, res, opts)
	if err != nil || !sameResult(savedAndLoaded(t, res), res) {
		t.Fatalf("resuming gave the error %v, or saving changed the result", err)
	}
	if res.Draws[3][5]++; longer.Draws[3][5] == res.Draws[3][5] {
		t.Error("a resumed run shares its draws with the first")
	}
	_, saving := res.MarshalBinary()
	_, resuming := sfpl.Resume(t.Context(), p, res, opts)
	_, merging := sfpl.Merge(res)
	for name, err := range map[string]error{"Save": saving, "Resume": resuming, "Merge": merging} {
		wantError(t, name, err, "changed in place", "copy")
	}
}
