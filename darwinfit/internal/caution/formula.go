package caution

import (
	"fmt"
	"slices"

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
