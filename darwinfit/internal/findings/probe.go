package findings

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// probe evaluates the model's step at given states, each in a lane with its own
// parameters. All is in standard units.
type probe struct {
	*model.Model
	machine   *expr.Machine
	in, out   [][]float64
	stateSize int
}

// A reading is what a probe finds for one variable.
type reading int

const (
	force    reading = iota // log growth, or the selection gradient
	response                // the change that it causes
	plastic                 // what the covariates add to a trait
	lag                     // the optimum less the trait
	cost                    // the log growth that a species loses by its lags
	readings
)

func newProbe(l *model.Model, lanes int) *probe {
	g := expr.NewGraph()
	inputs := make([]expr.Node, len(l.Locals)+len(l.States)+l.InputCount())
	for i := range inputs {
		inputs[i] = g.Input(i)
	}
	p, state, in := l.Bind(g, inputs[:len(l.Locals)]), inputs[len(l.Locals):][:len(l.States)], inputs[len(l.Locals)+len(l.States):]
	t := p.Step(state, in)
	traits, _ := p.Measure(state, in)
	lags, adapted := p.Lags(state, in), slices.Clone(state)
	for v, lag := range lags {
		adapted[v] = state[v].Add(lag)
	}
	best := p.Step(adapted, in)
	var outputs []expr.Node
	for v := range l.Variables {
		outputs = append(outputs, t.Forces[v], model.Dot(t.Response[v], t.Forces), traits[v].Sub(state[v]),
			lags[v], best.Sparse[v].Sub(t.Sparse[v]))
	}
	return &probe{l, model.MustCompile(len(inputs), outputs...).NewMachine(), draws.Filled(lanes, len(inputs), 0), draws.Filled(lanes, len(outputs), 0), len(l.States)}
}

// load gives the first lanes one site's parameters, and a state and inputs each.
func (p *probe) load(row []float64, site int, states, inputs [][]float64) {
	for i, key := range p.Locals {
		p.in[0][i] = row[p.At(key, site)]
	}
	for lane, state := range states {
		copy(p.in[lane], p.in[0][:len(p.Locals)])
		copy(p.state(lane), state)
		copy(p.in[lane][len(p.Locals)+len(state):], inputs[lane])
	}
}

func (p *probe) state(lane int) []float64 { return p.in[lane][len(p.Locals):][:p.stateSize] }

func (p *probe) evaluate(lanes int) { p.machine.Eval(p.out[:lanes], p.in[:lanes]) }

func (p *probe) read(lane, variable int, r reading) float64 {
	return p.out[lane][variable*int(readings)+int(r)]
}

// capacities returns, for each lane, the highest ln density of the i-th species
// at which it neither grows nor shrinks, with all else as it is. That is −Inf
// if it shrinks at every density, and +Inf if nothing stops it. The search
// starts about the given ln density.
func (p *probe) capacities(lanes, i int, about float64) []float64 {
	const halvings = 12
	density := p.Densities()[i]
	previous := slices.IndexFunc(p.States, func(s model.State) bool { return s.Echo && s.Variable == density })
	below, above := slices.Repeat([]float64{math.Inf(-1)}, lanes), slices.Repeat([]float64{math.Inf(1)}, lanes)
	try := func(at func(lane int) float64) {
		for lane := range lanes {
			if p.state(lane)[density] = at(lane); previous >= 0 {
				p.state(lane)[previous] = at(lane)
			}
		}
		p.evaluate(lanes)
		for lane := range lanes {
			if y := p.state(lane)[density]; !(below[lane] < y && y < above[lane]) {
				continue
			} else if p.read(lane, density, force) > 0 {
				below[lane] = y
			} else {
				above[lane] = y
			}
		}
	}
	// From the top down, since with an Allee effect sparse populations shrink too.
	for _, offset := range []float64{12, 4, 2, 1, 0.5, 0, -0.5, -1, -2, -4, -12} {
		if try(func(int) float64 { return about + offset }); !slices.Contains(below, math.Inf(-1)) {
			break
		}
	}
	for range halvings {
		try(func(lane int) float64 { return (below[lane] + above[lane]) / 2 })
	}
	for lane := range below {
		below[lane] = (below[lane] + above[lane]) / 2
	}
	return below
}
