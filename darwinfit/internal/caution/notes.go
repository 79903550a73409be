package caution

import (
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Notes says what was done with the data, and what the model's terms rest on.
func Notes(m *model.Model, rows [][]float64) []string {
	notes := slices.Concat(m.Notes, m.Missing(m.Drivers))
	for _, t := range m.Terms {
		notes = append(notes, t.Notes...)
	}
	return append(notes, growth(m, rows)...)
}

// growth gives the growth factor that the data show directly, when b0 is a long
// extrapolation from it.
func growth(m *model.Model, rows [][]float64) []string {
	const wide = 3 // the ratio of the ends of b0's interval
	at := m.Shared(model.B0, 0)
	if at < 0 || len(m.Densities()) > 1 || m.Measured() == 1 {
		return nil
	} else if b0 := draws.Summarise(m.Column(rows, at)); b0.Upper < wide*b0.Lower {
		return nil
	}
	g := expr.NewGraph()
	var locals []expr.Node
	for _, at := range m.LocalSlots(model.AllSites) {
		locals = append(locals, g.Input(at))
	}
	p := m.Bind(g, locals)
	sparse := p.Step(p.Zeros(len(m.States)), p.Zeros(m.InputCount())).Sparse[0]
	rows = draws.Thin(rows, 1000)
	factors := make([]float64, len(rows))
	model.MustCompile(len(m.Slots), sparse.Exp()).NewMachine().Costs(factors, rows)
	return []string{fmt.Sprintf("At the mean traits a sparse population grows by a factor of %s in a step. "+
		"b0 carries that to the optimum, which may lie far from any trait that was seen.", draws.Summarise(factors).Words())}
}
