package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/darwinlab/darwinlab/figure/internal/lettering"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// marks is the plot.Plotter of a layer. Those of package plotter refuse
// missing values, and panic on a zero on a log axis.
type marks struct{ Layer }

// Plot implements plot.Plotter.
func (m marks) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	at := func(u, v float64) (vg.Point, bool) {
		if !ruler.Finite(u) || !ruler.Finite(v) {
			return vg.Point{}, false
		}
		point := vg.Point{X: x(u), Y: y(v)}
		return point, ruler.Finite(float64(point.X + point.Y))
	}
	segment := func(u0, v0, u1, v1 float64) {
		// An unbounded end runs off the panel.
		from, ok := at(max(u0, -math.MaxFloat64), max(v0, -math.MaxFloat64))
		if to, also := at(min(u1, math.MaxFloat64), min(v1, math.MaxFloat64)); ok && also {
			c.StrokeLines(m.stroke(), c.ClipLinesXY([]vg.Point{from, to})...)
		}
	}
	switch m.shape {
	case line, contour:
		m.drawLine(c, at)
	case points:
		m.drawPoints(c, p, at)
	case band, area:
		m.drawBand(c, at)
	case yBars:
		for i := range m.x {
			segment(m.x[i], m.y[i], m.x[i], m.upper[i])
		}
	case xBars:
		for i := range m.x {
			segment(m.x[i], m.y[i], m.upper[i], m.y[i])
		}
	case hLine:
		segment(p.X.Min, m.y[0], p.X.Max, m.y[0])
	case vLine:
		segment(m.x[0], p.Y.Min, m.x[0], p.Y.Max)
	case label:
		if point, ok := at(m.x[0], m.y[0]); ok && c.Contains(point) {
			m.drawLabel(c, point)
		}
	case heat:
		m.drawHeat(c, p)
	}
}

// placer returns where a datum falls on the canvas, and false if it is missing.
type placer func(x, y float64) (vg.Point, bool)

// runs calls use for each stretch of the indices below n that are all present.
func runs(n int, present func(i int) bool, use func(from, to int)) {
	for from := 0; from < n; from++ {
		to := from
		for to < n && present(to) {
			to++
		}
		if to > from {
			use(from, to)
		}
		from = to
	}
}

// grain is the finest detail worth drawing. Leaving out what is finer keeps
// long series quick to draw, and their SVG and PDF files small.
const grain = 0.25

func inGrains(p vg.Point) [2]int { return [2]int{int(p.X / grain), int(p.Y / grain)} }

// simplified keeps the ends and the extremes of each stretch of path that is one grain wide.
func simplified(path []vg.Point) (kept []vg.Point) {
	byHeight := func(a, b vg.Point) int { return cmp.Compare(a.Y, b.Y) }
	for len(path) > 0 {
		n := 1
		for n < len(path) && inGrains(path[n])[0] == inGrains(path[0])[0] {
			n++
		}
		if stretch := path[:n]; n <= 4 {
			kept = append(kept, stretch...)
		} else {
			kept = append(kept, stretch[0], slices.MinFunc(stretch, byHeight), slices.MaxFunc(stretch, byHeight), stretch[n-1])
		}
		path = path[n:]
	}
	return kept
}

func (m marks) drawLine(c draw.Canvas, at placer) {
	path := make([]vg.Point, len(m.x))
	runs(len(path), func(i int) (ok bool) {
		path[i], ok = at(m.x[i], m.y[i])
		return ok
	}, func(from, to int) {
		if to-from == 1 {
			c.DrawGlyph(draw.GlyphStyle{Color: m.ink(), Radius: m.stroke().Width, Shape: draw.CircleGlyph{}}, path[from])
			return
		}
		c.StrokeLines(m.stroke(), c.ClipLinesXY(simplified(path[from:to]))...)
	})
}

func (m marks) drawPoints(c draw.Canvas, p *plot.Plot, at placer) {
	offScale := func(axis plot.Axis, v float64) bool { return axis.Scale == ruler.Scale{Log: true} && v <= 0 }
	taken := map[[2]int]bool{}
	for i := range m.x {
		point, ok := at(m.x[i], m.y[i])
		look := m.look
		if offScale(p.X, m.x[i]) {
			point.X, look.offScale = c.Min.X, true
		}
		if offScale(p.Y, m.y[i]) {
			point.Y, look.offScale = c.Min.Y, true
		}
		if spot := inGrains(point.Scale(0.5)); ok && !taken[spot] {
			taken[spot] = true
			glyph := look.glyph()
			glyph.Radius = min(glyph.Radius, c.Size().X/60) // Large dots would hide a small panel's curves.
			c.DrawGlyph(glyph, point)
		}
	}
}

func (m marks) drawBand(c draw.Canvas, at placer) {
	lower, upper := make([]vg.Point, len(m.x)), make([]vg.Point, len(m.x))
	runs(len(m.x), func(i int) bool {
		var ok, also bool
		// An unbounded side runs off the panel.
		lower[i], ok = at(m.x[i], max(m.y[i], -math.MaxFloat64))
		upper[i], also = at(m.x[i], min(m.upper[i], math.MaxFloat64))
		return ok && also
	}, func(from, to int) {
		outline := simplified(lower[from:to])
		slices.Reverse(outline)
		outline = append(outline, simplified(upper[from:to])...)
		if to-from == 1 {
			c.StrokeLines(draw.LineStyle{Color: m.wash(), Width: 8}, c.ClipLinesXY(outline)...)
			return
		}
		c.FillPolygon(m.wash(), c.ClipPolygonXY(outline))
	})
}

func (m marks) drawLabel(c draw.Canvas, point vg.Point) {
	style, offset := lettering.Style(ruler.TickFontSize, text.XLeft, text.YBottom), vg.Point{X: 4, Y: 4}
	if point.X > c.Center().X {
		style.XAlign, offset.X = text.XRight, -4
	}
	if point.Y+offset.Y+style.Height(m.text) > c.Max.Y {
		style.YAlign, offset.Y = text.YTop, -2
	}
	style.Color = m.colour
	c.FillText(style, point.Add(offset), m.text)
}

func (l look) ink() color.Color {
	if l.thin {
		return l.colour.faded(0.55)
	}
	return l.colour
}

func (l look) wash() color.Color {
	switch {
	case l.thin:
		return l.colour.faded(0.14)
	case l.shape == area:
		return l.colour.faded(0.35)
	}
	return l.colour.faded(0.25)
}

func (l look) stroke() draw.LineStyle {
	style := draw.LineStyle{Color: l.ink(), Width: 1.5, Dashes: [][]vg.Length{solid: nil, dashed: {5, 3}, dotted: {1.5, 2.5}}[l.dash]}
	switch {
	case l.thin:
		style.Width = 0.7
	case l.shape != line:
		style.Width = 1
	}
	return style
}

func (l look) glyph() draw.GlyphStyle {
	style := draw.GlyphStyle{
		Color: l.ink(), Radius: 2.3,
		Shape: []draw.GlyphDrawer{solid: draw.CircleGlyph{}, dashed: draw.RingGlyph{}, dotted: draw.CrossGlyph{}}[l.dash],
	}
	switch {
	case l.offScale:
		style.Radius, style.Shape = 3.5, draw.TriangleGlyph{}
	case l.thin:
		style.Radius = 0.9
	case l.dash != solid:
		style.Radius = 3.5
	}
	return style
}

func (l look) swatch(c draw.Canvas) {
	middle := c.Center()
	switch l.shape {
	case points:
		glyph := l.glyph()
		glyph.Radius = max(glyph.Radius, 2)
		c.DrawGlyph(glyph, middle)
	case band, area:
		c.SetColor(l.wash())
		c.Fill(c.Path())
	case yBars:
		c.StrokeLine2(l.stroke(), middle.X, c.Min.Y, middle.X, c.Max.Y)
	case heat:
		heatSwatch(c)
	default:
		c.StrokeLine2(l.stroke(), c.Min.X, middle.Y, c.Max.X, middle.Y)
	}
}
