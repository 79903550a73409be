package sfpl_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strings"

	"github.com/darwinlab/darwinlab/internal/targets"
	"github.com/darwinlab/darwinlab/sfpl"
)

// releasedRun is a run whose result the first release saved in
// testdata/format1/<name>.sfpl, with what describe gave for it in <name>.txt.
// This file builds against that release too. Never write those files again.
type releasedRun struct {
	name    string
	problem sfpl.Problem
	opts    sfpl.Options
	// merged is the number of seeds that were merged, if more than one.
	merged int
	// cdf is the true CDF of the first parameter, if the method can learn it.
	cdf func(float64) float64
}

func releasedRuns() []releasedRun {
	banana, unit := problemOf(targets.Banana(0.1)), normalCDF(0, 1)
	sloped := boxed(func(x []float64) float64 { return (x[0]*x[0]+squared(x[1]-x[0]))/2 + x[2] }, -9, 9, -20, 20, 0, 30)
	sloped.Gradient = func(grad, x []float64) { grad[0], grad[1], grad[2] = 2*x[0]-x[1], x[1]-x[0], 1 }
	// The plain maps of a short warm-up leave most of the work to the gradient.
	many := problemOf(targets.Gaussian(12, 0))
	many.Gradient = func(grad, x []float64) { copy(grad, x) }
	fixed := boxed(only(-3, 3, math.NaN(), func(x []float64) float64 { return 2*x[0]*x[0] + x[1]*x[2] }), -9, 9, 2, 2, 0, 50)
	fixed.Names = []string{"free", "fixed", "rate"}
	return []releasedRun{
		{name: "lines", problem: banana, opts: sfpl.Options{Seed: 1, Tolerance: 0.02}, cdf: unit},
		{name: "gradient", problem: sloped, opts: sfpl.Options{Seed: 2, Draws: 400}, cdf: unit},
		{name: "gradient-many", problem: many, opts: sfpl.Options{Seed: 2, Draws: 200, MaxEvaluations: 9000}, cdf: unit},
		{name: "fixed", problem: fixed, opts: sfpl.Options{Seed: 3, D: 2, Chains: 2, Draws: 300}, cdf: normalCDF(0, math.Sqrt(0.5))},
		{name: "modes", problem: problemOf(targets.TwoModes(2)), opts: sfpl.Options{Seed: 4, MinESS: 400}, cdf: func(x float64) float64 { return targets.TwoModes(2).CDF(0, x) }},
		{name: "merged", problem: banana, opts: sfpl.Options{Seed: 5, Draws: 200}, merged: 2},
		{name: "grid", problem: sloped, opts: sfpl.Options{Seed: 6, Method: sfpl.Grid, Nodes: 40, Draws: 40}, cdf: unit},
		{name: "grid-merged", problem: sloped, opts: sfpl.Options{Seed: 7, Method: sfpl.Grid, Nodes: 20, Draws: 20}, merged: 2},
		{name: "collocation-gradient", problem: sloped, opts: sfpl.Options{Seed: 8, Method: sfpl.Collocation, Nodes: 30, Draws: 40}},
	}
}

// describe prints all that a result shows.
func describe(r *sfpl.Result) string {
	var b strings.Builder
	fmt.Fprint(&b, r)
	fmt.Fprintf(&b, "evidence %v ± %v; %d conditionals; %d repairs\n", r.LogEvidence, r.LogEvidenceError, r.Conditionals, r.Repairs)
	fmt.Fprintf(&b, "draws, costs and history hash to %x\n", sha256.Sum256(fmt.Append(nil, r.Draws, r.Costs, r.History)))
	for i, m := range r.Marginals {
		fmt.Fprintf(&b, "%s: %+v\n%s", r.Names[i], r.Diagnostics[i], describeMarginal(m))
	}
	return b.String()
}

func describeMarginal(m sfpl.Marginal) string {
	x := m.Quantile(0.3)
	return fmt.Sprintf("  %v on %v; mean %.8g, sd %.8g, mode %.8g\n  at %.8g: CDF %.8g, density %.8g; series %.6g\n",
		m, m.Bounds(), m.Mean(), m.StdDev(), m.Mode(), x, m.CDF(x), m.Prob(x), m.SineSeries(3).Coefficients)
}

// format2Runs are the runs that release 0.2.0 saved in testdata/format2: those
// above, and one for each way in which it ran NUTS.
func format2Runs() []releasedRun {
	ridges, _ := modesAndRidges()
	normal := targets.Gaussian(3, 0.5)
	return append(releasedRuns(),
		releasedRun{name: "nuts", problem: inLanes(normal), opts: sfpl.Options{Seed: 9, Draws: 200}, cdf: normalCDF(0, 1)},
		releasedRun{name: "nuts-jumps", problem: inLanes(ridges), opts: sfpl.Options{Seed: 10, Draws: 200}, cdf: func(x float64) float64 { return ridges.CDF(0, x) }},
	)
}
