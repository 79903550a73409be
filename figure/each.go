package figure

import (
	"cmp"
	"slices"

	"github.com/go-gota/gota/dataframe"
	"gonum.org/v1/plot/vg"

	"github.com/darwinlab/darwinlab/darwinfit"
)

// Each draws one parameter of many separate fits as a forest plot, in the order
// of its estimates. It takes the Parameters of package batch's Tables, or some
// of their rows. Series that failed are left out. The axis is logarithmic if
// the intervals are all positive and span more than a factor of 100.
func Each(parameters dataframe.DataFrame, name string) *Figure {
	columns := parameters.Select([]string{"label", "parameter", "estimate", "lower", "upper"})
	if columns.Err != nil {
		return failed("the frame is not a batch's table of parameters: %v", columns.Err)
	}
	names := columns.Col("parameter").Records()
	var rows []int
	for i := range names {
		if names[i] == name {
			rows = append(rows, i)
		}
	}
	if rows == nil {
		known := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == "" })
		return failed("no series has the parameter %q: they have %q", name, known)
	}
	values := func(i int) darwinfit.Estimate {
		return darwinfit.Estimate{Median: columns.Elem(i, 2).Float(), Lower: columns.Elem(i, 3).Float(), Upper: columns.Elem(i, 4).Float()}
	}
	slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(values(i).Median, values(j).Median) })
	lower, _, upper := estimates(apply(values, rows))
	least, most := slices.Min(lower), slices.Max(upper)
	axes := Axes{X: name, Y: "series", LogX: least > 0 && most > 100*least}
	var behind []Layer
	if least < 0 && 0 < most {
		behind = append(behind, VLine("", 0))
	}
	f := Forest(axes, apply(func(i int) string { return columns.Elem(i, 0).String() }, rows), apply(values, rows), behind...)
	if len(rows) > maxForestRows {
		f.rowHeight = 6 * vg.Inch // Rows without labels need little room.
	}
	return f
}
