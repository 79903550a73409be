package figure

import (
	"context"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit"
	"github.com/darwinlab/darwinlab/figure/internal/ruler"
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
	axes.XRange[0], axes.XRange[1] = ruler.Scale{}.Extent(values)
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

// mostTrajectories is as many as can be told apart, even as thin lines.
const mostTrajectories = 50

// orbitLine draws one of several trajectories: in a colour of its own if they are few.
func orbitLine(count int, x, y []float64) Layer {
	if count > 6 {
		return Line("", x, y).Thin().Colour(Blue)
	}
	return Line("", x, y)
}

// Trajectories draws the true density and traits of a simulation's first 50
// populations through time.
func Trajectories(e *darwinfit.Ensemble) *Figure {
	if e == nil || len(e.Trajectories) == 0 {
		return failed("the ensemble is empty: make it with darwinfit.Simulate")
	}
	paths := e.Trajectories[:min(len(e.Trajectories), mostTrajectories)]
	through := func(label string, values func(darwinfit.Trajectory) []float64) *Figure {
		var layers []Layer
		for _, path := range paths {
			layers = append(layers, orbitLine(len(paths), nil, values(path)))
		}
		return Plot(Axes{X: "time (steps)", Y: label}, layers...)
	}
	panels := []*Figure{through("ln density", darwinfit.Trajectory.LogDensities)}
	for i, trait := range e.Series.Traits {
		panels = append(panels, through(trait.Name, func(t darwinfit.Trajectory) []float64 { return t.Trait(i) }))
	}
	return Grid(2, panels...)
}

// stateSpace returns the ranges of one trait and of ln density that hold the
// trajectories and the equilibrium, and a state to take the other traits from.
func stateSpace(m darwinfit.Model, trait int, paths []darwinfit.Trajectory) (x, y [2]float64, rest darwinfit.State, problem *Figure) {
	rest, err := m.Equilibrium()
	if err != nil {
		return x, y, rest, failed("%v", err)
	}
	if trait < 0 || trait >= len(m.W) {
		return x, y, rest, failed("there is no trait %d: the model has %d, counted from 0", trait, len(m.W))
	}
	all := append(slices.Concat(paths...), rest)
	around := func(values []float64, unit float64) [2]float64 {
		lower, upper := slices.Min(values), slices.Max(values)
		margin := (upper - lower) / 12
		if len(paths) == 0 || margin == 0 {
			margin = 2 * unit
		}
		return [2]float64{lower - margin, upper + margin}
	}
	return around(all.Trait(trait), m.W[trait]), around(all.LogDensities(), 1), rest, nil
}

// onPlane returns f as a function of one trait and ln density, with the other
// traits as in rest.
func onPlane(rest darwinfit.State, trait int, f func(darwinfit.State) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		s := darwinfit.State{LogDensity: y, Traits: slices.Clone(rest.Traits)}
		s.Traits[trait] = x
		return f(s)
	}
}

// PhasePortrait draws trajectories in the plane of one trait, counted from 0,
// and ln density. It adds the equilibrium, and the curves on which each of the
// two stands still while any other traits are at equilibrium.
func PhasePortrait(m darwinfit.Model, trait int, paths ...darwinfit.Trajectory) *Figure {
	paths = paths[:min(len(paths), mostTrajectories)]
	x, y, rest, problem := stateSpace(m, trait, paths)
	if problem != nil {
		return problem
	}
	layers := []Layer{
		Contours("density is still", onPlane(rest, trait, func(s darwinfit.State) float64 { return m.Step(s).LogDensity - s.LogDensity }), x, y, 0).Colour(Red),
		Contours("trait is still", onPlane(rest, trait, func(s darwinfit.State) float64 { return m.Step(s).Traits[trait] - s.Traits[trait] }), x, y, 0).Colour(Green),
	}
	for _, path := range paths {
		if len(path) > 0 {
			layers = append(layers, Line("trajectory", path.Trait(trait), path.LogDensities()).Thin().Colour(Blue),
				Points("start", path[:1].Trait(trait), path[:1].LogDensities()).Dashed().Colour(Blue))
		}
	}
	layers = append(layers, Points("equilibrium", rest.Traits[trait:trait+1], []float64{rest.LogDensity}).Colour(Black))
	return Plot(Axes{X: "mean trait θ", Y: "ln density", XRange: x, YRange: y}, layers...)
}

// Landscape draws an individual's growth factor against one of its traits,
// counted from 0, at several densities. The population's mean traits are those
// of the equilibrium, where the curve for its density has a peak of 1.
func Landscape(m darwinfit.Model, trait int) *Figure {
	x, _, rest, problem := stateSpace(m, trait, nil)
	if problem != nil {
		return problem
	}
	if m.Competition == darwinfit.RelativeCompetition {
		m.Competition, m.U = darwinfit.FixedCompetition, rest.Traits
	}
	growth := onPlane(rest, trait, func(s darwinfit.State) float64 { return m.B0 * math.Exp(-m.Energy(s)) })
	at := func(name string, multiple float64) Layer {
		return Curve(name, func(x float64) float64 { return growth(x, rest.LogDensity+math.Log(multiple)) }, x[0]-m.W[trait], x[1]+m.W[trait])
	}
	return Plot(Axes{X: "individual's trait θ", Y: "growth factor G"},
		at("no competitors", 0).Dotted(), at("half the equilibrium density", 0.5).Dashed(), at("equilibrium density", 1), at("twice that", 2).Dashed(),
		Points("equilibrium", rest.Traits[trait:trait+1], []float64{1}).Colour(Black))
}

// Bifurcations draws the densities that the model settles on, above their
// largest Lyapunov exponent, as b0 runs between two values above 1. It marks the
// first bifurcation.
func Bifurcations(m darwinfit.Model, fromB0, toB0 float64) *Figure {
	const columns, settle, shown = 240, 600, 48
	first, err := m.FirstBifurcation()
	if err != nil {
		return failed("%v", err)
	}
	if !(1 < fromB0 && fromB0 < toB0) || math.IsInf(toB0, 1) {
		return failed("b0 cannot run from %g to %g: give two rising, finite values above 1", fromB0, toB0)
	}
	var orbitB0, orbit, b0, exponents []float64
	for k := range columns + 1 {
		m.B0 = fromB0 * math.Pow(toB0/fromB0, float64(k)/columns)
		s, err := m.Equilibrium()
		if err != nil {
			return failed("%v", err)
		}
		s.LogDensity += 0.05
		for step := range settle + shown {
			if s = m.Step(s); step >= settle {
				orbitB0, orbit = append(orbitB0, m.B0), append(orbit, math.Exp(s.LogDensity))
			}
		}
		exponent, err := m.Lyapunov(context.Background(), s, 2*settle)
		if err != nil {
			exponent = math.NaN() // an orbit that overflows leaves a gap
		}
		b0, exponents = append(b0, m.B0), append(exponents, exponent)
	}
	axes := Axes{X: "b0", Y: "density", LogX: true, XRange: [2]float64{fromB0, toB0}}
	mark := VLine("first bifurcation", first.B0)
	axes.Title = "first bifurcation: " + first.Kind.String()
	upper := Plot(axes, Points("", orbitB0, orbit).Thin(), mark)
	axes.Title, axes.Y = "", "Lyapunov exponent (per step)"
	return Grid(1, upper, Plot(axes, HLine("", 0).Thin(), Line("", b0, exponents).Colour(Blue), mark))
}
