package model

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/units"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The default priors of partial pooling.
const (
	siteWidth                 = 0.7      // of the log of an sd between sites
	leastSizeSD, leastTraitSD = 0.1, 0.3 // its median for c0 and the optimum, if the sites look alike
	siteShare                 = 0.5      // its median for other parameters, in widths of their prior
	yearCentre, yearWidth     = 0.5, 0.7 // sd of the year effects, in typical changes; log scale
)

// partlyCentred returns a deviation whose prior is normal with sd tau, of which
// the data give the rough estimate guess ± doubt. Its coordinate is the deviation
// standardised by the posterior that this estimate alone would give. That is the
// centred form where the data are strong and the non-centred one where they are
// weak (Papaspiliopoulos, Roberts and Sköld 2007). A poor guess slows the
// sampler, but changes no result.
func (d *decoder) partlyCentred(s Slot, tau, guess, doubt expr.Node) expr.Node {
	z := d.inputs[d.At(s.Key, s.Site)]
	if !d.fromPrior && doubt != (expr.Node{}) {
		total := tau.Square().Add(doubt.Square()).Inverse()
		width := doubt.Mul(total.Sqrt())
		z = z.Mul(width).Add(tau.Mul(guess).Mul(total))
		d.cost = d.cost.Sub(width.Log())
	}
	d.cost = d.cost.Add(normalCost(z))
	return tau.Mul(z)
}

// siteMean returns a variable's centre in one population and its mean change in
// a step, in standard units, with the number of values behind them.
func (d *decoder) siteMean(site, variable int) (centre, change, count float64) {
	values, changes := d.Populations[site].Observations(variable)
	if values == nil {
		return 0, 0, 0
	}
	unit := d.Frame.Variables[variable]
	if changes != nil {
		change = unit.Standard(unit.Centre + stat.Mean(changes, nil))
	}
	return unit.Standard(units.Centre(values, d.Variables[variable].IsDensity())), change, float64(len(values))
}

// SizeLike reports that a parameter sets a site's size, or its mean trait.
func (l *Layout) SizeLike(s Slot) bool {
	return s.Kind == C0 || s.Kind == Optimum || s.Kind == Free && l.Formula.isCapacity(s.A, s.B)
}

// siteScale returns a parameter on the scale on which sites differ: the log of
// one that must be positive. The second function is its inverse.
func siteScale(s Slot) (to, from func(expr.Node) expr.Node) {
	if s.Form == Logarithm || !s.Positive() {
		same := func(v expr.Node) expr.Node { return v }
		return same, same
	}
	power := map[Form]float64{Plain: 1, Precision: -2, Variance: 2}[s.Form]
	return func(v expr.Node) expr.Node { return v.Log().Scale(1 / power) }, func(v expr.Node) expr.Node { return v.Scale(power).Exp() }
}

// siteSDPrior is built on how much the sites differ in size or mean trait. For
// other parameters it is built on the width of their own prior.
func siteSDPrior(d *decoder, s Slot) expr.Node {
	base := d.Slots[s.B]
	median := d.g.Const(siteShare)
	if to, _ := siteScale(base); d.SizeLike(base) {
		var centres []float64
		for site := range d.Populations {
			centre, _, _ := d.siteMean(site, base.A)
			centres = append(centres, centre)
		}
		least := leastSizeSD
		if base.Kind == Optimum {
			least = leastTraitSD
		}
		median = d.g.Const(max(draws.RootMeanSquare(centres), least))
	} else if z := d.inputs[s.B]; z != (expr.Node{}) && !d.NamedAt(s.B) {
		at := func(score float64) expr.Node {
			return d.g.Substitute([]expr.Node{to(d.value(s.B))}, map[expr.Node]expr.Node{z: d.g.Const(score)})[0]
		}
		median = at(1).Sub(at(0)).Abs().Scale(siteShare)
	} else if prior, given := d.Priors[base.Name]; given {
		at := func(score float64) expr.Node {
			return to(d.g.Const(base.Standard(prior.AtScore(score, base.Positive()))))
		}
		median = at(1).Sub(at(0)).Abs().Scale(siteShare)
	}
	return logNormal(d.score(s), 1, siteWidth).Mul(median)
}

// sitePrior draws a site's own value about the shared one.
func sitePrior(d *decoder, s Slot) expr.Node {
	shared := d.At(s.Key, AllSites)
	var guess, doubt expr.Node
	if centre, change, count := d.siteMean(s.Site, s.A); d.SizeLike(s) && count > 0 {
		const leastRate = 0.1 // keeps a guess finite where nothing is regulated
		var rate expr.Node
		switch s.Kind {
		case Optimum:
			rate, guess = d.pull(s.A), d.g.Const(centre)
		case Free:
			rate, guess = d.returnRate(s.A), d.g.Const(centre)
		default:
			// The site's load at its own means must balance its own growth.
			balance, _ := d.balance(s.A)
			rate = d.load(s.A)
			guess = d.of(B0, s.A).Sub(balance).Shift(-change).Div(rate.Shift(leastRate)).Sub(d.theta(s.A).Scale(centre))
			for _, trait := range d.Traits(s.A) {
				if mean, _, _ := d.siteMean(s.Site, trait); d.loadDependsOnTraits() {
					guess = guess.Add(d.of(Kappa, trait).Scale(mean))
				}
			}
		}
		noise := d.longRunNoise(s.A, rate).Square().Scale(1 / count).Add(d.of(Drift, s.A).Scale(count / 12))
		doubt = noise.Sqrt().Div(rate)
	}
	to, from := siteScale(s)
	return from(to(d.value(shared)).Add(d.partlyCentred(s, d.get(SiteSD, s.A, shared), guess, doubt)))
}

func yearSDPrior(d *decoder, s Slot) expr.Node {
	return logNormal(d.score(s), yearCentre*d.Frame.Variables[s.A].Change, yearWidth).Square()
}

// yearPrior is the shock to ln density that all sites share in one step. The
// sites' mean change in that step is the guess at it.
func yearPrior(d *decoder, s Slot) expr.Node {
	var sum, count float64
	unit := d.Frame.Variables[s.A]
	for _, p := range d.Populations {
		if k := s.B - p.First; 0 <= k && k+1 < len(p.Time) && !math.IsNaN(p.Values[k+1][s.A]-p.Values[k][s.A]) {
			sum, count = sum+unit.Standard(p.Values[k+1][s.A])-unit.Standard(p.Values[k][s.A]), count+1
		}
	}
	var guess, doubt expr.Node
	if count > 0 {
		guess, doubt = d.g.Const(sum/count), d.of(Process, s.A).Add(d.measurementVariance(s.A)).Shift(d.LeastVariance(s.A)).Scale(1/count).Sqrt()
	}
	return d.partlyCentred(s, d.of(YearSD, s.A).Sqrt(), guess, doubt)
}
