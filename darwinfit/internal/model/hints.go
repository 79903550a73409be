package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// effect returns the sum of a variable's effects of the given kinds at a site, at given
// values of the drivers.
func (d *decoder) effect(variable, site int, drivers []float64, kinds ...Kind) expr.Node {
	sum := d.g.Const(0)
	for j, value := range drivers {
		for _, kind := range kinds {
			if at := d.At(Key{kind, variable, j}, site); at >= 0 {
				sum = sum.Add(d.value(at).Scale(value))
			}
		}
	}
	return sum
}

// rate is that at which a variable returns to its mean.
func (d *decoder) rate(variable int) expr.Node {
	switch {
	case !d.Links.Regulation:
		return d.g.Const(0)
	case d.Formula != nil && d.Formula.Title != "" && d.Variables[variable].IsDensity():
		return d.get(Free, variable, slices.IndexFunc(d.Formula.free[variable], func(f freeName) bool { return f.name == "r" }))
	case d.Formula != nil || d.Variables[variable].IsDensity():
		return d.returnRate(variable)
	}
	return d.pull(variable)
}

// roughness is the variance of what the guesses miss, even where data have no noise.
func (l *Layout) roughness(variable int) float64 {
	const share = 0.1 // of a typical change
	sd := share * l.Frame.Variables[variable].Change
	return sd * sd
}

// leastRate keeps a guess finite where nothing is regulated.
const leastRate = 0.02

// siteHint estimates how far a site's own value is from the shared one. With
// absorbed, what all the sites have in common may be left out.
func (d *decoder) siteHint(s Slot, absorbed bool) hint {
	site, rate := d.summary(s.Site, s.A), d.rate(s.A)
	errors := d.of(Observation, s.A).Shift(site.noise)
	process := d.of(Process, s.A).Shift(d.roughness(s.A))
	// The variance of the site's mean change. A drift adds to it, the more the
	// further the site's years are from the middle of all.
	wander := max(site.count/12, math.Abs(site.drivers[TimeDriver])*d.Frame.Drivers[TimeDriver].Scale-site.count/6)
	change := process.Add(rate.Square().Mul(errors)).Scale(1 / max(site.count, 1)).Add(d.of(Drift, s.A).Scale(wander))
	h := hint{guess: d.g.Const(0), precision: d.g.Const(0), count: site.count}
	switch {
	case d.SizeLike(s):
		h.guess, h.precision = d.levelGuess(s, site, absorbed), rate.Square().Div(change)
		if s.Kind == C0 {
			h.precision = d.load(s.A).Square().Div(change)
		}
	case s.Kind == Growth, s.Kind == Plasticity:
		h.precision = process.Add(errors).Inverse().Scale(site.count)
	case s.Kind == Habitat, s.Kind == Trend:
		h.guess = rate.Shift(leastRate).Inverse().Scale(site.bend).Shift(site.slope).Sub(d.get(s.Kind, s.A, s.B))
		h.precision = rate.Square().Div(change).Scale(site.span)
	case s.Kind == Shift:
		h.precision = rate.Square().Div(change)
	case s.Kind == B0, s.Kind == Process:
		h.precision = d.g.Const(site.count)
	}
	return h
}

// levelGuess estimates the deviation of a site's size or optimum, from the
// balance of the forces at its own means.
func (d *decoder) levelGuess(s Slot, site siteSummary, absorbed bool) expr.Node {
	rate, shared := d.rate(s.A).Shift(leastRate), d.get(s.Kind, s.A, s.B)
	if s.Kind == Optimum {
		guess := rate.Inverse().Scale(site.change).Shift(site.centre).Sub(d.effect(s.A, s.Site, site.drivers, Trend, Shift)).Sub(d.ownYears(s))
		if absorbed {
			return guess
		}
		return guess.Sub(shared).Sub(d.of(Kappa, s.A).Mul(d.load(d.Variables[s.A].Density)).Mul(d.speed(s.A)).Div(rate))
	}
	// A surplus of growth means more crowding. Near 0, asinh is like ln(1 + x).
	surplus := d.effect(s.A, s.Site, site.drivers, Growth).Add(d.ownYears(s)).Shift(-site.change)
	asinh := func(x expr.Node) expr.Node { return x.Square().Shift(1).Sqrt().Add(x).Log() }
	// The site's mean ln density, measured against its own habitat as in crowding.
	size := d.g.Const(site.centre)
	if d.Shared(Habitat, s.A) >= 0 {
		trend := d.atSite(Habitat, s.A, s.Site)
		size = size.Add(trend.Mul(trend.Scale(0.5).Shift(-site.slope).Scale(site.span).Shift(-site.drivers[TimeDriver])))
	}
	if s.Kind == Free {
		guess := asinh(surplus.Div(rate).Neg()).Add(size)
		if absorbed {
			return guess
		}
		return guess.Shift(d.Frame.Variables[s.A].Centre).Scale(d.SizePower(s)).Sub(shared.Log())
	}
	surplus = surplus.Add(d.atSite(B0, s.A, s.Site)).Sub(d.of(B0, s.A))
	if !absorbed {
		balance, _ := d.balance(s.A)
		surplus = surplus.Add(d.of(B0, s.A)).Sub(balance)
	}
	return asinh(surplus.Div(d.load(s.A).Shift(leastRate))).Sub(d.theta(s.A).Mul(size.Sub(d.crowding(s.A))))
}

// ownYears returns the mean effect of a site's own years, beyond what other
// parameters make up for.
func (d *decoder) ownYears(s Slot) expr.Node {
	p, sum, count := &d.Populations[s.Site], d.g.Const(0), 0.0
	for k := range p.Time {
		if at := d.YearAt(s.A, p.First+k); at >= 0 && (k+1 < len(p.Time) || !d.Variables[s.A].IsDensity()) {
			sum, count = sum.Add(d.value(at)), count+1
		}
	}
	return sum.Scale(1 / max(count, 1)).Sub(d.meanYear(s.A))
}

// yearHints estimates a variable's year effects from what the sites did on
// average: from the step that density took, or from where a trait stood.
func (d *decoder) yearHints(variable int, slots []int) []hint {
	unit, density := d.Frame.Variables[variable], d.Variables[variable].IsDensity()
	var sites []siteSummary
	for site := range d.Populations {
		sites = append(sites, d.summary(site, variable))
	}
	hints := make([]hint, len(slots))
	for i, at := range slots {
		var seen, crowding, noise, weights []float64
		drivers := make([]float64, len(d.Drivers))
		for site, p := range d.Populations {
			k := d.Slots[at].B - p.First
			if k < 0 || k >= len(p.Time) || density && k+1 == len(p.Time) {
				continue
			}
			now := unit.Standard(p.Values[k][variable])
			value := now - sites[site].centre
			if density {
				value = unit.Standard(p.Values[k+1][variable]) - now
			}
			if math.IsNaN(value) {
				continue
			}
			variance := d.knownVariance(site, k, variable)
			weight := 1 / (variance + unit.Change*unit.Change/4)
			seen, noise, weights = append(seen, value), append(noise, variance), append(weights, weight)
			crowding = append(crowding, math.Expm1(now-sites[site].centre))
			floats.AddScaled(drivers, weight, d.drivers(site, k))
			floats.AddScaled(drivers, -weight, sites[site].drivers)
		}
		if seen == nil {
			continue
		}
		floats.Scale(1/floats.Sum(weights), drivers)
		guess := d.effect(variable, AllSites, drivers, Growth, Plasticity, Trend).Neg().Shift(stat.Mean(seen, weights))
		if density {
			guess = guess.Add(d.rate(variable).Mul(d.effect(variable, AllSites, drivers, Habitat).Neg().Shift(stat.Mean(crowding, weights))))
		}
		variance := d.of(Process, variable).Add(d.of(Observation, variable)).Shift(stat.Mean(noise, weights) + d.roughness(variable))
		hints[i] = hint{guess, variance.Inverse().Scale(float64(len(seen))), float64(len(seen))}
	}
	return hints
}
