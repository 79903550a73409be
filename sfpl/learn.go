package sfpl

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/sampling"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
	"github.com/darwinlab/darwinlab/sfpl/internal/warmup"
)

// Learn returns the marginal distributions of the density ∝ exp(−V/D) on the
// problem's box, with draws from it and diagnostics. Read the result's
// Warnings before its numbers.
//
// The default budget is 10,000 evaluations for each free parameter, and at
// least 100,000, or 1,000 sweeps under Grid and Collocation. With a goal (Draws,
// MinESS or Tolerance) it is 100 times that. Warm-up takes what it needs, up to
// about 40% of the budget. Given a gradient, Learn uses the No-U-Turn sampler
// wherever it measures that to be quicker. With no goal and no budget, such a
// run ends at an effective sample size of 1,000 or after 2,000,000 evaluations,
// and any other with 50 or more parameters once every CDFError is below 0.01.
//
// If ctx is cancelled, Learn returns promptly with ctx's error and what it
// has learned so far, which is nil if it had made no draws.
func Learn(ctx context.Context, problem Problem, opts Options) (*Result, error) {
	j, err := run.NewJob(ctx, target.Problem(problem), run.Options(opts))
	if err != nil {
		return nil, err
	}
	j.Run = &run.Run{Method: j.Options.Method, D: j.Options.D, Seed: j.Options.Seed, Nodes: j.Options.Nodes, Bounds: slices.Clone(problem.Bounds)}
	if err := warmup.Start(j); err != nil {
		return nil, err
	}
	return conclude(j)
}

// Resume continues the run that gave from, which it leaves unchanged. The
// problem must be the same. The budget and the goals in opts count from the
// start of the run. D, Seed, Start, Method, Nodes and Chains stay as they were.
//
// The result equals that of one unbroken run with these options, as long as
// the first budget did not cut warm-up short, and the two either both or
// neither aim at Draws or MinESS alone, since warm-up plans for that. If a run
// gives up its mirrored pairs, the count of those that it drops may differ.
func Resume(ctx context.Context, problem Problem, from *Result, opts Options) (*Result, error) {
	if from == nil || len(from.runs) != 1 {
		return nil, errors.New("sfpl: Resume needs the result of one run: resume the runs one by one, and merge them afterwards")
	}
	if err := from.checkDraws(); err != nil {
		return nil, err
	}
	r := *from.runs[0]
	opts.D, opts.Method, opts.Nodes, opts.Chains = r.D, r.Method, r.Nodes, len(r.Chains)
	j, err := run.NewJob(ctx, target.Problem(problem), run.Options(opts))
	if err != nil {
		return nil, err
	}
	j.Run, r.Chains = &r, slices.Clone(r.Chains)
	for k, c := range r.Chains {
		r.Chains[k] = c.Detached()
	}
	if err := warmup.Resume(j); err != nil {
		return nil, err
	}
	res, err := conclude(j)
	if err == nil && res.Evaluations == from.Evaluations {
		res.setCautions(append(res.Cautions, Warning{Code: WarnIgnored,
			Text: "there was nothing to resume: the budget and the goals count from the start of the run, so give larger ones"}))
	}
	return res, err
}

// conclude samples a job that has warmed up, and summarises it.
func conclude(j *run.Job) (*Result, error) {
	end, err := sampling.ToGoal(j)
	if end == nil {
		return nil, err
	}
	res := summarise(j.Problem.Labels(), []*run.Run{j.Run}, end.Length, end.Digests, j.Options.Workers, true)
	var w warnings
	if err != nil {
		w.add(WarnCancelled, "the run was cancelled, and these results rest on the draws so far: Resume can go on from here")
	} else if end.Unmet {
		w.add(WarnBudget, "the budget of %d evaluations ran out before the goal was met: raise Options.MaxEvaluations, and Resume", j.Options.MaxEvaluations)
	}
	res.setCautions(append(w, res.Cautions...))
	j.Report("done", 1, res.Evaluations)
	return res, err
}

// Merge pools independent runs on one problem, such as those of a job array,
// which must differ in their seeds. R-hat then compares all their chains.
// Longer chains are thinned to the length of the shortest.
func Merge(results ...*Result) (*Result, error) {
	var runs []*run.Run
	for k, res := range results {
		if res == nil || len(res.runs) == 0 {
			return nil, fmt.Errorf("sfpl: result %d to merge did not come from Learn, Resume, Merge or Load", k)
		}
		if err := res.checkDraws(); err != nil {
			return nil, err
		}
		for _, r := range res.runs {
			if !r.SameSettings(results[0].runs[0]) || !slices.Equal(res.Names, results[0].Names) {
				return nil, fmt.Errorf("sfpl: result %d differs from result 0 in its Bounds, Names, D, Method or Nodes: merge only runs on one problem", k)
			}
			if slices.ContainsFunc(runs, func(other *run.Run) bool { return !target.SameFingerprint(other.Fingerprint, r.Fingerprint) }) {
				return nil, fmt.Errorf("sfpl: result %d differs from an earlier one in its Cost, at points that every run stores: merge only runs on one problem", k)
			}
			if slices.ContainsFunc(runs, func(other *run.Run) bool { return other.Seed == r.Seed }) {
				return nil, fmt.Errorf("sfpl: result %d repeats seed %d, and so repeats draws: give each run its own seed", k, r.Seed)
			}
			runs = append(runs, r)
		}
	}
	if runs == nil {
		return nil, errors.New("sfpl: no results to merge")
	}
	length := run.Shortest(runs[0].Chains)
	for _, r := range runs {
		length = min(length, run.Shortest(r.Chains))
	}
	return summarise(slices.Clone(results[0].Names), runs, length, nil, runtime.GOMAXPROCS(0), false), nil
}
