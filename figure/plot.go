package figure

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/lettering"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// Axes describes the frame of one panel.
type Axes struct {
	// Title, X and Y are the panel's title and the labels of its axes.
	Title, X, Y string

	// LogX and LogY make an axis logarithmic. Lines then leave the panel at
	// values of zero or less, and such points are triangles on its edge.
	LogX, LogY bool

	// XRange and YRange are the ends of the axes. The default shows all the data.
	XRange, YRange [2]float64

	// XNames and YNames label the values 0, 1, 2… in place of numbers. An
	// empty slice that is not nil leaves the axis bare.
	XNames, YNames []string

	// XClock labels the x axis with dates, where it has them for its values.
	XClock darwinfit.Clock
}

// Plot returns a figure of one panel, with the layers drawn in order.
//
// Layers of one name share a colour and an entry in the legend. Each other
// layer takes the next colour, and one named "" stays out of the legend.
func Plot(axes Axes, layers ...Layer) *Figure {
	for _, axis := range []struct {
		name  string
		ends  [2]float64
		scale ruler.Scale
	}{{"XRange", axes.XRange, ruler.Scale{Log: axes.LogX}}, {"YRange", axes.YRange, ruler.Scale{Log: axes.LogY}}} {
		if axis.ends != [2]float64{} && !(axis.scale.Holds(axis.ends[0]) && axis.scale.Holds(axis.ends[1]) && axis.ends[0] <= axis.ends[1]) {
			return failed("Axes.%s is %v: give two finite numbers, the lower first, and above 0 on a log axis", axis.name, axis.ends)
		}
	}

	p := styledPlot()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = axes.Title, axes.X, axes.Y
	f := &Figure{Plots: []*plot.Plot{p}, panels: map[*plot.Plot]*panel{p: {axes: axes}}}
	return f.Add(0, layers...)
}

// Add draws more layers in f.Plots[index], fits its axes afresh and returns f.
func (f *Figure) Add(index int, layers ...Layer) *Figure {
	switch {
	case f.err != nil:
	case index < 0 || index >= len(f.Plots) || f.panels[f.Plots[index]] == nil:
		f.err = fmt.Errorf("figure: cannot add to plot %d of %d: count from 0, and choose one that this package made", index, len(f.Plots))
	default:
		f.err = f.panels[f.Plots[index]].add(f.Plots[index], layers)
	}
	return f
}

// Mark draws a [VLine] in each panel whose x axis is labelled with a key of
// values, and returns f. It suits the true parameters of a simulation.
func (f *Figure) Mark(name string, values map[string]float64) *Figure {
	for i, p := range f.Plots {
		if panel := f.panels[p]; panel != nil {
			if v, ok := values[panel.axes.X]; ok {
				f.Add(i, VLine(name, v))
			}
		}
	}
	return f
}

// panel is what a figure knows of a plot beyond what plot.Plot holds.
type panel struct {
	axes     Axes
	keys     []key
	colours  palette
	xs, ys   [][]float64 // what the axes must span
	filled   bool        // a surface reaches the edges
	grounded bool        // a density stands on the x axis
	thickest float64     // of the bands' mean heights, on the y axis's scale
}

func (n *panel) add(p *plot.Plot, layers []Layer) error {
	x, y := ruler.Scale{Log: n.axes.LogX}, ruler.Scale{Log: n.axes.LogY}
	for _, l := range layers {
		if l.err != nil {
			return l.err
		}
		if l.sample != nil {
			l.sample(&l, x, y)
		}
		l.colour = n.colours.choose(l)
		n.keys = withKey(n.keys, l)
		p.Add(marks{l})
		switch {
		case len(l.focus) > 0:
			n.xs, n.ys = append(n.xs, l.focus), append(n.ys, l.y, l.upper)
		case l.shape == xBars:
			n.xs, n.ys = append(n.xs, l.x, l.upper), append(n.ys, l.y)
		default:
			n.xs, n.ys = append(n.xs, l.x), append(n.ys, l.y, l.upper)
		}
		if l.shape == points && y.Log && slices.Contains(l.y, 0) {
			// Keep the triangles on the edge clear of the least true value.
			low, _ := y.Extent(l.y)
			n.ys = append(n.ys, []float64{low / 2})
		}
		n.filled = n.filled || l.shape == heat || l.shape == contour
		n.grounded = n.grounded || l.shape == area
		if l.shape == band {
			n.thickest = max(n.thickest, meanHeight(y, l))
		}
	}
	spare, spareY := 0.03, 0.03
	if low, high := y.Extent(n.ys...); n.filled {
		spare, spareY = 0, 0
	} else if low < high && n.thickest > 0.7*(y.Forward(high)-y.Forward(low)) {
		spareY = 0.25 // A band that fills its panel reads as a block, and not as a band.
	}
	first, _ := x.Extent(n.xs...)
	setAxis(&p.X, ruler.Ticker{Scale: x, Calendar: calendarOf(n.axes.XClock, first), Horizontal: true}, n.xs, spare, n.axes.XRange, n.axes.XNames)
	setAxis(&p.Y, ruler.Ticker{Scale: y}, n.ys, spareY, n.axes.YRange, n.axes.YNames)
	if low, _ := y.Extent(n.ys...); n.grounded && low == 0 && n.axes.YRange == [2]float64{} {
		p.Y.Min = 0
	}
	return nil
}

// calendarOf returns the dates of an axis that starts at the given time.
func calendarOf(clock darwinfit.Clock, first float64) ruler.Calendar {
	if clock.Date(first) == "" {
		return ruler.Calendar{}
	}
	return ruler.Calendar{DayZero: clock.DayZero, Years: clock.DayZero.IsZero()}
}

// meanHeight returns that of a band, where the scale holds both its edges.
func meanHeight(y ruler.Scale, l Layer) float64 {
	var sum float64
	for i := range l.y {
		if y.Holds(l.y[i]) && y.Holds(l.upper[i]) {
			sum += math.Abs(y.Forward(l.upper[i])-y.Forward(l.y[i])) / float64(len(l.y))
		}
	}
	return sum
}

func setAxis(axis *plot.Axis, t ruler.Ticker, data [][]float64, spare float64, ends [2]float64, names []string) {
	low, high := t.Extent(data...)
	t.Whole = high-low >= 1 && !slices.ContainsFunc(data, func(values []float64) bool {
		return slices.ContainsFunc(values, func(v float64) bool { return ruler.Finite(v) && v != math.Trunc(v) })
	})
	switch {
	case ends != [2]float64{}:
		low, high, spare = ends[0], ends[1], 0
		t.Whole = t.Whole && high-low >= 2
	case len(names) > 0 && !t.Log:
		low, high, spare = -0.5, float64(len(names))-0.5, 0
	}
	axis.Scale, axis.Tick.Marker = t.Scale, t
	axis.Min, axis.Max = t.Widen(low, high, spare)
	if names != nil {
		ticks := make(plot.ConstantTicks, len(names))
		for i, name := range names {
			ticks[i] = plot.Tick{Value: float64(i), Label: lettering.Printable(name, 50)}
		}
		axis.Tick.Marker = ticks
	}
}

// palette hands out the colours of one panel.
type palette struct {
	named map[string]Colour
	used  int
}

func (p *palette) choose(l Layer) Colour {
	colour, known := p.named[l.name]
	switch {
	case l.coloured:
		colour = l.colour
	case known:
	case l.shape == hLine || l.shape == vLine || l.shape == label:
		colour = Black
	case l.shape == heat || l.shape == contour:
		colour = Grey
	default:
		colour = nthColour(p.used)
		p.used++
	}
	if p.named == nil {
		p.named = map[string]Colour{}
	}
	if !known && l.name != "" {
		p.named[l.name] = colour
	}
	return colour
}

func withKey(keys []key, l Layer) []key {
	if l.name == "" {
		return keys
	}
	i := slices.IndexFunc(keys, func(k key) bool { return k.name == l.name })
	if i < 0 {
		return append(keys, key{l.name, []look{l.look}})
	}
	if !slices.Contains(keys[i].looks, l.look) {
		keys[i].looks = append(keys[i].looks, l.look)
	}
	return keys
}

func styledPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle = lettering.Style(11, text.XCenter, text.YTop)
	p.Title.Padding = 5
	p.Legend.TextStyle = lettering.Style(10, text.XLeft, text.YBottom)
	p.X.Tick.Label = lettering.Style(ruler.TickFontSize, text.XCenter, text.YTop)
	p.Y.Tick.Label = lettering.Style(ruler.TickFontSize, text.XRight, text.YCenter)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle = lettering.Style(10.5, text.XCenter, text.YBottom)
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 4, 3, 4
	}
	return p
}
