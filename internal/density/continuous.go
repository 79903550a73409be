package density

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/internal/expr"
)

var (
	logRootTwoPi  = math.Log(2*math.Pi) / 2
	locationScale = []Argument{{"y", Real}, {"mu", Real}, {"sigma", Positive}}
)

// asInfinite is where a shape has reached its limit to all digits. Holding it
// there keeps ∞ × 0 out of the formulas.
const asInfinite = 1e100

var continuous = map[string]*Distribution{
	"normal": {Arguments: locationScale, Location: 1, density: normal, tails: normalTails, draw: drawNormal},
	"std_normal": {
		Arguments: locationScale[:1], tails: normalTails, draw: drawNormal,
		density: func(x []node) node { return x[0].Square().Scale(-0.5).Shift(-logRootTwoPi) },
	},
	"lognormal": {
		Arguments: []Argument{{"y", Positive}, {"mu", Real}, {"sigma", Positive}}, Location: 1, Logarithmic: true,
		density: normal, tails: normalTails, draw: drawNormal,
	},
	"student_t": {
		Arguments: []Argument{{"y", Real}, {"nu", Positive}, {"mu", Real}, {"sigma", Positive}}, Location: 2,
		density: func(x []node) node {
			r, nu, sigma := x[0], x[1].Min(constant(x[1], asInfinite)), x[3]
			height := logRising(nu.Scale(0.5), constant(nu, 0.5)).Shift(-logRootTwoPi).Sub(sigma.Log())
			return height.Sub(nu.Shift(1).Scale(0.5).Mul(r.Square().Div(nu).Log1p()))
		},
		TailsAreCalls: true,
		tails:         func(x []node) (_, _ node) { return studentTails(x[0], x[1]) },
		draw: func(r *rand.Rand, p []float64) float64 {
			return r.NormFloat64() / math.Sqrt(drawGamma(r, p[0]/2)/(min(p[0], asInfinite)/2))
		},
	},
	"cauchy": {
		Arguments: locationScale, Location: 1,
		density:       func(x []node) node { return x[0].Square().Log1p().Add(x[2].Log().Shift(math.Log(math.Pi))).Neg() },
		TailsAreCalls: true,
		tails:         func(x []node) (_, _ node) { return studentTails(x[0], constant(x[0], 1)) },
		draw:          func(r *rand.Rand, _ []float64) float64 { return r.NormFloat64() / r.NormFloat64() },
	},
	"double_exponential": {
		Arguments: locationScale, Location: 1,
		density: func(x []node) node { return x[0].Abs().Add(x[2].Log().Shift(math.Ln2)).Neg() },
		tails:   func(x []node) (_, _ node) { return symmetricTails(x[0], distance(x[0]).Shift(math.Ln2).Neg()) },
		draw:    func(r *rand.Rand, _ []float64) float64 { return r.ExpFloat64() - r.ExpFloat64() },
	},
	"logistic": {
		Arguments: locationScale, Location: 1,
		density: func(x []node) node { return x[0].Softplus().Add(x[0].Neg().Softplus()).Add(x[2].Log()).Neg() },
		tails:   func(x []node) (_, _ node) { return x[0].Neg().Softplus().Neg(), x[0].Softplus().Neg() },
		draw:    func(r *rand.Rand, _ []float64) float64 { return math.Log(r.ExpFloat64() / r.ExpFloat64()) },
	},
	"gumbel": {
		Arguments: locationScale, Location: 1,
		density: func(x []node) node { return x[0].Add(x[0].Neg().Exp()).Add(x[2].Log()).Neg() },
		tails:   func(x []node) (_, _ node) { return swap(hazardTails(x[0].Neg())) },
		draw:    func(r *rand.Rand, _ []float64) float64 { return -math.Log(r.ExpFloat64()) },
	},
	"exponential": {
		Arguments: []Argument{{"y", NonNegative}, {"rate", Positive}},
		density:   func(x []node) node { return x[1].Log().Sub(x[1].Mul(x[0])) },
		tails: func(x []node) (_, _ node) {
			return fromUpper(expr.Where(below(x[1], 0), constant(x[1], math.NaN()), x[1]).Mul(x[0]).Neg())
		},
		draw: func(r *rand.Rand, p []float64) float64 { return r.ExpFloat64() / p[0] },
	},
	"gamma": {
		shapes:        1,
		Arguments:     []Argument{{"y", NonNegative}, {"shape", Positive}, {"rate", Positive}},
		density:       func(x []node) node { return gamma(x[0], x[1], x[2]) },
		TailsAreCalls: true,
		tails:         func(x []node) (_, _ node) { return incompleteGamma(x[1], x[2].Mul(x[0])) },
		draw:          func(r *rand.Rand, p []float64) float64 { return drawGamma(r, p[0]) / p[1] },
	},
	"chi_square": {
		shapes:        1,
		Arguments:     []Argument{{"y", NonNegative}, {"nu", Positive}},
		density:       func(x []node) node { return gamma(x[0], x[1].Scale(0.5), constant(x[0], 0.5)) },
		TailsAreCalls: true,
		tails:         func(x []node) (_, _ node) { return incompleteGamma(x[1].Scale(0.5), x[0].Scale(0.5)) },
		draw:          func(r *rand.Rand, p []float64) float64 { return 2 * drawGamma(r, p[0]/2) },
	},
	"inv_gamma": {
		Arguments: []Argument{{"y", Positive}, {"shape", Positive}, {"scale", Positive}},
		density: func(x []node) node {
			y, shape, scale := x[0], x[1], x[2]
			return shape.Mul(scale.Log()).Sub(shape.Lgamma()).Sub(shape.Shift(1).Mul(y.Log())).Sub(scale.Div(y))
		},
		TailsAreCalls: true,
		tails:         func(x []node) (_, _ node) { return swap(incompleteGamma(x[1], x[2].Div(x[0]))) },
		draw:          func(r *rand.Rand, p []float64) float64 { return p[1] / drawGamma(r, p[0]) },
	},
	"weibull": {
		shapes:    1,
		Arguments: []Argument{{"y", NonNegative}, {"shape", Positive}, {"scale", Positive}},
		density: func(x []node) node {
			shape, logRatio := x[1], x[0].Log().Sub(x[2].Log())
			hazard := expr.Where(x[0], shape.Mul(logRatio).Exp(), constant(shape, 0))
			return shape.Log().Sub(x[2].Log()).Add(Times(shape.Shift(-1), logRatio)).Sub(hazard)
		},
		tails: func(x []node) (_, _ node) {
			shape := expr.Where(above(x[1], 0), x[1], constant(x[1], math.NaN()))
			return hazardTails(impossibleIf(x[0].Not(), shape.Mul(x[0].Log().Sub(x[2].Log()))))
		},
		draw: func(r *rand.Rand, p []float64) float64 { return p[1] * math.Pow(r.ExpFloat64(), 1/p[0]) },
	},
	"pareto": {
		Arguments: []Argument{{"y", Domain{Text: "at least y_min", under: underArgument(1)}}, {"y_min", Positive}, {"shape", Positive}},
		density: func(x []node) node {
			return x[2].Log().Add(x[2].Mul(x[1].Log())).Sub(x[2].Shift(1).Mul(x[0].Log()))
		},
		tails: func(x []node) (_, _ node) {
			shape := expr.Where(above(x[2], 0), x[2], constant(x[2], math.NaN()))
			return fromUpper(shape.Mul(x[0].Sub(x[1]).Div(x[1]).Log1p()).Neg())
		},
		draw: func(r *rand.Rand, p []float64) float64 { return p[0] * math.Exp(r.ExpFloat64()/p[1]) },
	},
	"beta": {
		shapes:    2,
		Arguments: []Argument{{"y", Probability}, {"a", Positive}, {"b", Positive}},
		density: func(x []node) node {
			y, a, b := x[0], x[1], x[2]
			return Times(a.Shift(-1), y.Log()).Add(Times(b.Shift(-1), y.Neg().Log1p())).Sub(LogBeta(a, b))
		},
		TailsAreCalls: true,
		tails:         func(x []node) (_, _ node) { return incompleteBeta(x[1], x[2], x[0].Log(), x[0].Neg().Log1p()) },
		draw:          func(r *rand.Rand, p []float64) float64 { return drawBeta(r, p[0], p[1]) },
	},
	"uniform": {
		Arguments: []Argument{
			{"y", Domain{Text: "between min and max", under: underArgument(1), over: overArgument(2)}},
			{"min", Real}, {"max", Domain{Text: "above min", under: underArgument(1)}},
		},
		density: func(x []node) node { return x[2].Sub(x[1]).Log().Neg() },
		tails: func(x []node) (_, _ node) {
			width := x[2].Sub(x[1]).Log()
			return x[0].Sub(x[1]).Log().Sub(width), x[2].Sub(x[0]).Log().Sub(width)
		},
		draw: func(r *rand.Rand, p []float64) float64 { return p[0] + (p[1]-p[0])*r.Float64() },
	},
}

func normal(x []node) node { return x[0].Square().Scale(-0.5).Sub(x[2].Log().Shift(logRootTwoPi)) }

func normalTails(x []node) (lower, upper node) { return LogPhi(x[0]), LogPhi(x[0].Neg()) }

func gamma(y, shape, rate node) node {
	return shape.Mul(rate.Log()).Sub(shape.Lgamma()).Add(Times(shape.Shift(-1), y.Log())).Sub(rate.Mul(y))
}

// studentTails rests on P(|T| > t) = Iₓ(ν/2, ½), with x = ν/(ν + t²).
func studentTails(t, nu node) (lower, upper node) {
	// Beyond nearlyNormal, rounding x costs more than the distance from the normal.
	// The logs have no slope at t = 0 itself, so it moves by a nudge.
	const nearlyNormal, nudge = 1e9, 1e-100
	t = expr.Where(below(t.Abs(), nudge), t.Shift(2*nudge), t)
	nu = nu.Min(constant(nu, nearlyNormal))
	logOdds := t.Abs().Log().Scale(2).Sub(nu.Log())
	outside, _ := incompleteBeta(nu.Scale(0.5), constant(nu, 0.5), logOdds.Softplus().Neg(), logOdds.Neg().Softplus().Neg())
	return symmetricTails(t, outside.Shift(-math.Ln2))
}

// symmetricTails returns both tails at r, given the log of the smaller.
func symmetricTails(r, smaller node) (lower, upper node) {
	larger := smaller.Exp().Neg().Log1p()
	return expr.Where(below(r, 0), smaller, larger), expr.Where(below(r, 0), larger, smaller)
}

// hazardTails returns both tails, given the log of the cumulative hazard.
func hazardTails(logHazard node) (lower, upper node) {
	const tiny = -40 // below it, ln(1 − e⁻ʰ) is ln h to all digits
	lower, upper = fromUpper(logHazard.Exp().Neg())
	certain := above(logHazard, -tiny)
	return expr.Where(below(logHazard, tiny), logHazard, expr.Where(certain, constant(lower, 0), lower)), upper
}

func fromUpper(upper node) (_, _ node) { return Log1mExp(upper), upper }

func swap(a, b node) (_, _ node) { return b, a }

func drawNormal(r *rand.Rand, _ []float64) float64 { return r.NormFloat64() }

func drawGamma(r *rand.Rand, shape float64) float64 {
	return distuv.Gamma{Alpha: min(max(shape, 1/asInfinite), asInfinite), Beta: 1, Src: r}.Rand()
}

// drawBeta works with the logs of two gamma draws, which for small shapes would
// both underflow.
func drawBeta(r *rand.Rand, a, b float64) float64 {
	logGamma := func(shape float64) float64 { return math.Log(drawGamma(r, shape+1)) - r.ExpFloat64()/shape }
	return 1 / (1 + math.Exp(logGamma(b)-logGamma(a)))
}
