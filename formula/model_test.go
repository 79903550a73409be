package formula_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/sfpl"
)

func newModel(t *testing.T, source string, data formula.Data) *formula.Model {
	t.Helper()
	return must[*formula.Model](t)(formula.NewModel(t.Context(), source, nil, data))
}

func must[T any](t *testing.T) func(T, error) T {
	return func(v T, err error) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

func columnOf(rows [][]float64, j int) (column []float64) {
	for _, row := range rows {
		column = append(column, row[j])
	}
	return column
}

// learn samples a model, which must give no warning, and returns the values as named.
func learn(t *testing.T, m *formula.Model, opts sfpl.Options) (*sfpl.Result, map[string][]float64) {
	t.Helper()
	res := must[*sfpl.Result](t)(sfpl.Learn(t.Context(), m.Problem, opts))
	if len(res.Warnings) > 0 {
		t.Errorf("seed %d warns: %q", opts.Seed, res.Warnings)
	}
	rows, draws := must[[][]float64](t)(m.Values(res.Draws, opts.Seed)), map[string][]float64{}
	for j, name := range m.Names {
		draws[name] = columnOf(rows, j)
	}
	return res, draws
}

func TestValuesHaveTheirNames(t *testing.T) {
	m := must[*formula.Model](t)(formula.NewModel(t.Context(), `
		B := params(2, 2, 0, 9)
		x, p, L := ordered(2), simplex(2), cholesky_corr(2)
		above := param(a, inf)
		total, twice := sum(B), 2*B[1]
		keep(total, twice, x, a)
		total = 0
		return a + sum(x) + above`, []formula.Parameter{{Name: "a", Min: 1, Max: math.Inf(1)}}, nil))
	names := "a B[0][0] B[0][1] B[1][0] B[1][1] x[0] x[1] p[0] p[1] L[1][0] L[1][1] above total twice[0] twice[1]"
	if got := strings.Join(m.Names, " "); got != names || m.Parameters != 12 {
		t.Errorf("the names are %s, with %d parameters", got, m.Parameters)
	}
	got := must[[][]float64](t)(m.Values([][]float64{{5, 1, 2, 3, 4, -1, 3, math.Log(3), math.Atanh(0.6), 2}}, 1))[0]
	if want := []float64{5, 1, 2, 3, 4, -1, 2, 0.75, 0.25, 0.6, 0.8, 7, 10, 6, 8}; !floats.EqualApprox(got, want, 1e-14) {
		t.Errorf("the values are %v, want %v", got, want)
	}
	if _, err := m.Values([][]float64{got}, 1); err == nil {
		t.Error("a row of values was taken for a point")
	}
}

func TestCompileTakesPlainDeclarationsOnly(t *testing.T) {
	problem := must[sfpl.Problem](t)(formula.Compile(`s := param(0, inf); a := params(2)
		draw := normal_rng(a, s)
		keep(draw)
		return -sum(observe(normal_lpdf(a, 1, s)))`, nil, nil))
	if got := problem.Cost([]float64{1, 1, 3}); math.Abs(got-2-math.Log(2*math.Pi)) > 1e-14 || !slices.Equal(problem.Names, []string{"s", "a[0]", "a[1]"}) {
		t.Errorf("the cost is %v, of %v", got, problem.Names)
	}
	if _, err := formula.Compile("p := simplex(3)\nreturn p[0]", nil, nil); err == nil || !strings.Contains(err.Error(), "use NewModel") {
		t.Errorf("got %v", err)
	}
}

func TestObservationsAreTheSameHoweverTheyAreMarked(t *testing.T) {
	for _, rows := range []int{5, 40} {
		d := newFixture(rows)
		var outcomes, want, means []float64
		for i, y := range d.gappy {
			if !math.IsNaN(y) {
				outcomes, means = append(outcomes, y), append(means, 0.5*d.x[i])
				want = append(want, distuv.Normal{Mu: 0.5 * d.x[i], Sigma: 2}.LogProb(y))
			}
		}
		for _, body := range []string{
			"c := sum(where(isnan(gappy), 0, observe(normal_lpdf(gappy, b*x, 2))))",
			"c := sum(where(isnan(gappy), 0, observe(normal_lpdf(y, b*x, 2))))",
			"c := 0\nf := func(i) { if isnan(gappy[i]) { return 0 }; return observe(normal_lpdf(y[i], b*x[i], 2)) }\nfor i := range y { c += f(i) }",
			"c := 0\nfor i, v := range gappy { if !isnan(v) { c += observe(normal_lpdf(v, b*x[i], 2)) } }",
			"c := 0\nfor i, v := range gappy { if isnan(v) { continue }; c += observe(normal_lpdf(v, b*x[i], 2)); if i > 99 { break } }",
			"c, m := 0, 0\nfor i, v := range gappy { m += b*(x[i] - where(i > 0, x[i-1], 0)); if !isnan(v) { c += observe(normal_lpdf(v, m, 2)) } }",
		} {
			m := newModel(t, "b := param()\n"+body+"\nreturn -c", d.data())
			const draws = 2000
			points := slices.Repeat([][]float64{{0.5}}, draws)
			got := must[[][]float64](t)(m.LogLikelihood(points[:1]))[0]
			if m.Observations != len(want) || !floats.EqualApprox(got, want, 1e-12) || !slices.Equal(m.Outcomes, outcomes) {
				t.Fatalf("%s: the terms are %v, want %v", body, got, want)
			}
			replicates := must[[][]float64](t)(m.Replicates(points, 1))
			for j, mean := range means {
				if got := stat.Mean(columnOf(replicates, j), nil); !(math.Abs(got-mean) < 4*2/math.Sqrt(draws)) {
					t.Errorf("%s: replicate %d has the mean %v, want %v", body, j, got, mean)
				}
			}
		}
	}
}

func TestRandomDrawsAreIndependentAndSeeded(t *testing.T) {
	m := newModel(t, `a := param(0, 1)
		first, second, long, looped := normal_rng(0, 1), normal_rng(0, 1), normal_rng(zeros(9), 1), 0
		for range 100 { looped += std_normal_rng() / 10 }
		pair := multi_normal_rng(0, [][]float64{{1, 0.8}, {0.8, 1}})
		rest := (pair[1] - 0.8*pair[0]) / 0.6
		share := (dirichlet_rng([]float64{1, 1})[0] - 0.5) * sqrt(12)
		coin := categorical_logit_rng([]float64{3, -inf, 3}) - 1
		keep(first, second, long, looped, rest, share, coin)
		return a`, nil)
	const draws = 4000
	points := slices.Repeat([][]float64{{0.5}}, draws)
	values := func(seed uint64) [][]float64 { return must[[][]float64](t)(m.Values(points, seed)) }
	rows := values(1)
	if !slices.EqualFunc(rows, values(1), slices.Equal) || slices.Equal(rows[0], values(2)[0]) {
		t.Error("the seed does not fix the draws")
	}
	for j := 1; j < len(m.Names); j++ {
		for k := 1; k <= j; k++ {
			want, limit := 0.0, 4/math.Sqrt(draws)
			if j == k {
				want, limit = 1, limit*math.Sqrt2
			}
			if got := floats.Dot(columnOf(rows, j), columnOf(rows, k)) / draws; !(math.Abs(got-want) < limit) {
				t.Errorf("the mean product of %s and %s is %.3f, want %v", m.Names[j], m.Names[k], got, want)
			}
		}
	}
}

// That tests the Jacobians, and the constants of the densities.
func TestPriorsOnConstrainedParametersHaveTheirEvidence(t *testing.T) {
	for source, want := range map[string]float64{
		"p := simplex(10)\nreturn -dirichlet_lpdf(p, 0.5)":                                0,
		"P := simplex(2, 4)\nreturn 0":                                                    -2 * math.Log(6),
		"L := cholesky_corr(4)\nreturn -lkj_corr_cholesky_lpdf(L, 1.5)":                   0,
		"x := ordered(8)\nreturn -sum(std_normal_lpdf(x))":                                -math.Log(40320),
		"x := positive_ordered(3)\nreturn -sum(exponential_lpdf(x, 1))":                   -math.Log(6),
		"a := param(0, 1)\nb := param(-a, 3*a)\nreturn 0":                                 math.Log(2),
		"s := param(0, 1)\nx := params(20, 0, inf)\nreturn -sum(lognormal_lpdf(x, 0, s))": 0,
	} {
		res, _ := learn(t, newModel(t, source, nil), sfpl.Options{Seed: 1, MinESS: 1000})
		if !(math.Abs(res.LogEvidence-want) <= 4*res.LogEvidenceError && res.LogEvidenceError < 0.1) {
			t.Errorf("%s: the log evidence is %.3f ± %.3f, want %.3f", source, res.LogEvidence, res.LogEvidenceError, want)
		}
	}
}

func TestPeakIsTheModeAsWritten(t *testing.T) {
	m := newModel(t, "p := simplex(3)\nreturn -multinomial_lpmf(k, p)", formula.Data{"k": []int{1, 3, 6}})
	best, err := sfpl.Minimize(t.Context(), m.Peak, sfpl.Options{Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	if got := must[[][]float64](t)(m.Values([][]float64{best.X}, 0))[0]; !floats.EqualApprox(got, []float64{0.1, 0.3, 0.6}, 1e-5) {
		t.Errorf("the mode is %v", got)
	}
}

func TestChoosingCoordinatesCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := formula.NewModel(ctx, "s, a := param(0, 1), params(3)\nreturn -sum(normal_lpdf(a, 0, s))", nil, nil)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
