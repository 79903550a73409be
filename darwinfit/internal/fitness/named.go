package fitness

// Named is a well-known model of counts alone.
type Named struct {
	// Name is what Options.Fitness takes, and Title what a comparison shows.
	Name, Title, Meaning, Source string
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
