package darwinfit

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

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
func (p Prior) String() string { return fmt.Sprintf("%s(%g, %g)", p.Family, p.A, p.B) }

// problem says what is wrong with p as a prior, or returns "".
func (p Prior) problem(positive bool) string {
	switch {
	case p.Family != "normal" && p.Family != "lognormal" && p.Family != "uniform" && p.Family != "loguniform":
		return "make it with Normal, LogNormal, Uniform or LogUniform"
	case !isFinite(p.B - p.A):
		return "give finite numbers"
	case (p.Family == "lognormal" || p.Family == "loguniform") && p.A <= 0:
		return "its first number must be positive"
	case (p.Family == "normal" || p.Family == "lognormal") && p.B <= 0:
		return "its standard deviation must be positive; to hold a parameter at one value, fix it"
	case (p.Family == "uniform" || p.Family == "loguniform") && p.A >= p.B:
		return "its lower bound must be below its upper bound"
	case positive && (p.Family == "uniform" && p.B <= 0 || p.Family == "normal" && p.A < -5*p.B):
		return "the parameter is positive, so put the prior's weight above zero"
	}
	return ""
}

// atScore returns the value whose rank under p is that of z under the
// standard normal distribution.
func (p Prior) atScore(z float64, positive bool) float64 {
	switch p.Family {
	case "lognormal":
		return p.A * math.Exp(p.B*z)
	case "loguniform":
		return p.A * math.Exp(math.Log(p.B/p.A)*distuv.UnitNormal.CDF(z))
	case "uniform":
		if positive {
			p.A = max(p.A, 0)
		}
		return p.A + (p.B-p.A)*distuv.UnitNormal.CDF(z)
	}
	if cut := p.A / p.B; positive && cut < 30 {
		// Each tail is worked from its own end, where it keeps its digits.
		kept := distuv.UnitNormal.CDF(cut)
		if above := kept * distuv.UnitNormal.CDF(-z); above < 0.5 {
			z = -distuv.UnitNormal.Quantile(above)
		} else {
			z = distuv.UnitNormal.Quantile(distuv.UnitNormal.CDF(-cut) + kept*distuv.UnitNormal.CDF(z))
		}
	}
	return p.A + p.B*z
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
