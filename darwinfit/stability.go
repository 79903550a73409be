package darwinfit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/dynamics"
	"github.com/darwinlab/darwinlab/internal/text"
)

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
