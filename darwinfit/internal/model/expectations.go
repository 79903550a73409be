package model

// expectations holds the numbers in the default priors that depend on the kind of study.
type expectations struct {
	// The median rate at which ln density returns to its mean, and the sd of its
	// logarithm. A rate of 0 selects the prior that a trait's rate has.
	returnRate, returnSpread float64
	// sigma is the median of σ times the typical change of ln density. The
	// smaller it is, the more a trait is expected to matter to growth.
	sigma float64
	// errorShare is the median of the observation sd over the process sd.
	errorShare float64
	// meanGrowth is the sd of growth at the means, in sds of its long-run noise.
	meanGrowth float64
	// habitat is the sd of the capacity's trend, in typical changes of ln density.
	habitat float64
}

// expected returns those of a study. Counts alone are often indices of large
// areas, which are more weakly regulated than the populations whose traits are
// measured. bench/environment and bench/backtest measure what these numbers do.
func (s *Spec) expected() expectations {
	switch {
	case !s.Drifting: // saved results and published figures rest on these
		return expectations{sigma: 3, errorShare: 0.8, meanGrowth: 0.4}
	case s.Measured() == len(s.Densities()):
		return expectations{returnRate: 0.08, returnSpread: 1.3, sigma: 10, errorShare: 1.1, meanGrowth: 0.6, habitat: 0.27}
	}
	return expectations{returnRate: 0.3, returnSpread: 1.1, sigma: 0.7, errorShare: 0.6, meanGrowth: 0.6, habitat: 0.22}
}
