package figure

import (
	"cmp"
	"slices"

	"gonum.org/v1/plot/vg"
)

const (
	// printScale shrinks the lettering to between 7 and 10 points, as journals ask.
	printScale = 0.75
	// columnGap is the gutter between a journal's two columns.
	columnGap = 5 * vg.Millimeter
)

// ForJournal returns a copy of the figure that is as wide as a journal's
// column, such as 85*vg.Millimeter, with lettering of 7 to 10 points. A figure
// of more than two panels abreast spans two columns and a gap of 5 mm.
// The copy shares the plots.
func (f *Figure) ForJournal(column vg.Length) *Figure {
	if f == nil || f.err != nil || len(f.Plots) == 0 {
		return f
	}
	printed := *f
	printed.Plots, printed.scale = slices.Clone(f.Plots), printScale
	width, height := f.size()
	printed.Width, printed.Height = column, height*printScale/cmp.Or(f.scale, 1)
	if _, abreast := f.shape(); abreast > 2 {
		printed.Width = 2*column + columnGap
	}
	if f.Width != 0 { // Its shape was chosen.
		printed.Height = height * printed.Width / width
	}
	return &printed
}
