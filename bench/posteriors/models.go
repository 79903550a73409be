package posteriors

import (
	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/formula"
)

// models holds a function for each name. Some prepare their data first. The
// first ten are posteriors of posteriordb.
var models = map[string]func(formula.Data) Model{
	"ar-k": fixed(`
		mean := alpha + zeros(len(y)-len(beta))
		for k := range beta {
			mean += beta[k] * y[len(beta)-1-k : len(y)-1-k]
		}
		prior := normal_lpdf(alpha, 0, 10) + sum(normal_lpdf(beta, 0, 10)) + cauchy_lpdf(sigma, 0, 2.5)
		return -prior - sum(normal_lpdf(y[len(beta):], mean, sigma))`,
		signed("alpha", 0, 50), signed("beta", 5, 50), positive("sigma", 0, 100)),

	"arma": fixed(`
		e := y[0] - mu - phi*mu
		squares := e * e
		for t := 1; t < len(y); t++ {
			e = y[t] - mu - phi*y[t-1] - theta*e
			squares += e * e
		}
		prior := normal_lpdf(mu, 0, 10) + normal_lpdf(phi, 0, 2) + normal_lpdf(theta, 0, 2) + cauchy_lpdf(sigma, 0, 2.5)
		return squares/(2*sigma*sigma) + len(y)*log(sigma) - prior`,
		signed("mu", 0, 50), signed("phi", 0, 10), signed("theta", 0, 10), positive("sigma", 0, 100)),

	"correlated-regression": fixed(`
		prior := sum(normal_lpdf(beta, 0, 10)) + normal_lpdf(sigma, 0, 10)
		return -prior - sum(normal_lpdf(y, dot(X, beta), sigma))`,
		signed("beta", 5, 50), positive("sigma", 0, 100)),

	"diamonds": diamonds,

	"earnings": fixed(`
		return -sum(normal_lpdf(earn, beta[0] + beta[1]*height, sigma))`,
		signed("beta", 2, 1e6), positive("sigma", 0, 1e6)),

	"eight-schools": fixed(`
		prior := sum(normal_lpdf(theta_trans, 0, 1)) + normal_lpdf(mu, 0, 5) + cauchy_lpdf(tau, 0, 5)
		return -prior - sum(normal_lpdf(y, mu + tau*theta_trans, sigma))`,
		signed("theta_trans", 8, 10), signed("mu", 0, 50), positive("tau", 0, 200)),

	"gauss-mix": fixed(`
		if mu[0] >= mu[1] {
			return inf
		}
		first := log(theta) + normal_lpdf(y, mu[0], sigma[0])
		second := log(1-theta) + normal_lpdf(y, mu[1], sigma[1])
		prior := sum(normal_lpdf(mu, 0, 2)) + sum(normal_lpdf(sigma, 0, 2)) + beta_lpdf(theta, 5, 5)
		return -prior - sum(logaddexp(first, second))`,
		signed("mu", 2, 10), positive("sigma", 2, 10), positive("theta", 0, 1)),

	// theta1 and theta2 are the chances of going to the first state from each.
	"hmm": fixed(`
		if mu[0] >= mu[1] {
			return inf
		}
		a := normal_lpdf(y[0], mu[0], 1)
		b := normal_lpdf(y[0], mu[1], 1)
		for t := 1; t < len(y); t++ {
			toFirst := logaddexp(a + log(theta1), b + log(theta2))
			toSecond := logaddexp(a + log(1-theta1), b + log(1-theta2))
			a = toFirst + normal_lpdf(y[t], mu[0], 1)
			b = toSecond + normal_lpdf(y[t], mu[1], 1)
		}
		return -logaddexp(a, b) - normal_lpdf(mu[0], 3, 1) - normal_lpdf(mu[1], 10, 1)`,
		positive("theta1", 0, 1), positive("theta2", 0, 1), positive("mu", 2, 50)),

	"kidiq": fixed(`
		return -cauchy_lpdf(sigma, 0, 2.5) - sum(normal_lpdf(kid_score, beta[0] + beta[1]*mom_iq, sigma))`,
		signed("beta", 2, 1000), positive("sigma", 0, 1000)),

	"mesquite": fixed(`
		mean := beta[0] + beta[1]*diam1 + beta[2]*diam2 + beta[3]*canopy_height +
			beta[4]*total_height + beta[5]*density + beta[6]*group
		return -sum(normal_lpdf(weight, mean, sigma))`,
		signed("beta", 7, 1e5), positive("sigma", 0, 1e5)),

	"logistic": logistic,

	// Counts at 1,000 sites, each with an effect of its own.
	"random-effects": fixed(`
		prior := sum(normal_lpdf(z, 0, 1)) + normal_lpdf(a, 0, 5) + normal_lpdf(b, 0, 5) + normal_lpdf(s, 0, 2)
		return -prior - sum(poisson_log_lpmf(count, a + b*x + s*z[site]))`,
		signed("a", 0, 20), signed("b", 0, 20), positive("s", 0, 10), signed("z", 1000, 10)),
}

func fixed(source string, parameters ...formula.Parameter) func(formula.Data) Model {
	return func(formula.Data) Model { return Model{Source: source, Parameters: parameters} }
}

func signed(name string, length int, most float64) formula.Parameter {
	return formula.Parameter{Name: name, Len: length, Min: -most, Max: most}
}

func positive(name string, length int, most float64) formula.Parameter {
	return formula.Parameter{Name: name, Len: length, Max: most}
}

// diamonds drops the design's column of ones, and centres the others.
func diamonds(data formula.Data) Model {
	rows, _ := data["X"].([][]float64)
	column := make([]float64, len(rows))
	for r := range rows {
		rows[r] = rows[r][1:]
	}
	for j := range rows[0] {
		for r, row := range rows {
			column[r] = row[j]
		}
		mean := stat.Mean(column, nil)
		for _, row := range rows {
			row[j] -= mean
		}
	}
	return Model{Source: `
		prior := sum(normal_lpdf(b, 0, 1)) + student_t_lpdf(Intercept, 3, 8, 10) + student_t_lpdf(sigma, 3, 0, 10)
		return -prior - sum(normal_lpdf(Y, Intercept + dot(X, b), sigma))`,
		Parameters: []formula.Parameter{signed("b", len(rows[0]), 20), signed("Intercept", 0, 100), positive("sigma", 0, 100)},
	}
}

func logistic(data formula.Data) Model {
	rows, _ := data["x"].([][]float64)
	return Model{Source: `
		return 0.5*dot(beta, beta) - sum(bernoulli_logit_lpmf(y, dot(x, beta)))`,
		Parameters: []formula.Parameter{signed("beta", len(rows[0]), 10)},
	}
}

// Darwin is the Darwinian posterior of two traits, given both ends of every
// step by component: ln density, and then the traits.
func Darwin(from, to [][]float64) Model {
	return Model{Source: `
		z := exp(logC + y - kappa[0]*a - kappa[1]*b)
		growth := logB - a*a/(2*w[0]*w[0]) - b*b/(2*w[1]*w[1]) - z
		cost := -sum(normal_lpdf(nextY, y + growth, noise[0]))
		cost -= sum(normal_lpdf(nextA, a + 0.2*(kappa[0]*z - a/(w[0]*w[0])), noise[1]))
		cost -= sum(normal_lpdf(nextB, b + 0.3*(kappa[1]*z - b/(w[1]*w[1])), noise[2]))
		return cost`,
		Parameters: []formula.Parameter{
			{Name: "logB", Max: 3}, {Name: "logC", Min: -8}, {Name: "w", Len: 2, Min: 0.5, Max: 10},
			signed("kappa", 2, 2), {Name: "noise", Len: 3, Min: 0.01, Max: 1},
		},
		Data: formula.Data{"y": from[0], "a": from[1], "b": from[2], "nextY": to[0], "nextA": to[1], "nextB": to[2]},
	}
}
