package figure

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/plot"

	"github.com/darwinlab/darwinlab/figure/internal/lettering"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// AltText describes the figure to a reader who cannot see it: its title, what
// each panel plots over what range, and its legend.
func (f *Figure) AltText() string {
	const maxDescribed = 12
	if f == nil {
		return ""
	}
	var panels, legend []string
	for _, p := range f.Plots {
		if p == nil {
			continue
		}
		panels = append(panels, f.describePanel(p))
		for _, k := range f.keys(p) {
			if !slices.Contains(legend, k.name) {
				legend = append(legend, k.name)
			}
		}
	}
	opening := fmt.Sprintf("%d plots: ", len(panels))
	if len(panels) == 1 {
		opening = "A plot of "
	}
	listed := func(items []string) string {
		return strings.Join(items[:min(len(items), maxDescribed)], "; ") + onlyIf(len(items) > maxDescribed, "; and more") + "."
	}
	alt := onlyIf(f.Title != "", f.Title+". ") + opening + listed(panels) + onlyIf(len(legend) > 0, " Legend: "+listed(legend))
	return strings.Join(strings.Fields(alt), " ")
}

func (f *Figure) describePanel(p *plot.Plot) string {
	var axes Axes
	if panel := f.panels[p]; panel != nil {
		axes = panel.axes
	}
	x, y := describeAxis(p.X, axes.XNames, axes.LogX), describeAxis(p.Y, axes.YNames, axes.LogY)
	what := cmp.Or(y+onlyIf(x != "" && y != "", " against ")+x, "unlabelled axes")
	return what + onlyIf(p.Title.Text != "", ", titled “"+p.Title.Text+"”")
}

// describeAxis gives an axis's label with its names or its ends. It takes names as [Axes] does.
func describeAxis(axis plot.Axis, names []string, log bool) string {
	label := axis.Label.Text
	if names != nil {
		list := lettering.Printable(strings.Trim(strings.Join(names, ", "), ", "), 200)
		return label + onlyIf(label != "" && list != "", ": ") + list
	}
	if label == "" || !ruler.Finite(axis.Max-axis.Min) || axis.Max <= axis.Min {
		return label
	}
	end := func(v float64) string {
		if t, ok := axis.Tick.Marker.(ruler.Ticker); ok && t.Calendar.Dated(axis.Min, axis.Max) {
			return t.Calendar.Date(v).Format(time.DateOnly)
		}
		// Two digits of the span, or on a log axis of the value itself.
		size := axis.Max - axis.Min
		if log {
			size = v
		}
		unit := math.Pow10(int(math.Floor(math.Log10(size))) - 1)
		return strconv.FormatFloat(math.Round(v/unit)*unit+0, 'g', 8, 64) // Adding 0 turns −0 into 0.
	}
	return fmt.Sprintf("%s (%s to %s%s)", label, end(axis.Min), end(axis.Max), onlyIf(log, ", log scale"))
}
