package sfpl

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/darwinlab/darwinlab/sfpl/internal/minimize"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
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
	// Cautions holds the same warnings, each with its code and its parameters.
	Cautions []Warning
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
//
// The first descent begins at any Start. MaxEvaluations is never exceeded, and a run on
// a very rugged cost often uses them all. A NaN counts as +Inf, with a warning if it
// lies beside the minimum or the search did not settle. Options that only Learn uses
// get a warning. The limits on parameters and bounds are Learn's.
func Minimize(ctx context.Context, problem Problem, opts Options) (*Minimum, error) {
	found, err := minimize.Run(ctx, target.Problem(problem), run.Options(opts))
	if found == nil {
		return nil, err
	}
	m := &Minimum{
		Names: found.Problem.Labels(), X: found.Expand(found.Best.X), Cost: found.Best.Cost,
		Reason: OutOfEvaluations, Hits: max(found.Hits, 1), Evaluations: found.Evaluations,
	}
	if err != nil {
		m.Reason = Cancelled
	} else if found.Settled {
		m.Reason = Settled
	}
	m.Cautions = m.cautions(found, ignoredByMinimize(opts))
	m.Warnings = sentences(m.Cautions)
	return m, err
}

// ignoredByMinimize names the fields that are set, and that only Learn uses.
func ignoredByMinimize(o Options) (names []string) {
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

// cautions gives the reasons not to take m as the one answer.
func (m *Minimum) cautions(t *minimize.Result, ignored []string) warnings {
	var endless, loose, pinned []string
	for j, i := range t.Free {
		if math.IsInf(t.Problem.Bounds[i].Width(), 1) && math.Abs(m.X[i]) > absurd {
			endless = append(endless, m.Names[i])
		} else if t.Loose[j] {
			loose = append(loose, m.Names[i])
		} else if b := t.Bounds[j]; m.X[i] == b.Min || m.X[i] == b.Max {
			pinned = append(pinned, m.Names[i])
		}
	}
	w := notANumber(t.Tally)
	w.about(WarnImproper, endless, "the cost is lowest as %s runs off towards infinity, so it may have no minimum: give a prior or bounds", target.List(endless))
	w.about(WarnNotUnique, loose, "the minimum is not unique: the cost is as low at quite different values of %s; "+
		"fix a parameter or narrow the bounds to choose among them", strings.Join(loose, ", "))
	w.about(WarnAtBound, pinned, "the minimum lies on a bound of %s: widen the bounds unless they are real limits", strings.Join(pinned, ", "))
	if m.Reason == OutOfEvaluations && m.Hits == 1 {
		w.add(WarnBudget, "only one start reached this cost, so there may be a lower one: raise Options.MaxEvaluations")
	}
	if ignored != nil {
		w.add(WarnIgnored, "Minimize ignores Options.%s, which only Learn uses: leave them out", strings.Join(ignored, ", "))
	}
	return w
}
