package model

import (
	"maps"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
	"github.com/darwinlab/darwinlab/internal/text"
)

func (b *builder) pooled() bool { return b.spec.Pooled && len(b.Populations) > 1 }

// yearTerms are the good and bad years that sites share. A trait's optimum
// shifts with it, so selection does not see its year effect.
func (b *builder) yearTerms() []Term {
	shared := b.pooled() || b.unfitted // whose one population stands for many
	return []Term{
		{Name: "years of density", of: when(shared, b.species()), Setting: "partial pooling",
			Method: "Populations were partially pooled: their sizes, optima and trends in capacity come from common distributions, and they share year effects.",
			parameters: []parameter{{kind: YearSD, role: Nuisance, form: Variance, common: true,
				meaning: "shock to ln density that all sites share in one step"}},
			adds: adds(gain, `year`)},
		{Name: "years of traits", of: when(shared, b.measuredTraits()),
			parameters: []parameter{{kind: YearSD, role: Nuisance, form: Variance, unit: power(1), common: true,
				meaning: "passing shift of the trait that all sites share in one year"}},
			adds: adds(passing, `year`)},
	}
}

// addSites adds each site's own value of the parameters that differ between
// sites, the spread of those values, and the year effects.
func (b *builder) addSites() {
	for at, s := range slices.Clone(b.Slots) {
		asked := !s.Common && (slices.Contains(b.spec.BySite, s.Name) || slices.Contains(b.spec.BySite, s.general))
		if usual := s.Source != UsersValue && (s.Size != 0 || s.Kind == Habitat) && s.Variable < b.Measured(); asked || usual {
			b.addSiteValues(at, s)
		}
	}
	if b.hidden() {
		b.add(latent(Key{Kind: StartSD, Variable: HiddenTrait}, "sd_start["+hiddenName+"]", 0))
	}
	for v, variable := range b.Census.Variables {
		b.addYears(v, variable)
	}
	for _, v := range b.Densities() {
		sized := func(s Slot) bool { return s.Variable == v && s.Site != AllSites && s.Role == Biology }
		if b.formula != nil && !slices.ContainsFunc(b.Slots, sized) {
			years := &b.Terms[slices.IndexFunc(b.Terms, func(t Term) bool { return t.Name == "years of density" })]
			years.Warnings = append(years.Warnings, warning.OneCapacity.Say("All sites share the whole fitness function, so %s has one capacity everywhere. "+
				"If they differ in size, name the parameter that sets it with --by-site (Options.BySite).", b.Variables[v].Title()))
		}
	}
}

func latent(key Key, name string, least float64) Slot {
	return Slot{Key: key, Site: AllSites, Name: name, general: name, Role: Latent, Unit: 1, Min: least, Max: math.Inf(1)}
}

func (b *builder) addSiteValues(at int, s Slot) {
	about := func(kind Kind, least float64) Slot {
		return latent(Key{Kind: kind, Variable: s.Variable, Of: at}, string(kind)+"["+s.Name+"]", least)
	}
	spread := about(SiteSD, 0)
	spread.Role, spread.Unit, spread.Meaning = Spread, s.Unit, "spread of "+s.Name+" between sites"
	if s.Positive() {
		spread.Unit, spread.Meaning = 1, spread.Meaning+" (sd of its logarithm)"
	}
	if !b.add(spread) {
		return
	}
	// Sites follow their first rows, unless the user has said how far they spread.
	if s.Size != 0 && s.Variable < b.Measured() && !b.NamedAt(b.SpreadOf(SiteSD, at)) {
		rest := about(SiteRest, 0)
		rest.Unit = spread.Unit
		b.add(about(SiteSlope, math.Inf(-1)))
		b.add(rest)
	}
	b.Slots[at].Meaning += ", at a typical site"
	for site, p := range b.Populations {
		own := s
		own.Site, own.Name, own.Meaning = site, s.Name+suffix(p.Name), "this site's own "+s.Name
		own.general, own.Source, own.Value, own.Prior = own.Name, DefaultPrior, 0, Prior{}
		b.add(own)
	}
}

// addYears adds an effect for each step of a density, or each row of a trait.
func (b *builder) addYears(v int, variable census.Variable) {
	label, steps := "", map[int]bool{}
	if variable.IsTrait() {
		label = variable.Key + ","
	}
	for _, p := range b.Populations {
		for k := range p.Time {
			if k+1 < len(p.Time) || variable.IsTrait() {
				steps[p.First+k] = true
			}
		}
	}
	for _, step := range slices.Sorted(maps.Keys(steps)) {
		name := "year[" + label + text.Time(b.Origin+float64(step)*b.Step) + "]" + suffix(variable.Species)
		b.add(latent(Key{Kind: Year, Variable: v, Step: step}, name, math.Inf(-1)))
	}
}
