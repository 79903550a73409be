package density

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/internal/expr"
)

var discrete = map[string]*Distribution{
	"bernoulli": {
		Arguments: []Argument{{"y", binary}, {"p", Probability}}, Discrete: true,
		density: func(x []node) node {
			y, p := x[0], x[1]
			if p.InRow() {
				// One logarithm serves both outcomes.
				return within(Probability, p, expr.Where(y, p, complement(p)).Log())
			}
			return within(Probability, p, expr.Where(y, p.Log(), p.Neg().Log1p()))
		},
		tails: func(x []node) (_, _ node) {
			return within(Probability, x[1], x[1].Neg().Log1p()), within(Probability, x[1], x[1].Log())
		},
		draw: func(r *rand.Rand, p []float64) float64 { return drawBinomial(r, 1, p[0]) },
	},
	"bernoulli_logit": {
		Arguments: []Argument{{"y", binary}, {"logit", Real}}, Discrete: true,
		density: func(x []node) node { return x[0].Scale(-2).Shift(1).Mul(x[1]).Softplus().Neg() },
		draw:    func(r *rand.Rand, p []float64) float64 { return drawBinomial(r, 1, logistic(p[0])) },
	},
	"binomial": {
		Arguments: []Argument{{"y", successes}, {"n", NonNegative}, {"p", Probability}}, Discrete: true,
		density: func(x []node) node {
			return within(Probability, x[2], binomial(x[0], x[1], x[2].Log(), x[2].Neg().Log1p()))
		},
		TailsAreCalls: true,
		tails: func(x []node) (_, _ node) {
			return incompleteBeta(x[1].Sub(x[0]), x[0].Shift(1), x[2].Neg().Log1p(), x[2].Log())
		},
		draw: func(r *rand.Rand, p []float64) float64 { return drawBinomial(r, p[0], p[1]) },
	},
	"binomial_logit": {
		Arguments: []Argument{{"y", successes}, {"n", NonNegative}, {"logit", Real}}, Discrete: true,
		density: func(x []node) node { return binomial(x[0], x[1], x[2].Neg().Softplus().Neg(), x[2].Softplus().Neg()) },
		draw:    func(r *rand.Rand, p []float64) float64 { return drawBinomial(r, p[0], logistic(p[1])) },
	},
	"beta_binomial": {
		Arguments: []Argument{{"y", successes}, {"n", NonNegative}, {"a", Positive}, {"b", Positive}}, Discrete: true,
		density: func(x []node) node {
			y, n, a, b := x[0], x[1], x[2], x[3]
			spread := logRising(a, y).Add(logRising(b, n.Sub(y))).Sub(logRising(a.Add(b), n))
			return within(Positive, a.Min(b), binomial(y, n, b.Div(a).Log1p().Neg(), a.Div(b).Log1p().Neg()).Add(spread))
		},
		draw: func(r *rand.Rand, p []float64) float64 { return drawBinomial(r, p[0], drawBeta(r, p[1], p[2])) },
	},
	"poisson": {
		Arguments: []Argument{{"y", Count}, {"mean", NonNegative}}, Discrete: true,
		density:       func(x []node) node { return within(NonNegative, x[1], poisson(x[0], x[1], x[1].Log())) },
		TailsAreCalls: true,
		tails:         func(x []node) (_, _ node) { return swap(incompleteGamma(x[0].Shift(1), x[1])) },
		draw:          func(r *rand.Rand, p []float64) float64 { return drawPoisson(r, p[0]) },
	},
	"poisson_log": {
		Arguments: []Argument{{"y", Count}, {"logMean", Real}}, Discrete: true,
		density: func(x []node) node { return poisson(x[0], x[1].Exp(), x[1]) },
		draw:    func(r *rand.Rand, p []float64) float64 { return drawPoisson(r, math.Exp(p[0])) },
	},
	"neg_binomial_2": {
		Arguments: []Argument{{"y", Count}, {"mean", NonNegative}, {"phi", Positive}}, Discrete: true,
		density: func(x []node) node {
			mean, phi := x[1], x[2].Min(constant(x[2], asInfinite))
			return within(NonNegative, mean, negativeBinomial(x[0], mean.Log(), phi, mean.Div(phi).Log1p()))
		},
		TailsAreCalls: true,
		tails: func(x []node) (_, _ node) {
			const nearlyPoisson = 1e9 // beyond it, rounding costs more than the distance from the Poisson
			mean, phi := x[1], x[2].Min(constant(x[2], nearlyPoisson))
			logRest := impossibleIf(mean.Not(), phi.Div(mean).Log1p().Neg())
			return incompleteBeta(phi, x[0].Shift(1), mean.Div(phi).Log1p().Neg(), logRest)
		},
		draw: func(r *rand.Rand, p []float64) float64 { return drawNegativeBinomial(r, p[0], p[1]) },
	},
	"neg_binomial_2_log": {
		Arguments: []Argument{{"y", Count}, {"logMean", Real}, {"phi", Positive}}, Discrete: true,
		density: func(x []node) node {
			phi := x[2].Min(constant(x[2], asInfinite))
			return negativeBinomial(x[0], x[1], phi, x[1].Sub(phi.Log()).Softplus())
		},
		draw: func(r *rand.Rand, p []float64) float64 { return drawNegativeBinomial(r, math.Exp(p[0]), p[1]) },
	},
}

// within rejects a parameter outside its domain, where the formula alone might
// give a number.
func within(d Domain, parameter, density node) node {
	return impossibleIf(d.Outside(parameter, nil), density)
}

func binomial(y, n, logSuccess, logFailure node) node {
	return LogChoose(n, y).Add(Times(y, logSuccess)).Add(Times(n.Sub(y), logFailure))
}

func poisson(y, mean, logMean node) node { return Times(y, logMean).Sub(mean).Sub(LogFactorial(y)) }

// negativeBinomial has the variance mean + mean²/phi. logExcess is ln(1 + mean/phi).
func negativeBinomial(y, logMean, phi, logExcess node) node {
	ways := logRising(phi, y).Sub(LogFactorial(y))
	return within(Positive, phi, ways.Add(Times(y, logMean)).Sub(y.Add(phi).Mul(logExcess)))
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// drawBinomial halves the trials by their median order statistic until few are
// left (Devroye, Non-Uniform Random Variate Generation, 1986, X.4.3).
func drawBinomial(r *rand.Rand, n, p float64) (successes float64) {
	const few, most = 16, 1 << 53
	if !(n <= most) || math.IsNaN(p) {
		return math.NaN()
	}
	for n = math.Floor(n); n > few; {
		rank := math.Floor((n + 1) / 2)
		if median := drawBeta(r, rank, n+1-rank); median < p {
			successes, n, p = successes+rank, n-rank, (p-median)/(1-median)
		} else {
			n, p = rank-1, p/median
		}
	}
	for range int(n) {
		if r.Float64() < p {
			successes++
		}
	}
	return successes
}

func drawPoisson(r *rand.Rand, mean float64) float64 {
	// Beyond this the normal is as close as the rejection method's arithmetic.
	const nearlyNormal = 1e10
	if !(mean <= nearlyNormal) {
		return math.Round(mean + math.Sqrt(mean)*r.NormFloat64())
	}
	return distuv.Poisson{Lambda: mean, Src: r}.Rand()
}

func drawNegativeBinomial(r *rand.Rand, mean, phi float64) float64 {
	return drawPoisson(r, mean*drawGamma(r, phi)/min(phi, asInfinite))
}
