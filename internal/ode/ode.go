// Package ode solves ordinary differential equations inside a formula.
//
// The method is the Runge–Kutta pair of orders 5 and 4 of Dormand and Prince
// (J. Comput. Appl. Math. 6, 1980). A whole step is compiled to vector code, in
// whose lanes several points each take steps of their own size. The gradient is
// the discrete adjoint: the steps are taken again in reverse, so its cost does
// not grow with the number of parameters.
package ode

import (
	"math"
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

type worker struct {
	*solver
	forward, backward *expr.Machine
	paths             []*path

	// Of the paths that take a step together.
	moving          []*path
	inputs, outputs [][]float64
	costs           []float64
}

// path is the solution for one point.
type path struct {
	input, output []float64 // of a step
	results       []float64

	size     float64 // of the next step, unless one of the times comes sooner
	attempts int
	reached  []int     // the number of steps at each time that has been reached
	tape     []float64 // the time, state and size of each step
	steps    int
	failed   bool

	// The time when progress was last checked, and the gain since the check before.
	checked, gained float64
}

func (w *worker) Forward(results, arguments [][]float64) {
	for len(w.paths) < len(results) {
		inputs := w.sizeInput() + 1 + w.states
		w.paths = append(w.paths, &path{input: make([]float64, inputs), output: make([]float64, inputs)})
	}
	paths := w.paths[:len(results)]
	for k, p := range paths {
		// Steps that fail shrink a first size that is too large.
		const firstShare = 0.01
		*p = path{input: p.input, output: p.output, results: results[k], reached: p.reached[:0], tape: p.tape[:0]}
		p.input[0], p.size = w.t0, firstShare*(w.times[len(w.times)-1]-w.t0)/float64(len(w.times))
		p.checked = w.t0
		copy(p.input[1:], arguments[k])
	}
	for w.gather(paths, w.aim) {
		w.forward.Eval(w.outputs, w.inputs)
		for _, p := range w.moving {
			w.judge(p)
		}
	}
}

// gather lists the paths that prepare finds a step for, and reports whether
// there is one.
func (w *worker) gather(paths []*path, prepare func(k int, p *path) bool) bool {
	w.moving, w.inputs, w.outputs = w.moving[:0], w.inputs[:0], w.outputs[:0]
	for k, p := range paths {
		if !p.failed && prepare(k, p) {
			w.moving, w.inputs, w.outputs = append(w.moving, p), append(w.inputs, p.input), append(w.outputs, p.output)
		}
	}
	return len(w.moving) > 0
}

// aim reports the state at the times that p has reached, and sets its next step.
func (w *worker) aim(_ int, p *path) bool {
	t := p.input[0]
	for len(p.reached) < len(w.times) && w.times[len(p.reached)] <= t {
		for i, y := range p.input[1 : 1+w.states] {
			p.results[i*len(w.times)+len(p.reached)] = y
		}
		p.reached = append(p.reached, p.steps)
	}
	if len(p.reached) == len(w.times) {
		return false
	}
	if p.attempts >= w.MaxSteps+len(w.times) || t+p.size == t || w.isHopeless(p) {
		p.failed = true
		fill(p.results, math.NaN())
		return false
	}
	p.input[w.sizeInput()] = min(p.size, w.times[len(p.reached)]-t)
	return true
}

// isHopeless reports that p's steps are not growing, and that at their pace it
// would need several times the steps that it may take. Searches far from the
// posterior meet many stiff points, and would spend most of their time on them.
func (w *worker) isHopeless(p *path) bool {
	const window, growth, excess = 50, 1.5, 4
	if p.attempts == 0 || p.attempts%window != 0 {
		return false
	}
	t, last := p.input[0], p.gained
	p.checked, p.gained = t, t-p.checked
	reach := excess * p.gained * float64(w.MaxSteps+len(w.times)) / window
	return p.attempts > window && p.gained <= growth*last && t+reach < w.times[len(w.times)-1]
}

// judge takes or refuses the step that was tried.
func (w *worker) judge(p *path) {
	size, worst, factor := p.input[w.sizeInput()], p.output[w.states], p.output[w.states+1]
	p.attempts++
	if !(worst <= 1) {
		p.size = size * factor
		return
	}
	p.tape = append(append(p.tape, p.input[:1+w.states]...), size)
	p.steps++
	copy(p.input[1:], p.output[:w.states])
	if size < p.size {
		// The step was cut short, which says nothing against the size that was planned.
		p.input[0], p.size = w.times[len(p.reached)], max(p.size, size*factor)
		return
	}
	p.input[0], p.size = p.input[0]+size, size*factor
}

func (w *worker) Reverse(slopes, weights, _, _ [][]float64) {
	paths, n := w.paths[:len(slopes)], w.states
	for k, p := range paths {
		clear(slopes[k])
		if p.failed {
			fill(slopes[k], math.NaN())
		}
		p.results = slopes[k]
	}
	rewind := func(k int, p *path) bool {
		adjoint := p.results[:n]
		for last := len(p.reached) - 1; last >= 0 && p.reached[last] == p.steps; last-- {
			for i := range adjoint {
				adjoint[i] += weights[k][i*len(w.times)+last]
			}
			p.reached = p.reached[:last]
		}
		if p.steps == 0 {
			return false
		}
		p.steps--
		step := p.tape[p.steps*(n+2):]
		copy(p.input, step[:1+n])
		p.input[w.sizeInput()] = step[1+n]
		copy(p.input[w.sizeInput()+1:], adjoint)
		return true
	}
	w.costs = slices.Grow(w.costs[:0], len(paths))
	for w.gather(paths, rewind) {
		w.backward.Gradients(w.costs[:len(w.moving)], w.outputs, w.inputs)
		for _, p := range w.moving {
			copy(p.results, p.output[1:1+n])
			for j := n; j < len(p.results); j++ {
				p.results[j] += p.output[1+j]
			}
		}
	}
}

func fill(s []float64, v float64) {
	for k := range s {
		s[k] = v
	}
}
