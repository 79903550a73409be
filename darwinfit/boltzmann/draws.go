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
