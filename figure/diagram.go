package figure

import (
	"github.com/darwinlab/darwinlab/darwinfit"
)

// Diagram draws a bifurcation diagram of any model: for each variable its
// equilibria and the states that it settles on, and then the Lyapunov exponent.
func Diagram(d *darwinfit.Diagram) *Figure {
	if d == nil || len(d.Slices) == 0 {
		return failed("the diagram is empty: make it with Dynamics.Sweep")
	}
	var changes []Layer
	for _, c := range d.Changes {
		changes = append(changes, VLine("bifurcation: "+c.Kind.String(), c.Value).Colour([]Colour{Green, Purple, Orange}[int(c.Kind)%3]))
	}
	values := apply(func(s darwinfit.Slice) float64 { return s.Value }, d.Slices)
	axes := Axes{X: d.Parameter}
	axes.XRange[0], axes.XRange[1] = scale{}.extent(values)
	var panels []*Figure
	for v, name := range d.Variables {
		var orbit, stable, unstable cloud
		for _, s := range d.Slices {
			for _, state := range s.Orbit {
				orbit.add(s.Value, state[v])
			}
			for _, e := range s.Equilibria {
				if e.Stable {
					stable.add(s.Value, e.State[v])
				} else {
					unstable.add(s.Value, e.State[v])
				}
			}
		}
		axes.Y = name
		panels = append(panels, Plot(axes, append([]Layer{
			orbit.dots("where it settles", Blue), unstable.dots("unstable equilibrium", Red), stable.dots("stable equilibrium", Black),
		}, changes...)...))
	}
	axes.Y = "Lyapunov exponent (per step)"
	exponents := Line("", values, apply(func(s darwinfit.Slice) float64 { return s.Lyapunov }, d.Slices)).Colour(Blue)
	panels = append(panels, Plot(axes, append([]Layer{zeroLine(), exponents}, changes...)...))
	return titled("", 1+len(panels)/4, 2.4, panels)
}

// A cloud collects points.
type cloud struct{ x, y []float64 }

func (c *cloud) add(x, y float64) { c.x, c.y = append(c.x, x), append(c.y, y) }

func (c *cloud) dots(name string, colour Colour) Layer {
	return Points(onlyIf(c.x != nil, name), c.x, c.y).Colour(colour).Thin()
}
