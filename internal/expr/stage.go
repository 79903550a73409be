package expr

import "github.com/darwinlab/darwinlab/internal/simd"

// plan is a list of stages that computes some outputs. The stages pass values
// through a frame, whose slots have one lane for each point. The inputs are in
// its first slots.
type plan struct {
	inputs, slots int
	outputs       []int // their slots
	stages        []stage
	kernels       []*simd.Kernel // those whose lanes are points
	tapeLen       int            // in slots

	tileKernels []*simd.Kernel // those whose lanes are rows
	tileSlots   int
}

// stage is one part of a plan.
type stage interface {
	// run works on the given number of points.
	run(w *workspace, points int)
}

// workspace is the memory in which one Machine runs a plan on a number of lanes.
type workspace struct {
	lanes       int
	code        *simd.Code
	frame, tape []float64
	tiles       *tileSpace
}

// tileSpace is the memory for sums whose lanes are rows.
type tileSpace struct {
	lanes int
	code  *simd.Code
	frame []float64
	last  []lastSum
}

// lastSum is what a sum was last asked, and its answer. The points of a line
// often differ only in parameters that the sum does not use.
type lastSum struct {
	arguments, totals []float64
}

// pass runs one kernel over its rows. Straight code is a pass of one row.
type pass struct {
	kernel, rows int
	data         []float64
	tapeAt       int      // the first slot of its tape
	zeroed       [][2]int // ranges of slots that start at 0
}

func (p *pass) run(w *workspace, _ int) {
	for _, r := range p.zeroed {
		clear(w.frame[r[0]*w.lanes : r[1]*w.lanes])
	}
	w.code.Run(p.kernel, p.rows, &simd.Memory{Frame: w.frame, Data: p.data, Tape: w.tape[p.tapeAt*w.lanes:]})
}
