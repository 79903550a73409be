package expr

import (
	"errors"
	"fmt"
	"slices"
	"sync"
)

// Program is a compiled list of outputs. It is safe to share.
type Program struct {
	g        *Graph
	outputs  []Node
	gradient []Node
}

// Compile returns the Program that computes the outputs at points with the
// given number of coordinates.
func Compile(inputs int, outputs ...Node) (*Program, error) {
	if len(outputs) == 0 || slices.ContainsFunc(outputs, func(n Node) bool { return n.g == nil || n.g != outputs[0].g }) {
		return nil, errors.New("a program needs outputs, all from one graph")
	}
	from, g := outputs[0].g, NewGraph()
	if from.err != nil {
		return nil, from.err
	}
	w := &rewriter{from: from, to: g, done: map[id]Node{}, special: func(Node) Node { return Node{} }}
	p := &Program{g: g, outputs: w.rewriteAll(idsOf(outputs))}
	for _, n := range g.nodes {
		if n.op == opInput && (n.ref < 0 || int(n.ref) >= inputs) {
			return nil, fmt.Errorf("input %d is used, but a point has %d coordinates", n.ref, inputs)
		}
	}
	p.gradient = append(p.outputs[:1:1], g.gradient(p.outputs[0], inputs)...)
	return p, g.err
}

// Machine runs a Program on one goroutine.
type Machine struct{ p *Program }

// NewMachine returns a Machine for p.
func (p *Program) NewMachine() *Machine { return &Machine{p} }

var plainLock sync.Mutex

// Eval stores output j at points[k] in outputs[k][j].
func (m *Machine) Eval(outputs, points [][]float64) {
	plainLock.Lock()
	defer plainLock.Unlock()
	for k, x := range points {
		copy(outputs[k], plain(m.p.outputs, x))
	}
}

// Costs stores output 0 at points[k] in costs[k].
func (m *Machine) Costs(costs []float64, points [][]float64) {
	plainLock.Lock()
	defer plainLock.Unlock()
	for k, x := range points {
		costs[k] = plain(m.p.outputs[:1], x)[0]
	}
}

// Gradients is like Costs, and also stores the gradient in grads[k].
func (m *Machine) Gradients(costs []float64, grads, points [][]float64) {
	plainLock.Lock()
	defer plainLock.Unlock()
	for k, x := range points {
		v := plain(m.p.gradient, x)
		costs[k] = v[0]
		copy(grads[k], v[1:])
	}
}
