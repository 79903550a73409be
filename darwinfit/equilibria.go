package darwinfit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/dynamics"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Dynamics is any model, of any fitness function and species, with no noise,
// drift or removals. It is that of a typical site, in the middle of the series
// and at the covariates' means.
type Dynamics struct {
	// Variables names the elements of a state: density and then each trait, for
	// one species after another.
	Variables []string

	layout *model.Model
	// row holds the parameters, and centre the state about which to search.
	row, centre []float64
}

func newDynamics(l *model.Model, row, centre []float64) *Dynamics {
	d := &Dynamics{layout: l, row: row, centre: centre}
	for _, v := range l.Variables {
		d.Variables = append(d.Variables, v.Title())
	}
	return d
}

// Dynamics returns those of the simulation's parameters.
func (sim Simulation) Dynamics() (*Dynamics, error) {
	_, s, err := sim.compile()
	if err != nil {
		return nil, err
	}
	return newDynamics(s.Model, s.Row, s.Start), nil
}

// Dynamics returns those of the parameters' medians. Stability carries the
// uncertainty too.
func (r *Result) Dynamics() (*Dynamics, error) {
	r = r.orEmpty()
	if r.fitted == nil {
		return nil, errNotFitted
	}
	row := make([]float64, len(r.fitted.Slots))
	for i, at := range r.slots {
		row[at] = r.fitted.Slots[at].Standard(r.Parameters[i].Median)
	}
	return newDynamics(r.fitted.Model, row, make([]float64, len(r.fitted.Variables))), nil
}

// Equilibrium is a state that does not change, with every species present.
type Equilibrium struct {
	// State is in the data's units, and in the order of Dynamics.Variables.
	State []float64
	// Eigenvalues are those of the step's Jacobian, largest modulus first.
	Eigenvalues []complex128
	// Stable reports that none has a modulus above 1.
	Stable bool
}

// Equilibria returns those that Newton's method finds from many starts, from
// the lowest first density up. There may be none.
func (d *Dynamics) Equilibria() []Equilibrium {
	if d.layout == nil {
		return nil
	}
	s := dynamics.NewSkeleton(d.layout)
	s.Bind(d.row)
	return d.equilibria(s.Search(s.Starts(d.centre, true)))
}

func (d *Dynamics) equilibria(rests []dynamics.Rest) []Equilibrium {
	var all []Equilibrium
	for _, r := range rests {
		all = append(all, Equilibrium{d.natural(r.Variables), r.Eigenvalues, r.Stable()})
	}
	return all
}

func (d *Dynamics) natural(variables []float64) []float64 {
	state := make([]float64, len(variables))
	for v, value := range variables {
		state[v] = d.layout.Natural(v, value)
	}
	return state
}

// Diagram is a bifurcation diagram.
type Diagram struct {
	// Parameter names what varies, and Variables the elements of a state.
	Parameter string
	Variables []string
	// Slices holds the dynamics at evenly spaced values of the parameter.
	Slices []Slice
	// Changes holds the values at which a stable equilibrium is lost or gained.
	Changes []Change
}

// Slice is the dynamics at one value of a parameter.
type Slice struct {
	Value      float64
	Equilibria []Equilibrium
	// Orbit holds states that the model settles on, from near the last of the
	// equilibria. Lyapunov is their largest exponent, for each step: a positive
	// one means chaos. They are nil and NaN if the orbit overflows.
	Orbit    [][]float64
	Lyapunov float64
}

// Change is a bifurcation in a Diagram. Its Kind is Flip, NeimarkSacker or Fold.
type Change struct {
	Value float64
	Kind  BifurcationKind
}

// Sweep varies one parameter, by a fit's name for it, between two values.
func (d *Dynamics) Sweep(ctx context.Context, parameter string, from, to float64) (*Diagram, error) {
	const columns, thoroughEvery, settle, steps, kept, nudge = 200, 20, 600, 1000, 48, 0.05
	if ctx == nil {
		return nil, errNoContext
	}
	at, err := d.sweepable(parameter, from, to)
	if err != nil {
		return nil, err
	}
	s, row := dynamics.NewSkeleton(d.layout), slices.Clone(d.row)
	// search also starts from the equilibria of nearby values.
	search := func(value float64, thorough bool, near []dynamics.Rest) []dynamics.Rest {
		row[at] = d.layout.Slots[at].Standard(value)
		s.Bind(row)
		var starts [][]float64
		for _, r := range near {
			starts = append(starts, r.Variables)
		}
		return s.Search(append(starts, s.Starts(d.centre, thorough)...))
	}
	value := func(k int) float64 { return from + (to-from)*float64(k)/columns }
	// The way back follows each branch to where it begins.
	rests := make([][]dynamics.Rest, columns+1)
	for i := range 2*columns + 1 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		k := min(i, 2*columns-i)
		rests[k] = search(value(k), i%thoroughEvery == 0, slices.Concat(rests[max(k-1, 0):min(k+2, columns+1)]...))
	}
	diagram := &Diagram{Parameter: parameter, Variables: slices.Clone(d.Variables)}
	for k, here := range rests {
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if k > 0 && len(stableOf(here)) != len(stableOf(rests[k-1])) {
			diagram.Changes = append(diagram.Changes, bisect(value(k-1), value(k), rests[k-1], here, search))
		}
		start := slices.Clone(d.centre)
		if here != nil {
			copy(start, here[len(here)-1].Variables)
		}
		start[0] += nudge
		row[at] = d.layout.Slots[at].Standard(value(k))
		s.Bind(row)
		orbit, exponent := s.Orbit(start, settle, steps, kept)
		for i, state := range orbit {
			orbit[i] = d.natural(state)
		}
		diagram.Slices = append(diagram.Slices, Slice{value(k), d.equilibria(here), orbit, exponent})
	}
	return diagram, nil
}

// sweepable returns the slot of a parameter that can take all the given values.
func (d *Dynamics) sweepable(parameter string, from, to float64) (int, error) {
	l := d.layout
	if l == nil {
		return 0, errors.New("darwinfit: the Dynamics are empty: get them from a Simulation or a Result")
	}
	var names []string
	for _, s := range l.Slots {
		if s.Site == model.AllSites && (s.Role == model.Biology || s.Kind == model.Interaction) {
			names = append(names, s.Name)
		}
	}
	if !slices.Contains(names, parameter) {
		return 0, fmt.Errorf("darwinfit: cannot vary %q: the dynamics depend on %s", parameter, text.Join(names))
	}
	s := l.Slots[l.Find(parameter)]
	if !(s.Min <= from && from < to && draws.AllFinite(to-from, s.Standard(from), s.Standard(to))) {
		return 0, fmt.Errorf("darwinfit: %s cannot run from %g to %g: give two rising, finite values that it can take", parameter, from, to)
	}
	return l.Find(parameter), nil
}

func stableOf(rests []dynamics.Rest) []dynamics.Rest {
	return draws.Pick(rests, func(i int) bool { return rests[i].Stable() })
}

// bisect finds the change between two values that have unlike numbers of stable
// equilibria. The eigenvalue that is about to leave the unit circle gives its kind.
func bisect(a, b float64, atA, atB []dynamics.Rest, search func(float64, bool, []dynamics.Rest) []dynamics.Rest) Change {
	const halvings, near = 24, 0.01
	if len(stableOf(atA)) < len(stableOf(atB)) {
		a, b, atA = b, a, atB
	}
	for range halvings {
		if middle := search((a+b)/2, false, atA); len(stableOf(middle)) >= len(stableOf(atA)) {
			a, atA = (a+b)/2, middle
		} else {
			b = (a + b) / 2
		}
	}
	c := Change{(a + b) / 2, Fold}
	for _, r := range stableOf(atA) {
		for _, value := range r.Eigenvalues {
			if math.Hypot(real(value), imag(value)) < 1-near*near {
				break
			} else if math.Abs(imag(value)) > near {
				c.Kind = NeimarkSacker
			} else if real(value) < 0 {
				c.Kind = Flip
			}
		}
	}
	return c
}

// Stability says where a fit's Dynamics come to rest, over its draws.
type Stability struct {
	// ChanceCoexist is the probability that there is an equilibrium with every
	// species present, and ChanceStable that there is a stable one.
	ChanceCoexist, ChanceStable float64
	// Equilibrium holds each variable there, over the draws that have one. Of
	// several, the stable one nearest to the data is taken.
	Equilibrium []Quantity
	// Interactions[i][j] is the change in the log growth of Species[i] for one
	// more unit of the density of Species[j], at the mean densities and traits.
	// The diagonal is each species' effect on itself. Both are nil for one species.
	Species      []string
	Interactions [][]Estimate
}

// Stability finds the equilibria of evenly spaced draws.
func (r *Result) Stability() (*Stability, error) {
	const mostDraws = 1000
	r = r.orEmpty()
	f := r.fitted
	if f == nil {
		return nil, errNotFitted
	}
	if f.Classed() {
		return nil, errors.New("darwinfit: the equilibria of a life cycle are not offered: Findings gives its growth and its stable structure")
	}
	skeleton, rows, densities := dynamics.NewSkeleton(f.Model), draws.Thin(r.draws, mostDraws), f.Densities()
	means := make([]float64, len(f.Variables))
	starts, states := skeleton.Starts(means, false), make([][]float64, len(means))
	slopes, stable := draws.Filled(len(densities)*len(densities), len(rows), 0), 0.0
	for d, row := range rows {
		skeleton.Bind(row)
		jacobian := skeleton.Slopes(means)
		for i, sample := range slopes {
			a, b := densities[i/len(densities)], densities[i%len(densities)]
			sample[d] = jacobian.At(a, b) / f.Natural(b, 0)
		}
		rests := skeleton.Search(starts)
		if steady := stableOf(rests); steady != nil {
			rests, stable = steady, stable+1
		} else if rests == nil {
			continue
		}
		nearest := slices.MinFunc(rests, func(a, b dynamics.Rest) int {
			return cmp.Compare(floats.Norm(a.Variables, 2), floats.Norm(b.Variables, 2))
		})
		for v, value := range nearest.Variables {
			states[v] = append(states[v], f.Natural(v, value))
		}
	}
	s := &Stability{ChanceCoexist: float64(len(states[0])) / float64(len(rows)), ChanceStable: stable / float64(len(rows))}
	for v, variable := range f.Variables[:f.Measured()] {
		if states[v] != nil {
			s.Equilibrium = append(s.Equilibrium, newQuantity("equilibrium", "where the model comes to rest without noise", "", variable, states[v]))
		}
	}
	for i := 0; i < len(densities) && len(densities) > 1; i++ {
		s.Species, s.Interactions = append(s.Species, f.Variables[densities[i]].Species), append(s.Interactions, nil)
		for _, sample := range slopes[i*len(densities):][:len(densities)] {
			s.Interactions[i] = append(s.Interactions[i], summarise(sample))
		}
	}
	return s, nil
}

// Table returns the interaction matrix as rows of text, the header first. For
// one species it returns the equilibrium.
func (s *Stability) Table() [][]string {
	if s == nil {
		return nil
	}
	if s.Species == nil {
		return s.equilibriumTable()
	}
	rows := [][]string{{"log growth of"}}
	for i, name := range s.Species {
		rows[0] = append(rows[0], "for each of "+name)
		rows = append(rows, []string{name})
		for _, e := range s.Interactions[i] {
			rows[i+1] = append(rows[i+1], e.words().Words())
		}
	}
	return rows
}

func (s *Stability) equilibriumTable() [][]string {
	rows := [][]string{{"species", "variable", "equilibrium", "90% interval"}}
	for _, q := range s.Equilibrium {
		rows = append(rows, []string{q.Species, q.Variable, q.words().Centre(), q.words().Interval()})
	}
	return text.DropEmptyColumns(rows, 1)
}

// String returns the chances, the equilibrium and any interaction matrix.
func (s *Stability) String() string {
	if s == nil {
		return "<nil>"
	}
	var p text.Page
	words := "Without noise, drift or removals, the probability of an equilibrium above zero is %s, and of a stable one %s."
	if s.Species != nil {
		words = "Without noise, drift or removals, the probability of an equilibrium with every species present is %s, and of stable coexistence %s."
		p.Table("The interaction matrix, at the mean densities and traits:", s.Table())
		p.WriteString("\n")
	}
	p.Paragraph("", fmt.Sprintf(words, text.Percent(s.ChanceCoexist), text.Percent(s.ChanceStable)))
	if s.Equilibrium != nil {
		p.WriteString("\n")
		p.Table("The equilibrium, where there is one:", s.equilibriumTable())
	}
	return p.String()
}
