package model

import (
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// The default priors of partial pooling. docs/sites.md gives them in words.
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
func siteScale(s Slot) (to, from func(expr.Node) expr.Node) {
	if s.Form == Logarithm || !s.Positive() {
		same := func(v expr.Node) expr.Node { return v }
		return same, same
	}
	power := map[Form]float64{Plain: 1, Precision: -2, Variance: 2}[s.Form]
	return func(v expr.Node) expr.Node { return v.Log().Scale(1 / power) }, func(v expr.Node) expr.Node { return v.Scale(power).Exp() }
}

// averaged reports that a shared slot's prior holds for the average of the sites
// at hand, and that the slot differs from it. A prior of the user's holds for
// the slot itself.
func (l *Layout) averaged(shared int) bool {
	for site := range l.Populations {
		if at := l.At(l.Slots[shared].Key, site); at != shared && l.NamedAt(at) {
			return false
		}
	}
	_, held := l.HeldAt(shared)
	return !held && (!l.NamedAt(shared) || l.Slots[shared].suggested)
}

// siteSDPrior is built on how much the sites differ in size or mean trait. For
// other parameters it is built on the width of their own prior.
func siteSDPrior(d *decoder, s Slot) expr.Node {
	base := d.Slots[s.B]
	to, _ := siteScale(base)
	median := d.g.Const(siteShare)
	switch prior, given := d.Priors[base.Name]; {
	case d.followsFirst(s.B):
		return d.wholeSpread(s)
	case d.SizeLike(base):
		var centres []float64
		for site := range d.Populations {
			centres = append(centres, d.summary(site, base.A).centre)
		}
		median = d.g.Const(max(draws.RootMeanSquare(centres), leastSiteSD(base)))
	case base.Kind == Habitat && !given:
		return logNormal(d.score(s), trendShare*d.habitatWidth(s.A), trendSpread)
	case base.Kind == B0: // a site's c0 follows it, so it sets the site's rate of return
		median = d.g.Const(siteShare * returnWidth)
	case given:
		at := func(score float64) expr.Node {
			return to(d.g.Const(base.Standard(prior.AtScore(score, base.Positive()))))
		}
		median = at(1).Sub(at(0)).Abs().Scale(siteShare)
	case d.inputs[s.B] != expr.Node{} && !base.Positive():
		at := func(score float64) expr.Node {
			return d.g.Substitute([]expr.Node{d.value(s.B)}, map[expr.Node]expr.Node{d.inputs[s.B]: d.g.Const(score)})[0]
		}
		median = at(1).Sub(at(0)).Abs().Scale(siteShare)
	}
	return logNormal(d.score(s), 1, siteWidth).Mul(median)
}

// sitePrior draws a site's own value about the typical site's.
func sitePrior(d *decoder, s Slot) expr.Node {
	_, from := siteScale(s)
	return from(d.typical(s.Key).Add(d.sites(s.Key).deviations[d.At(s.Key, s.Site)]))
}

// typical returns a parameter of the typical site, on the scale on which sites differ.
func (d *decoder) typical(key Key) expr.Node {
	shared := d.At(key, AllSites)
	to, _ := siteScale(d.Slots[shared])
	if !d.Has(Key{SiteSD, key.A, shared}) || d.idle(shared) {
		return to(d.value(shared))
	}
	return to(d.value(shared)).Sub(d.sites(key).mean)
}

// atSite returns a site's parameter of a variable.
func (d *decoder) atSite(kind Kind, variable, site int) expr.Node {
	return d.value(d.At(Key{kind, variable, 0}, site))
}

// sites returns the deviations of the sites' own values of a parameter.
func (d *decoder) sites(key Key) *family {
	if f := d.families[key]; f != nil {
		return f
	}
	shared := d.At(key, AllSites)
	slots, _ := d.members(func(s Slot) bool { return s.Key == key && s.Site != AllSites })
	spread, slope, first := d.get(SiteSD, key.A, shared), d.get(SiteSlope, key.A, shared), d.firstValues(key.A)
	rest := spread
	if d.followsFirst(shared) {
		rest = d.get(SiteRest, key.A, shared)
	}
	hints := make([]hint, len(slots))
	for i, at := range slots {
		hints[i] = d.siteHint(d.Slots[at], d.averaged(shared))
		hints[i].guess = hints[i].guess.Sub(slope.Scale(first.values[d.Slots[at].Site]))
	}
	scores := d.exchangeable(slots, rest, hints, d.averaged(shared))
	chance := d.g.Const(0)
	if d.averaged(shared) { // the mean of the first values is as much a matter of chance as the rest
		chance = spread.Sub(rest).Mul(mean(d.g, scores))
	}
	deviations := make([]expr.Node, len(slots))
	for i, at := range slots {
		deviations[i] = slope.Scale(first.values[d.Slots[at].Site]).Add(rest.Mul(scores[i])).Add(chance)
		if hints[i].count == 0 {
			deviations[i] = spread.Mul(scores[i])
		}
		deviations[i] = deviations[i].Add(d.tilt(d.Slots[at]))
	}
	d.families[key] = d.newFamily(slots, deviations, hints, d.averaged(shared))
	return d.families[key]
}

// tilt makes sites exchangeable in the competition at their own optimum, rather
// than at u. Otherwise large sites that happen to have large traits would count
// as evidence for kappa.
func (d *decoder) tilt(s Slot) expr.Node {
	sum := d.g.Const(0)
	if s.Kind != C0 || !d.loadDependsOnTraits() {
		return sum
	}
	for _, trait := range d.Traits(s.A) {
		u := d.of(U, trait)
		own := d.atSite(Kappa, trait, s.Site).Mul(d.atSite(Optimum, trait, s.Site).Sub(u))
		sum = sum.Add(own).Sub(d.of(Kappa, trait).Mul(d.typical(Key{Optimum, trait, 0}).Sub(u)))
	}
	return sum
}

func yearSDPrior(d *decoder, s Slot) expr.Node {
	return logNormal(d.score(s), yearCentre*d.Frame.Variables[s.A].Change, yearWidth).Square()
}

// yearPrior is what all sites share in one year: a shock to ln density, or a
// passing shift of a trait.
func yearPrior(d *decoder, s Slot) expr.Node { return d.years(s.A).deviations[d.At(s.Key, AllSites)] }

// years returns a variable's year effects.
func (d *decoder) years(variable int) *family {
	key := Key{YearSD, variable, 0}
	if f := d.families[key]; f != nil {
		return f
	}
	slots, all := d.members(func(s Slot) bool { return s.Kind == Year && s.A == variable })
	// A trait that nothing draws back has no level of its own.
	absorbed := d.byDefault(Optimum, variable) || !d.Links.Regulation
	if d.Variables[variable].IsDensity() {
		absorbed = d.byDefault(B0, variable)
	}
	sd, hints := d.of(YearSD, variable).Sqrt(), d.yearHints(variable, slots)
	effects := d.exchangeable(slots, sd, hints, all && absorbed)
	for i, score := range effects {
		effects[i] = sd.Mul(score)
	}
	d.families[key] = d.newFamily(slots, effects, hints, all && absorbed)
	return d.families[key]
}

// toTypical turns the row's parameters from those of the average site and year
// at hand into those of the typical site and year.
func (d *decoder) toTypical() {
	if !d.Pooled {
		return
	}
	final := make([]expr.Node, len(d.row))
	for at, s := range d.Slots {
		if final[at] = d.row[at]; d.inputs[at] == (expr.Node{}) || d.NamedAt(at) && !s.suggested {
			continue
		}
		if _, from := siteScale(s); d.Has(Key{SiteSD, s.A, at}) {
			final[at] = from(d.typical(s.Key))
		}
		switch s.Kind {
		case B0, Optimum:
			final[at] = final[at].Sub(d.meanYear(s.A))
		case C0:
			for _, trait := range d.Traits(s.A) {
				if d.loadDependsOnTraits() {
					final[at] = final[at].Sub(d.of(Kappa, trait).Mul(d.meanYear(trait)))
				}
			}
		}
	}
	d.row = final
}

// meanYear is the part of a variable's year effects that other parameters make up for.
func (d *decoder) meanYear(variable int) expr.Node {
	if d.Shared(YearSD, variable) < 0 {
		return d.g.Const(0)
	}
	return d.years(variable).mean
}
