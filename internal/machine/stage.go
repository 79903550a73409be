package machine

import "github.com/darwinlab/darwinlab/internal/simd"

// Plan is a list of stages that computes some outputs. The stages pass values
// through a frame, whose slots have one lane for each point. The inputs are in
// its first slots.
type Plan struct {
	Inputs, Slots int
	Outputs       []int // their slots
	Stages        []Stage
	Kernels       []*simd.Kernel // those whose lanes are points
	TapeLen       int            // in slots
	Calls         int            // how many of the stages are calls

	TileKernels []*simd.Kernel // those whose lanes are rows
	TileSlots   int
}

// Stage is one part of a plan.
type Stage interface {
	// run works on the given number of points.
	run(w *workspace, points int)
}

// workspace is the memory in which one Machine runs a plan on a number of lanes.
type workspace struct {
	lanes       int
	code        *simd.Code
	frame, tape []float64
	tiles       *tileSpace
	calls       []callSpace
}

// Pass runs one kernel over its rows. Straight code is a pass of one row.
type Pass struct {
	Kernel, Rows int
	Data         []float64
	TapeAt       int      // the first slot of its tape
	Zeroed       [][2]int // ranges of slots that start at 0
}

func (p *Pass) run(w *workspace, _ int) {
	for _, r := range p.Zeroed {
		clear(w.frame[r[0]*w.lanes : r[1]*w.lanes])
	}
	w.code.Run(p.Kernel, p.Rows, &simd.Memory{Frame: w.frame, Data: p.Data, Tape: w.tape[p.TapeAt*w.lanes:]})
}
