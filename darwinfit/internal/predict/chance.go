package predict

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
)

// Chance returns the share of some futures in which an event happens, and a 90%
// interval for that risk over the parameters (Ellner and Fieberg 2003).
// Neighbouring futures with the same label share their parameters. How often both
// have the event gives the risk's variance, and the interval is that of the beta
// distribution with those two moments.
func Chance(labels []int, happens func(future int) bool) (risk, lower, upper float64) {
	var events, pairs, split float64
	for i, label := range labels {
		if happens(i) {
			events++
		}
		if i > 0 && label == labels[i-1] {
			if pairs++; happens(i) != happens(i-1) {
				split++
			}
		}
	}
	if risk = events / float64(len(labels)); pairs == 0 {
		return risk, math.NaN(), math.NaN()
	} else if risk == 0 || risk == 1 {
		return risk, risk, risk
	}
	const least, most = 1e-3, 1 - 1e-3
	correlation := min(max(1-split/pairs/(2*risk*(1-risk)), least), most)
	size := 1/correlation - 1
	spread := distuv.Beta{Alpha: risk * size, Beta: (1 - risk) * size}
	// A rare risk may be nil under nineteen draws in twenty. The interval still reaches its mean.
	return risk, min(risk, spread.Quantile(draws.TailMass)), max(risk, spread.Quantile(1-draws.TailMass))
}
