// Package posterior samples a [formula.Model], and reports it in the names of its
// text: a summary, the draws, and leave-one-out cross-validation of what the
// text observes. It is what "darwinlab sample" runs.
package posterior

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/darwinlab/darwinlab/formula"
	"github.com/darwinlab/darwinlab/internal/diagnostics"
	"github.com/darwinlab/darwinlab/internal/order"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/internal/text"
	"github.com/darwinlab/darwinlab/sfpl"
)

const (
	// These are the goals of a run that is given none.
	defaultESS, defaultDraws = 1000, 4000
	// mostValues bounds the numbers in the draws of a result, and in its log likelihood.
	mostValues = 25_000_000
	// leastEach is the fewest draws of each chain that thinning leaves.
	leastEach = 100
	// mostReplicates is the number of simulated data sets that a result holds.
	mostReplicates = 200
)

// Result is a model's posterior.
type Result struct {
	// Name labels the model in reports and comparisons. Set it if you wish.
	Name string
	// Quantities holds the parameters, and then what keep took.
	Quantities []Quantity
	// Draws has a column for each quantity, and holds one chain after another.
	Draws [][]float64
	// LOO is nil if the model observes nothing, or if LOOWarning says why.
	LOO *LOO
	// LOOWarning is any doubt about LOO, which leaves the posterior as good as it was.
	LOOWarning string
	// Outcomes is the model's, and each of Replicates is a data set simulated in its place.
	Outcomes   []float64
	Replicates [][]float64
	// Warnings says why the posterior may be wrong.
	Warnings []sfpl.Warning
	// Run is the sampler's result, in the compiler's coordinates. It has the
	// evidence and the number of chains, and can be saved, resumed and merged.
	Run *sfpl.Result
}

// Quantity summarises the draws of one parameter or kept number.
type Quantity struct {
	Name string
	// Kept says that it came from keep.
	Kept bool
	// Lower and Upper hold 90% of the draws. All these are NaN, with a
	// warning, for a kept quantity that is not finite in every draw.
	Mean, SD, Lower, Median, Upper float64
	sfpl.Diagnostic
}

// Sample draws from the model's posterior. With no goal it aims at 4,000 draws and
// an effective sample size of 1,000. If ctx is cancelled, it returns ctx's error
// with the result so far, which is nil if there were no draws yet.
func Sample(ctx context.Context, model *formula.Model, opts sfpl.Options) (*Result, error) {
	if model == nil {
		return nil, errNoModel
	}
	if opts.Draws == 0 && opts.MinESS == 0 && opts.Tolerance == 0 {
		opts.MinESS, opts.Draws = defaultESS, min(defaultDraws, mostValues/len(model.Names))
	}
	run, stopped := sfpl.Learn(ctx, model.Problem, opts)
	if run == nil {
		return nil, stopped
	}
	r, err := Summarise(model, run, opts.Seed)
	return r, cmp.Or(err, stopped)
}

var errNoModel = errors.New("posterior: the model is nil: check the error that formula.NewModel returned")

// Summarise reports a run of the model's Problem, such as one that was resumed
// or merged. The seed fixes what the model simulates.
func Summarise(model *formula.Model, run *sfpl.Result, seed uint64) (r *Result, err error) {
	if model == nil {
		return nil, errNoModel
	}
	if run == nil || run.Chains < 1 || len(run.Draws) < run.Chains {
		return nil, errors.New("posterior: the run has no draws: give a result of sfpl.Learn")
	}
	r = &Result{Run: run, Outcomes: model.Outcomes, Quantities: make([]Quantity, len(model.Names))}
	points := thinned(run.Draws, run.Chains, mostValues/len(model.Names))
	if r.Draws, err = model.Values(points, seed); err != nil {
		return nil, err
	}
	parallel.Each(len(model.Names), runtime.GOMAXPROCS(0), func(_, i int) {
		r.Quantities[i] = summary(column(r.Draws, i), run.Chains)
		r.Quantities[i].Name, r.Quantities[i].Kept = model.Names[i], i >= model.Parameters
	})
	// A bound in a text is part of its model, and so is meant.
	r.Warnings = slices.DeleteFunc(slices.Clone(run.Cautions), func(w sfpl.Warning) bool { return w.Code == sfpl.WarnAtBound })
	r.Warnings = append(r.Warnings, r.quantityWarnings()...)
	if model.Observations == 0 {
		return r, nil
	}
	if model.Outcomes != nil {
		some := thinned(points, 1, min(mostReplicates, mostValues/model.Observations))
		if r.Replicates, err = model.Replicates(some, seed); err != nil {
			return nil, err
		}
	}
	return r, r.crossValidate(model, points)
}

// crossValidate sets LOO from the points that Draws came from.
func (r *Result) crossValidate(model *formula.Model, points [][]float64) error {
	chains, most := r.Run.Chains, mostValues/model.Observations
	if model.Observations == 1 {
		r.LOOWarning = "there is no LOO, since observe marks a single term: give it a vector with a term for each observation"
		return nil
	}
	if most < leastEach*min(chains, 2) {
		r.LOOWarning = fmt.Sprintf("there is no LOO for %d observations, since the limit is %d", model.Observations, mostValues/leastEach/min(chains, 2))
		return nil
	}
	logLikelihood, err := model.LogLikelihood(thinned(points, chains, most))
	if err != nil {
		return err
	}
	if r.LOO, err = NewLOO(logLikelihood, efficiency(thinned(r.Draws, chains, most), chains)); err != nil {
		r.LOOWarning = fmt.Sprintf("there is no LOO: %v", errors.Unwrap(err))
	} else if model.Stray {
		r.LOOWarning = "LOO may be wrong, since it lacks a term outside observe that seems to belong to the observations, such as a truncation or censoring: " +
			"put each observation's whole log density inside, as in observe(poisson_lpmf(y, m) - poisson_lccdf(0, m))"
	} else if unreliable := r.LOO.Unreliable(); unreliable != nil {
		r.LOOWarning = fmt.Sprintf("LOO is unreliable for %d of %d observations, the first at index %d, whose Pareto k is above %.2g: "+
			"each sways the posterior too much to be left out by weighting, so check them, or give the model heavier tails",
			len(unreliable), model.Observations, unreliable[0], r.LOO.GoodK)
	}
	return nil
}

// thinned returns evenly spaced rows of each chain: about most in all, or leastEach of each.
func thinned(rows [][]float64, chains, most int) (kept [][]float64) {
	length := len(rows) / chains
	each := min(max(most/chains, leastEach), length)
	for chain := range slices.Chunk(rows[:length*chains], length) {
		for k := range each {
			kept = append(kept, chain[k*length/each])
		}
	}
	return kept
}

func column(rows [][]float64, i int) []float64 {
	values := make([]float64, len(rows))
	for k, row := range rows {
		values[k] = row[i]
	}
	return values
}

func byChain(values []float64, chains int) [][]float64 {
	return slices.Collect(slices.Chunk(values, len(values)/chains))
}

func notFinite(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) }

// summary reorders the draws. It does not smooth them, since a kept quantity may be a count.
func summary(draws []float64, chains int) (q Quantity) {
	if slices.ContainsFunc(draws, notFinite) {
		nan := math.NaN()
		return Quantity{Mean: nan, SD: nan, Lower: nan, Median: nan, Upper: nan, Diagnostic: sfpl.Diagnose(nil)}
	}
	q.Diagnostic = sfpl.Diagnose(byChain(draws, chains))
	order.Sort(draws)
	// As R and NumPy do by default.
	quantile := func(p float64) float64 {
		whole, part := math.Modf(p * float64(len(draws)-1))
		below, above := draws[int(whole)], draws[min(int(whole)+1, len(draws)-1)]
		return below + part*(above-below)
	}
	q.Mean, q.Lower, q.Median, q.Upper = draws[0], quantile(0.05), quantile(0.5), quantile(0.95)
	if draws[0] < draws[len(draws)-1] {
		q.Mean, q.SD = stat.MeanStdDev(draws, nil)
	}
	return q
}

// efficiency returns the effective size of the quantities' means, as a share of
// the draws and averaged over the quantities, as ArviZ takes it for LOO. It stops at 1:
// draws that balance each other do not help a tail, and too short a one gives false warnings.
func efficiency(draws [][]float64, chains int) float64 {
	var sizes []float64
	for i := range draws[0] {
		split, length := diagnostics.SplitChains(nil, byChain(column(draws, i), chains))
		if chains > 1 && length >= 2 && !slices.ContainsFunc(split, notFinite) {
			sizes = append(sizes, diagnostics.EffectiveSize(split, length))
		}
	}
	if mean := stat.Mean(sizes, nil); mean > 0 {
		return min(mean/float64(len(draws)), 1)
	}
	return 1
}

// quantityWarnings covers what the sampler's coordinates do not show. Its limits
// are looser than the sampler's, which some of many quantities would pass by chance.
func (r *Result) quantityWarnings() (found []sfpl.Warning) {
	const mostRHat, leastESS = 1.05, 100
	var undefined, rough []string
	for _, q := range r.Quantities {
		if math.IsNaN(q.Mean) {
			undefined = append(undefined, q.Name)
		} else if q.RHat > mostRHat || q.ESSBulk < leastESS && q.SD > 0 {
			rough = append(rough, q.Name)
		}
	}
	if undefined != nil {
		found = append(found, sfpl.Warning{Code: sfpl.WarnNotFinite, Parameters: undefined, Text: "some draws of " + text.Join(undefined) +
			" are infinite or not a number, so there is no summary: look for a division by zero, or the log or root of a negative number"})
	}
	if rough != nil && len(r.Warnings) == 0 {
		found = append(found, sfpl.Warning{Code: sfpl.WarnFewDraws, Parameters: rough, Text: "the draws of " + text.Join(rough) +
			" mix far worse than the sampler's own: ask for a larger effective sample size"})
	}
	return found
}

// Mode returns the highest point of the density as the text writes it, in the
// text's names. Cancelling it works as it does for [sfpl.Minimize].
func Mode(ctx context.Context, model *formula.Model, opts sfpl.Options) (*sfpl.Minimum, error) {
	if model == nil {
		return nil, errNoModel
	}
	m, stopped := sfpl.Minimize(ctx, model.Peak, opts)
	if m == nil {
		return nil, stopped
	}
	values, err := model.Values([][]float64{m.X}, opts.Seed)
	if err != nil {
		return nil, err
	}
	for k, w := range m.Cautions {
		if w.Code == sfpl.WarnAtBound {
			m.Warnings[k] = "the mode lies on a bound of " + text.Join(w.Parameters) +
				": if that is a scale at 0, as in a hierarchy, the density has no finite peak, so sample it instead"
			m.Cautions[k].Text = m.Warnings[k]
		}
	}
	m.Names, m.X = slices.Clone(model.Names), values[0]
	return m, stopped
}
