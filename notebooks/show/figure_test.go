package show

import (
	"bytes"
	"image/png"
	"testing"

	"gonum.org/v1/plot"

	"github.com/darwinlab/darwinlab/figure"
)

func TestFiguresArePNG(t *testing.T) {
	for _, f := range []any{plot.New(), &figure.Figure{Plots: []*plot.Plot{plot.New()}}} {
		encoded, err := render(f)
		if err != nil {
			t.Fatal(err)
		}
		if image, err := png.DecodeConfig(bytes.NewReader(encoded)); err != nil || image.Width < 400 {
			t.Errorf("%T: got an image %d pixels wide and error %v", f, image.Width, err)
		}
	}
}
