package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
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

	// XNames and YNames label the values 0, 1, 2… in place of numbers.
	XNames, YNames []string
}

// Plot returns a figure of one panel, with the layers drawn in order.
//
// Layers of one name share a colour and an entry in the legend. Each other
// layer takes the next colour, and one named "" stays out of the legend.
func Plot(axes Axes, layers ...Layer) *Figure {
	x, y := scale{axes.LogX}, scale{axes.LogY}
	for _, axis := range []struct {
		name  string
		ends  [2]float64
		scale scale
	}{{"XRange", axes.XRange, x}, {"YRange", axes.YRange, y}} {
		if axis.ends != [2]float64{} && !(axis.scale.holds(axis.ends[0]) && axis.scale.holds(axis.ends[1]) && axis.ends[0] <= axis.ends[1]) {
			return failed("Axes.%s is %v: give two finite numbers, the lower first, and above 0 on a log axis", axis.name, axis.ends)
		}
	}

	p := styledPlot()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = axes.Title, axes.X, axes.Y
	var (
		keys    []key
		xs, ys  [][]float64
		colours palette
	)
	const spare = 0.03
	spareX, spareY, grounded := spare, spare, false
	for _, layer := range layers {
		if layer.err != nil {
			return &Figure{err: layer.err}
		}
		if layer.sample != nil {
			layer.sample(&layer, x, y)
		}
		layer.colour = colours.choose(layer)
		keys = withKey(keys, layer)
		p.Add(marks{layer})
		xs, ys = append(xs, layer.x), append(ys, layer.y, layer.upper)
		switch layer.shape {
		case xBars:
			xs, ys = append(xs, layer.upper), ys[:len(ys)-1]
		case heat, contour:
			spareX, spareY = 0, 0
		case area:
			grounded = !y.log
		}
	}
	setAxis(&p.X, ticker{scale: x, horizontal: true}, xs, spareX, axes.XRange, axes.XNames)
	setAxis(&p.Y, ticker{scale: y}, ys, spareY, axes.YRange, axes.YNames)
	if low, _ := y.extent(ys...); grounded && low == 0 && axes.YRange == [2]float64{} {
		p.Y.Min = 0
	}
	return &Figure{Plots: []*plot.Plot{p}, keys: map[*plot.Plot][]key{p: keys}}
}

func setAxis(axis *plot.Axis, t ticker, data [][]float64, spare float64, ends [2]float64, names []string) {
	low, high := t.extent(data...)
	t.whole = high-low >= 1 && !slices.ContainsFunc(data, func(values []float64) bool {
		return slices.ContainsFunc(values, func(v float64) bool { return finite(v) && v != math.Trunc(v) })
	})
	switch {
	case ends != [2]float64{}:
		low, high, spare = ends[0], ends[1], 0
		t.whole = t.whole && high-low >= 2
	case len(names) > 0 && !t.log:
		low, high, spare = -0.5, float64(len(names))-0.5, 0
	}
	axis.Scale, axis.Tick.Marker = t.scale, t
	axis.Min, axis.Max = t.widen(low, high, spare)
	if len(names) > 0 {
		ticks := make(plot.ConstantTicks, len(names))
		for i, name := range names {
			ticks[i] = plot.Tick{Value: float64(i), Label: printable(name, 50)}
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
