package storage

import (
	"slices"

	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// A checksum shows that a file is as it was written, but not who wrote it. These
// checks let the rest of the package index a loaded value without fear.

func isRising(x []float64) bool {
	for k, v := range x {
		if !numeric.IsFinite(v) || k > 0 && v <= x[k-1] {
			return false
		}
	}
	return len(x) >= 2
}

// Valid reports whether r is a run with the given number of parameters, and at
// least length draws in each chain.
func Valid(r *run.Run, parameters, length int) bool {
	const lastStage = 800 // beyond which a stage's length overflows
	_, bounds := box.FreeParameters(r.Bounds)
	n := len(bounds)
	if len(r.Bounds) != parameters || n == 0 || target.ValidateBounds(r.Bounds) != nil || len(r.Chains) == 0 || len(r.Chains) > run.MaxChains ||
		r.Method < run.Adaptive || r.Method > run.Collocation || r.Nodes < 2 || r.Nodes > run.MaxNodes || !(r.D > 0) || r.Stage < 0 || r.Stage > lastStage ||
		r.WarmUp.Evaluations < 0 || r.Knots != nil && len(r.Knots) != n {
		return false
	}
	for _, knots := range r.Knots {
		if r.Method == run.Adaptive && !isRising(knots) || r.Method != run.Adaptive && len(knots) != run.TableCells(r.Method, r.Nodes)+1 {
			return false
		}
	}
	if slices.ContainsFunc(r.Chains, func(c *run.Chain) bool { return !validChain(r, c, bounds, length) }) {
		return false
	}
	switch {
	case r.Mirror != nil && !validMirror(r, bounds):
		return false
	case r.Method != run.Adaptive:
		return r.Knots != nil && r.NUTS == nil
	case r.NUTS != nil:
		return len(r.NUTS.Coordinates) == n && r.NUTS.Tally.Evaluations >= 0 && r.NUTS.Reviews >= 0 &&
			!r.Tuning.NeedsGradient && (!r.NUTS.Jumps && !r.NUTS.MayJump || validTuning(r.Tuning, n, false))
	}
	return validTuning(r.Tuning, n, r.Knots != nil)
}

func validChain(r *run.Run, c *run.Chain, bounds []box.Interval, length int) bool {
	if c == nil || c.Source == nil || len(c.X) != len(bounds) || len(c.Columns) != len(bounds) || len(c.Sums) != len(r.Knots) ||
		len(c.Costs) < length || c.Thin < 1 || c.Made < 0 || c.Thin > 2*c.Made+1 || c.Tally.Evaluations < 0 || !(c.Work >= 0) || !(0 <= c.Phase && c.Phase < 1) {
		return false
	}
	for i, b := range bounds {
		if !b.Contains(c.X[i]) || len(c.Columns[i]) != len(c.Costs) || slices.ContainsFunc(c.Columns[i], func(x float64) bool { return !b.Contains(x) }) {
			return false
		}
	}
	terms := 0
	if r.Method == run.Collocation {
		terms = r.Nodes
	}
	for i, sum := range c.Sums {
		if sum.Count < 0 || sum.Pairs < 0 || len(sum.Masses) != len(r.Knots[i])-1 || len(sum.Series) != terms {
			return false
		}
	}
	return true
}

func validMirror(r *run.Run, bounds []box.Interval) bool {
	first := r.Chains[0]
	unlike := func(c *run.Chain) bool {
		return c.Made != first.Made || c.Thin != first.Thin || len(c.Costs) != len(first.Costs)
	}
	return r.NUTS != nil && len(r.Mirror.Pairs) == len(r.Chains) && !slices.ContainsFunc(r.Chains, unlike) &&
		!slices.ContainsFunc(r.Mirror.Pairs, func(p run.Pair) bool { return !validPair(p, bounds) })
}

// validPair allows a side that has no weight to lie outside the box, since no draw comes from it.
func validPair(p run.Pair, bounds []box.Interval) bool {
	for side, x := range p.Points {
		if weight := p.Weights[side]; len(x) != len(bounds) || !(weight >= 0) ||
			weight > 0 && !slices.EqualFunc(bounds, x, box.Interval.Contains) {
			return false
		}
	}
	total := p.Weights[0] + p.Weights[1]
	return total > 0 && numeric.IsFinite(total)
}

func validTuning(u run.Tuning, n int, hasKnots bool) bool {
	if len(u.Shares) == 0 || len(u.Shares) > int(run.MoveCount) || !(u.Shares[run.JumpMove] > 0) ||
		slices.ContainsFunc(u.Shares, func(s float64) bool { return !(0 <= s && s <= 1) }) {
		return false
	}
	if learnsLines := len(u.Shares) > int(run.LineMove) && u.Shares[run.LineMove] > 0; learnsLines && (!hasKnots || len(u.Quartiles) != n) {
		return false
	}
	return len(u.Map) > 0 && !slices.ContainsFunc(u.Map, func(s mixture.Student) bool { return !s.Valid(n) }) &&
		u.Overall.Valid(n) && u.Warp.Valid(n) && u.Spacing >= 1
}
