package syntax

import (
	"go/token"
	"math"

	"github.com/darwinlab/darwinlab/internal/expr"
)

type node = expr.Node

// scalarFunction is applied to vectors and matrices element by element.
type scalarFunction struct {
	arity int
	apply func(args []node) node
}

func of1(f func(a node) node) scalarFunction {
	return scalarFunction{1, func(x []node) node { return f(x[0]) }}
}

func of2(f func(a, b node) node) scalarFunction {
	return scalarFunction{2, func(x []node) node { return f(x[0], x[1]) }}
}

func of3(f func(a, b, c node) node) scalarFunction {
	return scalarFunction{3, func(x []node) node { return f(x[0], x[1], x[2]) }}
}

func of4(f func(a, b, c, d node) node) scalarFunction {
	return scalarFunction{4, func(x []node) node { return f(x[0], x[1], x[2], x[3]) }}
}

func identity(a node) node { return a }

var unaryOperators = map[token.Token]scalarFunction{
	token.ADD: of1(identity), token.SUB: of1(node.Neg), token.NOT: of1(node.Not),
}

var binaryOperators = map[token.Token]scalarFunction{
	token.ADD: of2(node.Add), token.SUB: of2(node.Sub), token.MUL: of2(node.Mul), token.QUO: of2(node.Div),
	token.LSS: of2(node.Less), token.LEQ: of2(node.LessEq), token.EQL: of2(node.Equal),
	token.GTR:  of2(func(a, b node) node { return b.Less(a) }),
	token.GEQ:  of2(func(a, b node) node { return b.LessEq(a) }),
	token.NEQ:  of2(func(a, b node) node { return a.Equal(b).Not() }),
	token.REM:  of2(func(a, b node) node { return a.Sub(b.Mul(truncate(a.Div(b)))) }),
	token.LAND: of2(and), token.LOR: of2(or),
}

func truncate(a node) node { return expr.Where(isNegative(a), a.Neg().Floor().Neg(), a.Floor()) }

func isNegative(a node) node { return a.Less(a.Graph().Const(0)) }

var elementary = map[string]scalarFunction{
	"exp": of1(node.Exp), "log": of1(node.Log), "log1p": of1(node.Log1p), "sqrt": of1(node.Sqrt),
	"abs": of1(node.Abs), "sin": of1(node.Sin), "cos": of1(node.Cos), "tanh": of1(node.Tanh),
	"softplus": of1(node.Softplus), "logistic": of1(node.Logistic), "lgamma": of1(node.Lgamma),
	"floor": of1(node.Floor), "int": of1(truncate), "float64": of1(identity),
	"pow": of2(node.Pow), "logaddexp": of2(node.LogAddExp), "where": of3(expr.Where),
	"logit": of1(func(p node) node { return p.Log().Sub(p.Neg().Log1p()) }),
	"isnan": of1(func(a node) node { return a.Equal(a).Not() }),
}

// densities holds log densities and log probabilities, constants included. They
// have Stan's names, and its order of arguments.
var densities = map[string]scalarFunction{
	"normal_lpdf": of3(normal),
	"lognormal_lpdf": of3(func(y, mu, sigma node) node {
		return impossibleIf(y.LessEq(y.Graph().Const(0)), normal(y.Log(), mu, sigma).Sub(y.Log()))
	}),
	"student_t_lpdf": of4(func(y, nu, mu, sigma node) node {
		power := nu.Shift(1).Scale(0.5)
		constant := power.Lgamma().Sub(nu.Scale(0.5).Lgamma()).Sub(nu.Scale(math.Pi).Log().Scale(0.5)).Sub(sigma.Log())
		return constant.Sub(power.Mul(standard(y, mu, sigma).Square().Div(nu).Log1p()))
	}),
	"cauchy_lpdf": of3(func(y, mu, sigma node) node {
		return standard(y, mu, sigma).Square().Log1p().Add(sigma.Log().Shift(math.Log(math.Pi))).Neg()
	}),
	"double_exponential_lpdf": of3(func(y, mu, sigma node) node {
		return standard(y, mu, sigma).Abs().Add(sigma.Log().Shift(math.Ln2)).Neg()
	}),
	"exponential_lpdf": of2(func(y, rate node) node {
		return impossibleIf(isNegative(y), rate.Log().Sub(rate.Mul(y)))
	}),
	"gamma_lpdf": of3(func(y, shape, rate node) node {
		constant := shape.Mul(rate.Log()).Sub(shape.Lgamma())
		return impossibleIf(isNegative(y), constant.Add(times(shape.Shift(-1), y.Log())).Sub(rate.Mul(y)))
	}),
	"inv_gamma_lpdf": of3(func(y, shape, scale node) node {
		constant := shape.Mul(scale.Log()).Sub(shape.Lgamma())
		return impossibleIf(y.LessEq(y.Graph().Const(0)), constant.Sub(shape.Shift(1).Mul(y.Log())).Sub(scale.Div(y)))
	}),
	"beta_lpdf": of3(func(y, a, b node) node {
		constant := a.Add(b).Lgamma().Sub(a.Lgamma()).Sub(b.Lgamma())
		kernel := times(a.Shift(-1), y.Log()).Add(times(b.Shift(-1), y.Neg().Log1p()))
		return impossibleIf(or(isNegative(y), y.Graph().Const(1).Less(y)), constant.Add(kernel))
	}),
	"bernoulli_lpmf": of2(func(y, p node) node {
		return impossibleIf(isOutside(y, y.Graph().Const(1)), expr.Where(y, p, p.Neg().Shift(1)).Log())
	}),
	"bernoulli_logit_lpmf": of2(func(y, logit node) node {
		return impossibleIf(isOutside(y, y.Graph().Const(1)), y.Scale(-2).Shift(1).Mul(logit).Softplus().Neg())
	}),
	"binomial_lpmf": of3(func(y, n, p node) node {
		return impossibleIf(isOutside(y, n), logChoose(n, y).Add(times(y, p.Log())).Add(times(n.Sub(y), p.Neg().Log1p())))
	}),
	"binomial_logit_lpmf": of3(func(y, n, logit node) node {
		return impossibleIf(isOutside(y, n), logChoose(n, y).Add(y.Mul(logit)).Sub(n.Mul(logit.Softplus())))
	}),
	"poisson_lpmf": of2(func(y, mean node) node {
		return impossibleIf(or(isNoCount(y), isNegative(mean)), times(y, mean.Log()).Sub(mean).Sub(logFactorial(y)))
	}),
	"poisson_log_lpmf": of2(func(y, logMean node) node {
		return impossibleIf(isNoCount(y), y.Mul(logMean).Sub(logMean.Exp()).Sub(logFactorial(y)))
	}),
	"neg_binomial_2_lpmf": of3(func(y, mean, phi node) node {
		return impossibleIf(isNegative(mean), negativeBinomial(y, mean, times(y, mean.Log()), phi))
	}),
	"neg_binomial_2_log_lpmf": of3(func(y, logMean, phi node) node {
		return negativeBinomial(y, logMean.Exp(), y.Mul(logMean), phi)
	}),
}

func standard(y, mu, sigma node) node { return y.Sub(mu).Div(sigma) }

func normal(y, mu, sigma node) node {
	return standard(y, mu, sigma).Square().Scale(-0.5).Sub(sigma.Log().Shift(math.Log(2*math.Pi) / 2))
}

// negativeBinomial has the variance mean + mean²/phi.
func negativeBinomial(y, mean, yLogMean, phi node) node {
	ways := y.Add(phi).Lgamma().Sub(phi.Lgamma()).Sub(logFactorial(y))
	return impossibleIf(isNoCount(y), ways.Add(yLogMean).Sub(y.Mul(phi.Log())).Sub(y.Add(phi).Mul(mean.Div(phi).Log1p())))
}

// times returns count × logarithm, with 0 ln 0 taken as 0.
func times(count, logarithm node) node {
	if count.IsData() {
		return expr.Where(count, count.Mul(logarithm), count.Graph().Const(0))
	}
	// A count that is a parameter has a slope at 0.
	g := count.Graph()
	return expr.Where(and(logarithm.Equal(g.Const(math.Inf(-1))), count.Not()), g.Const(0), count.Mul(logarithm))
}

func impossibleIf(cond, density node) node {
	return expr.Where(cond, cond.Graph().Const(math.Inf(-1)), density)
}

func isNoCount(y node) node { return or(isNegative(y), y.Floor().Less(y)) }

// isOutside holds unless y is one of 0, 1, …, n. A missing y is outside.
func isOutside(y, n node) node { return or(isNoCount(y), y.LessEq(n).Not()) }

func logFactorial(n node) node { return n.Shift(1).Lgamma() }

func logChoose(n, k node) node {
	return logFactorial(n).Sub(logFactorial(k)).Sub(logFactorial(n.Sub(k)))
}
