package figure

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/darwinlab/darwinlab/figure/internal/lettering"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

const (
	margin   vg.Length = 8
	panelGap vg.Length = 14
)

func (f *Figure) shape() (rows, columns int) {
	columns = max(1, min(f.Columns, len(f.Plots)))
	return (len(f.Plots) + columns - 1) / columns, columns
}

func (f *Figure) size() (width, height vg.Length) {
	rows, columns := f.shape()
	width = min(max(8, 2.3*vg.Length(columns))*vg.Inch, maxSide)
	rowHeight := 2.3 * vg.Inch
	switch {
	case len(f.Plots) == 1:
		width, rowHeight = 6.5*vg.Inch, 3.4*vg.Inch
	case columns == 2 || rows == 1:
		rowHeight = 2.6 * vg.Inch
	}
	rowHeight = cmp.Or(f.rowHeight, rowHeight)
	if _, shared := f.sharedKeys(); !shared {
		rowHeight += 0.4 * vg.Inch
	}
	return cmp.Or(f.Width, f.defaultWidth, width), cmp.Or(f.Height, min(vg.Length(rows)*rowHeight+0.5*vg.Inch, maxSide))
}

// ForPhone returns a copy of the figure whose lettering can be read on a screen 360
// pixels wide, with its panels one or two abreast. It returns nil if they cannot be
// moved, as those of [Pairs] cannot, or are too many.
func (f *Figure) ForPhone() *Figure {
	const width, tallestPlot = 4.4 * vg.Inch, 2.6 * vg.Inch
	if f == nil || f.err != nil || len(f.Plots) == 0 || f.Width != 0 {
		return nil
	}
	rows, columns := f.shape()
	narrow := *f
	narrow.Plots, narrow.panels, narrow.Columns, narrow.Width = nil, map[*plot.Plot]*panel{}, 1, width
	if columns > 2 && !slices.ContainsFunc(f.Plots, func(p *plot.Plot) bool { return f.panels[p] != nil && f.panels[p].hasLongNames() }) {
		narrow.Columns = 2
	}
	for i, p := range f.Plots {
		if p == nil {
			continue
		}
		// A label that served a row or a column must now go with each panel.
		own := *p
		if first := f.Plots[i-i%columns]; own.Y.Label.Text == "" && first != nil {
			own.Y.Label.Text = first.Y.Label.Text
		}
		for below := i; own.X.Label.Text == "" && below < len(f.Plots) && f.Plots[below] != nil; below += columns {
			own.X.Label.Text = f.Plots[below].X.Label.Text
		}
		narrow.Plots, narrow.panels[&own] = append(narrow.Plots, &own), f.panels[p]
	}
	_, height := f.size()
	rowHeight := (height - 0.5*vg.Inch) / vg.Length(rows)
	if f.rowHeight == 0 && f.Height == 0 {
		rowHeight = min(rowHeight, tallestPlot)
	}
	rows, _ = narrow.shape()
	if narrow.Height = vg.Length(rows)*rowHeight + 0.8*vg.Inch; narrow.Height > maxSide {
		return nil
	}
	return &narrow
}

// hasLongNames reports that the labels of a panel's rows would take much of half a phone's width.
func (n *panel) hasLongNames() bool {
	return slices.ContainsFunc(n.axes.YNames, func(name string) bool { return len(name) > 8 })
}

func (f *Figure) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	if f.scale != 0 {
		c.Push()
		defer c.Pop()
		c.Scale(float64(f.scale), float64(f.scale))
		c.Max = c.Max.Scale(1 / f.scale)
	}
	c = draw.Crop(c, margin, -margin, margin, -margin)
	if f.Title != "" {
		style := lettering.Style(13, text.XCenter, text.YTop)
		title := lettering.Wrap(f.Title, style, c.Size().X)
		c.FillText(style, vg.Point{X: c.Center().X, Y: c.Max.Y}, title)
		c.Max.Y -= style.Height(title) + margin
	}

	rows, columns := f.shape()
	panelWidth := (c.Size().X+panelGap)/vg.Length(columns) - panelGap
	legends := make([]legend, len(f.Plots))
	var legendHeight vg.Length
	if keys, ok := f.sharedKeys(); ok {
		shared := newLegend(keys, c.Size().X)
		c.Min.Y += shared.height()
		shared.draw(c)
	} else {
		for i, p := range f.Plots {
			legends[i] = newLegend(f.keys(p), panelWidth)
			legendHeight = max(legendHeight, legends[i].height())
		}
	}
	panelHeight := (c.Size().Y+panelGap)/vg.Length(rows) - panelGap - legendHeight

	grid := make([][]*plot.Plot, rows)
	for row := range grid {
		grid[row] = make([]*plot.Plot, columns)
	}
	cells := make([]cell, len(f.Plots))
	for i, p := range f.Plots {
		if p != nil {
			cells[i] = newCell(p, panelWidth, panelHeight)
			grid[i/columns][i%columns] = cells[i].Plot
		}
	}
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: panelGap, PadY: panelGap + legendHeight, PadBottom: legendHeight}
	areas := plot.Align(grid, tiles, c)
	for i, cell := range cells {
		if area := areas[i/columns][i%columns]; cell.Plot != nil {
			cell.draw(area)
			legends[i].draw(area)
		}
	}
}

// cell is a copy of a plot whose text and ticks suit its size. Its title and
// axis labels are blanks that keep room for the real ones, because gonum/plot
// centres a title off the data, and squeezes a log axis that has a long label.
type cell struct {
	*plot.Plot
	title, x, y string
}

func newCell(original *plot.Plot, width, height vg.Length) cell {
	const axisRoom = 40
	p := *original
	take := func(label *string, style text.Style, room vg.Length) string {
		s := lettering.Wrap(*label, style, room)
		if *label = ""; s != "" {
			*label = strings.Repeat(" \n", strings.Count(s, "\n")+1)
		}
		return s
	}
	if t, ok := p.X.Tick.Marker.(ruler.Ticker); ok {
		t.Length = width - axisRoom
		p.X.Tick.Marker = t
	}
	if t, ok := p.Y.Tick.Marker.(ruler.Ticker); ok {
		t.Length = height - axisRoom
		p.Y.Tick.Marker = t
	}
	return cell{&p,
		take(&p.Title.Text, p.Title.TextStyle, width),
		take(&p.X.Label.Text, p.X.Label.TextStyle, width),
		take(&p.Y.Label.Text, p.Y.Label.TextStyle, height)}
}

func (p cell) draw(c draw.Canvas) {
	p.Draw(c)
	data := p.DataCanvas(c)
	// centre puts a label level with the data's middle, as far as it has room.
	centre := func(middle, low, high, length vg.Length) vg.Length {
		return max(min(middle, high-length/2), min(low+length/2, (low+high)/2))
	}
	style := p.Title.TextStyle
	c.FillText(style, vg.Point{X: centre(data.Center().X, c.Min.X, c.Max.X, style.Width(p.title)), Y: c.Max.Y + style.FontExtents().Descent}, p.title)
	style = p.X.Label.TextStyle
	c.FillText(style, vg.Point{X: centre(data.Center().X, c.Min.X, c.Max.X, style.Width(p.x)), Y: c.Min.Y + style.FontExtents().Descent}, p.x)
	style = p.Y.Label.TextStyle
	at := vg.Point{X: c.Min.X + style.Height(p.y) - style.FontExtents().Descent, Y: centre(data.Center().Y, c.Min.Y, c.Max.Y, style.Width(p.y))}
	style.Rotation += math.Pi / 2
	c.FillText(style, at, p.y)
}

// key is one entry of a legend: a name, and the looks of the layers that bear it.
type key struct {
	name  string
	looks []look
}

func (f *Figure) keys(p *plot.Plot) []key {
	if panel := f.panels[p]; panel != nil {
		return panel.keys
	}
	return nil
}

// sharedKeys returns the keys of all the panels, and whether one legend can
// serve them all: each name has one look, and each look one name.
func (f *Figure) sharedKeys() (keys []key, ok bool) {
	for _, p := range f.Plots {
		earlier := keys
	next:
		for _, k := range f.keys(p) {
			for _, other := range earlier {
				sameName, sameLooks := other.name == k.name, slices.Equal(other.looks, k.looks)
				if sameName && sameLooks {
					continue next
				}
				if sameName || sameLooks {
					return nil, false
				}
			}
			keys = append(keys, k)
		}
	}
	return keys, true
}

// legend is keys set in centred rows, which plot.Legend cannot do.
type legend [][]key

const (
	keyHeight   vg.Length = 15
	keyGap      vg.Length = 12
	swatchWidth vg.Length = 20
	swatchGap   vg.Length = 4
	maxKeyRows            = 4
)

func keyStyle() text.Style { return lettering.Style(10, text.XLeft, text.YCenter) }

func newLegend(keys []key, width vg.Length) legend {
	var rows legend
	for _, k := range keys {
		k.name = lettering.Wrap(k.name, keyStyle(), width-swatchWidth-swatchGap)
		last := len(rows) - 1
		switch {
		case last >= 0 && rowWidth(rows[last])+keyGap+k.width() <= width:
			rows[last] = append(rows[last], k)
		case len(rows) == maxKeyRows:
			return append(rows, []key{{name: "and more"}})
		default:
			rows = append(rows, []key{k})
		}
	}
	return rows
}

func (k key) width() vg.Length { return swatchWidth + swatchGap + keyStyle().Width(k.name) }

func rowWidth(row []key) vg.Length {
	width := -keyGap
	for _, k := range row {
		width += keyGap + k.width()
	}
	return width
}

func rowHeight(row []key) vg.Length {
	height := keyHeight
	for _, k := range row {
		height = max(height, keyStyle().Height(k.name)+swatchGap)
	}
	return height
}

func (l legend) height() (height vg.Length) {
	for _, row := range l {
		height += rowHeight(row)
	}
	if height > 0 {
		height += swatchGap
	}
	return height
}

// draw puts the legend just below c.
func (l legend) draw(c draw.Canvas) {
	top := c.Min.Y - swatchGap
	for _, row := range l {
		x, y := c.Center().X-rowWidth(row)/2, top-rowHeight(row)/2
		for _, k := range row {
			swatch := draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{
				Min: vg.Point{X: x, Y: y - 4.5}, Max: vg.Point{X: x + swatchWidth, Y: y + 4.5},
			}}
			for _, look := range k.looks {
				look.swatch(swatch)
			}
			c.FillText(keyStyle(), vg.Point{X: x + swatchWidth + swatchGap, Y: y + 1}, k.name)
			x += k.width() + keyGap
		}
		top -= rowHeight(row)
	}
}
