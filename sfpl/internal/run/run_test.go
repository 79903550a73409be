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
	if !slices.Equal(c.Columns[0], []float64{1, 2, 3}) || !slices.Equal(fork.Columns[0], []float64{1, 3, 5, 7, 9}) || fork.Source.Uint64() != c.Source.Uint64() {
		t.Errorf("the chain has %v, and its thinned fork %v", c.Columns, fork.Columns)
	}
}
