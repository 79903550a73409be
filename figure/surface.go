package figure

import (
	"fmt"
	"image"
	"image/color"
	imagedraw "image/draw"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// HeatMap shades the rectangle x by y with the values of f, from white at the
// least to blue at the greatest. The legend gives those two values.
func HeatMap(name string, f func(x, y float64) float64, x, y [2]float64) Layer {
	return surface(heat, name, f, x, y, func(l *Layer) {
		var linear ruler.Scale
		low, high := linear.Extent(l.z...)
		if name != "" && low <= high {
			l.name = fmt.Sprintf("%s, from %s to %s", name, ruler.Brief(low), ruler.Brief(high))
		}
		low, high = linear.Widen(low, high, 0)
		for i, column := range l.z {
			l.z[i] = apply(func(v float64) float64 { return linear.Normalize(low, high, v) }, column)
		}
	})
}

// Contours draws the lines along which f has the given values, in the
// rectangle x by y. With no levels, nine lines cut it into ten equal areas.
func Contours(name string, f func(x, y float64) float64, x, y [2]float64, levels ...float64) Layer {
	return surface(contour, name, f, x, y, func(l *Layer) {
		levels := levels
		if len(levels) == 0 {
			sorted := ruler.SortedOn(ruler.Scale{}, slices.Concat(l.z...))
			levels = apply(func(i float64) float64 { return quantile(sorted, i/10) }, counting(9))
		}
		// The corners set the axes. Missing values keep them from being drawn.
		gap := math.NaN()
		xs, ys := []float64{x[0], x[1], gap, gap}, []float64{gap, gap, y[0], y[1]}
		for _, level := range levels {
			for i := 1; i < len(l.x); i++ {
				for j := 1; j < len(l.y); j++ {
					xs, ys = l.crossings(xs, ys, i, j, level)
				}
			}
		}
		l.x, l.y, l.z = xs, ys, nil
	})
}

func surface(s shape, name string, f func(x, y float64) float64, x, y [2]float64, finish func(*Layer)) Layer {
	const side = 151
	l := Layer{look: look{shape: s}, name: name, sample: func(l *Layer, xScale, yScale ruler.Scale) {
		l.x, l.y = xScale.Span(x[0], x[1], side), yScale.Span(y[0], y[1], side)
		l.z = apply(func(x float64) []float64 {
			return apply(func(y float64) float64 { return f(x, y) }, l.y)
		}, l.x)
		finish(l)
	}}
	if f == nil || !ruler.Finite(x[1]-x[0]) || !ruler.Finite(y[1]-y[0]) {
		l.err = fmt.Errorf("figure: surface %q needs a function and a finite rectangle", name)
	}
	return l
}

// crossings appends the pieces of a contour that lie in the cell below and
// left of node (i, j), by marching squares. plotter.Contour cannot take
// missing values.
func (l *Layer) crossings(xs, ys []float64, i, j int, level float64) (_, _ []float64) {
	corners := [5][2]int{{i - 1, j - 1}, {i, j - 1}, {i, j}, {i - 1, j}, {i - 1, j - 1}}
	if slices.ContainsFunc(corners[:], func(c [2]int) bool { return !ruler.Finite(l.z[c[0]][c[1]]) }) {
		return xs, ys
	}
	found := 0
	for k, a := range corners[:4] {
		b := corners[k+1]
		za, zb := l.z[a[0]][a[1]], l.z[b[0]][b[1]]
		if (za < level) == (zb < level) {
			continue
		}
		t := (level - za) / (zb - za)
		xs, ys = append(xs, l.x[a[0]]+t*(l.x[b[0]]-l.x[a[0]])), append(ys, l.y[a[1]]+t*(l.y[b[1]]-l.y[a[1]]))
		if found++; found%2 == 0 {
			xs, ys = append(xs, math.NaN()), append(ys, math.NaN())
		}
	}
	return xs, ys
}

// shade returns a heat map's colour at a level from 0 to 1. Few steps keep
// the file small, and light ones let other layers show on top.
func shade(level float64) color.Color {
	if math.IsNaN(level) {
		return Colour(0xDDDDDD)
	}
	const steps = 24
	level = math.Round(steps*min(max(level, 0), 1)) / steps
	fade := func(full float64) uint8 { return uint8(255 + level*(full-255)) }
	return color.NRGBA{R: fade(0x2A), G: fade(0x8C), B: fade(0xC8), A: 255}
}

// drawHeat paints one image, since separate rectangles leave seams.
func (m marks) drawHeat(c draw.Canvas, p *plot.Plot) {
	width, height := int(c.Size().X.Dots(dotsPerInch)), int(c.Size().Y.Dots(dotsPerInch))
	if width < 1 || height < 1 {
		return
	}
	edge := func(axis plot.Axis, nodes []float64, i, pixels int) int {
		middle := (axis.Norm(nodes[max(i-1, 0)]) + axis.Norm(nodes[min(i, len(nodes)-1)])) / 2
		return int(math.Round(middle * float64(pixels)))
	}
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i, column := range m.z {
		left, right := edge(p.X, m.x, i, width), edge(p.X, m.x, i+1, width)
		for j, level := range column {
			cell := image.Rect(left, height-edge(p.Y, m.y, j, height), right, height-edge(p.Y, m.y, j+1, height))
			imagedraw.Draw(img, cell, image.NewUniform(shade(level)), image.Point{}, imagedraw.Src)
		}
	}
	c.SetColor(Black) // a PDF applies the last colour's opacity to images
	c.DrawImage(c.Rectangle, img)
}

func heatSwatch(c draw.Canvas) {
	const steps = 8
	for i := range steps {
		c.SetColor(shade(float64(i) / (steps - 1)))
		c.Fill(draw.Crop(c, c.Size().X*vg.Length(i)/steps, 0, 0, 0).Path())
	}
}
