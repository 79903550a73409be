package darwinfit

import "github.com/darwinlab/darwinlab/darwinfit/internal/model"

// Prior is a distribution for one parameter, in the data's units. Make one
// with Normal, LogNormal, Uniform or LogUniform. For a parameter that must be
// positive, it is cut off at zero.
type Prior struct {
	// Family is "normal", "lognormal", "uniform" or "loguniform".
	Family string
	// A and B are the arguments of the function of that name.
	A, B float64
}

// Normal returns the normal prior with the given mean and standard deviation.
func Normal(mean, sd float64) Prior { return Prior{"normal", mean, sd} }

// LogNormal returns the prior under which the parameter has the given median,
// and its natural logarithm is normal with standard deviation logSD.
func LogNormal(median, logSD float64) Prior { return Prior{"lognormal", median, logSD} }

// Uniform returns the prior that is flat between two bounds.
func Uniform(lower, upper float64) Prior { return Prior{"uniform", lower, upper} }

// LogUniform returns the prior that is flat in the parameter's logarithm
// between two positive bounds.
func LogUniform(lower, upper float64) Prior { return Prior{"loguniform", lower, upper} }

// String returns the prior as in "normal(0, 1)".
func (p Prior) String() string { return model.Prior(p).String() }
