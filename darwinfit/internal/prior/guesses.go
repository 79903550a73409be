package prior

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// effect returns the sum of a variable's effects of the given kinds at a site, at given
// values of the drivers.
func (d *decoder) effect(variable, site int, drivers []float64, kinds ...model.Kind) expr.Node {
	sum := d.g.Const(0)
	for j, value := range drivers {
		for _, kind := range kinds {
			if at := d.At(model.Key{Kind: kind, Variable: variable, Driver: j}, site); at >= 0 {
				sum = sum.Add(d.value(at).Scale(value))
			}
		}
	}
	return sum
}

// rate is that at which a variable returns to its mean.
func (d *decoder) rate(variable int) expr.Node {
	r := d.At(model.Key{Kind: model.Free, Variable: variable, Symbol: model.RateSymbol}, model.AllSites)
	switch {
	case d.links&model.Regulation == 0:
		return d.g.Const(0)
	case r >= 0 && d.Slots[r].Positive():
		return d.value(r)
	case d.Has(model.W, variable):
		return d.pull(variable)
	}
	return d.returnRate(variable)
}

// roughness is the variance of what the guesses miss, even where data have no noise.
func (d *decoder) roughness(variable int) float64 {
	const share = 0.1 // of a typical change
	sd := share * d.Frame.Variables[variable].Change
	return sd * sd
}

// leastRate keeps a guess finite where nothing is regulated.
const leastRate = 0.02

// noisesAt returns the variances of a variable's steps and errors at a site, and that of its mean change.
func (d *decoder) noisesAt(site siteSummary, variable int) (process, errors, change expr.Node) {
	errors = d.of(model.Observation, variable).Shift(site.noise)
	process = d.of(model.Process, variable).Shift(d.roughness(variable))
	// A drift adds to the last, the more the further the site's years are from the middle of all.
	wander := max(site.count/12, math.Abs(site.drivers[model.TimeDriver])*d.Frame.Drivers[model.TimeDriver].Scale-site.count/6)
	change = process.Add(d.rate(variable).Square().Mul(errors)).Scale(1 / max(site.count, 1)).Add(d.of(model.Drift, variable).Scale(wander))
	return process, errors, change
}

// trendAt estimates how far the trend of a site's capacity or optimum is from the slope of its values.
func (d *decoder) trendAt(at, variable int) guess {
	site, rate := d.summary(at, variable), d.rate(variable)
	_, _, change := d.noisesAt(site, variable)
	return guess{rate.Shift(leastRate).Inverse().Scale(site.bend), rate.Square().Div(change).Scale(site.span), site.count}
}

// siteGuess estimates how far a site's own value is from the shared one. With
// absorbed, what all the sites have in common may be left out.
func (d *decoder) siteGuess(s model.Slot, absorbed bool) guess {
	site, rate := d.summary(s.Site, s.Variable), d.rate(s.Variable)
	process, errors, change := d.noisesAt(site, s.Variable)
	h := guess{centre: d.g.Const(0), precision: d.g.Const(0), count: site.count}
	switch {
	case s.Size != 0:
		h.centre, h.precision = d.levelGuess(s, site, absorbed), rate.Square().Div(change)
		if s.Kind == model.C0 {
			h.precision = d.load(s.Variable).Square().Div(change)
		}
	case s.Kind == model.Growth, s.Kind == model.Plasticity:
		h.precision = process.Add(errors).Inverse().Scale(site.count)
	case s.Kind == model.Habitat, s.Kind == model.Trend:
		h = d.trendAt(s.Site, s.Variable)
		h.centre = h.centre.Shift(site.slope).Sub(d.get(s.Key))
	case s.Kind == model.Shift:
		h.precision = rate.Square().Div(change)
	case s.Kind == model.B0, s.Kind == model.Process:
		h.precision = d.g.Const(site.count)
	}
	return h
}

// levelGuess estimates the deviation of a site's size or optimum, from the
// balance of the forces at its own means.
func (d *decoder) levelGuess(s model.Slot, site siteSummary, absorbed bool) expr.Node {
	rate, shared := d.rate(s.Variable).Shift(leastRate), d.get(s.Key)
	if s.Kind == model.Optimum {
		centre := rate.Inverse().Scale(site.change).Shift(site.centre).Sub(d.effect(s.Variable, s.Site, site.drivers, model.Trend, model.Shift)).Sub(d.ownYears(s))
		if absorbed {
			return centre
		}
		return centre.Sub(shared).Sub(d.of(model.Kappa, s.Variable).Mul(d.load(d.Variables[s.Variable].Density)).Mul(d.speed(s.Variable)).Div(rate))
	}
	// A surplus of growth means more crowding. Near 0, asinh is like ln(1 + x).
	surplus := d.effect(s.Variable, s.Site, site.drivers, model.Growth).Add(d.ownYears(s)).Shift(-site.change)
	asinh := func(x expr.Node) expr.Node { return x.Square().Shift(1).Sqrt().Add(x).Log() }
	// The site's mean ln density, measured against its own habitat as in crowding.
	size := d.g.Const(site.centre)
	if d.Shared(model.Habitat, s.Variable) >= 0 {
		trend := d.atSite(model.Habitat, s.Variable, s.Site)
		size = size.Add(trend.Mul(trend.Scale(0.5).Shift(-site.slope).Scale(site.span).Shift(-site.drivers[model.TimeDriver])))
	}
	if s.Kind == model.Free {
		centre := asinh(surplus.Div(rate).Neg()).Add(size)
		if absorbed {
			return centre
		}
		return centre.Shift(d.Frame.Variables[s.Variable].Centre).Scale(s.Size).Sub(shared.Log())
	}
	surplus = surplus.Add(d.atSite(model.B0, s.Variable, s.Site)).Sub(d.of(model.B0, s.Variable))
	if !absorbed {
		balance, _ := d.balance(s.Variable)
		surplus = surplus.Add(d.of(model.B0, s.Variable)).Sub(balance)
	}
	return asinh(surplus.Div(d.load(s.Variable).Shift(leastRate))).Sub(d.theta(s.Variable).Mul(size.Sub(d.crowding(s.Variable))))
}

// ownYears returns the mean effect of a site's own years, beyond what other
// parameters make up for.
func (d *decoder) ownYears(s model.Slot) expr.Node {
	p, sum, count := &d.Populations[s.Site], d.g.Const(0), 0.0
	for k := range p.Time {
		if at := d.YearAt(s.Variable, p.First+k); at >= 0 && (k+1 < len(p.Time) || !d.Variables[s.Variable].IsDensity()) {
			sum, count = sum.Add(d.value(at)), count+1
		}
	}
	return sum.Scale(1 / max(count, 1)).Sub(d.meanYear(s.Variable))
}

// yearGuesses estimates a variable's year effects from what the sites did on
// average: from the step that density took, or from where a trait stood.
func (d *decoder) yearGuesses(variable int, slots []int) []guess {
	unit, density := d.Frame.Variables[variable], d.Variables[variable].IsDensity()
	var sites []siteSummary
	for site := range d.Populations {
		sites = append(sites, d.summary(site, variable))
	}
	guesses := make([]guess, len(slots))
	for i, at := range slots {
		var seen, crowding, noise, weights []float64
		drivers := make([]float64, len(d.Drivers))
		for site, p := range d.Populations {
			k := d.Slots[at].Step - p.First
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
		centre := d.effect(variable, model.AllSites, drivers, model.Growth, model.Plasticity, model.Trend).Neg().Shift(stat.Mean(seen, weights))
		if density {
			centre = centre.Add(d.rate(variable).Mul(d.effect(variable, model.AllSites, drivers, model.Habitat).Neg().Shift(stat.Mean(crowding, weights))))
		}
		variance := d.of(model.Process, variable).Add(d.of(model.Observation, variable)).Shift(stat.Mean(noise, weights) + d.roughness(variable))
		guesses[i] = guess{centre, variance.Inverse().Scale(float64(len(seen))), float64(len(seen))}
	}
	return guesses
}
