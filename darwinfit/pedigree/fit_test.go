package pedigree

import (
	"context"
	"encoding/csv"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/darwinlab/darwinlab/darwinfit/individuals"
	"github.com/darwinlab/darwinlab/sfpl"
)

func mustFit(t *testing.T, rows []Parentage, records Records, o Options) *Result {
	t.Helper()
	r, err := Fit(t.Context(), mustNew(t, rows), records, o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it samples for some seconds")
	}
}

// smallStudy measures most of a tangled pedigree, up to a number of times each.
func smallStudy(mostRecords int) (rows []Parentage, a *mat.SymDense, r Records) {
	const n = 45
	random := rand.New(rand.NewPCG(3, 0))
	rows, a = tangled(random, n)
	genes, _ := distmv.NewNormal(make([]float64, n), a, random)
	r.Name, r.Adjust = "height", []Adjustment{{Name: "shade"}}
	for i, value := range genes.Rand(nil) {
		permanent := 0.5 * random.NormFloat64()
		for k := range min(random.IntN(5), mostRecords) {
			time, shade := float64(i/15+k), random.NormFloat64()
			r.ID, r.Time, r.Adjust[0].Values = append(r.ID, rows[i].ID), append(r.Time, time), append(r.Adjust[0].Values, shade)
			r.Trait = append(r.Trait, 50+time+shade+value+permanent+0.8*random.NormFloat64())
		}
	}
	return rows, a, r
}

// densePosterior integrates the textbook likelihood over a grid of the variances, with
// flat priors on the fixed effects. It returns the posterior means of h², h⁴, the
// residual variance, and each breeding value.
func densePosterior(a *mat.SymDense, r Records, permanentShares []float64) []float64 {
	n, animals, levels := len(r.ID), a.SymmetricDim(), int(slices.Max(r.Time))+1
	z, x, y := mat.NewDense(n, animals, nil), mat.NewDense(n, levels+1, nil), mat.NewVecDense(n, r.Trait)
	for k, id := range r.ID {
		number, _ := strconv.Atoi(id)
		z.Set(k, number-1, 1)
		x.Set(k, int(r.Time[k]), 1)
		x.Set(k, levels, r.Adjust[0].Values[k])
	}
	var az, kin, same mat.Dense
	az.Mul(a, z.T())
	kin.Mul(z, &az)
	same.Mul(z, z.T())
	sums, total := make([]float64, 3+animals), 0.0
	for _, h2 := range midpoints(30) {
		for _, share := range permanentShares {
			permanent, residual := (1-h2)*share, (1-h2)*(1-share)
			v := mat.NewSymDense(n, nil)
			for i := range n {
				for j := range i + 1 {
					v.SetSym(i, j, h2*kin.At(i, j)+permanent*same.At(i, j))
				}
				v.SetSym(i, i, v.At(i, i)+residual)
			}
			var factor mat.Cholesky
			var vx, xvx mat.Dense
			var xvy, effects, left, py, blup mat.VecDense
			factor.Factorize(v)
			_ = factor.SolveTo(&vx, x)
			xvx.Mul(x.T(), &vx)
			xvy.MulVec(vx.T(), y)
			_ = effects.SolveVec(&xvx, &xvy)
			left.MulVec(x, &effects)
			left.SubVec(y, &left)
			_ = factor.SolveVecTo(&py, &left)
			blup.MulVec(&az, &py)
			misfit := mat.Dot(&left, &py)
			for logTotal := -3.0; logTotal < 4; logTotal += 0.05 {
				prior := (logTotal - math.Log(stat.Variance(r.Trait, nil))) / 5
				weight := math.Exp(-(factor.LogDet() + math.Log(mat.Det(&xvx)) + float64(n-levels-1)*logTotal + misfit/math.Exp(logTotal) + prior*prior) / 2)
				total += weight
				sums[0] += weight * h2
				sums[1] += weight * h2 * h2
				sums[2] += weight * residual * math.Exp(logTotal)
				for i := range animals {
					sums[3+i] += weight * h2 * blup.AtVec(i)
				}
			}
		}
	}
	for i := range sums {
		sums[i] /= total
	}
	return sums
}

func midpoints(n int) (points []float64) {
	for i := range n {
		points = append(points, (float64(i)+0.5)/float64(n))
	}
	return points
}

func TestPosteriorMatchesTheDenseLikelihood(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	skipIfShort(t)
	for mostRecords, permanentShares := range map[int][]float64{1: {0}, 3: midpoints(20)} {
		const ess = 8000
		rows, a, records := smallStudy(mostRecords)
		want := densePosterior(a, records, permanentShares)
		r := mustFit(t, rows, records, Options{ESS: ess})
		squared := squares(r.Heritability.Draws)
		for i, draws := range [][][]float64{r.Heritability.Draws, squared, r.Residual.Draws} {
			mean, sd := stat.MeanStdDev(slices.Concat(draws...), nil)
			if se := sd / math.Sqrt(sfpl.Diagnose(draws).ESSBulk); math.Abs(mean-want[i]) > 4*se {
				t.Errorf("up to %d records: moment %d is %.4f ± %.4f, want %.4f", mostRecords, i, mean, se, want[i])
			}
		}
		for _, b := range r.BreedingValues {
			number, _ := strconv.Atoi(b.ID)
			if math.Abs(b.Mean-want[2+number]) > 5*b.SD/math.Sqrt(ess) {
				t.Errorf("up to %d records: got %+v, want a mean of %.4f", mostRecords, b, want[2+number])
			}
		}
	}
}

func squares(draws [][]float64) [][]float64 {
	squared := make([][]float64, len(draws))
	for k, chain := range draws {
		for _, x := range chain {
			squared[k] = append(squared[k], x*x)
		}
	}
	return squared
}

func fieldRows(t *testing.T, file string) [][]string {
	t.Helper()
	folder := os.Getenv("DARWINLAB_REFERENCE_DATA")
	if folder == "" {
		t.Skip("DARWINLAB_REFERENCE_DATA is not set")
	}
	content, err := os.ReadFile(filepath.Join(folder, "field-data", file))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(content))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

// The reference is the 95% interval of Wilson et al.'s (2010) teaching data.
func TestGryphons(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	skipIfShort(t)
	var rows []Parentage
	for _, row := range fieldRows(t, "gryphon-pedigree.csv") {
		rows = append(rows, Parentage{row[0], row[1], row[2]})
	}
	var records Records
	for _, row := range fieldRows(t, "gryphons.csv") {
		if weight, err := strconv.ParseFloat(row[4], 64); err == nil {
			records.ID, records.Trait = append(records.ID, row[0]), append(records.Trait, weight)
		}
	}
	r := mustFit(t, rows, records, Options{ESS: 2000})
	draws := slices.Sorted(slices.Values(slices.Concat(r.Heritability.Draws...)))
	for p, want := range map[float64]float64{0.025: 0.328, 0.5: 0.468, 0.975: 0.611} {
		// The standard error is 0.002 at the median, and 0.004 in the tails.
		if got := stat.Quantile(p, stat.Empirical, draws, nil); math.Abs(got-want) > 0.008+0.017*math.Abs(p-0.5) {
			t.Errorf("the %g quantile of h² is %.3f, want %g", p, got, want)
		}
	}
}

// simulated returns a world's records, and the true slope of its mean breeding value.
func simulated(t *testing.T, w individuals.World) (rows []Parentage, r Records, slope float64) {
	t.Helper()
	study, err := individuals.Simulate(t.Context(), w)
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range study.Records {
		rows = append(rows, Parentage{strconv.Itoa(a.ID), strconv.Itoa(a.Mother), strconv.Itoa(a.Father)})
		r.ID, r.Trait, r.Time = append(r.ID, strconv.Itoa(a.ID)), append(r.Trait, a.Trait), append(r.Time, float64(a.Year))
	}
	var years, values []float64
	for _, y := range study.Years {
		years, values = append(years, float64(y.Year)), append(values, y.BreedingValue)
	}
	_, slope = stat.LinearRegression(years, values, nil, false)
	return rows, r, slope
}

func TestEvolutionIsToldFromPlasticity(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	skipIfShort(t)
	for _, lag := range []float64{0, 15} {
		w := individuals.Songbirds()
		w.Size, w.Years, w.Permanent, w.Lag = 200, 25, 0.2, lag
		w.R0 = 4
		w.Warming, w.OptimumSlope, w.Jitter = 0.1, w.Plasticity, 0
		rows, records, slope := simulated(t, w)
		r := mustFit(t, rows, records, Options{ESS: 300})
		for truth, q := range map[float64]Quantity{w.Heritability: r.Heritability, 0.2 * 25: r.Permanent, slope: r.Trend.Slope} {
			if math.Abs(q.Median-truth) > q.Upper-q.Lower { // 3.3 standard deviations
				t.Errorf("lag %g: got %v, want %g", lag, q.Estimate, truth)
			}
		}
		if (r.Trend.Exceeds > 0.95) != (lag > 0) {
			t.Errorf("lag %g: the trend exceeds drift with probability %.3f", lag, r.Trend.Exceeds)
		}
	}
}

// The population's fit multiplies h² by all the variance within a time.
func TestThePriorCountsWhatWasAdjustedFor(t *testing.T) {
	w := individuals.Songbirds()
	w.Years, w.Heritability = 6, 0.6
	rows, records, _ := simulated(t, w)
	sex := Adjustment{Name: "sex"}
	for k, id := range records.ID {
		odd := id[len(id)-1] % 2
		sex.Labels = append(sex.Labels, []string{"f", "m"}[odd])
		records.Trait[k] += 2 * w.SD * float64(odd) // which doubles the variance
	}
	records.Adjust = []Adjustment{sex}
	r := mustFit(t, rows, records, Options{ESS: 200})
	if mean := r.Prior.A / (r.Prior.A + r.Prior.B); math.Abs(mean/r.Heritability.Median-0.5) > 0.06 || math.Abs(r.Heritability.Median-0.6) > 0.15 {
		t.Errorf("h² is %.3f, and the prior's mean %.3f: want about 0.6 and half of it", r.Heritability.Median, mean)
	}
}

func TestOneSeedGivesOneResult(t *testing.T) {
	rows, _, records := smallStudy(3)
	want := mustFit(t, rows, records, Options{ESS: 50, Workers: 1})
	slices.Reverse(rows)
	slices.Reverse(records.ID)
	slices.Reverse(records.Trait)
	slices.Reverse(records.Time)
	slices.Reverse(records.Adjust[0].Values)
	if got := mustFit(t, rows, records, Options{ESS: 50, Workers: 3}); !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

func TestAwkwardRecords(t *testing.T) {
	each := func(values []float64, f func(k int) float64) {
		for k := range values {
			values[k] = f(k)
		}
	}
	for want, spoil := range map[string]func(*Records){
		"has 3 values for":     func(r *Records) { r.Time = r.Time[:3] },
		"record 2, column":     func(r *Records) { r.Trait[1] = math.Inf(1) },
		"the same in every":    func(r *Records) { clear(r.Trait) },
		"needs at least 10":    func(r *Records) { clear(r.ID[5:]) },
		"levels, and the limi": func(r *Records) { each(r.Time, func(k int) float64 { return float64(k) }) },
		"has a known parent": func(r *Records) {
			for k := range r.ID {
				r.ID[k] += ".0"
			}
		},
		"taken as measured once": func(r *Records) {
			each(r.Trait, func(k int) float64 { return float64(slices.Index(r.ID, r.ID[k]) % 7) })
		},
		"1 lack the id":    func(r *Records) { r.Adjust[0].Values[4] = math.NaN() },
		"lacks 1 of the":   func(r *Records) { r.ID[0] = "stray" },
		"heritability of ": func(r *Records) { r.Adjust = append(r.Adjust, r.Adjust[0], Adjustment{Values: r.Time}) },
		"no variance":      func(r *Records) { r.Adjust[0].Values = r.Trait },
	} {
		rows, _, records := smallStudy(3)
		spoil(&records)
		r, err := Fit(t.Context(), mustNew(t, rows), records, Options{ESS: 50})
		if err == nil {
			err = errors.New(strings.Join(slices.Concat(r.Findings(), r.Notes, r.Warnings), "\n"))
		}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	rows, _, records := smallStudy(3)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, mustNew(t, rows), records, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled fit gave %v", err)
	}
}
