package figure

import (
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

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

func keyStyle() text.Style { return textStyle(10, text.XLeft, text.YCenter) }

func newLegend(keys []key, width vg.Length) legend {
	var rows legend
	for _, k := range keys {
		k.name = wrap(k.name, keyStyle(), width-swatchWidth-swatchGap)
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
