package run

import (
	"slices"
	"testing"
)

func TestAForkLeavesItsChainUnchanged(t *testing.T) {
	c := NewChain(NewSource(1, 1), []float64{0}, 0).Restarted(nil)
	draw := func(c *Chain, count int) {
		for range count {
			c.X[0]++
			c.Record()
		}
	}
	draw(c, 3)
	fork := c.Fork()
	draw(fork, 2)
	fork.Halve()
	draw(fork, 4)
	kept := func(c *Chain) []float64 { return c.Column(make([]float64, len(c.Costs)), 0, 0, 1) }
	if !slices.Equal(kept(c), []float64{1, 2, 3}) || !slices.Equal(kept(fork), []float64{1, 3, 5, 7, 9}) || fork.Source.Uint64() != c.Source.Uint64() {
		t.Errorf("the chain has %v, and its thinned fork %v", kept(c), kept(fork))
	}
}
