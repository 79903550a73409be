package figure

import (
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat/distuv"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"

	"github.com/darwinlab/darwinlab/figure/internal/ruler"
)

func TestLinesAndBandsBreakAtMissingValues(t *testing.T) {
	y := []float64{1, 2, math.NaN(), 4, 3, math.Inf(1), 7}
	lines := drawn(Plot(Axes{}, Line("", nil, y)).Plots[0], Blue)
	if len(lines) != 3 {
		t.Fatalf("got %d pieces, want two lines and a lone dot", len(lines))
	}
	wantClose(t, "x", slices.Concat(lines[0].x, lines[1].x, lines[2].x), []float64{1, 2, 4, 5, 7})
	wantClose(t, "y", slices.Concat(lines[0].y, lines[1].y, lines[2].y), []float64{1, 2, 4, 3, 7})

	bands := drawn(Plot(Axes{}, Band("", nil, make([]float64, 5), y[:5])).Plots[0], Blue)
	if len(bands) != 2 {
		t.Fatalf("got %d bands, want 2", len(bands))
	}
	wantClose(t, "the second band's heights", slices.Sorted(slices.Values(bands[1].y)), []float64{0, 0, 3, 4})
}

func TestLongSeriesKeepTheirExtremesInFewMarks(t *testing.T) {
	y := make([]float64, 200_000)
	y[70_001], y[70_002] = 5, -3
	p := Plot(Axes{}, Line("", nil, y), Points("", nil, y)).Plots[0]
	line := drawn(p, Blue)[0]
	_, points := dots(p, Red)
	wantClose(t, "extremes", []float64{slices.Min(line.y), slices.Max(line.y), slices.Min(points), slices.Max(points)}, []float64{-3, 5, -3, 5})
	if len(line.y) > 8000 || len(points) > 1000 {
		t.Errorf("the line has %d corners, and there are %d points", len(line.y), len(points))
	}
}

func TestAwkwardSeriesMakePictures(t *testing.T) {
	if testing.Short() {
		t.Skip("it draws many pictures")
	}
	nan, inf := math.NaN(), math.Inf(1)
	series := [][]float64{
		nil, {3}, {5, 5, 5}, {0, 0, 0}, {-1, -2, -3}, {nan, nan, nan}, {inf, -inf, 1}, {12, 0, 9},
		{1e-320, 5e-324, 0}, {-math.MaxFloat64, 1, math.MaxFloat64}, {1, 1 + 1e-15, 1}, {1e300, 1e300, 1e300}, {1e-300, 1, 1e300},
	}
	for _, log := range []bool{false, true} {
		for _, v := range series {
			f := Plot(Axes{X: "x", Y: "y", LogX: log, LogY: log}, Line("a", v, v), Points("b", v, v), Band("c", v, v, v), ErrorBars("d", v, v, v),
				Histogram("e", v), HLine("", nan), shaded(smoothed("f", v, ruler.Scale{Log: log})))
			for _, action := range record(t, f) {
				var path vg.Path
				switch a := action.(type) {
				case *recorder.Stroke:
					path = a.Path
				case *recorder.Fill:
					path = a.Path
				}
				if i := slices.IndexFunc(path, func(c vg.PathComp) bool { return !(math.Abs(float64(c.Pos.X))+math.Abs(float64(c.Pos.Y)) < 1000) }); i >= 0 {
					t.Fatalf("%v, log %v: drew at %v", v, log, path[i].Pos)
				}
			}
			if p := f.Plots[0]; len(labels(p.X)) < 2 || len(labels(p.Y)) < 2 {
				t.Errorf("%v, log %v: the ticks are %q and %q", v, log, labels(p.X), labels(p.Y))
			}
		}
	}
}

func TestConstantAndZeroSeriesShowOnALogAxis(t *testing.T) {
	for _, v := range []float64{0, 5} {
		img := picture(t, Plot(Axes{LogY: true}, Points("", nil, []float64{v, v, v})))
		blue := 0
		for y := range img.Bounds().Dy() {
			for x := range img.Bounds().Dx() {
				if r, _, b, _ := img.At(x, y).RGBA(); b > r+0x2000 {
					blue++
				}
			}
		}
		if blue < 30 {
			t.Errorf("three points at %g make %d blue pixels", v, blue)
		}
	}
}

func TestTicksReadWell(t *testing.T) {
	for want, f := range map[string]*Figure{
		"2011 2012 2013":              Plot(Axes{}, Points("", nil, []float64{2011, 2013})),
		"3.6999 3.7000 3.7001 3.7002": Plot(Axes{YRange: [2]float64{3.69981, 3.70029}}),
		"0 1e−8 2e−8 3e−8 4e−8 5e−8":  Plot(Axes{}, Points("", nil, []float64{0, 5e-8})),
		"−2e9 −1e9 0 1e9 2e9 3e9":     Plot(Axes{}, Points("", nil, []float64{-2e9, 3e9})),
		"0.1 0.3 1 3 10 30 100":       Plot(Axes{LogY: true}, Points("", nil, []float64{0.1, 100})),
		"a b":                         Plot(Axes{YNames: []string{"a", "b"}}),
	} {
		if got := strings.Join(labels(f.Plots[0].Y), " "); got != want {
			t.Errorf("got ticks %q, want %q", got, want)
		}
	}
}

func TestLayersOfOneNameShareAColourAndAKey(t *testing.T) {
	y := []float64{1, 2}
	f := Plot(Axes{}, Line("a", nil, y), Line("b", nil, y), Line("a", nil, y)).Add(0, Line("", nil, []float64{1, 50}))
	p := f.Plots[0]
	if got := []int{len(drawn(p, Blue)), len(drawn(p, Red)), len(drawn(p, Green)), len(f.keys(p))}; !slices.Equal(got, []int{2, 1, 1, 2}) {
		t.Errorf("blue, red and green lines and keys number %v", got)
	}
	if p.Y.Max < 50 {
		t.Errorf("the axis ends at %g, short of the added line", p.Y.Max)
	}
}

func TestHistogramIsADensity(t *testing.T) {
	// Evenly spaced quantiles leave no sampling error.
	scores := apply(func(i float64) float64 { return distuv.UnitNormal.Quantile((i - 0.5) / 5000) }, counting(5000))
	for _, log := range []bool{false, true} {
		l, x := Histogram("", scores), func(v float64) float64 { return v }
		if log {
			l, x = Histogram("", apply(math.Exp, scores)), math.Log
		}
		l.sample(&l, ruler.Scale{Log: log}, ruler.Scale{})
		edges := apply(x, l.x)
		wantClose(t, "area", []float64{integrate.Trapezoidal(edges, l.upper)}, []float64{1})
		for i := 0; i < len(edges); i += 2 {
			if want := distuv.UnitNormal.Prob((edges[i] + edges[i+1]) / 2); math.Abs(l.upper[i]-want) > 0.005 {
				t.Errorf("log %v: the bin from %.2f has height %.3f, want %.3f", log, edges[i], l.upper[i], want)
			}
		}
	}
	counts := Histogram("", []float64{1, 2, 2, 4})
	counts.sample(&counts, ruler.Scale{}, ruler.Scale{})
	wantClose(t, "heights for counts", counts.upper, []float64{0.25, 0.25, 0.5, 0.5, 0, 0, 0.25, 0.25})
}

func TestContourOfAConeIsACircle(t *testing.T) {
	cone := func(x, y float64) float64 { return math.Hypot(x-1, y) }
	length := 0.0
	for _, piece := range drawn(Plot(Axes{}, Contours("", cone, [2]float64{-2, 4}, [2]float64{-3, 2.5}, 2)).Plots[0], Grey) {
		if r := cone(piece.x[0], piece.y[0]); math.Abs(r-2) > 1e-3 {
			t.Fatalf("a piece lies at radius %g", r)
		}
		length += math.Hypot(piece.x[1]-piece.x[0], piece.y[1]-piece.y[0])
	}
	if math.Abs(length-4*math.Pi) > 0.01 {
		t.Errorf("the contour is %g long, want 4π", length)
	}
}

func TestHeatMapIsDarkestWhereHighest(t *testing.T) {
	unit := [2]float64{0, 1}
	f := Plot(Axes{}, HeatMap("V", func(x, y float64) float64 { return x + 2*y }, unit, unit))
	wantTexts(t, f, "V, from 0 to 3")
	img := picture(t, f)
	w, h := img.Bounds().Dx(), img.Bounds().Dy()
	light := func(x, y int) uint8 { return color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y }
	if corners := []uint8{light(3*w/4, h/6), light(w/4, h/6), light(3*w/4, 2*h/3), light(w/4, 2*h/3)}; !slices.IsSorted(corners) || corners[0] == corners[3] {
		t.Errorf("from top right to bottom left the lightness is %v", corners)
	}
}
