package posterior

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/sfpl"
)

// Run is a run of the sampler on one model.
type Run struct {
	Filter *filter.Filter
	// Result holds the draws of the sampler's coordinates, and Rows the
	// parameters that they stand for.
	*sfpl.Result
	Rows [][]float64
	// Settings are those that the sampler was last given.
	Settings sfpl.Options

	problem sfpl.Problem
	decoder decoder
}

// Sample draws from the posterior until the goal is met. If ctx is cancelled it
// may return draws with the error.
func Sample(ctx context.Context, f *filter.Filter, goal sfpl.Options) (*Run, error) {
	r := &Run{Filter: f, Settings: goal, problem: Problem(f), decoder: newDecoder(f.Model, false)}
	free := len(r.problem.Bounds)
	if free == 0 { // a rival may keep none of the free parameters
		return r.keep(&sfpl.Result{Draws: [][]float64{nil}, Chains: 1, LogEvidence: -r.problem.Cost(nil)}, nil)
	}
	r.Settings.Start = start(ctx, f.Model, r.decoder, goal.Seed)
	// This is many times what a well-behaved posterior needs, yet ends a hopeless
	// run in reasonable time. With gradients, the need hardly grows past mostCounted.
	const mostCounted = 40
	r.Settings.MaxEvaluations = (300_000 + 100*int(goal.MinESS) + 10*goal.Draws) * min(free, mostCounted)
	return r.keep(sfpl.Learn(ctx, r.problem, r.Settings))
}

// SampleRoughly makes the draws that the goal asks for, and more only if the
// chains plainly disagree. That is enough for a forecast or the evidence.
func SampleRoughly(ctx context.Context, f *filter.Filter, goal sfpl.Options) (*Run, error) {
	r, err := Sample(ctx, f, goal)
	if err == nil && !r.Converged() {
		return r.Extend(ctx, 2)
	}
	return r, err
}

// Converged reports that the chains roughly agree.
func (r *Run) Converged() bool {
	const roughRHat = 1.05
	for _, d := range r.Diagnostics {
		if !(d.RHat < roughRHat) {
			return false
		}
	}
	return true
}

// Extend goes on sampling until the coordinates reach a multiple of their ESS.
func (r *Run) Extend(ctx context.Context, factor float64) (*Run, error) {
	reached := math.Inf(1)
	for _, d := range r.Diagnostics {
		reached = min(reached, d.ESSBulk)
	}
	more := *r
	more.Settings.MinESS = factor * max(r.Settings.MinESS, reached)
	return more.keep(sfpl.Resume(ctx, r.problem, r.Result, more.Settings))
}

func (r *Run) keep(res *sfpl.Result, err error) (*Run, error) {
	if res == nil {
		if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
			return nil, err
		}
		return nil, fmt.Errorf("darwinfit: the sampler failed, most likely because the fixed values or priors make the data impossible: %w", err)
	}
	r.Result, r.Rows = res, r.decoder.rows(res.Draws)
	return r, err
}

// Evidence returns the log of the density that the model gives to the data, in their units.
func (r *Run) Evidence() float64 { return r.Filter.InDataUnits(r.LogEvidence) }
