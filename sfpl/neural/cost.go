package neural

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// evaluator computes a posterior's cost and gradient for one goroutine.
type evaluator struct {
	*Posterior
	net *network

	misses        []float64 // summed squared residuals, by output
	squares       []float64 // summed squared weights, by group
	slopes, spare []float64
	leaving       []float64
}

func (p *Posterior) newEvaluator() *evaluator {
	widest := slices.Max(p.sizes[1:])
	return &evaluator{
		Posterior: p, net: newNetwork(p.sizes, p.inputs),
		misses: make([]float64, len(p.noise)), squares: make([]float64, len(p.groups)),
		slopes: make([]float64, widest*p.cases), spare: make([]float64, widest*p.cases), leaving: make([]float64, widest),
	}
}

func (e *evaluator) cost(w []float64) float64 { return e.loss(e.net.forward(w)) + e.prior(w) }

// loss is minus the log likelihood of the outputs. Under Regression it leaves
// the residuals in slopes, and their summed squares in misses.
func (e *evaluator) loss(outputs []float64) (loss float64) {
	work := e.slopes[:len(outputs)]
	if e.options.Task == Classification {
		// ln(1+eᶻ) − y·z, in a form that cannot overflow.
		for r, z := range outputs {
			work[r] = -math.Abs(z)
			loss += max(z, 0) - e.targets[r]*z
		}
		kernel.Exp(work, work)
		floats.AddConst(1, work)
		kernel.Log(work, work)
		return loss + sum(work)
	}
	floats.SubTo(work, outputs, e.targets[:len(outputs)])
	for j, noise := range e.noise {
		residuals := e.net.column(work, j)
		kernel.Dots(e.misses[j:j+1], residuals, residuals)
		loss += noise.cost(e.misses[j])
	}
	return loss
}

// sum adds in one order. floats.Sum's order depends on the slice's address.
func sum(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

// prior is minus the log prior. It leaves each group's sum in squares.
func (e *evaluator) prior(w []float64) (cost float64) {
	if e.options.Bound > 0 {
		return 0
	}
	e.sumSquares(w)
	for g, group := range e.groups {
		cost += group.cost(e.squares[g])
	}
	return cost
}

func (e *evaluator) sumSquares(w []float64) {
	clear(e.squares)
	for i, g := range e.groupOf {
		e.squares[g] += w[i] * w[i]
	}
}

// gradient stores the cost's gradient in grad, and returns the cost.
func (e *evaluator) gradient(grad, w []float64) float64 {
	outputs := e.net.forward(w)
	cost := e.loss(outputs) + e.prior(w)
	slopes := e.slopes[:len(outputs)]
	if e.options.Task == Classification {
		// The logistic function is (1 + tanh(z/2))/2.
		kernel.Tanh(slopes, floats.ScaleTo(slopes, 0.5, outputs))
		for r, h := range slopes {
			slopes[r] = (1+h)/2 - e.targets[r]
		}
	}
	for j, noise := range e.noise {
		floats.Scale(noise.precision(e.misses[j]), e.net.column(slopes, j))
	}
	e.net.backward(grad, e.slopes, e.spare, e.leaving)
	if e.options.Bound > 0 {
		return cost
	}
	precisions := e.squares
	for g, group := range e.groups {
		precisions[g] = group.precision(e.squares[g])
	}
	for i, g := range e.groupOf {
		grad[i] += precisions[g] * w[i]
	}
	return cost
}
