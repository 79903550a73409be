// Package storage migrates and checks the runs that files hold.
package storage

import (
	"math"

	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/internal/unbound"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/run"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// RunV1 is a run in format 1. The types here are those that have changed since, as they were then.
type RunV1 struct {
	Method run.Method
	D      float64
	Seed   uint64
	Nodes  int
	Bounds []box.Interval
	WarmUp target.Tally
	Rugged bool
	Plan   planV1
	Knots  [][]float64
	Chains []*run.Chain
	Stage  int
}

type planV1 struct {
	Warp  []linkV1
	Map   mixture.Mixture
	Trap  float64
	Frame mixture.Student
	// Shares is by move: jump, Crank–Nicolson, axis slice, map slice, Hamiltonian, line.
	Shares         [6]float64
	Reach, Spacing float64
}

type linkV1 struct {
	Index                        int
	Wall, Side                   float64
	Centre, SD, LogSD, Intercept float64
	Slopes                       []float64
	Products, Spreads            []mixture.Term
}

// Migrate returns the run in the present format. Its draws and sums stay as
// they are, and any blend of moves goes on sampling the same target.
func (old *RunV1) Migrate() *run.Run {
	// Hamiltonian moves had a small share even where the others did the work.
	const relied = 0.3
	p := old.Plan
	u := run.Tuning{
		Map: p.Map, ThinAbove: p.Trap, Overall: p.Frame, Beta: p.Reach, Spacing: p.Spacing,
		Shares: append(p.Shares[:4:4], p.Shares[5]), NeedsGradient: p.Shares[4] > relied,
	}
	for _, l := range p.Warp {
		link := mixture.Link{
			Index: l.Index, Centre: l.Centre, SD: l.SD, LogSD: l.LogSD, Intercept: l.Intercept,
			Slopes: l.Slopes, Products: l.Products, Spreads: l.Spreads,
		}
		if l.Side != 0 {
			link.Unbound = unbound.Coordinate{Near: l.Wall, Far: math.Copysign(math.Inf(1), l.Side)}
		}
		u.Warp = append(u.Warp, link)
	}
	if old.Knots != nil && p.Frame.Valid(len(p.Frame.Mean)) {
		// The sums of conditionals were probed at a normal's quartiles.
		for i, width := range p.Frame.Widths() {
			centre := p.Frame.Mean[i]
			u.Quartiles = append(u.Quartiles, [3]float64{centre - width*2/3, centre, centre + width*2/3})
		}
	}
	return &run.Run{
		Method: old.Method, D: old.D, Seed: old.Seed, Nodes: old.Nodes, Bounds: old.Bounds, WarmUp: old.WarmUp,
		MissedModes: old.Rugged, Tuning: u, Knots: old.Knots, Chains: old.Chains, Stage: old.Stage,
	}
}
