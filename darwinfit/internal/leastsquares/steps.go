package leastsquares

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The first two elements of a point of a stepsProblem.
const (
	atGrowth = iota
	atLoad
)

// stepsProblem is the least-squares problem of one-step predictions from
// measured states.
//
// Its coordinates stay regular where d = 1/w² or c0 passes through zero, as noisy
// estimates do. So load is z at a pivot among the data, and growth is log fitness
// without crowding at the traits' centre + shift. A free optimum is held as the
// slope of log fitness there, or as the shift where a fixed b0 or w ties it to the
// height of the fitness peak.
type stepsProblem struct {
	from, to [][]float64 // by transition and component; to may have NaNs
	traits   int
	relief   float64 // 1 if the traits change z, else 0

	centre, spread []float64 // of each trait
	pivot          []float64 // of each component

	// The indices at which each kind of element starts, and their count.
	d, slope, shift, kappa, sigma, size int

	// For each equation: its transitions, the noise of its residuals, the part
	// of that which rounding accounts for, and the noise if fixed, or else NaN.
	counts, noise, rounding, knownNoise []float64
	// equations counts those in use: 1 fits the density alone.
	equations int
	// usedUp is each equation's share of the free parameters.
	usedUp float64

	// changes predicts each component's change, and linearised adds its gradient
	// after each. forces gives z, and the selection gradient without crowding.
	changes, linearised, forces *batch
}

func newStepsProblem(m *model.Model) *stepsProblem {
	n := len(m.Variables) - 1
	p := &stepsProblem{
		traits: n, equations: n + 1,
		d: 2, slope: 2 + n, shift: 2 + 2*n, kappa: 2 + 3*n, sigma: 2 + 4*n, size: 2 + 4*n + n*(n+1)/2,
		counts: make([]float64, n+1), noise: make([]float64, n+1), rounding: make([]float64, n+1),
		knownNoise: slices.Repeat([]float64{math.NaN()}, n+1),
	}
	if !m.Relative() {
		p.relief = 1
	}
	for _, population := range m.Populations {
		for k, to := range population.Values[1:] {
			if from := population.Values[k]; draws.AllFinite(from...) {
				p.from, p.to = append(p.from, from), append(p.to, to)
			}
		}
	}
	for c := range n + 1 {
		for k, to := range p.to {
			if !math.IsNaN(to[c]) {
				p.counts[c]++
				p.rounding[c] = math.Hypot(p.rounding[c], math.Hypot(to[c], p.from[k][c]))
			}
		}
		p.rounding[c] *= roundingNoise / math.Sqrt(p.counts[c])
		if c == 0 {
			p.rounding[c] += roundingNoise // ln x is no finer than x
		}
		if sd, ok := m.HeldAt(m.Shared(model.Process, c)); ok {
			p.knownNoise[c] = sd
		}
	}
	return p
}

// locate sets the centres and the pivot. The pivot lies among the densest
// states, since those say most about z.
func (p *stepsProblem) locate() {
	column := func(c int) []float64 {
		values := make([]float64, len(p.from))
		for k, from := range p.from {
			values[k] = from[c]
		}
		return values
	}
	weights := column(0)
	densest := slices.Max(weights)
	for k, y := range weights {
		weights[k] = math.Exp(y - densest)
	}
	p.pivot = []float64{stat.Mean(column(0), weights)}
	for i := range p.traits {
		mean, sd := stat.MeanStdDev(column(i+1), nil)
		p.centre, p.spread = append(p.centre, mean), append(p.spread, sd)
		p.pivot = append(p.pivot, stat.Mean(column(i+1), weights))
	}
}

// pair returns the index of Σ's element for traits i and j.
func (p *stepsProblem) pair(i, j int) int {
	i, j = max(i, j), min(i, j)
	return p.sigma + i*(i+1)/2 + j
}

// compile builds the predictions from the model's fitness function, once the
// centres and the pivot are settled. Their inputs are a point and then a state.
func (p *stepsProblem) compile() {
	g, n := expr.NewGraph(), p.traits
	inputs := make([]expr.Node, p.size+n+1)
	for i := range inputs {
		inputs[i] = g.Input(i)
	}
	point, traits := inputs[:p.size], inputs[p.size+1:]
	state := append([]expr.Node{inputs[p.size].Shift(-p.pivot[0])}, traits...)
	optimum := func(x []expr.Node, i int) expr.Node { return x[p.shift+i].Shift(p.centre[i]) }
	paper := func(x []expr.Node) model.Population {
		return model.Paper(g, n, p.relief == 0, func(key model.Key) expr.Node {
			switch i := key.Variable - 1; key.Kind {
			case model.B0:
				return x[atGrowth]
			case model.C0:
				return x[atLoad]
			case model.W:
				return x[p.d+i]
			case model.Kappa:
				return x[p.kappa+i]
			case model.U:
				return g.Const(p.pivot[i+1])
			case model.Optimum:
				return optimum(x, i)
			case model.Sigma:
				return x[p.pair(i, i)]
			default:
				return x[p.pair(i, key.Other-1)]
			}
		})
	}
	// The slope of log fitness at the optimum is not among the paper's terms.
	step := func(x []expr.Node) model.Transition {
		m := paper(x)
		t := m.Step(state, m.Zeros(m.InputCount()))
		for i, trait := range traits {
			t.Forces[0], t.Forces[i+1] = t.Forces[0].Add(x[p.slope+i].Mul(trait.Sub(optimum(x, i)))), t.Forces[i+1].Add(x[p.slope+i])
		}
		return t
	}
	changes := func(x []expr.Node) []expr.Node {
		t := step(x)
		return model.Respond(t.Response, t.Forces)
	}
	var linearised []expr.Node
	predicted := changes(point)
	for c, gradient := range model.Differentiate(point, changes) {
		linearised = append(append(linearised, predicted[c]), gradient...)
	}
	uncrowded := slices.Clone(point)
	uncrowded[atLoad] = g.Const(0)
	pulls, m := step(uncrowded).Forces[1:], paper(point)
	load, _ := m.Crowding(0, state, m.Zeros(m.InputCount()))
	p.changes, p.linearised = newBatch(len(inputs), predicted), newBatch(len(inputs), linearised)
	p.forces = newBatch(len(inputs), append([]expr.Node{load}, pulls...))
}

// eachResidual calls visit with every residual at x, in the data's units. The
// gradient is that of the prediction if the batch has one.
func (p *stepsProblem) eachResidual(b *batch, x []float64, visit func(k, c int, residual float64, gradient []float64)) {
	b.each(x, p.from, func(k int, out []float64) {
		width := len(out) / (p.traits + 1)
		for c, to := range p.to[k][:p.equations] {
			if !math.IsNaN(to) {
				visit(k, c, to-p.from[k][c]-out[c*width], out[c*width+1:(c+1)*width])
			}
		}
	})
}

func (p *stepsProblem) squares(x []float64) []float64 {
	sums := make([]float64, p.equations)
	p.eachResidual(p.changes, x, func(_, c int, residual float64, _ []float64) { sums[c] += residual * residual })
	return sums
}

// reweigh sets each equation's noise to its estimate at x, and returns minus
// the log-likelihood.
func (p *stepsProblem) reweigh(x []float64) float64 {
	cost := 0.0
	for c, sum := range p.squares(x) {
		sd := p.knownNoise[c]
		if math.IsNaN(sd) {
			sd = math.Sqrt(sum / p.spare(c))
		}
		p.noise[c] = max(sd, p.rounding[c])
		cost += p.spare(c)*math.Log(p.noise[c]) + sum/(2*p.noise[c]*p.noise[c])
	}
	return cost
}

// spare returns equation c's degrees of freedom.
func (p *stepsProblem) spare(c int) float64 { return p.counts[c] - p.usedUp }

// Linearise implements leastsq.Problem.
func (p *stepsProblem) Linearise(x []float64, add func(float64, []float64)) {
	p.reweigh(x)
	p.eachResidual(p.linearised, x, func(_, c int, residual float64, gradient []float64) {
		floats.Scale(1/p.noise[c], gradient)
		add(residual/p.noise[c], gradient)
	})
}

// SumSquares implements leastsq.Problem.
func (p *stepsProblem) SumSquares(x []float64) float64 {
	total := 0.0
	p.eachResidual(p.changes, x, func(_, c int, residual float64, _ []float64) {
		score := residual / p.noise[c]
		total += score * score
	})
	return total
}
