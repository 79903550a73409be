package syntax

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/internal/simd"
)

func dense(rows [][]float64) *mat.Dense {
	return mat.NewDense(len(rows), len(rows[0]), slices.Concat(rows...))
}

// weigh returns the sum of the products of two matrices' elements.
func weigh(a, b mat.Matrix) float64 {
	var products mat.Dense
	products.MulElem(a, b)
	return mat.Sum(&products)
}

func product(factors ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(factors...)
	return &p
}

// The sizes fall on each side of that at which operations become calls.
var sizes = []int{1, 3, 9, 14}

func TestGaussianProcessesMatchGonumHoweverTheyAreWritten(t *testing.T) {
	const start = "a, r, s, mu := param(), param(0, 1), param(), param()\n"
	for _, n := range sizes {
		rng := rand.New(rand.NewPCG(3, 4))
		x, y, rows := randomVector(rng, n), randomVector(rng, n), randomMatrix(rng, 10, n)
		squares, covariance := randomMatrix(rng, n, n), mat.NewSymDense(n, nil)
		for i := range x {
			for j := range x {
				squares[i][j] = (x[i] - x[j]) * (x[i] - x[j])
			}
		}
		normal := func(p []float64) *distmv.Normal {
			for i := range x {
				for j := range x {
					covariance.SetSym(i, j, p[0]*p[0]*math.Exp(-squares[i][j]/(2*p[1]*p[1])))
				}
				covariance.SetSym(i, i, p[0]*p[0]+p[2])
			}
			d, _ := distmv.NewNormal(slices.Repeat(p[3:4], n), covariance, nil)
			return d
		}
		d := data{"n": n, "x": x, "y": y, "Y": rows, "D": squares}
		for _, k := range []string{
			"K := add_diag(gp_exp_quad_cov(x, a, r), s)",
			"K := a*a*exp(-D/(2*r*r)) + diag_matrix(s + zeros(n))",
			"K := zeros(n, n)\nfor i := range n { K[i] = a*a*exp(-square(x-x[i])/(2*r*r)); K[i][i] += s }",
			"K := zeros(n, n)\nfor i := range n { for j := i; j < n; j++ { K[i][j] = a*a*exp(-square(x[i]-x[j])/(2*r*r)); K[j][i] = K[i][j] } }\nK += s*identity_matrix(n)",
		} {
			checkEverywhere(t, start+k+"\nreturn multi_normal_cholesky_lpdf(y, mu, cholesky_decompose(K))", d, func(p []float64) float64 { return normal(p).LogProb(y) })
		}
		k := start + "K := add_diag(gp_exp_quad_cov(x, a, r), s)\n"
		checkEverywhere(t, k+"return -0.5*(dot(y-mu, dot(inverse_spd(K), y-mu)) + log_determinant_spd(K) + n*log(2*pi))", d, func(p []float64) float64 { return normal(p).LogProb(y) })
		each := func(p []float64) (total float64) {
			for _, row := range rows {
				total += normal(p).LogProb(row)
			}
			return total
		}
		checkEverywhere(t, k+"return sum(multi_normal_lpdf(Y, rep_vector(mu, n), K))", d, each)
		checkEverywhere(t, k+"L, c := cholesky_decompose(K), 0\nfor _, row := range Y { c += multi_normal_cholesky_lpdf(row, mu, L) }\nreturn c", d, each)
	}
}

func TestMatricesOfParametersMatchGonum(t *testing.T) {
	for _, n := range sizes {
		rng := rand.New(rand.NewPCG(5, 6))
		weights, v := randomMatrix(rng, n, n), randomVector(rng, n)
		d, w, vector := data{"n": n, "W": weights, "v": v}, dense(weights), mat.NewVecDense(n, v)
		lower := func(a *mat.Dense) *mat.TriDense {
			var s mat.SymDense
			var c mat.Cholesky
			var l mat.TriDense
			s.SymOuterK(1, a)
			s.AddSym(&s, mat.NewDiagDense(n, v))
			c.Factorize(&s)
			c.LTo(&l)
			return &l
		}
		const factor = "cholesky_decompose(add_diag(tcrossprod(A), v))"
		for source, meaning := range map[string]func(a *mat.Dense) float64{
			"sum(A * outer(v, v*0+1))":            func(a *mat.Dense) float64 { return mat.Inner(vector, a, ones(n)) },
			"sum(W * transpose(A))":               func(a *mat.Dense) float64 { return weigh(w, a.T()) },
			"sum(W * dot(A, dot(W, A)))":          func(a *mat.Dense) float64 { return weigh(w, product(a, w, a)) },
			"dot(dot(v, A), dot(A, diagonal(A)))": func(a *mat.Dense) float64 { return mat.Inner(vector, product(a, a, a.DiagView()), ones(n)) },
			"sum(quad_form_diag(A, v) * W)": func(a *mat.Dense) float64 {
				return weigh(w, product(mat.NewDiagDense(n, v), a, mat.NewDiagDense(n, v)))
			},
			"sum(W * " + factor + ")": func(a *mat.Dense) float64 { return weigh(w, lower(a)) },
			"sum(W * mdivide_left_tri_low(" + factor + ", A))": func(a *mat.Dense) float64 {
				var x mat.Dense
				if err := x.Solve(lower(a), a); err != nil {
					t.Fatal(err)
				}
				return weigh(w, &x)
			},
			"dot(dot(" + factor + ", A[0]), v)": func(a *mat.Dense) float64 { return mat.Inner(vector, lower(a), a.RowView(0)) },
		} {
			checkEverywhere(t, "A := params(n, n)\nreturn "+source, d, func(x []float64) float64 { return meaning(mat.NewDense(n, n, x)) })
		}
	}
}

func ones(n int) *mat.VecDense { return mat.NewVecDense(n, slices.Repeat([]float64{1}, n)) }

func TestAFactorThatDoesNotExistIsNaNOnlyWhereItIsUsed(t *testing.T) {
	for _, n := range sizes[1:] {
		c := compile(t, simd.Backends()[0], `a, b := param(), param()
			K := add_diag(rep_matrix(0.1, n, n)*b, a)
			K[0][1] += where(b > 5, 0.01, 0)
			if b < 0 { return a*b }
			return sum(cholesky_decompose(K))`, data{"n": n})
		got := c.results([]float64{-3, -2}, []float64{-3, 2}, []float64{3, 6}, []float64{3, 2})
		if !slices.Equal(got[0], []float64{6, -2, -3}) || !math.IsNaN(got[1][0]) || !math.IsNaN(got[2][0]) || floats.HasNaN(got[3]) {
			t.Errorf("size %d: got %v", n, got)
		}
	}
}

func TestTheLibraryMeansWhatStanDoes(t *testing.T) {
	d := data{"k": []float64{2, 0, 1}, "y": []float64{0, 2, 1, 1, 2, 2, 0, 1, 2, 2}}
	shares := func(x []float64) []float64 { return floats.ScaleTo(make([]float64, 3), 1/floats.Sum(x), x) }
	lgamma := func(v float64) float64 { v, _ = math.Lgamma(v); return v }
	categories := func(x []float64) float64 {
		p := shares(x)
		return 2*math.Log(p[0]) + 3*math.Log(p[1]) + 5*math.Log(p[2])
	}
	for source, meaning := range map[string]func(x []float64) float64{
		"inv(a) + inv_sqrt(b) + log2(c) + log10(a) + log1m(b) + tan(c) + expm1(a) + expm1(3*b+1)": func(x []float64) float64 {
			return 1/x[0] + 1/math.Sqrt(x[1]) + math.Log2(x[2]) + math.Log10(x[0]) + math.Log(1-x[1]) + math.Tan(x[2]) + math.Expm1(x[0]) + math.Expm1(3*x[1]+1)
		},
		"a*ceil(1.2) + b*round(-2.5) + c*round(2.4)": func(x []float64) float64 { return 2*x[0] - 3*x[1] + 2*x[2] },
		"log_inv_logit(a) - log1m_inv_logit(a) + inv_cloglog(b) + Phi(c) + inv_logit(0)": func(x []float64) float64 {
			return x[0] + 1 - math.Exp(-math.Exp(x[1])) + distuv.UnitNormal.CDF(x[2]) + 0.5
		},
		"log_diff_exp(a+1, b) + log_mix(a, b, c) + log_sum_exp(a, c) + lbeta(a, b) + lchoose(3+a, c)": func(x []float64) float64 {
			a, b, c := x[0], x[1], x[2]
			return math.Log((math.Exp(a+1)-math.Exp(b))*(a*math.Exp(b)+(1-a)*math.Exp(c))*(math.Exp(a)+math.Exp(c))) +
				lgamma(a) + lgamma(b) - lgamma(a+b) + lgamma(4+a) - lgamma(c+1) - lgamma(4+a-c)
		},
		"prod(v) + dot_self(v) + variance(k) + num_elements(append_row(v, 1)) + softmax(log(v))[1]": func(x []float64) float64 {
			return floats.Prod(x) + floats.Dot(x, x) + 1 + 4 + shares(x)[1]
		},
		"dirichlet_lpdf(v/sum(v), k+v)": func(x []float64) float64 {
			return distmv.NewDirichlet([]float64{2 + x[0], x[1], 1 + x[2]}, nil).LogProb(shares(x))
		},
		"sum(categorical_lpmf(y, v/sum(v)))":     categories,
		"sum(categorical_logit_lpmf(y, log(v)))": categories,
		"multinomial_lpmf(k, v/sum(v))": func(x []float64) float64 {
			return math.Log(3 * shares(x)[0] * shares(x)[0] * shares(x)[2])
		},
		"exp(dirichlet_lpdf(v+1, 2)) + exp(categorical_lpmf(0, v+1)) + a": func(x []float64) float64 { return x[0] },
		"func() float64 { w := zeros(12); w[2:5] = v; w[10:] = a; return sum(cumulative_sum(w)) }()": func(x []float64) float64 {
			return 13*x[0] + 9*x[1] + 8*x[2]
		},
		"sum(gamma_lccdf(y+a, b, c)) + sum(student_t_lcdf(y, 3*a, b, c))": func(x []float64) (total float64) {
			for _, y := range d["y"].([]float64) {
				total += math.Log(distuv.Gamma{Alpha: x[1], Beta: x[2]}.Survival(y+x[0]) * distuv.StudentsT{Nu: 3 * x[0], Mu: x[1], Sigma: x[2]}.CDF(y))
			}
			return total
		},
		"func() float64 { e, t := a, 0; for _, n := range y { t += poisson_lcdf(n, b) + poisson_cdf(n, e); e *= c }; return t }()": func(x []float64) (total float64) {
			for i, y := range d["y"].([]float64) {
				total += math.Log(distuv.Poisson{Lambda: x[1]}.CDF(y)) + distuv.Poisson{Lambda: x[0] * math.Pow(x[2], float64(i))}.CDF(y)
			}
			return total
		},
	} {
		checkEverywhere(t, "v := params(3, 0, 1)\na, b, c := v[0], v[1], v[2]\nreturn "+source, d, meaning)
	}
}

func TestConstrainedParametersHaveGradients(t *testing.T) {
	for _, n := range sizes[1:] {
		rng := rand.New(rand.NewPCG(7, 8))
		d := data{"n": n, "v": randomVector(rng, n), "Y": randomMatrix(rng, 10, n)}
		for _, source := range []string{
			"p := simplex(n)\nreturn dirichlet_lpdf(p, v) + dot(p, v)",
			"P := simplex(10, n)\nreturn sum(P*Y)",
			"x, y := ordered(n), positive_ordered(n)\nreturn dot(x*y, v)",
			"a := param()\nb, c, d := params(n, a, 2+v), param(a, inf), param(-inf, a)\nreturn dot(b, v)*c*d",
			"L, eta, s := cholesky_corr(n), param(0, inf), params(n, 0, inf)\n" +
				"return lkj_corr_cholesky_lpdf(L, eta) + 1e-3*sum(multi_normal_cholesky_lpdf(Y, 0, diag_pre_multiply(s, L)))",
		} {
			checkEverywhere(t, source, d, nil)
		}
	}
}

func TestDifferentialEquationsMatchTheirSolutions(t *testing.T) {
	for _, times := range [][]float64{{2}, {1, 1.5, 1.5, 2, 2.001, 3, 4, 5, 6, 7, 30}} {
		total := func(solution func(t float64) float64) (sum float64) {
			for _, t := range times {
				sum += t * solution(t-1)
			}
			return sum
		}
		for system, meaning := range map[string]func(x []float64) float64{
			"ode_rk45(func(t float64, y []float64) []float64 { return a*y*(1 - y/exp(b)) }, []float64{c*1e-6}, 1, times)": func(x []float64) float64 {
				return total(func(t float64) float64 {
					return math.Exp(x[1]) / (1 + (math.Exp(x[1])/(x[2]*1e-6)-1)*math.Exp(-x[0]*t))
				})
			},
			"ode_rk45_tol(func(t, y, w) { return []float64{y[1], -w*w*y[0]} }, []float64{b, c}, 1, times, 1e-10, 1e-10, 1e5, a)": func(x []float64) float64 {
				return total(func(t float64) float64 { return x[1]*math.Cos(x[0]*t) + x[2]/x[0]*math.Sin(x[0]*t) })
			},
			"ode_rk45(func(t, y) { return b*cos(t) + mean(y)*0 + zeros(12) + mean(y-y[0]) }, rep_vector(a*c, 12), 1, times)": func(x []float64) float64 {
				return total(func(t float64) float64 { return x[0]*x[2] + x[1]*(math.Sin(t+1)-math.Sin(1)) })
			},
			"ode_rk45(func(t, y) { return -dot(cholesky_decompose(identity_matrix(9)*a), y) }, rep_vector(b+c, 9), 1, times)": func(x []float64) float64 {
				return total(func(t float64) float64 { return (x[1] + x[2]) * math.Exp(-math.Sqrt(x[0])*t) })
			},
		} {
			checkEverywhere(t, "a, b, c := param(), param(), param()\nreturn dot(times, column("+system+", 0))", data{"times": times}, meaning)
		}
	}
}

func TestASolutionThatBlowsUpIsNaNAndSparesItsNeighbours(t *testing.T) {
	c := compile(t, simd.Backends()[0], "a := param()\nreturn ode_rk45(func(t, y) { return y*y }, []float64{a}, 0, []float64{1})[0][0]", nil)
	got := c.results([]float64{2}, []float64{0.5}, []float64{-1e200})
	if !math.IsNaN(got[0][0]) || !floats.EqualApprox(got[1], []float64{1, 4}, 1e-6) || !math.IsNaN(got[2][0]) {
		t.Errorf("got %v, want NaN, [1 4] and NaN", got)
	}
}
