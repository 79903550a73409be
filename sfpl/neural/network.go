package neural

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// network holds the values of every unit on a fixed set of cases, one column a
// unit, so that the loops run over cases. It is for one goroutine.
type network struct {
	cases  int
	layers []layer
	// weights are those that the values were computed from.
	weights []float64
}

// layer is the units that one stage of the network computes.
type layer struct {
	fanIn int // the weights of one unit: one for each input, then its bias
	units int
	first int // the index of its first weight
	// in holds the inputs and a column of ones, and out the units' values.
	// Out is the start of the next layer's in.
	in, out []float64
}

func weightCount(sizes []int) (n int) {
	for l, units := range sizes[1:] {
		n += (sizes[l] + 1) * units
	}
	return n
}

// newNetwork takes the inputs by column. It shares them and never changes them.
func newNetwork(sizes []int, inputs []float64) *network {
	n := &network{cases: len(inputs) / (sizes[0] + 1), weights: slices.Repeat([]float64{math.NaN()}, weightCount(sizes))}
	for l, units := range sizes[1:] {
		next := slices.Repeat([]float64{1}, (units+1)*n.cases)
		n.layers = append(n.layers, layer{sizes[l] + 1, units, weightCount(sizes[:l+1]), inputs, next[:units*n.cases]})
		inputs = next
	}
	return n
}

// column returns the j-th column of a table of the network's cases.
func (n *network) column(table []float64, j int) []float64 { return table[j*n.cases:][:n.cases] }

// of returns the part of w that belongs to one unit.
func (l layer) of(w []float64, unit int) []float64 { return w[l.first+unit*l.fanIn:][:l.fanIn] }

// forward returns the outputs under the weights w, by column. It recomputes
// only the units that a weight changed since the last call can reach.
func (n *network) forward(w []float64) []float64 {
	inputsChanged := false
	for k, l := range n.layers {
		hidden, changed := k < len(n.layers)-1, 0
		for j := range l.units {
			if inputsChanged || !slices.Equal(l.of(w, j), l.of(n.weights, j)) {
				values := n.column(l.out, j)
				kernel.Combine(values, l.of(w, j), l.in)
				if changed++; hidden {
					kernel.Tanh(values, values)
				}
			}
		}
		inputsChanged = changed > 0
	}
	copy(n.weights, w)
	return n.layers[len(n.layers)-1].out
}

// backward stores in grad the gradient, at the weights of the last forward, of
// a cost whose slopes in the outputs are in slopes. It overwrites slopes, spare
// and leaving, each of which must have room for the widest layer.
func (n *network) backward(grad, slopes, spare, leaving []float64) {
	for k, l := range slices.Backward(n.layers) {
		for j := range l.units {
			kernel.Dots(l.of(grad, j), n.column(slopes, j), l.in)
		}
		if k == 0 {
			return
		}
		for i := range l.fanIn - 1 {
			for j := range l.units {
				leaving[j] = l.of(n.weights, j)[i]
			}
			kernel.Combine(n.column(spare, i), leaving[:l.units], slopes)
		}
		kernel.TanhSlope(spare[:(l.fanIn-1)*n.cases], l.in)
		slopes, spare = spare, slopes
	}
}
