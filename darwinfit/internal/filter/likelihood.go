package filter

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Cost returns minus the log-likelihood of the data, constants included, for a
// row of parameters. It is +Inf, never NaN, where the filter overflows or
// predicts an observation with no variance.
func (f *Filter) Cost(g *expr.Graph, parameters []expr.Node) expr.Node {
	s := steps{Filter: f, g: g, parameters: parameters}
	for _, t := range f.Tracks {
		for k := 1; k < len(t.Time); k++ {
			s.moves = append(s.moves, move{t, k})
		}
	}
	total := s.filtered
	if f.Known() {
		total = s.exact
	}
	cost := total().Add(s.site(0).Evidence())
	for v := range f.Variables {
		if f.Has(model.Jitter, v) {
			cost = cost.Add(s.recruits(v))
		}
	}
	return finiteOr(cost, math.Inf(1))
}

// move is the step that ends at one row of a track.
type move struct {
	*Track
	to int
}

// steps lays the steps of all populations end to end, as the rows of one loop.
type steps struct {
	*Filter
	g          *expr.Graph
	parameters []expr.Node
	moves      []move
}

// data returns n columns of the loop.
func (s steps) data(r expr.Row, n int, value func(m move, i int) float64) []expr.Node {
	nodes := make([]expr.Node, n)
	for i := range nodes {
		column := make([]float64, len(s.moves))
		for k, m := range s.moves {
			column[k] = value(m, i)
		}
		nodes[i] = r.Data(column)
	}
	return nodes
}

// gather returns, in each row of the loop, the parameter whose slot is given.
func (s steps) gather(r expr.Row, slot func(m move) int) expr.Node {
	var used []expr.Node
	index, places := make([]int, len(s.moves)), map[int]int{}
	for k, m := range s.moves {
		at := slot(m)
		if _, ok := places[at]; !ok {
			places[at], used = len(used), append(used, s.parameters[at])
		}
		index[k] = places[at]
	}
	if len(slices.Compact(slices.Clone(used))) == 1 {
		return used[0]
	}
	return r.Gather(used, index)
}

// site returns the model of one population.
func (s steps) site(site int) model.Population {
	var locals []expr.Node
	for _, at := range s.LocalSlots(site) {
		locals = append(locals, s.parameters[at])
	}
	return s.Bind(s.g, locals)
}

// population returns the model of each row's population, with the inputs of the
// step and of the row at which it ends.
func (s steps) population(r expr.Row) (p model.Population, now, next []expr.Node) {
	locals := make([]expr.Node, len(s.Locals))
	slots := make([][]int, len(s.Populations))
	for site := range slots {
		slots[site] = s.LocalSlots(site)
	}
	for i := range locals {
		locals[i] = s.gather(r, func(m move) int { return slots[m.Site][i] })
	}
	inputs := func(back int) []expr.Node {
		in := s.data(r, s.InputCount(), func(m move, i int) float64 { return m.Inputs[m.to-back][i] })
		for v, variable := range s.Variables {
			if s.Has(model.YearSD, v) && (back == 1 || variable.IsTrait()) {
				in[s.YearInput(v)] = s.gather(r, func(m move) int { return s.YearAt(v, m.First+m.to-back) })
			}
		}
		return in
	}
	return s.Bind(s.g, locals), inputs(1), inputs(0)
}

// exact is the cost of steps whose two ends were both observed without error:
// a normal density for each variable's residual.
func (s steps) exact() expr.Node {
	total, n := s.g.Const(0), len(s.Variables)
	for v := range n {
		var variance expr.Node
		squares := s.g.Sum(len(s.moves), func(r expr.Row) expr.Node {
			p, now, next := s.population(r)
			zeros := p.Zeros(len(s.States))
			offsetNow, _ := p.Measure(zeros, now)
			offsetNext, _ := p.Measure(zeros, next)
			state := s.data(r, n, func(m move, i int) float64 { return m.Standard[m.to-1][i] })
			for i := range state {
				state[i] = state[i].Sub(offsetNow[i])
			}
			t := p.Step(state, now)
			variance = t.Shocks[v][v].Square()
			change := s.data(r, 1, func(m move, _ int) float64 { return m.Standard[m.to][v] - m.Standard[m.to-1][v] })[0]
			return change.Sub(offsetNext[v].Sub(offsetNow[v])).Sub(model.Dot(t.Response[v], t.Forces)).Square()
		})
		total = total.Add(squares.Div(variance)).Add(variance.Log().Shift(draws.LogTwoPi).Scale(float64(len(s.moves))))
	}
	return total.Scale(0.5)
}

// filtered is the cost by the prediction error decomposition: the sum over rows
// of each one's cost given those before it.
func (s steps) filtered() expr.Node {
	g, size, n := s.g, len(s.States), len(s.Variables)
	constants := func(values []float64) (nodes []expr.Node) {
		for _, v := range values {
			nodes = append(nodes, g.Const(v))
		}
		return nodes
	}
	first := s.moves[0].Track
	in := constants(first.Inputs[0])
	for v := range s.Variables {
		if at := s.YearAt(v, first.First); at >= 0 {
			in[s.YearInput(v)] = s.parameters[at]
		}
	}
	var start belief
	start.mean, start.covariance = s.site(first.Site).Start(constants(first.start), constants(first.startVariance), in)

	final := g.Loop(len(s.moves), append(start.flat(), g.Const(0)), func(r expr.Row, carried []expr.Node) []expr.Node {
		p, now, next := s.population(r)
		carried, total := slices.Clone(carried[:beliefSize(size)]), carried[beliefSize(size)]
		// Each later population starts afresh. Products have a cheaper gradient than a choice.
		restart := s.data(r, 1, func(m move, _ int) float64 { return indicator(m.to == 1 && m.Track != first) })[0]
		var fresh belief
		fresh.mean, fresh.covariance = p.Start(s.data(r, n, func(m move, v int) float64 { return m.start[v] }),
			s.data(r, n, func(m move, v int) float64 { return m.startVariance[v] }), now)
		for i, value := range fresh.flat() {
			carried[i] = carried[i].Mul(restart.Not()).Add(value.Mul(restart))
		}
		b, _ := predict(p, beliefOf(size, carried), now)
		b, _, rowCost := observe(p, b, next, row{
			values: s.data(r, n, func(m move, v int) float64 { value, _ := m.observation(m.to, v); return value }),
			noise:  s.data(r, n, func(m move, v int) float64 { return m.Known[m.to][v] }),
			seen:   s.data(r, n, func(m move, v int) float64 { _, seen := m.observation(m.to, v); return seen }),
		})
		return append(b.flat(), total.Add(rowCost))
	})
	return final[len(final)-1]
}

func indicator(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

// LogLikelihoods returns the log-likelihood of each row of parameters.
func (f *Filter) LogLikelihoods(rows [][]float64) []float64 {
	g := expr.NewGraph()
	parameters := make([]expr.Node, len(f.Slots))
	for at := range parameters {
		parameters[at] = g.Input(at)
	}
	values := make([]float64, len(rows))
	model.MustCompile(len(parameters), f.Cost(g, parameters).Neg()).NewMachine().Costs(values, rows)
	return values
}
