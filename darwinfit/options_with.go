package darwinfit

import (
	"maps"
	"slices"
)

// WithFixed returns a copy of o in which a parameter is held at a value, in
// place of any prior that o gives it. The copy shares no map or slice with o.
func (o Options) WithFixed(name string, value float64) Options {
	o = o.without(name)
	o.Fixed[name] = value
	return o
}

// WithPrior returns a copy of o in which a parameter has the given prior, in
// place of any value that o fixes. The copy shares no map or slice with o.
func (o Options) WithPrior(name string, prior Prior) Options {
	o = o.without(name)
	o.Priors[name] = prior
	return o
}

// without returns a copy of o that says nothing of a parameter, and whose maps are not nil.
func (o Options) without(name string) Options {
	fixed, priors := map[string]float64{}, map[string]Prior{}
	maps.Copy(fixed, o.Fixed)
	maps.Copy(priors, o.Priors)
	delete(fixed, name)
	delete(priors, name)
	o.Fixed, o.Priors = fixed, priors
	o.Effects, o.BySite = slices.Clone(o.Effects), slices.Clone(o.BySite)
	return o
}
