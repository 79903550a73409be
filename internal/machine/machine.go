// Package machine runs the plans that package expr makes: passes of vector code
// over rows, and calls of whole operations, on many points at once.
package machine

import "github.com/darwinlab/darwinlab/internal/simd"

// Machine runs a program on one goroutine. It allocates only when it first
// meets a kind of call.
type Machine struct {
	values, cost, gradient runner
}

// New returns a Machine for three plans: of all outputs, of the first, and of
// the first and its gradient. Each is asked for when it is first needed.
func New(values, cost, gradient func() *Executable) *Machine {
	return &Machine{runner{get: values}, runner{get: cost}, runner{get: gradient}}
}

// Eval stores output j at points[k] in outputs[k][j].
func (m *Machine) Eval(outputs, points [][]float64) {
	r := m.values.prepare()
	for len(points) > 0 {
		w, n := r.run(points)
		w.read(outputs[:n], r.Outputs)
		outputs, points = outputs[n:], points[n:]
	}
}

// Costs stores output 0 at points[k] in costs[k].
func (m *Machine) Costs(costs []float64, points [][]float64) {
	r := m.cost.prepare()
	for len(points) > 0 {
		w, n := r.run(points)
		copy(costs[:n], w.frame[r.Outputs[0]*w.lanes:])
		costs, points = costs[n:], points[n:]
	}
}

// Along stores in costs[k] output 0 at x, with x[axis] replaced by values[k].
func (m *Machine) Along(costs, x []float64, axis int, values []float64) {
	r := m.cost.prepare()
	var holdsX *workspace // no stage writes to the inputs
	for len(values) > 0 {
		w := r.space(len(values))
		if w != holdsX {
			w.write([][]float64{x}, r.Inputs)
			holdsX = w
		}
		n := min(len(values), w.lanes)
		copy(w.frame[axis*w.lanes:], values[:n])
		r.runStages(w, n)
		copy(costs[:n], w.frame[r.Outputs[0]*w.lanes:])
		costs, values = costs[n:], values[n:]
	}
}

// Gradients is like Costs, and also stores output 0's gradient in grads[k].
func (m *Machine) Gradients(costs []float64, grads, points [][]float64) {
	r := m.gradient.prepare()
	for len(points) > 0 {
		w, n := r.run(points)
		copy(costs[:n], w.frame[r.Outputs[0]*w.lanes:])
		w.read(grads[:n], r.Outputs[1:])
		costs, grads, points = costs[n:], grads[n:], points[n:]
	}
}

// runner holds a Machine's memory for one executable.
type runner struct {
	*Executable
	get    func() *Executable
	calls  []callSpace
	spaces []workspace // one for each number of lanes
	tiles  tileSpace
	tape   []float64
}

func (r *runner) prepare() *runner {
	if r.Executable != nil {
		return r
	}
	r.Executable = r.get()
	r.calls = make([]callSpace, r.Calls)
	r.spaces = make([]workspace, len(r.lanes))
	if len(r.TileKernels) > 0 {
		code := r.tileCode()
		r.tiles = tileSpace{r.tileLanes, code, simd.Aligned(code.FrameLen), make([]lastSum, len(r.TileKernels))}
	}
	return r
}

// space returns the smallest workspace that holds the points, or else the largest.
func (r *runner) space(points int) *workspace {
	i := 0
	for i+1 < len(r.lanes) && r.lanes[i] < points {
		i++
	}
	w := &r.spaces[i]
	if w.code == nil {
		code := r.code[i]()
		*w = workspace{lanes: r.lanes[i], code: code, frame: simd.Aligned(code.FrameLen), tiles: &r.tiles, calls: r.calls}
	}
	if size := r.TapeLen * w.lanes; len(r.tape) < size {
		r.tape = simd.Aligned(size)
		for i := range r.spaces {
			r.spaces[i].tape = nil
		}
	}
	w.tape = r.tape
	return w
}

// run takes as many of the points as fit in the lanes, and returns their number.
func (r *runner) run(points [][]float64) (*workspace, int) {
	w := r.space(len(points))
	n := min(len(points), w.lanes)
	w.write(points[:n], r.Inputs)
	r.runStages(w, n)
	return w, n
}

func (r *runner) runStages(w *workspace, points int) {
	for _, s := range r.Stages {
		s.run(w, points)
	}
}
