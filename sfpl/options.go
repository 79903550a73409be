package sfpl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
)

// Method is the way in which Learn finds conditional distributions.
type Method int

const (
	// Adaptive learns the target's shape first, and then moves along the
	// lines and by the jumps that suit it, or by the No-U-Turn sampler if there
	// is a gradient and that is quicker. It is the default.
	Adaptive Method = iota
	// Grid moves along one axis at a time, and solves the stationary
	// Fokker–Planck equation exactly for V interpolated between Nodes points.
	Grid
	// Collocation is the method of Berrones' paper as printed: axis moves,
	// with each conditional CDF a sine series of Nodes terms.
	Collocation
)

// Limits on Options, far above any useful setting.
const (
	maxChains = 256
	maxNodes  = 2000
	maxDraws  = 10_000_000
	maxValues = 500_000_000 // draws times parameters
)

// Options tunes Learn and Minimize. The zero value of each field means a good
// default.
//
// Learn stops at MaxEvaluations, or sooner once it has met all of Draws,
// MinESS and Tolerance that are set. The last two also ask for convergence: an
// R-hat below 1.01, and bulk and tail effective sizes of at least 400.
type Options struct {
	// D is the diffusion constant in exp(−V/D). The default, 1, suits a cost
	// that is a negative log posterior. Minimize chooses its own.
	D float64

	// Seed selects the random numbers. One seed gives one result, whatever
	// the number of workers.
	Seed uint64

	// MaxEvaluations caps all evaluations of the cost, warm-up included.
	// The default grows with the number of parameters.
	MaxEvaluations int

	// Workers is the most goroutines that evaluate the cost at once. The
	// default is runtime.GOMAXPROCS.
	Workers int

	// Start is a point to search from, beside those that are chosen at
	// random. Give one where the cost is finite in only a sliver of the box.
	Start []float64

	// Progress, if set, is called now and then, never concurrently.
	Progress func(Progress)

	// The remaining fields apply to Learn alone. Minimize warns of any that is set.

	// Method is Adaptive by default.
	Method Method

	// Nodes is the paper's L: the points on an axis under Grid, and the
	// terms of the series under Collocation. The default is 100.
	Nodes int

	// Chains is the number of independent chains, 4 by default, or 8 where
	// the No-U-Turn sampler has a NewGradientBatch to fill. No more workers
	// than chains are used.
	Chains int

	// Draws is the least number of draws to make, over all chains. Under
	// Grid and Collocation each sweep over the axes makes one.
	Draws int

	// MinESS is the bulk effective sample size that every parameter must reach.
	MinESS float64

	// Tolerance is the CDFError that every marginal must reach.
	Tolerance float64
}

// Progress says how far a long computation has come.
type Progress struct {
	// Stage names the work in hand, such as "warm-up" or "sampling".
	Stage string
	// Fraction estimates the part of the whole work that is done, from 0 to 1.
	Fraction float64
	// Evaluations counts the evaluations of the cost so far.
	Evaluations int
}

// prepare checks o against p, and fills in every default but MaxEvaluations.
func (o Options) prepare(ctx context.Context, p Problem) (Options, error) {
	if ctx == nil {
		return o, errors.New("sfpl: the context is nil: give context.Background() if you have no other")
	}
	if err := p.validate(); err != nil {
		return o, err
	}
	for _, f := range []struct {
		name       string
		value, max float64
	}{
		{"D", o.D, 1e300},
		{"MaxEvaluations", float64(o.MaxEvaluations), 1e18},
		{"Workers", float64(o.Workers), 1e6},
		{"Method", float64(o.Method), float64(Collocation)},
		{"Nodes", float64(o.Nodes), maxNodes},
		{"Chains", float64(o.Chains), maxChains},
		{"Draws", float64(o.Draws), maxDraws},
		{"MinESS", o.MinESS, maxDraws},
		{"Tolerance", o.Tolerance, 1},
	} {
		if !(0 <= f.value && f.value <= f.max) {
			return o, fmt.Errorf("sfpl: Options.%s is %g: give a value from 0 (the default) to %g", f.name, f.value, f.max)
		}
	}
	if o.Nodes == 1 {
		return o, fmt.Errorf("sfpl: Options.Nodes is %d: give at least 2", o.Nodes)
	}
	if len(o.Start) != 0 && len(o.Start) != len(p.Bounds) {
		return o, fmt.Errorf("sfpl: Options.Start has %d values for %d bounds: give one each, or none", len(o.Start), len(p.Bounds))
	}
	for i, x := range o.Start {
		if b := p.Bounds[i]; !b.contains(x) {
			return o, fmt.Errorf("sfpl: Options.Start[%d] is %g: move it into its bounds, [%g, %g]", i, x, b.Min, b.Max)
		}
	}
	o.D = cmp.Or(o.D, 1)
	o.Workers = cmp.Or(o.Workers, runtime.GOMAXPROCS(0))
	o.Nodes = cmp.Or(o.Nodes, 100)
	o.Chains = cmp.Or(o.Chains, 4)
	if o.Progress == nil {
		o.Progress = func(Progress) {}
	}
	return o, nil
}
