package sfpl

import "gonum.org/v1/gonum/floats"

// JumpsBetweenTrajectories reports whether a run samples by NUTS and the map together.
func JumpsBetweenTrajectories(r *Result) bool { return r.runs[0].NUTS != nil && r.runs[0].NUTS.Jumps }

// MisplaceMap moves a run's map so far from its target that no jump is accepted.
func MisplaceMap(r *Result) {
	for _, component := range r.runs[0].Tuning.Map {
		floats.AddConst(100, component.Mean)
	}
}

// DrawsPairs reports whether a run draws pairs of mirror images.
func DrawsPairs(r *Result) bool { return r.runs[0].Mirror != nil }

// ForgoPairs has such a run go on by NUTS.
func ForgoPairs(r *Result) { r.runs[0].Mirror = nil }
