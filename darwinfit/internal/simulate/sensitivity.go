package simulate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Sensitivities runs the simulation, and returns the names of the unknowns with
// a function that gives, for the step from one row of a population, how each
// variable's next value changes with each unknown, in units of the process noise.
// With no names, the unknowns are the biology and the effects that are not 0.
func (s *Simulator) Sensitivities(ctx context.Context, unknown []string) ([]string, func(population, step int) *mat.Dense, error) {
	slots, err := s.unknowns(unknown)
	if err == nil {
		err = s.checkVisible()
	}
	if err != nil {
		return nil, nil, err
	}
	s.keepStates = true
	outcomes, err := s.Run(ctx)
	if err != nil {
		return nil, nil, err
	}
	machine, n := s.compileSlopes(slots).NewMachine(), len(s.Variables)
	var names []string
	for _, at := range slots {
		names = append(names, s.Slots[at].Name)
	}
	return names, func(population, step int) *mat.Dense {
		o, shared := outcomes[population], &s.Census.Populations[0]
		in := slices.Concat(o.True[step], o.states[step][n:], s.Inputs(shared, step), s.Inputs(shared, step+1))
		out := make([]float64, n*len(slots))
		machine.Eval([][]float64{out}, [][]float64{in})
		return mat.NewDense(n, len(slots), out)
	}, nil
}

func (s *Simulator) unknowns(names []string) (slots []int, err error) {
	offered := map[string]int{}
	for at, slot := range s.Slots {
		if slot.Role == model.Biology || slot.Role == model.Forcing || slot.Kind == model.Trend || slot.Kind == model.Habitat {
			offered[slot.Name] = at
		}
	}
	all := slices.Sorted(maps.Keys(offered))
	for i := 0; len(names) == 0 && i < len(all); i++ {
		if slot := s.Slots[offered[all[i]]]; slot.Role == model.Biology && slot.Kind != model.U && slot.Kind != model.Covariance || slot.Role != model.Biology && slot.Value != 0 {
			slots = append(slots, offered[all[i]])
		}
	}
	for i, name := range names {
		at, known := offered[name]
		if !known || slices.Contains(names[:i], name) {
			return nil, fmt.Errorf("darwinfit: cannot take %q as an unknown: name each of %s at most once", name, strings.Join(all, ", "))
		}
		slots = append(slots, at)
	}
	return slots, nil
}

// checkVisible refuses a simulation whose rows do not show all that happens.
func (s *Simulator) checkVisible() error {
	unfit := func(slot model.Slot) bool {
		return slot.Kind == model.Process && slot.Value == 0 || slot.Kind != model.Process && slot.Form == model.Variance && slot.Value > 0
	}
	if slices.ContainsFunc(s.Slots, unfit) || s.births != nil || floats.Sum(s.siteSD) > 0 {
		return errors.New("darwinfit: the model's information needs every ProcessSD above 0, and no ObservationSD or other noise")
	}
	return nil
}

// compileSlopes returns the derivatives of the next measurements by the
// parameters, in their own units. Its inputs are the measurements, the hidden
// states, and the inputs of the step and of the next.
func (s *Simulator) compileSlopes(slots []int) *expr.Program {
	g, n := expr.NewGraph(), len(s.Variables)
	inputs := make([]expr.Node, len(s.States)+2*s.InputCount())
	for i := range inputs {
		inputs[i] = g.Input(i)
	}
	now, next := inputs[len(s.States):][:s.InputCount()], inputs[len(s.States)+s.InputCount():]
	var values []expr.Node
	for _, at := range slots {
		values = append(values, g.Const(s.Slots[at].Value))
	}
	var shocks [][]expr.Node
	slopes := model.Differentiate(values, func(values []expr.Node) []expr.Node {
		var locals []expr.Node
		for _, at := range s.LocalSlots(0) {
			if locals = append(locals, g.Const(s.Row[at])); slices.Contains(slots, at) {
				locals[len(locals)-1] = s.Slots[at].Pack(values[slices.Index(slots, at)])
			}
		}
		p, state := s.Bind(g, locals), slices.Clone(inputs[:len(s.States)])
		offsets, _ := p.Expect(p.Zeros(len(state)), now)
		for v, offset := range offsets {
			state[v] = state[v].Sub(offset)
		}
		t := p.Step(state, now)
		means, _ := p.Expect(t.Next(state), next)
		shocks = t.Shocks
		return means
	})
	// Forward substitution through the noise's factor leaves independent errors.
	for v := range n {
		for i := range slots {
			for earlier := range v {
				slopes[v][i] = slopes[v][i].Sub(shocks[v][earlier].Mul(slopes[earlier][i]))
			}
			slopes[v][i] = slopes[v][i].Div(shocks[v][v])
		}
	}
	return model.MustCompile(len(inputs), slices.Concat(slopes...)...)
}
