// Package ode solves ordinary differential equations inside a formula.
//
// The method is the Runge–Kutta pair of orders 5 and 4 of Dormand and Prince
// (J. Comput. Appl. Math. 6, 1980). A whole step is compiled to vector code, in
// whose lanes several points each take steps of their own size. The gradient is
// the discrete adjoint: the steps are taken again in reverse, so its cost does
// not grow with the number of parameters.
package ode

import (
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/internal/machine"
)

// System is dy/dt = Slopes, which are expressions in the variables T and Y.
type System struct {
	T         expr.Node
	Y, Slopes []expr.Node
}

// Settings control the error. Each step keeps its estimated error in every
// state below Absolute + Relative × the state's size.
type Settings struct {
	Relative, Absolute float64
	// MaxSteps bounds the steps beyond one for each time. A solution that needs
	// more is NaN, as is one that keeps for a while a pace that would need far more.
	MaxSteps int
}

// Solve returns the states at the times, which must rise from t0: first state 0
// at each time, then state 1, and so on.
func Solve(system System, y0 []expr.Node, t0 float64, times []float64, settings Settings) (expr.Results, error) {
	g := system.T.Graph()
	slopes, captured := g.Extract(system.Slopes, append([]expr.Node{system.T}, system.Y...))
	s := &solver{Settings: settings, t0: t0, times: slices.Clone(times), states: len(y0), constants: len(captured)}
	if err := s.compile(slopes); err != nil {
		return expr.Results{}, err
	}
	return g.Apply(s, expr.Pieces(slices.Concat(y0, captured)...)), nil
}

// solver is the operation whose arguments are the first state and the constants.
// A step's inputs are the time, the state, the constants, the step's size, and
// in reverse the adjoint of the next state.
type solver struct {
	Settings
	t0                float64
	times             []float64
	states, constants int

	step, adjoint *expr.Program
	stepWork      int64
}

func (s *solver) sizeInput() int { return 1 + s.states + s.constants }

// The Butcher tableau. Its last row is the solution of order 5, and errorWeights
// give that less the solution of order 4.
var (
	stageTimes   = [...]float64{0, 1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1}
	stageWeights = [...][]float64{
		{},
		{1. / 5},
		{3. / 40, 9. / 40},
		{44. / 45, -56. / 15, 32. / 9},
		{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
		{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
		{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
	}
	errorWeights = []float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}
)

// The next step is safety × error^(−1/5) times the last, within these factors
// (Hairer, Nørsett and Wanner, Solving Ordinary Differential Equations I, II.4).
const safety, leastFactor, mostFactor = 0.9, 0.2, 5

func (s *solver) compile(slopes []expr.Node) (err error) {
	g := slopes[0].Graph()
	t, h := g.Input(0), g.Input(s.sizeInput())
	var stages [][]expr.Node
	change := func(state int, weights []float64) expr.Node {
		total := g.Const(0)
		for k, w := range weights {
			total = total.Add(stages[k][state].Scale(w))
		}
		return total.Mul(h)
	}
	next := make([]expr.Node, s.states)
	for k, weights := range stageWeights {
		at := map[expr.Node]expr.Node{t: t.Add(h.Scale(stageTimes[k]))}
		for i := range next {
			next[i] = g.Input(1 + i).Add(change(i, weights))
			at[g.Input(1+i)] = next[i]
		}
		stages = append(stages, g.Substitute(slopes, at))
	}
	worst, weighted := g.Const(0), g.Const(0)
	for i, y := range next {
		allowed := y.Abs().Max(g.Input(1 + i).Abs()).Scale(s.Relative).Shift(s.Absolute)
		worst = worst.Max(change(i, errorWeights).Abs().Div(allowed))
		weighted = weighted.Add(y.Mul(g.Input(s.sizeInput() + 1 + i)))
	}
	factor := worst.Log().Scale(-0.2).Exp().Scale(safety).Max(g.Const(leastFactor)).Min(g.Const(mostFactor))
	factor = expr.Where(factor.Equal(factor), factor, g.Const(leastFactor))
	if s.step, err = expr.Compile(s.sizeInput()+1, append(next, worst, factor)...); err != nil {
		return err
	}
	s.stepWork = s.step.Work()
	s.adjoint, err = expr.Compile(s.sizeInput()+1+s.states, weighted)
	return err
}

func (s *solver) Results() int { return s.states * len(s.times) }

// Work is that of the most steps that are allowed.
func (s *solver) Work() int64 { return s.stepWork * int64(s.MaxSteps+len(s.times)) }

func (s *solver) NewWorker() machine.Worker {
	return &worker{solver: s, forward: s.step.NewMachine(), backward: s.adjoint.NewMachine()}
}
