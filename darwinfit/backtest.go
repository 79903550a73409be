package darwinfit

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/sfpl"
)

// Hindcast is the outcome of Backtest.
type Hindcast struct {
	// Paths holds the one-step forecasts beside what was then observed:
	// density and then each measured trait, for one population after another.
	Paths []Path
	// Skills scores density and then each measured trait, over all populations.
	Skills []Skill
	// Warnings says what should not be trusted.
	Warnings []string
}

// Skill scores the one-step forecasts of a variable. Density is scored on the
// log scale. With no forecasts the figures are NaN.
type Skill struct {
	Variable  string
	Forecasts int
	// Error is the root mean square error of the forecasts' medians, and
	// NaiveError that of "same as last time".
	Error, NaiveError float64
	// RelativeError is their ratio: below 1 the model helps.
	RelativeError float64
	// Coverage is the share of observations inside their 90% intervals.
	Coverage float64
}

// Backtest shows how well Fit and Forecast would have done on this series. At
// each time in its later half, and after at least 12, it fits the earlier rows
// and forecasts one step. It scores the values whose previous step was
// observed too, since "same as last time" needs that.
//
// Each fit makes 1,000 draws unless o.Draws says otherwise. Past 100 forecast
// times, draws are reweighted rather than refitted while that is accurate.
func Backtest(ctx context.Context, s Series, o Options) (*Hindcast, error) {
	st, err := newPosteriorStudy(s, o, "a backtest")
	if err != nil {
		return nil, err
	}
	return st.backtest(ctx, allLinks)
}

func newPosteriorStudy(s Series, o Options, job string) (*study, error) {
	if o.Method == Transitions {
		return nil, fmt.Errorf("darwinfit: %s needs the posterior method, not transitions", job)
	}
	return newStudy(s, o)
}

func (st *study) report(stage string, fraction float64) {
	if st.options.Progress != nil {
		st.options.Progress(sfpl.Progress{Stage: stage, Fraction: fraction})
	}
}

func (st *study) backtest(ctx context.Context, k links) (*Hindcast, error) {
	origins := len(st.origins())
	if origins == 0 {
		return nil, faultf(-1, st.series.timeName(), "a backtest needs observations at more than %d times", leastPast)
	}
	m := st.measured()
	h := &Hindcast{Paths: st.newPaths(m), Skills: make([]Skill, m)}
	all := st.newPaths(m)
	for i := range h.Paths {
		h.Paths[i].Time, h.Paths[i].Observed, h.Paths[i].Estimates = nil, nil, nil
	}
	r := roll{links: k, refitBelow: math.Inf(1), progress: func(share float64) { st.report("backtest", share) }}
	if origins > 100 {
		r.refitBelow = 0.5
	}
	r.visit = func(w *swarm, f *flock, i int) {
		now, before := st.populations[i].values[f.step], st.populations[i].values[f.step-1]
		for c := range m {
			if math.IsNaN(now[c] - before[c]) {
				continue
			}
			e, frame := w.forecast(f, c), w.past.frame
			h.Skills[c].add(e, frame.standard(c, now[c]), frame.standard(c, before[c]), frame.Scale[c])
			p, whole := &h.Paths[i*m+c], all[i*m+c]
			p.Time, p.Observed = append(p.Time, whole.Time[f.step]), append(p.Observed, whole.Observed[f.step])
			p.Estimates = append(p.Estimates, Estimate{frame.natural(c, e.Median), frame.natural(c, e.Lower), frame.natural(c, e.Upper)})
		}
	}
	var err error
	if _, h.Warnings, err = r.run(ctx, st); err != nil {
		return nil, err
	}
	for c := range h.Skills {
		s := &h.Skills[c]
		n := float64(s.Forecasts)
		s.Variable, s.Error, s.NaiveError, s.Coverage = st.variable(c), math.Sqrt(s.Error/n), math.Sqrt(s.NaiveError/n), s.Coverage/n
		if s.RelativeError = s.Error / s.NaiveError; s.Forecasts < 10 {
			h.Warnings = append(h.Warnings, fmt.Sprintf("The score of %s rests on only %s, so it is mostly luck.", s.Variable, plural(s.Forecasts, "forecast")))
		}
	}
	return h, nil
}

// add sums one forecast's squared errors and its hit.
func (s *Skill) add(e Estimate, observed, naive, unit float64) {
	s.Forecasts++
	miss, naiveMiss := unit*(e.Median-observed), unit*(naive-observed)
	s.Error += miss * miss
	s.NaiveError += naiveMiss * naiveMiss
	if e.Lower <= observed && observed <= e.Upper {
		s.Coverage++
	}
}

// forecast returns the quantiles, in standard units, of the next measurement
// of a component: a mixture of one normal for each draw.
func (w *swarm) forecast(f *flock, c int) Estimate {
	var normals []distuv.Normal
	var weights []float64
	var total float64
	low, high := math.Inf(1), math.Inf(-1)
	known := w.past.frame.standardVariance(c, w.past.typicalNoise[c])
	for d, b := range f.beliefs {
		n := distuv.Normal{Mu: b.Mean[c], Sigma: math.Sqrt(b.Covariance[c*(len(b.Mean)+1)] + w.systems[d].Observation[c] + known)}
		if weight := math.Exp(w.logWeights[d]); weight > 0 && math.Abs(n.Mu)+n.Sigma < 1e6 {
			normals, weights, total = append(normals, n), append(weights, weight), total+weight
			low, high = min(low, n.Mu-2*n.Sigma), max(high, n.Mu+2*n.Sigma)
		}
	}
	at := func(p float64) float64 {
		below, above := low, high
		for above-below > 1e-4 {
			var mass float64
			middle := (below + above) / 2
			for d, n := range normals {
				mass += weights[d] * n.CDF(middle)
			}
			if mass < p*total {
				below = middle
			} else {
				above = middle
			}
		}
		return (below + above) / 2
	}
	return Estimate{at(0.5), at(tailMass), at(1 - tailMass)}
}
