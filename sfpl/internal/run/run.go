// Package run holds the state of a run, which is what a file saves, and the job
// that carries it through warm-up and sampling.
package run

import (
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/internal/hamiltonian"
	"github.com/darwinlab/darwinlab/internal/mixture"
	"github.com/darwinlab/darwinlab/internal/unbound"
	"github.com/darwinlab/darwinlab/sfpl/internal/box"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// The types here are saved by gob, which is why their fields are exported. They
// may gain fields, but any other change needs a new format.

// Run is all that one call of Learn has made and needs to go on.
type Run struct {
	Method Method
	D      float64
	Seed   uint64
	Nodes  int
	Bounds []box.Interval
	// Fingerprint identifies the cost. It may be nil.
	Fingerprint []float64

	WarmUp target.Tally
	// MissedModes says that warm-up is likely to have missed some.
	MissedModes bool
	// The adaptive method samples by NUTS if that is not nil, and else as Tuning says.
	Tuning Tuning
	NUTS   *NUTSState
	// Mirror, if it is not nil, makes the draws in place of NUTS.
	Mirror *Mirror
	// Knots holds the edges of the cells in which conditionals are summed,
	// by free parameter. It is nil if none are.
	Knots  [][]float64
	Chains []*Chain
	// Stage says how far every chain has sampled, in growths by StageGrowth.
	Stage int
}

// SameSettings reports whether two runs can be merged, if their costs are the same.
func (r *Run) SameSettings(other *Run) bool {
	return slices.Equal(r.Bounds, other.Bounds) && r.D == other.D && r.Method == other.Method && r.Nodes == other.Nodes
}

// Total returns the counts of the whole run.
func (r *Run) Total() target.Tally {
	t := r.WarmUp
	t.Add(r.Sampled())
	if r.NUTS != nil {
		t.Add(r.NUTS.Evidence.Tally)
	}
	return t
}

// Sampled returns the counts of the moves that made the draws.
func (r *Run) Sampled() (t target.Tally) {
	for _, c := range r.Chains {
		t.Add(c.Tally)
	}
	if r.NUTS != nil {
		t.Add(r.NUTS.Tally)
	}
	return t
}

// Move is one of the ways in which a chain that follows the map changes its
// point. Each leaves the target unchanged, so any fixed blend of them does.
// Saved files depend on these numbers: add a new move at the end.
type Move int

// The moves.
const (
	JumpMove          Move = iota // independence Metropolis, with the map as its proposal
	CrankNicolsonMove             // part of the way to a draw from the map
	AxisSliceMove                 // slice sampling along one axis
	MapSliceMove                  // slice sampling along a direction of the map
	LineMove                      // by the conditional on a line, which is learned
	MoveCount
)

// Tuning is what warm-up learns about the target, and sampling then holds fixed.
type Tuning struct {
	// Map approximates the target in the space that Warp straightens. Its last
	// component is wide and has heavy tails, so that nothing is out of reach.
	Warp mixture.Warp
	Map  mixture.Mixture
	// ThinAbove is the ln(p/q) above which the map q counts as far thinner than the target p.
	ThinAbove float64
	// Overall has the target's overall centre and covariance.
	Overall mixture.Student
	// Quartiles holds those of each free parameter, if lines are learned.
	Quartiles [][3]float64
	// Shares divides the evaluations among the moves. Those beyond its end get none.
	Shares []float64
	// Beta is the step of a Crank–Nicolson move, from 0 to 1.
	Beta float64
	// Spacing is the nominal number of evaluations between draws.
	Spacing float64
	// NeedsGradient marks a run in format 1 that relied on Hamiltonian moves.
	// Resume goes on with it by NUTS.
	NeedsGradient bool
}

// Covariance returns the rows of the overall covariance.
func (u Tuning) Covariance() [][]float64 {
	scale, rows := u.Overall.Scale(), numeric.Matrix(len(u.Overall.Mean), len(u.Overall.Mean))
	for i, row := range rows {
		for j := range row {
			row[j] = scale.At(i, j)
		}
	}
	return rows
}

// NUTSState is the state of a run that samples by the No-U-Turn sampler.
type NUTSState struct {
	// Coordinates makes each free parameter unbounded.
	Coordinates []unbound.Coordinate
	// The tuned sampler is engine, and in a file its gob is Sampler.
	engine  *hamiltonian.Sampler
	Sampler []byte
	Tally   target.Tally
	// Jumps says that each trajectory is followed by jumps, as the run's Tuning has them.
	Jumps bool
	// MayJump says that Tuning has a map, which a review may call on, and Shortened
	// that one has tried a shorter step first.
	MayJump, Shortened bool
	// Reviews counts the times that the run has looked for faults.
	Reviews int
	// Of all the Trajectories, Divergences blew up and Saturated reached the limit on their length.
	Trajectories, Divergences, Saturated int
	// Evidence is estimated afresh whenever the run ends.
	Evidence Evidence
}

// Mirror is the state of a run that draws pairs of mirror images.
type Mirror struct {
	// LogUnit is the log of the weight that counts as 1, and Typical is a pair's mean weight in the trial.
	LogUnit, Typical float64
	Pairs            []Pair // one for each chain
}

// Pair is the two points on which one such chain stands, and what it has been offered.
type Pair struct {
	Random         rand.PCG
	Points         [2][]float64
	Costs, Weights [2]float64
	// Of the pairs Offered, some were Taken, and in some the chain Crossed from one side to the other.
	Offered, Taken, Crossed int
	// Sum and Squares add up the weights of those offered. Heaviest is the
	// greatest, each over the root of the number offered to all chains by then.
	Sum, Squares, Heaviest float64
}

// Evidence is one run's estimate of the log evidence. A Variance of 0 means that it has none.
type Evidence struct {
	Log, Variance float64
	Tally         target.Tally
}

// Sweep describes the marginals as learned up to one sweep over the axes.
type Sweep struct {
	Average, Spread float64
	Modes           []float64
}

// CellsPerNode is the number of cells between two nodes, under Grid and Collocation.
const CellsPerNode = 4

// TableCells returns the number of cells in which those methods sum conditionals.
func TableCells(method Method, nodes int) int {
	if method == Grid {
		nodes--
	}
	return CellsPerNode * nodes
}
