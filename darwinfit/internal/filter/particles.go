package filter

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Particles is a particle filter (Gordon, Salmond and Smith 1993). It takes the
// model's step as it is, and small counts as whole animals, so it is the
// reference for the Kalman filter. Its estimate of the likelihood is unbiased.
//
// Each particle's shocks are drawn given the next row, as in the optimal
// proposal of Doucet, Godsill and Andrieu (2000). Blind shocks would leave few
// particles near a precise measurement. The drift of growth acts linearly, and
// shows only a step after its shock, so it is not drawn at all: each particle
// carries its mean and variance (Rao–Blackwellisation).
type Particles struct {
	// Arrivals is the mean number of animals that reach an empty site in a step.
	Arrivals float64

	filter  *Filter
	lanes   *lanes
	births  []BirthDeath // of whole animals
	drifts  []int
	random  *rand.Rand
	weights []float64

	track *Track
	row   []float64
	step  int
}

// NewParticles returns a filter with the given number of particles.
func (f *Filter) NewParticles(count int, rng *rand.Rand) *Particles {
	births := slices.DeleteFunc(BirthDeaths(f.Model), func(h BirthDeath) bool { return h.Counting != census.Whole })
	return &Particles{filter: f, lanes: f.proposing().newLanes(count), births: births, drifts: driftStates(f.Model),
		random: rng, weights: make([]float64, count)}
}

// proposeProgram draws the next state given a row, and returns minus the log
// density of that row. Kalman's update of a blind draw, by measurements that
// have been given errors of their own, is such a draw (Matheron's rule).
func proposeProgram(b *builder, p model.Population) {
	now, next, size, n := b.input(inputsNow, p.InputCount()), b.input(inputsNext, p.InputCount()), len(p.States), len(p.Variables)
	drifts := driftStates(p.Model)
	state, shocks, misses := b.input(before, size), b.input(normals, size+len(drifts)), b.input(misses, n)
	r := row{b.input(values, n), b.input(known, n), b.input(seen, n)}
	t := p.Step(state, now)
	means, doubts := t.Next(state), b.input(doubts, len(drifts))
	for i := range means {
		// What is unknown of a drift is one more shock.
		for j, drift := range drifts {
			t.Shocks[i] = append(t.Shocks[i], b.g.Derivative(means[i], state[drift]).Mul(doubts[j].Sqrt()))
		}
	}
	ahead := belief{means, timesTranspose(t.Shocks, t.Shocks)}
	blind := belief{slices.Clone(means), ahead.covariance}
	for i := range means {
		blind.mean[i] = means[i].Add(model.Dot(t.Shocks[i], shocks))
	}
	_, variances := p.Measure(state, next)
	mistaken := row{make([]expr.Node, n), r.noise, r.seen}
	for v, value := range r.values {
		mistaken.values[v] = value.Add(variances[v].Add(r.noise[v]).Sqrt().Mul(misses[v]))
	}
	_, _, rowCost := observe(p, ahead, next, r)
	drawn, _, _ := observe(p, blind, next, mistaken)
	for v := range n {
		ahead = ahead.given(v, drawn.mean[v])
	}
	for j, drift := range drifts {
		drawn.mean[drift], doubts[j] = ahead.mean[drift], ahead.covariance[drift][drift].Max(b.g.Const(0))
	}
	b.output(after, drawn.mean...)
	b.output(doubtsNext, doubts...)
	shifts, _ := p.Expect(p.Zeros(size), next)
	b.output(expected, shifts...)
	b.output(variance, variances...)
	b.output(cost, rowCost)
}

// given returns the belief once one component is known.
func (b belief) given(component int, value expr.Node) belief {
	column := b.covariance[component]
	gain := func(i int) expr.Node { return finiteOr(column[i].Div(column[component]), 0) }
	next := belief{nil, symmetric(len(column), func(i, j int) expr.Node { return b.covariance[i][j].Sub(gain(i).Mul(column[j])) })}
	for i, mean := range b.mean {
		next.mean = append(next.mean, mean.Add(gain(i).Mul(value.Sub(b.mean[component]))))
	}
	return next
}

// driftStates returns the components of the state that act linearly, and so need not be drawn.
func driftStates(m *model.Model) (drifts []int) {
	for at, state := range m.States {
		if state.Linear {
			drifts = append(drifts, at)
		}
	}
	return drifts
}

// Start draws the particles from a belief at one step of a track.
func (p *Particles) Start(t *Track, row []float64, step int, b Belief) {
	p.track, p.row, p.step = t, row, step
	slots := p.filter.LocalSlots(t.Site)
	for i := range p.weights {
		p.lanes.bind(i, row, slots)
		state := p.lanes.input(i, before)
		b.Sample(state, p.random)
		clear(p.lanes.input(i, doubts))
		// Only at the first row is a drift independent of the rest.
		for j := 0; step == 0 && j < len(p.drifts); j++ {
			drift := p.drifts[j]
			state[drift], p.lanes.input(i, doubts)[j] = b[drift], b.Variance(len(state), drift)
		}
		for _, h := range p.births {
			h.Round(state, indicator(t.Shown[step][h.Density] != 0))
		}
	}
}

// Belief returns a particle's state, as a belief in which only the drifts have a variance.
func (p *Particles) Belief(particle int) Belief {
	b := make(Belief, beliefSize(len(p.filter.States)))
	n := copy(b, p.lanes.input(particle, before))
	for j, drift := range p.drifts {
		b[n+triangle(drift, drift)] = p.lanes.input(particle, doubts)[j]
	}
	return b
}

// Advance moves on to the track's next row, and returns the log of its density
// given the earlier ones. That is −Inf if no particle can explain it.
func (p *Particles) Advance() float64 {
	p.step++
	p.propose()
	for i := range p.weights {
		weight := -p.lanes.output(i, cost)[0]
		for j := range p.births {
			weight += p.count(&p.births[j], i)
		}
		if p.weights[i] = weight; !draws.Finite(weight + floats.Sum(p.lanes.output(i, after))) {
			p.weights[i] = math.Inf(-1)
		}
	}
	total := floats.LogSumExp(p.weights)
	if !draws.Finite(total) {
		return math.Inf(-1)
	}
	// Systematic resampling (Kitagawa 1996).
	n := len(p.weights)
	next, share := 0, p.random.Float64()
	for i, weight := range p.weights {
		for share += float64(n) * math.Exp(weight-total); float64(next+1) <= share && next < n; next++ {
			copy(p.lanes.input(next, before), p.lanes.output(i, after))
			copy(p.lanes.input(next, doubts), p.lanes.output(i, doubtsNext))
		}
	}
	return total - math.Log(float64(n))
}

// propose draws each particle's next state.
func (p *Particles) propose() {
	l, t := p.lanes, p.track
	copy(l.input(0, inputsNow), t.Inputs[p.step-1])
	(*Years)(nil).Fill(l.input(0, inputsNow), p.filter.Model, p.row, t.First+p.step-1, 0) // the row has those of fitted steps
	copy(l.input(0, inputsNext), t.Inputs[p.step])
	(*Years)(nil).Fill(l.input(0, inputsNext), p.filter.Model, p.row, t.First+p.step, 0)
	copy(l.input(0, known), t.Known[p.step])
	for v := range p.filter.Variables {
		l.input(0, values)[v], l.input(0, seen)[v] = t.observation(p.step, v)
	}
	// A positive count only guides the expected number of animals, and count
	// takes that guidance back out of the weight.
	for _, h := range p.births {
		if shown := t.Shown[p.step][h.Density]; shown > 0 {
			l.input(0, known)[h.Density] = caution * (t.Known[p.step][h.Density] + (h.Demographic+1/shown)/shown)
		} else {
			l.input(0, seen)[h.Density] = 0
		}
	}
	for i := len(p.weights) - 1; i >= 0; i-- {
		for _, shared := range [...]port{inputsNow, inputsNext, values, known, seen} {
			copy(l.input(i, shared), l.input(0, shared))
		}
		for _, random := range [...]port{normals, misses} {
			for j, scores := 0, l.input(i, random); j < len(scores); j++ {
				scores[j] = p.random.NormFloat64()
			}
		}
	}
	l.machine.Eval(l.out, l.in)
}

// caution widens a normal guide, since the likelihood of a count has a longer tail.
const caution = 1.5

// count makes a particle's animals whole, and returns the log weight that
// their count gives it. Like the Kalman filter's, that is a density of ln count.
func (p *Particles) count(h *BirthDeath, particle int) (weight float64) {
	l, v := p.lanes, h.Density
	next, spread := l.output(particle, after), l.output(particle, variance)[v]
	shift := l.output(particle, expected)[v] // of what is seen against what is there
	if l.input(particle, seen)[v] != 0 {
		weight = -normalLogProb(l.input(particle, values)[v]-shift-next[v], spread+l.input(particle, known)[v])
	}
	mean := h.expected(next, l.input(particle, before), l.input(particle, inputsNow), p.Arrivals)
	if !(mean < countless) {
		return math.Inf(-1)
	}
	young, exposure := h.offspring(mean), p.track.Exposed(p.step, v)
	count := math.Round(p.track.Shown[p.step][v] * exposure)
	share := h.PoissonShare(exposure)
	tallied := share == 0 || share < 1 && p.random.Float64() >= share
	exposure *= math.Exp(shift)
	if count > 0 {
		if weight += math.Log(count); share == 0 {
			spread += p.track.Known[p.step][v]
		}
	}
	var animals float64
	switch {
	case tallied && exposure == 1 && spread*count*count < h.Demographic*count:
		// The census is surer than the births, so the animals are drawn about it.
		animals = math.Round(count * math.Exp(math.Sqrt(spread)*p.random.NormFloat64()))
		weight += math.Log(young.prob(animals) / tallyProb(animals, count, spread))
	case count > 0:
		// Some animal is left, so only such numbers are drawn.
		none := young.none()
		animals = young.at(none + (1-none)*p.random.Float64())
		weight += math.Log1p(-none)
	default:
		animals = young.at(p.random.Float64())
	}
	if h.set(next, animals); math.IsNaN(count) {
		return weight
	} else if tallied {
		return weight + math.Log(tallyProb(count, animals*exposure, spread))
	}
	return weight + p.sighting(count, animals*exposure, spread)
}

// tallyProb returns the probability that a number with a lognormal error, whose
// logarithm has the given variance, rounds to a count.
func tallyProb(count, number, variance float64) float64 {
	if number == 0 || variance == 0 {
		return indicator(count == number)
	}
	miss := distuv.Normal{Mu: math.Log(number), Sigma: math.Sqrt(variance)}
	low, high := math.Log(max(count-0.5, 0)), math.Log(count+0.5)
	if count > number { // each tail keeps its digits when taken from its own end
		low, high = 2*miss.Mu-high, 2*miss.Mu-low
	}
	return miss.CDF(high) - miss.CDF(low)
}

// sighting returns the log of an unbiased estimate of the probability of a
// Poisson count, whose mean has a lognormal error.
func (p *Particles) sighting(count, mean, variance float64) float64 {
	score := p.random.NormFloat64()
	if count == 0 || mean == 0 {
		return poissonLogProb(count, mean*math.Exp(math.Sqrt(variance)*score))
	}
	// The error is drawn given a normal guide, whose part the weight takes back.
	gap, guide := math.Log(count/mean), caution/count
	gain := variance / (variance + guide)
	miss := gain*gap + math.Sqrt(gain*guide)*score
	return poissonLogProb(count, mean*math.Exp(miss)) + normalLogProb(gap, variance+guide) - normalLogProb(gap-miss, guide)
}

func normalLogProb(x, variance float64) float64 {
	return -(x*x/variance + math.Log(variance) + draws.LogTwoPi) / 2
}
