package model

import "slices"

// Named is a well-known model of counts alone.
type Named struct {
	// Name is what Options.Fitness takes, and Title what a comparison shows.
	Name, Title, Meaning string
	source               string
}

// NamedModels lists them. Each is written in the growth rate r and the
// carrying capacity K, which counts show more directly than other forms.
func NamedModels() []Named {
	return []Named{
		{"ricker", "Ricker", "growth falls in proportion to density", `r * (1 - density/K)`},
		{"gompertz", "Gompertz", "growth falls with the logarithm of density", `r * (log(K) - log(density))`},
		{"beverton-holt", "Beverton–Holt", "crowding caps the young, and never overshoots", `r - log1p((exp(r) - 1) * density/K)`},
		{"theta-logistic", "theta-logistic", "growth falls with a power of density", `r * (1 - exp(theta*(log(density) - log(K))))`},
		{"allee", "Allee", "sparse populations grow poorly too", `r * (1 - density/K) + log(density) - log(density + allee) + log1p(allee/K)`},
		{"delayed", "delayed", "as Gompertz, and last step's density regulates too", `r * (log(K) - log(density)) + delay * (log(density) - log(previous))`},
	}
}

// freeName is a parameter of a formula.
type freeName struct {
	name, meaning string
	// prior is the default, which only a named model has.
	prior Prior
	// scalesWithDensity makes the prior's first number a multiple of the mean density.
	scalesWithDensity bool
	// size is 1 if it is in proportion to a site's size, -1 if inversely so, and otherwise 0.
	size float64
}

// describeNamed returns a parameter of the named models, with its default prior.
func describeNamed(name string) freeName {
	all := []freeName{
		{"r", "strength of regulation: about the log growth of a sparse population", Prior{"lognormal", 0.35, 1}, false, 0},
		{capacityName, "carrying capacity", Prior{"lognormal", 1, 1}, true, 1},
		{"theta", "shape of competition: 1 is Ricker's, and near 0 Gompertz's", Prior{"lognormal", 1, 0.8}, false, 0},
		{"allee", "density at which half of the animals fail to breed", Prior{"lognormal", 0.1, 1.2}, true, 0},
		{"delay", "strength of the regulation that acts a step late", Prior{"normal", 0, 0.6}, false, 0},
	}
	return all[slices.IndexFunc(all, func(f freeName) bool { return f.name == name })]
}

// capacityName is the named models' carrying capacity, which differs between sites.
const capacityName = "K"
