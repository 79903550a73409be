package figure

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

// record returns what drawing a figure does.
func record(t *testing.T, f *Figure) []recorder.Action {
	t.Helper()
	if f.err != nil {
		t.Fatal(f.err)
	}
	var canvas recorder.Canvas
	width, height := f.size()
	f.draw(draw.NewCanvas(&canvas, width, height))
	return canvas.Actions
}

func texts(t *testing.T, f *Figure) (all []string) {
	t.Helper()
	for _, action := range record(t, f) {
		if s, ok := action.(*recorder.FillString); ok {
			all = append(all, s.String)
		}
	}
	return all
}

func wantTexts(t *testing.T, f *Figure, want ...string) {
	t.Helper()
	got := texts(t, f)
	for _, s := range want {
		if !slices.Contains(got, s) {
			t.Errorf("the figure lacks the text %q: it has %q", s, got)
		}
	}
}

func wantError(t *testing.T, f *Figure, want string) {
	t.Helper()
	if _, err := f.PNG(); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

// trace is one stroke or fill, in the units of the data.
type trace struct {
	x, y []float64
}

// ends returns the least and greatest y of the corners at x.
func (t trace) ends(x float64) (lower, upper float64) {
	lower, upper = math.Inf(1), math.Inf(-1)
	for i, y := range t.y {
		if math.Abs(t.x[i]-x) < 1e-6 {
			lower, upper = min(lower, y), max(upper, y)
		}
	}
	return lower, upper
}

// drawn returns what a plot draws in the given colour at any opacity, read
// back from the canvas through its axes. A round marker is its centre.
func drawn(p *plot.Plot, colour Colour) (all []trace) {
	var canvas recorder.Canvas
	whole := draw.NewCanvas(&canvas, 400, 300)
	bare := *p
	bare.X.Color, bare.Y.Color, bare.X.Tick.Color, bare.Y.Tick.Color = color.White, color.White, color.White, color.White
	bare.Draw(whole)
	area := bare.DataCanvas(whole)
	back := func(axis plot.Axis, share vg.Length) float64 {
		if axis.Scale == (ruler.Scale{Log: true}) {
			return axis.Min * math.Pow(axis.Max/axis.Min, float64(share))
		}
		return axis.Min + float64(share)*(axis.Max-axis.Min)
	}
	wanted := false
	for _, action := range canvas.Actions {
		var (
			path vg.Path
			next trace
		)
		switch a := action.(type) {
		case *recorder.SetColor:
			c := color.NRGBAModel.Convert(a.Color).(color.NRGBA)
			wanted = Colour(c.R)<<16|Colour(c.G)<<8|Colour(c.B) == colour
		case *recorder.Stroke:
			path = a.Path
		case *recorder.Fill:
			path = a.Path
		}
		if len(path) > 1 && path[1].Type == vg.ArcComp {
			path = path[1:2]
		}
		for _, part := range path {
			if part.Type != vg.CloseComp {
				next.x = append(next.x, back(p.X, (part.Pos.X-area.Min.X)/area.Size().X))
				next.y = append(next.y, back(p.Y, (part.Pos.Y-area.Min.Y)/area.Size().Y))
			}
		}
		if wanted && next.x != nil {
			all = append(all, next)
		}
	}
	return all
}

// dots returns the centres of a plot's round markers of one colour.
func dots(p *plot.Plot, colour Colour) (x, y []float64) {
	for _, mark := range drawn(p, colour) {
		if len(mark.x) == 1 {
			x, y = append(x, mark.x[0]), append(y, mark.y[0])
		}
	}
	return x, y
}

func wantClose(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= 1e-6*max(1, math.Abs(b)) }) {
		t.Errorf("%s: got %.7g, want %.7g", what, got, want)
	}
}

func picture(t *testing.T, f *Figure) image.Image {
	t.Helper()
	content, err := f.PNG()
	if err != nil {
		t.Fatal(err)
	}
	img, err := png.Decode(bytes.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return img
}

func labels(axis plot.Axis) (all []string) {
	for _, tick := range axis.Tick.Marker.Ticks(axis.Min, axis.Max) {
		if tick.Label != "" {
			all = append(all, tick.Label)
		}
	}
	return all
}
