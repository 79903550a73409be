package syntax

import (
	"go/token"

	"github.com/darwinlab/darwinlab/internal/density"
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

func identity(a node) node { return a }

var unaryOperators = map[token.Token]scalarFunction{
	token.ADD: of1(identity), token.SUB: of1(node.Neg), token.NOT: of1(node.Not),
}

var binaryOperators = map[token.Token]scalarFunction{
	token.ADD: of2(node.Add), token.SUB: of2(node.Sub), token.MUL: of2(node.Times), token.QUO: of2(node.Div),
	token.LSS: of2(node.Less), token.LEQ: of2(node.LessEq), token.EQL: of2(node.Equal),
	token.GTR:  of2(func(a, b node) node { return b.Less(a) }),
	token.GEQ:  of2(func(a, b node) node { return b.LessEq(a) }),
	token.NEQ:  of2(func(a, b node) node { return a.Equal(b).Not() }),
	token.REM:  of2(func(a, b node) node { return a.Sub(b.Mul(truncate(a.Div(b)))) }),
	token.LAND: of2(and), token.LOR: of2(or),
}

func truncate(a node) node { return expr.Where(isNegative(a), a.Neg().Floor().Neg(), a.Floor()) }

func isNegative(a node) node { return a.Less(a.Graph().Const(0)) }

// elementary holds the functions that work by element. library.txt has more.
var elementary = map[string]scalarFunction{
	"exp": of1(node.Exp), "log": of1(steep(node.Log)), "log1p": of1(node.Log1p), "sqrt": of1(steep(node.Sqrt)),
	"abs": of1(node.Abs), "sin": of1(node.Sin), "cos": of1(node.Cos), "tanh": of1(node.Tanh),
	"softplus": of1(node.Softplus), "logistic": of1(node.Logistic), "lgamma": of1(node.Lgamma),
	"floor": of1(node.Floor), "int": of1(truncate), "float64": of1(identity),
	"pow": of2(power), "logaddexp": of2(node.LogAddExp), "where": of3(expr.Where),
	"logit": of1(func(p node) node { return p.Log().Sub(p.Neg().Log1p()) }),
	"isnan": of1(func(a node) node { return a.Equal(a).Not() }),
	"expm1": of1(density.Expm1), "log1m_exp": of1(density.Log1mExp), "lmultiply": of2(multiplyLog),
	"lbeta": of2(density.LogBeta), "lchoose": of2(density.LogChoose),
}

// aliases holds Stan's names for functions that have another here.
var aliases = map[string]string{
	"inv_logit": "logistic", "log1p_exp": "softplus", "log_sum_exp": "logsumexp", "cumulative_sum": "cumsum",
	"fabs": "abs", "fmin": "min", "fmax": "max", "is_nan": "isnan", "trunc": "int", "dot_product": "dot",
	"size": "len", "rows": "len", "zeros_vector": "zeros", "cov_exp_quad": "gp_exp_quad_cov",
	"multiply_lower_tri_self_transpose": "tcrossprod",
}

func steep(f func(node) node) func(node) node {
	return func(a node) node { return a.Steep(f) }
}

func power(a, b node) node {
	if p, ok := b.Value(); ok && p >= 1 {
		return a.Pow(b)
	}
	return a.Steep(func(base node) node { return base.Pow(b) })
}

func multiplyLog(a, b node) node { return density.Times(a, b.Steep(node.Log)) }
