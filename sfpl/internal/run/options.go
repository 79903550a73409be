package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// Method is the way in which Learn finds conditional distributions.
type Method int

// The methods, which sfpl describes. Saved files hold these numbers.
const (
	Adaptive Method = iota
	Grid
	Collocation
)

// Limits on Options, far above any useful setting.
const (
	MaxChains = 256
	MaxNodes  = 2000
	MaxDraws  = 10_000_000
	MaxValues = 500_000_000 // draws times parameters
)

// Options is sfpl.Options, which describes its fields.
type Options struct {
	D              float64
	Seed           uint64
	MaxEvaluations int
	Workers        int
	Start          []float64
	Progress       func(Progress)
	Method         Method
	Nodes          int
	Chains         int
	Draws          int
	MinESS         float64
	Tolerance      float64
}

// Progress says how far a long computation has come.
type Progress struct {
	Stage       string
	Fraction    float64
	Evaluations int
}

// Prepare checks o against p, and fills in every default but MaxEvaluations.
func (o Options) Prepare(ctx context.Context, p target.Problem) (Options, error) {
	if ctx == nil {
		return o, errors.New("sfpl: the context is nil: give context.Background() if you have no other")
	}
	if err := p.Validate(); err != nil {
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
		{"Nodes", float64(o.Nodes), MaxNodes},
		{"Chains", float64(o.Chains), MaxChains},
		{"Draws", float64(o.Draws), MaxDraws},
		{"MinESS", o.MinESS, MaxDraws},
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
		if b := p.Bounds[i]; !box.Closed(b).Contains(x) {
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
