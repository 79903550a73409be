package findings

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// Horizon is the number of steps after the last for which trends in growth are
// carried on. Carried on for ever, the slightest would decide everything.
const Horizon = 50

// rare is the ln density, in standard units, at which nothing is crowded.
const rare = -25

// climate holds a site's drivers as straight trends with weather about them, in standard units.
type climate struct {
	// now and later are the inputs on the trends at the last step, and at the horizon.
	now, later []float64
	// slopes holds each driver's change in one step, and errors their standard errors.
	slopes, errors []float64
	weather        *mat.SymDense
}

func newClimate(m *model.Model, t *filter.Track) climate {
	last, n := len(t.Time)-1, len(m.Drivers)
	line := func(step int) []float64 {
		in := m.Inputs(t.Population, step)
		clear(in[m.RemovalInput(0):])
		for j, d := range m.Drivers {
			if d.Covariate != census.Calendar {
				axis := m.Frame.Drivers[j]
				in[m.DriverInput(j)] = (t.Covariates[d.Covariate].Line(step-d.Lag) - axis.Centre) / axis.Scale
			}
		}
		return in
	}
	c := climate{now: line(last), later: line(last + Horizon), weather: mat.NewSymDense(n, nil)}
	for k, in := range t.Inputs {
		departure := floats.SubTo(make([]float64, len(in)), in, line(k))[m.DriverInput(0):][:n]
		c.weather.SymRankOne(c.weather, 1/float64(max(last-1, 1)), mat.NewVecDense(n, departure))
	}
	for j, d := range m.Drivers {
		slope := 1.0
		if d.Covariate != census.Calendar {
			slope = t.Covariates[d.Covariate].Slope
		}
		c.slopes = append(c.slopes, slope/m.Frame.Drivers[j].Scale)
		c.errors = append(c.errors, math.Sqrt(12*c.weather.At(j, j)/math.Pow(float64(last+1), 3)))
	}
	return c
}

// pursuit is a species that is too rare to be crowded, with its traits behind
// their moving optima, under one draw of the parameters.
type pursuit struct {
	*probe
	row           []float64
	site, density int
	traits        []int
	state         []float64
	// pulls holds, by driver and trait, how far one unit of the driver moves the
	// optimum away from what plasticity gives.
	pulls [][]float64
}

// newPursuit starts from the last state of a history.
func newPursuit(p *probe, row []float64, site, density int, last []float64, c climate) pursuit {
	u := pursuit{probe: p, row: row, site: site, density: density, traits: p.Census.Traits(density), state: slices.Clone(last)}
	for at, s := range p.States {
		if s.Part {
			u.state[at] = 0
		} else if p.Senior(s.Variable) == density && (at == s.Variable || s.Echo) {
			u.state[at] = rare
		}
	}
	inputs := [][]float64{c.now}
	for j := range p.Drivers {
		inputs = append(inputs, slices.Clone(c.now))
		inputs[j+1][p.DriverInput(j)] += nudge
	}
	p.load(row, site, slices.Repeat([][]float64{u.state}, len(inputs)), inputs)
	p.evaluate(len(inputs))
	for j := range p.Drivers {
		u.pulls = append(u.pulls, floats.ScaleTo(make([]float64, len(u.traits)), 1/nudge, floats.SubTo(make([]float64, len(u.traits)), u.ofTraits(j+1, lag), u.ofTraits(0, lag))))
	}
	floats.Add(u.state[density+1:][:len(u.traits)], u.ofTraits(0, lag))
	return u
}

// nudge is the step of finite differences. It is a power of two, and small beside one standard unit.
const nudge = 1.0 / 16

func (u pursuit) ofTraits(lane int, r reading) []float64 {
	values := make([]float64, len(u.traits))
	for i, trait := range u.traits {
		values[i] = u.read(lane, trait, r)
	}
	return values
}

// netRates returns how far each optimum moves in a step, beyond what plasticity
// follows, if the drivers have the given slopes.
func (u pursuit) netRates(slopes []float64) []float64 {
	rates := make([]float64, len(u.traits))
	for j, pull := range u.pulls {
		floats.AddScaled(rates, slopes[j], pull)
	}
	return rates
}

// behind evaluates the step with the traits at each of the given lags.
func (u pursuit) behind(lags [][]float64, in []float64) {
	states := draws.Filled(len(lags), len(u.state), 0)
	for lane, lag := range lags {
		copy(states[lane], u.state)
		floats.Sub(states[lane][u.density+1:][:len(lag)], lag)
	}
	u.load(u.row, u.site, states, slices.Repeat([][]float64{in}, len(lags)))
	u.evaluate(len(lags))
}

// limit holds what a species can follow: the net rates v with vᵀ·Metric·v below
// Radius², where Metric·v is about the gradient that keeping up with v takes.
type limit struct {
	metric *mat.Dense
	radius float64
}

func (l limit) dot(a, b []float64) float64 {
	return mat.Inner(mat.NewVecDense(len(a), a), l.metric, mat.NewVecDense(len(b), b))
}

// margin returns the multiple of the given net rates that can be followed.
func (l limit) margin(rates []float64) float64 {
	if l.radius == 0 {
		return 0
	}
	return l.radius / math.Sqrt(l.dot(rates, rates))
}

// reach returns the largest k ≥ 0 for which the rates rest + k·more can be followed, or 0.
func (l limit) reach(rest, more []float64) float64 {
	if l.radius == 0 {
		return 0
	}
	a, b, c := l.dot(more, more), l.dot(rest, more), l.dot(rest, rest)-l.radius*l.radius
	if k := (math.Sqrt(b*b-a*c) - b) / a; k > 0 {
		return min(k, math.MaxFloat64)
	}
	return 0
}

// follow finds how fast optima can move, in the proportions of the given rates,
// while a rare population's long-run log growth stays above 0 (Lynch and Lande 1993).
//
// Optima that move steadily are followed at the lag whose response to selection
// matches their rates. So this tries ever longer lags, each averaged over its
// swings, and keeps the fastest response at which the population still grows.
// With one trait, no survival and no swings, that is Σ·√(2 ln R0/(w² + P)).
func (u pursuit) follow(rates []float64, c climate) limit {
	n := len(u.traits)
	floats.AddScaled(u.state[u.density+1:][:n], Horizon, u.netRates(c.slopes))
	u.behind(draws.Filled(1, n, 0), c.later)
	floats.Add(u.state[u.density+1:][:n], u.ofTraits(0, lag))

	// Near the optimum the gradient is K·lag, and the response R·lag.
	lags := draws.Filled(n, n, 0)
	for i := range n {
		lags[i][i] = nudge
	}
	u.behind(lags, c.later)
	k, r := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	for i := range n {
		k.SetCol(i, u.ofTraits(i, force))
		r.SetCol(i, u.ofTraits(i, response))
	}
	k.Scale(1/nudge, k)
	r.Scale(1/nudge, r)
	var inverse mat.Dense
	if inverse.Inverse(r) != nil { // some trait cannot evolve
		return limit{}
	}
	l := limit{metric: new(mat.Dense)}
	l.metric.Product(inverse.T(), k, &inverse)
	if floats.Norm(rates, 1) == 0 {
		rates = slices.Repeat([]float64{1}, n)
	}
	// This lag costs a half in log growth, near the optimum.
	var direction mat.VecDense
	direction.MulVec(&inverse, mat.NewVecDense(n, rates))
	direction.ScaleVec(1/math.Sqrt(l.dot(rates, rates)), &direction)

	growths, speeds := u.tryLags(direction.RawVector().Data, u.swings(c, r), c.later, func(response []float64) float64 {
		return l.dot(response, rates) / math.Sqrt(l.dot(rates, rates))
	})
	l.radius = fastest(growths, speeds)
	return l
}

// Lags are tried at this many multiples of the one that costs a half, this far apart.
const triedLags, lagSpacing = 25, 0.125

// tryLags returns the mean log growth, and the mean speed of the response, at
// each multiple of a lag. Two points on each trait's axis stand for its swings.
func (u pursuit) tryLags(lag, swings, in []float64, speed func(response []float64) float64) (growths, speeds []float64) {
	n := len(lag)
	lags := draws.Filled(triedLags*2*n, n, 0)
	for lane, own := range lags {
		floats.ScaleTo(own, lagSpacing*float64(lane/(2*n)), lag)
		own[lane%n] += math.Sqrt(float64(n)*swings[lane%n]) * float64(1-lane/n%2*2)
	}
	u.behind(lags, in)
	growths, responses := make([]float64, triedLags), draws.Filled(triedLags, n, 0)
	for lane := range lags {
		growths[lane/(2*n)] += u.read(lane, u.density, force) / float64(2*n)
		floats.AddScaled(responses[lane/(2*n)], 1/float64(2*n), u.ofTraits(lane, response))
	}
	for _, response := range responses {
		speeds = append(speeds, speed(response))
	}
	return growths, speeds
}

// fastest returns the highest speed at which growth is above 0. Between lags,
// growth is taken to fall with the square of the lag, and speed to rise with it.
func fastest(growths, speeds []float64) (best float64) {
	if !(growths[0] > 0) {
		return 0
	}
	for i := 1; i < len(growths); i++ {
		last := i == len(growths)-1
		if growths[i] > 0 && (!last || speeds[i] < speeds[i-1]) {
			best = max(best, speeds[i])
			continue
		}
		before := float64(i - 1)
		end := math.Sqrt(before*before + (2*before+1)*growths[i-1]/(growths[i-1]-growths[i]))
		if speed := speeds[i-1] + (end-before)*(speeds[i]-speeds[i-1]); speed > best {
			best = speed
		}
		break
	}
	return best
}

// swings returns the variance of each trait's lag from step to step: from the
// weather, from its passing deviation, and from lasting noise that selection
// takes time to undo. The optimum's jitter is in the fitted growth already.
func (u pursuit) swings(c climate, responses *mat.Dense) (variances []float64) {
	for i, trait := range u.traits {
		value := func(kind model.Kind) float64 { return u.row[u.At(model.Key{Kind: kind, Variable: trait}, u.site)] }
		pulls := mat.NewVecDense(len(u.pulls), nil)
		for j, pull := range u.pulls {
			pulls.SetVec(j, pull[i])
		}
		variance, lasting := mat.Inner(pulls, c.weather, pulls), value(model.Process)
		if u.Has(model.Lasting, trait) {
			memory := value(model.Persistence)
			variance, lasting = variance+lasting/(1-memory*memory), value(model.Lasting)
		}
		pull := min(responses.At(i, i), 1)
		variances = append(variances, variance+lasting/(pull*(2-pull)))
	}
	return variances
}
