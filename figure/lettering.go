package figure

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/image/font/sfnt"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

func hasGlyph(face *sfnt.Font, r rune) bool {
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
		if !hasGlyph(face.Face, r) {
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

// spareCanvas takes the characters that a font lacks from a spare font, which
// may be nil. For the rest it draws a box, since gonum/plot would skip them.
type spareCanvas struct {
	vg.CanvasSizer
	spare *sfnt.Font
}

func (c spareCanvas) FillString(face font.Face, pen vg.Point, line string) {
	for {
		at := strings.IndexFunc(line, func(r rune) bool { return !hasGlyph(face.Face, r) })
		if at < 0 {
			c.CanvasSizer.FillString(face, pen, line)
			return
		}
		c.CanvasSizer.FillString(face, pen, line[:at])
		pen.X += face.Width(line[:at])
		rest := []rune(line[at:])
		if hasGlyph(c.spare, rest[0]) {
			fillOutlines(c, font.Face{Font: face.Font, Face: c.spare}, pen, string(rest[0]))
		} else {
			c.CanvasSizer.FillString(face, pen, "□")
		}
		pen.X, line = pen.X+face.Font.Size, string(rest[1:])
	}
}

// spareFont reads f.Font, and returns nil if there is none.
func (f *Figure) spareFont() (*sfnt.Font, error) {
	if f.Font == "" {
		return nil, nil
	}
	content, err := os.ReadFile(f.Font)
	if err != nil {
		return nil, fmt.Errorf("figure: cannot read the font: %w", err)
	}
	var first *sfnt.Font
	fonts, err := sfnt.ParseCollection(content)
	if err == nil {
		first, err = fonts.Font(0)
	}
	if err != nil {
		return nil, fmt.Errorf("figure: %s is not a font that can be read (%w): give a .ttf, .otf or .ttc file, such as Noto Sans CJK", f.Font, err)
	}
	return first, nil
}

// MissingCharacters returns, once each, the characters that a PNG or PDF of
// the figure shows as boxes. To draw them, set Font. An SVG leaves them to its
// viewer's fonts.
func (f *Figure) MissingCharacters() string {
	var canvas recorder.Canvas
	err := f.render(func(width, height vg.Length) error {
		f.draw(draw.NewCanvas(&canvas, width, height))
		return nil
	})
	if err != nil {
		return "" // Saving reports the error.
	}
	spare, _ := f.spareFont()
	var missing []rune
	for _, action := range canvas.Actions {
		if s, ok := action.(*recorder.FillString); ok {
			face := font.DefaultCache.Lookup(s.Font, s.Size).Face
			for _, r := range s.String {
				if !hasGlyph(face, r) && !hasGlyph(spare, r) && !slices.Contains(missing, r) {
					missing = append(missing, r)
				}
			}
		}
	}
	return string(missing)
}
