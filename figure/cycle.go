package figure

import (
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/darwinfit/lifecycle"
	"github.com/darwinlab/darwinlab/figure/internal/lettering"
	words "github.com/darwinlab/darwinlab/internal/text"
)

// mostDrawnClasses is as many as fit in a row.
const mostDrawnClasses = 12

// LifeCycle draws the classes in a row, with an arrow and a rate for each way in
// which one gives rise to another: births above, and survival below.
func LifeCycle(a *lifecycle.Analysis) *Figure {
	if a == nil || len(a.Classes) == 0 || len(a.Classes) > mostDrawnClasses {
		return failed("there is no life cycle to draw: give the analysis of 1 to %d classes", mostDrawnClasses)
	}
	f := Plot(Axes{Title: "Rates for one step; λ = " + words.Fixed(a.Lambda, 3)},
		Line("births", nil, nil).Colour(Red).Dashed(), Line("survival", nil, nil).Colour(Blue))
	f.Plots[0].HideAxes()
	f.Plots[0].Add(cycleGraph{a})
	return f
}

// cycleGraph is the plot.Plotter of a life cycle. It works in the canvas's own
// lengths, so that circles stay round.
type cycleGraph struct{ *lifecycle.Analysis }

// Plot implements plot.Plotter.
func (g cycleGraph) Plot(c draw.Canvas, _ *plot.Plot) {
	n := len(g.Classes)
	gap := c.Size().X / vg.Length(n)
	radius := min(gap/3.2, c.Size().Y/7)
	centre := func(class int) vg.Point {
		return vg.Point{X: c.Min.X + gap*(vg.Length(class)+0.5), Y: c.Center().Y}
	}
	rim := func(class int, angle float64) vg.Point {
		return centre(class).Add(vg.Point{X: vg.Length(math.Cos(angle)), Y: vg.Length(math.Sin(angle))}.Scale(radius))
	}
	// side is 1 above the row, and -1 below.
	connect := func(from, to int, side, rate float64, l look) {
		const turn = 0.45
		way, steps := math.Copysign(1, float64(to-from)), math.Abs(float64(to-from))
		start, end := rim(from, side*(math.Pi/2-way*turn)), rim(to, side*(math.Pi/2+way*turn))
		rise := (c.Size().Y/2 - radius - 16) * vg.Length(side*4/3*min((steps+0.3*min(way*side, 0)+0.3)/max(float64(n)-0.7, 2), 1))
		lean, labelSide := (start.X-end.X)/12, -side
		switch {
		case to == from:
			start, end, rise, lean = rim(from, side*(math.Pi/2+turn/2)), rim(to, side*(math.Pi/2-turn/2)), vg.Length(side)*radius*1.2, radius/2
			labelSide = side
		case to == from+1 && side < 0:
			start, end, rise, lean = rim(from, 0), rim(to, math.Pi), 0, -(gap-2*radius)/3
		}
		drawArrow(c, [4]vg.Point{start, start.Add(vg.Point{X: -lean, Y: rise}), end.Add(vg.Point{X: lean, Y: rise}), end}, l, words.Within(rate, 0), labelSide)
	}
	for to, row := range g.Rates {
		for from, rate := range row {
			births := g.Births[to][from]
			if births > 0 {
				connect(from, to, 1, births, look{colour: Red, dash: dashed})
			}
			if rate > births {
				connect(from, to, -1, rate-births, look{colour: Blue})
			}
		}
	}
	for class, name := range g.Classes {
		c.DrawGlyph(draw.GlyphStyle{Color: Grey.faded(0.2), Radius: radius, Shape: draw.CircleGlyph{}}, centre(class))
		style, name := lettering.Style(10.5, text.XCenter, text.YCenter), lettering.Printable(name, 20)
		style.Font.Size *= min(1, 1.9*radius/style.Width(name))
		c.FillText(style, centre(class), name)
	}
}

// drawArrow draws a Bézier curve with a head, and a label on one side of its middle.
func drawArrow(c draw.Canvas, points [4]vg.Point, l look, label string, side float64) {
	const pieces, head = 40, 8
	path := make([]vg.Point, pieces+1)
	for k := range path {
		t := vg.Length(k) / pieces
		for i, weight := range [4]vg.Length{(1 - t) * (1 - t) * (1 - t), 3 * t * (1 - t) * (1 - t), 3 * t * t * (1 - t), t * t * t} {
			path[k] = path[k].Add(points[i].Scale(weight))
		}
	}
	c.StrokeLines(l.stroke(), path)
	tip, back := path[pieces], path[pieces-2].Sub(path[pieces])
	back = back.Scale(head / vg.Length(math.Hypot(float64(back.X), float64(back.Y))))
	across := vg.Point{X: -back.Y, Y: back.X}.Scale(0.4)
	c.FillPolygon(l.colour, []vg.Point{tip, tip.Add(back).Add(across), tip.Add(back).Sub(across)})
	c.FillText(lettering.Style(10, text.XCenter, text.YCenter), path[pieces/2].Add(vg.Point{Y: vg.Length(9 * side)}), label)
}

const elasticityAxis = "elasticity of λ: its change in % for 1% more of the rate"

// Elasticities draws how much λ depends on each rate of a matrix.
func Elasticities(a *lifecycle.Analysis) *Figure {
	if a == nil || len(a.Classes) == 0 {
		return failed("there is no life cycle to draw: give what Analyse returned")
	}
	var labels []string
	var values []float64
	for from := range a.Classes {
		for to := range a.Classes {
			if a.Rates[to][from] > 0 {
				labels, values = append(labels, a.Classes[from]+" → "+a.Classes[to]), append(values, a.Elasticities[to][from])
			}
		}
	}
	slices.Reverse(labels)
	slices.Reverse(values)
	rows := apply(func(row float64) float64 { return row - 1 }, counting(len(labels)))
	return Plot(Axes{X: elasticityAxis, YNames: labels},
		newLayer(xBars, "", make([]float64, len(rows)), rows).upTo(values).Colour(Blue), Points("", values, rows).Colour(Blue))
}

// FitElasticities is Elasticities for the findings of a fit with classes, with intervals.
func FitElasticities(findings *darwinfit.Findings) *Figure {
	if findings == nil || findings.Cycle == nil {
		return failed("there is no life cycle to draw: give the findings of a series with classes")
	}
	var labels []string
	var values []darwinfit.Estimate
	for _, q := range findings.Quantities {
		if q.Name == "elasticity" && q.Population == findings.Quantities[0].Population {
			labels, values = append(labels, q.Class+" → "+q.To), append(values, q.Estimate)
		}
	}
	return Forest(Axes{X: elasticityAxis}, labels, values, VLine("", 0).Colour(Grey))
}

// Classes draws each class's share through time, and then each trait's mean by
// class and over all. It shows the named populations, or all.
func Classes(fit *darwinfit.Result, populations ...string) *Figure {
	if fit == nil || fit.Series.Classes == nil {
		return failed("there are no classes to draw: give a fit of a series that has them")
	}
	var s sheet
	for _, population := range populationsOf(fit.Paths) {
		of := func(trait int) []darwinfit.Path {
			return slices.DeleteFunc(slices.Clone(fit.Paths), func(p darwinfit.Path) bool { return p.Population != population || p.Trait != trait })
		}
		counts := of(-1)
		time, shares := counts[0].Time, make([][]float64, len(counts))
		for k := range time {
			total := 0.0
			for _, path := range counts {
				total += path.Estimates[k].Median
			}
			for c, path := range counts {
				shares[c] = append(shares[c], path.Estimates[k].Median/total)
			}
		}
		s.add(population, "share of "+counts[0].Variable, false, func(axes Axes) *Figure {
			var layers []Layer
			below := make([]float64, len(time))
			for c, path := range counts {
				above := shifted(below, shares[c], 1)
				layers, below = append(layers, Band(path.Class, time, below, above).Colour(nthColour(c)), Line("", time, above).Colour(Grey).Thin()), above
			}
			axes.YRange = [2]float64{0, 1}
			return Plot(axes, layers...)
		})
		for i, trait := range fit.Series.Traits {
			s.add(population, "mean "+trait.Name, false, func(axes Axes) *Figure {
				var layers []Layer
				all := make([]float64, len(time))
				for _, path := range of(i) {
					c := slices.Index(fit.Series.Classes, path.Class)
					lower, median, upper := estimates(path.Estimates)
					layers = append(layers, Band(path.Class, time, lower, upper).Colour(nthColour(c)), Line(path.Class, time, median).Colour(nthColour(c)))
					for k := range all {
						all[k] += shares[c][k] * median[k]
					}
				}
				if len(of(i)) == len(counts) {
					layers = append(layers, Line("all classes", time, all).Colour(Black).Dashed())
				}
				return Plot(axes, layers...)
			})
		}
	}
	return s.figure(populations, seriesAxis(fit.Series))
}
