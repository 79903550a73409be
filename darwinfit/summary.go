package darwinfit

import (
	"cmp"
	"runtime"
	"slices"
	"strings"

	"github.com/darwinlab/darwinlab/darwinfit/internal/caution"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/posterior"
	"github.com/darwinlab/darwinlab/darwinfit/internal/predict"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl"
)

// beyondOneSD is the probability that a standard normal value exceeds 1.
const beyondOneSD = 0.15865525393145707

// forEach runs jobs that cannot fail on the workers that the options allow.
func (r *Result) forEach(n int, job func(i int)) {
	_ = parallel.For(n, cmp.Or(r.Options.Workers, runtime.GOMAXPROCS(0)), func(i int) error {
		job(i)
		return nil
	})
}

// newResult summarises the parameters from rows that hold chain after chain.
func (d design) newResult(f *filter.Filter, rows [][]float64, chains int) *Result {
	r := &Result{Series: d.series, Options: d.options, fitted: f, draws: rows, chains: chains}
	for at, s := range f.Slots {
		if !s.Latent() {
			r.slots = append(r.slots, at)
		}
	}
	r.Parameters = make([]Parameter, len(r.slots))
	r.forEach(len(r.slots), func(i int) {
		s, p := f.Slots[r.slots[i]], &r.Parameters[i]
		*p = Parameter{Name: s.Name, Meaning: s.Meaning, Positive: s.Positive()}
		if v, ok := f.Held[s.Name]; ok {
			p.Fixed, p.Estimate = true, Estimate{v, v, v}
			return
		}
		values := f.Column(rows, r.slots[i])
		p.Draws = slices.Collect(slices.Chunk(values, len(values)/chains))
		sorted := slices.Clone(values)
		p.Estimate = Estimate(draws.Summarise(sorted))
		p.SE = (draws.Quantile(sorted, 1-beyondOneSD) - draws.Quantile(sorted, beyondOneSD)) / 2
		if d.options.Method == Posterior {
			diagnostic := sfpl.Diagnose(p.Draws)
			p.RHat, p.ESSBulk, p.ESSTail = diagnostic.RHat, diagnostic.ESSBulk, diagnostic.ESSTail
		}
	})
	return r
}

// priorDraws is the number of draws from the prior that a result keeps.
const priorDraws = 2000

// complete adds the parts of a result that sampling does not wait on.
func (r *Result) complete() {
	f, n := r.fitted, len(r.fitted.Variables)
	rows := draws.Thin(r.draws, f.Affordable(200))
	r.Paths = make([]Path, len(f.Tracks)*n)
	r.forEach(len(f.Tracks), func(site int) {
		for v, estimates := range predict.Paths(f, f.Tracks[site], rows) {
			r.Paths[site*n+v] = observedPath(f.Census, site, v, estimates)
		}
	})
	given := draws.Pick(r.Series.Notes, func(i int) bool { return !strings.HasPrefix(r.Series.Notes[i], warningPrefix) })
	r.Notes = slices.Concat(given, f.Notes, caution.Conventions(&f.Layout), caution.Formula(&f.Layout), caution.Growth(&f.Layout, r.draws))
	if r.Options.Method == Posterior {
		r.compareWith(posterior.PriorRows(f.Model, priorDraws, r.Options.random(priorStream)))
	}
}

// compareWith sets what each parameter has learned from draws of the prior.
func (r *Result) compareWith(prior [][]float64) {
	rows := draws.Thin(r.draws, 2*priorDraws)
	r.prior = prior
	for i, at := range r.slots {
		if p := &r.Parameters[i]; !p.Fixed && len(prior) > 0 {
			p.PriorDraws = r.fitted.Column(prior, at)
			p.Learned = draws.Separation(slices.Clone(p.PriorDraws), r.fitted.Column(rows, at))
		}
	}
}

// Models returns the models of at most n evenly spaced draws: those of a typical
// site, in the middle of the series and at the covariates' means. It is nil for a
// fit that a Model cannot hold: one of Options.Fitness, of theta, or of several species.
func (r *Result) Models(n int) []Model {
	r = r.orEmpty()
	var models []Model
	for _, row := range draws.Thin(r.draws, n) {
		if m, ok := r.modelOf(func(at int) float64 { return r.fitted.Value(row, at) }); ok {
			models = append(models, m)
		}
	}
	return models
}

// MedianModel returns the model whose parameters are the medians, or the zero
// Model where Models is nil. Where parameters trade off it may fit the data worse
// than any one draw, so prefer Models for predictions.
func (r *Result) MedianModel() Model {
	m, _ := r.modelOf(func(at int) float64 { return r.Parameters[slices.Index(r.slots, at)].Median })
	return m
}

func (r *Result) modelOf(value func(at int) float64) (Model, bool) {
	r = r.orEmpty()
	f := r.fitted
	if f == nil || f.Formula != nil || len(f.Densities()) > 1 || f.Shared(model.Theta, 0) >= 0 {
		return Model{}, false
	}
	m := Model{B0: value(f.Shared(model.B0, 0)), C0: value(f.Shared(model.C0, 0)), Competition: r.Options.Competition}
	for _, a := range f.Traits(0) {
		m.W, m.Kappa = append(m.W, value(f.Shared(model.W, a))), append(m.Kappa, value(f.Shared(model.Kappa, a)))
		m.U, m.Optimum = append(m.U, value(f.Shared(model.U, a))), append(m.Optimum, value(f.Shared(model.Optimum, a)))
		var row []float64
		for _, b := range f.Traits(0) {
			row = append(row, value(f.At(model.Pair(a, b), model.AllSites)))
		}
		m.Sigma = append(m.Sigma, row)
	}
	return m, true
}
