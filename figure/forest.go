package figure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Each draws one parameter of many separate fits as a forest plot, in the order
// of its estimates. It takes the Parameters of package batch's Tables, or some
// of their rows. Series that failed are left out. The axis is logarithmic if
// the intervals are all positive and span more than a factor of 100.
func Each(parameters dataframe.DataFrame, name string) *Figure {
	columns := parameters.Select([]string{"label", "parameter", "estimate", "lower", "upper"})
	if columns.Err != nil {
		return failed("the frame is not a batch's table of parameters: %v", columns.Err)
	}
	names := columns.Col("parameter").Records()
	var rows []int
	for i := range names {
		if names[i] == name {
			rows = append(rows, i)
		}
	}
	if rows == nil {
		known := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
		return failed("no series has the parameter %q: they have %q", name, known)
	}
	values := func(i int) darwinfit.Estimate {
		return darwinfit.Estimate{Median: columns.Elem(i, 2).Float(), Lower: columns.Elem(i, 3).Float(), Upper: columns.Elem(i, 4).Float()}
	}
	slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(values(i).Median, values(j).Median) })
	lower, _, upper := estimates(apply(values, rows))
	least, most := slices.Min(lower), slices.Max(upper)
	axes := Axes{X: name, Y: "series", LogX: least > 0 && most > 100*least}
	var behind []Layer
	if least < 0 && 0 < most {
		behind = append(behind, VLine("", 0))
	}
	f := Forest(axes, apply(func(i int) string { return columns.Elem(i, 0).String() }, rows), apply(values, rows), behind...)
	if len(rows) > maxForestRows {
		f.rowHeight = 6 * vg.Inch // Rows without labels need little room.
	}
	return f
}

const medianAndInterval = "median and 90% interval"

// maxForestRows is how many labels a forest plot has room for.
const maxForestRows = 120

// Forest draws a row for each label, from the top down, with its estimate as a
// dot and its interval as a bar. Past 120 rows it leaves the labels out.
func Forest(axes Axes, labels []string, values []darwinfit.Estimate, behind ...Layer) *Figure {
	return forest(axes, medianAndInterval, labels, values, behind...)
}

// forest is Forest with the legend's name for its dots and bars.
func forest(axes Axes, name string, labels []string, values []darwinfit.Estimate, behind ...Layer) *Figure {
	if len(labels) != len(values) || len(labels) == 0 {
		return failed("a forest plot has %d labels and %d estimates: give one of each for every row", len(labels), len(values))
	}
	lower, median, upper := estimates(values)
	rows := apply(func(row float64) float64 { return float64(len(labels)) - row }, counting(len(labels)))
	dots := Points(name, median, rows).Colour(Blue)
	bars := newLayer(xBars, name, lower, rows).upTo(upper).Colour(Blue)
	if axes.YNames = []string{}; len(labels) <= maxForestRows {
		axes.YNames = slices.Clone(labels)
		slices.Reverse(axes.YNames)
	} else {
		dots, bars = dots.Thin(), bars.Thin()
	}
	f := Plot(axes, append(slices.Clone(behind), bars, dots)...)
	f.rowHeight = forestHeight(len(labels))
	return f
}

func forestHeight(rows int) vg.Length {
	return (1.2 + 0.17*vg.Length(min(rows, maxForestRows))) * vg.Inch
}

// forests sets forest plots of the same rows side by side.
func forests(panels []*Figure) *Figure {
	grid := Grid(min(len(panels), 3), panels...)
	for _, f := range panels {
		grid.rowHeight = max(grid.rowHeight, f.rowHeight)
	}
	return grid
}

// siteOf returns the site to which a parameter belongs, or "".
func siteOf(parameter string, sites []string) (site string) {
	for _, s := range sites {
		if len(s) > len(site) && strings.HasSuffix(parameter, "@"+s) {
			site = s
		}
	}
	return site
}

// localParameters returns the names of the parameters that differ between
// sites, and for each its estimates by site.
func localParameters(fit *darwinfit.Result) (names []string, bySite map[string]map[string]darwinfit.Estimate) {
	sites, bySite := populationsOf(fit.Paths), map[string]map[string]darwinfit.Estimate{}
	for _, p := range fit.Parameters {
		if site := siteOf(p.Name, sites); site != "" && !p.Unbounded {
			name := strings.TrimSuffix(p.Name, "@"+site)
			if bySite[name] == nil {
				names, bySite[name] = append(names, name), map[string]darwinfit.Estimate{}
			}
			bySite[name][site] = p.Estimate
		}
	}
	return names, bySite
}

// Sites draws each parameter that differs between sites as a forest plot, with
// the typical site's value behind it. The first parameter orders the sites.
func Sites(fit *darwinfit.Result) *Figure {
	if fit == nil {
		return failed("there is no fit to draw")
	}
	names, bySite := localParameters(fit)
	if names == nil {
		return failed("no parameter differs between sites: fit several populations with partial pooling")
	}
	sites := populationsOf(fit.Paths)
	slices.SortStableFunc(sites, func(a, b string) int { return cmp.Compare(bySite[names[0]][a].Median, bySite[names[0]][b].Median) })
	return forests(apply(func(name string) *Figure {
		var behind []Layer
		typical, found := fit.Parameter(name)
		if found && !typical.Unbounded {
			behind = append(behind, VLine("the typical site", typical.Median))
		}
		values := apply(func(site string) darwinfit.Estimate {
			if e, found := bySite[name][site]; found {
				return e
			}
			return noEstimate
		}, sites)
		return Forest(Axes{X: name, LogX: typical.Positive}, sites, values, behind...)
	}, names))
}
