package syntax

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/internal/simd"
)

// awkward returns columns whose row 2 is at an edge, or past it.
func awkward(rows int) data {
	with := func(v float64, rest ...float64) []float64 {
		column := slices.Repeat(rest, rows)[:rows]
		column[2] = v
		return column
	}
	return data{
		"alive": with(2, 0, 1), "count": with(1.5, 3, 0), "hits": with(7, 1, 2), "trials": with(5, 4, 6), "gappy": with(math.NaN(), 1, 2),
		"x": with(0, 0.5, 0.25), "k": with(0, 2, 0, 1), "signed": with(-1, 1, 2),
	}
}

// The lengths fall on each side of those at which sums change form.
var lengths = []int{6, 12, 300}

func TestDataOutsideASupportAreNamedWithTheirRow(t *testing.T) {
	cases := []mistaken{
		{"return -sum(bernoulli_lpmf(⟶alive, p))", "alive[2] is 2, and the y of bernoulli_lpmf must be 0 or 1"},
		{"return -sum(poisson_log_lpmf(⟶count, p*x))", "count[2] is 1.5, and the y of poisson_log_lpmf must be a whole number"},
		{"return -sum(binomial_lpmf(⟶hits, trials, p))", "hits[2] is 7, and the y of binomial_lpmf must be a whole number from 0 to the number of trials"},
		{"return -sum(lognormal_lpdf(⟶x, p, 1))", "x[2] is 0, and the y of lognormal_lpdf must be above 0"},
		{"return -sum(beta_lpdf(⟶x, p, 2))", "x[2] is 0, and the y of beta_lpdf must be strictly inside"},
		{"return -sum(normal_lpdf(k, p, ⟶signed))", "signed[2] is -1, and the sigma of normal_lpdf must be above 0"},
		{"return -sum(normal_lpdf(⟶gappy, p, 1))", "gappy[2] is missing"},
		{"return -sum(poisson_lpmf(⟶gappy, p))", "gappy[2] is missing"},
		{"return -sum(normal_lpdf(k, exp(p*⟶gappy), 1))", "gappy[2] is missing"},
		{"return -multinomial_lpmf(⟶count, softmax(p*x))", "count[2] is 1.5"},
		{"return -sum(log_mix(p, poisson_lpmf(⟶count, 1), poisson_lpmf(count, 9)))", "count[2] is 1.5"},
		{"if p > 0.5 { return inf }\nreturn -sum(bernoulli_lpmf(⟶alive, p))", "alive[2] is 2"},
		{"c := 0\nfor i := range alive { c -= bernoulli_lpmf(⟶alive[i], p) }\nreturn c", "alive[i], in the loop's row 2, is 2"},
		{"c, m := 0, p\nfor _, n := range count { m *= p; c -= poisson_lpmf(⟶n, m) }\nreturn c", "n, in the loop's row 2, is 1.5"},
		{"a := where(alive > 1, 0, bernoulli_lpmf(alive, p))\nreturn -sum(a + poisson_lpmf(⟶count, p))", "count[2] is 1.5"},
	}
	for k := range cases {
		cases[k].source = "p := param(0, 1)\n" + cases[k].source
	}
	for _, rows := range lengths {
		t.Run(fmt.Sprint(rows), func(t *testing.T) { checkMistakes(t, awkward(rows), cases) })
	}
}

// Each term must be finite in every row, with finite slopes, and its sum must be
// the same when it is folded, when it is a loop, and when it is written out.
func TestAwkwardRowsMeanTheSameHoweverTheyAreSummed(t *testing.T) {
	for _, term := range []string{
		"poisson_log_lpmf(k#, a + log(x#))",
		"poisson_log_lpmf(k#, log(a*x#))",
		"neg_binomial_2_log_lpmf(k#, a + log(x#), b)",
		"poisson_lpmf(k#, a*pow(x#, b))",
		"binomial_logit_lpmf(k#, 3, a + log(x#))",
		"k#*(a + log(x#))",
		"k#*log(b*x#)",
		"x#*normal_lpdf(gappy#, a, b)",
		"x#*bernoulli_lpmf(alive#, a)",
		"pow(x#, a)",
		"sqrt(a*x#)",
		"sqrt(a*x# + b*k#)",
		"pow(x#/a, b)",
		"exp(a*log(x#))",
		"where(isnan(gappy#), 0, poisson_lpmf(gappy#, a))",
		"where(alive# > 1, a, bernoulli_lpmf(alive#, a))",
		"logaddexp(exponential_lpdf(signed#, a), normal_lpdf(signed#, 0, b))",
		"weibull_lccdf(x#, a, b) + gamma_lccdf(x#, a, b) + lognormal_lccdf(x#, a, b)",
	} {
		for _, rows := range lengths {
			const start = "a, b := param(0, 1), param(0, 1)\n"
			var first []float64
			for _, source := range []string{
				"c := 0\nfor i := range x { c += " + indexed(term, "[i]") + "; if i == len(x)-1 { break } }\nreturn c",
				"c := 0\nfor i := range x { c += " + indexed(term, "[i]") + " }\nreturn c",
				"return sum(" + indexed(term, "") + ")",
			} {
				got := compile(t, simd.Backends()[0], start+source, awkward(rows)).results([]float64{0.3, 0.6})[0]
				if first == nil {
					first = got
				}
				if math.IsInf(floats.Sum(got), 0) || floats.HasNaN(got) || !floats.EqualApprox(got, first, 1e-11) {
					t.Errorf("%d rows of %s: got %v, but %v written out", rows, source, got, first)
				}
			}
		}
	}
}

func indexed(term, index string) string { return strings.ReplaceAll(term, "#", index) }
