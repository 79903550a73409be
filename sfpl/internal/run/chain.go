package run

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/sfpl/internal/marginal"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// Chain is all that one Markov chain has made and needs to go on. Its fields
// are exported only so that gob saves them.
type Chain struct {
	Source *rand.PCG
	X      []float64
	Cost   float64 // V(X)/D
	Tally  target.Tally

	// Work is the nominal effort since the last draw.
	Work float64
	// Phase, from 0 to 1, picks the next of the map's moves.
	Phase float64
	// Made counts the draws, of which every Thin-th is kept.
	Made, Thin int
	Costs      []float64 // of the kept draws
	rows
	// Columns holds their points by free parameter, in a file only.
	Columns [][]float64

	// Sums holds the running sums of conditionals, by free parameter.
	Sums []marginal.ConditionalSum
	// LogWeights holds ln(p/q) for the first proposals of the jumps.
	LogWeights []float64
	Repairs    int
	History    []Sweep
}

// A seed's random streams. Chain k has stream k+1.
const (
	WarmUpStream = 0
	NutsStream   = MaxChains + iota
	EvidenceStream
	ReviewStream
	TailStream
	MirrorStream // and one more for each further chain
)

// NewSource returns one of a seed's independent random streams.
func NewSource(seed, stream uint64) *rand.PCG {
	// Nearby PCG states give related streams, so a cipher picks the state.
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], seed)
	binary.LittleEndian.PutUint64(key[8:], stream)
	cipher := rand.NewChaCha8(key)
	return rand.NewPCG(cipher.Uint64(), cipher.Uint64())
}

// NewChain returns a chain at x, with no room for records.
func NewChain(source *rand.PCG, x []float64, cost float64) *Chain {
	return &Chain{Source: source, X: slices.Clone(x), Cost: cost}
}

// Restarted returns a chain at the same place with nothing recorded.
func (c *Chain) Restarted(knots [][]float64) *Chain {
	fresh := &Chain{Source: c.Source, X: c.X, Cost: c.Cost, Phase: c.Phase, Thin: 1}
	for _, k := range knots {
		fresh.Sums = append(fresh.Sums, marginal.ConditionalSum{Masses: make([]float64, len(k)-1)})
	}
	return fresh
}

// Restarted returns the chains at the same places with nothing recorded.
func Restarted(chains []*Chain, knots [][]float64) (fresh []*Chain) {
	for _, c := range chains {
		fresh = append(fresh, c.Restarted(knots))
	}
	return fresh
}

// Fork returns a copy that can advance without changing c. The records only
// ever grow at their ends, so the two can share them for one advance.
func (c *Chain) Fork() *Chain {
	f, source := *c, *c.Source
	f.Source, f.X, f.Sums = &source, slices.Clone(c.X), slices.Clone(c.Sums)
	for i, s := range c.Sums {
		f.Sums[i].Masses, f.Sums[i].Series = slices.Clone(s.Masses), slices.Clone(s.Series)
	}
	return &f
}

// Detached returns a fork that shares no draws and no spare capacity with c.
func (c *Chain) Detached() *Chain {
	f := c.Fork()
	f.every(1)
	f.LogWeights, f.History = slices.Clip(f.LogWeights), slices.Clip(f.History)
	return f
}

// Places returns where the chains are.
func Places(chains []*Chain) (spots []target.Point) {
	for _, c := range chains {
		spots = append(spots, target.Point{X: c.X, Cost: c.Cost})
	}
	return spots
}

// Shortest returns the number of draws that every chain has kept.
func Shortest(chains []*Chain) int {
	n := len(chains[0].Costs)
	for _, c := range chains {
		n = min(n, len(c.Costs))
	}
	return n
}

// SumConditionals adds up the chains' conditionals of free parameter i.
func SumConditionals(chains []*Chain, i int) marginal.ConditionalSum {
	var total marginal.ConditionalSum
	for _, c := range chains {
		if c.Sums != nil {
			total.Merge(c.Sums[i])
		}
	}
	return total
}
