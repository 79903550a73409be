package run

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"

	"github.com/darwinlab/darwinlab/sfpl/internal/marginal"
	"github.com/darwinlab/darwinlab/sfpl/internal/numeric"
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
	// Made counts the draws, of which every Thin-th is kept.
	Made, Thin int
	Columns    [][]float64 // the kept draws, by free parameter
	Costs      []float64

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
	fresh := &Chain{Source: c.Source, X: c.X, Cost: c.Cost, Thin: 1, Columns: make([][]float64, len(c.X))}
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
	f.Source, f.X, f.Columns, f.Sums = &source, slices.Clone(c.X), slices.Clone(c.Columns), slices.Clone(c.Sums)
	for i, s := range c.Sums {
		f.Sums[i].Masses, f.Sums[i].Series = slices.Clone(s.Masses), slices.Clone(s.Series)
	}
	return &f
}

// Detached returns a fork that shares no spare capacity with c.
func (c *Chain) Detached() *Chain {
	f := c.Fork()
	for i, column := range f.Columns {
		f.Columns[i] = slices.Clip(column)
	}
	f.Costs, f.LogWeights, f.History = slices.Clip(f.Costs), slices.Clip(f.LogWeights), slices.Clip(f.History)
	return f
}

// Record makes a draw of the current point.
func (c *Chain) Record() {
	if c.Made%c.Thin == 0 {
		c.Reserve(1)
		for i, x := range c.X {
			c.Columns[i] = append(c.Columns[i], x)
		}
		c.Costs = append(c.Costs, c.Cost)
	}
	c.Made++
}

// Reserve makes room to keep count more draws. It moves all the columns at
// once, to at least twice the room.
func (c *Chain) Reserve(count int) {
	length := len(c.Costs)
	if length+count <= cap(c.Costs) {
		return
	}
	// An odd number of cache lines keeps the columns from evicting each other.
	room := max(length+count, 2*length)&^15 + 24
	moved := numeric.Matrix(len(c.Columns)+1, room)
	for i, column := range c.Columns {
		c.Columns[i] = append(moved[i][:0], column...)
	}
	c.Costs = append(moved[len(c.Columns)][:0], c.Costs...)
}

// Recorder records a chain's draws a few at a time. With many parameters, one
// at a time would miss the cache at every value.
type Recorder struct {
	*Chain
	rows []float64
}

// Record makes a draw of the current point, which is whole only after flush.
func (r *Recorder) Record() {
	const block = 16
	if r.Made%r.Thin == 0 {
		r.Reserve(1)
		r.rows, r.Costs = append(r.rows, r.X...), append(r.Costs, r.Cost)
	}
	if r.Made++; len(r.rows) == block*len(r.X) {
		r.Flush()
	}
}

// Flush moves the waiting draws to the chain.
func (r *Recorder) Flush() {
	for i, column := range r.Columns {
		for at := i; at < len(r.rows); at += len(r.X) {
			column = append(column, r.rows[at])
		}
		r.Columns[i] = column
	}
	r.rows = r.rows[:0]
}

// Draw returns the k-th kept draw.
func (c *Chain) Draw(k int) target.Point {
	s := target.Point{Cost: c.Costs[k]}
	for _, column := range c.Columns {
		s.X = append(s.X, column[k])
	}
	return s
}

// Halve drops every second draw, now and from now on.
func (c *Chain) Halve() {
	c.Thin *= 2
	c.Costs = numeric.Every(2, c.Costs)
	for i, column := range c.Columns {
		c.Columns[i] = numeric.Every(2, column)
	}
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

// Trace returns the draws of free parameter i, by chain.
func Trace(chains []*Chain, i int) [][]float64 {
	n := Shortest(chains)
	draws := make([][]float64, len(chains))
	for k, c := range chains {
		draws[k] = c.Columns[i][:n]
	}
	return draws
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
