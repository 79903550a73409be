package caution

import (
	"fmt"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/expr"
)

// Conventions says what was fixed because data cannot identify it.
func Conventions(l *model.Layout) []string {
	if l.Hidden() {
		note := "Counts alone cannot show a trait's origin, unit or sign. The fixed u, optimum and sigma settle its origin and unit"
		if l.Mirrored() {
			note += ", and kappa ≥ 0 its sign"
		}
		return []string{note + "."}
	}
	var notes []string
	for v := range l.Variables {
		for at, s := range l.Slots {
			if _, held := l.HeldAt(at); s.A != v || !held || l.NamedAt(at) {
				continue
			} else if s.Kind == model.U {
				notes = append(notes, s.Name+" is fixed at the trait's mean, since data cannot tell it apart from c0.")
			} else if s.Kind == model.Covariance {
				notes = append(notes, s.Name+" is fixed at 0, since the variances were fixed and it was not named.")
			}
		}
	}
	return notes
}

// Growth gives the growth factor that the data show directly, when b0 is a long
// extrapolation from it.
func Growth(l *model.Layout, rows [][]float64) []string {
	const wide = 3 // the ratio of the ends of b0's interval
	at := l.Shared(model.B0, 0)
	if at < 0 || l.Hidden() || len(l.Densities()) > 1 || len(l.Variables) == 1 {
		return nil
	} else if b0 := draws.Summarise(l.Column(rows, at)); b0.Upper < wide*b0.Lower {
		return nil
	}
	g := expr.NewGraph()
	var locals []expr.Node
	for _, key := range l.Locals {
		locals = append(locals, g.Input(l.At(key, model.AllSites)))
	}
	zeros := func(n int) []expr.Node { return slices.Repeat([]expr.Node{g.Const(0)}, n) }
	growth := l.Bind(g, locals).Step(zeros(l.StateSize()), zeros(l.InputCount())).Sparse[0]
	rows = draws.Thin(rows, 1000)
	factors := make([]float64, len(rows))
	model.MustCompile(len(l.Slots), growth.Exp()).NewMachine().Costs(factors, rows)
	return []string{fmt.Sprintf("At the mean traits a sparse population grows by a factor of %s in a step. "+
		"b0 carries that to the optimum, which may lie far from any trait that was seen.", draws.Summarise(factors).Words())}
}
