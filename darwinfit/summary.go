package darwinfit

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sort"

	"github.com/darwinlab/darwinlab/internal/order"
	"github.com/darwinlab/darwinlab/internal/parallel"
	"github.com/darwinlab/darwinlab/sfpl"
)

// tailMass is the probability on each side of an Estimate's interval, and
// tailScore the standard normal value that leaves that much above it.
const (
	tailMass  = 0.05
	tailScore = 1.6448536269514722
)

// beyondOneSD is the probability that a standard normal value exceeds 1.
const beyondOneSD = 0.15865525393145707

// estimateOf summarises draws, which it sorts.
func estimateOf(draws []float64) Estimate {
	order.Sort(draws)
	return Estimate{quantile(draws, 0.5), quantile(draws, tailMass), quantile(draws, 1-tailMass)}
}

// quantile interpolates between sorted values, which may be infinite.
func quantile(sorted []float64, p float64) float64 {
	whole, part := math.Modf(p * float64(len(sorted)-1))
	below := sorted[int(whole)]
	if part == 0 || below == sorted[int(whole)+1] {
		return below
	}
	return (1-part)*below + part*sorted[int(whole)+1]
}

// column returns one parameter of every row, in the data's units.
func (st *study) column(rows [][]float64, at int) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = st.layout.slots[at].natural(row[at])
	}
	return values
}

// forEach runs jobs that cannot fail on the workers that the options allow.
func (st *study) forEach(n int, job func(i int)) {
	_ = parallel.For(n, cmp.Or(st.options.Workers, runtime.GOMAXPROCS(0)), func(i int) error {
		job(i)
		return nil
	})
}

// newResult summarises the parameters from rows that hold chain after chain.
func (st *study) newResult(rows [][]float64, chains int) *Result {
	r := &Result{Series: st.series, Options: st.options, study: st, draws: rows, chains: chains}
	for at, s := range st.layout.slots {
		if !s.unused {
			r.slots = append(r.slots, at)
		}
	}
	r.Parameters = make([]Parameter, len(r.slots))
	st.forEach(len(r.slots), func(i int) {
		s := st.layout.slots[r.slots[i]]
		p := &r.Parameters[i]
		*p = Parameter{Name: s.name, Meaning: s.meaning, Positive: s.positive}
		if v, ok := st.fixed[s.name]; ok {
			p.Fixed, p.Estimate = true, Estimate{v, v, v}
			return
		}
		values := st.column(rows, r.slots[i])
		p.Draws = slices.Collect(slices.Chunk(values, len(values)/chains))
		sorted := slices.Clone(values)
		p.Estimate = estimateOf(sorted)
		p.SE = (quantile(sorted, 1-beyondOneSD) - quantile(sorted, beyondOneSD)) / 2
		if st.options.Method == Posterior {
			d := sfpl.Diagnose(p.Draws)
			p.RHat, p.ESSBulk, p.ESSTail = d.RHat, d.ESSBulk, d.ESSTail
		}
	})
	return r
}

// complete adds the parts of a result that sampling does not wait on.
func (r *Result) complete() {
	st := r.study
	r.Paths = st.smooth(r.draws)
	r.Notes = append(slices.Clone(st.notes), st.conventionNotes()...)
	r.Notes = append(r.Notes, r.growthNotes()...)
	if st.options.Method == Transitions {
		return
	}
	const priorDraws = 2000
	prior := newCoordinates(st, allLinks).priorRows(priorDraws, st.random(priorStream))
	posterior := thin(r.draws, 2*priorDraws)
	for i, at := range r.slots {
		if p := &r.Parameters[i]; !p.Fixed && len(prior) > 0 {
			p.PriorDraws = st.column(prior, at)
			p.Learned = separation(slices.Clone(p.PriorDraws), st.column(posterior, at))
		}
	}
}

// separation is one minus the overlap of two distributions, judged on the
// quantiles of the first and scaled to reach 1. It sorts prior.
func separation(prior, posterior []float64) float64 {
	const bins = 20
	order.Sort(prior)
	edges := make([]float64, bins-1)
	for i := range edges {
		edges[i] = quantile(prior, float64(i+1)/bins)
	}
	var shares [bins]float64
	for _, v := range posterior {
		shares[sort.SearchFloat64s(edges, v)] += 1 / float64(len(posterior))
	}
	var overlap float64
	for _, share := range shares {
		overlap += min(share, 1.0/bins)
	}
	return min((1-overlap)/(1-1.0/bins), 1)
}

// Models returns the models of at most n evenly spaced draws.
func (r *Result) Models(n int) []Model {
	var models []Model
	for _, row := range thin(r.draws, n) {
		models = append(models, r.study.modelOf(func(at int) float64 {
			s := r.study.layout.slots[at]
			if v, ok := r.study.fixed[s.name]; ok {
				return v
			}
			return s.natural(row[at])
		}))
	}
	return models
}

// MedianModel returns the model whose parameters are the medians. Where
// parameters trade off it may fit the data worse than any one draw, so prefer
// Models for predictions.
func (r *Result) MedianModel() Model {
	if r.study == nil {
		return Model{}
	}
	return r.study.modelOf(func(at int) float64 { return r.Parameters[slices.Index(r.slots, at)].Median })
}
