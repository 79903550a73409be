package figure

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// These keep a figure legible, and its file small.
const (
	maxPanels     = 36
	maxPairs      = 5
	maxNamedPairs = 10
	traceDraws    = 300
	pairDraws     = 800
)

// sampled is a free parameter, of either kind of result.
type sampled struct {
	index     int // in the result
	name      string
	chains    func() [][]float64
	log       bool
	local     bool // to one site
	unbounded bool
	rHat, ess float64
}

// bounded leaves out the parameters that the data do not bound, unless that is all of them.
func bounded(free []sampled) []sampled {
	if kept := slices.DeleteFunc(slices.Clone(free), func(p sampled) bool { return p.unbounded }); len(kept) > 0 {
		return kept
	}
	return free
}

// choose returns the named parameters, or with no names all that sites share and the data bound.
func choose(free []sampled, names []string) ([]sampled, error) {
	if len(free) == 0 {
		return nil, errors.New("figure: the result has no free parameter to draw")
	}
	if len(names) == 0 {
		free = bounded(free)
		if shared := slices.DeleteFunc(slices.Clone(free), func(p sampled) bool { return p.local }); len(shared) > 0 {
			return shared, nil
		}
		return free, nil
	}
	known := apply(func(p sampled) string { return p.name }, free)
	var chosen []sampled
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("figure: there is no free parameter %q: choose from %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, free[i])
	}
	return chosen, nil
}

// eachParameter returns a grid with a panel for each chosen parameter.
func eachParameter(free []sampled, names []string, draw func(p sampled, firstColumn bool) *Figure) *Figure {
	chosen, err := choose(free, names)
	if err != nil {
		return &Figure{err: err}
	}
	title := firstOf(maxPanels, len(chosen), "parameters")
	lost := slices.DeleteFunc(slices.Clone(free), func(p sampled) bool { return !p.unbounded || p.local })
	if title == "" && len(names) == 0 && len(lost) > 0 && len(lost) < len(free) {
		title = "Not bounded by the data, and so not drawn: " + strings.Join(apply(func(p sampled) string { return p.name }, lost), ", ")
	}
	chosen = chosen[:min(len(chosen), maxPanels)]
	columns, inches := 4, vg.Length(1.8)
	switch n := len(chosen); {
	case n <= 3:
		columns, inches = n, 0
	case n == 4:
		columns = 2
	case n <= 12:
		columns = 3
	}
	var panels []*Figure
	for i, p := range chosen {
		panels = append(panels, draw(p, i%columns == 0))
	}
	return titled(title, columns, inches, panels)
}

// every returns at most n evenly spaced elements of values.
func every(values []float64, n int) []float64 {
	var kept []float64
	for i := 0; i < len(values); i += (len(values) + n - 1) / n {
		kept = append(kept, values[i])
	}
	return kept
}

func traces(free []sampled, names []string) *Figure {
	return eachParameter(free, names, func(p sampled, _ bool) *Figure {
		var layers []Layer
		chains := p.chains()
		for k, chain := range chains {
			layers = append(layers, Line(fmt.Sprint("chain ", k+1), every(counting(len(chain)), traceDraws), every(chain, traceDraws)).Thin())
		}
		title := onlyIf(p.ess > 0, fmt.Sprintf("R-hat %.3f, ESS %.0f", p.rHat, p.ess))
		return Plot(Axes{Title: title, X: "draw", Y: p.name, LogY: p.log, YRange: traceRange(ruler.Scale{Log: p.log}, chains)}, layers...)
	})
}

// traceRange lets the wildest excursions leave the panel, since they would flatten the rest.
func traceRange(y ruler.Scale, chains [][]float64) [2]float64 {
	ends := bulkOf(y, slices.Concat(chains...))
	if ends[0] == ends[1] {
		return [2]float64{}
	}
	low, high := y.Widen(ends[0], ends[1], 0.5)
	least, most := y.Extent(chains...)
	low, high = y.Widen(max(low, least), min(high, most), 0.03)
	return [2]float64{low, high}
}

func pairs(free []sampled, names []string) *Figure {
	chosen, err := choose(free, names)
	if err != nil {
		return &Figure{err: err}
	}
	if len(names) > maxNamedPairs {
		return failed("%d parameters make too many pairs to read: name at most %d", len(names), maxNamedPairs)
	}
	title := ""
	if len(names) == 0 && len(chosen) > maxPairs {
		title = fmt.Sprintf("The %d most correlated of %d parameters", maxPairs, len(chosen))
		chosen = mostCorrelated(chosen, maxPairs)
	}
	n := len(chosen)
	draws, ranges := make([][]float64, n), make([][2]float64, n)
	for i, p := range chosen {
		draws[i] = slices.Concat(p.chains()...)
		ranges[i] = bulkOf(ruler.Scale{Log: p.log}, draws[i])
	}
	panels := make([]*Figure, n*n)
	for row, y := range chosen {
		for column, x := range chosen[:row+1] {
			axes := Axes{X: onlyIf(row == n-1, x.name), Y: onlyIf(column == 0, y.name), LogX: x.log, XRange: ranges[column]}
			layer := shaded(smoothed("", draws[row], ruler.Scale{Log: x.log}))
			if row == column {
				axes.Title, axes.Y, axes.YNames = onlyIf(row == 0, y.name), "", []string{}
			} else {
				axes.LogY, axes.YRange = y.log, ranges[row]
				layer = Points("", every(draws[column], pairDraws), every(draws[row], pairDraws))
			}
			if row < n-1 {
				axes.XNames = []string{}
			}
			if column > 0 {
				axes.YNames = []string{}
			}
			panels[row*n+column] = Plot(axes, layer)
		}
	}
	f := titled(title, n, max(1.3, 4.5/vg.Length(n)), panels)
	f.Width = max(6, 1.6*vg.Length(n)) * vg.Inch
	return f
}

// mostCorrelated returns the n parameters that have the strongest rank
// correlation with some other, in their own order.
func mostCorrelated(all []sampled, n int) []sampled {
	ranks := apply(func(p sampled) []float64 {
		draws := every(slices.Concat(p.chains()...), pairDraws)
		sorted := slices.Sorted(slices.Values(draws))
		return apply(func(v float64) float64 {
			rank, _ := slices.BinarySearch(sorted, v)
			return float64(rank)
		}, draws)
	}, all)
	strongest := map[int]float64{}
	for i, p := range all {
		for j, q := range all[:i] {
			if len(ranks[i]) != len(ranks[j]) {
				continue
			}
			if r := math.Abs(stat.Correlation(ranks[i], ranks[j], nil)); ruler.Finite(r) {
				strongest[p.index], strongest[q.index] = max(strongest[p.index], r), max(strongest[q.index], r)
			}
		}
	}
	best := slices.SortedStableFunc(slices.Values(all), func(p, q sampled) int { return cmp.Compare(strongest[q.index], strongest[p.index]) })[:n]
	slices.SortFunc(best, func(p, q sampled) int { return p.index - q.index })
	return best
}

func freeOfFit(fit *darwinfit.Result) (free []sampled) {
	if fit == nil {
		return nil
	}
	sites := populationsOf(fit.Paths)
	for i, p := range fit.Parameters {
		if !p.Fixed {
			free = append(free, sampled{
				index: i, name: p.Name, chains: func() [][]float64 { return p.Draws },
				log: p.Positive && p.Lower > 0, rHat: p.RHat, ess: p.ESSBulk, local: siteOf(p.Name, sites) != "", unbounded: p.Unbounded,
			})
		}
	}
	return free
}

// Posteriors draws the posterior of each named parameter, or of every free
// one that all sites share, against its prior. Where the two are alike, the
// data taught little. Positive parameters have log axes. [Sites] draws the rest.
func Posteriors(fit *darwinfit.Result, names ...string) *Figure {
	return eachParameter(freeOfFit(fit), names, func(p sampled, firstColumn bool) *Figure {
		parameter, x := fit.Parameters[p.index], ruler.Scale{Log: p.log}
		axes := Axes{X: p.name, Y: onlyIf(firstColumn, "probability density"), LogX: p.log, YNames: []string{}}
		draws := slices.Concat(parameter.Draws...)
		if parameter.PriorDraws == nil {
			return Plot(axes, shaded(smoothed("estimate and its error", draws, x)))
		}
		axes.Title = fmt.Sprintf("learned %.0f%%", 100*parameter.Learned)
		if share := offAxis(x, draws); share > 0.05 {
			axes.Title += fmt.Sprintf("; %.0f%% in far tails", 100*share)
		}
		posterior := smoothed("posterior", draws, x)
		prior := smoothed("prior", parameter.PriorDraws, x).Colour(Red).Dashed()
		prior.focus = priorView(x, draws, parameter.PriorDraws)
		// A prior's spike may run off the top, but must not flatten the posterior.
		peak := func(curve Layer) float64 { return Plot(axes, curve).Plots[0].Y.Max }
		axes.YRange[1] = max(peak(posterior), min(peak(prior), 1.5*peak(posterior)))
		return Plot(axes, shaded(posterior), posterior, prior)
	})
}

// offAxis returns the share of the draws that lie in tails too thin to show.
func offAxis(x ruler.Scale, draws []float64) float64 {
	ends := bulkOf(x, draws)
	return float64(floats.Count(func(v float64) bool { return v < ends[0] || v > ends[1] }, draws)) / float64(len(draws))
}

// priorView returns as much of the prior's middle as leaves the posterior legible.
func priorView(x ruler.Scale, posterior, prior []float64) []float64 {
	ends := bulkOf(x, posterior)
	low, high := x.Widen(ends[0], ends[1], 0.3)
	prior = ruler.SortedOn(x, prior)
	return []float64{min(max(quantile(prior, 0.1), low), high), min(max(quantile(prior, 0.9), low), high)}
}

// FitTraces is [Traces] for a fit. If none are named and there are more than 12
// parameters, it shows the 9 with the least effective sample size.
func FitTraces(fit *darwinfit.Result, names ...string) *Figure {
	const many, shown = 12, 9
	free := freeOfFit(fit)
	if len(names) > 0 || len(bounded(free)) <= many {
		return traces(free, names)
	}
	free = bounded(free)
	slices.SortStableFunc(free, func(p, q sampled) int { return cmp.Compare(p.ess, q.ess) })
	f := traces(free, apply(func(p sampled) string { return p.name }, free[:shown]))
	f.Title = fmt.Sprintf("The %d of %d parameters that mixed most slowly", shown, len(free))
	return f
}

// FitPairs is [Pairs] for a fit.
func FitPairs(fit *darwinfit.Result, names ...string) *Figure { return pairs(freeOfFit(fit), names) }
