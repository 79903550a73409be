package density

import (
	"math"

	"github.com/darwinlab/darwinlab/internal/expr"
)

// Expm1 returns eˣ − 1. Near 0 it is 2t/(1 − t), with t = tanh(x/2).
func Expm1(x expr.Node) expr.Node {
	t := x.Scale(0.5).Tanh()
	return expr.Where(below(x.Abs(), 1), t.Scale(2).Div(complement(t)), x.Exp().Shift(-1))
}

// Log1mExp returns ln(1 − eˣ), for x ≤ 0 (Mächler, Accurately computing
// log(1 − exp(−|a|)), 2012).
func Log1mExp(x expr.Node) expr.Node {
	return expr.Where(below(x, -math.Ln2), x.Exp().Neg().Log1p(), Expm1(x).Neg().Log())
}

// erfcSeries gives (1 + 2z) exp(z²) erfc z for z ≥ 0, in powers of (z − 4)/(z + 4).
// It interpolates at Chebyshev points, in the form of Shepherd and Laframboise
// (Math. Comp. 36, 1981), and is right to 1e-15.
var erfcSeries = []float64{
	1.2329951186255526, -0.1396211168405625, 0.015379652102610162, 0.0680970542546862, -0.10103906603585294,
	0.09373283499865172, -0.06633036582050367, 0.0371675155318432, -0.01619773397992426, 0.005031970032548695,
	-0.0007577737141838885, -0.00019925700412184815, 0.0001506231178516207, -2.439811794207995e-05, -1.1225140354449658e-05,
	5.707239573693257e-06, 2.980596055322769e-07, -8.218020654813044e-07, 7.111912428010423e-08, 1.0683442926744586e-07,
	-1.6357383982124768e-08, -1.2544825403855518e-08, 1.5712153638319064e-09, 9.655408225482863e-10,
}

// LogPhi returns the log of the standard normal CDF, with all its digits in both tails.
func LogPhi(x expr.Node) expr.Node {
	const farthest = 1e150 // beyond it the square overflows anyway
	z := distance(x).Min(constant(x, farthest)).Scale(1 / math.Sqrt2)
	t, series := complement(z.Shift(4).Inverse().Scale(8)), constant(x, 0)
	for k := len(erfcSeries) - 1; k >= 0; k-- {
		series = series.Mul(t).Shift(erfcSeries[k])
	}
	tail := series.Div(z.Scale(4).Shift(2)).Log().Sub(z.Square())
	finite := expr.Where(below(x, 0), tail, tail.Exp().Neg().Log1p())
	return impossibleIf(below(x, -farthest), finite)
}

// logRising returns ln Γ(a + d) − ln Γ(a) − d ln a, for a > 0 and d ≥ 0. Stirling's
// series for the two is subtracted term by term, so it tends to 0 as a grows,
// where the plain difference loses every digit.
func logRising(a, d node) node {
	small := below(a, expr.StirlingFrom)
	z := expr.Where(small, a.Shift(expr.StirlingFrom), a)
	end := z.Add(d)
	ratio := end.Shift(-0.5).Mul(d.Div(z).Log1p()).Sub(d).Add(end.StirlingSeries().Sub(z.StirlingSeries()))
	factors := expr.Where(small, a.Add(d).Rising().Div(a.Rising()), constant(a, 1))
	return ratio.Add(d.Mul(z.Log().Sub(a.Log()))).Sub(factors.Log())
}

// LogBeta returns ln B(a, b), and keeps its digits where one is far the larger.
func LogBeta(a, b expr.Node) expr.Node {
	ordered := a.LessEq(b)
	small, large := expr.Where(ordered, a, b), expr.Where(ordered, b, a)
	return small.Lgamma().Sub(logRising(large, small)).Sub(small.Mul(large.Log()))
}

// LogChoose returns the log of the binomial coefficient.
func LogChoose(n, k expr.Node) expr.Node {
	edge := k.Not()
	if n.IsData() && k.IsData() {
		edge = or(edge, k.Equal(n))
	} else if !k.IsData() {
		edge = constant(k, 0)
	}
	return expr.Where(edge, constant(k, 0), LogBeta(k.Shift(1), n.Sub(k).Shift(1)).Add(n.Log1p()).Neg())
}

// LogFactorial returns ln n!.
func LogFactorial(n expr.Node) expr.Node { return n.Shift(1).Lgamma() }

// Times returns count × logarithm, with 0 ln 0 taken as 0.
func Times(count, logarithm expr.Node) expr.Node {
	zero := constant(count, 0)
	if count.IsData() {
		return expr.Where(count, count.Mul(logarithm), zero)
	}
	// A count that is a parameter has a slope at 0.
	infinite := logarithm.Abs().Equal(constant(count, math.Inf(1)))
	return expr.Where(expr.Where(infinite, count.Not(), zero), zero, count.Mul(logarithm))
}

// incompleteGamma returns the logs of the regularised incomplete gamma functions
// P(a, x) and Q(a, x). The smaller comes from its series or continued fraction.
func incompleteGamma(a, x node) (lower, upper node) {
	left := x.Less(a.Shift(1))
	near := a.Mul(x.Log()).Sub(x).Sub(a.Lgamma()).Add(a.Graph().Map(gammaFraction, a, x).Log())
	near = impossibleIf(or(x.Not(), x.Equal(constant(x, math.Inf(1)))), near)
	far := Log1mExp(near)
	return expr.Where(left, near, far), expr.Where(left, far, near)
}

// incompleteBeta returns the logs of Iₓ(a, b) and of 1 less that, given the logs of
// x and of 1 − x.
func incompleteBeta(a, b, logX, logRest node) (lower, upper node) {
	left := logX.Exp().Less(a.Shift(1).Div(a.Add(b).Shift(2)))
	first, second, logNear := expr.Where(left, a, b), expr.Where(left, b, a), expr.Where(left, logX, logRest)
	fraction := a.Graph().Map(betaFraction, first, second, logNear.Exp())
	near := a.Mul(logX).Add(b.Mul(logRest)).Sub(LogBeta(a, b)).Add(fraction.Div(first).Log())
	near = impossibleIf(logNear.Equal(constant(a, math.Inf(-1))), near)
	far := Log1mExp(near)
	return expr.Where(left, near, far), expr.Where(left, far, near)
}

func constant(like node, v float64) node { return like.Graph().Const(v) }

func below(x node, v float64) node { return x.Less(constant(x, v)) }

func above(x node, v float64) node { return constant(x, v).Less(x) }

// distance is |x|. Unlike Abs, its slope at 0 is always that of the side that below
// does not take, so a function that is pieced together there has the right one.
func distance(x node) node { return expr.Where(below(x, 0), x.Neg(), x) }

func complement(p node) node { return constant(p, 1).Sub(p) }

func or(a, b node) node { return expr.Where(a, constant(a, 1), b) }

func impossibleIf(cond, density node) node {
	return expr.Where(cond, constant(cond, math.Inf(-1)), density)
}
