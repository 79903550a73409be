package syntax

import "testing"

func TestHabitsOfStanAndRGetAdvice(t *testing.T) {
	const start = "mu, sigma := param(), param(0, inf)\n"
	cases := []mistaken{
		{"y ⟶~ normal(mu, sigma);", "subtract sum(normal_lpdf(y, mu, sigma))"},
		{"for i := range y { y[i] ⟶~ poisson(exp(mu)) }", "sum(poisson_lpmf(y[i], exp(mu)))"},
		{"return sum(y ⟶.* y)", "write * alone"},
		{"return sum(y⟶./y)", "write / alone"},
		{"return ⟶X[mu, sigma]", "m[i][j]"},
		{"return X[0⟶, 1]", "m[i][j]"},
		{"return sum(X[⟶, 1])", "column(m, j)"},
		{"return sum(X ⟶%*% y)", "dot(a, b)"},
		{"return sum(X⟶' * y)", "transpose(m)"},
		{"return ⟶sigam", "did you mean sigma?"},
		{"return sum(⟶weigth)", "did you mean weight?"},
		{"return ⟶tau", "tau := param()"},
		{"return ⟶Inf", "write inf"},
		{"return ⟶nromal_lpdf(1, mu, sigma)", "did you mean normal_lpdf?"},
		{"return ⟶poisson_lpdf(1, sigma)", "did you mean poisson_lpmf?"},
		{"return ⟶normal_lupdf(1, mu, sigma)", "did you mean normal_lpdf?"},
		{"return ⟶dnorm(1, mu, sigma)", "normal_lpdf(y, mu, sigma)"},
		{"return ⟶length(y)", "len(v)"},
		{"return ⟶y(1)", "index it with [ ]"},
		{"return sum(normal_lpdf(y ⟶| mu, sigma))", "a comma in the place of |"},
		{"⟶target += mu\nreturn mu", "return -target"},
		{"x ⟶<- 3\nreturn x", "write :="},
		{"⟶# note\nreturn mu", "starts with //"},
		{"⟶parameters {\n  real tau;\n}", "there are no blocks"},
		{"⟶real<lower=0> tau;", "tau := param(0, inf)"},
		{"⟶vector[3] beta;", "params(n, min, max)"},
		{"⟶simplex[K] theta;", "theta := simplex(K)"},
		{"⟶for (n in 1:3) {\n}", "for n := range"},
		{"return mu > 0 ⟶? 1 : 2", "where(condition, a, b)"},
		{"f := ⟶function(x) x", "func(x float64)"},
		{"return sum(d⟶$y)", "write y alone"},
		{"c := mu\n⟶/ sigma\nreturn c", "end of the line before"},
		{"c := mu // not y ~ normal(0, 1)\nreturn c ⟶c", "expected"},
		{"return sum(y[⟶y])", "in row 2, index 3 is out of range for a length of 3: indices start at 0, so subtract 1"},
		{"return sum(X ⟶* y)", "dot(a, b) multiplies matrices"},
		{"return ⟶softmax(mu)", "in softmax: "},
	}
	for k := range cases {
		cases[k].source = start + cases[k].source
	}
	checkMistakes(t, data{"y": []float64{1, 2, 3}, "weight": []float64{1, 2, 3}, "X": [][]float64{{1, 2}, {3, 4}}}, cases)
}

func TestMistakesInModelsAreExplained(t *testing.T) {
	const slopes = "a := param()\nf := func(t, y) { return a*y }\nreturn sum("
	checkMistakes(t, data{"y": []float64{1, 2, 3}}, []mistaken{
		{"return 2*⟶param()", "a name of its own"},
		{"a := ⟶param(0)\nreturn a", "param(min, max)"},
		{"a := params(3, ⟶0)\nreturn a[0]", "params(n, min, max)"},
		{"a := ⟶param(1, 0)\nreturn a", "the lower first"},
		{"a := param()\n⟶a = 2\nreturn a", "is a parameter, and cannot change"},
		{"a := param()\n⟶a := param()\nreturn a", "declared already"},
		{"c := 0\nfor range 3 { a := ⟶param(); c += a }\nreturn c", "cannot be in a loop"},
		{"⟶a := params(3)\nreturn a[0] + a[2]", "does not depend on a[1]"},
		{"a := param()\nkeep(⟶2*a)\nreturn a", "under its name"},
		{"a := param()\nb := a\nkeep(b, ⟶b)\nreturn a", "taken"},
		{"a := param()\nif a > 0 { ⟶keep(y) }\nreturn a", "under a condition on a parameter"},
		{"a := param()\n⟶observe(normal_lpdf(y, a, 1))\nreturn a", "must still go into the cost"},
		{"a := param()\nif a > 0 { return ⟶observe(a) }\nreturn a", "under a condition on a parameter"},
		{"a := param()\nb := normal_rng(0, 1)\nkeep(b)\nreturn a * ⟶normal_rng(a, 1)", "only into what keep takes"},
		{"a := param()\nreturn a*sum(⟶cholesky_decompose([][]float64{{1, 2}, {2, 1}}))", "not symmetric and positive definite"},
		{"a := param()\nreturn sum(⟶cholesky_decompose([][]float64{{1, a}, {0, 1}}))", "both sides of its diagonal"},
		{"a := param()\nreturn multi_normal_cholesky_lpdf(⟶y, a, identity_matrix(2))", "each of the covariance's 2 rows"},
		{"a := param()\nreturn multi_normal_cholesky_lpdf(y, 0, ⟶add_diag(a*outer(y, y), 1))", "no Cholesky factor"},
		{"a := param()\nreturn a*dot(y, ⟶transpose(y))", "outer(a, b)"},
		{"a := param()\nreturn sum(⟶categorical_logit_lpmf(y-1, a*outer(y, y)))", "must be a vector"},
		{"a := param()\nreturn sum(where(y > a, ⟶observe(a*y), 0))", "under a condition on a parameter"},
		{slopes + "ode_rk45(f, y, 2, ⟶y))", "time 0 is 1, which follows 2"},
		{slopes + "ode_rk45(f, y, 0, ⟶a*y))", "known from the data"},
		{slopes + "ode_rk45(⟶func(t, y) { return a }, y, 0, y))", "a slope for each state"},
	})
}

// Each is refused before the work is done, or this test would not end.
func TestLimitsAreRefused(t *testing.T) {
	const a = "a := param()\n"
	checkMistakes(t, nil, []mistaken{
		{"a := ⟶params(1e7, 1e7)\nreturn sum(a)", "limit of 100000 coordinates"},
		{"a := ⟶cholesky_corr(1000)\nreturn sum(a)", "limit of 100000 coordinates"},
		{a + "return sum(⟶identity_matrix(1e5))", "limit of 4000000 elements"},
		{a + "return sum(⟶gp_exp_quad_cov(zeros(1e6), a, a))", "limit of 4000000 elements"},
		{a + "return sum(⟶cholesky_decompose(zeros(1e5, 1e5) + a))", "limit of 4000000 elements"},
		{a + "return sum(⟶transpose(zeros(1e7, 2)))", "limit of 4000000 elements"},
		{a + "return sum(ode_rk45(func(t, y) { return a*y }, ⟶zeros(1000), 0, zeros(1)))", "from 1 to 200"},
		{a + "return sum(⟶ode_rk45_tol(func(t, y) { return a*y }, zeros(9), 0, zeros(1), 1, 1, 1e7))", "the states times the steps"},
		{a + "b := zeros(1e7) + a\nkeep(⟶b)\nreturn a", "limit of 1000000 values"},
	})
}
