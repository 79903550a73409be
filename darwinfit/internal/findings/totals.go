package findings

import (
	"math"
	"math/rand/v2"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/trend"
)

// The findings of a trend.
const (
	PercentPerStep Kind = "percent_per_step"
	PercentChange  Kind = "percent_change"
)

// Totals returns, for each species, draws of the logarithm of its true density
// summed over all sites and classes, or the mature ones, by calendar step. It shows visit each site's
// own history on the way, to overwrite if it likes. A draw that fails at any site is left out, as all are if
// some step has no site.
func Totals(f *filter.Filter, mature bool, rows [][]float64, rng *rand.Rand, visit func(site, species int, densities []float64)) [][][]float64 {
	seniors, sites := f.Seniors(), make([]int, len(rows))
	totals, classes := make([][]*trend.Total, len(seniors)), make([][]int, len(seniors))
	for i, senior := range seniors {
		if classes[i] = f.Classes(senior); mature && f.Classed() {
			classes[i] = f.Mature()
		}
		for range rows {
			totals[i] = append(totals[i], trend.NewTotal(f.End()+1))
		}
	}
	for _, t := range f.Tracks {
		densities, redraw := make([]float64, len(t.Time)), firstStates(f, t, rows, rng)
		f.Histories(t, rows, rng, func(d int, states [][]float64) {
			sites[d]++
			redraw(d, states)
			for i := range seniors {
				clear(densities)
				for _, class := range classes[i] {
					for k, state := range states {
						densities[k] += f.Natural(class, state[class])
					}
				}
				totals[i][d].Add(t.First, densities)
				visit(t.Site, i, densities)
			}
		})
	}
	logs := make([][][]float64, len(seniors))
	for i := range seniors {
		for d, total := range totals[i] {
			if history := total.Logs(rng); sites[d] == len(f.Tracks) && draws.AllFinite(history...) {
				logs[i] = append(logs[i], history)
			}
		}
	}
	return logs
}

// firstStates returns the function that draws a history's first densities again, as
// [trend.FirstCount.Redraw] does. It leaves sites and classes alone, since they
// share their good and bad years, of which one's own history knows nothing.
func firstStates(f *filter.Filter, t *filter.Track, rows [][]float64, rng *rand.Rand) func(draw int, states [][]float64) {
	if len(f.Tracks) > 1 || f.Classed() || f.Exact {
		return func(int, [][]float64) {}
	}
	start, logs := f.Follow(t, rows), make([]float64, len(t.Time))
	unexplained := map[int]float64{} // by density that has a first count
	for _, v := range f.Densities() {
		if !math.IsNaN(t.Standard[0][v]) {
			unexplained[v] = t.Unexplained(1, v, f.Drivers)
		}
	}
	return func(draw int, states [][]float64) {
		belief := start.Belief(draw)
		for _, v := range f.Densities() {
			if share, counted := unexplained[v]; counted && belief != nil {
				for k, state := range states {
					logs[k] = state[v]
				}
				states[0][v] = trend.FirstCount{Value: belief[v], Variance: belief.Variance(len(f.States), v), Unexplained: share}.Redraw(logs, rng)
			}
		}
	}
}

// Lasting reports that the trend of draws of ln density, by time, is more than
// their own autocorrelated ups and downs could give.
func Lasting(logs [][]float64, rng *rand.Rand) bool {
	slopes, history := make([]float64, len(logs[0])), make([]float64, len(logs))
	for d := range slopes {
		for k := range history {
			history[k] = logs[k][d]
		}
		slopes[d] = slope(history, rng)
	}
	e := draws.Summarise(slopes)
	return e.Lower > 0 || e.Upper < 0
}
