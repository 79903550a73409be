package figure

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/figure/internal/lettering"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// Layer is one thing to draw in a panel. It keeps its own copy of the data.
// Wherever a function takes x beside other slices, nil stands for 1, 2, 3….
type Layer struct {
	look
	name     string
	coloured bool // the caller chose the colour

	x, y  []float64
	upper []float64   // the far ends of bands and bars
	z     [][]float64 // a heat map's values from 0 to 1, by x and then y
	text  string
	focus []float64 // what the x axis must span, if less than x

	// sample fills in data that depend on the scales of the axes.
	sample func(l *Layer, x, y ruler.Scale)
	err    error
}

type shape int

const (
	line shape = iota
	points
	band
	area // a band that stands on zero
	xBars
	yBars
	hLine
	vLine
	label
	heat
	contour
)

type dash int

const (
	solid dash = iota
	dashed
	dotted
)

// look is all that a legend shows of a layer.
type look struct {
	shape    shape
	colour   Colour
	dash     dash
	thin     bool
	offScale bool // points that a log axis cannot hold
}

// Colour returns the layer in the given colour.
func (l Layer) Colour(c Colour) Layer {
	l.colour, l.coloured = c, true
	return l
}

// Dashed returns the layer with dashed lines, or with rings for points.
func (l Layer) Dashed() Layer {
	l.dash = dashed
	return l
}

// Dotted returns the layer with dotted lines, or with crosses for points.
func (l Layer) Dotted() Layer {
	l.dash = dotted
	return l
}

// Thin returns the layer with fine, translucent lines or points, for when there are many.
func (l Layer) Thin() Layer {
	l.thin = true
	return l
}

func newLayer(s shape, name string, x, y []float64) Layer {
	l := Layer{look: look{shape: s}, name: name, x: slices.Clone(x), y: slices.Clone(y)}
	if x == nil {
		l.x = counting(len(y))
	}
	return l.needing(len(y))
}

func (l Layer) needing(length int) Layer {
	if len(l.x) != length {
		l.err = fmt.Errorf("figure: layer %q has slices of %d and %d values: give them one length", l.name, len(l.x), length)
	}
	return l
}

func (l Layer) upTo(upper []float64) Layer {
	l.upper = slices.Clone(upper)
	return l.needing(len(upper))
}

// Line joins the points (x[i], y[i]). It breaks at missing values.
func Line(name string, x, y []float64) Layer { return newLayer(line, name, x, y) }

// Points marks the points (x[i], y[i]). More than 300 are drawn [Layer.Thin].
func Points(name string, x, y []float64) Layer {
	l := newLayer(points, name, x, y)
	l.thin = len(y) > 300
	return l
}

// Band shades between two curves.
func Band(name string, x, lower, upper []float64) Layer {
	return newLayer(band, name, x, lower).upTo(upper)
}

// ErrorBars draws an upright bar from lower[i] to upper[i] at each x[i].
func ErrorBars(name string, x, lower, upper []float64) Layer {
	return newLayer(yBars, name, x, lower).upTo(upper)
}

// HLine draws a dashed black line across the panel at y.
func HLine(name string, y float64) Layer {
	return Layer{look: look{shape: hLine, dash: dashed}, name: name, y: []float64{y}}
}

// VLine draws a dashed black line up the panel at x.
func VLine(name string, x float64) Layer {
	return Layer{look: look{shape: vLine, dash: dashed}, name: name, x: []float64{x}}
}

// Label writes text beside the point (x, y), on the side towards the middle of the panel.
func Label(text string, x, y float64) Layer {
	return Layer{look: look{shape: label}, text: lettering.Printable(text, 200), x: []float64{x}, y: []float64{y}}
}

// Curve draws the function f between two values of x.
func Curve(name string, f func(float64) float64, from, to float64) Layer {
	l := Layer{name: name, sample: func(l *Layer, x, _ ruler.Scale) {
		l.x = x.Span(from, to, 600)
		l.y = apply(f, l.x)
	}}
	if f == nil || !ruler.Finite(from) || !ruler.Finite(to) {
		l.err = fmt.Errorf("figure: curve %q needs a function and two finite ends", name)
	}
	return l
}

// Histogram draws the distribution of values as a probability density, so
// that it can be compared with a [Curve]. On a log x axis it is the density
// of ln x.
func Histogram(name string, values []float64) Layer {
	values = slices.Clone(values)
	return Layer{look: look{shape: area}, name: name, sample: func(l *Layer, x, _ ruler.Scale) {
		sorted := ruler.SortedOn(x, values)
		if len(sorted) == 0 {
			return
		}
		low, high := x.Widen(sorted[0], sorted[len(sorted)-1], 0)
		edges := binEdges(x, sorted, low, high)
		counted := 0
		for i, edge := range edges[1:] {
			below, _ := slices.BinarySearch(sorted, edge)
			if i == len(edges)-2 {
				below = len(sorted)
			}
			width := edge - edges[i]
			if x.Log {
				width = math.Log(edge / edges[i])
			}
			density := float64(below-counted) / float64(len(sorted)) / width
			l.x, l.upper = append(l.x, edges[i], edge), append(l.upper, density, density)
			counted = below
		}
		l.y = make([]float64, len(l.x))
	}}
}

// binEdges follows Freedman and Diaconis, but centres the bins of small
// counts on the integers, since other bins would be unevenly filled.
func binEdges(x ruler.Scale, sorted []float64, low, high float64) []float64 {
	const minBins, maxBins = 5, 60
	if !x.Log && high-low < maxBins && low < high && low == sorted[0] &&
		!slices.ContainsFunc(sorted, func(v float64) bool { return v != math.Trunc(v) }) {
		return x.Span(low-0.5, high+0.5, int(high-low)+2)
	}
	bins := float64(minBins)
	if spread := x.Forward(quantile(sorted, 0.75)) - x.Forward(quantile(sorted, 0.25)); spread > 0 {
		bins = (x.Forward(high) - x.Forward(low)) / spread / 2 * math.Cbrt(float64(len(sorted)))
	}
	return x.Span(low, high, 1+int(min(max(bins, minBins), maxBins)))
}

// Colour is an opaque color.Color, written 0xRRGGBB.
type Colour uint32

// Okabe and Ito's colours, which colour-blind readers can tell apart, and grey.
const (
	Blue   Colour = 0x0072B2
	Red    Colour = 0xD55E00
	Green  Colour = 0x009E73
	Purple Colour = 0xCC79A7
	Orange Colour = 0xE69F00
	Sky    Colour = 0x56B4E9
	Black  Colour = 0x000000
	Grey   Colour = 0x777777
)

// RGBA implements color.Color.
func (c Colour) RGBA() (r, g, b, a uint32) { return c.faded(1).RGBA() }

func (c Colour) faded(opacity float64) color.NRGBA {
	return color.NRGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: uint8(255 * opacity)}
}

func nthColour(n int) Colour {
	colours := [...]Colour{Blue, Red, Green, Purple, Orange, Sky, Black, Grey}
	return colours[n%len(colours)]
}
