// Package lettering draws text on gonum/plot's canvases: wrapped, with any
// character, and alike in every format.
package lettering

import (
	"image/color"
	"strings"

	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

// HasGlyph reports whether a font, which may be nil, can draw a character.
func HasGlyph(face *sfnt.Font, r rune) bool {
	if face == nil {
		return false
	}
	index, err := face.GlyphIndex(nil, r)
	return err == nil && index != 0
}

// roomy lays out plain text, and keeps a square free for each character that
// the font lacks. That is the width of a Chinese, Japanese or Korean one.
type roomy struct{ text.Plain }

func extraRoom(face font.Face, line string) (room vg.Length) {
	for _, r := range line {
		if !HasGlyph(face.Face, r) {
			room += face.Font.Size - face.Width(string(r))
		}
	}
	return room
}

func (h roomy) Box(line string, f font.Font) (width, height, depth vg.Length) {
	width, height, depth = h.Plain.Box(line, f)
	return width + extraRoom(h.Fonts.Lookup(f, f.Size), line), height, depth
}

func (h roomy) Draw(c vg.Canvas, s string, style text.Style, at vg.Point) {
	h.Plain.Draw(realigned{c, style.XAlign}, s, style, at)
}

// realigned allows for the extra room, which text.Plain does not know of.
type realigned struct {
	vg.Canvas
	align text.XAlignment
}

func (c realigned) FillString(face font.Face, pen vg.Point, line string) {
	pen.X += vg.Length(c.align) * extraRoom(face, line)
	c.Canvas.FillString(face, pen, line)
}

// WithSpare returns a canvas that takes the characters that a font lacks from a spare
// font, which may be nil. For the rest it draws a box, since gonum/plot would skip them.
func WithSpare(c vg.CanvasSizer, spare *sfnt.Font) vg.CanvasSizer { return spareCanvas{c, spare} }

type spareCanvas struct {
	vg.CanvasSizer
	spare *sfnt.Font
}

func (c spareCanvas) FillString(face font.Face, pen vg.Point, line string) {
	for {
		at := strings.IndexFunc(line, func(r rune) bool { return !HasGlyph(face.Face, r) })
		if at < 0 {
			c.CanvasSizer.FillString(face, pen, line)
			return
		}
		c.CanvasSizer.FillString(face, pen, line[:at])
		pen.X += face.Width(line[:at])
		rest := []rune(line[at:])
		if HasGlyph(c.spare, rest[0]) {
			fillOutlines(c, font.Face{Font: face.Font, Face: c.spare}, pen, string(rest[0]))
		} else {
			c.CanvasSizer.FillString(face, pen, "□")
		}
		pen.X, line = pen.X+face.Font.Size, string(rest[1:])
	}
}

// Style draws text as it is written, whatever plot.DefaultTextHandler is.
func Style(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{
		Color: color.Black, Font: font.Font{Typeface: "Liberation", Variant: "Sans", Size: size},
		XAlign: x, YAlign: y, Handler: roomy{text.Plain{Fonts: font.DefaultCache}},
	}
}
