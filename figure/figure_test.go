package figure

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

func simple(name string) *Figure {
	return Plot(Axes{Title: name, X: "x", Y: "y"}, Line(name, nil, []float64{1, 3, 2}))
}

func TestSaveFollowsTheExtension(t *testing.T) {
	for name, start := range map[string]string{"a.png": "\x89PNG", "a.SVG": "<?xml", "a.pdf": "%PDF"} {
		path := filepath.Join(t.TempDir(), name)
		if err := simple("a").Save(path); err != nil {
			t.Fatal(err)
		}
		if content, err := os.ReadFile(path); err != nil || !bytes.HasPrefix(content, []byte(start)) {
			t.Errorf("%s starts with %.5q (error %v), want %q", name, content, err, start)
		}
	}
	if err := simple("a").Save(filepath.Join(t.TempDir(), "a.docx")); err == nil || !strings.Contains(err.Error(), ".png, .svg or .pdf") {
		t.Errorf("got error %v, want one that lists the formats", err)
	}
}

func TestFailedSaveKeepsTheOldFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.png")
	if err := os.WriteFile(path, []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
	f := Plot(Axes{}, Line("", nil, []float64{0, 1}))
	f.Plots[0].Y.Scale = plot.LogScale{} // panics on the zero
	if err := f.Save(path); err == nil {
		t.Error("got no error")
	}
	if content, _ := os.ReadFile(path); string(content) != "old" {
		t.Errorf("the file now holds %.10q", content)
	}
}

func TestBadInputIsReportedOnSaving(t *testing.T) {
	sized := func(width vg.Length) *Figure {
		f := simple("a")
		f.Width = width
		return f
	}
	for want, figures := range map[string][]*Figure{
		"nothing to draw": {nil, {}, Grid(2)},
		"2 and 1 values":  {Grid(2, simple("a"), Plot(Axes{}, Line("", []float64{1, 2}, []float64{1}))), Plot(Axes{}, Band("", nil, []float64{1, 2}, []float64{1}))},
		"Axes.YRange":     {Plot(Axes{LogY: true, YRange: [2]float64{0, 1}}), Plot(Axes{YRange: [2]float64{2, 1}})},
		"needs a func":    {Plot(Axes{}, Curve("", nil, 0, 1)), Plot(Axes{}, HeatMap("", math.Hypot, [2]float64{0, math.Inf(1)}, [2]float64{0, 1}))},
		"6*vg.Inch":       {sized(6), sized(1e9), sized(vg.Length(math.NaN()))},
		"count from 0":    {simple("a").Add(1)},
		"no free param":   {Marginals(nil), Traces(nil), Pairs(nil), Posteriors(nil), FitTraces(nil), FitPairs(nil)},
		"figure: there":   {Convergence(), Convergence(nil), Paths(nil), Backtest(nil), Checks(nil), Residuals(nil), Comparison(nil)},
		"needs a fit":     {Forecast(nil, nil)},
	} {
		for _, f := range figures {
			wantError(t, f, want)
		}
	}
}

func TestDrawingIsRepeatableAndFollowsChanges(t *testing.T) {
	f := Grid(2, simple("a"), simple("b"))
	first, _ := f.PNG()
	if second, err := f.PNG(); err != nil || !bytes.Equal(first, second) {
		t.Errorf("a second drawing differs (error %v)", err)
	}
	f.Plots[1].Y.Label.Text, f.Title, f.Width, f.Height = "mass (g)", "Two", 5*vg.Inch, 3*vg.Inch
	wantTexts(t, f, "mass (g)", "Two")
	if size := picture(t, f).Bounds().Size(); size.X != 5*dotsPerInch || size.Y != 3*dotsPerInch {
		t.Errorf("the picture is %v pixels", size)
	}
	if plot.DefaultFont.Variant != "Serif" {
		t.Errorf("plot.DefaultFont became %v", plot.DefaultFont)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const name = `<b>$\frac{x$</b> & =1+1`
	content, err := simple(name + "\x00").encode(".svg")
	if err != nil {
		t.Fatal(err)
	}
	found := 0
	for decoder := xml.NewDecoder(bytes.NewReader(content)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok && string(text) == name {
			found++
		}
	}
	if found != 2 {
		t.Errorf("the text stands %d times, want it in the title and the legend", found)
	}
	wantTexts(t, simple("θ per m⁻² 体"), "θ per m¯² 体")
}

func TestTextStaysOnThePage(t *testing.T) {
	long := strings.Repeat("a long name ", 30) + strings.Repeat("x", 1e5)
	f := Grid(3, simple(long), simple("b"), simple(strings.Repeat("y", 500)))
	f.Title = long
	width, _ := f.size()
	for _, action := range record(t, f) {
		if s, ok := action.(*recorder.FillString); ok && len(s.String) > 5 {
			if face := font.DefaultCache.Lookup(s.Font, s.Size); s.Point.X < 0 || s.Point.X+face.Width(s.String) > width {
				t.Errorf("%.20q runs off the page", s.String)
			}
		}
	}
}

func TestLegendsLieBelowTheData(t *testing.T) {
	var layers []Layer
	for i := range 7 {
		layers = append(layers, Band(fmt.Sprint("population ", i), nil, []float64{0, 0}, []float64{1, 1}))
	}
	for _, f := range []*Figure{Plot(Axes{}, layers...), Grid(2, Plot(Axes{}, layers...), simple("other"))} {
		lowestData, highestKey, keys := vg.Length(math.Inf(1)), vg.Length(0), 0
		for _, action := range record(t, f)[2:] { // after the background
			switch a := action.(type) {
			case *recorder.Fill:
				if vg.Length(math.Abs(float64(a.Path[1].Pos.X-a.Path[0].Pos.X))) > 2*swatchWidth && a.Path[0].Pos.X > 0 && a.Path[0].Pos.Y > 0 {
					lowestData = min(lowestData, a.Path[0].Pos.Y)
				}
			case *recorder.FillString:
				if strings.HasPrefix(a.String, "population") {
					highestKey, keys = max(highestKey, a.Point.Y+a.Size), keys+1
				}
			}
		}
		if keys != len(layers) || !ruler.Finite(float64(lowestData)) || highestKey >= lowestData {
			t.Errorf("%d keys reach up to %v, and the data down to %v", keys, highestKey, lowestData)
		}
	}
}

func TestOneLegendServesPanelsOnlyIfItIsUnambiguous(t *testing.T) {
	line := func(name string, c Colour) *Figure { return Plot(Axes{}, Line(name, nil, []float64{1, 2}).Colour(c)) }
	for want, f := range map[bool][]*Figure{
		true:  {Grid(2, line("a", Blue), line("a", Blue)), Grid(2, line("a", Blue), line("b", Red))},
		false: {Grid(2, line("a", Blue), line("a", Red)), Grid(2, line("a", Blue), line("b", Blue))},
	} {
		for i, f := range f {
			if _, shared := f.sharedKeys(); shared != want {
				t.Errorf("case %d: shared is %v", i, shared)
			}
		}
	}
}
