package sfpl

import (
	"slices"

	"github.com/darwinlab/darwinlab/internal/mixture"
)

// A checksum shows that a file is as it was written, but not who wrote it. These
// checks let the rest of the package index a loaded value without fear.

func isRising(x []float64) bool {
	for k, v := range x {
		if !isFinite(v) || k > 0 && v <= x[k-1] {
			return false
		}
	}
	return len(x) >= 2
}

func (m Marginal) valid() bool {
	return m.knots == nil || len(m.knots) >= 2 && len(m.cdf) == len(m.knots) && len(m.density) == len(m.knots)
}

// valid reports whether r is a run with the given number of parameters, and at
// least length draws in each chain.
func (r *run) valid(parameters, length int) bool {
	const lastStage = 800 // beyond which a stage's length overflows
	_, bounds := freeParameters(r.Bounds)
	n := len(bounds)
	if len(r.Bounds) != parameters || n == 0 || validateBounds(r.Bounds) != nil || len(r.Chains) == 0 || len(r.Chains) > maxChains ||
		r.Method < Adaptive || r.Method > Collocation || r.Nodes < 2 || r.Nodes > maxNodes || !(r.D > 0) || r.Stage < 0 || r.Stage > lastStage ||
		r.WarmUp.Evaluations < 0 || r.Knots != nil && len(r.Knots) != n {
		return false
	}
	for _, knots := range r.Knots {
		if r.Method == Adaptive && !isRising(knots) || r.Method != Adaptive && len(knots) != tableCells(r.Method, r.Nodes)+1 {
			return false
		}
	}
	if slices.ContainsFunc(r.Chains, func(c *chain) bool { return !r.validChain(c, bounds, length) }) {
		return false
	}
	switch {
	case r.Method != Adaptive:
		return r.Knots != nil && r.NUTS == nil
	case r.NUTS != nil:
		return len(r.NUTS.Coordinates) == n && r.NUTS.Tally.Evaluations >= 0 && r.NUTS.Reviews >= 0 &&
			!r.Tuning.NeedsGradient && (!r.NUTS.Jumps || r.Tuning.valid(n, false))
	}
	return r.Tuning.valid(n, r.Knots != nil)
}

func (r *run) validChain(c *chain, bounds []Interval, length int) bool {
	if c == nil || c.Source == nil || len(c.X) != len(bounds) || len(c.Columns) != len(bounds) || len(c.Sums) != len(r.Knots) ||
		len(c.Costs) < length || c.Thin < 1 || c.Made < 0 || c.Thin > 2*c.Made+1 || c.Tally.Evaluations < 0 || !(c.Work >= 0) {
		return false
	}
	for i, b := range bounds {
		if !b.contains(c.X[i]) || len(c.Columns[i]) != len(c.Costs) || slices.ContainsFunc(c.Columns[i], func(x float64) bool { return !b.contains(x) }) {
			return false
		}
	}
	terms := 0
	if r.Method == Collocation {
		terms = r.Nodes
	}
	for i, sum := range c.Sums {
		if sum.Count < 0 || sum.Pairs < 0 || len(sum.Masses) != len(r.Knots[i])-1 || len(sum.Series) != terms {
			return false
		}
	}
	return true
}

func (u tuning) valid(n int, hasKnots bool) bool {
	if len(u.Shares) == 0 || len(u.Shares) > int(moveCount) || !(u.Shares[jumpMove] > 0) ||
		slices.ContainsFunc(u.Shares, func(s float64) bool { return !(0 <= s && s <= 1) }) {
		return false
	}
	if learnsLines := len(u.Shares) > int(lineMove) && u.Shares[lineMove] > 0; learnsLines && (!hasKnots || len(u.Quartiles) != n) {
		return false
	}
	return len(u.Map) > 0 && !slices.ContainsFunc(u.Map, func(s mixture.Student) bool { return !s.Valid(n) }) &&
		u.Overall.Valid(n) && u.Warp.Valid(n) && u.Spacing >= 1
}
