package prior

import (
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The default priors of partial pooling. doc.go gives them in words.
//
// The other default priors are built on the data's means. Here they hold for the
// average of the sites and years at hand, which is what the decoder's get returns.
// The typical site in the typical year differs from that average by chance, and
// toTypical adds the difference last.
const (
	siteWidth                 = 0.7       // of the log of an sd between sites
	leastSizeSD, leastTraitSD = 0.1, 0.3  // its median for c0 and the optimum, if the sites look alike
	siteShare                 = 0.5       // its median for other parameters, in widths of their prior
	trendShare, trendSpread   = 0.12, 1.3 // the same for the capacity's trend, with the width of its log
	yearCentre, yearWidth     = 0.5, 0.7  // sd of the year effects, in typical changes; log scale
)

// siteScale returns a parameter on the scale on which sites differ: the log of
// one that must be positive. The second function is its inverse.
func siteScale(s model.Slot) (to, from func(expr.Node) expr.Node) {
	if s.Form == model.Logarithm || !s.Positive() {
		same := func(v expr.Node) expr.Node { return v }
		return same, same
	}
	power := map[model.Form]float64{model.Plain: 1, model.Precision: -2, model.Variance: 2}[s.Form]
	return func(v expr.Node) expr.Node { return v.Log().Scale(1 / power) }, func(v expr.Node) expr.Node { return v.Scale(power).Exp() }
}

// averaged reports that a shared slot's prior holds for the average of the sites
// at hand, and that the slot differs from it. A prior of the user's holds for
// the slot itself.
func (d *decoder) averaged(shared int) bool {
	for site := range d.Populations {
		if at := d.At(d.Slots[shared].Key, site); at != shared && d.NamedAt(at) {
			return false
		}
	}
	return ours(d.Slots[shared])
}

// ours reports that a slot is estimated under a prior that is not the user's.
func ours(s model.Slot) bool {
	return s.Source == model.DefaultPrior || s.Source == model.SuggestedPrior
}

// siteSDPrior is built on how much the sites differ in size or mean trait. For
// other parameters it is built on the width of their own prior.
func siteSDPrior(d *decoder, s model.Slot) expr.Node {
	base := d.Slots[s.Of]
	to, _ := siteScale(base)
	median := d.g.Const(siteShare)
	switch prior, given := base.Prior, base.HasPrior(); {
	case d.SpreadOf(model.SiteSlope, s.Of) >= 0:
		return d.wholeSpread(s)
	case base.Size != 0:
		var centres []float64
		for site := range d.Populations {
			centres = append(centres, d.summary(site, base.Variable).centre)
		}
		median = d.g.Const(max(draws.RootMeanSquare(centres), leastSiteSD(base)))
	case base.Kind == model.Habitat && !given:
		return model.LogNormal(d.score(s), trendShare*d.habitatWidth(s.Variable), trendSpread)
	case base.Kind == model.B0: // a site's c0 follows it, so it sets the site's rate of return
		median = d.g.Const(siteShare * returnWidth)
	case given:
		at := func(score float64) expr.Node {
			return to(d.g.Const(base.Standard(prior.AtScore(score, base.Positive()))))
		}
		median = at(1).Sub(at(0)).Abs().Scale(siteShare)
	case d.inputs[s.Of] != expr.Node{} && !base.Positive():
		at := func(score float64) expr.Node {
			return d.g.Substitute([]expr.Node{d.value(s.Of)}, map[expr.Node]expr.Node{d.inputs[s.Of]: d.g.Const(score)})[0]
		}
		median = at(1).Sub(at(0)).Abs().Scale(siteShare)
	}
	return model.LogNormal(d.score(s), 1, siteWidth).Mul(median)
}

// sitePrior draws a site's own value about the typical site's.
func sitePrior(d *decoder, s model.Slot) expr.Node {
	_, from := siteScale(s)
	return from(d.typical(s.Key).Add(d.sites(s.Key).deviations[d.At(s.Key, s.Site)]))
}

// typical returns a parameter of the typical site, on the scale on which sites differ.
func (d *decoder) typical(key model.Key) expr.Node {
	shared := d.At(key, model.AllSites)
	to, _ := siteScale(d.Slots[shared])
	if d.SpreadOf(model.SiteSD, shared) < 0 {
		return to(d.value(shared))
	}
	return to(d.value(shared)).Sub(d.sites(key).mean)
}

// atSite returns a site's parameter of a variable.
func (d *decoder) atSite(kind model.Kind, variable, site int) expr.Node {
	return d.orZero(d.At(model.Key{Kind: kind, Variable: variable}, site))
}

// sites returns the deviations of the sites' own values of a parameter.
func (d *decoder) sites(key model.Key) *family {
	if f := d.families[key]; f != nil {
		return f
	}
	shared := d.At(key, model.AllSites)
	slots, _ := d.members(func(s model.Slot) bool { return s.Key == key && s.Site != model.AllSites })
	spread, slope, first := d.orZero(d.SpreadOf(model.SiteSD, shared)), d.orZero(d.SpreadOf(model.SiteSlope, shared)), d.firstValues(key.Variable)
	rest := spread
	if d.SpreadOf(model.SiteSlope, shared) >= 0 {
		rest = d.orZero(d.SpreadOf(model.SiteRest, shared))
	}
	guesses := make([]guess, len(slots))
	for i, at := range slots {
		guesses[i] = d.siteGuess(d.Slots[at], d.averaged(shared))
		guesses[i].centre = guesses[i].centre.Sub(slope.Scale(first.values[d.Slots[at].Site]))
	}
	scores := d.exchangeable(slots, rest, guesses, d.averaged(shared))
	chance := d.g.Const(0)
	if d.averaged(shared) { // the mean of the first values is as much a matter of chance as the rest
		chance = spread.Sub(rest).Mul(mean(d.g, scores))
	}
	deviations := make([]expr.Node, len(slots))
	for i, at := range slots {
		deviations[i] = slope.Scale(first.values[d.Slots[at].Site]).Add(rest.Mul(scores[i])).Add(chance)
		if guesses[i].count == 0 {
			deviations[i] = spread.Mul(scores[i])
		}
		deviations[i] = deviations[i].Add(d.tilt(d.Slots[at]))
	}
	d.families[key] = d.newFamily(slots, deviations, guesses, d.averaged(shared))
	return d.families[key]
}

// tilt makes sites exchangeable in the competition at their own optimum, rather
// than at u. Otherwise large sites that happen to have large traits would count
// as evidence for kappa.
func (d *decoder) tilt(s model.Slot) expr.Node {
	sum := d.g.Const(0)
	if s.Kind != model.C0 || d.Relative() {
		return sum
	}
	for _, trait := range d.Traits(s.Variable) {
		u := d.of(model.U, trait)
		own := d.atSite(model.Kappa, trait, s.Site).Mul(d.atSite(model.Optimum, trait, s.Site).Sub(u))
		sum = sum.Add(own).Sub(d.of(model.Kappa, trait).Mul(d.typical(model.Key{Kind: model.Optimum, Variable: trait}).Sub(u)))
	}
	return sum
}

func yearSDPrior(d *decoder, s model.Slot) expr.Node {
	return model.LogNormal(d.score(s), yearCentre*d.Frame.Variables[s.Variable].Change, yearWidth).Square()
}

// yearPrior is what all sites share in one year: a shock to ln density, or a
// passing shift of a trait.
func yearPrior(d *decoder, s model.Slot) expr.Node {
	return d.years(s.Variable).deviations[d.At(s.Key, model.AllSites)]
}

// years returns a variable's year effects.
func (d *decoder) years(variable int) *family {
	key := model.Key{Kind: model.YearSD, Variable: variable}
	if f := d.families[key]; f != nil {
		return f
	}
	slots, all := d.members(func(s model.Slot) bool { return s.Kind == model.Year && s.Variable == variable })
	// A trait that nothing draws back has no level of its own.
	absorbed := d.byDefault(model.Optimum, variable) || d.links&model.Regulation == 0
	if d.Variables[variable].IsDensity() {
		absorbed = d.byDefault(model.B0, variable)
	}
	sd, guesses := d.of(model.YearSD, variable).Sqrt(), d.yearGuesses(variable, slots)
	effects := d.exchangeable(slots, sd, guesses, all && absorbed)
	for i, score := range effects {
		effects[i] = sd.Mul(score)
	}
	d.families[key] = d.newFamily(slots, effects, guesses, all && absorbed)
	return d.families[key]
}

// toTypical turns the row's parameters from those of the average site and year
// at hand into those of the typical site and year.
func (d *decoder) toTypical() {
	final := make([]expr.Node, len(d.row))
	for at, s := range d.Slots {
		if final[at] = d.row[at]; !ours(s) {
			continue
		}
		if _, from := siteScale(s); d.SpreadOf(model.SiteSD, at) >= 0 {
			final[at] = from(d.typical(s.Key))
		}
		switch s.Kind {
		case model.B0, model.Optimum:
			final[at] = final[at].Sub(d.meanYear(s.Variable))
		case model.C0:
			for _, trait := range d.Traits(s.Variable) {
				if !d.Relative() {
					final[at] = final[at].Sub(d.of(model.Kappa, trait).Mul(d.meanYear(trait)))
				}
			}
		}
	}
	d.row = final
}

// meanYear is the part of a variable's year effects that other parameters make up for.
func (d *decoder) meanYear(variable int) expr.Node {
	if d.Shared(model.YearSD, variable) < 0 {
		return d.g.Const(0)
	}
	return d.years(variable).mean
}
