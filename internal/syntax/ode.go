package syntax

import (
	"go/ast"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/ode"
)

// maxStates bounds the states of a differential equation.
const maxStates = 200

// The tolerances are tighter than Stan's 1e-6, since an absolute error of that
// size swamps a state that starts as one in a million.
var odeDefaults = ode.Settings{Relative: 1e-7, Absolute: 1e-12, MaxSteps: 10_000}

// solveODE is ode_rk45(f, y0, t0, times, …), where f takes the time, the state and
// any further arguments. ode_rk45_tol has the settings after the times.
func (in *interpreter) solveODE(name string, e *ast.CallExpr) Value {
	if in.rolled != nil {
		mustUnroll(e, "it solves a differential equation")
	}
	if in.inODE {
		fail(e, "one differential equation cannot hold another: join their states")
	}
	args := in.arguments(e, name, 4, len(e.Args))
	settings, extra := odeDefaults, args[4:]
	if name == "ode_rk45_tol" {
		settings.Relative, settings.Absolute = in.constant(e.Args[4], args[4]), in.constant(e.Args[5], args[5])
		settings.MaxSteps, extra = in.whole(e.Args[6], args[6]), args[7:]
		if !(settings.Relative > 0 && settings.Absolute > 0 && settings.MaxSteps > 0) {
			fail(e.Args[4], "the relative tolerance, the absolute tolerance and the most steps must be above 0")
		}
	}
	f, ok := args[0].(*function)
	if !ok || len(f.parameters) != 2+len(extra) {
		fail(e.Args[0], "this must be a function of %d arguments, such as func(t float64, y []float64) []float64", 2+len(extra))
	}
	y0 := asVector(e.Args[1], args[1])
	t0, times := in.odeTimes(e, args[2], args[3])
	if y0.n < 1 || y0.n > maxStates {
		fail(e.Args[1], "there are %d states, and there must be from 1 to %d", y0.n, maxStates)
	}
	if (y0.n+2)*(settings.MaxSteps+len(times)) > expr.MaxHistory {
		fail(e, "the states times the steps come to more than %d, which the gradient would have to keep: use fewer of either", expr.MaxHistory)
	}
	in.spendOnMatrix(e, len(times), y0.n)
	results, err := ode.Solve(in.trace(e.Args[0], f, y0.n, extra), in.items(e, y0), t0, times, settings)
	if err != nil {
		fail(e, "%v", err)
	}
	return byColumns(len(times), y0.n, func(j int) *vector { return fromResults(in.g, results, j*len(times), 1, len(times)) })
}

func (in *interpreter) odeTimes(e *ast.CallExpr, start, list Value) (t0 float64, times []float64) {
	t0, at := in.constant(e.Args[2], start), e.Args[3]
	v := asVector(at, list)
	if v.n == 0 || !isData(v) {
		fail(at, "there must be at least one time, and all must be known from the data")
	}
	times, _ = v.rows().Values(v.whole())
	last := t0
	for i, t := range times {
		if !(last <= t) || math.IsInf(t-last, 0) {
			fail(at, "time %d is %g, which follows %g: the times must be finite, and rise from the first", i, t, last)
		}
		last = t
	}
	return t0, times
}

// trace runs f once, on variables.
func (in *interpreter) trace(at ast.Node, f *function, states int, extra []Value) ode.System {
	system := ode.System{T: in.g.Variable()}
	for range states {
		system.Y = append(system.Y, in.g.Variable())
	}
	in.inODE = true
	defer func() { in.inODE = false }()
	var suspects int
	if in.model != nil {
		suspects = len(in.model.suspects)
	}
	result := in.run(f, append([]Value{system.T, listed(in.g, slices.Clone(system.Y))}, extra...))
	slopes, ok := result.(*vector)
	if !ok || slopes.n != states {
		fail(at, "this function returns %s, and must return a vector of %d: a slope for each state", describe(result), states)
	}
	if in.model != nil && len(in.model.suspects) > suspects {
		s := in.model.suspects[suspects]
		fail(s.at, "%s", s.explain(-1))
	}
	system.Slopes = in.items(at, slopes)
	return system
}
