package ode

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/expr"
)

type worker struct {
	*solver
	forward, backward *expr.Machine
	paths             []path
	// tapes has one for each group of points that shared the lanes.
	tapes   []tape
	outputs [][]float64
}

// tape has a row for each step of a group, with the times, the states and the
// sizes, each as wide as the lanes. A point that stayed where it was has a size of 0.
type tape struct {
	rows  []float64
	width int
}

// path is the solution for one point.
type path struct {
	size     float64 // of the next step, unless one of the times comes sooner
	attempts int
	reached  []int // the tape's number of rows at each time that has been reached
	failed   bool

	// The tape that holds it, and its lane there.
	group, lane int
	// The time when progress was last checked, and the gain since the check before.
	checked, gained float64
}

func (w *worker) Forward(results, arguments [][]float64) {
	// Steps that fail shrink a first size that is too large.
	const firstShare = 0.01
	w.paths = slices.Grow(w.paths[:0], len(results))[:len(results)]
	for first, group := 0, 0; first < len(results); group++ {
		lanes := w.forward.ValueLanes(len(results) - first)
		inputs, paths := lanes.Inputs(), w.paths[first:][:lanes.Points]
		clear(inputs)
		for k := range paths {
			size := firstShare * (w.times[len(w.times)-1] - w.t0) / float64(len(w.times))
			paths[k], inputs[k] = path{size: size, reached: paths[k].reached[:0], group: group, lane: k, checked: w.t0}, w.t0
			for i, v := range arguments[first+k] {
				inputs[(1+i)*lanes.Width+k] = v
			}
		}
		if group == len(w.tapes) {
			w.tapes = append(w.tapes, tape{})
		}
		w.tapes[group] = tape{w.solve(lanes, paths, results[first:], w.tapes[group].rows[:0]), lanes.Width}
		first += len(paths)
	}
}

// solve steps the paths in the lanes to their ends, and appends the rows of their tape.
func (w *worker) solve(lanes expr.Lanes, paths []path, results [][]float64, tape []float64) []float64 {
	n, width, inputs := w.states, lanes.Width, lanes.Inputs()
	times, sizes := inputs[:len(paths)], inputs[w.sizeInput()*width:][:width]
	next, worst, factors := w.open(lanes, 0, n), lanes.Output(n), lanes.Output(n+1)
	for rows := 0; ; rows++ {
		moving := false
		for k := range paths {
			p, t := &paths[k], times[k]
			for len(p.reached) < len(w.times) && w.times[len(p.reached)] <= t {
				for i := range n {
					results[k][i*len(w.times)+len(p.reached)] = inputs[(1+i)*width+k]
				}
				p.reached = append(p.reached, rows)
			}
			if sizes[k] = 0; p.failed || len(p.reached) == len(w.times) {
				continue
			}
			if p.attempts >= w.MaxSteps+len(w.times) || t+p.size == t || p.attempts%window == 0 && w.isHopeless(p, t) {
				p.failed = true
				fill(results[k], math.NaN())
				continue
			}
			sizes[k], moving = min(p.size, w.times[len(p.reached)]-t), true
		}
		if !moving {
			return tape
		}
		lanes.Run()
		tape = append(append(tape, inputs[:(1+n)*width]...), sizes...)
		taken := tape[len(tape)-width:]
		for k := range paths {
			p, size := &paths[k], sizes[k]
			if size == 0 {
				continue
			}
			p.attempts++
			switch wanted := size * factors[k]; {
			case !(worst[k] <= 1):
				p.size, taken[k] = wanted, 0
				continue
			case size < p.size:
				// The step was cut short, which says nothing against the size that was planned.
				times[k], p.size = w.times[len(p.reached)], max(p.size, wanted)
			default:
				times[k], p.size = times[k]+size, wanted
			}
			for i, y := range next {
				inputs[(1+i)*width+k] = y[k]
			}
		}
	}
}

// open returns the memory of count outputs from the first.
func (w *worker) open(lanes expr.Lanes, first, count int) [][]float64 {
	w.outputs = w.outputs[:0]
	for j := range count {
		w.outputs = append(w.outputs, lanes.Output(first+j))
	}
	return w.outputs
}

// window is the number of attempts between checks of a path's progress.
const window = 50

// isHopeless reports that p's steps are not growing, and that at their pace it
// would need several times the steps that it may take. Searches far from the
// posterior meet many stiff points, and would spend most of their time on them.
func (w *worker) isHopeless(p *path, t float64) bool {
	const growth, excess = 1.5, 4
	last := p.gained
	p.checked, p.gained = t, t-p.checked
	reach := excess * p.gained * float64(w.MaxSteps+len(w.times)) / window
	return p.attempts > window && p.gained <= growth*last && t+reach < w.times[len(w.times)-1]
}

func (w *worker) Reverse(slopes, weights, _, arguments [][]float64) {
	for first := 0; first < len(slopes); {
		end := first + 1
		for end < len(slopes) && w.paths[end].group == w.paths[first].group {
			end++
		}
		lanes := w.backward.GradientLanes(end - first)
		w.rewind(lanes, w.paths[first:][:lanes.Points], slopes[first:], weights[first:], arguments[first:])
		first += lanes.Points
	}
}

// rewind takes in reverse the steps of some paths of one group.
func (w *worker) rewind(lanes expr.Lanes, paths []path, slopes, weights, arguments [][]float64) {
	n, width, inputs, tape := w.states, lanes.Width, lanes.Inputs(), w.tapes[paths[0].group]
	sizes, adjoints, rows := inputs[w.sizeInput()*width:][:len(paths)], inputs[(w.sizeInput()+1)*width:], 0
	clear(inputs)
	for k := range paths {
		p := &paths[k]
		if clear(slopes[k]); p.failed {
			fill(slopes[k], math.NaN())
			continue
		}
		rows = max(rows, p.reached[len(p.reached)-1])
		for i, v := range arguments[k] {
			inputs[(1+i)*width+k] = v
		}
	}
	// The outputs are the cost, and then the slopes by the time, the state and the constants.
	found := w.open(lanes, 2, n+w.constants)
	for ; ; rows-- {
		for k := range paths {
			p := &paths[k]
			for last := len(p.reached) - 1; !p.failed && last >= 0 && p.reached[last] == rows; last-- {
				for i := range n {
					slopes[k][i] += weights[k][i*len(w.times)+last]
				}
				p.reached = p.reached[:last]
			}
			for i, adjoint := range slopes[k][:n] {
				adjoints[i*width+k] = adjoint
			}
		}
		if rows == 0 {
			return
		}
		row := tape.rows[(rows-1)*(n+2)*tape.width+paths[0].lane:]
		for i := range 1 + n {
			copy(inputs[i*width:][:len(paths)], row[i*tape.width:])
		}
		copy(sizes, row[(1+n)*tape.width:])
		lanes.Run()
		for k, size := range sizes {
			if slope := slopes[k]; size != 0 && !paths[k].failed {
				for i, by := range found[:n] {
					slope[i] = by[k]
				}
				for i, by := range found[n:] {
					slope[n+i] += by[k]
				}
			}
		}
	}
}

func fill(s []float64, v float64) {
	for k := range s {
		s[k] = v
	}
}
