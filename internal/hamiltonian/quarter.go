package hamiltonian

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// On a standard normal, a path that lasts π/2 ends at an independent point.
// NUTS runs on for two to four times as long, and by then the squares of the
// coordinates are back near where they began. The scale of a hierarchical model
// follows those squares, so it mixes faster with quarter turns: plain Hamiltonian
// Monte Carlo of about that duration.

const (
	// A quarter turn lasts between these times. Going past π/2 makes one draw
	// balance the last, while their squares stay nearly independent.
	shortestTurn, longestTurn = 0.5 * math.Pi, 0.78 * math.Pi
	// On a standard normal NUTS stops between π and 2π, as doubling allows.
	longestPeriod = 7
	// With fewer than manyParameters, a step under leastStepForTurns is far from normal.
	manyParameters, leastStepForTurns = 128, 0.5
)

// suitsQuarterTurns reports whether the end of the warm-up looked as it would
// on a standard normal.
func (s *Sampler) suitsQuarterTurns() bool {
	for _, c := range s.Chains {
		if h := c.WarmUp; c.Size < manyParameters && s.Step < leastStepForTurns || h.Turned == 0 || h.Unturned > 0 || h.Duration > longestPeriod*float64(h.Turned) {
			return false
		}
	}
	return true
}

// slowness returns the share by which quarter turns should last longer, for a
// coordinate that turns slowly, as one with a long tail does. On a normal, z and its
// slope have a correlation ρ of 1, and the variance of z goes as 1/ρ. The steps are
// as much shorter, since such a target also has narrow places.
func (s *Sampler) slowness() float64 {
	// The few draws of warm-up miss much of a tail.
	const most, missed, noise = 0.2, 2, 0.04
	if s.Chains[0].Size >= manyParameters {
		return 0
	}
	found := 0.0
	for _, coupling := range s.whitenedWindow().couplings() {
		if excess := math.Pow(coupling, 0.25) - 1 - noise; missed*excess > found {
			found = missed * excess
		}
	}
	return min(found, most)
}

// laps returns the number of half periods to add to a quarter turn. A low-rank
// metric cannot wholly whiten a direction that it knows only roughly, and short
// paths would cross that one as a random walk. The others still end a quarter
// turn from where they began, or from its mirror image.
func (s *Sampler) laps() int {
	m, n := &s.Metric, s.Chains[0].Size
	if len(m.Gains) == 0 {
		return 0
	}
	draws, squares := s.window().x, make([]float64, len(m.Gains))
	scaled, amounts := make([]float64, len(m.Scale)), make([]float64, len(m.Gains))
	for _, x := range draws {
		floats.DivTo(scaled[:n], x, m.Scale[:n])
		kernel.Dots(amounts, scaled, m.Directions)
		floats.Add(squares, kernel.Mul(amounts, amounts, amounts))
	}
	widest := 1.0
	for j, gain := range m.Gains {
		widest = max(widest, math.Sqrt(squares[j]/float64(len(draws)))/(1+gain))
	}
	// Its own quarter turn lasts widest·π/2.
	return int(math.Round((widest - 1) / 2))
}
