package individuals

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func simulate(t *testing.T, w World) *Study {
	t.Helper()
	study, err := Simulate(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	return study
}

func TestRecordsAddUpToTheCensus(t *testing.T) {
	study := simulate(t, Songbirds())
	next := make([]float64, len(study.Years)+1)
	sired := 0.0
	for _, r := range study.Records {
		next[r.Year] += r.Survived + r.Recruits/2
		if r.Mother >= r.ID || r.Father >= r.ID {
			t.Fatalf("%+v is older than a parent", r)
		}
		if r.Year == 1 && r.Female {
			sired -= r.Recruits
		} else if r.Year == 1 {
			sired += r.Recruits
		}
	}
	for _, y := range study.Years[1:] {
		if float64(y.Count) != next[y.Year-1] {
			t.Errorf("year %d has %d adults, but the records leave %g", y.Year, y.Count, next[y.Year-1])
		}
	}
	if sired != 0 || !math.IsNaN(next[len(study.Years)]) {
		t.Errorf("fathers have %g more recruits than mothers, and the last year leaves %g", sired, next[len(study.Years)])
	}
}

func TestSamplingLeavesTheHistoryAlone(t *testing.T) {
	w := Songbirds()
	all := simulate(t, w)
	w.Sampled = 0.25
	some := simulate(t, w)
	share := float64(len(some.Records)) / float64(len(all.Records))
	if !slices.Equal(all.Years, some.Years) || math.Abs(share-0.25) > 0.02 {
		t.Errorf("sampling kept %.3f of the records, or changed the years", share)
	}
}

// One generation obeys the breeder's equation, and a population at its optimum stays at its size.
func TestResponseToSelection(t *testing.T) {
	for _, oneSex := range []bool{false, true} {
		w := World{Size: 100_000, R0: 2, Survival: 0.4, SD: 2, Heritability: 0.5, Width: 4, Lag: 3, Years: 2, OneSex: oneSex}
		years := simulate(t, w).Years
		recruits := 0.6 * math.Exp(-9.0/(2*20))
		want := recruits / (0.4 + recruits) * 2 * 3 / 20
		if oneSex {
			want /= 2
		}
		// The standard errors are about 0.004 for both.
		if got := years[1].BreedingValue - years[0].BreedingValue; math.Abs(got-want) > 0.015 {
			t.Errorf("one sex %v: the response is %.4f, want %.4f", oneSex, got, want)
		}
		if got := float64(years[1].Count) / float64(w.Size); math.Abs(got-0.4-recruits) > 0.015 {
			t.Errorf("one sex %v: growth is %.4f, want %.4f", oneSex, got, 0.4+recruits)
		}
	}
}

func TestRelativesResembleEachOther(t *testing.T) {
	w := World{Size: 40_000, R0: 2, Survival: 0.5, SD: 1, Heritability: 0.4, Permanent: 0.3, Width: 1e6, Years: 2, Sampled: 1}
	first := map[int]float64{}
	var mothers, young, before, after []float64
	for _, r := range simulate(t, w).Records {
		switch {
		case r.Year == 1:
			first[r.ID] = r.Trait
		case r.Mother > 0:
			mothers, young = append(mothers, first[r.Mother]), append(young, r.Trait)
		default:
			before, after = append(before, first[r.ID]), append(after, r.Trait)
		}
	}
	got := []float64{stat.Covariance(mothers, young, nil), stat.Covariance(before, after, nil), stat.Variance(young, nil)}
	for i, want := range []float64{0.2, 0.7, 1} {
		if math.Abs(got[i]-want) > 0.035 { // over three standard errors
			t.Errorf("covariance %d is %.3f, want %g", i, got[i], want)
		}
	}
}

func TestTheTruthHoldsWhenAWorldRunsOn(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs worlds for centuries")
	}
	for name, change := range map[string]func(*World){
		"songbirds":   func(*World) {},
		"annual":      func(w *World) { w.Survival, w.Width, w.Heritability = 0, 8, 0.5 },
		"one sex":     func(w *World) { w.OneSex, w.Width, w.Heritability = true, 10, 0.5 },
		"long-lived":  func(w *World) { w.Survival, w.Width, w.Heritability, w.R0 = 0.8, 8, 0.6, 3 },
		"wide swings": func(w *World) { w.Jitter, w.Width, w.Heritability = 6, 10, 0.5 },
	} {
		for _, ratio := range []float64{0.75, 1.25} {
			w := Songbirds()
			w.Size, w.Years, w.Sampled = 3000, 1000, 0
			change(&w)
			w.Warming *= ratio * w.Truth().CriticalRate / w.Truth().Rate
			lasted := len(simulate(t, w).Years)
			if outrun := w.Truth().Outrun; outrun != (ratio > 1) || outrun != (lasted < w.Years) {
				t.Errorf("%s at %g times the critical rate: outrun is %v, and it lasted %d years", name, ratio, outrun, lasted)
			}
		}
	}
}

func TestBadWorldsAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(*World){
		"survival is 2":      func(w *World) { w.Survival = 2 },
		"the width is NaN":   func(w *World) { w.Width = math.NaN() },
		"share is 1.2":       func(w *World) { w.Permanent = 0.9 },
		"the limit is 20000": func(w *World) { w.Size = MaxSize },
	} {
		w := Songbirds()
		spoil(&w)
		if _, err := Simulate(t.Context(), w); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Simulate(ctx, Songbirds()); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
}
