package model

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Prior is a distribution that the user gave to a parameter, in the data's units.
type Prior struct {
	Family string
	A, B   float64
}

// String returns the prior as in "normal(0, 1)".
func (p Prior) String() string { return fmt.Sprintf("%s(%g, %g)", p.Family, p.A, p.B) }

// leastShape keeps a beta distribution's weight off the last digits near 0 and 1.
const leastShape = 0.2

// problem says what is wrong with p as a prior, or returns "".
func (p Prior) problem(positive bool) string {
	switch {
	case !slices.Contains([]string{"normal", "lognormal", "uniform", "loguniform", "beta"}, p.Family):
		return "make it with Normal, LogNormal, Uniform, LogUniform or Beta"
	case !draws.Finite(p.B - p.A):
		return "give finite numbers"
	case p.Family == "beta" && min(p.A, p.B) < leastShape:
		return fmt.Sprintf("both its numbers must be at least %g", leastShape)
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

// AtScore returns the value whose rank under p is that of z under the
// standard normal distribution.
func (p Prior) AtScore(z float64, positive bool) float64 {
	switch p.Family {
	case "beta":
		return distuv.Beta{Alpha: p.A, Beta: p.B}.Quantile(distuv.UnitNormal.CDF(z))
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
	if cut := p.A / p.B; positive && cut < farCut {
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

// farCut is the number of standard deviations beyond which cutting a normal
// prior off at zero changes nothing.
const farCut = 30

// Sample returns the parameter as a smooth function of a coordinate z of the
// sampler, and minus the log of the density that the prior gives to z. That
// density is exact, and is about the standard normal one.
func (p Prior) Sample(z expr.Node, positive bool) (value, cost expr.Node) {
	switch {
	case p.Family == "beta":
		// The coordinate is the logit, less its mean and over about its standard deviation.
		width := math.Sqrt(1/p.A + 1/p.B + 0.5/(p.A*p.A) + 0.5/(p.B*p.B))
		logit := z.Scale(width).Shift(mathext.Digamma(p.A) - mathext.Digamma(p.B))
		return logit.Logistic(), logit.Neg().Softplus().Scale(p.A).Add(logit.Softplus().Scale(p.B)).Shift(mathext.Lbeta(p.A, p.B) - math.Log(width))
	case p.Family == "lognormal":
		return z.Scale(p.B).Exp().Scale(p.A), NormalCost(z)
	case p.Family == "normal" && (!positive || p.A/p.B >= farCut):
		return z.Scale(p.B).Shift(p.A), NormalCost(z)
	case p.Family == "normal":
		// A softplus bends the line away from zero. Its slope is a logistic.
		width := p.B / (1 - min(p.A/p.B, 0))
		bend := width / 2
		line := z.Scale(width).Shift(max(p.A, 0)).Scale(1 / bend)
		value = line.Softplus().Scale(bend)
		kept := distuv.UnitNormal.CDF(p.A / p.B)
		return value, NormalCost(value.Shift(-p.A).Scale(1 / p.B)).Add(line.Neg().Softplus()).Shift(math.Log(kept * p.B / width))
	}
	// Page's (1977) approximation to the normal CDF is logistic(a·z + b·z³).
	const a, b = 1.5976, 0.070566
	logit := z.Square().Scale(b).Shift(a).Mul(z)
	cost = logit.Softplus().Add(logit.Neg().Softplus()).Sub(z.Square().Scale(3 * b).Shift(a).Log())
	if p.Family == "loguniform" {
		return logit.Logistic().Scale(math.Log(p.B / p.A)).Exp().Scale(p.A), cost
	}
	if positive {
		p.A = max(p.A, 0)
	}
	return logit.Logistic().Scale(p.B - p.A).Shift(p.A), cost
}

// NormalCost is minus the log of the standard normal density.
func NormalCost(z expr.Node) expr.Node { return z.Square().Shift(draws.LogTwoPi).Scale(0.5) }

// LogNormal returns median·exp(width·t).
func LogNormal(t expr.Node, median, width float64) expr.Node {
	return t.Scale(width).Shift(math.Log(median)).Exp()
}
