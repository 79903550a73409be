package figure

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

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

const tickFontSize = 9.5

// textStyle draws text as it is written, whatever plot.DefaultTextHandler is.
func textStyle(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: x, YAlign: y, Handler: roomy{text.Plain{Fonts: font.DefaultCache}},
	}
}

func styledPlot() *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	p.Title.TextStyle = textStyle(11, text.XCenter, text.YTop)
	p.Title.Padding = 5
	p.Legend.TextStyle = textStyle(10, text.XLeft, text.YBottom)
	p.X.Tick.Label = textStyle(tickFontSize, text.XCenter, text.YTop)
	p.Y.Tick.Label = textStyle(tickFontSize, text.XRight, text.YCenter)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle = textStyle(10.5, text.XCenter, text.YBottom)
		axis.Label.Padding, axis.Padding, axis.Tick.Length = 4, 3, 4
	}
	return p
}
