package run

import (
	"math"
	"math/bits"
	"slices"

	"github.com/darwinlab/darwinlab/internal/order"
	"github.com/darwinlab/darwinlab/sfpl/internal/target"
)

// A chain keeps its draws as rows, in blocks that never move. So a draw is
// written once, and a large result can show it where it lies.
const blockDraws = 32

// rows is where a chain keeps the points of its draws.
type rows struct {
	blocks [][]float64
	// lent says that the user can reach the blocks, and checksum is of how they were then.
	lent     bool
	checksum uint64
}

// Record makes a draw of the current point.
func (c *Chain) Record() {
	if c.Thin == 1 || c.Made%c.Thin == 0 {
		c.keep(c.X, c.Cost)
	}
	c.Made++
}

func (c *Chain) keep(x []float64, cost float64) {
	k := len(c.Costs)
	if k == len(c.blocks)*blockDraws {
		Reserve([]*Chain{c}, 1)
	}
	c.Costs = append(c.Costs, cost)
	copy(c.Row(k), x)
}

// Reserve makes room for each chain to keep count more draws. If they need more, they
// share one piece of memory, and grow by at least a quarter.
func Reserve(chains []*Chain, count int) {
	blocks := 0
	for _, c := range chains {
		if missing := (len(c.Costs)+count+blockDraws-1)/blockDraws - len(c.blocks); missing > 0 {
			blocks = max(blocks, missing, len(c.blocks)/4)
		}
	}
	if blocks == 0 {
		return
	}
	size := blockDraws * len(chains[0].X)
	memory := make([]float64, len(chains)*blocks*size)
	for _, c := range chains {
		for range blocks {
			c.blocks, memory = append(c.blocks, memory[:size]), memory[size:]
		}
		c.Costs = slices.Grow(c.Costs, len(c.blocks)*blockDraws-len(c.Costs))
	}
}

// Row returns the point of the k-th kept draw, in the chain's own memory.
func (c *Chain) Row(k int) []float64 {
	n := len(c.X)
	return c.blocks[k/blockDraws][k%blockDraws*n:][:n:n]
}

// Draw returns the k-th kept draw.
func (c *Chain) Draw(k int) target.Point {
	return target.Point{X: slices.Clone(c.Row(k)), Cost: c.Costs[k]}
}

// Column fills dst with free parameter i of every stride-th kept draw from the first'th, and returns it.
func (c *Chain) Column(dst []float64, i, first, stride int) []float64 {
	n, blocks, k := uint(len(c.X)), c.blocks, uint(first)
	for j := range dst {
		dst[j], k = blocks[k/blockDraws][k%blockDraws*n+uint(i)], k+uint(stride)
	}
	return dst
}

// every moves every stride-th draw to new memory, and drops the others.
func (c *Chain) every(stride int) {
	old := *c
	c.rows, c.Costs = rows{}, nil
	Reserve([]*Chain{c}, len(old.Costs)/stride+1)
	for k := 0; k < len(old.Costs); k += stride {
		c.keep(old.Row(k), old.Costs[k])
	}
}

// Halve drops every second draw, now and from now on.
func (c *Chain) Halve() {
	c.Thin *= 2
	c.every(2)
}

// Lend notes that the user can reach the draws from now on.
func (c *Chain) Lend() { c.lent, c.checksum = true, c.sum() }

// Altered reports whether the user has changed draws that were lent.
func (c *Chain) Altered() bool { return c.lent && c.checksum != c.sum() }

func (c *Chain) sum() (sum uint64) {
	for k := range c.Costs {
		for _, x := range c.Row(k) {
			sum = bits.RotateLeft64(sum, 7) + math.Float64bits(x)
		}
	}
	return sum
}

// Tracer gathers the draws of one parameter after another in the same memory.
type Tracer struct {
	// values holds the traces of count parameters from the first'th, which began at the chain of.
	values       []float64
	first, count int
	of           *Chain
	chains       [][]float64
}

// Trace returns by chain the draws of free parameter i that a result of the given
// length shows. They are valid until the next call.
func (t *Tracer) Trace(runs []*Run, i, length int) [][]float64 {
	// Long rows miss the cache, so a caller who goes in order gets several values of each at once.
	const line, longRow = 16, 24
	total, n := 0, len(runs[0].Chains[0].X)
	for _, r := range runs {
		total += len(r.Chains) * length
	}
	same := t.of == runs[0].Chains[0] && len(t.values) == t.count*total && i >= t.first
	if !same || i >= t.first+t.count {
		inOrder := same && i < t.first+t.count+line && n >= longRow
		if t.first, t.count, t.of = i, 1, runs[0].Chains[0]; inOrder {
			t.count = min(line, n-i)
		}
		t.values = order.Resized(t.values, t.count*total)
		t.gather(runs, length, total)
	}
	t.chains = slices.AppendSeq(t.chains[:0], slices.Chunk(t.values[(i-t.first)*total:][:total], length))
	return t.chains
}

func (t *Tracer) gather(runs []*Run, length, total int) {
	at := 0
	for _, r := range runs {
		stride := Shortest(r.Chains) / length
		for _, c := range r.Chains {
			for k := 0; k < length; k += 2 * blockDraws {
				for j := range t.count {
					c.Column(t.values[j*total+at+k:][:min(2*blockDraws, length-k)], t.first+j, k*stride, stride)
				}
			}
			at += length
		}
	}
}
