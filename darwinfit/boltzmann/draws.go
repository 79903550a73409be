package boltzmann

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/sfpl"
)

// reach is the half-width of a box, in standard deviations, that leaves out no
// mass to speak of.
const reach = 9

// drawTraits has sfpl draw from exp(−E) at one x. This is where the two papers
// meet: the traits' noisy dynamics are a Langevin search on V = E with D = 1.
func (b machine) drawTraits(ctx context.Context, logDensity float64, draws int, seed uint64) ([][]float64, error) {
	mode := b.tiltAt(logDensity).mode
	problem := sfpl.Problem{Cost: func(traits []float64) float64 {
		return b.Energy(darwinfit.State{LogDensity: logDensity, Traits: traits})
	}}
	for i, w := range b.W {
		centre := b.Optimum[i] + w*b.axis[i]*mode
		problem.Bounds = append(problem.Bounds, sfpl.Interval{Min: centre - reach*w, Max: centre + reach*w})
	}
	return drawFrom(ctx, problem, draws, seed)
}

// drawLoads has sfpl draw z from the joint density of ln x and the trait.
func drawLoads(ctx context.Context, rootS, logC float64, draws int, seed uint64) ([]float64, error) {
	load := func(p []float64) float64 { return math.Exp(logC + p[0] - rootS*p[1]) }
	centre := rootS*rootS - logC
	points, err := drawFrom(ctx, sfpl.Problem{
		Cost:   func(p []float64) float64 { return p[1]*p[1]/2 + load(p) - p[0] }, // dx = x·d ln x
		Bounds: []sfpl.Interval{{Min: centre - reach*(rootS+3), Max: centre + reach*(rootS+1)}, {Min: rootS - reach, Max: rootS + reach}},
	}, draws, seed)
	loads := make([]float64, len(points))
	for k, p := range points {
		loads[k] = load(p)
	}
	return loads, err
}

func drawFrom(ctx context.Context, p sfpl.Problem, draws int, seed uint64) ([][]float64, error) {
	result, err := sfpl.Learn(ctx, p, sfpl.Options{Draws: draws, Seed: seed, Workers: 1})
	if err != nil {
		return nil, fmt.Errorf("boltzmann: drawing the negative phase: %w", err)
	}
	return result.Draws, nil
}

// meanPhase returns the mean of energyGradient over draws of the traits.
func (b machine) meanPhase(logDensity float64, draws [][]float64) []float64 {
	mean, gradient := make([]float64, 2*len(b.W)), make([]float64, 2*len(b.W))
	for _, traits := range draws {
		b.energyGradient(gradient, darwinfit.State{LogDensity: logDensity, Traits: traits})
		floats.AddScaled(mean, 1/float64(len(draws)), gradient)
	}
	return mean
}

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
