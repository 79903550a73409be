package descent

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

const (
	// memory is the number of steps that L-BFGS remembers.
	memory = 8
	// Rescale makes scalingSweeps passes of scalingProbes gradients each, at
	// probeStep widths from the point. A pass changes a width by at most maxRescale.
	scalingSweeps, scalingProbes = 3, 4
	probeStep, maxRescale        = 1e-3, 1e3
	// RescaleEvaluations is the number of evaluations that Rescale makes.
	RescaleEvaluations = scalingSweeps*scalingProbes + 1
	// armijo is the share of the predicted gain that a step must achieve.
	armijo        = 1e-4
	maxBacktracks = 30
)

// Limited is a descent by L-BFGS (Liu and Nocedal 1989), projected on the box.
// Its time and memory grow in proportion to the number of parameters. It needs
// the objective's gradient.
type Limited struct {
	Result
	// Widths holds, for each parameter, about the distance over which the
	// curvature raises the cost by half a unit.
	Widths []float64

	obj  Objective
	unit float64
	grad []float64
}

// NewLimited returns a descent from start, whose cost is given. Unit is a
// change in cost that matters. Call Rescale first.
func NewLimited(obj Objective, start []float64, cost, unit float64) *Limited {
	l := &Limited{Result: Result{X: slices.Clone(start), Cost: cost}, obj: obj, unit: unit, grad: make([]float64, len(start))}
	for i, x := range start {
		l.Widths = append(l.Widths, min(1+math.Abs(x), obj.Upper[i]-obj.Lower[i]))
	}
	return l
}

func (l *Limited) gradient(grad, x []float64) {
	l.Evaluations++
	l.obj.Gradient(grad, x)
}

// Rescale measures the widths W by Ruiz's equilibration, which gives each row
// of W·Hessian·W a length of one unit. The gradient's change along a vector of
// random signs estimates all those lengths at once (Bradley and Murray 2011).
func (l *Limited) Rescale() {
	// The same signs at every point make the widths of two points comparable.
	rng := rand.New(rand.NewPCG(1, 1))
	n := len(l.X)
	probe, change, squares := make([]float64, n), make([]float64, n), make([]float64, n)
	l.gradient(l.grad, l.X)
	for range scalingSweeps {
		clear(squares)
		for range scalingProbes {
			for i, x := range l.X {
				step := probeStep * l.Widths[i] * float64(1-2*int(rng.Uint64()&1))
				if probe[i] = x + step; probe[i] < l.obj.Lower[i] || probe[i] > l.obj.Upper[i] {
					probe[i] = x - step
				}
			}
			l.gradient(change, probe)
			for i, g := range change {
				rise := (g - l.grad[i]) * l.Widths[i] / probeStep / l.unit
				squares[i] += rise * rise / scalingProbes
			}
		}
		for i, s := range squares {
			factor := 1.0 / maxRescale // where the probes met an impossible point
			if !math.IsNaN(s) {
				factor = min(max(1/math.Sqrt(math.Sqrt(s)), factor), maxRescale)
			}
			least := 1e3 * epsilon * math.Abs(l.X[i]) / probeStep
			l.Widths[i] = min(max(l.Widths[i]*factor, least, tiny), l.obj.Upper[i]-l.obj.Lower[i])
		}
	}
}

// secant is a step s and the change y in the gradient over it, both in widths.
type secant struct {
	s, y []float64
	sy   float64
}

// Descend takes some steps with a fresh memory. It ends early once a step
// gains no more than tolerance, or when it has made budget evaluations in all.
func (l *Limited) Descend(steps int, tolerance float64, budget int) {
	n := len(l.X)
	var history []secant
	direction, from := make([]float64, n), make([]float64, n)
	for range steps {
		l.direction(direction, history)
		copy(from, l.X)
		before := l.Cost
		if !l.backtrack(direction, from, budget-1) {
			return
		}
		var p secant
		if len(history) == memory {
			p, history = history[0], history[1:]
		}
		p.s, p.y = append(p.s[:0], l.X...), append(p.y[:0], l.grad...)
		l.gradient(l.grad, l.X)
		for i, w := range l.Widths {
			p.s[i], p.y[i] = (p.s[i]-from[i])/w, (l.grad[i]-p.y[i])*w/l.unit
			if p.s[i] == 0 {
				p.y[i] = 0 // a parameter that is held on a wall is no part of the model
			}
		}
		if p.sy = kernel.Dot(p.s, p.y); p.sy > 0 {
			history = append(history, p)
		}
		if before-l.Cost <= tolerance {
			return
		}
	}
}

// direction stores the quasi-Newton step in d, by the two-loop recursion.
func (l *Limited) direction(d []float64, history []secant) {
	holdAtWalls := func() {
		for i, x := range l.X {
			if x <= l.obj.Lower[i] && l.grad[i] > 0 || x >= l.obj.Upper[i] && l.grad[i] < 0 {
				d[i] = 0
			}
		}
	}
	floats.Scale(-1/l.unit, kernel.Mul(d, l.grad, l.Widths))
	holdAtWalls()
	var amounts [memory]float64
	for k, p := range slices.Backward(history) {
		amounts[k] = kernel.Dot(p.s, d) / p.sy
		floats.AddScaled(d, -amounts[k], p.y)
	}
	if len(history) > 0 {
		last := history[len(history)-1]
		floats.Scale(last.sy/kernel.Dot(last.y, last.y), d)
	}
	for k, p := range history {
		floats.AddScaled(d, amounts[k]-kernel.Dot(p.y, d)/p.sy, p.s)
	}
	holdAtWalls()
	kernel.Mul(d, d, l.Widths)
}

// backtrack shortens a step until it meets Armijo's condition, and reports success.
func (l *Limited) backtrack(direction, from []float64, budget int) bool {
	slope, cost, length := kernel.Dot(direction, l.grad), []float64{0}, 1.0
	for try := 0; try < maxBacktracks && l.Evaluations < budget && slope < 0 && !math.IsInf(slope, 0); try++ {
		var predicted float64
		for i, x := range from {
			l.X[i] = min(max(x+length*direction[i], l.obj.Lower[i]), l.obj.Upper[i])
			predicted += (l.X[i] - x) * l.grad[i]
		}
		l.Evaluations++
		if l.obj.Costs(cost, [][]float64{l.X}); cost[0] < l.Cost+armijo*min(predicted, 0) {
			l.Cost = cost[0]
			return true
		}
		vertex := -slope * length * length / (2 * (cost[0] - l.Cost - slope*length))
		if length /= 10; vertex > length {
			length = min(vertex, 5*length)
		}
	}
	copy(l.X, from)
	return false
}

// minimizeLimited is Minimize for many parameters.
func minimizeLimited(obj Objective, start []float64, cost float64, settings Settings) Result {
	l := NewLimited(obj, start, cost, max(math.Abs(cost)/float64(len(start)), settings.Tolerance, tiny))
	// The widths change fast at first, and a long memory pays later.
	for steps := 2 * memory; l.Evaluations+RescaleEvaluations < settings.MaxEvaluations; steps *= 2 {
		before, tolerance := l.Cost, settings.tolerance(l.Cost)
		l.Rescale()
		l.Descend(steps, tolerance/1e3, settings.MaxEvaluations)
		if settings.Stop != nil && settings.Stop(l.X, l.Cost) {
			break
		}
		if before-l.Cost <= settings.negligible(l.Cost) {
			l.Converged = l.Evaluations+1 < settings.MaxEvaluations
			break
		}
		steps = min(steps, len(start))
	}
	return l.Result
}
