package darwinfit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/darwinlab/darwinlab/internal/kernel"
)

// Checks shows where a fitted model and its data disagree.
type Checks struct {
	// Residuals holds density and then each measured trait, for one
	// population after another.
	Residuals []Residuals
	// Statistics holds the posterior predictive checks.
	Statistics []Statistic
	// Warnings names each check that failed.
	Warnings []string
}

// Residuals holds the errors of one-step predictions of one variable, as
// normal scores. If the model is right they are about independent and standard
// normal.
type Residuals struct {
	Population, Variable string
	// Time and Values cover the observations after the population's first row.
	Time, Values []float64
}

// Statistic is a feature of the data beside the same feature of series that
// the fitted model simulates, from the same start and with the same gaps.
// Density is taken on the log scale.
type Statistic struct {
	Name, Variable string
	Observed       float64
	Replicates     []float64
	// P is the share of the replicates that exceed Observed. A value near 0
	// or 1 means that the model does not reproduce the feature.
	P float64
}

// surprising is the tail probability at which a check fails.
const surprising = 0.01

// Check compares the fitted model with the data that it was fitted to.
func (r *Result) Check() (*Checks, error) {
	st := r.study
	if st == nil {
		return nil, errNotFitted
	}
	rows := thin(r.draws, st.affordable(500))
	c := &Checks{Residuals: st.residuals(rows, allLinks), Statistics: st.replicate(rows)}
	for _, s := range c.Statistics {
		if min(s.P, 1-s.P) < surprising {
			c.Warnings = append(c.Warnings, fmt.Sprintf("The model does not reproduce the %s of %s: %.3g in the data, against %s in its simulations.",
				s.Name, s.Variable, s.Observed, formatInterval(estimateOf(slices.Clone(s.Replicates)))))
		}
	}
	c.Warnings = append(c.Warnings, r.outlierWarnings()...)
	return c, nil
}

// outlierWarnings names the observations that are too far from their predictions.
func (r *Result) outlierWarnings() []string {
	// A long series has a narrow posterior, which few draws stand for.
	const steps, mostDraws = 2000, 50
	st := r.study
	residuals := st.residuals(thin(r.draws, min(steps/st.span()+1, mostDraws)), allLinks)
	outlier := outlierScore(residuals, surprising)
	var warnings []string
	for _, res := range residuals {
		var times []moment
		for k, v := range res.Values {
			if math.Abs(v) > outlier {
				times = append(times, moment{res.Population, res.Time[k]})
			}
		}
		if times != nil {
			warnings = append(warnings, fmt.Sprintf("%s at %s is more than %.1f standard deviations from its prediction: check the record.",
				res.Variable, st.listMoments(times), outlier))
		}
	}
	return warnings
}

// outlierScore returns the size that any of the residuals exceeds only with
// the given chance, if the model is right.
func outlierScore(all []Residuals, chance float64) float64 {
	count := 0
	for _, res := range all {
		count += len(res.Values)
	}
	return -distuv.UnitNormal.Quantile(chance / 2 / float64(count))
}

func (st *study) residuals(rows [][]float64, k links) []Residuals {
	var all []Residuals
	systems, m := st.systemsOf(rows, k), st.measured()
	for i, track := range st.tracks() {
		ranks, counts := filledRows(m, len(track.Values), 0), filledRows(m, len(track.Values), 0)
		for d := range systems {
			s := &systems[d]
			st.setStart(s, rows[d], i)
			filterThrough(s, &track, func(k int, b *kernel.Belief) {
				for c, v := range track.Values[k][:m] {
					variance := b.Covariance[c*(len(b.Mean)+1)] + s.Observation[c] + track.Noise[k][c]
					if z := (v - b.Mean[c]) / math.Sqrt(variance); !math.IsNaN(z) {
						ranks[c][k] += distuv.UnitNormal.CDF(z)
						counts[c][k]++
					}
				}
			})
		}
		p := st.populations[i]
		for c := range m {
			res := Residuals{Population: p.name, Variable: st.variable(c)}
			for k, count := range counts[c] {
				if count > 0 {
					rank := min(max(ranks[c][k]/count, 1e-15), 1-1e-15)
					res.Time, res.Values = append(res.Time, p.time[k]), append(res.Values, distuv.UnitNormal.Quantile(rank))
				}
			}
			all = append(all, res)
		}
	}
	return all
}

// feature is a statistic of one component of some series, which are held by
// population, step and component.
type feature struct {
	name       string
	traitsOnly bool
	unitless   bool
	of         func(series [][][]float64, c int) float64
}

func features() []feature {
	return []feature{
		{name: "standard deviation", of: func(s [][][]float64, c int) float64 {
			values, _ := lagged(s, c, c, 0)
			return stat.StdDev(values, nil)
		}},
		{name: "largest one-step change", of: func(s [][][]float64, c int) float64 {
			before, after := lagged(s, c, c, 1)
			return floats.Distance(before, after, math.Inf(1))
		}},
		{name: "autocorrelation at lag 1", unitless: true, of: func(s [][][]float64, c int) float64 { return correlation(lagged(s, c, c, 1)) }},
		{name: "autocorrelation at lag 2", unitless: true, of: func(s [][][]float64, c int) float64 { return correlation(lagged(s, c, c, 2)) }},
		{name: "correlation with density", unitless: true, traitsOnly: true, of: func(s [][][]float64, c int) float64 { return correlation(lagged(s, 0, c, 0)) }},
	}
}

// lagged pairs each measurement of component a with that of b, lag steps later.
func lagged(series [][][]float64, a, b, lag int) (first, second []float64) {
	for _, rows := range series {
		for k := lag; k < len(rows); k++ {
			if x, y := rows[k-lag][a], rows[k][b]; !math.IsNaN(x + y) {
				first, second = append(first, x), append(second, y)
			}
		}
	}
	return first, second
}

func correlation(x, y []float64) float64 {
	if len(x) < 3 {
		return math.NaN()
	}
	return stat.Correlation(x, y, nil)
}

// replicate simulates one set of series for each row, and compares features.
func (st *study) replicate(rows [][]float64) []Statistic {
	tracks := st.tracks()
	observed, noise := make([][][]float64, len(tracks)), make([][][]float64, len(tracks))
	simulated := make([][][]float64, len(tracks))
	for i, p := range st.populations {
		observed[i], noise[i] = tracks[i].Values, tracks[i].Noise
		observed[i][0], _ = st.frame.standardRow(p, 0)
		simulated[i] = filledRows(len(p.time), len(st.names), 0)
		copy(simulated[i][0], observed[i][0])
	}
	var statistics []Statistic
	var measures []func([][][]float64) float64
	for c := range st.measured() {
		for _, f := range features() {
			unit := st.frame.Scale[c]
			if f.unitless {
				unit = 1
			}
			measure := func(series [][][]float64) float64 { return unit * f.of(series, c) }
			if v := measure(observed); isFinite(v) && v != 0 && (c > 0 || !f.traitsOnly) {
				statistics, measures = append(statistics, Statistic{Name: f.name, Variable: st.variable(c), Observed: v}), append(measures, measure)
			}
		}
	}
	systems, first := st.systemsOf(rows, allLinks), kernel.NewBelief(st.traits)
	w := newWalker(st.traits, st.random(checkStream))
	for d := range systems {
		for i := range tracks {
			st.setStart(&systems[d], rows[d], i)
			first.Start(&systems[d], &tracks[i])
			w.start(&systems[d], first)
			for k := 1; k < len(simulated[i]); k++ {
				w.step()
				for c, v := range observed[i][k] {
					if simulated[i][k][c] = v; !math.IsNaN(v) {
						simulated[i][k][c] = w.measure(c, noise[i][k][c])
					}
				}
			}
		}
		for j, measure := range measures {
			if v := measure(simulated); isFinite(v) {
				statistics[j].Replicates = append(statistics[j].Replicates, v)
			}
		}
	}
	statistics = slices.DeleteFunc(statistics, func(s Statistic) bool { return s.Replicates == nil })
	for j := range statistics {
		s := &statistics[j]
		// Half a replicate on each side keeps few replicates from claiming certainty.
		above := floats.Count(func(v float64) bool { return v > s.Observed }, s.Replicates)
		s.P = (float64(above) + 0.5) / float64(len(s.Replicates)+1)
	}
	return statistics
}
