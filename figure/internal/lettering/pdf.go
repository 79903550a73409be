package lettering

import (
	"image"
	"image/color"

	imagefont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
)

// ForPDF works round three faults of vgpdf, which garbles any text but
// ASCII, turns translucent colours grey and draws images upside down.
func ForPDF(c vg.CanvasSizer) vg.CanvasSizer { return pdfCanvas{c} }

type pdfCanvas struct{ vg.CanvasSizer }

// straightAlpha reports its channels without multiplying them by alpha, as vgpdf expects.
type straightAlpha color.NRGBA64

func (c straightAlpha) RGBA() (r, g, b, a uint32) { return color.RGBA64(c).RGBA() }

func (c pdfCanvas) SetColor(colour color.Color) {
	if colour != nil {
		colour = straightAlpha(color.NRGBA64Model.Convert(colour).(color.NRGBA64))
	}
	c.CanvasSizer.SetColor(colour)
}

func (c pdfCanvas) DrawImage(area vg.Rectangle, img image.Image) {
	c.Push()
	defer c.Pop()
	c.Translate(vg.Point{Y: area.Min.Y + area.Max.Y})
	c.Scale(1, -1)
	c.CanvasSizer.DrawImage(area, img)
}

func (c pdfCanvas) FillString(face font.Face, pen vg.Point, text string) {
	fillOutlines(c, face, pen, text)
}

// fillOutlines draws text as the shapes of its glyphs.
func fillOutlines(c vg.Canvas, face font.Face, pen vg.Point, text string) {
	em := fixed.I(int(face.Face.UnitsPerEm()))
	unit := face.Font.Size / vg.Length(em)
	at := func(p fixed.Point26_6) vg.Point {
		return vg.Point{X: pen.X + unit*vg.Length(p.X), Y: pen.Y - unit*vg.Length(p.Y)}
	}
	var (
		outline  vg.Path
		previous sfnt.GlyphIndex
	)
	for _, r := range text {
		// A glyph that cannot be read is left out, as on the other canvases.
		glyph, _ := face.Face.GlyphIndex(nil, r)
		segments, _ := face.Face.LoadGlyph(nil, glyph, em, nil)
		kern, _ := face.Face.Kern(nil, previous, glyph, em, imagefont.HintingNone)
		pen.X += unit * vg.Length(kern)
		var last vg.Point
		for _, s := range segments {
			a, b, end := at(s.Args[0]), at(s.Args[1]), at(s.Args[2])
			switch s.Op {
			case sfnt.SegmentOpMoveTo:
				outline.Move(a)
			case sfnt.SegmentOpLineTo:
				outline.Line(a)
			case sfnt.SegmentOpQuadTo: // PDF has only cubics
				outline.CubeTo(last.Add(a.Scale(2)).Scale(1.0/3), b.Add(a.Scale(2)).Scale(1.0/3), b)
			case sfnt.SegmentOpCubeTo:
				outline.CubeTo(a, b, end)
			}
			last = outline[len(outline)-1].Pos
		}
		pen.X, previous = pen.X+face.Width(string(r)), glyph
	}
	if outline != nil {
		c.Fill(outline)
	}
}
