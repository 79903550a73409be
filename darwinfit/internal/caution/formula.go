package caution

import (
	"fmt"
	"math"
	"slices"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/model"
	"github.com/darwinlab/darwinlab/internal/text"
)

// Formula says what a fitness function leaves out that a user may take to be in it.
func Formula(l *model.Layout) []string {
	if l.Formula == nil {
		return nil
	}
	var notes, unused, unselected []string
	for v, variable := range l.Variables {
		if variable.IsDensity() || slices.Contains(l.Formula.Selected, v) {
			continue
		} else if slices.Contains(l.Formula.Used, v) {
			unselected = append(unselected, variable.Title())
		} else {
			unused = append(unused, variable.Title())
		}
	}
	if unused != nil {
		notes = append(notes, fmt.Sprintf("The fitness function does not use %s. Such a trait has no effect on growth and is not selected: "+
			"it only wanders, and its sigma means nothing.", text.Join(unused)))
	}
	if unselected != nil {
		notes = append(notes, fmt.Sprintf("The fitness function uses only the mean of %s. Selection acts on an individual's own trait, "+
			"so such a trait is not selected: write its name without mean() where that is meant.", text.Join(unselected)))
	}
	if l.Formula.Title != "" && len(l.Densities()) > 1 {
		notes = append(notes, "A named model lets each species persist alone, and K is its capacity without the others. "+
			"For a predator that needs its prey, use the default model or a formula.")
	}
	return notes
}

// Undefined names the observed states at which a user's fitness function is not
// a finite number, under most of the given rows of parameters. It returns "" if
// there are none.
func Undefined(f *filter.Filter, rows [][]float64) string {
	const mostRows = 15
	if f.Formula == nil || f.Formula.Title != "" {
		return ""
	}
	rows = draws.Thin(rows, mostRows)
	mover := f.NewMover(len(rows))
	var moments []census.Moment
	for _, t := range f.Tracks {
		for lane, row := range rows {
			mover.Bind(lane, row, t.Site)
		}
		for k, values := range t.Standard[:len(t.Time)-1] {
			for lane := range rows {
				now, _ := mover.Inputs(lane)
				copy(now, t.Inputs[k])
				for v, value := range values {
					if !math.IsNaN(value) { // or else the last one stands
						mover.State(lane)[v] = value
					}
				}
			}
			mover.Move(len(rows))
			if broken := draws.Pick(rows, func(lane int) bool { return !draws.AllFinite(mover.Forces(lane)...) }); 2*len(broken) > len(rows) {
				moments = append(moments, census.Moment{Population: t.Name, Time: t.Time[k]})
			}
		}
	}
	if moments == nil {
		return ""
	}
	return "not a finite number at the values observed at " + f.List(moments) + ": look for the logarithm or root of a negative number, or a division by zero"
}
