package figure

import (
	"cmp"
	"image/color"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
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
	return cmp.Or(f.Width, width), cmp.Or(f.Height, min(vg.Length(rows)*rowHeight+0.5*vg.Inch, maxSide))
}

func (f *Figure) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	c = draw.Crop(c, margin, -margin, margin, -margin)
	if f.Title != "" {
		style := textStyle(13, text.XCenter, text.YTop)
		title := wrap(f.Title, style, c.Size().X)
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
	for i, p := range f.Plots {
		if p != nil {
			grid[i/columns][i%columns] = fitted(p, panelWidth, panelHeight)
		}
	}
	tiles := draw.Tiles{Rows: rows, Cols: columns, PadX: panelGap, PadY: panelGap + legendHeight, PadBottom: legendHeight}
	cells := plot.Align(grid, tiles, c)
	for i := range f.Plots {
		if p, cell := grid[i/columns][i%columns], cells[i/columns][i%columns]; p != nil {
			drawPanel(cell, p)
			legends[i].draw(cell)
		}
	}
}

// drawPanel draws p with its title centred on the data, if it has room there.
func drawPanel(cell draw.Canvas, p *plot.Plot) {
	if title, style := p.Title.Text, p.Title.TextStyle; title != "" {
		data := p.DataCanvas(cell)
		x := min(data.Center().X, cell.Max.X-style.Width(title)/2)
		cell.FillText(style, vg.Point{X: x, Y: cell.Max.Y + style.FontExtents().Descent}, title)
		cell.Max.Y -= style.Rectangle(title).Size().Y + p.Title.Padding
		p.Title.Text = ""
	}
	p.Draw(cell)
}

// fitted returns a copy of p whose text and ticks suit a panel of the given size.
func fitted(p *plot.Plot, width, height vg.Length) *plot.Plot {
	const axisRoom = 40
	q := *p
	q.Title.Text = wrap(q.Title.Text, q.Title.TextStyle, width)
	q.X.Label.Text = wrap(q.X.Label.Text, q.X.Label.TextStyle, width-axisRoom)
	q.Y.Label.Text = wrap(q.Y.Label.Text, q.Y.Label.TextStyle, height-axisRoom/2)
	if t, ok := q.X.Tick.Marker.(ticker); ok {
		t.length = width - axisRoom
		q.X.Tick.Marker = t
	}
	if t, ok := q.Y.Tick.Marker.(ticker); ok {
		t.length = height - axisRoom
		q.Y.Tick.Marker = t
	}
	return &q
}

// wrap breaks s at spaces into at most three lines of the given width, and
// cuts short what is still too long.
func wrap(s string, style text.Style, width vg.Length) string {
	const maxLines, maxRunes = 3, 600
	if s == "" {
		return ""
	}
	var lines []string
	for paragraph := range strings.Lines(printable(s, maxRunes)) {
		for i, word := range strings.Fields(paragraph) {
			last := len(lines) - 1
			if len(lines) == maxLines || i > 0 && style.Width(lines[last]+" "+word) <= width {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
	}
	for i, line := range lines {
		runes := []rune(line)
		for len(runes) > 1 && style.Width(lines[i]) > width {
			runes = runes[:len(runes)-1]
			lines[i] = string(runes) + "…"
		}
	}
	return strings.Join(lines, "\n")
}

// printable returns the start of s with a box for each character that the font
// lacks. gonum/plot would skip those, and turn m⁻² into m².
func printable(s string, maxRunes int) string {
	face := font.DefaultCache.Lookup(keyStyle().Font, 1).Face
	var out []rune
	for _, r := range s {
		if len(out) == maxRunes {
			return string(out) + "…"
		}
		switch index, err := face.GlyphIndex(nil, r); {
		case r == '\n':
		case r == '⁻':
			r = '¯'
		case !unicode.IsPrint(r): // SVG cannot hold control characters
			r = ' '
		case err != nil || index == 0:
			r = '□'
		}
		out = append(out, r)
	}
	return string(out)
}
