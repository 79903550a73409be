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
	machine *expr.Machine
	in, out [][]float64
	slots   map[int][]int // of each site's parameters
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

// compileProbe returns one with the given outputs. A step's inputs end in some more of the caller's.
func compileProbe(m *model.Model, lanes, more int, read func(p model.Population, state, in []expr.Node) []expr.Node) *probe {
	g := expr.NewGraph()
	inputs := make([]expr.Node, len(m.Locals)+len(m.States)+m.InputCount()+more)
	for i := range inputs {
		inputs[i] = g.Input(i)
	}
	locals, rest := inputs[:len(m.Locals)], inputs[len(m.Locals):]
	outputs := read(m.Bind(g, locals), rest[:len(m.States)], rest[len(m.States):])
	return &probe{Model: m, machine: model.MustCompile(len(inputs), outputs...).NewMachine(),
		in: draws.Filled(lanes, len(inputs), 0), out: draws.Filled(lanes, len(outputs), 0), slots: map[int][]int{}}
}

// ofStep returns the readings of each variable.
func ofStep(p model.Population, state, in []expr.Node) []expr.Node {
	t := p.Settled(state, in)
	traits, _ := p.Measure(state, in)
	lags, adapted := p.Lags(state, in), slices.Clone(state)
	for v, lag := range lags {
		adapted[v] = state[v].Add(lag)
	}
	best := p.Step(adapted, in)
	var outputs []expr.Node
	for v := range p.Variables {
		outputs = append(outputs, t.Forces[v], model.Dot(t.Response[v][:len(p.Variables)], t.Forces), traits[v].Sub(state[v]),
			lags[v], best.Sparse[v].Sub(t.Sparse[v]))
	}
	return outputs
}

// load gives the first lanes one site's parameters, and a state and inputs each.
func (p *probe) load(row []float64, site int, states, inputs [][]float64) {
	if p.slots[site] == nil {
		p.slots[site] = p.LocalSlots(site)
	}
	for i, at := range p.slots[site] {
		p.in[0][i] = row[at]
	}
	for lane, state := range states {
		copy(p.in[lane], p.in[0][:len(p.Locals)])
		copy(p.state(lane), state)
		copy(p.in[lane][len(p.Locals)+len(state):], inputs[lane])
	}
}

func (p *probe) state(lane int) []float64 { return p.in[lane][len(p.Locals):][:len(p.States)] }

func (p *probe) evaluate(lanes int) { p.machine.Eval(p.out[:lanes], p.in[:lanes]) }

func (p *probe) read(lane, variable int, r reading) float64 {
	return p.out[lane][variable*int(readings)+int(r)]
}

// optimum returns a trait's, in a lane that has been evaluated.
func (p *probe) optimum(lane, trait int) float64 {
	return p.state(lane)[trait] + p.read(lane, trait, plastic) + p.read(lane, trait, lag)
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
