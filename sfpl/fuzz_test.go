package sfpl_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/darwinlab/darwinlab/internal/envelope"
	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

var resultFile = envelope.Kind{Title: "darwinlab sfpl result", Noun: "result", Format: 2}

// savedRun is what lies behind the checksum of a saved run, with the run's problem.
type savedRun struct {
	envelope.Content
	problem sfpl.Problem
}

// savedRuns returns small runs of each sampler, in each format.
func savedRuns(t testing.TB) (runs []savedRun) {
	add := func(p sfpl.Problem, data []byte) {
		content, err := resultFile.Open(data)
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, savedRun{content, p})
	}
	banana, many := problemOf(targets.Banana(0.1)), inLanes(beyondTheMap(targets.Gamma(2)))
	ridges, _ := modesAndRidges()
	add(banana, released(t, 1, "adaptive.sfpl"))
	add(banana, released(t, 1, "collocation.sfpl"))
	for _, run := range []struct {
		problem sfpl.Problem
		opts    sfpl.Options
	}{
		{banana, sfpl.Options{Chains: 1, MaxEvaluations: 2000}},
		{banana, sfpl.Options{Chains: 1, Draws: 8, Method: sfpl.Grid, Nodes: 8}},
		{many, sfpl.Options{Chains: 1, Draws: 1}},
		{inLanes(targets.Gaussian(2, 0)), sfpl.Options{Chains: 2, Draws: 1}},
		{inLanes(ridges), sfpl.Options{Chains: 2, Draws: 1}},
	} {
		data, err := mustLearn(t, run.problem, run.opts).MarshalBinary()
		if err != nil {
			t.Fatal(err)
		}
		add(run.problem, data)
	}
	return runs
}

// loadAndUse gives a body a valid checksum, and does all that a user can with
// it if it loads. Errors are expected; a panic or a hang is the fault.
func (r savedRun) loadAndUse(t *testing.T, body []byte) (loaded bool) {
	var res sfpl.Result
	if res.UnmarshalBinary(resultFile.Wrap(r.Format, body)) != nil {
		return false
	}
	if len(res.Table()) != len(res.Names)+1 || len(res.Trace(0)) != res.Chains {
		t.Error("a loaded result has a ragged table or trace")
	}
	_ = describe(&res)
	_, _ = sfpl.Merge(&res)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, _ = sfpl.Resume(ctx, r.problem, &res, sfpl.Options{Draws: len(res.Draws) + 8, Workers: 1})
	return true
}

func TestAlteredResultsAreRefusedOrUsable(t *testing.T) {
	slow(t)
	const trials = 60
	rng := rand.New(rand.NewPCG(1, 1))
	for k, run := range savedRuns(t) {
		loaded := 0
		for range trials {
			body := slices.Clone(run.Gob)
			body[rng.IntN(len(body))] = byte(rng.Uint32())
			if run.loadAndUse(t, body) {
				loaded++
			}
		}
		if loaded == 0 || loaded == trials {
			t.Errorf("run %d: %d of %d altered files loaded, want some but not all", k, loaded, trials)
		}
	}
}

func FuzzLoad(f *testing.F) {
	runs := savedRuns(f)
	for k, run := range runs {
		f.Add(uint8(k), run.Gob)
	}
	f.Fuzz(func(t *testing.T, k uint8, body []byte) { runs[int(k)%len(runs)].loadAndUse(t, body) })
}
