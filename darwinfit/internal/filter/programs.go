package filter

import (
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// port names a group of a program's inputs or outputs.
type port int

const (
	// Inputs.
	locals    port = iota // the population's parameters
	inputsNow             // of the step that is taken
	inputsNext
	values // of the row that is reached
	known
	seen
	before  // a belief, or a state
	normals // one for each component of the state
	doubts  // the variance of each drift
	misses  // standard normal too, and one for each variable

	// Outputs.
	after     // a belief that has seen the row, or the next state
	predicted // the belief before it has
	jacobian
	expected // each variable's expected measurement
	variance // its variance, beyond the known one
	gains
	innovations
	precisions
	cost
	forces
	lags // each variable's optimum less its value, or 0 for a density
	doubtsNext

	ports
)

// program is one step of a population, compiled to run on many draws at once.
type program struct {
	code            *expr.Program
	spans           [ports][2]int
	inputs, outputs int
}

// builder collects a program's inputs and outputs.
type builder struct {
	program
	g     *expr.Graph
	nodes []expr.Node
}

func (b *builder) input(p port, size int) []expr.Node {
	nodes := make([]expr.Node, size)
	for i := range nodes {
		nodes[i] = b.g.Input(b.inputs + i)
	}
	b.spans[p], b.inputs = [2]int{b.inputs, b.inputs + size}, b.inputs+size
	return nodes
}

func (b *builder) output(p port, nodes ...expr.Node) {
	b.spans[p], b.nodes = [2]int{len(b.nodes), len(b.nodes) + len(nodes)}, append(b.nodes, nodes...)
}

func compile(l *model.Model, build func(*builder, model.Population)) *program {
	b := &builder{g: expr.NewGraph()}
	build(b, l.Bind(b.g, b.input(locals, len(l.Locals))))
	b.code, b.outputs = model.MustCompile(b.inputs, b.nodes...), len(b.nodes)
	return &b.program
}

// startProgram gives the belief at a population's first row.
func startProgram(b *builder, p model.Population) {
	in, n := b.input(inputsNext, p.InputCount()), len(p.Variables)
	var first belief
	first.mean, first.covariance = p.Start(b.input(values, n), b.input(known, n), in)
	means, _ := p.Expect(first.mean, in)
	b.output(after, first.flat()...)
	b.output(expected, means...)
}

// advanceProgram predicts the next row from a belief, and then observes it.
func advanceProgram(b *builder, p model.Population) {
	// A noiseless step to an exact measurement would have the filter divide 0 by 0.
	const leastVariance = 1e-30
	now, next, size, n := b.input(inputsNow, p.InputCount()), b.input(inputsNext, p.InputCount()), len(p.States), len(p.Variables)
	ahead, slopes := predict(p, beliefOf(size, b.input(before, beliefSize(size))), now)
	means, variances := p.Expect(ahead.mean, next)
	for v := range n {
		ahead.covariance[v][v] = ahead.covariance[v][v].Shift(leastVariance)
		variances[v] = variances[v].Add(ahead.covariance[v][v])
	}
	posterior, updates, rowCost := observe(p, ahead, next, row{b.input(values, n), b.input(known, n), b.input(seen, n)})
	var gain, innovation, precision []expr.Node
	for _, u := range updates {
		gain, innovation, precision = append(gain, u.gain...), append(innovation, u.innovation), append(precision, u.precision)
	}
	b.output(after, posterior.flat()...)
	b.output(expected, means...)
	b.output(variance, variances...)
	b.output(predicted, ahead.flat()...)
	b.output(jacobian, slices.Concat(slopes...)...)
	b.output(gains, gain...)
	b.output(innovations, innovation...)
	b.output(precisions, precision...)
	b.output(cost, rowCost)
}

// moveProgram takes one step from a known state, with given standard normal shocks.
func moveProgram(b *builder, p model.Population) {
	now, next := b.input(inputsNow, p.InputCount()), b.input(inputsNext, p.InputCount())
	state, shocks := b.input(before, len(p.States)), b.input(normals, len(p.States))
	t := p.Step(state, now)
	moved := t.Next(state)
	for i := range moved {
		moved[i] = moved[i].Add(model.Dot(t.Shocks[i], shocks))
	}
	means, variances := p.Expect(moved, next)
	b.output(after, moved...)
	b.output(expected, means...)
	b.output(variance, variances...)
	b.output(forces, t.Forces...)
	b.output(lags, p.Lags(moved, next)...)
}

// lanes holds a program's inputs and outputs for several draws.
type lanes struct {
	*program
	machine *expr.Machine
	in, out [][]float64
}

func (p *program) newLanes(count int) *lanes {
	return &lanes{p, p.code.NewMachine(), draws.Filled(count, p.inputs, 0), draws.Filled(count, p.outputs, 0)}
}

// of returns the part of one lane's inputs or outputs that belongs to a port.
func (p *program) of(values []float64, at port) []float64 {
	return values[p.spans[at][0]:p.spans[at][1]:p.spans[at][1]]
}

func (l *lanes) input(lane int, at port) []float64  { return l.of(l.in[lane], at) }
func (l *lanes) output(lane int, at port) []float64 { return l.of(l.out[lane], at) }

// bind gives a lane the parameters that a row of draws holds in the given slots.
func (l *lanes) bind(lane int, row []float64, slots []int) {
	for i, at := range slots {
		l.in[lane][i] = row[at]
	}
}
