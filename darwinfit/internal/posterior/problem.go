// Package posterior samples a model's posterior with sfpl.
package posterior

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/darwinfit/internal/prior"
	"github.com/darwinlab/darwinlab/internal/expr"
	"github.com/darwinlab/darwinlab/sfpl"
)

const (
	// Reach bounds a coordinate whose prior is about standard normal. The box
	// holds all but 1e-15 of it.
	Reach = 8
	// SiteReach bounds one of a site or a year, which is standardised by a guess.
	SiteReach = 60
)

// Problem returns minus the log posterior, on a box with one axis for each free slot.
func Problem(f *filter.Filter) sfpl.Problem {
	g, free := expr.NewGraph(), f.Free()
	row, cost := prior.Decode(f.Model, g, false)
	code := model.MustCompile(len(free), cost.Add(f.Cost(g, row)))
	idle := &sync.Pool{New: func() any { return code.NewMachine() }}
	p := sfpl.Problem{
		NewBatch:         func() func(costs []float64, points [][]float64) { return code.NewMachine().Costs },
		NewGradientBatch: func() func(costs []float64, grads, points [][]float64) { return code.NewMachine().Gradients },
		NewAxis:          func() func(costs, x []float64, axis int, values []float64) { return code.NewMachine().Along },
		Cost: func(x []float64) float64 {
			machine, cost := idle.Get().(*expr.Machine), make([]float64, 1)
			defer idle.Put(machine)
			machine.Costs(cost, [][]float64{x})
			return cost[0]
		},
	}
	for _, at := range free {
		s, reach := f.Slots[at], float64(Reach)
		if s.Hierarchical() {
			reach = SiteReach
		}
		p.Bounds, p.Names = append(p.Bounds, sfpl.Interval{Min: -reach, Max: reach}), append(p.Names, s.Name)
	}
	return p
}

// decoder turns points into rows of parameters.
type decoder struct {
	machine *expr.Machine
	slots   int
}

func newDecoder(m *model.Model, fromPrior bool) decoder {
	row, cost := prior.Decode(m, expr.NewGraph(), fromPrior)
	return decoder{model.MustCompile(len(m.Free()), append(row, cost)...).NewMachine(), len(row)}
}

// rows returns those of the points that the prior allows.
func (d decoder) rows(points [][]float64) [][]float64 {
	rows := draws.Filled(len(points), d.slots+1, 0)
	d.machine.Eval(rows, points)
	rows = slices.DeleteFunc(rows, func(row []float64) bool { return !draws.Finite(row[d.slots]) })
	for i, row := range rows {
		rows[i] = row[:d.slots:d.slots]
	}
	return rows
}

// PriorRows draws about n rows of parameters from the prior.
func PriorRows(m *model.Model, n int, rng *rand.Rand) [][]float64 {
	free := m.Free()
	points := draws.Filled(n, len(free), 0)
	for _, point := range points {
		for j, at := range free {
			point[j] = rng.NormFloat64()
			if s := &m.Slots[at]; s.HasPrior() {
				point[j] = s.Prior.AtScore(point[j], s.Positive())
			}
		}
	}
	return newDecoder(m, true).rows(points)
}
