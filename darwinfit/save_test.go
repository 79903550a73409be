package darwinfit

import (
	"bytes"
	"encoding/gob"
	"errors"
	"flag"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
)

var writeSaved = flag.Bool("write-saved", false, "write the test file of the current saved format, if there is none")

func smallFit(t testing.TB) *Result {
	t.Helper()
	nan := math.NaN()
	r, err := Fit(t.Context(), Series{TimeName: "year", DensityName: "pairs",
		Time: []float64{2001, 2002, 2003, 2005, 2006, 2007}, Density: []float64{12, 5, 0, 3, 9, 14},
		Traits:     []Trait{{Name: "mass", Mean: []float64{18.2, 18.9, nan, 19.4, 18.8, 18.1}, SE: []float64{0.2, 0.3, nan, 0.4, 0.2, 0.2}}},
		Covariates: []Covariate{{"snow", []float64{3, 9, 14, nan, 5, 2}}}, Removals: []float64{1, 0, 0, 0, 2, 0},
	}, Options{Seed: 7, Draws: 100, MinESS: 1, Competition: RelativeCompetition,
		Fixed: map[string]float64{"sigma[mass]": 0.5}, Priors: map[string]Prior{"optimum[mass]": Normal(18, 1)}})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func reportOf(t *testing.T, r *Result, steps int) Report {
	t.Helper()
	f, err := r.Forecast(steps)
	if err != nil {
		t.Fatal(err)
	}
	c, err := r.Check()
	if err != nil {
		t.Fatal(err)
	}
	return Report{Result: r, Forecast: f, Checks: c}
}

func TestALoadedFitEqualsTheSavedOne(t *testing.T) {
	saved, path := smallFit(t), filepath.Join(t.TempDir(), "fit")
	if err := saved.Save(path); err != nil {
		t.Fatal(err)
	}
	loaded, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := reportOf(t, loaded, 3), reportOf(t, saved, 3); got.String() != want.String() ||
		!reflect.DeepEqual(loaded.Parameters, saved.Parameters) || !reflect.DeepEqual(loaded.Options, saved.Options) || loaded.LogEvidence != saved.LogEvidence {
		t.Errorf("loaded\n%v\nsaved\n%v", got, want)
	}
}

// The file is never rewritten: it stands for those that users have kept.
func TestFormat1StillLoads(t *testing.T) {
	const path = "testdata/format1.fit"
	r, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{"b0": 1.69752017036, "c0": 0.0534454697273, "w[mass]": 1.23902713402,
		"optimum[mass]": 18.580716185, "sigma[mass]": 0.5, "sd_observation[mass]": 0.2578982369} {
		if p, _ := r.Parameter(name); math.Abs(p.Median/want-1) > 1e-9 {
			t.Errorf("%s is %.12g, want %.12g", name, p.Median, want)
		}
	}
	if r.Options.Seed != 7 || r.Options.Priors["optimum[mass]"] != Normal(18, 1) || r.Series.Density[5] != 14 || reportOf(t, r, 3).Forecast.Fans[0].Time[0] != 2008 {
		t.Errorf("the settings or the data were lost: %+v %+v", r.Options, r.Series)
	}
}

// Nor is this one, with what was printed for it.
func TestFormat2StillLoads(t *testing.T) {
	const path = "testdata/format2.fit"
	if _, err := os.Stat(path); err != nil && *writeSaved {
		r := smallFit(t)
		if err := errors.Join(r.Save(path), os.WriteFile("testdata/format2.txt", []byte(reportOf(t, r, 3).String()), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	r, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	// A risk has since got an interval, at the end of its row.
	got := regexp.MustCompile(`(?m) +(its 90% interval|\d+% to \d+%)$`).ReplaceAllString(reportOf(t, r, 3).String(), "")
	if want, err := os.ReadFile("testdata/format2.txt"); err != nil || got != string(want) {
		t.Errorf("it prints\n%s\nwant\n%s (%v)", reportOf(t, r, 3), want, err)
	}
}

func TestABadFileGetsAClearError(t *testing.T) {
	good, err := os.ReadFile("testdata/format1.fit")
	if err != nil {
		t.Fatal(err)
	}
	flipped := bytes.Clone(good)
	flipped[len(good)/2] ^= 1
	for _, c := range []struct {
		data []byte
		says string
	}{
		{nil, "not a saved fit"},
		{[]byte("year,count\n2001,4\n"), "not a saved fit"},
		{good[:len(good)-1], "cut off"},
		{good[:26], "cut off"},
		{flipped, "damaged"},
		{bytes.Replace(good, []byte("format 1"), []byte("format 9"), 1), "upgrade"},
	} {
		if err := new(Result).UnmarshalBinary(c.data); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%d bytes: got %v, want an error with %q", len(c.data), err, c.says)
		}
	}
	if _, err := Load(t.TempDir()); err == nil {
		t.Error("a folder was loaded")
	}
}

// The input is sealed with its checksum, so that damage reaches the decoder.
func FuzzUnmarshalBinary(f *testing.F) {
	small, err := Load("testdata/format1.fit")
	if err != nil {
		f.Fatal(err)
	}
	// With few draws, most mutations fall on the structure.
	small.draws, small.prior, small.chains, small.Warnings, small.Cautions = small.draws[:4], small.prior[:2], 1, nil, nil
	saved := small.saved()
	old := struct {
		Series  Series
		Options Options
		Frame   struct {
			Centre, Scale, Change []float64
			Spread                float64
		}
		Names  []string
		Rows   []float64
		Chains int
	}{Series: saved.Series, Options: saved.Options, Names: saved.Names, Rows: saved.Rows, Chains: 1}
	old.Frame.Centre, old.Frame.Scale, old.Frame.Change, old.Frame.Spread = []float64{2, 18}, []float64{1, 0.5}, []float64{1, 1}, 1
	for i, value := range []any{old, saved} {
		var body bytes.Buffer
		if err := gob.NewEncoder(&body).Encode(value); err != nil || new(Result).UnmarshalBinary(savedKind().Wrap(i+1, body.Bytes())) != nil {
			f.Fatalf("the seed of format %d does not load: %v", i+1, err)
		}
		f.Add(i == 1, body.Bytes())
	}
	f.Fuzz(func(t *testing.T, newer bool, body []byte) {
		r := new(Result)
		if r.UnmarshalBinary(savedKind().Wrap(map[bool]int{false: 1, true: 2}[newer], body)) != nil {
			return
		}
		report := Report{Result: r}
		report.Forecast, _ = r.Forecast(1) // absurd draws may be refused, but must not panic
		report.Checks, _ = r.Check()
		report.Findings, _ = r.Findings()
		if _, err := report.MarshalJSON(); err != nil || report.String() == "" {
			t.Errorf("a fit that loaded cannot be reported: %v", err)
		}
	})
}

func FuzzSeries(f *testing.F) {
	f.Add(2001.0, 2002.0, 2004.0, 12.0, 0.0, 18.2, 0.3, 0.0)
	f.Add(0.0, 1e-300, 1e100, 1e-300, 1e300, -1e100, 1e100, 1e-320)
	f.Fuzz(func(t *testing.T, t1, t2, t3, count1, count2, trait, se, step float64) {
		s := Series{Step: step, Time: []float64{t1, t2, t3, 2005, 2006}, Density: []float64{count1, count2, 3, 9, 4},
			Traits: []Trait{{Name: "T", Mean: []float64{trait, 19, 18, math.NaN(), 17}, SE: []float64{se, 1, 1, 1, 1}}}}
		_, m, err := prepare(s, Options{})
		if err != nil {
			return
		}
		problem := posterior.Problem(filter.New(m))
		if cost := problem.Cost(make([]float64, len(problem.Bounds))); math.IsNaN(cost) {
			t.Errorf("an accepted series has cost %v and frame %+v", cost, m.Frame)
		}
	})
}
