package figure

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/plot/vg"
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
	rHat, ess float64
}

// choose returns the named parameters, or with no names all that sites share.
func choose(free []sampled, names []string) ([]sampled, error) {
	if len(free) == 0 {
		return nil, errors.New("figure: the result has no free parameter to draw")
	}
	if len(names) == 0 {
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

// firstOf returns the title of a figure that leaves some things out, and otherwise "".
func firstOf(shown, all int, things string) string {
	return onlyIf(shown < all, fmt.Sprintf("The first %d of %d %s", shown, all, things))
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
		return Plot(Axes{Title: title, X: "draw", Y: p.name, LogY: p.log, YRange: traceRange(scale{p.log}, chains)}, layers...)
	})
}

// traceRange lets the wildest excursions leave the panel, since they would flatten the rest.
func traceRange(y scale, chains [][]float64) [2]float64 {
	ends := bulkOf(y, slices.Concat(chains...))
	if ends[0] == ends[1] {
		return [2]float64{}
	}
	low, high := y.widen(ends[0], ends[1], 0.5)
	least, most := y.extent(chains...)
	low, high = y.widen(max(low, least), min(high, most), 0.03)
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
		ranges[i] = bulkOf(scale{p.log}, draws[i])
	}
	panels := make([]*Figure, n*n)
	for row, y := range chosen {
		for column, x := range chosen[:row+1] {
			axes := Axes{X: onlyIf(row == n-1, x.name), Y: onlyIf(column == 0, y.name), LogX: x.log, XRange: ranges[column]}
			layer := shaded(smoothed("", draws[row], scale{x.log}))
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
			if r := math.Abs(stat.Correlation(ranks[i], ranks[j], nil)); finite(r) {
				strongest[p.index], strongest[q.index] = max(strongest[p.index], r), max(strongest[q.index], r)
			}
		}
	}
	best := slices.SortedStableFunc(slices.Values(all), func(p, q sampled) int { return cmp.Compare(strongest[q.index], strongest[p.index]) })[:n]
	slices.SortFunc(best, func(p, q sampled) int { return p.index - q.index })
	return best
}
