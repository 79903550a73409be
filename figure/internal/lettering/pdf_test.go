package lettering

import (
	"image/color"
	"math"
	"slices"
	"testing"

	_ "gonum.org/v1/plot" // It registers the fonts.
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

func TestPDFKeepsGreekAndTranslucentColours(t *testing.T) {
	var canvas recorder.Canvas
	c := ForPDF(sizedCanvas{draw.NewCanvas(&canvas, 100, 100)})
	faded := color.NRGBA{R: 0xD5, G: 0x5E, A: 63}
	face := font.DefaultCache.Lookup(Style(10, 0, 0).Font, 10)
	c.FillString(face, vg.Point{X: 20, Y: 30}, "θ−1")
	c.SetColor(faded)

	var xs, ys []float64
	for _, part := range canvas.Actions[0].(*recorder.Fill).Path {
		xs, ys = append(xs, float64(part.Pos.X)), append(ys, float64(part.Pos.Y))
	}
	right := 20 + float64(face.Width("θ−1"))
	if got := []float64{slices.Min(xs), slices.Max(xs), slices.Min(ys), slices.Max(ys)}; !slices.EqualFunc(got, []float64{20, right, 30, 37},
		func(a, b float64) bool { return math.Abs(a-b) < 1 }) {
		t.Errorf("the text spans %.1f, want x from 20 to %.1f and y from 30 to 37", got, right)
	}
	r, g, b, a := canvas.Actions[1].(*recorder.SetColor).Color.RGBA()
	if got := (color.NRGBA{R: uint8(r >> 8), G: uint8(g >> 8), B: uint8(b >> 8), A: uint8(a >> 8)}); got != faded {
		t.Errorf("vgpdf would read %v, want %v", got, faded)
	}
}

type sizedCanvas struct{ draw.Canvas }

func (c sizedCanvas) Size() (x, y vg.Length) { return c.Max.X, c.Max.Y }
