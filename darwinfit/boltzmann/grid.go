package boltzmann

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// grid lets smooth functions of ln x be worked out at a few nodes and
// interpolated, however many samples there are.
type grid struct {
	nodes []float64
	// shares holds each node's share of the samples.
	shares []float64
	// Sample k lies a fraction offsets[k] of the way from node left[k] to right[k].
	left, right []int
	offsets     []float64
}

// The spacings in ln x keep the interpolation's error far below that of sampling.
const (
	exactSpacing = 1.0 / 64
	drawnSpacing = 1.0 / 3
)

func newGrid(logDensities []float64, spacing float64) *grid {
	g := &grid{}
	index := map[float64]int{}
	add := func(position, share float64) int {
		i, ok := index[position]
		if !ok {
			i, index[position] = len(g.nodes), len(g.nodes)
			g.nodes, g.shares = append(g.nodes, position*spacing), append(g.shares, 0)
		}
		g.shares[i] += share / float64(len(logDensities))
		return i
	}
	for _, y := range logDensities {
		position := math.Floor(y / spacing)
		offset := y/spacing - position
		g.left, g.right = append(g.left, add(position, 1-offset)), append(g.right, add(position+1, offset))
		g.offsets = append(g.offsets, offset)
	}
	return g
}

// addAt adds to dst the value at sample k of a function given at the nodes.
func (g *grid) addAt(dst []float64, k int, values [][]float64) {
	floats.AddScaled(dst, 1-g.offsets[k], values[g.left[k]])
	floats.AddScaled(dst, g.offsets[k], values[g.right[k]])
}

// meanLogMass returns the mean over the samples of the tilt's log mass.
func (g *grid) meanLogMass(rootS, logC float64) float64 {
	sum := 0.0
	for i, y := range g.nodes {
		sum += g.shares[i] * newTilt(rootS, logC+y).moments().logMass
	}
	return sum
}
