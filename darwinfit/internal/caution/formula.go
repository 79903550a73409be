package caution

import (
	"math"

	"github.com/darwinlab/darwinlab/darwinfit/internal/census"
	"github.com/darwinlab/darwinlab/darwinfit/internal/draws"
	"github.com/darwinlab/darwinlab/darwinfit/internal/filter"
	"github.com/darwinlab/darwinlab/darwinfit/internal/warning"
)

// Undefined warns of what NotFinite finds.
func Undefined(f *filter.Filter, rows [][]float64) []warning.Warning {
	if problem := NotFinite(f, rows); problem != "" {
		return []warning.Warning{warning.Undefined.Say("The fitness function is %s. The fit can only put those values down to measurement error.", problem)}
	}
	return nil
}

// NotFinite names the observed states at which a user's fitness function is not
// a finite number, under most of the given rows of parameters. It returns "" if
// there are none.
func NotFinite(f *filter.Filter, rows [][]float64) string {
	const mostRows = 15
	if !f.Delicate() {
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
