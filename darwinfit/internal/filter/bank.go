package filter

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Bank is a bank of Kalman filters: it follows one track under each of several
// draws of the parameters.
type Bank struct {
	Track *Track
	Rows  [][]float64
	// Step is the row of the track that the beliefs have reached.
	Step int
	// Years supplies the year effects of steps beyond the model's own data.
	Years *Years

	filter *Filter
	lanes  *lanes
}

// Follow returns the beliefs of the given draws at the first row of a track.
func (f *Filter) Follow(t *Track, rows [][]float64) *Bank {
	c := &Bank{Track: t, Rows: rows, filter: f, lanes: f.advancing().newLanes(len(rows))}
	start, slots := f.starting().newLanes(len(rows)), f.LocalSlots(t.Site)
	addYears := c.Years.filler(f.Model, t.First)
	for d, row := range rows {
		start.bind(d, row, slots)
		c.lanes.bind(d, row, slots)
		copy(start.input(d, inputsNext), t.Inputs[0])
		addYears(start.input(d, inputsNext), row, d)
		copy(start.input(d, values), t.start)
		copy(start.input(d, known), t.startVariance)
	}
	start.machine.Eval(start.out, start.in)
	for d := range rows {
		copy(c.lanes.output(d, after), start.output(d, after))
		copy(c.lanes.output(d, predicted), start.output(d, after))
		copy(c.lanes.output(d, expected), start.output(d, expected))
	}
	return c
}

// First returns the belief about a first state whose variables were measured at the given values.
func (f *Filter) First(row, measured, in []float64) Belief {
	start := f.starting().newLanes(1)
	start.bind(0, row, f.LocalSlots(0))
	copy(start.input(0, inputsNext), in)
	copy(start.input(0, values), measured)
	start.machine.Eval(start.out, start.in)
	return start.output(0, after)
}

// Advance predicts the track's next row, and then observes it.
func (c *Bank) Advance() {
	l, t := c.lanes, c.Track
	c.Step++
	yearsNow, yearsNext := c.Years.filler(c.filter.Model, t.First+c.Step-1), c.Years.filler(c.filter.Model, t.First+c.Step)
	for d, row := range c.Rows {
		copy(l.input(d, before), l.output(d, after))
		copy(l.input(d, inputsNow), t.Inputs[c.Step-1])
		copy(l.input(d, inputsNext), t.Inputs[c.Step])
		yearsNow(l.input(d, inputsNow), row, d)
		yearsNext(l.input(d, inputsNext), row, d)
		copy(l.input(d, known), t.Known[c.Step])
		value, wasSeen := l.input(d, values), l.input(d, seen)
		for v := range value {
			value[v], wasSeen[v] = t.observation(c.Step, v)
		}
	}
	l.machine.Eval(l.out, l.in)
}

// AdvanceTo advances to the given row.
func (c *Bank) AdvanceTo(step int) {
	for c.Step < step {
		c.Advance()
	}
}

// forward filters a track under each row of parameters, and calls visit with the
// program's outputs at every step.
func (f *Filter) forward(t *Track, rows [][]float64, visit func(draw int, history [][]float64)) {
	const mostValues, mostDraws = 1 << 22, 32 // that are kept at once
	steps, outputs := len(t.Time), f.advancing().outputs
	batch := min(max(mostValues/(steps*outputs), 1), mostDraws)
	history := draws.Filled(batch*steps, outputs, 0)
	for first := 0; first < len(rows); first += batch {
		c := f.Follow(t, rows[first:min(first+batch, len(rows))])
		for k := range steps {
			c.AdvanceTo(k)
			for d := range c.Rows {
				copy(history[d*steps+k], c.lanes.out[d])
			}
		}
		for d := range c.Rows {
			visit(first+d, history[d*steps:][:steps])
		}
	}
}

// Prediction returns what a draw predicted for a measurement of the current
// row, before any of that row was seen. The variance leaves out the known one.
func (c *Bank) Prediction(draw, variable int) (mean, spread float64) {
	return c.lanes.output(draw, expected)[variable], c.lanes.output(draw, variance)[variable]
}

// Surprise returns a measurement's error, in standard deviations, when it is
// predicted from the past and from the earlier variables of its own row.
func (c *Bank) Surprise(draw, variable int) float64 {
	return c.lanes.output(draw, innovations)[variable] * math.Sqrt(c.lanes.output(draw, precisions)[variable])
}

// LogDensity returns the log of the density that a draw gave to the current row.
func (c *Bank) LogDensity(draw int) float64 { return -c.lanes.output(draw, cost)[0] }

// Belief is a normal distribution of the state: its mean, and then the lower
// triangle of its covariance.
type Belief []float64

// Variance returns that of one of its n components.
func (b Belief) Variance(n, component int) float64 { return b[n+triangle(component, component)] }

// Belief returns a copy of a draw's belief, or nil if the filter has overflowed.
func (c *Bank) Belief(draw int) Belief {
	if b := c.lanes.output(draw, after); draws.AllFinite(b...) {
		return slices.Clone(b)
	}
	return nil
}

// Sample stores a draw from the belief in state, one component at a time, each
// given those before it.
func (b Belief) Sample(state []float64, rng *rand.Rand) { b.sampleGiven(state, nil, rng) }

// sampleGiven is Sample, with the first components at the given values.
func (b Belief) sampleGiven(state, given []float64, rng *rand.Rand) {
	const rounding = 1e-12 // the part of a variance below which nothing is left of it
	n := len(state)
	copy(state, b)
	covariance := slices.Clone(b[n:])
	for c := range n {
		spread := covariance[triangle(c, c)]
		if !(spread > rounding*b[n+triangle(c, c)]) {
			continue
		}
		var shock float64
		if c < len(given) {
			shock = given[c] - state[c]
		} else {
			shock = math.Sqrt(spread) * rng.NormFloat64()
		}
		state[c] += shock
		for i := c + 1; i < n; i++ {
			gain := covariance[triangle(i, c)] / spread
			state[i] += gain * shock
			for j := c + 1; j <= i; j++ {
				covariance[triangle(i, j)] -= gain * covariance[triangle(j, c)]
			}
		}
	}
}
