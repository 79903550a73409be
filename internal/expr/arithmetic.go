package expr

import "math"

// Add returns n + m.
func (n Node) Add(m Node) Node { return n.g.apply(opAdd, n, m) }

// Sub returns n − m.
func (n Node) Sub(m Node) Node { return n.g.apply(opSub, n, m) }

// Mul returns n × m. A constant 0 gives 0, whatever the other factor.
func (n Node) Mul(m Node) Node { return n.g.apply(opMul, n, m) }

// Div returns n / m.
func (n Node) Div(m Node) Node { return n.g.apply(opDiv, n, m) }

// Pow returns n to the power m.
func (n Node) Pow(m Node) Node { return n.g.apply(opPow, n, m) }

// Min returns the lesser of n and m, or NaN if either is NaN.
func (n Node) Min(m Node) Node { return n.g.apply(opMin, n, m) }

// Max returns the greater of n and m, or NaN if either is NaN.
func (n Node) Max(m Node) Node { return n.g.apply(opMax, n, m) }

// Less returns 1 if n < m, and otherwise 0.
func (n Node) Less(m Node) Node { return n.g.apply(opLess, n, m) }

// LessEq returns 1 if n ≤ m, and otherwise 0.
func (n Node) LessEq(m Node) Node { return n.g.apply(opLessEq, n, m) }

// Equal returns 1 if n = m, and otherwise 0.
func (n Node) Equal(m Node) Node { return n.g.apply(opEqual, n, m) }

// Not returns 1 if n is 0, and otherwise 0.
func (n Node) Not() Node { return n.Equal(n.g.Const(0)) }

// Scale returns c × n.
func (n Node) Scale(c float64) Node { return n.Mul(n.g.Const(c)) }

// Shift returns n + c.
func (n Node) Shift(c float64) Node { return n.Add(n.g.Const(c)) }

// Square returns n².
func (n Node) Square() Node { return n.Mul(n) }

// Inverse returns 1/n.
func (n Node) Inverse() Node { return n.g.Const(1).Div(n) }

// Neg returns −n.
func (n Node) Neg() Node { return n.g.apply(opNeg, n) }

// Abs returns |n|.
func (n Node) Abs() Node { return n.g.apply(opAbs, n) }

// Sqrt returns √n.
func (n Node) Sqrt() Node { return n.g.apply(opSqrt, n) }

// Exp returns eⁿ.
func (n Node) Exp() Node { return n.g.apply(opExp, n) }

// Log returns ln n.
func (n Node) Log() Node { return n.g.apply(opLog, n) }

// Log1p returns ln(1 + n).
func (n Node) Log1p() Node { return n.g.apply(opLog1p, n) }

// Tanh returns the hyperbolic tangent of n.
func (n Node) Tanh() Node { return n.g.apply(opTanh, n) }

// Softplus returns ln(1 + eⁿ).
func (n Node) Softplus() Node { return n.g.apply(opSoftplus, n) }

// Logistic returns 1/(1 + e⁻ⁿ).
func (n Node) Logistic() Node { return n.g.apply(opLogistic, n) }

// Sin returns the sine of n.
func (n Node) Sin() Node { return n.g.apply(opSin, n) }

// Cos returns the cosine of n.
func (n Node) Cos() Node { return n.g.apply(opCos, n) }

// Floor returns the greatest whole number that is at most n.
func (n Node) Floor() Node { return n.g.apply(opFloor, n) }

// LogAddExp returns ln(eⁿ + eᵐ), without overflow.
func (n Node) LogAddExp(m Node) Node {
	gap := n.Sub(m) // NaN if both are the same infinity
	return n.g.apply(opLogAddExp, n, m, Where(gap.Equal(gap), gap, n.g.Const(0)))
}

// Where returns a if cond is not 0, and otherwise b. The branch that is not
// taken never makes the value or a derivative NaN.
func Where(cond, a, b Node) Node { return cond.g.apply(opWhere, cond, a, b) }

// stirling holds B₂ₖ/(2k(2k − 1)), where B are the Bernoulli numbers.
var stirling = [...]float64{1. / 12, -1. / 360, 1. / 1260, -1. / 1680, 1. / 1188, -691. / 360360, 1. / 156}

// StirlingFrom is the argument from which Stirling's series is right to 1e-15.
const StirlingFrom = 8

// StirlingSeries returns ln Γ(n) − (n − ½) ln n + n − ½ ln 2π for n ≥ StirlingFrom,
// as Σ stirling[k]/n²ᵏ⁺¹ (Abramowitz and Stegun, 6.1.40).
func (n Node) StirlingSeries() Node { return n.stirlingSum().Mul(n.Inverse()) }

func (n Node) stirlingSum() Node {
	series := n.g.Const(0)
	for k := len(stirling) - 1; k >= 0; k-- {
		series = series.Mul(n.Inverse().Square()).Shift(stirling[k])
	}
	return series
}

// Rising returns Γ(n + StirlingFrom)/Γ(n), which is n(n + 1)…(n + 7).
func (n Node) Rising() Node {
	// The factors n + k and n + 7 − k multiply to pair + k(7 − k).
	pair := n.Mul(n.Shift(StirlingFrom - 1))
	return pair.Mul(pair.Shift(6)).Mul(pair.Shift(10).Mul(pair.Shift(12)))
}

// Lgamma returns ln Γ(n) for n ≥ 0, and NaN below. A small n is first raised to
// where Stirling's series holds. Being plain arithmetic, it has derivatives of
// every order.
func (n Node) Lgamma() Node {
	g := n.g
	if v, ok := n.Value(); ok && v >= 0 {
		v, _ = math.Lgamma(v)
		return g.Const(v)
	}
	small := n.Less(g.Const(StirlingFrom))
	z := Where(small, n.Shift(StirlingFrom), n)
	product := n.Rising()
	product = Where(n.Less(g.Const(0)), g.Const(math.NaN()), Where(small, product, g.Const(1)))
	series := z.stirlingSum()
	leading := z.Shift(-0.5).Mul(z.Log().Shift(-1)).Shift(math.Log(2*math.Pi)/2 - 0.5)
	return leading.Add(series.Mul(z.Inverse())).Sub(product.Log())
}

// compute is the definition of each arithmetic operation.
func (o op) compute(a, b, c float64) float64 {
	switch o {
	case opAdd:
		return a + b
	case opSub:
		return a - b
	case opMul:
		return a * b
	case opDiv:
		return a / b
	case opPow:
		return math.Pow(a, b)
	case opMin:
		return min(a, b)
	case opMax:
		return max(a, b)
	case opLess:
		return indicator(a < b)
	case opLessEq:
		return indicator(a <= b)
	case opEqual:
		return indicator(a == b)
	case opWhere:
		if a != 0 {
			return b
		}
		return c
	case opLogAddExp:
		return max(a, b) + math.Log1p(math.Exp(-math.Abs(c)))
	case opFloor:
		return math.Floor(a)
	case opNeg:
		return -a
	case opAbs:
		return math.Abs(a)
	case opSqrt:
		return math.Sqrt(a)
	case opExp:
		return math.Exp(a)
	case opLog:
		return math.Log(a)
	case opLog1p:
		return math.Log1p(a)
	case opTanh:
		return math.Tanh(a)
	case opSoftplus:
		return max(a, 0) + math.Log1p(math.Exp(-math.Abs(a)))
	case opLogistic:
		return math.Exp(min(a, 0)) / (1 + math.Exp(-math.Abs(a)))
	case opSin:
		return math.Sin(a)
	case opCos:
		return math.Cos(a)
	}
	panic("expr: not an arithmetic operation")
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
