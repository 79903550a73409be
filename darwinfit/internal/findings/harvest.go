package findings

import (
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
)

// The findings of a harvest.
const (
	Yield         Kind = "msy"
	YieldStock    Kind = "stock_at_msy"
	YieldRate     Kind = "rate_at_msy"
	RelativeStock Kind = "relative_stock"
	RelativeRate  Kind = "relative_rate"
)

// yieldLanes is the number of densities that each round of the search tries.
const yieldLanes = 16

// harvested reports that one population's yield has a meaning: something was
// taken from it, and no other species or class shares its growth.
func harvested(f *filter.Filter, t *filter.Track) bool {
	return f.Removals && len(f.Densities()) == 1 && slices.ContainsFunc(t.Inputs, func(in []float64) bool { return in[f.RemovalInput(0)] > 0 })
}

// addHarvest takes the findings from one history, given with its mean as the last
// state. unharvested holds the mean inputs, with no removal.
func (s *Site) addHarvest(p *probe, row []float64, t *filter.Track, states [][]float64, unharvested []float64) {
	steps := len(states) - 1
	p.load(row, t.Site, slices.Repeat(states[steps:], yieldLanes), slices.Repeat([][]float64{unharvested}, yieldLanes))
	yield, stock := p.largestYield(states[steps][0])
	rate, unit := yield/stock, math.Exp(p.Frame.Variables[0].Centre)
	if yield == 0 || math.IsInf(yield, 1) {
		rate = 0
	}
	s.add(Key{Kind: Yield}, yield*unit/p.Taken(p.Caught(row))) // in the unit of the catch
	s.add(Key{Kind: YieldStock}, stock*unit)
	s.add(Key{Kind: YieldRate}, rate)
	// Today's rate is that of the last step whose removal is known.
	latest := steps - 1
	for math.IsNaN(t.Removals[0].Given(latest)) {
		latest--
	}
	s.addCurve(Key{Kind: RelativeStock}, steps, func(k int) float64 { return math.Exp(states[min(k, steps-1)][0]) / stock })
	s.addCurve(Key{Kind: RelativeRate}, latest+1, func(k int) float64 {
		taken := t.Inputs[min(k, latest)][p.RemovalInput(0)] * p.Caught(row)
		if taken <= 0 {
			return 0
		}
		return taken / math.Exp(states[min(k, latest)][0]) / rate
	})
}

// largestYield returns the maximum sustainable yield, and the stock before the
// catch that gives it. If S escape, the stock returns as S·exp(g(S)), and so
// S·(exp(g(S)) − 1) can be taken for ever (Ricker 1954). The yield is 0 if the
// population shrinks at every density, and +Inf if nothing checks its growth.
func (p *probe) largestYield(about float64) (yield, stock float64) {
	const reach, rounds = 8, 4
	previous := slices.IndexFunc(p.States, func(s model.State) bool { return s.Echo && s.Variable == 0 })
	half := float64(reach)
	for round := range rounds {
		spacing := 2 * half / (yieldLanes - 1)
		for lane := range yieldLanes {
			if p.state(lane)[0] = about - half + spacing*float64(lane); previous >= 0 {
				p.state(lane)[previous] = p.state(lane)[0]
			}
		}
		p.evaluate(yieldLanes)
		best := -1
		yield = 0
		for lane := range yieldLanes {
			escaped := math.Exp(p.state(lane)[0])
			if surplus := escaped * math.Expm1(p.read(lane, 0, force)); surplus > yield {
				best, yield, stock = lane, surplus, escaped+surplus
			}
		}
		if best < 0 {
			return 0, 0
		} else if round == 0 && best == yieldLanes-1 {
			return math.Inf(1), math.Inf(1)
		}
		about, half = p.state(best)[0], spacing
	}
	return yield, stock
}
