package leastsquares

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The elements of a point of a countsProblem.
const (
	hiddenLogB0 = iota
	hiddenLogC0
	hiddenLogW
	hiddenKappa
	// hiddenShare is the part of the noise's variance that is measurement error.
	hiddenShare
	hiddenSize
)

// countsProblem is the least-squares problem of one-step predictions of
// density when the trait is hidden. The trait follows its equation from an
// unknown first value in each population. Each prediction starts from a blend
// of the last count and the last prediction, weighed as a Kalman filter weighs
// them, since starting from a noisy count would bias the estimates.
//
// The first values are not part of a point: each is fitted afresh for it, so
// time grows only in proportion to the number of populations.
type countsProblem struct {
	counts            [][]float64 // ln density by population and step, from the first count on
	optimum, u, sigma float64
	// step gives the next state and the slope of the next ln density in this one.
	step *batch
	free []int

	starts     []float64 // the first values at the last point linearised
	knownStart []bool

	// The noise of the residuals, its value if fixed or else NaN, the part that
	// rounding accounts for, and the degrees of freedom.
	noise, knownNoise, rounding, spare float64
}

// compile builds the step from the model's fitness function. Its inputs are
// ln b0, c0, 1/w² and κ, and then the state.
func (p *countsProblem) compile(relative bool) {
	g := expr.NewGraph()
	values := map[model.Kind]expr.Node{model.B0: g.Input(0), model.C0: g.Input(1), model.W: g.Input(2), model.Kappa: g.Input(3),
		model.U: g.Const(p.u), model.Optimum: g.Const(p.optimum), model.Sigma: g.Const(p.sigma)}
	m := model.Paper(g, 1, relative, func(key model.Key) expr.Node { return values[key.Kind] })
	next := func(state []expr.Node) []expr.Node { return m.Step(state, m.Zeros(m.InputCount())).Next(state) }
	state := []expr.Node{g.Input(4), g.Input(5)}
	p.step = newBatch(len(state)+4, append(next(state), model.Differentiate(state, next)[0][0]))
}

// errorsOf returns population k's prediction errors, scaled so that their sum of
// squares is what its likelihood depends on, and the scale common to them all.
func (p *countsProblem) errorsOf(dst, x []float64, k int, start float64) (errs []float64, scale float64) {
	counts, share := p.counts[k], x[hiddenShare]
	state, variance := []float64{counts[0], start, 0}, share
	point := []float64{x[hiddenLogB0], math.Exp(x[hiddenLogC0]), math.Exp(-2 * x[hiddenLogW]), x[hiddenKappa]}
	errs = dst[:0]
	product, logProduct := 1.0, 0.0
	for _, count := range counts[1:] {
		p.step.at(state, point, state[:2])
		variance = state[2]*state[2]*variance + 1 - share
		if math.IsNaN(count) {
			continue
		}
		total := variance + share
		errs = append(errs, (count-state[0])/math.Sqrt(total))
		state[0] += variance / total * (count - state[0])
		variance *= share / total
		if product *= total; product > 1e100 {
			product, logProduct = 1, logProduct+math.Log(product)
		}
	}
	scale = math.Exp((logProduct + math.Log(product)) / float64(2*max(len(errs), 1)))
	floats.Scale(scale, errs)
	return errs, scale
}

// hiddenDifference is the step of the finite differences, relative to each element's scale.
const hiddenDifference = 1e-7

// startSlope returns how population k's predictions change with its first value.
func (p *countsProblem) startSlope(dst, x []float64, k int, start float64, errs []float64) []float64 {
	step := hiddenDifference * (math.Abs(start-p.optimum) + math.Sqrt(p.sigma))
	dst, _ = p.errorsOf(dst, x, k, start+step)
	floats.Sub(dst, errs)
	floats.Scale(-1/step, dst)
	return dst
}

// fitStart improves population k's first value by Gauss–Newton steps. It
// returns that value and the errors from it.
func (p *countsProblem) fitStart(x []float64, k int, start float64) (float64, []float64) {
	size := len(p.counts[k])
	scratch := make([]float64, 2*size)
	errs, _ := p.errorsOf(scratch[:size:size], x, k, start)
	other := scratch[size:]
	for tries := 6; tries > 0 && !p.knownStart[k]; tries-- {
		other = p.startSlope(other, x, k, start, errs)
		sum, along := floats.Dot(errs, errs), floats.Dot(other, errs)
		step := along / floats.Dot(other, other)
		if !(step*along > 1e-3*sum/p.spare/float64(len(p.counts))) {
			break
		}
		for ; tries > 0; tries, step = tries-1, step/4 {
			if other, _ = p.errorsOf(other, x, k, start+step); floats.Dot(other, other) < sum {
				start, errs, other = start+step, other, errs
				break
			}
		}
	}
	return start, errs
}

// scanStarts tries first values on both sides of the optimum, which a
// population's growth alone cannot tell apart.
func (p *countsProblem) scanStarts(x []float64, widths ...float64) {
	for k, start := range p.starts {
		if p.knownStart[k] {
			continue
		}
		guesses := []float64{start, 2*p.optimum - start}
		for _, width := range widths {
			guesses = append(guesses, p.optimum+width*math.Exp(x[hiddenLogW]))
		}
		least := math.Inf(1)
		for _, guess := range guesses {
			if fitted, errs := p.fitStart(x, k, guess); floats.Dot(errs, errs) < least {
				p.starts[k], least = fitted, floats.Dot(errs, errs)
			}
		}
	}
}

// sensitivity describes one population's errors near a point.
type sensitivity struct {
	errs []float64
	// slopes holds, for each element, the derivatives of the predictions when
	// the first value moves by follows[element] to make up for it.
	slopes  [hiddenSize][]float64
	follows [hiddenSize]float64
	// precision is the squared length of the derivative by the first value.
	precision float64
}

func (p *countsProblem) sensitivityOf(x []float64, k int) sensitivity {
	var s sensitivity
	s.errs, _ = p.errorsOf(nil, x, k, p.starts[k])
	own := p.startSlope(nil, x, k, p.starts[k], s.errs)
	if !p.knownStart[k] {
		s.precision = floats.Dot(own, own)
	}
	for _, i := range p.free {
		step, moved := hiddenDifference, slices.Clone(x)
		switch {
		case i == hiddenKappa:
			step /= math.Exp(x[hiddenLogW])
		case i == hiddenShare && x[i] > 0.5:
			step = -step
		}
		moved[i] += step
		slope, _ := p.errorsOf(make([]float64, 0, len(own)), moved, k, p.starts[k])
		floats.Sub(slope, s.errs)
		floats.Scale(-1/step, slope)
		if s.precision > 0 {
			s.follows[i] = -floats.Dot(own, slope) / s.precision
			floats.AddScaled(slope, s.follows[i], own)
		}
		s.slopes[i] = slope
	}
	return s
}

// settle fits the first values for x, and returns the sum of squared errors.
func (p *countsProblem) settle(starts, x []float64) float64 {
	sum := 0.0
	for k := range starts {
		var errs []float64
		starts[k], errs = p.fitStart(x, k, starts[k])
		sum += floats.Dot(errs, errs)
	}
	return sum
}

// Linearise implements leastsq.Problem.
func (p *countsProblem) Linearise(x []float64, add func(float64, []float64)) {
	p.noise = math.Sqrt(p.settle(p.starts, x) / p.spare)
	if !math.IsNaN(p.knownNoise) {
		p.noise = p.knownNoise * p.scaleAt(x)
	}
	p.noise = max(p.noise, p.rounding)
	gradient := make([]float64, hiddenSize)
	for k := range p.counts {
		s := p.sensitivityOf(x, k)
		for t, err := range s.errs {
			for _, i := range p.free {
				gradient[i] = s.slopes[i][t] / p.noise
			}
			add(err/p.noise, gradient)
		}
	}
}

// SumSquares implements leastsq.Problem.
func (p *countsProblem) SumSquares(x []float64) float64 {
	x = slices.Clone(x)
	x[hiddenShare] = min(max(x[hiddenShare], 0), 1)
	return p.settle(slices.Clone(p.starts), x) / (p.noise * p.noise)
}

// scaleAt returns the ratio of the errors' sd to that of the noise.
func (p *countsProblem) scaleAt(x []float64) float64 {
	var sum, count float64
	for k, start := range p.starts {
		errs, scale := p.errorsOf(nil, x, k, start)
		sum, count = sum+scale*scale*float64(len(errs)), count+float64(len(errs))
	}
	return math.Sqrt(sum / count)
}
