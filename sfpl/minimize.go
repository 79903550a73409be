package sfpl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/internal/anneal"
)

// Minimum is the lowest point that Minimize found.
type Minimum struct {
	// Names labels the values in X.
	Names []string
	X     []float64
	Cost  float64

	// Reason says why the search stopped.
	Reason StopReason
	// Hits counts the independent starts that ended at this cost. If it is
	// only 1 or 2, a longer search may well find a lower point.
	Hits int
	// Evaluations counts the evaluations of the cost and of its gradient.
	Evaluations int
	// Warnings are in words, each with its remedy.
	Warnings []string
}

// StopReason is why Minimize stopped.
type StopReason int

const (
	// Settled means that many independent starts ended at the same lowest
	// cost, and that a long further search found nothing lower. That is
	// evidence of a global minimum, but no proof.
	Settled StopReason = iota + 1
	// OutOfEvaluations means that the search reached MaxEvaluations.
	OutOfEvaluations
	// Cancelled means that the context ended.
	Cancelled
)

// String returns the reason in words.
func (r StopReason) String() string {
	switch r {
	case Settled:
		return "settled"
	case OutOfEvaluations:
		return "out of evaluations"
	case Cancelled:
		return "cancelled"
	}
	return fmt.Sprintf("StopReason(%d)", int(r))
}

// String gives the cost, how the search ended, the point and any warnings.
func (m *Minimum) String() string {
	if m == nil {
		return "<nil>"
	}
	var b strings.Builder
	fmt.Fprintf(&b, "cost %.10g (%v; evaluations: %d; hits: %d)", m.Cost, m.Reason, m.Evaluations, m.Hits)
	for i, name := range m.Names {
		fmt.Fprintf(&b, "\n  %s = %.7g", name, m.X[i])
	}
	for _, w := range m.Warnings {
		fmt.Fprintf(&b, "\nWarning: %s.", w)
	}
	return b.String()
}

// Minimize searches the box for the global minimum of the cost. It draws
// points from exp(−V/D) at a falling D, polishes them by a bounded
// quasi-Newton descent, and restarts until it has settled or reached
// MaxEvaluations, which is 5,000·(n+1) by default for n free parameters, and
// 100,000 above 2,000 of them.
//
// It needs no gradient, and uses one if the problem has it. If ctx ends, it
// returns ctx's error with the best point so far, or with nil if there is none.
func Minimize(ctx context.Context, problem Problem, opts Options) (*Minimum, error) {
	ignored := opts.ignoredByMinimize()
	opts, err := opts.prepare(ctx, problem)
	if err != nil {
		return nil, err
	}
	e := newEvaluator(ctx, problem, opts)
	t := e.targets[0]
	e.budget = cmp.Or(opts.MaxEvaluations, minimizeBudget(len(t.free)))
	var start []float64
	if len(opts.Start) > 0 {
		start = t.reduce(opts.Start)
	}

	if err := t.guard(func() { t.checkAnywhere(opts.Start, e.budget/20) }); err != nil {
		return nil, err
	}
	search := anneal.New(e.objective(), e.budget-t.Evaluations, opts.Seed)
	reason := OutOfEvaluations
	err = t.guard(func() {
		if search.Run(start) {
			reason = Settled
		}
	})
	switch {
	case err != nil && (!errors.Is(err, ctx.Err()) || search.Best.X == nil):
		return nil, err
	case err != nil:
		reason = Cancelled
	case search.Best.X == nil:
		return nil, fmt.Errorf("sfpl: the cost was not finite at any of %d points (%d were NaN or -Inf): "+
			"set Options.Start to a point where it is, or narrow the bounds", t.Evaluations, t.NaNs)
	default:
		opts.Progress(Progress{Stage: searching, Fraction: 1, Evaluations: t.Evaluations})
	}
	m := &Minimum{
		Names: problem.names(), X: t.expand(search.Best.X), Cost: search.Best.Cost,
		Reason: reason, Hits: max(search.Hits, 1), Evaluations: t.Evaluations,
	}
	m.Warnings = append(t.warnings(), m.doubts(t, search.Loose)...)
	if ignored != nil {
		m.Warnings = append(m.Warnings, "Minimize ignores Options."+strings.Join(ignored, ", ")+", which only Learn uses: leave them out")
	}
	return m, err
}

// minimizeBudget returns the default budget for n free parameters.
func minimizeBudget(n int) int {
	const perParameter, descentsAlone = 5000, 100_000
	if n > anneal.MaxSwept {
		return descentsAlone
	}
	return perParameter * (n + 1)
}

// ignoredByMinimize names the fields that are set, and that only Learn uses.
func (o Options) ignoredByMinimize() (names []string) {
	for _, f := range []struct {
		name string
		set  bool
	}{
		{"D", o.D != 0}, {"Method", o.Method != Adaptive}, {"Nodes", o.Nodes != 0}, {"Chains", o.Chains != 0},
		{"Draws", o.Draws != 0}, {"MinESS", o.MinESS != 0}, {"Tolerance", o.Tolerance != 0},
	} {
		if f.set {
			names = append(names, f.name)
		}
	}
	return names
}

// checkAnywhere checks the problem's optional functions, if it has any, at the
// user's start or at the best of a few random points.
func (t *target) checkAnywhere(start []float64, budget int) {
	const tries = 8
	if !t.problem.hasOptionalFunctions() || budget <= 2*tries {
		return
	}
	found := t.startAt(start)
	if found == nil {
		found = t.scatter(rand.New(rand.NewPCG(1, 1)), tries, tries, true)
	}
	if found != nil {
		x := slices.MinFunc(found, byCost).x
		t.checkAgreement(x, roughWidths(x, t.bounds), budget-t.Evaluations)
	}
}

// doubts gives the reasons not to take m as the one answer.
func (m *Minimum) doubts(t *target, isLoose []bool) (warnings []string) {
	var loose, pinned []string
	for j, i := range t.free {
		if isLoose[j] {
			loose = append(loose, m.Names[i])
		} else if b := t.bounds[j]; m.X[i] == b.Min || m.X[i] == b.Max {
			pinned = append(pinned, m.Names[i])
		}
	}
	if len(loose) > 0 {
		warnings = append(warnings, "the minimum is not unique: the cost is as low at quite different values of "+
			strings.Join(loose, ", ")+"; fix a parameter or narrow the bounds to choose among them")
	}
	if len(pinned) > 0 {
		warnings = append(warnings, "the minimum lies on a bound of "+strings.Join(pinned, ", ")+
			": widen the bounds unless they are real limits")
	}
	if m.Reason == OutOfEvaluations && m.Hits == 1 {
		warnings = append(warnings, "only one start reached this cost, so there may be a lower one: raise Options.MaxEvaluations")
	}
	return warnings
}
