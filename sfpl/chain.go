package sfpl

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

// chain is all that one Markov chain has made and needs to go on. Its fields
// are exported only so that gob saves them.
type chain struct {
	Source *rand.PCG
	X      []float64
	Cost   float64 // V(X)/D
	Tally  tally

	// Work is the nominal effort since the last draw.
	Work float64
	// Made counts the draws, of which every Thin-th is kept.
	Made, Thin int
	Columns    [][]float64 // the kept draws, by free parameter
	Costs      []float64

	// Sums holds the running sums of conditionals, by free parameter.
	Sums []conditionalSum
	// LogWeights holds ln(p/q) for the first proposals of the jumps.
	LogWeights []float64
	Repairs    int
	History    []Sweep
}

// A seed's random streams. Chain k has stream k+1.
const (
	warmUpStream = 0
	nutsStream   = maxChains + iota
	evidenceStream
	reviewStream
)

// newSource returns one of a seed's independent random streams.
func newSource(seed, stream uint64) *rand.PCG {
	// Nearby PCG states give related streams, so a cipher picks the state.
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], seed)
	binary.LittleEndian.PutUint64(key[8:], stream)
	cipher := rand.NewChaCha8(key)
	return rand.NewPCG(cipher.Uint64(), cipher.Uint64())
}

func newChain(source *rand.PCG, x []float64, cost float64) *chain {
	return &chain{Source: source, X: slices.Clone(x), Cost: cost}
}

// restarted returns a chain at the same place with nothing recorded.
func (c *chain) restarted(knots [][]float64) *chain {
	fresh := &chain{Source: c.Source, X: c.X, Cost: c.Cost, Thin: 1, Columns: make([][]float64, len(c.X))}
	for _, k := range knots {
		fresh.Sums = append(fresh.Sums, conditionalSum{Masses: make([]float64, len(k)-1)})
	}
	return fresh
}

// restarted returns the chains at the same places with nothing recorded.
func restarted(chains []*chain, knots [][]float64) (fresh []*chain) {
	for _, c := range chains {
		fresh = append(fresh, c.restarted(knots))
	}
	return fresh
}

// fork returns a copy that can advance without changing c. The records only
// ever grow at their ends, so the two can share them for one advance.
func (c *chain) fork() *chain {
	f, source := *c, *c.Source
	f.Source, f.X, f.Columns, f.Sums = &source, slices.Clone(c.X), slices.Clone(c.Columns), slices.Clone(c.Sums)
	for i, s := range c.Sums {
		f.Sums[i].Masses, f.Sums[i].Series = slices.Clone(s.Masses), slices.Clone(s.Series)
	}
	return &f
}

// detached returns a fork that shares no spare capacity with c.
func (c *chain) detached() *chain {
	f := c.fork()
	for i, column := range f.Columns {
		f.Columns[i] = slices.Clip(column)
	}
	f.Costs, f.LogWeights, f.History = slices.Clip(f.Costs), slices.Clip(f.LogWeights), slices.Clip(f.History)
	return f
}

// record makes a draw of the current point.
func (c *chain) record() {
	if c.Made%c.Thin == 0 {
		c.reserve(1)
		for i, x := range c.X {
			c.Columns[i] = append(c.Columns[i], x)
		}
		c.Costs = append(c.Costs, c.Cost)
	}
	c.Made++
}

// reserve makes room to keep count more draws. It moves all the columns at
// once, to at least twice the room.
func (c *chain) reserve(count int) {
	length := len(c.Costs)
	if length+count <= cap(c.Costs) {
		return
	}
	// An odd number of cache lines keeps the columns from evicting each other.
	room := max(length+count, 2*length)&^15 + 24
	moved := matrix(len(c.Columns)+1, room)
	for i, column := range c.Columns {
		c.Columns[i] = append(moved[i][:0], column...)
	}
	c.Costs = append(moved[len(c.Columns)][:0], c.Costs...)
}

// recorder records a chain's draws a few at a time. With many parameters, one
// at a time would miss the cache at every value.
type recorder struct {
	*chain
	rows []float64
}

// record makes a draw of the current point, which is whole only after flush.
func (r *recorder) record() {
	const block = 16
	if r.Made%r.Thin == 0 {
		r.reserve(1)
		r.rows, r.Costs = append(r.rows, r.X...), append(r.Costs, r.Cost)
	}
	if r.Made++; len(r.rows) == block*len(r.X) {
		r.flush()
	}
}

func (r *recorder) flush() {
	for i, column := range r.Columns {
		for at := i; at < len(r.rows); at += len(r.X) {
			column = append(column, r.rows[at])
		}
		r.Columns[i] = column
	}
	r.rows = r.rows[:0]
}

// draw returns the k-th kept draw.
func (c *chain) draw(k int) spot {
	s := spot{cost: c.Costs[k]}
	for _, column := range c.Columns {
		s.x = append(s.x, column[k])
	}
	return s
}

// halve drops every second draw, now and from now on.
func (c *chain) halve() {
	c.Thin *= 2
	c.Costs = every(2, c.Costs)
	for i, column := range c.Columns {
		c.Columns[i] = every(2, column)
	}
}

// places returns where the chains are.
func places(chains []*chain) (spots []spot) {
	for _, c := range chains {
		spots = append(spots, spot{c.X, c.Cost})
	}
	return spots
}

// shortest returns the number of draws that every chain has kept.
func shortest(chains []*chain) int {
	n := len(chains[0].Costs)
	for _, c := range chains {
		n = min(n, len(c.Costs))
	}
	return n
}

// trace returns the draws of free parameter i, by chain.
func trace(chains []*chain, i int) [][]float64 {
	n := shortest(chains)
	draws := make([][]float64, len(chains))
	for k, c := range chains {
		draws[k] = c.Columns[i][:n]
	}
	return draws
}

// sumConditionals adds up the chains' conditionals of free parameter i.
func sumConditionals(chains []*chain, i int) conditionalSum {
	var total conditionalSum
	for _, c := range chains {
		if c.Sums != nil {
			total.merge(c.Sums[i])
		}
	}
	return total
}
